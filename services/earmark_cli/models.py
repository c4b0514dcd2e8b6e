"""Fetching and listing the models that the stages use."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Annotated

import typer

from earmark.errors import EarmarkError, UnavailableError
from earmark.graph import check_names, stages
from earmark.stage import Stage
from earmark.terminal import plain
from earmark_cli.options import Request

Pairs = Annotated[
    list[str] | None, typer.Option("--set", help="Any of `earmark settings`.", metavar="KEY=VALUE")
]


@dataclass(frozen=True)
class Stock:
    """What one stage has to work with."""

    stage: str
    models: dict[str, str] = field(default_factory=dict)
    problem: str = ""
    """Why the stage cannot run."""
    doubt: str = ""
    """Why it would run less well than it could."""


def pull(
    only: Annotated[list[str] | None, typer.Argument(help="By default, all.", metavar="[STAGE]...")] = None,
    pairs: Pairs = None,
) -> None:
    """Download and prepare the models of the present settings, so that no network is needed later."""
    from earmark_cli.display import Display

    check_names(only or ())
    with Display():
        found = list(take_stock(pairs, only, loading=True))
    _report(found)


def list_models(pairs: Pairs = None) -> None:
    """List the models of the present settings, and those that are missing. Nothing is downloaded."""
    _report(on_disk(pairs))


def settings_from(pairs: list[str] | None) -> Mapping[str, object]:
    return Request([], pairs=pairs).order().settings


def on_disk(pairs: list[str] | None) -> list[Stock]:
    os.environ["HF_HUB_OFFLINE"] = "1"  # The hub's client reads it when it is first imported.
    return list(take_stock(pairs))


def take_stock(
    pairs: list[str] | None, only: list[str] | None = None, *, loading: bool = False
) -> Iterator[Stock]:
    """Of the stages that run on request too. Loading a model converts it, and proves that it runs."""
    settings = settings_from(pairs)
    for stage in stages().values():
        if (stage.models or stage.load) and (not only or stage.name in only):
            try:
                own = stage.settings.model_validate(settings)
                models = stage.models(own) if stage.models else {}
                if loading and stage.load:
                    stage.load(own)
            except EarmarkError as error:
                yield Stock(stage.name, problem=str(error))
            else:
                yield Stock(stage.name, models, doubt=_fallback(stage, settings))


def _fallback(stage: Stage, settings: Mapping[str, object]) -> str:
    if stage.name == "speakers" and stage.models and settings["speaker_method"] == "auto":
        try:
            stage.models(stage.settings.model_validate({**settings, "speaker_method": "neural"}))
        except UnavailableError:
            return (
                "the neural models are not on this machine, so the less accurate built-in method will run. "
                "They come from Hugging Face by `earmark models pull`, or from EARMARK_SPEAKER_MODELS."
            )
    return ""


def _report(found: list[Stock]) -> None:
    from earmark.models.hub import cache_folder

    for stock in found:
        lines = [f"{fingerprint[:12]}  {name}" for name, fingerprint in stock.models.items()]
        lines += [f"missing: {stock.problem}"] * bool(stock.problem)
        lines += [f"note: {stock.doubt}"] * bool(stock.doubt)
        for line in lines:
            print(plain(f"{stock.stage:<10} {line}"))
    print(plain(f"Converted models are in {cache_folder()}"))
    if any(stock.problem for stock in found):
        raise typer.Exit(1)
