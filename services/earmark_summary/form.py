"""How well a statement reads out of its context. The rules are heuristics, and a fault counts about 1."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from earmark.text import Lexicon
from earmark.text.grammars import EDGE, VERB_ROLES, Grammar, Token, grammar

LISTED_LANGUAGES = ("en", "es", "fi", "hi")
OPEN_ROLES = ("determiners", "prepositions", "conjunctions")
NOMINATIVES = frozenset({"i", "we", "he", "she", "they"})
ARTICLES = frozenset({"a", "an", "the", "my", "our", "your", "their"})
PARTICLES = frozenset({"up", "out", "on", "off", "down", "in", "over", "around", "before", "through"})
BEFORE_CLAUSES = frozenset({"as", "like", "since", "until", "than"})
TIMES = frozenset({"morning", "afternoon", "evening", "week", "month", "year", "time", "weekend"})
EMPTY_IT = frozenset({"important", "possible", "impossible", "easy", "hard", "difficult", "necessary"})
WORDS_IN_ENGLISH = {"fi": 1.5, "hi": 0.9}
USUAL_CLAUSES, USUAL_WORDS, FEWEST_WORDS = 2, 26, 6


class Form(NamedTuple):
    garbled: float
    """It is broken off, started again or run together."""
    partial: float
    """It is no whole sentence."""
    leaning: float
    """It needs what was said before."""
    idle: float
    """It is chatter, or talk about the talk."""

    @property
    def faults(self) -> float:
        return sum(self)


def form_of(tokens: Sequence[Token], language: str, asks: bool) -> Form:
    rules = grammar(language)
    words = [token for token in tokens if token.role != "marks"]
    forms = [token.form for token in words]
    phrases = {" ".join(forms[n : n + size]) for size in (1, 2, 3) for n in range(len(forms))}
    listed = rules.lexicon.listed
    verbs = finite_verbs(tokens, rules)
    garbled = _garbled(tokens, words, rules) + 0.3 * max(0, len(verbs) - USUAL_CLAUSES - (language != "en"))
    garbled += 0.05 * max(0, length_of(words, language) - USUAL_WORDS)
    partial = 0.3 * max(0, FEWEST_WORDS - length_of(words, language))
    if language in LISTED_LANGUAGES:
        lacking = len(verbs) < 1 + (opens_clause(words[0], [*words, EDGE][1], rules.lexicon) and not asks)
        partial += lacking * (1 if language == "fi" else 2)  # Many Finnish verbs pass for nouns.
    if language == "en":
        garbled += _garbled_english(tokens, asks)
        partial += 0 if asks else _without_subject(words, verbs)
    leaning = _leaning(tokens, rules.lexicon, asks) + 0.6 * len(phrases & listed("pointers"))
    idle = 1.2 * min(2, len(phrases & listed("procedural"))) + 0.5 * sum(
        form in listed("loose") for form in forms
    )
    idle += 0.4 * sum(token.role == "placeholders" for token in words)
    return Form(garbled, partial, leaning, idle)


def length_of(words: Sequence[Token], language: str) -> float:
    """About as many words as it would take in English."""
    return len(words) * WORDS_IN_ENGLISH.get(language, 1)


def opens_clause(token: Token, after: Token, known: Lexicon) -> bool:
    """Whether a subordinate clause begins, as in "after we left" but not in "after lunch"."""
    return token.form in known.listed("subordinators") and (
        token.role == "conjunctions" or after.role == "subjects"
    )


def finite_verbs(tokens: Sequence[Token], rules: Grammar) -> list[Token]:
    found, before = [], EDGE
    for token in tokens:
        if rules.is_finite(token, before):
            found.append(token)
        if token.role not in ("adverbs", "marks") and not rules.is_transparent(token):
            before = token
    return found


def _garbled(tokens: Sequence[Token], words: list[Token], rules: Grammar) -> float:
    pairs = [(a.form, b.form) for a, b in pairwise(words)]
    marks = "".join(token.text if token.role == "marks" else " " for token in tokens)
    last = words[-1]
    ends_open = last.role in OPEN_ROLES and last.form not in PARTICLES | rules.lexicon.listed(
        "demonstratives"
    )
    return (
        0.7 * (len(pairs) - len(set(pairs)))
        + 1.5 * ends_open
        + 1.5 * any(mark in marks for mark in ("--", "..", "…"))
        + (marks.count('"') + marks.count("(") + marks.count(")")) % 2
        + 0.2 * max(0, marks.count(",") - 2)
        + sum(len(t.form) == 1 and t.role is None and t.text.islower() and t.form.isascii() for t in words)
    )


def _garbled_english(tokens: Sequence[Token], asks: bool) -> float:
    faults = 0.0
    for n, (token, after) in enumerate(pairwise([*tokens, EDGE])):
        faults += _clash(token, after, asks)
        if token.text == "," and _opens(after) and not asks:
            faults += 0.4 * (tokens[0].form in NOMINATIVES)  # a comma splice
        if n > 0:
            faults += _is_unmarked_break(tokens[n - 1], token, after)
            faults += token.role == "fillers" and token.form not in ("right", "great", "sure", "welcome")
    return faults


def _clash(token: Token, after: Token, asks: bool) -> float:
    """Whether the one word cannot follow the other, as in "the is" or "of we"."""
    stops, opens = after.role == "marks" and after.text not in "\"“‘'$£€#(", _opens(after)
    if token.form in ARTICLES:
        return (
            stops
            or opens
            or after.form in ARTICLES
            or after.role in (*VERB_ROLES, "prepositions", "conjunctions")
        )
    if token.form in NOMINATIVES:
        restarts = after.role in ("determiners", "subjects") and after.form not in ("all", "both")
        return not asks and (stops or opens or restarts)
    if token.role == "prepositions" and token.form not in PARTICLES | BEFORE_CLAUSES:
        verb_follows = after.role in VERB_ROLES and token.form != "to" and not after.form.endswith("ing")
        return opens or after.text == "," or verb_follows
    if _is_contracted(token):
        return opens or stops or after.form in ("is", "was")
    if token.form in ("is", "are", "was"):
        return (opens and not asks) or after.text == ","
    if token.role == "conjunctions":
        return 0.5 * (stops or token.form == after.form or (token.form, after.form) == ("and", "so"))
    return 0


def _opens(token: Token) -> bool:
    return token.form in NOMINATIVES or _is_contracted(token)


def _is_contracted(token: Token) -> bool:
    """As "we're" is, which holds a subject."""
    return token.role in VERB_ROLES and "'" in token.form and not token.form.endswith("n't")


def _is_unmarked_break(before: Token, token: Token, after: Token) -> bool:
    """A capital on a small word shows where a full stop is missing."""
    small = token.role not in (None, "numbers") and token.form[0] != "i"
    in_name = before.text.istitle() or after.text.istitle()
    return (
        small
        and token.text == token.text.capitalize() != token.form
        and before.role != "marks"
        and not in_name
    )


def _without_subject(words: list[Token], verbs: list[Token]) -> float:
    first = words[0]
    if verbs and first.form in ("to", "of") and words[words.index(verbs[0]) - 1].form in ("which", "that"):
        return 2.0
    if first.role in VERB_ROLES:
        return 1.5 * ("'" not in first.form or first.form.endswith("n't"))
    if first.tag == "verb" and not first.form.endswith("ing"):
        return 0.8 if first.form == first.entry.lemma else 1.5  # an order, or a dropped subject
    if first.form.endswith("ly") and len(words) > 1 and words[1].tag == "verb":
        return 1.5
    if first.form in ("to", "of", "like", "just", "not", "how", "where", "who"):
        return 1.5 if first.form in ("to", "of") and len(verbs) < 2 else 1.0
    # "The lock that we bought" has a verb, but only in a relative clause.
    before = words[words.index(verbs[0]) - 1] if len(verbs) == 1 and verbs[0] is not first else EDGE
    relative = before.form in ("that", "which", "who", "where") or (
        before.role == "subjects"
        and first.role == "determiners"
        and first.form not in ("this", "that", "every")
    )
    return 1.5 * (relative and before is not first)


def _leaning(tokens: Sequence[Token], known: Lexicon, asks: bool) -> float:
    """A pronoun leans back unless the statement has already named something that it could stand for."""
    faults = 1.5 * (
        tokens[0].form in known.listed("backward")
        and not (asks and tokens[0].form in known.listed("questions"))
    )
    named = 0
    for n, (token, after) in enumerate(pairwise([*tokens, EDGE])):
        before = tokens[n - 1] if n else EDGE
        if token.form in known.listed("anaphors"):
            empty = any(later.form in EMPTY_IT for later in tokens[n + 1 : n + 4]) and token.form[:2] == "it"
            counts = token.form == "one" and (after.is_nominal or after.form == "of")
            own_clause = before.tag == "verb" and not any(
                earlier.role == "conjunctions" or earlier.form in (",", "to", "that")
                for earlier in tokens[2:n]
            )
            faults += 0 if empty or counts else 1.5 if own_clause or not named else 0.3 / named
        elif (
            token.form in known.listed("ordinals")
            and n < 3
            and (after.role in VERB_ROLES or after.form == "one")
        ):
            faults += 1.5  # "The first is"
        elif token.form in known.listed("demonstratives") and after.form not in TIMES:
            joins = (
                token.form == "that"
                and n > 0
                and before.role not in ("prepositions", "marks", "conjunctions")
            )
            joins &= not (n == 1 and before.role in VERB_ROLES)
            if joins and after.role not in ("marks", "prepositions", "conjunctions"):
                continue
            faults += (0.8 if after.is_nominal else 1.5) / (1 + min(named, 2) / 2)
        named += token.tag == "noun" and not after.is_nominal
    return faults
