"""The issue, outcome and actions, quoted from the call. The weights and thresholds are heuristics."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from earmark.records.call import Remark
from earmark_call.acts import Floats
from earmark_call.conversation import Conversation
from earmark_call.wording import has

LEAST_ISSUE, LEAST_OUTCOME, LEAST_ACTION = 0.3, 0.35, 0.5
LEAST_COMPANION = 0.4  # for a further sentence of the same turn
OPENING_BONUS = 0.4  # What a caller says first is the issue, unless it is plainly something else.
FADING = 0.25  # with each thing that has been said before
OUTCOMES = {"done": 1.0, "solved": 0.95, "refuse": 0.85, "grant": 0.8, "transfer": 0.5}
ANSWER, PASSING_ANSWER = 0.85, 0.45  # to a call that asks something, and in any other
PROMISED_REMEDY = 0.8
UNASKED = 0.7  # for an outcome with no issue
COMING_COST = 0.3  # What is still to come is rather an action.
FULL_WORDS = 7  # A shorter sentence says less.
VAGUE_WORDS = 12
SURE = 0.7
MOST_WORDS = 55
ONLY_OFFERED = 0.5
MOST_ACTIONS = 6
SAME_ACTION = 0.75  # the similarity from which an action is only repeated


class Brief(NamedTuple):
    issue: Remark | None
    outcome: Remark | None
    actions: list[Remark]


def brief(talk: Conversation) -> Brief:
    issue = _issue(talk)
    outcome = _outcome(talk, issue)
    return Brief(
        talk.quote(issue) if issue else None,
        talk.quote(outcome) if outcome else None,
        [talk.quote([n]) for n in _actions(talk, issue)],
    )


def _fullness(talk: Conversation) -> Floats:
    return np.asarray(np.minimum(1, talk.lengths / FULL_WORDS) ** 0.5)


def _with_companions(talk: Conversation, best: int, chances: Floats, most: int) -> list[int]:
    """With the rest of a sentence that a pause has cut, and others of its kind in the same turn."""
    turn, rows = talk.turn_of(best), [best]

    def fits(n: int) -> bool:
        return n not in rows and talk.lengths[[*rows, n]].sum() <= MOST_WORDS

    for before, after in pairwise(turn):
        if before in rows and talk.breaks_off(before) and fits(after):
            rows.append(after)
    for after, before in pairwise(reversed(turn)):
        if after in rows and talk.breaks_off(before) and fits(before):
            rows.append(before)
    for n in sorted(turn, key=lambda n: -chances[n] / (1 + FADING * abs(n - best))):
        if len(rows) < most and chances[n] >= LEAST_COMPANION and fits(n):
            rows.append(n)
    return sorted(rows)


def _issue(talk: Conversation) -> list[int]:
    """Why the caller rings, or why the agent does."""
    acts, caller = talk.acts, talk.by("caller")
    telling = caller * (1 - acts.of("filler", "introduce", "leave")) * (talk.lengths > 2)
    told = np.cumsum(telling) - telling
    chances = caller * acts.of("problem", "request") * (talk.lengths > 2)
    calling = talk.by("agent") * acts.of("reason") * (told < 1)
    opens = OPENING_BONUS * telling * (told < 0.7) * (1 - acts.of("solved", "intend", "detail"))
    scores = (chances + opens + 1.5 * calling) * _fullness(talk) / (1 + FADING * told)
    if not len(scores) or scores.max() < LEAST_ISSUE:
        return []
    rows = _with_companions(talk, int(scores.argmax()), chances + calling, 3)
    # "I have a complaint" is followed by what it is about, once the agent has asked.
    problems = caller * acts.of("problem") * (talk.lengths >= FULL_WORDS) > SURE
    later = np.flatnonzero(problems & (told > told[rows[-1]]) & (told < told[rows[-1]] + 2.5))
    if len(later) and talk.lengths[rows].sum() < VAGUE_WORDS and talk.roles[rows[0]] == "caller":
        rows += [n for n in later[:1].tolist() if talk.segments[n].speaker == talk.segments[rows[0]].speaker]
    return rows


def _outcome(talk: Conversation, issue: list[int]) -> list[int]:
    """What was done, refused or answered. Of several, the later and the nearer to the issue."""
    acts, count = talk.acts, len(talk.segments)
    chances = sum(
        weight * acts.of(act) * talk.by("caller" if act == "solved" else "agent")
        for act, weight in OUTCOMES.items()
    )
    asks = any(talk.questions[n] or has("enquiry", talk.plain[n]) for n in issue)
    answers = (ANSWER if asks else PASSING_ANSWER) * acts.of("answer")
    promised = PROMISED_REMEDY * acts.of("promise") * talk.holding("remedy")
    chances += talk.by("agent") * (answers + promised + OUTCOMES["transfer"] * talk.holding("transfer"))
    chances *= 1 - COMING_COST * _to_come(talk)
    chances *= ~talk.questions * (1 if issue else UNASKED)
    chances[: issue[0] + 1 if issue else 0] = 0
    if not count or chances.max() < LEAST_OUTCOME:
        return []
    nearness = (talk.vectors @ talk.vectors[issue].T).max(1, initial=0)
    # What is done last stands, but it is the first answer that is to the issue.
    lateness = 1 + np.linspace(0, 0.4, count) * (1 - 2 * acts.of("answer"))
    scores = chances * (chances >= LEAST_OUTCOME) * _fullness(talk) * (1 + nearness) * lateness
    return _with_companions(talk, int(scores.argmax()), chances * (acts.of("promise") < 0.5), 2)


def _to_come(talk: Conversation) -> Floats:
    """Whether a sentence says that something will be sent, or will happen at a later time."""
    will = np.maximum(talk.holding("will"), talk.holding("will_happen"))
    return np.asarray(will * np.maximum(talk.holding("later"), talk.holding("contact")))


def _actions(talk: Conversation, issue: list[int]) -> list[int]:
    """What someone is to do after the call."""
    acts, agent, caller = talk.acts, talk.by("agent"), talk.by("caller")
    advice = acts.of("advise")
    solved = np.flatnonzero(caller * acts.of("solved") > 0.6)
    advice[: solved.max(initial=0)] = 0  # It was followed during the call.
    chances = agent * (acts.of("promise") + advice + acts.of("grant") * _to_come(talk))
    chances = (chances + caller * acts.of("intend")) * (talk.lengths > 3)
    chances *= np.where(talk.questions | (talk.holding("proposal") > 0), ONLY_OFFERED, 1)
    chances[: issue[0] + 1 if issue else 0] = 0
    chosen: list[int] = []
    for n in np.argsort(-chances * (1 + talk.holding("later")), kind="stable").tolist():
        alike = [other for other in chosen if talk.roles[other] == talk.roles[n]]
        repeats = (talk.vectors[alike] @ talk.vectors[n]).max(initial=0) > SAME_ACTION
        if chances[n] >= LEAST_ACTION and not repeats and len(chosen) < MOST_ACTIONS:
            chosen.append(n)
    return sorted(chosen)
