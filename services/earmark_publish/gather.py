"""From the artifacts of a job to its index."""

from typing import Any

from earmark.records.base import Finding
from earmark.records.index import Identity, Index, Recording
from earmark.records.media import Media
from earmark.records.speakers import Speakers
from earmark.records.summary import Chapter
from earmark.records.topics import Topic, Topics
from earmark.records.transcript import Transcript
from earmark.settings import NameSettings
from earmark.stage import Made
from earmark_publish.naming import named


def gather(
    identity: Identity, media: Media, everything: dict[str, Made], lost: dict[str, str], names: NameSettings
) -> Index:
    artifacts = [artifact for made in everything.values() for artifact in made.artifacts]
    parts: dict[str, Any] = {}
    language = None
    for artifact in artifacts:
        if isinstance(artifact, Speakers):
            parts["turns"] = artifact.turns
        elif isinstance(artifact, Topics):
            parts["chapters"] = _plain_chapters(artifact.topics, "Chapter ")
        elif isinstance(artifact, Transcript):
            language = artifact.language
        parts |= artifact.index_parts()
    parts["turns"] = named(parts.get("turns", []), parts.get("segments", []), names)
    findings = [Finding(kind="stage_failed", message=cause) for cause in lost.values()]
    findings += [found for artifact in artifacts for found in artifact.findings]
    return Index(
        recording=Recording(**identity.model_dump(), duration_ms=media.duration_ms, language=language),
        findings=list(dict.fromkeys(findings)),
        provenance={name: made.provenance for name, made in everything.items()},
        extensions={
            name: [artifact.model_dump(mode="json") for artifact in made.artifacts]
            for name, made in everything.items()
            if made.added
        },
        **parts,
    )


def _plain_chapters(topics: list[Topic], prefix: str) -> list[Chapter]:
    return [
        Chapter(
            start_ms=topic.start_ms,
            end_ms=topic.end_ms,
            title=topic.label or f"{prefix}{number}",
            off_topic=topic.off_topic,
            subtopics=_plain_chapters(topic.subtopics, f"{prefix}{number}."),
        )
        for number, topic in enumerate(topics, 1)
    ]
