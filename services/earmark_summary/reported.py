"""English reported speech: "I can't log in" becomes "The customer says that they can't log in".

A speaker is "they", which takes the same verb forms as "I" and "we" but for "am" and "was", and assumes
no gender. Whatever could change its sense on the way is not reported, and is quoted.
"""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from earmark.text import lexicon
from earmark.text.grammars import EDGE, Token
from earmark_summary.fluency import written
from earmark_summary.statements import Statement

SPEAKER = {
    "i": "they",
    "i'm": "they are",
    "im": "they are",
    "i've": "they have",
    "ive": "they have",
    "i'll": "they will",
    "i'd": "they'd",
    "me": "them",
    "my": "their",
    "myself": "themselves",
}
GROUP = {
    "we": "they",
    "we're": "they are",
    "we've": "they have",
    "weve": "they have",
    "we'll": "they will",
    "we'd": "they'd",
    "us": "them",
    "our": "their",
    "ourselves": "themselves",
}
LISTENER = {"you": "them", "your": "their", "yourself": "themselves"}
AGREEING = {"am": "are", "was": "were", "wasn't": "weren't", "wasnt": "weren't"}
THIRD = frozenset({"they", "them", "their", "theirs", "they're", "they've", "they'll", "theyre", "theyve"})
UNREPORTABLE = frozenset(
    {"mine", "ours", "yours", "u", "ur", "youre", "youve", "youll", "let's", "lets", "please"}
)
OPENING_ROLES = ("subjects", "determiners")
REQUESTS = (
    ("please",),
    ("kindly",),
    *((modal, "you", *end) for end in (("please",), ()) for modal in ("can", "could")),
)


class Spelling(NamedTuple):
    text: str
    """Of the statement's segment."""
    within_sentences: Mapping[str, str]
    """How the recording spells each word where no sentence begins."""


def report(
    statement: Statement, spelt: Spelling, speaker: str, listener: str | None, verb: str
) -> str | None:
    """The statement reported or addressed to its listener, or null if it is best quoted plainly.

    `listener` is the other party where there is only one. `verb` is as "says".
    """
    tokens = statement.tokens
    forms = [token.form for token in tokens]
    if any(form in THIRD or form in "\"“”'" for form in forms):
        return None
    if any(
        before.form == "i" and len(token.form) < 3 and token.form not in ("am", "do", "go")
        for before, token in pairwise(tokens)
    ):
        return None  # "I m" and "I ve" have lost their apostrophes.
    request = next((len(start) for start in REQUESTS if tuple(forms[: len(start)]) == start), 0)
    if request and listener and len(tokens) > request + 1:
        asked = tokens[request:]
        if (
            asked[0].role is None
            and asked[0].form == asked[0].entry.lemma
            and _only(asked, {"your": "their"})
        ):
            return f"{speaker} asks {listener} to {_shifted(asked, asked[0].form, spelt.text)}"
    if listener and not LISTENER.keys().isdisjoint(forms):
        return f"{speaker} {'asks' if statement.is_question else 'tells'} {listener}, “{statement.text}”"
    if (
        statement.is_question
        or len(tokens) < 2
        or not (_has_subject(tokens) and (_only(tokens, SPEAKER) or _only(tokens, GROUP)))
    ):
        return None
    first = _uncapitalised(tokens[0], tokens[1], spelt)
    if not first or forms[0] in ("that", "that's") or ("and", "i") in pairwise(forms[:5]):
        return None
    if listener and verb == "says" and _only(tokens, {}):
        verb = f"tells {listener}"
    return f"{speaker} {verb} that {_shifted(tokens, first, spelt.text)}"


def _only(tokens: list[Token], allowed: dict[str, str]) -> bool:
    """Whether these are the only personal words, so that "they" can mean one party alone."""
    personal = (
        token.form
        for token in tokens
        if token.form in SPEAKER | GROUP | LISTENER
        or token.form in UNREPORTABLE
        or token.form.startswith("you'")
    )
    plain_agreement = all(
        before.form == "i" or (token.form != "am" and "i" not in [t.form for t in tokens[max(0, n - 3) : n]])
        for n, (before, token) in enumerate(zip([EDGE, *tokens], tokens, strict=False))
        if token.form in AGREEING
    )
    return plain_agreement and all(form in allowed for form in personal)


def _has_subject(tokens: list[Token]) -> bool:
    """Whether it opens with a subject and goes on to a verb, unlike an order or a fragment."""
    first = tokens[0]
    if first.role in ("auxiliaries", "modals"):
        return first.form in SPEAKER | GROUP or first.form in ("it's", "there's", "that's")
    verb = next(
        (
            n
            for n, token in enumerate(tokens)
            if token.tag == "verb" or token.role in ("auxiliaries", "modals")
        ),
        0,
    )
    if first.form in lexicon("en").listed("questions") or any(
        token.role == "marks" for token in tokens[:verb]
    ):
        return False
    finite = tokens[verb].role is not None and all(token.is_nominal for token in tokens[:verb])
    return verb > 0 and (first.role in OPENING_ROLES or first.form == "there" or finite)


def _uncapitalised(token: Token, after: Token, spelt: Spelling) -> str | None:
    """A sentence's first word as it is spelt elsewhere. Null if it may as well be a name as not."""
    if token.role is not None or token.text.islower():
        return (
            token.text.lower()
            if token.text[1:2].islower() or len(token.text) == 1 or "'" in token.form
            else token.text
        )
    if not token.text[1:].islower() or token.entry.is_name or after.text[0].isupper():
        return token.text
    return spelt.within_sentences.get(token.form) or (token.form if token.base != token.form else None)


def _shifted(tokens: list[Token], first: str, text: str) -> str:
    changed = []
    for before, token in zip([EDGE, *tokens], tokens, strict=False):
        word = (SPEAKER | GROUP | LISTENER).get(token.form) or (
            before.form == "i" and AGREEING.get(token.form)
        )
        numeral = token.form == "i" and before.tag == "noun" and before.text.istitle() and before.start > 0
        if not word or numeral or (len(token.text) > 1 and token.text.isupper()):  # "World War I", "US"
            word = first if before is EDGE else token.text
        changed.append(replace(token, text=word))
    return written(changed, text).rstrip(".?!") + "."
