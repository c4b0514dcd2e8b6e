"""The options that `index` and `submit` share."""

import functools
import inspect
import tomllib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from earmark.errors import UsageError

if TYPE_CHECKING:
    from earmark.inputs import Input
    from earmark.orders import Lane, Order


@dataclass(frozen=True)
class Request:
    paths: Annotated[
        list[str],
        Argument(help="Audio, video, transcripts (.vtt, .srt, .txt) or folders.", metavar="PATH..."),
    ]
    out: Annotated[Path, Option(help="Results go to DIR/<file name>/.", metavar="DIR")] = Path("out")
    only: Annotated[
        str, Option(help="Run these stages, what they need, and publish.", metavar="STAGE,...")
    ] = ""
    language: Annotated[
        str | None, Option(help="A language, or a list to choose among.", metavar="CODE,...")
    ] = None
    asr_model: Annotated[str | None, Option(help="A Whisper model's hub name or folder.", metavar="NAME")] = (
        None
    )
    speakers: Annotated[int | None, Option(help="The number of speakers, if known.", metavar="N")] = None
    summary_words: Annotated[int | None, Option(help="The summary's length.", metavar="N")] = None
    profile: Annotated[
        str | None,
        Option(help="`call` adds roles, figures, the issue and the outcome.", metavar="archive|call"),
    ] = None
    redact: Annotated[bool, Option("--redact", help="Remove personal details from text and audio.")] = False
    vocabulary: Annotated[
        Path | None,
        Option(
            help="Names and terms to spell as given, one a line.", metavar="FILE", exists=True, dir_okay=False
        ),
    ] = None
    transcript: Annotated[
        Path | None,
        Option(
            help="Existing text to time: a file, or a folder of files named like the recordings.",
            metavar="PATH",
        ),
    ] = None
    id: Annotated[
        str | None,
        Option("--id", help="Your own id. {name}, {stem} and {path} stand for each input's.", metavar="ID"),
    ] = None
    meta: Annotated[
        list[str] | None, Option(help="Your own metadata, for results and events.", metavar="KEY=VALUE")
    ] = None
    pairs: Annotated[
        list[str] | None,
        Option("--set", help="Any of `earmark settings`. @FILE reads the value.", metavar="KEY=VALUE"),
    ] = None
    watch: Annotated[bool, Option("--watch", help="Go on to index what arrives, until Ctrl-C.")] = False
    settle: Annotated[
        float, Option(help="With --watch, how long a file must stay unchanged.", metavar="SECONDS", min=0.1)
    ] = 10

    def order(self, lane: "Lane" = "batch") -> "Order":
        from earmark import tracing
        from earmark.orders import make_order

        only = [name.strip() for name in self.only.split(",") if name.strip()]
        metadata, trace = _mapping("--meta", self.meta), tracing.from_environment()
        return make_order(only, self._settings(), id=self.id, metadata=metadata, lane=lane, trace=trace)

    def batches(self, find: Callable[[], Iterable["Input"]]) -> Iterator[list["Input"]]:
        """The inputs, or with `--watch`, each batch that arrives."""
        from earmark.watching import arrivals

        if not self.watch:
            return iter([list(find())])
        for path in self.paths:
            if not (path.startswith("s3://") or Path(path).is_dir()):
                raise UsageError(f"--watch takes folders, and {path} is not one")
        return arrivals(find, self.settle)

    def _settings(self) -> dict[str, object]:
        """A named option wins over `--set`."""
        given: dict[str, object] = {
            name.lower().replace("-", "_"): _read(Path(value[1:])) if value.startswith("@") else value
            for name, value in _mapping("--set", self.pairs).items()
        }
        if self.vocabulary:
            given["vocabulary"] = _text(self.vocabulary).splitlines()
        named = ("language", "asr_model", "speakers", "summary_words", "profile")
        given |= {name: value for name in named if (value := getattr(self, name)) is not None}
        return given | ({"redact": True} if self.redact else {})


def _text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except UnicodeError as error:
        raise UsageError(f"{path} is not UTF-8 text; save it as UTF-8") from error
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from error


def _read(path: Path) -> object:
    """A setting's value from a file: a TOML table, or text as it would stand on the command line."""
    try:
        return tomllib.loads(_text(path)) if path.suffix.lower() == ".toml" else _text(path).strip()
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path}: {error}") from error


def _mapping(option: str, pairs: list[str] | None) -> dict[str, str]:
    parted = [pair.partition("=") for pair in pairs or []]
    for name, equals, _ in parted:
        if not (equals and name.strip()):
            raise UsageError(f"{option} takes KEY=VALUE, not {name}{equals}")
    return {name.strip(): value for name, _, value in parted}


def taking_request(verb: Callable[..., None]) -> Callable[..., None]:
    """Give a verb the options of `Request`, which it receives as its first argument."""
    shared = inspect.signature(Request).parameters
    parameters = [*shared.values(), *list(inspect.signature(verb).parameters.values())[1:]]

    @functools.wraps(verb)
    def command(**values: Any) -> None:
        verb(Request(**{name: values.pop(name) for name in shared}), **values)

    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return command
