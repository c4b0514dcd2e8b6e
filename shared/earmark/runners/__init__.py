"""Two runners on one planner: `local` in one process, and `cluster` over NATS and a bucket."""

from collections.abc import Callable
from dataclasses import dataclass

from earmark.inputs import Input
from earmark.results import Outcome


@dataclass(frozen=True)
class Watcher:
    """Told how a batch is going."""

    started: Callable[[list[Input]], None] = lambda inputs: None
    advanced: Callable[[Input, float, str], None] = lambda item, share, stage: None
    """With the share of the input's work that is done, and the stage that comes next."""
    ended: Callable[[Outcome], None] = lambda outcome: None
