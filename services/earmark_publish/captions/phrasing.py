"""Words in reading order, each with the cost of a break after it. The costs are heuristics."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from earmark.records.transcript import Segment, Word
from earmark.scripts import is_mark, one_line, width
from earmark_publish.settings import CaptionSettings

SENTENCE, CLAUSE, BEFORE_CONJUNCTION, BEFORE_PHRASE = 0.0, 2.0, 3.5, 6.5
PLAIN, WITHIN_PHRASE, WITHIN_WORD = 9.0, 18.0, 100.0
FULL_PAUSE_MS = 600  # a pause this long is as good a place to break as a comma
RUN_MS = 2500  # how long one of several simultaneous voices is read before the next
DASH = "- "  # opens each line of a cue with several voices

_CLAUSE_ENDS = tuple(",;:—–…?!.،؛؟。、，；：？！।॥")
_CLOSERS = "\"'”’»)]」』）"
_NEVER_FIRST = frozenset("。、，．,.；：？！?!…」』）)ーっゃゅょッャュョ々ๆะา")


def _words(**by_language: str) -> defaultdict[str, frozenset[str]]:
    return defaultdict(frozenset, {code: frozenset(text.split()) for code, text in by_language.items()})


# A break is good before a conjunction or preposition, and bad after one.
_CONJUNCTIONS = _words(
    en="and but or so because although while when where which who if unless until whether",
    es="y e o u pero sino porque aunque cuando donde mientras si",
    fi="ja tai mutta vaan sekä eli että koska kun jos vaikka jotta joka jotka jossa mikä",
    hi="और या लेकिन मगर क्योंकि कि अगर जब जो तो जबकि इसलिए",
    fr="et ou mais parce quand qui si",
    de="und oder aber weil dass wenn ob",
    pt="e ou mas porque quando",
    it="e o ma perché quando",
)
_PREPOSITIONS = _words(
    en="that than as to in on at for with from by about into through between without after before during",
    es="que como a al en con por para sin sobre entre desde hasta hacia",
    fi="kuin ilman ennen",
    fr="que comme à au aux dans en avec pour par sur sans",
    de="als in im an am auf mit für von zu zum zur bei nach aus",
    pt="que como em no na com por para sem sobre",
    it="che come a in con per su tra",
)
# Words that lean on the next: articles, possessives, subject pronouns, auxiliaries and titles.
_LEANERS = _words(
    en="a an the of my your his its our their i we he she they is are was were am be been have has had "
    "will would can could should going gonna want need able not very i'm i've we're we've you're "
    "you've they're it's don't mr. mrs. ms. dr.",
    es="el la los las un una unos unas de del mi tu su mis tus sus me te se le lo nos no muy ha han sr. sra.",
    fi="ei en et emme eivät on ovat oli",
    fr="le la les un une de des du mon ma mes son sa ses je il elle ils ne",
    de="der die das den dem des ein eine einen einem einer mein meine",
    pt="o a os as um uma de do da dos das meu minha seu sua não",
    it="il lo la i gli le un una di del della non",
)
# Words that lean on the one before: postpositions, auxiliaries and particles.
_TRAILERS = _words(
    hi="का की के को ने से में पर तक लिए है हैं था थी थे ही भी रहा रही रहे गया गई",
    fi="kanssa jälkeen mukaan aikana takia vuoksi kautta",
    ja="は が を に で と の も へ から まで です ます",
    zh="的 了 吗 呢 吧 们 着",
)


@dataclass(slots=True)
class Token:
    text: str
    attached: bool
    start_ms: int
    end_ms: int
    voice: tuple[str | None, int]
    """The speaker and the channel."""
    width: int
    break_cost: float = SENTENCE


def tokens_of(segments: list[Segment], limits: CaptionSettings) -> list[Token]:
    """Each voice keeps its order. Voices that speak at once take turns, about a line at a time."""
    room = limits.caption_line_length - len(DASH)
    voices: dict[tuple[str | None, int], list[Token]] = defaultdict(list)
    for segment in segments:
        words = segment.words or [Word(start_ms=segment.start_ms, end_ms=segment.end_ms, text=segment.text)]
        tokens = [token for word in words for token in _pieces(word, segment, room)]
        for token, following in pairwise(tokens):
            token.break_cost = _break_cost(token, following, segment.language)
        voices[segment.speaker, segment.channel] += tokens
    runs = [run for tokens in voices.values() for run in _runs(tokens, room)]
    return [token for run in sorted(runs, key=lambda run: run[0].start_ms) for token in run]


def _pieces(word: Word, segment: Segment, room: int) -> Iterator[Token]:
    """A word whole, or in parts that share its time where it is longer than a line."""
    text = one_line(word.text)
    start = 0
    while start < len(text):
        stop = min(len(text), start + room)
        while width(text[start:stop]) > room:
            stop -= 1
        while start + 1 < stop < len(text) and _clings(text[stop]):
            stop -= 1
        yield Token(
            text=text[start:stop],
            attached=word.attached or start > 0,
            start_ms=word.start_ms + word.duration_ms * start // len(text),
            end_ms=word.start_ms + word.duration_ms * stop // len(text),
            voice=(segment.speaker, segment.channel),
            width=width(text[start:stop]),
        )
        start = stop


def _clings(character: str) -> bool:
    return character in _NEVER_FIRST or is_mark(character)


def _break_cost(token: Token, following: Token, language: str) -> float:
    before, after = token.text.lower().replace("’", "'"), following.text.lower().rstrip("".join(_CLAUSE_ENDS))
    if not after or (following.attached and _clings(after[0])):
        return WITHIN_WORD
    if any(before in words[language] for words in (_LEANERS, _CONJUNCTIONS, _PREPOSITIONS)):
        cost = WITHIN_PHRASE
    elif before.rstrip(_CLOSERS).endswith(_CLAUSE_ENDS):
        return CLAUSE
    elif after in _TRAILERS[language] or before[-1].isdigit():
        cost = WITHIN_PHRASE
    elif after in _CONJUNCTIONS[language]:
        cost = BEFORE_CONJUNCTION
    elif after in _PREPOSITIONS[language] or before in _TRAILERS[language]:
        cost = BEFORE_PHRASE
    elif token.text[0].isupper() and following.text[0].isupper():  # probably one name
        cost = WITHIN_PHRASE
    else:
        cost = PLAIN
    pause = min(max(following.start_ms - token.end_ms, 0) / FULL_PAUSE_MS, 1)
    return max(CLAUSE, cost - pause * (PLAIN - CLAUSE))


def _runs(tokens: list[Token], room: int) -> Iterator[list[Token]]:
    """One voice's words in groups of at most a clause, a line or `RUN_MS`, with starts that never go back."""
    for earlier, token in pairwise(tokens):
        token.start_ms = max(token.start_ms, earlier.start_ms)
        token.end_ms = max(token.end_ms, token.start_ms)
    run: list[Token] = []
    used = 0
    for token in tokens:
        used += token.width + (not token.attached)
        if run and (run[-1].break_cost <= CLAUSE or used > room or token.end_ms - run[0].start_ms > RUN_MS):
            yield run
            run, used = [], token.width
        run.append(token)
    if run:
        yield run
