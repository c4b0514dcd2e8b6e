"""Email addresses, whether written, spoken, spelt or half heard. All thresholds are heuristics."""

from collections.abc import Iterator

from earmark_redact.lexicon import REMOVED, Kind
from earmark_redact.numbers import numbers_in
from earmark_redact.runs import is_filler, is_spelt
from earmark_redact.tokens import Detail, Tokens

_CUE_REACH = 40  # tokens
_NAME_WORDS, _DOMAIN_WORDS = 4, 4
_INTERJECTION = 8  # tokens
_SPELLING = 3  # letters


class Addresses:
    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens
        self._asked = {n + step for n in tokens.among("email") for step in range(1, _CUE_REACH)}
        self._numbers = {n for number in numbers_in(tokens) for n in range(number.first, number.stop)}

    def details(self) -> Iterator[Detail]:
        tokens = self._tokens
        taken = {n for n, kind in tokens.removed.items() if kind is Kind.EMAIL}
        for n in reversed(range(len(tokens))):
            if n not in taken and (places := self._address_ending_at(n)):
                taken.update(places)
                yield Detail(Kind.EMAIL, places)
        near = {n + step for n in taken for step in range(-_CUE_REACH, _CUE_REACH)} | self._asked
        letters: list[int] = []
        for n in range(len(tokens) + 1):
            if n in near and n < len(tokens) and len(tokens[n].text) == 1 and tokens[n].capitals:
                letters.append(n)
                continue
            if len(letters) >= _SPELLING:
                yield Detail(Kind.EMAIL, letters)
            letters = []

    def _address_ending_at(self, end: int) -> list[int]:
        tokens = self._tokens
        provider = end in tokens.among("providers")
        written = tokens[end].text == "@"
        if written:  # Its ending is not a known one, but a handle such as @name has no word before it.
            return [end] if end and tokens[end - 1].glued else []
        if not (provider or (end in tokens.among("endings") and self._follows_a_dot(end))):
            return []
        domain, words = [end], 0
        for n in self._before(end):
            if n in tokens.among("at") or tokens[n].text == "@":
                name = self._name_before(n)
                plain = tokens[n].text == "at" and end not in self._asked and not provider
                if name and not (plain and self._is_a_site(name, domain)):
                    return [*name, n, *domain]
                break
            words += not (self._is_part(n) or self._joins(n, domain[-1]))
            if words > _DOMAIN_WORDS or n in tokens.among("email") or self._stands_before(n):
                break
            domain.append(n)
        # The "at" is often lost, or heard as part of a word.
        asked = end in self._asked or any(tokens[n].unsure for n in domain[1:3] if tokens[n].glued)
        if asked and not provider and len(domain) > 1:
            return [end, *self._name_before(end)]
        return []

    def _is_a_site(self, name: list[int], domain: list[int]) -> bool:
        """As in "tickets at example.com". People give a name with parts, or open their answer with it."""
        tokens = self._tokens
        if any(tokens[n].text == "www" for n in domain):
            return True
        if any(
            self._is_part(n) or tokens[n].glued or tokens[n].unsure or tokens[n].text[0] == "_" for n in name
        ):
            return False
        start = min(name) - 1
        return start >= 0 and not tokens[start].last and tokens[start].text not in ("is", "s", "to", "es")

    def _follows_a_dot(self, n: int) -> bool:
        tokens = self._tokens
        if not n or tokens[n - 1].text[0].isdecimal() and tokens[n].text not in ("com", "org", "net"):
            return False
        written = tokens[n - 1].glued and tokens[n - 1].after == "." and len(tokens[n].text) > 1
        return written or (n - 1 in tokens.among("dot") and tokens[n - 1].text not in ("point", "period"))

    def _before(self, n: int) -> Iterator[int]:
        """The speaker's earlier tokens, latest first, passing over a short turn of the other party."""
        tokens, skipped = self._tokens, 0
        for m in reversed(range(max(0, n - 2 * _CUE_REACH), n)):
            if tokens[m].voice == tokens[n].voice and not self._is_a_nod(m):
                if tokens[m].text == REMOVED:
                    return
                skipped = 0
                yield m
            elif (skipped := skipped + 1) > _INTERJECTION:
                return

    def _is_a_nod(self, n: int) -> bool:
        tokens = self._tokens
        return n in tokens.among("fillers") and tokens[n].pauses and (not n or tokens[n - 1].pauses)

    def _name_before(self, at: int) -> list[int]:
        tokens = self._tokens
        name, words = [at], 0
        for n in self._before(at):
            joined = self._joins(n, name[-1])
            if n in tokens.among("email") and not joined:
                break
            opens = len(name) == 1
            new_sentence = tokens[n].segment != tokens[name[-1]].segment
            if not joined and (self._stands_before(n) or (new_sentence and not (opens or self._is_part(n)))):
                break
            if not (joined or self._is_part(n)):
                words += 1
                if words > (_NAME_WORDS if at in self._asked else 2):
                    break
            name.append(n)
        return name[1:]

    def _stands_before(self, n: int) -> bool:
        tokens = self._tokens
        letter = len(tokens[n].text) == 1 and tokens[n].capitals
        return n in tokens.among("before_address") and not letter or tokens[n].after.startswith("?")

    def _joins(self, n: int, following: int) -> bool:
        tokens = self._tokens
        glued = tokens[n].glued and tokens[n].after not in ("'", "’")
        return glued or following in tokens.among("joiners")

    def _is_part(self, n: int) -> bool:
        tokens = self._tokens
        marks = n in tokens.among("joiners") or tokens[n].text == "_"
        return marks or n in self._numbers or is_spelt(tokens, n) or is_filler(tokens, n) and tokens[n].pauses
