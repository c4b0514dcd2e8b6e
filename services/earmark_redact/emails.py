"""Email addresses, whether written, spoken, spelt or half heard. All thresholds are heuristics."""

from collections.abc import Iterator
from itertools import groupby

from earmark_redact.cues import Cues
from earmark_redact.doubt import doubted_beyond
from earmark_redact.lexicon import REMOVED, Kind
from earmark_redact.numbers import value_of
from earmark_redact.runs import is_spelt
from earmark_redact.tokens import Detail, Tokens

_REACH = 40  # tokens
_NAME_WORDS, _DOMAIN_WORDS = 5, 4
_INTERJECTION, _PROMPT = 8, 3  # tokens. A longer question asks for something new.
_LABELS = 3  # in a site's name, as in docs.example.org
_SPELLING, _SHORTEST = 3, 9  # letters
_SITE_REACH = 6  # tokens
_SURE = 0.85


class Addresses:
    """Each is found by a part that ordinary speech lacks, and followed from there in both directions."""

    def __init__(self, tokens: Tokens, cues: Cues) -> None:
        self._tokens, self._cues = tokens, cues
        self._asked = {cue.stop + n for cue in cues if cue.kind is Kind.EMAIL for n in range(_REACH)}
        self._joiners, self._ats = tokens.among("joiners"), tokens.among("at")

    def details(self) -> Iterator[Detail]:
        tokens = self._tokens
        taken = {n for n, kind in tokens.removed.items() if kind is Kind.EMAIL}
        for n in reversed(range(len(tokens))):
            if n not in taken and (places := self._address_at(n)):
                for end, step in ((min(places), -1), (max(places), 1)):
                    places += doubted_beyond(tokens, end, step, self._cues.places)
                taken.update(places)
                yield Detail(Kind.EMAIL, places)
        near = self._asked.union(*(range(max(0, n - _REACH), n + _REACH) for n in taken))
        for spelt, run in groupby(range(len(tokens)), lambda n: n in near and self._is_letter(n)):
            if spelt and len(letters := list(run)) >= _SPELLING:
                yield Detail(Kind.EMAIL, letters)

    def _address_at(self, n: int) -> list[int]:
        tokens, text = self._tokens, self._tokens[n].text
        if text == "@" and n and tokens[n - 1].glued:
            return [n]
        if n in self._ats and text not in ("at", "sign", "@"):
            return [*self._name_before(n), n, *self._rest_after(n)]
        provider = n in tokens.among("providers")
        if provider or self._is_ending(n):
            return self._ending_at(n, provider)
        spoken_mark = text in ("dot", "punto", "underscore") and tokens.flows(n)
        suspect = n in self._asked or (tokens[n].unsure and text != "punto")
        if suspect and spoken_mark and (name := self._name_before(n)):
            return [*name, n, *self._rest_after(n)]
        return []

    def _is_ending(self, n: int) -> bool:
        tokens = self._tokens
        dotted = n > 0 and tokens[n - 1].glued and tokens[n - 1].after == "."
        if n in tokens.among("endings"):
            return dotted or n - 1 in tokens.among("dot")
        # An ending that is cut short or misheard, as in "example.e".
        letters, text = sum(map(str.isalpha, tokens[n].word.text)), tokens[n].text
        shaped = dotted and letters >= _SHORTEST and text.isalpha() and len(text) <= _SPELLING
        return shaped and tokens[n].confidence < _SURE

    def _is_misheard(self, end: int) -> bool:
        """Recognition is sure of well-known sites, and runs the parts of an address together."""
        tokens, start = self._tokens, end
        while start and tokens[start - 1].glued:
            start -= 1
        if not tokens.among("sites").isdisjoint(range(start - _SITE_REACH, end + 2)):
            return False
        return any(token.confidence < _SURE for token in tokens[max(0, start - 1) : end + 1])

    def _ending_at(self, end: int, provider: bool) -> list[int]:
        tokens = self._tokens
        domain, words = [end], 0
        suspect = end in self._asked or (not provider and self._is_misheard(end))
        for n in self._before(end):
            if n in self._ats:
                name = self._name_before(n)
                doubtful = tokens[n].text == "at" and not suspect
                if name and not (doubtful and self._is_a_site(name, domain, provider)):
                    return [*name, n, *domain]
                return domain if suspect and not provider else []
            words += not (self._is_part(n) or self._joins(n, domain[-1]))
            if words > _DOMAIN_WORDS or (self._stands_before(n) and not self._joins(n, domain[-1])):
                break
            domain.append(n)
        # The "at" is often lost, or heard as part of a word.
        labels = [tokens[n].text for n in domain if tokens[n].word is tokens[end].word]
        many = tokens[end].confidence < 1 and len(labels) > _LABELS and "www" not in labels
        joined = any(tokens[n].text == "underscore" for n in domain)
        found = end in self._asked or (len(labels) > 1 and (suspect or many or joined))
        return [end, *self._name_before(end)] if found and not provider else []

    def _is_a_site(self, name: list[int], domain: list[int], provider: bool) -> bool:
        """As in "buy tickets at example.com". A name has parts, or is announced, or opens a sentence."""
        tokens = self._tokens
        if any(tokens[n].text == "www" for n in domain):
            return True
        if any(n in self._joiners or tokens[n].glued or tokens[n].text.isdecimal() for n in name):
            return False
        start = min(name) - 1
        announced = (
            start < 0 or tokens[start].pauses or tokens[start].text in ("is", "s", "to", "on", "at", "es")
        )
        return not (announced or (provider and tokens[domain[0]].text.endswith("mail")))

    def _before(self, n: int) -> Iterator[int]:
        """The speaker's earlier tokens, latest first, passing over a short turn of the other party."""
        tokens, skipped, asks = self._tokens, 0, False
        for m in reversed(range(max(0, n - 2 * _REACH), n)):
            if tokens[m].voice == tokens[n].voice and not self._is_a_nod(m):
                if tokens[m].text == REMOVED:
                    return
                skipped, asks = 0, False
                yield m
            else:
                skipped, asks = skipped + 1, asks or "?" in tokens[m].after
                if skipped > (_PROMPT if asks else _INTERJECTION):
                    return

    def _is_a_nod(self, n: int) -> bool:
        tokens = self._tokens
        return n in tokens.among("fillers") and not self._is_letter(n) and tokens[n].pauses

    def _name_before(self, at: int) -> list[int]:
        tokens = self._tokens
        name, words = [at], 0
        for n in self._before(at):
            if not self._joins(n, name[-1]):
                new_sentence = tokens[n].segment != tokens[name[-1]].segment and len(name) > 1
                if self._stands_before(n) or (
                    new_sentence and not (n in self._joiners or self._is_letter(n))
                ):
                    break
                words += not self._is_part(n)
                if words > (_NAME_WORDS if at in self._asked else 2):
                    break
            name.append(n)
        return name[1:]

    def _rest_after(self, first: int) -> Iterator[int]:
        tokens, words = self._tokens, 0
        for n in range(first + 1, min(first + _REACH, len(tokens))):
            words += not (self._is_part(n) or n in self._ats or tokens[n - 1].glued)
            if not tokens.flows(n - 1) or words > _DOMAIN_WORDS or tokens[n].text == REMOVED:
                return
            yield n

    def _stands_before(self, n: int) -> bool:
        listed = n in self._tokens.among("before_address") and not self._is_letter(n)
        return listed or n in self._cues.places or "?" in self._tokens[n].after

    def _joins(self, n: int, following: int) -> bool:
        token = self._tokens[n]
        return (token.glued and token.after not in ("'", "’")) or following in self._joiners

    def _is_letter(self, n: int) -> bool:
        return len(self._tokens[n].text) == 1 and self._tokens[n].capitals

    def _is_part(self, n: int) -> bool:
        tokens = self._tokens
        return n in self._joiners or is_spelt(tokens, n) or bool(value_of(tokens[n]))
