"""The call profile: who is the agent and who the caller, and what a supervisor needs to know."""

from typing import Literal

from pydantic import Field

from earmark.embedding_settings import EmbeddingSettings
from earmark.files import Files
from earmark.language_model import LanguageModelSettings
from earmark.records.base import Artifact
from earmark.records.call import CallReview, Roles
from earmark.records.media import Media
from earmark.records.sounds import Sounds
from earmark.records.speakers import Speakers
from earmark.records.topics import Embeddings
from earmark.records.transcript import Transcript
from earmark.settings import NameSettings, ProfileSettings
from earmark.stage import stage
from earmark_call.rules import Rules


class RoleSettings(ProfileSettings, NameSettings, EmbeddingSettings):
    agent_channel: Literal["left", "right", "auto"] = Field(
        "left", description="The agent's side in a two-channel call. `auto` tells it from what is said."
    )


class CallSettings(ProfileSettings, NameSettings, EmbeddingSettings, LanguageModelSettings):
    call_categories: Rules = Field(
        {}, description='What to look for, such as `{"cancel": {"phrases": ["close my account"]}}`.'
    )
    call_silence_s: float = Field(3, ge=0.5, le=600, description="The shortest pause that counts as silence.")


def _models(settings: EmbeddingSettings) -> dict[str, str]:
    from earmark.models.embedding import embedding_models
    from earmark.models.hub import fingerprint
    from earmark_call.acts import WEIGHTS

    return {"call-acts": fingerprint(WEIGHTS), **embedding_models(settings.embedding_model)}


def _is_call(settings: ProfileSettings) -> bool:
    return settings.profile == "call"


@stage(version=4, when=_is_call, revises=("transcript", "speakers"), models=_models)
def roles(
    ingest: Media,
    transcript: Transcript,
    speakers: Speakers | None,
    sounds: Sounds | None,
    settings: RoleSettings,
) -> Roles:
    from earmark_call.casting import cast

    return cast(ingest, transcript, speakers, sounds, settings)


@stage(version=4, when=_is_call, models=_models)
def call(
    ingest: Media,
    roles: Artifact,
    transcript: Transcript,
    speakers: Speakers | None,
    sounds: Sounds | None,
    embed: Embeddings,
    settings: CallSettings,
    files: Files,
) -> CallReview:
    from earmark_call.conversation import Conversation
    from earmark_call.review import review

    labels = roles.labels if isinstance(roles, Roles) else {}  # Redaction hides them.
    return review(Conversation.of(transcript, embed, files), ingest, speakers, sounds, labels, settings)
