"""Putting matching sentences in order, and telling each as a moment."""

import json
from collections.abc import Sequence

import numpy as np

from earmark.records.index import Recording
from earmark.search.documents import Sentence
from earmark.search.records import Hit, Match, Piece
from earmark.search.shelf import Shelf
from earmark.search.store import NUMBER_SHIFT, POSITION_BITS, STRAND_BITS, Session, parts
from earmark.search.terms import Token, tokens
from earmark.search.wording import Run, Wording


def ranked(ids: Sequence[int]) -> list[int]:
    """Sentences that match equally well, with the recordings that dwell on the subject first.

    A recording's nth match scores the square root of its number of matches over n, so that one recording
    does not fill the page. Its own matches stay in order of time.
    """
    found = np.array(ids, np.int64)
    numbers, positions = found >> NUMBER_SHIFT, found % (1 << POSITION_BITS)
    found = found[np.lexsort((positions, numbers))]
    _, firsts, counts = np.unique(found >> NUMBER_SHIFT, return_index=True, return_counts=True)
    nth = np.arange(1, len(found) + 1) - np.repeat(firsts, counts)
    best: list[int] = found[np.lexsort((-found, nth**2 / np.repeat(counts, counts)))].tolist()
    return best


def hit_of(
    session: Session, shelf: Shelf, wording: Wording, found: int, match: Match, similarity: float | None
) -> Hit | None:
    """None if the sentence turns out to lack something that the index was not asked for."""
    number, position = parts(found)
    item = shelf.items[number]
    entry, strand = item.card.entry, item.card.strands[(found >> POSITION_BITS) % (1 << STRAND_BITS)]
    sentence = first = Sentence(*json.loads(session.line(number, position)))
    said = [(token, first) for token in tokens(first.text)]
    own = len(said)
    runs: list[Run] = []
    if match != "meaning":
        while sentence.following is not None and len(said) - own < len(wording.whole) - 1:
            sentence = Sentence(*json.loads(session.line(number, sentence.following)))
            said += [(token, sentence) for token in tokens(sentence.text)]
        runs = wording.runs([token for token, _ in said], own, strand.language, exact=match == "phrase")
        if not runs:
            return None
    start_ms, end_ms = first.start_ms, first.end_ms
    if runs:
        times = [owner.times(token) for token, owner in (said[n] for run in runs for n in run)]
        start_ms, end_ms = times[0][0], max(end for _, end in times)
    pieces = _pieces(first, said, runs)
    return Hit(
        start_ms=start_ms,
        end_ms=end_ms,
        recording=Recording(**{name: getattr(entry, name) for name in Recording.model_fields}),
        key=item.key,
        date=entry.date,
        segment=first.id,
        speaker=strand.speaker,
        language=strand.language,
        chapter=None if first.chapter is None else entry.chapters[first.chapter],
        match=match,
        similarity=similarity and round(similarity, 3),
        text="".join(piece.text for piece in pieces),
        pieces=pieces,
    )


def _pieces(first: Sentence, said: Sequence[tuple[Token, Sentence]], runs: Sequence[Run]) -> list[Piece]:
    text, last = first.text, first
    offset, places = 0, []
    for token, owner in said[: max((run.stop for run in runs), default=0)]:
        if owner is not last:
            offset, text, last = len(text) + 1, f"{text} {owner.text}", owner
        places.append((offset + token.start, offset + token.end))
    edges = [0]
    for run in runs:
        start, end = places[run.start][0], places[run.stop - 1][1]
        if len(edges) > 1 and start <= edges[-1]:
            edges[-1] = max(edges[-1], end)
        else:
            edges += [start, end]
    cuts = enumerate(zip(edges, [*edges[1:], len(text)], strict=True))
    return [Piece(text=text[start:end], matched=n % 2 == 1) for n, (start, end) in cuts if start < end]
