"""Where under a recording's own prefix each of its blobs lies.

plain           what jobs without redaction made, and their uploads
raw-REVISION    all that comes before `redact` in one job. It goes when the job ends
redacted        what `redact` and later stages made. They can read nothing else
edits           people's corrections
"""

from collections.abc import Mapping
from pathlib import Path

from earmark.files import Files, Origin
from earmark.graph import before
from earmark.job import Job
from earmark.stores import Store

PLAIN, REDACTED, EDITS = "plain", "redacted", "edits"


def raw(revision: int) -> str:
    return f"raw-{revision}"


def area_of(job: Job, stage: str) -> str:
    if not job.hider:
        return PLAIN
    return raw(job.recording.revision) if stage in before(job.hider) else REDACTED


def files_of(
    store: Store, job: Job, stage: str, scratch: Path = Path(), origins: Mapping[str, Origin] | None = None
) -> Files:
    """The blobs as one stage of a job sees them. Only writing needs `scratch`."""
    key, area = job.recording.key, area_of(job, stage)
    if area == REDACTED:
        also = f"{key}/{raw(job.recording.revision)}" if stage == job.hider else None
        return Files(store, f"{key}/{area}", scratch, also=also)
    # A job that applies edits to a redacted recording starts from what the last one left.
    return Files(store, f"{key}/{area}", scratch, origins or {}, f"{key}/{REDACTED}" if job.hider else None)
