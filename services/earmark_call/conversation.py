"""A call's sentences, with who says each and what it does."""

import io
import re
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray

from earmark.files import Files
from earmark.records.call import PEOPLE, Remark, Role
from earmark.records.speakers import Turn
from earmark.records.topics import Embeddings
from earmark.records.transcript import Segment, Transcript, Word, spell
from earmark.text.tokens import count_words, fold
from earmark_call.acts import Floats, classify
from earmark_call.wording import HESITATION, has, normalised, opening

SHORTEST_QUOTATION = 3  # words
_LOOSE_END = re.compile(r"(?<=.{60}),? (?:and|y) (?!.* (?:and|y) ).*$")  # the clause that is left unfinished
_FULL_STOP = re.compile(r"(?<!\.)[.?!。？！।؟][\"”»)]?$")


def role_of(said: Segment | Turn) -> Role | None:
    """A person who renames a speaker to "agent" or "caller" has set its role."""
    return next((role for role in PEOPLE if role == fold(said.speaker or "")), said.role)


class Conversation:
    def __init__(self, segments: Sequence[Segment], vectors: Floats, embedded_by: str) -> None:
        self.segments, self.vectors = segments, vectors
        self.roles = list(map(role_of, segments))
        self.plain = [normalised(segment.text) for segment in segments]
        self.acts = classify([segment.text for segment in segments], vectors, embedded_by).given(self.roles)

    @classmethod
    def of(cls, transcript: Transcript, embed: Embeddings, files: Files) -> Self:
        return cls(transcript.segments, np.load(io.BytesIO(files.read(embed.vectors))), embed.fingerprint)

    def by(self, role: Role) -> Floats:
        """1 for each sentence of that role, and otherwise 0."""
        return np.array([own == role for own in self.roles], np.float32)

    def holding(self, cue: str) -> Floats:
        return np.array([has(cue, plain) for plain in self.plain], np.float32)

    @cached_property
    def lengths(self) -> Floats:
        return np.array([count_words(plain) for plain in self.plain], np.float32)

    @cached_property
    def questions(self) -> NDArray[np.bool_]:
        return np.array([segment.text.endswith(("?", "？", "؟")) for segment in self.segments], bool)

    @cached_property
    def substantial(self) -> list[bool]:
        """False for "mm-hm", "okay" and the like."""
        return list((self.acts.of("filler") < 0.5) & (self.lengths > 1) | (self.lengths > 5))

    def breaks_off(self, n: int) -> bool:
        """Whether a sentence lacks its full stop, in a transcript that has them."""
        return self._punctuated and not _FULL_STOP.search(self.segments[n].text)

    @cached_property
    def _punctuated(self) -> bool:
        return 2 * sum(bool(_FULL_STOP.search(segment.text)) for segment in self.segments) > len(
            self.segments
        )

    def turn_of(self, n: int) -> list[int]:
        """The sentences that this one's speaker says before anyone else says something of substance."""
        speaker, found = self.segments[n].speaker, [n]
        for onward in (range(n - 1, -1, -1), range(n + 1, len(self.segments))):
            for other in onward:
                if self.segments[other].speaker == speaker:
                    found.append(other)
                elif self.substantial[other]:
                    break
        return sorted(found)

    def quote(self, rows: Sequence[int], *, whole: bool = False) -> Remark:
        """Sentences of one speaker. Unless `whole`, they lose their greetings and hesitations."""
        first, parts, text = self.segments[rows[0]], [], ""
        for before, n in pairwise([rows[0], *rows]):
            between = range(before + 1, n)
            omits = any(self.substantial[it] and self.segments[it].speaker == first.speaker for it in between)
            opens = omits or not text or bool(_FULL_STOP.search(text))
            words = self.segments[n].words if whole else _fluent(self.segments[n].words)
            parts.append(_without_opening(words) if opens and not whole else words)
            text += " … " * omits or " "
            text += _capitalised(spell(parts[-1])) if opens else spell(parts[-1])
        if not whole and self.breaks_off(rows[-1]) and self.turn_of(rows[-1])[-1] != rows[-1]:
            text = _LOOSE_END.sub("", text) + " …"
        return Remark(
            start_ms=parts[0][0].start_ms,
            end_ms=max(word.end_ms for part in parts for word in part),
            text=text.strip(),
            speaker=first.speaker,
            role=self.roles[rows[0]],
        )


def _fluent(words: list[Word]) -> list[Word]:
    """Without hesitations. "ER" is a ward, and "5 mm" a length."""
    return [
        word
        for before, word in zip([words[0], *words], words, strict=False)
        if word.text[1:].isupper() or before.text[-1:].isdigit() or not HESITATION.fullmatch(fold(word.text))
    ] or words


def _without_opening(words: list[Word]) -> list[Word]:
    while found := opening().match(spell(words)):
        rest = words[len(found[0].split()) :]
        if len(rest) < SHORTEST_QUOTATION:
            break
        words = rest
    return words


def _capitalised(text: str) -> str:
    """But "iPhone" stays as it is."""
    return re.sub(r"^[¿¡]?[^\W\d_](?![A-Z])", lambda start: start[0].upper(), text)
