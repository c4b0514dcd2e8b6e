"""Beam search over a batch of windows, which branches only where the decoder is in doubt.

A hypothesis is dropped when it falls far behind, or when it and a better one come to the same words at the
same moment, in however many tokens. So clear speech costs little more than greedy decoding.

Probability alone favours the reading that leaves out a false start, since every token costs. So a token
also earns for the audio that it accounts for. A loop stays on one spot, and earns nothing.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import compress, islice, takewhile

import numpy as np

from earmark.audio import Floats
from earmark_asr.engines import MOST_TOKENS, Encoded, Prompt
from earmark_asr.engines.decoder import Decoder

_MOST_BEAMS = 3
# Heuristics, with scores in nats.
_MARGIN = 1.6  # behind the best hypothesis
_ENDED_MARGIN = 0.5  # behind one that has ended, since more can be earned
_REWARD, _TOKEN_MS = 0.5, 200  # for a token that moves on by this much. Further is a pause or a skip.
_SAME_MOMENT_MS = 120
_MOST_LAG = 14  # tokens
_LAST_WORD_MS = 1200
_MS_PER_TOKEN, _SPARE_TOKENS = 35, 12  # No speech takes more tokens, so more would be a loop.


@dataclass(frozen=True, eq=False)
class Step:
    """A token, and through `before` the hypothesis that it ends."""

    token: int
    log_probability: float
    attention: Floats
    before: "Step | None"
    total: float
    moment_ms: int
    """Where the decoder listened most."""
    reached_ms: int

    def back(self) -> "Iterator[Step]":
        step: Step | None = self
        while step:
            yield step
            step = step.before

    def path(self) -> "list[Step]":
        return list(self.back())[::-1]

    def meets(self, other: "Step") -> bool:
        """After the same two tokens at the same moment, two hypotheses will go on alike."""
        return (
            self.token == other.token
            and abs(self.moment_ms - other.moment_ms) <= _SAME_MOMENT_MS
            and (self.before and self.before.token) == (other.before and other.before.token)
        )

    def lead_over(self, other: "Step") -> float:
        """How much better this hypothesis was where one of the two caught up with the other, if one did."""
        for own, others in islice(zip(self.back(), other.back(), strict=True), _MOST_LAG):
            if own is others:
                break
            if self.meets(others):
                return self.total - others.total
            if own.meets(other):
                return own.total - other.total
        return 0


@dataclass
class _Search:
    """One window's hypotheses. The live ones are equally long, and the best comes first."""

    window: Encoded
    room: int
    """How many more tokens they may take."""
    live: list[Step | None] = field(default_factory=lambda: [None])
    ended: list[Step] = field(default_factory=list)

    def advance(self, scores: Floats, attention: Floats, end: int) -> list[int]:
        """Extend the hypotheses by a token. Gives the row that each came from: none when it is over."""
        options = sorted(self._options(scores, attention, end), key=lambda option: -option[1].total)
        best = options[0][1]
        floor = max([best.total - _MARGIN, *(step.total - _ENDED_MARGIN for step in self.ended)])
        kept: list[tuple[int, Step]] = []
        for row, step in takewhile(lambda option: option[1].total >= floor, options):
            if step.token != end:
                leads = [step.lead_over(other) for _, other in kept]
                if min(leads, default=0) >= 0:
                    kept = [*compress(kept, (not lead for lead in leads)), (row, step)][:_MOST_BEAMS]
            # A second choice to stop early would win in the end, for all the speech that it is spared.
            elif step is best or self.window.edges_ms[-1] - step.reached_ms <= _LAST_WORD_MS:
                self.ended.append(step)
        self.live, self.room = [step for _, step in kept], self.room - 1
        return [row for row, _ in kept] if self.room else []

    def _options(self, scores: Floats, attention: Floats, end: int) -> Iterator[tuple[int, Step]]:
        frames = attention[..., : self.window.audio_frames].sum(axis=1).argmax(axis=1)
        moments_ms = self.window.edges_ms[frames].tolist()
        for row, (before, own, now_ms) in enumerate(zip(self.live, scores, moments_ms, strict=True)):
            total, was_ms = (before.total, before.reached_ms) if before else (0.0, 0)
            for token in np.flatnonzero(own >= own.max() - _MARGIN).tolist():
                score, reached_ms = float(own[token]), was_ms if token == end else max(was_ms, now_ms)
                earned = _REWARD * min(1, (reached_ms - was_ms) / _TOKEN_MS)
                yield (
                    row,
                    Step(token, score, attention[row], before, total + score + earned, now_ms, reached_ms),
                )

    def best(self) -> Step:
        return max(self.ended or filter(None, self.live), key=lambda step: step.total)


def log_softmax(logits: Floats) -> Floats:
    shifted = logits - logits.max(axis=-1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True)))


def search(decoder: Decoder, windows: Sequence[Encoded], prompt: Prompt) -> list[tuple[Step, float]]:
    """Each window's best hypothesis, and the probability that it holds no speech."""
    context = decoder.listen([window.states for window in windows])
    opening, rest = np.split(np.tile(prompt.tokens, (len(windows), 1)), [len(prompt.hint) + 1], axis=1)
    logits, _ = decoder.step(context, opening)
    no_speech = np.exp(log_softmax(logits)[:, prompt.no_speech]).tolist()
    bans = np.zeros(logits.shape[1], np.float32)
    bans[prompt.banned] = bans[prompt.end + 1 :] = -np.inf

    most = min(MOST_TOKENS, 2 * MOST_TOKENS - len(prompt.tokens))
    searches = [_Search(w, min(most, w.edges_ms[-1] // _MS_PER_TOKEN + _SPARE_TOKENS)) for w in windows]
    going, tokens = searches, rest
    while True:
        logits, attention = decoder.step(context, tokens)
        parting = np.cumsum(context.widths)[:-1]
        scores, listening = np.split(log_softmax(logits + bans), parting), np.split(attention, parting)
        beams = [
            one.advance(own, at, prompt.end) for one, own, at in zip(going, scores, listening, strict=True)
        ]
        going = list(compress(going, beams))
        if not going:
            return [(one.best(), silence) for one, silence in zip(searches, no_speech, strict=True)]
        context.follow(beams)
        tokens = np.array([[step.token] for one in going for step in one.live if step])
