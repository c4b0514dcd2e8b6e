"""A late stage that does what a file tells it, and notes each start beside that file."""

import os
import signal
import time
from pathlib import Path

from earmark.records.base import Artifact
from earmark.records.transcript import Transcript
from earmark.settings import Settings
from earmark.stage import stage


class UnrulySettings(Settings):
    orders: str = ""


@stage(version=1, when=lambda settings: False)
def unruly(transcript: Transcript, settings: UnrulySettings) -> Artifact:
    orders, said = Path(settings.orders), transcript.segments[0].text
    with orders.with_suffix(".starts").open("a") as starts:
        print(os.getpid(), said, file=starts)
    while (order := orders.read_text()) in ("wait", ""):
        time.sleep(0.02)
    if order == "raise":
        raise ValueError(said)
    if order == "kill the worker":
        os.kill(os.getppid(), signal.SIGKILL)
    if order != "finish":
        os.kill(os.getpid(), signal.SIGKILL)
    return Artifact(method="as told")
