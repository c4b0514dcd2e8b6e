"""Where sentences begin, when a transcript's segments are not simply its sentences."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from earmark.records.transcript import Segment, Word, spell
from earmark.text import Lexicon
from earmark.text.grammars import EDGE, Token, grammar
from earmark.text.reading import Reading
from earmark_summary.fluency import FULL_STOPS
from earmark_summary.form import finite_verbs, opens_clause

LONGEST = 28  # tokens; a longer sentence is parted where a main clause begins
SHORTEST_CLAUSE, SHORTEST_UNMARKED, LONGEST_UNBROKEN = 7, 4, 70
LONGEST_CARRIED, LONGEST_SUBJECT = 30, 6  # words
SENTENCE_PAUSE_MS = 600
ENGLISH_OPENERS = frozenset(
    {
        "i",
        "we",
        "you",
        "they",
        "it",
        "it's",
        "there",
        "there's",
        "that's",
        "let's",
        "i'm",
        "we're",
        "this",
        "the",
        "now",
    }
)


def has_stop(reading: Reading) -> bool:
    return any(token.text in FULL_STOPS for token in reading.tokens[-2:])


def rejoined(readings: Sequence[Reading]) -> list[Reading]:
    """The readings, with the start of each sentence that runs on moved into the segment that ends it."""
    found = list(readings)
    for n in range(len(found) - 1):
        first, second = found[n : n + 2]
        if runs_on(first, second):
            *_, last = sentences(first, punctuated=False)
            words, kept = first.segment.words, first.word_at(last[0])
            if words and second.segment.words and len(words) - kept <= LONGEST_CARRIED:
                found[n] = _with_words(first.segment, words[:kept])
                found[n + 1] = _with_words(second.segment, words[kept:] + second.segment.words)
    return found


def _with_words(segment: Segment, words: list[Word]) -> Reading:
    return Reading(segment.model_copy(update={"words": words, "text": spell(words)}))


def runs_on(first: Reading, second: Reading) -> bool:
    """Whether one sentence seems to lie across these two segments."""
    one, other = first.segment, second.segment
    if (one.speaker, one.language) != (other.speaker, other.language) or not (first.tokens and second.tokens):
        return False
    if has_stop(first) or second.tokens[0].text[0].isupper():
        return False
    rules, last = grammar(one.language), first.tokens[-1]
    if _begins_unmarked([last, *second.tokens[:2], EDGE], 1, rules.lexicon):
        return False
    if not _may_end(last):
        return True
    opening = second.tokens[:LONGEST_SUBJECT]
    has_subject = (
        opening[0].role != "conjunctions" and opening[0].tag != "verb" and finite_verbs(opening, rules)
    )
    return not (
        has_subject or opening[0].role == "fillers" or other.start_ms - one.end_ms >= SENTENCE_PAUSE_MS
    )


def _may_end(token: Token) -> bool:
    return token.role in (None, "pronouns", "adverbs", "numbers", "placeholders") or token.form == "it"


def sentences(reading: Reading, punctuated: bool) -> Iterator[list[Token]]:
    """A segment is one sentence as a rule, but a cue, an edit or text without full stops may hold more."""
    tokens, rules, first = reading.tokens, grammar(reading.segment.language), 0
    for n in range(2, len(tokens) - 1 + punctuated):
        begins = _follows_stop(tokens, n)
        if not punctuated and n - first >= SHORTEST_UNMARKED and _begins_unmarked(tokens, n, rules.lexicon):
            so_far = tokens[max(first, n - LONGEST_UNBROKEN) : n]
            opened = sum(opens_clause(*pair, rules.lexicon) for pair in pairwise(so_far))
            begins = len(finite_verbs(so_far, rules)) > opened
        if begins:
            yield tokens[first:n]
            first = n
    yield tokens[first:]


def _follows_stop(tokens: list[Token], n: int) -> bool:
    before, mark, token = tokens[n - 2 : n + 1]
    abbreviated = len(before.text) <= 4 and (before.text[0].isupper() or "." in before.text)
    ends = mark.text in FULL_STOPS and not (mark.text == "." and abbreviated and before.end == mark.start)
    return ends and n > 2 and token.role != "marks" and not token.text[0].islower() and token.start > mark.end


def _begins_unmarked(tokens: list[Token], n: int, known: Lexicon) -> bool:
    """Whether a sentence is likely to begin here, in text without punctuation."""
    before, token, after = tokens[n - 1 : n + 2]
    if known.language == "hi":
        return _begins_clause([before, token, after], 1, known)
    if before.tag == "verb" or not _may_end(before):
        return False
    if token.form in known.listed("coordinators"):
        clause = after.role in ("subjects", "auxiliaries", "modals")
        return clause or (token.form != "and" and after.role is not None)
    return known.language == "en" and token.form in ENGLISH_OPENERS and before.role != "adverbs"


def clauses(tokens: list[Token], known: Lexicon) -> Iterator[list[Token]]:
    while len(tokens) > LONGEST:
        places = range(SHORTEST_CLAUSE, min(len(tokens) - SHORTEST_CLAUSE, LONGEST_UNBROKEN))
        cuts = [n for n in places if _begins_clause(tokens, n, known)]
        if not cuts and len(tokens) <= LONGEST_UNBROKEN:
            break
        cuts = cuts or [n for n in places if tokens[n].role in ("conjunctions", "subjects")] or [LONGEST]
        cut = min(cuts, key=lambda n: abs(n - 0.7 * LONGEST))
        yield tokens[:cut]
        tokens = tokens[cut:]
    yield tokens


def _begins_clause(tokens: list[Token], n: int, known: Lexicon) -> bool:
    before, token, after = tokens[n - 1 : n + 2]
    if any(earlier.form in known.listed("conditions") for earlier in tokens[:n]):
        return False  # What follows may hold only under that condition.
    if before.text in (";", "—") or (
        known.language == "hi"
        and before.role == "auxiliaries"
        and token.role != "auxiliaries"
        and token.form not in ("कि", "जो", "तो", ",")
    ):
        return True
    subject = after.role == "subjects" or (after.role in ("auxiliaries", "modals") and "'" in after.form)
    return token.form in known.listed("coordinators") and (
        subject or (before.text == "," and token.form != "and" and after.role is not None)
    )
