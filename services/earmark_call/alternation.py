"""Two parties in sentences whose speakers are not told apart: a hidden Markov model of turn taking."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from earmark.records.call import Role
from earmark.records.media import Media
from earmark.records.transcript import Segment
from earmark_call.acts import Floats

# The chance that the speaker changes between two sentences. Heuristics.
WITHIN_LINE, WITHOUT_PAUSE, AT_BREAK, AFTER_QUESTION, LINE_BY_LINE = 0.01, 0.12, 0.42, 0.8, 0.97
PAUSE_MS = 300
# The log odds that the lesser party's sentences need. In sound, the voices have already been heard as one.
SECOND_IN_TEXT, SECOND_IN_SOUND = 2.5, 8.0


def alternating(segments: Sequence[Segment], agent_odds: Floats, media: Media) -> list[Role] | None:
    """The likeliest role of each sentence, or None if one person seems to say them all."""
    lines = None if media.channels else {cue.start_ms for cue in media.cues}
    # A file's lines may be whole turns, or only pieces of them. Whichever explains it better is taken.
    readings = [
        _posterior(agent_odds, [_change(*pair, lines, at_line) for pair in pairwise(segments)])
        for at_line in (AT_BREAK, LINE_BY_LINE)
    ]
    _, is_agent = max(readings, key=lambda reading: reading[0])
    lesser = min(agent_odds[is_agent].sum(), -agent_odds[np.logical_not(is_agent)].sum())
    if lesser < (SECOND_IN_SOUND if lines is None else SECOND_IN_TEXT):
        return None
    return ["agent" if it else "caller" for it in is_agent]


def _change(before: Segment, after: Segment, lines: set[int] | None, at_line: float) -> float:
    answers = AFTER_QUESTION if "?" in before.text and "?" not in after.text else 0
    if lines is None:
        return answers or (AT_BREAK if after.start_ms - before.end_ms >= PAUSE_MS else WITHOUT_PAUSE)
    return max(answers, at_line) if after.start_ms in lines else WITHIN_LINE


def _posterior(odds: Floats, changes: list[float]) -> tuple[float, list[bool]]:
    """The log likelihood, and whether each sentence is likelier the agent's: forward and backward."""
    heard = np.exp(np.outer(odds, [0.5, -0.5]))
    forward, likelihood = np.zeros_like(heard), 0.0
    state = np.full(2, 0.5)
    for n, change in enumerate([0.5, *changes]):
        state = heard[n] * ((1 - change) * state + change * state[::-1])
        likelihood += np.log(state.sum())
        forward[n] = state = state / state.sum()
    state = np.ones(2)
    for n, change in reversed(list(enumerate(changes))):
        state = state * heard[n + 1]
        state = ((1 - change) * state + change * state[::-1]) / state.sum()
        forward[n] *= state
    return likelihood, (forward[:, 0] > forward[:, 1]).tolist()
