"""Unsupervised term discovery: the stretches of speech that recur in a recording."""

import base64
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from rapidfuzz.distance import Levenshtein

from earmark.audio import Floats
from earmark.files import Files
from earmark.records.phonetics import Occurrence, Phone, Term
from earmark.timeline import in_order
from earmark_phonetics import arrays
from earmark_phonetics.grouping import Inventory, group, signatures
from earmark_phonetics.hearing import STEP_MS
from earmark_phonetics.matching import REACH, find_matches
from earmark_phonetics.records import Examined, Terms

BLOCK_STRETCHES = 6  # searched together, counting each channel's: half an hour of sound
REMEMBERED_TERMS = 5000
SPELLINGS_COMPARED = 20


@dataclass(frozen=True)
class Track:
    """One channel of one stretch."""

    start_ms: int
    channel: int
    vectors: Floats
    phones: list[Phone]


@dataclass(frozen=True)
class Group:
    occurrences: list[Occurrence]
    spellings: list[list[str]]
    signature: Floats
    """The sum of its occurrences'."""


def discover(shards: Sequence[Examined], files: Files) -> Terms:
    places = [(shard, n, channel) for shard in shards for n, channel in enumerate(shard.channels)]
    blocks = np.array_split(np.arange(len(places)), max(1, -(-len(places) // BLOCK_STRETCHES)))
    return Terms(
        method="segmental_dtw",
        terms=terms_of(
            [
                Track(
                    shard.stretch.start_ms, n, arrays.load(channel.vectors, files), channel.read(files).free
                )
                for shard, n, channel in (places[at] for at in block)
            ]
            for block in blocks
        ),
    )


def terms_of(blocks: Iterator[list[Track]]) -> list[Term]:
    inventory, alike = Inventory(REMEMBERED_TERMS), defaultdict(list)
    for found in (found for tracks in blocks if tracks for found in _groups(tracks)):
        length_ms = float(np.mean([it.duration_ms for it in found.occurrences]))
        alike[inventory.number(arrays.unit(found.signature), length_ms, len(found.occurrences))].append(found)
    ranked = sorted(
        alike.values(), key=lambda same: -sum(it.duration_ms for g in same for it in g.occurrences)
    )
    return [
        Term(
            id=f"T{n}",
            phones=" ".join(_typical([it for found in same for it in found.spellings][:SPELLINGS_COMPARED])),
            signature=_written(np.sum([found.signature for found in same], axis=0)),
            occurrences=sorted((it for found in same for it in found.occurrences), key=in_order),
        )
        for n, same in enumerate(ranked, 1)
    ]


def signature_of(term: Term) -> Floats:
    return arrays.unit(np.frombuffer(base64.b64decode(term.signature), np.int8).astype(np.float32))


def _written(signature: Floats) -> str:
    return base64.b64encode(
        np.rint(127 * signature / np.abs(signature).max()).astype(np.int8).tobytes()
    ).decode()


def _groups(tracks: list[Track]) -> Iterator[Group]:
    # Silence between the tracks keeps a match within one.
    offsets = [0, *accumulate(len(track.vectors) + REACH for track in tracks)]
    vectors = np.concatenate([np.pad(track.vectors, ((0, REACH), (0, 0))) for track in tracks])
    starts = [
        offset + (phone.start_ms - track.start_ms) // STEP_MS
        for offset, track in zip(offsets, tracks, strict=False)
        for phone in track.phones
    ]
    for members in group(vectors, find_matches(vectors, np.array(starts, np.intp))):
        occurrences, spellings = [], []
        for first, stop in members.tolist():
            track = tracks[n := bisect_right(offsets, first) - 1]
            start_ms, end_ms = (track.start_ms + (step - offsets[n]) * STEP_MS for step in (first, stop))
            occurrences.append(Occurrence(start_ms=start_ms, end_ms=end_ms, channel=track.channel))
            within = (
                bisect_left(track.phones, 2 * ms, key=lambda it: sum(in_order(it)))
                for ms in (start_ms, end_ms)
            )
            spellings.append([phone.symbol for phone in track.phones[slice(*within)]])
        yield Group(occurrences, spellings, signatures(vectors, members).sum(axis=0))


def _typical(spellings: list[list[str]]) -> list[str]:
    return min(spellings, key=lambda one: sum(Levenshtein.distance(one, other) for other in spellings))
