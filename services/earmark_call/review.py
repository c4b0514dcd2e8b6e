"""From a call's transcript to all that is reported of it."""

from typing import get_args

import numpy as np

from earmark.language_model import LanguageModelError, language_model
from earmark.records.base import Finding
from earmark.records.call import PEOPLE, Call, CallReview, Remark, Role
from earmark.records.media import Media
from earmark.records.sounds import Sounds
from earmark.records.speakers import Speakers
from earmark.timeline import Timeline
from earmark_call import CallSettings
from earmark_call.authoring import written_brief
from earmark_call.brief import brief
from earmark_call.categories import Matcher
from earmark_call.conversation import Conversation
from earmark_call.turn_taking import sides, speech_of
from earmark_call.waiting import holds, silences

SAME_TRANSFER_MS = 30_000


def review(
    talk: Conversation,
    media: Media,
    speakers: Speakers | None,
    sounds: Sounds | None,
    labels: dict[str, list[str]],
    settings: CallSettings,
) -> CallReview:
    told, method = brief(talk), "acts"
    findings: list[Finding] = []
    if talk.segments and (model := language_model(settings)):
        try:
            told, method = written_brief(model, talk, settings.llm_part_words), f"language_model:{model.name}"
        except LanguageModelError as failure:
            findings.append(failure.finding("The issue, outcome and actions are quoted from the call."))

    timed = all(finding.kind != "estimated_times" for finding in media.findings)
    turns = [
        turn.model_copy(update={"speaker": settings.name_of(turn.speaker)})
        for turn in (speakers.turns if speakers else [])
    ]
    speech = {role: speech_of(role, talk, turns) for role in get_args(Role)}
    held = holds(talk, speech, sounds, media.duration_ms) if sounds else None
    total_ms = sum(speech[role].duration_ms for role in PEOPLE)
    both = all(speech[role].duration_ms for role in PEOPLE)
    figures = sides(talk, speech, Timeline([*(held or []), *speech["system"].spans]), timed=timed)
    matcher = Matcher(talk, settings.embedding_model)
    call = Call(
        talk_share={role: round(speech[role].duration_ms / max(1, total_ms), 3) for role in PEOPLE},
        issue=told.issue,
        outcome=told.outcome,
        actions=told.actions,
        sides={role: it.model_copy(update={"labels": labels.get(role, [])}) for role, it in figures.items()},
        silences=silences(speech, held or [], 1000 * settings.call_silence_s) if timed and both else None,
        holds=held,
        transfers=_transfers(talk),
        categories=[matcher.category(name, rule) for name, rule in settings.call_categories.items()],
    )
    return CallReview(method=method, call=call, findings=findings, provisional=bool(findings))


def _transfers(talk: Conversation) -> list[Remark]:
    """Where the agent says that the call is being passed on. An offer to do so is not one."""
    found: list[Remark] = []
    chances = (
        talk.by("agent")
        * (talk.acts.of("transfer") + talk.holding("transfer") * (1 - talk.acts.of("offer")))
        * ~talk.questions
    )
    for n in np.flatnonzero(chances > 0.8).tolist():
        said = talk.quote([n])
        if not found or said.start_ms - found[-1].start_ms >= SAME_TRANSFER_MS:
            found.append(said)
    return found
