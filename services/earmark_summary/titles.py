"""Chapter titles: the phrase, pair of phrases or question that best holds the words a title would have."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from earmark.text import lexicon
from earmark.text.grammars import Token, grammar
from earmark.text.phrases import Phrase, is_doubtful, is_vague
from earmark.text.reading import Reading
from earmark_summary.fluency import FULL_STOPS, written
from earmark_summary.material import Material
from earmark_summary.statements import Statement, capitalised
from earmark_summary.title_words import QUOTES, chances, is_title_word
from earmark_summary.wording import listing

USUAL_LENGTH = 6  # words in the titles that people write
SMALL_WORD_GAIN = 0.1  # titles have their share of "of" and "in"
# How well each kind of draft reads, against a whole noun phrase.
PART, JOINED, QUESTION, QUOTED_QUESTION = 0.95, 0.9, 1.3, 1.7
LISTED = {2: 0.74, 3: 0.58}  # by the number of phrases
ONE_WORD, ADDRESS, HEADLESS, DOUBT = 0.5, 0.7, 0.7, 0.85
EMPTY_GERUNDS = frozenset({"doing", "going", "getting", "saying", "seeing", "putting", "calling", "trying"})
SEEN, REPEATED = 0.9, 0.3  # for a listed phrase that an earlier title has, and for a whole title
OPENING = 4  # statements
LONGEST_TITLE = 80  # letters
LONGEST_QUESTION, LONGEST_HEADLINE = 10, 9  # words
PAIRED, TRIPLED, SUBJECTS = 12, 7, 8  # of the best phrases
LONGEST_LIST = 5  # words
SUBJECT_COUNT = 0.3


class Draft(NamedTuple):
    text: str
    tokens: Sequence[Token]
    factor: float
    is_phrase: bool = False
    """It is a whole noun phrase and no more."""


def ranked_titles(material: Material, said: Sequence[Statement], taken: Sequence[set[str]] = ()) -> list[str]:
    """Titles for a chapter's statements, best first. `taken` has the lemmas of the titles before it."""
    judge = _Judge(material, said)
    rules = grammar(material.language or "")
    seen = set[str]().union(*taken)
    plain = [draft for draft in judge.phrases if all(map(is_title_word, draft.tokens)) or rules.head_first]
    lists = [
        Draft(
            listing(
                [_general(draft, material) for draft in sorted(group, key=judge.first_said)],
                material.language,
            ),
            [token for draft in group for token in draft.tokens],
            LISTED[size]
            * min(
                draft.factor * (1 if judge.recurs(draft) else DOUBT) * (SEEN if _lemmas(draft) <= seen else 1)
                for draft in group
            ),
        )
        for size in LISTED
        for group in combinations(plain[: PAIRED if size == 2 else TRIPLED], size)
        if all(_bases(a).isdisjoint(_bases(b)) for a, b in combinations(group, 2))
        and sum(len(draft.tokens) for draft in group) <= LONGEST_LIST
    ]
    opening = (
        [statement for statement in said if statement.lemmas][:OPENING] if material.is_punctuated else []
    )
    headlines = [
        draft
        for each in opening
        for draft in _headlines(each, material.readings[each.segment].text)
        if not all(is_vague(token, rules) for token in draft.tokens if is_title_word(token))
    ]

    def worth(draft: Draft) -> float:
        factor = ONE_WORD if len(draft.tokens) == 1 else 1
        return judge.expected_f1(draft) * factor * (REPEATED if _lemmas(draft) in taken else 1)

    best = sorted([*judge.phrases, *lists, *headlines], key=worth, reverse=True)
    return [capitalised(draft.text) for draft in best if len(draft.text) <= LONGEST_TITLE]


def ranked_subjects(material: Material, said: Sequence[Statement]) -> list[str]:
    """The noun phrases that best name what a chapter is about, from first to last."""
    judge = _Judge(material, said)
    phrases = [
        draft
        for draft in judge.phrases
        if draft.is_phrase and draft.factor > DOUBT and len(draft.tokens) <= LONGEST_LIST
    ]
    recurring = [draft for draft in phrases if judge.recurs(draft) and len(_lemmas(draft)) <= 3]
    recurring = recurring or phrases[: material.is_brief]
    ranked = sorted(
        recurring,
        key=lambda draft: (
            -judge.expected_f1(draft) * judge.counts[draft.tokens[-1].entry.lemma] ** SUBJECT_COUNT
        ),
    )
    return [draft.text for draft in ranked[:SUBJECTS]]


class _Judge:
    def __init__(self, material: Material, said: Sequence[Statement]) -> None:
        self.counts = Counter(lemma for statement in said for lemma in statement.lemmas)
        self._order = {lemma: n for n, lemma in enumerate(self.counts)}
        self._chances = chances(material, said)
        telling = [statement for statement in said if not statement.is_greeting] or said
        segments = dict.fromkeys(statement.segment for statement in telling)
        drafts: dict[str, Draft] = {}
        heard = Counter[str]()
        for draft in (draft for n in segments for draft in _phrases(material.readings[n])):
            heard[draft.text.lower()] += 1
            if draft.factor >= drafts.get(draft.text, draft).factor:
                drafts[draft.text] = draft
        self.phrases = sorted(
            (
                draft._replace(factor=draft.factor * _soundness(draft, heard[draft.text.lower()], material))
                for draft in drafts.values()
            ),
            key=self.expected_f1,
            reverse=True,
        )

    def expected_f1(self, draft: Draft) -> float:
        held = sum(self._chances.get(lemma, 0) for lemma in _lemmas(draft))
        length = sum(token.role != "marks" for token in draft.tokens)
        small_words = length - sum(map(is_title_word, draft.tokens))
        return draft.factor * held * (1 + SMALL_WORD_GAIN * small_words) / (length + USUAL_LENGTH)

    def recurs(self, draft: Draft) -> bool:
        return any(self.counts[lemma] > 1 for lemma in _lemmas(draft))

    def first_said(self, draft: Draft) -> int:
        return min(self._order.get(lemma, len(self._order)) for lemma in _lemmas(draft) or {""})


def _soundness(draft: Draft, times: int, material: Material) -> float:
    """A factor for doubts about a phrase: it is long and said once, misheard, or a speaker's name."""
    rules = grammar(material.language or "")
    words = [token for token in draft.tokens if token.role is None]
    run = len(words) if len(words) == len(draft.tokens) else 0
    doubts = (
        max(0, run - 2) * (times == 1) * (1 if any(token.text[0].isupper() for token in words[1:]) else 2) / 2
    )
    doubts += sum(material.is_misheard(token) for token in words)
    doubts += sum(token.entry.is_name and token.form in material.speaker_words for token in words)
    doubts += 3 * (times == 1 and is_doubtful(draft.tokens, rules))
    doubts += is_vague(draft.tokens[-1], rules) + (not material.usage.is_subject(draft.text)) * (run == 1)
    doubts += 3 * (draft.text.lower() in material.usage.hidden)
    doubts += 3 * (times == 1 and _opens_with_a_participle(draft, material))
    return math.pow(DOUBT, doubts)


def _opens_with_a_participle(draft: Draft, material: Material) -> bool:
    """As "titled Draft BIP" and "done on the engine" do, which belong to the words before them."""
    first = draft.tokens[0]
    is_past = first.form.endswith("ed") or first.form in ("done", "given", "made")
    return material.language == "en" and is_past and first.text.islower()


def _general(draft: Draft, material: Material) -> str:
    return material.usage.in_general(draft.text) or draft.text


def _lemmas(draft: Draft) -> set[str]:
    return {token.entry.lemma for token in draft.tokens if is_title_word(token)}


def _bases(draft: Draft) -> set[str]:
    return _lemmas(draft) | {token.base for token in draft.tokens if is_title_word(token)}


def _phrases(reading: Reading) -> Iterator[Draft]:
    """Noun phrases, also with the number that follows ("Apollo 11") or joined by a preposition."""
    joiners = lexicon(reading.segment.language).listed("joiners")
    whole = {phrase.tokens[0].start: phrase for phrase in reversed(reading.phrases) if phrase.whole}
    for phrase in reading.phrases:
        tokens, text = list(phrase.tokens), phrase.uncapitalised
        addresses = text.istitle() and reading.stands_apart(tokens)
        before, after = reading.around(tokens)
        headless = after.tag == "noun" and reading.segment.language == "en"  # "voice" of "voice recognition"
        factor = 1 if phrase.whole else HEADLESS if headless else PART
        yield Draft(text, tokens, factor * (ADDRESS if addresses else 1), phrase.whole)
        if not phrase.whole:
            continue
        if (
            after.role == "numbers"
            and is_title_word(after)
            and ":" not in after.text
            and not tokens[-1].text.islower()
        ):
            yield Draft(f"{text} {after.text}", [*tokens, after], 1)
        is_gerund = before.tag == "verb" and before.form.endswith("ing") and reading.segment.language == "en"
        if is_gerund and before.form not in EMPTY_GERUNDS:
            yield Draft(f"{before.form} {text}", [before, *tokens], 1)
        if after.form in joiners and not phrase.linked and (second := _phrase_after(after, reading, whole)):
            joined = reading.text[tokens[-1].end : second.tokens[0].start]
            yield Draft(f"{text}{joined}{second.text}", [*tokens, after, *second.tokens], JOINED)


def _phrase_after(joiner: Token, reading: Reading, whole: dict[int, Phrase]) -> Phrase | None:
    _, after = reading.around([joiner])
    if after.form in lexicon(reading.segment.language).listed("articles"):
        _, after = reading.around([after])
    return whole.get(after.start) if after.text else None


def _headlines(statement: Statement, text: str) -> Iterator[Draft]:
    """A question or a quotation near a chapter's start, or a sentence that is as bare as a headline."""
    known, tokens = lexicon(statement.language), statement.tokens
    leaning = frozenset().union(*map(known.listed, ("backward", "asides", "anaphors", "demonstratives")))
    starts = [0, *(n + 1 for n, token in enumerate(tokens) if token.text in QUOTES | {",", ":", "¿"})]
    for start in starts:
        stop = next(
            (n for n in range(start, len(tokens)) if tokens[n].text in QUOTES | FULL_STOPS), len(tokens)
        )
        run = tokens[start:stop]
        if len(run) < 3 or any(token.role == "marks" for token in run):
            continue
        quoted = start > 0 and tokens[start - 1].text in QUOTES
        leans = any(token.form in leaning or token.role == "pronouns" for token in run)
        if run[0].form in known.listed("questions") and stop < len(tokens) and tokens[stop].text == "?":
            personal = any(token.form.partition("'")[0] in known.listed("personal") for token in run)
            leans |= run[1].form == "about"  # "How about rashes?"
            if quoted or (len(run) <= LONGEST_QUESTION and not (leans or personal)):
                opener = "¿" if statement.language == "es" else ""
                yield Draft(f"{opener}{written(run, text)}?", run, QUOTED_QUESTION if quoted else QUESTION)
        elif len(run) <= LONGEST_HEADLINE and not leans and statement.language == "en" and _is_bare(run):
            yield Draft(written(run, text), run, 1)


def _is_bare(run: Sequence[Token]) -> bool:
    """Whether it has no article, pronoun or auxiliary, as "Nunchuk adds taproot support"."""
    plain = all(token.role in (None, "prepositions", "numbers") or token.form == "and" for token in run)
    return plain and run[0].role is None and run[-1].tag != "verb" and is_title_word(run[-1])
