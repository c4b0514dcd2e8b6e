"""What every artifact has."""

from pydantic import Field

from earmark.timeline import Record


class Blob(Record):
    """A file among a recording's artifacts, named by its content."""

    digest: str
    size: int
    suffix: str

    @property
    def name(self) -> str:
        return self.digest + self.suffix


class Finding(Record):
    """Something that was skipped, repaired, decided or doubted."""

    kind: str
    message: str
    start_ms: int | None = None
    end_ms: int | None = None


class Export(Record):
    """A file that a stage adds to the results folder."""

    name: str
    purpose: str
    blob: Blob


class Artifact(Record):
    """The result of one task."""

    method: str
    findings: list[Finding] = []
    provisional: bool = False
    """A passing fault forced a lesser method, so the next run computes this task again."""
    exports: list[Export] = []
    revised: dict[str, "Artifact"] = Field({}, exclude=True)
    """By stage, what later stages read in place of that stage's artifact. See `stage(revises=...)`."""

    def index_parts(self) -> dict[str, object]:
        """The fields of `index.json` that this artifact gives. Those of a later stage win."""
        return {}

    @property
    def shard_count(self) -> int:
        """How many tasks a stage that is sharded by this artifact has."""
        return 1
