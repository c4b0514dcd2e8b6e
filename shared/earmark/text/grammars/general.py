"""Tokens with their parts of speech, and the rules for a language that has none of its own."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from earmark.text.lexicon import RAREST_ZIPF, REMEMBERED_WORDS, Entry, Lexicon

Tag = Literal["noun", "modifier", "verb", "other"]
VERB_ROLES = ("auxiliaries", "modals")


@dataclass(slots=True)
class Token:
    start: int
    end: int
    """Positions in the text."""
    text: str
    entry: Entry
    base: str
    """What a noun's inflected forms have in common."""
    tag: Tag = "other"

    @property
    def form(self) -> str:
        return self.entry.form

    @property
    def role(self) -> str | None:
        return self.entry.role

    @property
    def is_nominal(self) -> bool:
        return self.tag in ("noun", "modifier")


EDGE = Token(0, 0, "", Entry("", "", "marks", False, RAREST_ZIPF), "")
"""Stands before a sentence's first token and after its last."""


class Grammar:
    head_first = False
    """Modifiers follow their noun."""
    loose_runs = False
    """Nouns stand side by side as often by chance as in a phrase."""
    longest_run = 3
    """The most words in a phrase, not counting links such as "of"."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self.capitalises_nouns = lexicon.language in ("de", "lb")
        self.frequency = lexicon.frequency
        self._base = functools.lru_cache(REMEMBERED_WORDS)(self.base)

    def tokens(self, text: str) -> list[Token]:
        """A sentence's words and marks, tagged."""
        tokens = []
        for start, end in self.lexicon.split(text):
            entry = self.lexicon.entry(text[start:end])
            tokens.append(Token(start, end, text[start:end], entry, self._base(entry)))
        before, cased = EDGE, not (text.istitle() or text.isupper())
        for token, after in zip(tokens, [*tokens[1:], EDGE], strict=False):
            if token.role is None:
                named = cased and token.text[0].isupper() and before.role != "marks"
                token.tag = "noun" if named else self.tag(token, before, after)
            if token.role != "hesitations" and not self.is_transparent(token):
                before = token
        return tokens

    def base(self, entry: Entry) -> str:
        return entry.lemma

    def tag(self, token: Token, before: Token, after: Token) -> Tag:
        """The part of speech of a word that is no function word. `before` is already tagged."""
        return "other" if self.capitalises_nouns and token.text.islower() else "noun"

    def is_transparent(self, token: Token) -> bool:
        """Whether the word tells nothing of the next one, as an adverb between subject and verb."""
        return False

    def is_finite(self, token: Token, before: Token) -> bool:
        """Whether a word could be the verb of a clause. `before` is the nearest word that is no adverb."""
        return token.tag == "verb" or token.role in VERB_ROLES

    def may_be_verb(self, token: Token) -> bool:
        """Whether a word that is tagged as a noun is often a verb."""
        return False

    def may_be_name(self, token: Token) -> bool:
        """Whether a word could be part of a name, where no capital tells."""
        return token.entry.is_name and token.tag == "noun" and token.form.isalpha()

    def is_demonym(self, token: Token) -> bool:
        """Whether a capitalised word, as "Brazilian", only tells where something is from."""
        return False

    def is_locative(self, token: Token, before: Token, after: Token) -> bool:
        """Whether something is said to be in the thing that this word names."""
        return before.form in self.lexicon.listed("locatives")

    def joins(self, left: Token, right: Token) -> bool:
        """Whether two adjacent nominal words belong to one phrase. With no grammar, only a name's do."""
        return left.text[0].isupper() and right.text[0].isupper()

    def cite(self, tokens: Sequence[Token], text: str) -> str:
        """A phrase of `text` as an index would list it."""
        return text[tokens[0].start : tokens[-1].end]
