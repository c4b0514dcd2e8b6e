"""What is heard at each moment, and where the voices are."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from earmark.errors import UsageError
from earmark.files import Files
from earmark.records.media import Media
from earmark.records.sounds import Sounds
from earmark.settings import Settings
from earmark.stage import stage

WEIGHTS = Path(__file__).parent / "weights"


class SoundSettings(Settings):
    sound_method: Literal["network", "hmm", "rules", "hmm_rules"] = Field(
        "network", description="How sounds are labelled. Speech is found in the same way whichever is chosen."
    )
    sound_model: str | None = Field(
        None, description="A file written by `earmark fit sounds`, in place of the built-in network."
    )

    @property
    def network_file(self) -> Path:
        path = Path(self.sound_model).expanduser() if self.sound_model else WEIGHTS / "network.npz"
        if not path.is_file():
            raise UsageError(f"sound_model: there is no file {path}")
        return path


def _models(settings: SoundSettings) -> dict[str, str]:
    from earmark_sounds.recording import fingerprints

    return fingerprints(settings)


def _load(_: SoundSettings) -> object:
    from earmark_sounds import voice

    return voice.model()


@stage(version=5, audio_only=True, models=_models, load=_load)
def sounds(ingest: Media, settings: SoundSettings, files: Files) -> Sounds:
    from earmark_sounds.recording import listen

    return listen(ingest, settings, files)
