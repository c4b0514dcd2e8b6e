"""Prints settings.md from the settings' own definitions."""

import json
from collections.abc import Mapping
from typing import Literal, get_args, get_origin

from pydantic import SecretStr
from pydantic.fields import FieldInfo

from earmark.config import fields
from earmark.desk.opening import DeskSettings
from earmark.graph import stages
from earmark.runners.cluster.settings import ClusterSettings
from earmark.webhooks import WebhookSettings
from earmark_gateway.gateway import GatewaySettings

OPENING = """# Settings

A job's setting `x` comes from its own option, else `--set x=VALUE`, else the variable `EARMARK_X`, else its
default. Lists and mappings are JSON, and `--set x=@FILE` reads a value from a file. `earmark settings` shows
the present values. `python docs/settings_page.py > docs/settings.md` writes this page.

## Jobs"""
PLACES = """
## Places and keys

These, and all below, are variables only.

| Variable | Default on Linux | Meaning |
| --- | --- | --- |
| `EARMARK_HOME` | `~/.local/share/earmark` | The [library](formats.md#the-library) |
| `EARMARK_CACHE` | `~/.cache/earmark` | Converted models and word tables |
| `EARMARK_CLUSTER` | `~/.local/state/earmark/cluster` | The data and credentials of `make up` |
| `EARMARK_LLM_KEY` | none | The bearer token for `llm_url` |"""
VARIABLES = {
    "Runner": DeskSettings,
    "Gateway": GatewaySettings,
    "Webhooks": WebhookSettings,
    "Cluster": ClusterSettings,
}


def table(title: str, rows: Mapping[str, FieldInfo]) -> None:
    print(f"\n{title}\n\n| Name | Default | Meaning |\n| --- | --- | --- |")
    for name, field in rows.items():
        value = field.default.get_secret_value() if isinstance(field.default, SecretStr) else field.default
        text = value if isinstance(value, str) else json.dumps(value)
        default = "none" if value in (None, "", [], {}, ()) else f"`{text}`"
        assert field.description, f"{name} has no description"
        choices = get_args(field.annotation) if get_origin(field.annotation) is Literal else ()
        others = "".join(f" (or `{it}`)" for it in choices if it != value).replace(") (or", ",")
        print(f"| `{name}` | {default}{others} | {field.description} |")


if __name__ == "__main__":
    print(OPENING)
    groups: dict[str, dict[str, FieldInfo]] = {"Several services": {}}
    for name, field in fields().items():
        first, *others = {it.service for it in stages().values() if name in it.settings.model_fields}
        groups.setdefault("Several services" if others else f"`{first}`", {})[name] = field
    for title, own in groups.items():
        table(f"### {title}", own)
    print(PLACES)
    for title, kind in VARIABLES.items():
        table(f"## {title}", {f"EARMARK_{name.upper()}": it for name, it in kind.model_fields.items()})
