"""A query's words: the FTS5 expressions that find them, and where they stand in a sentence.

Expressions are made of hashes alone, so nothing that a user types can be taken for syntax.
"""

import re
from collections.abc import Sequence

from earmark.search.terms import REACH, Token, roots, spoken, tokens
from earmark.text.tokens import WORD

MOST_TOKENS = 32
"""Of a query that go to the index. Its hits are checked against all."""

_QUOTED = re.compile('["“”„«»「」]([^"“”„«»「」]*)["“”„«»「」]')

Phrase = tuple[str, ...]
Run = range
"""Of positions among tokens."""


class Wording:
    def __init__(self, text: str, languages: Sequence[str]) -> None:
        self.whole = _forms(tokens(text))
        self.quotes = any(map(tokens, _QUOTED.findall(text)))
        self._phrases: dict[Phrase, None] = {}
        self._words: dict[str, set[bytes]] = {}
        for n, part in enumerate(_QUOTED.split(text)):
            quoted = n % 2
            for found in map(tokens, [part] if quoted else WORD.findall(part)):
                if len(found) == 1 and not quoted:
                    self._words[found[0].form] = {
                        root for it in languages for root in roots(found[0].text, it)
                    }
                elif found:
                    self._phrases[_forms(found)] = None

    @property
    def exact(self) -> str:
        """The expression for the whole query, spoken just so."""
        return _phrase_expression(self.whole[:MOST_TOKENS])

    @property
    def loose(self) -> str | None:
        """The expression for its parts in any order and inflection, unless that is the same."""
        if list(self._phrases) == [self.whole] and not self._words:
            return None
        parts = [" OR ".join(sorted(term.hex() for term in terms)) for terms in self._words.values()]
        room = MOST_TOKENS
        for phrase in self._phrases:
            if room > 0:
                parts.append(_phrase_expression(phrase[:room]))
            room -= len(phrase)
        return " AND ".join(f"({part})" for part in parts[:MOST_TOKENS]) or None

    def runs(self, said: Sequence[Token], own: int, language: str, exact: bool) -> list[Run]:
        """The matches that start in the first `own` tokens, in order. Empty if a part is missing."""
        forms = _forms(said)
        found = [
            [range(n, n + len(phrase)) for n in range(own) if forms[n : n + len(phrase)] == phrase]
            for phrase in ([self.whole] if exact else self._phrases)
        ]
        if not exact:
            known = [roots(token.text, language) for token in said[:own]]
            found += [
                [range(n, n + 1) for n in range(own) if known[n] & terms] for terms in self._words.values()
            ]
        return (
            sorted((run for runs in found for run in runs), key=lambda run: run.start) if all(found) else []
        )


def _forms(found: Sequence[Token]) -> Phrase:
    return tuple(token.form for token in found)


def _phrase_expression(phrase: Phrase) -> str:
    """The phrase within one sentence, or with a sentence's end after any of its tokens."""
    own = [spoken(form).hex() for form in phrase]
    variants = (
        own[:edge] + [spoken(form, n).hex() for n, form in enumerate(phrase[edge : edge + REACH], 1)]
        for edge in range(1, len(phrase) + 1)
    )
    return " OR ".join(" + ".join(variant) for variant in variants)
