"""Earmark: a timed index of the sounds, speakers, words and subjects of a recording."""

import os
from typing import TYPE_CHECKING

# Both libraries read these as they are imported, and otherwise tell their makers about this machine.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

if TYPE_CHECKING:
    from earmark.api import index
else:

    def __getattr__(name: str) -> object:
        # Imported on first use, so that `earmark --help` loads none of it.
        if name == "index":
            from earmark.api import index

            return index
        raise AttributeError(f"module 'earmark' has no attribute {name!r}")


__all__ = ["index"]
