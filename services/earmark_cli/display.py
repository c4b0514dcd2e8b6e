"""What a person sees while a batch runs, and when it ends."""

import time
from pathlib import Path
from typing import Self

import typer
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TaskProgressColumn, TextColumn, TimeRemainingColumn

from earmark.inputs import Input
from earmark.models import hub
from earmark.records.call import Call
from earmark.records.index import REPORT_FILE
from earmark.results import Outcome
from earmark.runners import Watcher
from earmark.terminal import plain
from earmark.timeline import clock

_TOLD_IN_FULL = 3  # A larger batch gets a line a recording.
_LOG_EVERY_S = 30
_SHOWN_BYTES = 20_000_000  # The total grows as each file starts, and only the weights take time.


def _console(*, stderr: bool) -> Console:
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, soft_wrap=True)


class Display:
    """A bar with the time left on a terminal; in a log, a line every half minute."""

    def __init__(self, success: str = "indexed") -> None:
        self._success = success
        self._out, self._errors = _console(stderr=False), _console(stderr=True)
        self._progress = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TaskProgressColumn(),
            TimeRemainingColumn(),
            console=self._errors,
            transient=True,
            refresh_per_second=2,
            speed_estimate_period=600,
            disable=not self._errors.is_terminal,
        )
        self._bar = self._progress.add_task("Starting", total=None)
        self._downloads: dict[str, TaskID] = {}
        self._weights: dict[Path, int] = {}
        self._shares: dict[Path, float] = {}
        self._logged = time.monotonic()
        self.watcher = Watcher(self._started, self._advanced, self._ended)

    def __enter__(self) -> Self:
        self._progress.start()
        hub.download_watcher = self._downloading
        return self

    def __exit__(self, *_: object) -> None:
        hub.download_watcher = None
        self._progress.stop()

    def _downloading(self, model: str, done: int, total: int) -> None:
        if total < _SHOWN_BYTES:
            return
        if model not in self._downloads:
            self._errors.print(plain(f"Downloading {model} ({total / 1e6:.0f} MB). This happens once."))
            self._downloads[model] = self._progress.add_task(plain(model)[-40:])
        self._progress.update(self._downloads[model], completed=done, total=total, visible=done < total)

    def _started(self, inputs: list[Input]) -> None:
        self._weights = {
            item.path: 1 + (item.path.stat().st_size if item.path.is_file() else 0) for item in inputs
        }
        self._progress.update(self._bar, total=sum(self._weights.values()))

    def _reach(self, path: Path, share: float) -> None:
        self._progress.advance(self._bar, (share - self._shares.get(path, 0)) * self._weights[path])
        self._shares[path] = share

    def _advanced(self, item: Input, share: float, stage: str) -> None:
        self._reach(item.path, share)
        doing = f"{plain(item.path.name)[:40]}: {stage}"
        self._progress.update(self._bar, description=doing)
        bar = self._progress.tasks[0]
        if self._progress.disable and time.monotonic() - self._logged > _LOG_EVERY_S and bar.time_remaining:
            self._logged = time.monotonic()
            self._errors.print(
                f"{bar.percentage:.0f}%, {clock(int(bar.time_remaining * 1000))} left ({doing})"
            )

    def _ended(self, outcome: Outcome) -> None:
        self._reach(outcome.source, 1)
        if outcome.error:
            self._errors.print(plain(f"{outcome.source}: {outcome.error}"), style="red")
        elif len(self._weights) > _TOLD_IN_FULL:
            self._errors.print(plain(f"{outcome.source}: {self._success}"))

    def conclude(self, outcomes: list[Outcome], out: Path | None, *, going_on: bool) -> None:
        """Print the results, if they were written to `out`, and exit 1 if any input was refused or failed."""
        indexed = [outcome for outcome in outcomes if not outcome.error]
        if out and len(outcomes) <= _TOLD_IN_FULL:
            for outcome in indexed:
                self._describe(outcome)
        if not out and len(outcomes) <= _TOLD_IN_FULL:
            for outcome in indexed:
                self._out.print(plain(f"{outcome.job}  {outcome.source}"))
        if len(outcomes) > 1 or not out:
            place = f"Results are in {out}" if out else "The same command with --wait fetches the results."
            self._out.print(plain(f"{len(indexed)} of {len(outcomes)} {self._success}. {place}"))
        if len(indexed) < len(outcomes) and not going_on:
            raise typer.Exit(1)

    def _describe(self, outcome: Outcome) -> None:
        index, say = outcome.index, self._out.print
        speakers = len({turn.speaker for turn in index.turns})
        facts = [clock(index.recording.duration_ms), index.recording.language]
        facts += [f"{speakers} speaker{'s' * (speakers > 1)}"] * bool(speakers)
        say(plain(f"{index.recording.name} ({', '.join(filter(None, facts))})"), style="bold")
        parts = {
            "Call": _brief(index.call) if index.call else [],
            "Chapters": [f"{clock(chapter.start_ms):>7}  {chapter.title}" for chapter in index.chapters],
            "Summary": [index.summary.text] if index.summary else [],
            "Findings": list(dict.fromkeys(finding.message for finding in index.findings))[:5],
        }
        for heading, lines in parts.items():
            if lines:
                say(f"\n{heading}", style="bold")
                for line in lines:
                    say(plain(line), soft_wrap=False)
        say(f"\nResults: {plain(outcome.folder)}")
        say(f"Report:  {(outcome.folder / REPORT_FILE).absolute().as_uri()}\n")


def _brief(call: Call) -> list[str]:
    parts = [("Issue", call.issue), ("Outcome", call.outcome), *(("Action", it) for it in call.actions)]
    return [f"{clock(it.start_ms):>7}  {name}, {it.speaker}: {it.text}" for name, it in parts if it]
