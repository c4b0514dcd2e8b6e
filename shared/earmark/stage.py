"""A stage is a function, and its signature is its place in the graph.

    @stage(version=1)
    def topics(embed: Embeddings, sounds: Sounds | None, settings: TopicSettings) -> Topics: ...

A parameter named after a stage receives that stage's artifact. The stage is needed, unless the type
allows None: then it is used if it runs. A sharded stage's artifacts arrive as a list. The other
parameters are:

    settings     the stage's own subclass of `Settings`
    files        `Files`, to read and add blobs
    source       `Source`, the user's files
    identity     `Identity`, the recording's id, name and revision
    edits        `Edits`, people's corrections. A stage that takes them runs only if there are some
    shard        the task's number, in a sharded stage
    everything   `dict[str, Made]`, what every other stage of the job made, in the graph's order
    lost         `dict[str, str]`, why each stage that the job went on without failed

Every process imports every stage's declaration, so heavy imports belong inside the function.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from types import NoneType
from typing import Any, get_args, get_type_hints

from earmark.records.base import Artifact
from earmark.records.index import Provenance
from earmark.settings import Settings

_CONTEXT = frozenset({"settings", "files", "source", "identity", "edits", "shard", "everything", "lost"})


@dataclass(frozen=True)
class Made:
    """What one stage made for a job: an artifact, or one per shard."""

    artifacts: list[Artifact]
    provenance: Provenance
    added: bool = False
    """The stage comes from another package."""


@dataclass(frozen=True)
class Stage:
    name: str
    version: int
    run: Callable[..., Artifact]
    parameters: frozenset[str]
    needs: frozenset[str]
    uses: frozenset[str]
    settings: type[Settings]
    gives: type[Artifact]
    audio_only: bool
    follows: str | None
    sharded_by: str | None
    models: Callable[[Any], dict[str, str]] | None
    load: Callable[[Any], object] | None
    when: Callable[[Any], bool] | None
    revises: frozenset[str]
    hides: bool

    @property
    def service(self) -> str:
        return self.run.__module__.partition(".")[0].removeprefix("earmark_")


def stage(
    *,
    version: int,
    audio_only: bool = False,
    follows: str | None = None,
    sharded_by: str | None = None,
    models: Callable[[Any], dict[str, str]] | None = None,
    load: Callable[[Any], object] | None = None,
    when: Callable[[Any], bool] | None = None,
    revises: Collection[str] = (),
    after: Collection[str] = (),
    hides: bool = False,
) -> Callable[[Callable[..., Artifact]], Stage]:
    """Declare a stage.

    Args:
        version: Raised whenever the same inputs would give another result.
        audio_only: Skip the stage when the input is a transcript.
        follows: Run whenever that stage runs, even if this one was not asked for.
        sharded_by: Run one task per shard of that stage's artifact.
        models: From the settings to the fingerprints of the models that will do the work, by name.
            It fetches them if need be and does not load them. The answer is part of the recipe.
        load: From the settings, load the models into memory, so that a runner can do it early.
        when: From the settings, whether the stage runs without being named. By default it does.
        revises: Later stages that read these get this stage's `Artifact.revised` in their place. If
            `when` allows, it runs whenever one of them does.
        after: Wait for these stages, if they run. It orders stages that revise the same thing.
        hides: All that was made before this stage is kept apart, and erased when the job ends. Of a stage
            that it does not revise, later stages get the method and findings only.
    """

    def declare(run: Callable[..., Artifact]) -> Stage:
        types = get_type_hints(run)
        gives = types.pop("return")
        inputs = types.keys() - _CONTEXT
        optional = frozenset(name for name in inputs if NoneType in get_args(types[name]))
        return Stage(
            name=run.__name__,
            version=version,
            run=run,
            parameters=frozenset(types),
            needs=frozenset(inputs - optional),
            uses=optional | frozenset(after),
            settings=types.get("settings", Settings),
            gives=gives,
            audio_only=audio_only,
            follows=follows,
            sharded_by=sharded_by,
            models=models,
            load=load,
            when=when,
            revises=frozenset(revises),
            hides=hides,
        )

    return declare
