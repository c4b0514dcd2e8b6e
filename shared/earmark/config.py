"""All settings of a job, from the call, the environment and the defaults, in that order."""

import difflib
import json
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar, get_origin

from pydantic import JsonValue, ValidationError, create_model
from pydantic.fields import FieldInfo
from pydantic_settings import BaseSettings, SettingsConfigDict, SettingsError

from earmark.errors import UsageError
from earmark.graph import stages


class Environment(BaseSettings):
    """Settings that are read from `EARMARK_*` variables."""

    model_config = SettingsConfigDict(env_prefix="EARMARK_", env_ignore_empty=True)


E = TypeVar("E", bound=Environment)


def read_environment(kind: type[E], **options: Any) -> E:
    try:
        return kind(**options)
    except ValidationError as error:
        raise wrong_setting(error) from error


@cache
def fields() -> dict[str, FieldInfo]:
    """Every stage's settings by name."""
    return {name: field for stage in stages().values() for name, field in stage.settings.model_fields.items()}


def resolve(given: Mapping[str, object]) -> dict[str, JsonValue]:
    """Every setting's value, checked. A list or mapping may be given as JSON text."""
    values: dict[str, Any] = {name: _typed(name, value) for name, value in given.items() if value is not None}
    definitions: dict[str, Any] = {name: (field.annotation, field) for name, field in fields().items()}
    try:
        chosen = create_model("Settings", __base__=Environment, **definitions)(**values)
        stated = chosen.model_dump(exclude_unset=True)
        # Each stage's own class has the rules that tie one setting to another.
        checked = [stage.settings.model_validate(stated) for stage in stages().values()]
    except ValidationError as error:
        raise wrong_setting(error) from error
    except SettingsError as error:
        raise UsageError(f"wrong setting: {error}; write a list or mapping as JSON") from error
    return {name: value for settings in checked for name, value in settings.model_dump(mode="json").items()}


def wrong_setting(error: ValidationError) -> UsageError:
    problems = (": ".join([*map(str, problem["loc"][:1]), problem["msg"]]) for problem in error.errors())
    return UsageError(f"wrong setting: {'; '.join(problems)}")


def _typed(name: str, value: object) -> object:
    if name not in fields():
        near = difflib.get_close_matches(name, fields(), n=1)
        hint = f"Did you mean {near[0]}?" if near else "`earmark settings` lists them."
        raise UsageError(f"no setting is named {name}. {hint}")
    if isinstance(value, str) and value.startswith(("[", "{")) and get_origin(fields()[name].annotation):
        with suppress(ValueError):
            return json.loads(value)
    return value
