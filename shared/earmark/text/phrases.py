"""The noun phrases of a sentence: what keywords and titles are made of."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from earmark.text.grammars import Grammar, Token, grammar

LONGEST_LINKED = 7  # tokens
LONGEST_WORD = 40  # letters; longer strings are addresses or hashes


class Phrase(NamedTuple):
    tokens: tuple[Token, ...]
    text: str
    """As an index would list it."""
    whole: bool
    """It is no mere part of a longer run of nouns and modifiers."""
    linked: bool
    """It joins two runs with a word such as "of"."""

    @property
    def key(self) -> tuple[str, ...]:
        """The same for all its inflections."""
        return tuple(token.base for token in self.tokens if token.role is None)

    @property
    def opens_sentence(self) -> bool:
        return self.tokens[0].start <= 1  # a quotation mark or ¿ may come first

    @property
    def uncapitalised(self) -> str:
        """The text without a capital that only the start of a sentence gave it."""
        first = self.tokens[0]
        if not self.opens_sentence or first.entry.is_name or not self.text[1:].islower():
            return self.text
        return self.text[0].lower() + self.text[1:]


class Parse(NamedTuple):
    tokens: list[Token]
    phrases: list[Phrase]


def parse(text: str, language: str) -> Parse:
    """A sentence's tokens, and its noun phrases with those of their parts that could stand alone."""
    rules = grammar(language)
    tokens = rules.tokens(text)
    runs = list(_runs(tokens, rules))
    found: list[tuple[int, int, bool, bool]] = []
    for n, (first, stop) in enumerate(runs):
        for start in range(first, stop):
            for end in range(start + 1, min(stop, start + rules.longest_run) + 1):
                found.append((start, end, (start, end) == (first, stop), False))
        for (_, before), (start, end) in zip(runs[n : n + 2], runs[n + 1 : n + 3], strict=False):
            if not _links(tokens[before:start], rules) or end - first > LONGEST_LINKED:
                break
            found.append((first, end, True, True))
    phrases = [
        Phrase(tuple(tokens[first:stop]), rules.cite(tokens[first:stop], text), whole, linked)
        for first, stop, whole, linked in found
        if _stands_alone(tokens[first:stop], rules)
    ]
    return Parse(tokens, phrases)


def is_vague(token: Token, rules: Grammar) -> bool:
    """Whether a word names no subject by itself, as "thing" or "interesting"."""
    lists = rules.lexicon.listed("vague"), rules.lexicon.listed("weak")
    return any(token.form in listed or token.entry.lemma in listed for listed in lists)


def _is_weak(token: Token, rules: Grammar) -> bool:
    weak = rules.lexicon.listed("weak")
    return token.form in weak or token.entry.lemma in weak


def _runs(tokens: list[Token], rules: Grammar) -> Iterator[tuple[int, int]]:
    """Each longest run of nouns and modifiers, without the words at its edges that add nothing."""
    first = 0
    for stop, token in enumerate(tokens, 1):
        if not token.is_nominal or len(token.text) > LONGEST_WORD:
            first = stop
            continue
        after = tokens[stop] if stop < len(tokens) else None
        if after and _may_follow(after, token) and rules.joins(token, after):
            continue
        end = stop
        if end - first > 1 and is_vague(tokens[first], rules) and tokens[first].text.islower():
            first += tokens[first + 1].text.istitle() and not rules.head_first  # "the way Bitcoin works"
        while first < end and _is_weak(tokens[first], rules) and not _opens_name(tokens[first:end]):
            first += 1
        while first < end and (
            _is_weak(tokens[end - 1], rules) or (tokens[end - 1].tag == "modifier" and not rules.head_first)
        ):
            end -= 1
        if first < end:
            yield first, end
        first = stop


def _may_follow(token: Token, before: Token) -> bool:
    return token.is_nominal and token.base != before.base and len(token.text) <= LONGEST_WORD


def _opens_name(run: list[Token]) -> bool:
    """As "New" does in "New York"."""
    return len(run) > 1 and run[0].start > 0 and run[0].text[0].isupper() and run[1].text[0].isupper()


def _links(between: list[Token], rules: Grammar) -> bool:
    if not between or between[0].form not in rules.lexicon.listed("links"):
        return False
    return len(between) == 1 or (len(between) == 2 and between[1].form in rules.lexicon.listed("articles"))


def _stands_alone(tokens: list[Token], rules: Grammar) -> bool:
    head = tokens[0] if rules.head_first else tokens[-1]
    shortest = 3 if head.text.isascii() and not head.text.isupper() else 2
    if head.tag != "noun" or (len(tokens) == 1 and len(head.text) < shortest):
        return False
    # "A lot of nodes" and "kind of fee" are about what follows.
    links = [n for n, token in enumerate(tokens) if token.role == "prepositions"]
    if links and (is_vague(tokens[links[0] - 1], rules) and not (rules.head_first and links[0] > 1)):
        return False
    if links and tokens[-2].role and is_vague(tokens[-1], rules) and not rules.head_first:
        return False
    return not all(token.role or is_vague(token, rules) for token in tokens)


def is_doubtful(tokens: Sequence[Token], rules: Grammar) -> bool:
    """Whether these words may well be no noun phrase, unless they are said together again."""
    by_chance = rules.loose_runs and any(a.tag == b.tag == "noun" for a, b in pairwise(tokens))
    return by_chance or rules.may_be_verb(tokens[0]) or rules.may_be_verb(tokens[-1])
