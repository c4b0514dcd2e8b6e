"""The installed stages, and which of them a job runs."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from functools import cache
from graphlib import TopologicalSorter
from importlib.metadata import EntryPoint, entry_points

from earmark.errors import UsageError
from earmark.records.base import Artifact
from earmark.stage import Stage
from earmark.stage import stage as declare

FIRST, TRANSCRIPT, LAST = "ingest", "transcript", "publish"


class _Stages(dict[str, Stage]):
    def __missing__(self, name: str) -> Stage:
        """A stored job may name a stage whose package is gone. It can still be shown and deleted."""
        return replace(_absent, name=name)


@declare(version=0)
def _absent() -> Artifact:
    raise NotImplementedError


@cache
def _installed() -> Mapping[str, tuple[Stage, EntryPoint]]:
    return {(found := point.load()).name: (found, point) for point in entry_points(group="earmark.stages")}


@cache
def stages() -> Mapping[str, Stage]:
    """Every stage in the entry point group `earmark.stages`, each after those it reads."""
    found = {name: stage for name, (stage, _) in sorted(_installed().items())}
    reads = {name: sorted(inputs_of(stage, found)) for name, stage in found.items()}
    return _Stages({name: found[name] for name in TopologicalSorter(reads).static_order()})


def is_added(name: str) -> bool:
    """Whether a stage comes from another package."""
    distribution = _installed()[name][1].dist
    return distribution is None or distribution.name != "earmark"


@cache
def before(name: str) -> frozenset[str]:
    """The stages that this one names as inputs, those that they name, and so on."""
    stage = _installed()[name][0]
    named = (stage.needs | stage.uses) & _installed().keys()
    return frozenset(named).union(*map(before, named))


def reads(stage: Stage, running: Iterable[str]) -> frozenset[str]:
    """The stages whose artifacts this one reads, among those that run."""
    others = frozenset(running) - {stage.name}
    return others if "everything" in stage.parameters else others & (stage.needs | stage.uses)


def inputs_of(stage: Stage, running: Collection[str]) -> frozenset[str]:
    """The stages that this one waits for: those it reads, and those that revise or hide them."""
    read = reads(stage, running)
    return read | {
        other.name
        for other in (_installed()[name][0] for name in _installed().keys() & running if name != stage.name)
        if (other.hides or other.revises & read) and stage.name not in before(other.name)
    }


def check_names(names: Iterable[str]) -> None:
    if unknown := sorted(set(names) - stages().keys()):
        raise UsageError(f"no stage is named {', '.join(unknown)}. The stages are {', '.join(stages())}.")


def hosted_by(names: Collection[str]) -> list[str]:
    """The stages that a worker runs. A service's name stands for all of its stages."""
    check_names(set(names) - {stage.service for stage in stages().values()})
    return [name for name, stage in stages().items() if name in names or stage.service in names]


def select(only: Iterable[str], settings: Mapping[str, object], *, is_text: bool) -> list[str]:
    """The stages of a job.

    They are the named ones (or else all that the settings ask for), `publish`, and whatever these need,
    are followed by or are revised by. `Job.with_edits` adds those that take edits.
    """
    asked = {
        name
        for name, stage in stages().items()
        if stage.when is None or stage.when(stage.settings.model_validate(settings))
    }
    chosen = {*(only or asked), LAST}
    offered = {name: stage for name, stage in stages().items() if "edits" not in stage.parameters}
    size = 0
    while size < len(chosen):
        size = len(chosen)
        for name, stage in offered.items():
            if name in chosen or stage.follows in chosen or (name in asked and stage.revises & chosen):
                chosen |= {name, *stage.needs, *filter(None, [stage.follows])}
    return [name for name, stage in offered.items() if name in chosen and not (is_text and stage.audio_only)]
