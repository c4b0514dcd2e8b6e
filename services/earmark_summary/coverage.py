"""The default summary: what the recording is about, then the statements that cover most of it.

Every chapter gives a statement before any gives a second. Minor chapters, those with no statement fit to
print and those that the length leaves no room to quote are named instead.
"""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from statistics import fmean
from typing import NamedTuple

from earmark.records.keywords import Keywords
from earmark.records.summary import Chapter, SummarySentence
from earmark.records.topics import Topic
from earmark.text.tokens import count_words
from earmark_summary.candidates import BRIEF, LENGTH_POWER, LONG, Candidate, candidates
from earmark_summary.material import Material
from earmark_summary.overview import MOST_SUBJECTS, naming, overview, subjects
from earmark_summary.wording import wording

# Between these lengths a question and its answer just fit, and tell more than an overview would.
ROOM_FOR_TWO, ROOM_FOR_OVERVIEW = 30, 50
OVERVIEW_SHARE, SHORTEST_OVERVIEW = 0.35, 8
SHORTEST_WITH_OVERVIEW = 60  # words spoken, unless the summary is much shorter still
CHAPTER_AGAIN = 0.35
LEAST_OF_BEST = 0.35
MINOR_CHAPTER, MINOR_WORDS = 0.35, 200  # of the mean length, and words: a chapter under both is only named
LONGEST_TERSE = 600  # words spoken
SHORTLIST = 25  # statements of a chapter, and more for a long summary
USUAL_COST = 21  # words that quoting a statement takes
LARGEST_PACKED = 60  # words; in so few, one statement too long crowds out the rest, so several ways are tried


class Option(NamedTuple):
    chapter: int
    candidate: Candidate
    cost: int

    @property
    def voice(self) -> tuple[int, str | None]:
        return self.chapter, self.candidate.statement.speaker


class Choice(NamedTuple):
    """A summary in the making."""

    speaker_again: float
    options: tuple[Option, ...] = ()
    covered: frozenset[str] = frozenset()
    worth: float = 0.0
    cost: int = 0

    def plus(self, option: Option, gain: float) -> "Choice":
        covered = self.covered.union(option.candidate.weights)
        return Choice(
            self.speaker_again, (*self.options, option), covered, self.worth + gain, self.cost + option.cost
        )


def summarise(
    material: Material, topics: Sequence[Topic], chapters: Sequence[Chapter], keywords: Keywords, words: int
) -> list[SummarySentence]:
    if not material.statements:
        return []
    asides = {wording(material.language).get(place) for place in ("opening", "closing")}
    kept = [n for n, chapter in enumerate(chapters) if not (chapter.off_topic or chapter.title in asides)]
    kept = kept or list(range(len(topics)))
    if material.is_brief and words < min(ROOM_FOR_OVERVIEW, USUAL_COST * len(kept)):
        whole = topics[kept[0]].model_copy(update={"stop": topics[kept[-1]].stop})
        topics, chapters, kept = [whole], [chapters[kept[0]]], [0]
    shortlist = SHORTLIST + words // len(kept) // 5
    scale = BRIEF if words < ROOM_FOR_OVERVIEW and material.length < LONGEST_TERSE else LONG
    pools = {n: candidates(material, topics[n], chapters[n].title, chapters[n].keywords, scale) for n in kept}
    if scale is LONG and any(each.fit_to_print for pool in pools.values() for each in pool):
        pools = {n: _printable(pool, material.is_brief, words / len(kept)) for n, pool in pools.items()}
    lengths = {n: sum(statement.length for statement in material.of(topics[n])) for n in kept}
    by_length = sorted(kept, key=lambda n: -lengths[n])
    minor = min(MINOR_WORDS, MINOR_CHAPTER * fmean(lengths.values()))
    quotable = [n for n in by_length if pools[n] and lengths[n] >= minor]
    cost = min(USUAL_COST, fmean([material.cost(pools[n][0].statement) for n in quotable] or [USUAL_COST]))
    about = subjects(material, topics, by_length, keywords)

    def after(opening: list[SummarySentence]) -> list[SummarySentence]:
        def others(quoted: Collection[int], words: int) -> list[SummarySentence]:
            named = " ".join(sentence.text.lower() for sentence in opening)
            left_out = [
                each
                for each in about
                if each.chapter not in (None, *quoted) and each.text.lower() not in named
            ]
            first = min((each.time for each in left_out), key=lambda time: time.start_ms, default=topics[0])
            return naming(
                material, wording(material.language)["also"], left_out[:MOST_SUBJECTS], first, words
            )

        # The longest chapters are quoted, as many as leave room to name the others.
        left = words - _length(opening)
        count = max(1, min(len(quotable), int(left / cost)))
        while count > 1 and cost * count + _length(others(quotable[:count], left)) > left:
            count -= 1
        options = [
            Option(n, each, material.cost(each.statement))
            for n in quotable[:count]
            for each in pools[n][:shortlist]
        ]
        choice = _choose(
            options, left - _length(others(quotable[:count], left - USUAL_COST)), scale.speaker_again
        )
        if not choice.options:
            return []
        said = material.in_order(option.candidate.statement for option in choice.options)
        return opening + said + others({option.chapter for option in choice.options}, left - choice.cost)

    if material.length < min(SHORTEST_WITH_OVERVIEW, 1.3 * words):
        return after([])
    if ROOM_FOR_TWO <= words < ROOM_FOR_OVERVIEW:
        plain = after([])
        return overview(material, about, words - _length(plain)) + plain if plain else []
    return after(overview(material, about, max(SHORTEST_OVERVIEW, int(OVERVIEW_SHARE * words)))) or after([])


def _printable(pool: list[Candidate], brief: bool, words: float) -> list[Candidate]:
    """Those that are fit to print and not far below the best. The more `words` to fill, the further."""
    fit = [each for each in pool if each.fit_to_print]
    share = 0 if brief else LEAST_OF_BEST * min(1, USUAL_COST / words)
    return [each for each in fit if each.value >= share * fit[0].value]


def _choose(options: list[Option], words: int, speaker_again: float) -> Choice:
    first = Choice(speaker_again)
    if words > LARGEST_PACKED:
        return _filled(first, options, words)
    starts = [first.plus(*pair) for pair in _gains(first, options, words)]
    return max(
        (_filled(start, options, words) for start in starts), key=lambda choice: choice.worth, default=first
    )


def _filled(choice: Choice, options: list[Option], words: int) -> Choice:
    """A choice with statements added, each the best for its cost, until no more fit."""
    while True:
        gains = _gains(choice, options, words)
        options = [option for option, _ in gains]
        if not options:
            return choice
        unheard = {option.chapter for option in options} - {option.chapter for option in choice.options}
        fair = 1.7 * (words - choice.cost) / max(1, len(unheard))
        due = [(option, gain) for option, gain in gains if not unheard or option.chapter in unheard]
        due = [(option, gain) for option, gain in due if option.cost <= fair] or due
        choice = choice.plus(*max(due, key=lambda pair: pair[1] / math.pow(pair[0].cost, LENGTH_POWER)))


def _gains(choice: Choice, options: list[Option], words: int) -> list[tuple[Option, float]]:
    """What each statement that fits would add, less for each already taken from its chapter or speaker."""
    of_chapter = Counter(option.chapter for option in choice.options)
    of_speaker = Counter(option.voice for option in choice.options)
    return [
        (
            option,
            math.sqrt(worth)
            / (
                1
                + CHAPTER_AGAIN * of_chapter[option.chapter]
                + choice.speaker_again * of_speaker[option.voice]
            ),
        )
        for option in options
        if choice.cost + option.cost <= words and (worth := option.candidate.worth(choice.covered))
    ]


def _length(sentences: Sequence[SummarySentence]) -> int:
    return sum(count_words(sentence.text) for sentence in sentences)
