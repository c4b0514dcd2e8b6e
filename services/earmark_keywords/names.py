"""What is known of names beforehand: well-known ones, examples of each kind, and cue words."""

import re
import tomllib
from pathlib import Path
from typing import NamedTuple, get_args

from babel import Locale, UnknownLocaleError
from babel.core import get_global

from earmark.records.keywords import EntityKind
from earmark.text import fold
from earmark.text.lexicon import NUKTA
from earmark.threads import once

LISTS = Path(__file__).with_name("names.toml")
KINDS: tuple[EntityKind, ...] = get_args(EntityKind)
NASAL = re.compile("[नम]्(?=[क-ह])")
HINDI_VARIANTS = str.maketrans("ीूँॉै", "िुंाे", NUKTA)
NO_PLACES = frozenset({"001", "ZZ", "XA", "XB", "EZ", "EU", "UN"})  # the world, test codes and unions


class Cues(NamedTuple):
    examples: dict[str, list[str]]
    known: dict[str, list[str]]
    titles: frozenset[str]
    heads: dict[str, EntityKind]
    given: frozenset[str]
    doing: frozenset[str]


@once
def name_cues() -> Cues:
    lists = tomllib.loads(LISTS.read_text("utf-8"))
    examples, known = (
        {kind: [" ".join(name.split()) for name in names.split(",")] for kind, names in lists[part].items()}
        for part in ("examples", "known")
    )
    heads = {word: kind for kind in KINDS for word in lists["heads"].get(kind, "").split()}
    titles, given, doing = (
        frozenset(listed.split()) for listed in (lists["titles"]["person"], *lists["people"].values())
    )
    return Cues(examples, known, titles, heads, given, doing)


def well_known(name: str, language: str) -> EntityKind | None:
    if fold(name) in name_cues().known["ordinary"] and (name.islower() or not name.isascii()):
        return None
    return _gazetteer(language).get(_plain(name))


@once
def _gazetteer(language: str) -> dict[str, EntityKind]:
    known = name_cues().known
    try:
        locale = Locale.parse(language)
    except (UnknownLocaleError, ValueError):
        locale = Locale("en")
    countries = [name for code, name in locale.territories.items() if code not in NO_PLACES]
    zones = get_global("zone_territories")
    cities = {
        _plain(locale.time_zones.get(zone, {}).get("city") or zone.rpartition("/")[2].replace("_", " "))
        for zone in zones
        if not zone.startswith(("Etc/", "Antarctica/")) and "/" in zone
    }
    places = [*countries, *cities.difference(known["ordinary"]), *known["place"]]
    kinds: dict[str, EntityKind] = dict.fromkeys(map(_plain, places), "place")
    return kinds | dict.fromkeys(map(_plain, known["organisation"]), "organisation")


def _plain(name: str) -> str:
    """Hindi spells foreign names in many ways."""
    plain = fold(name).removesuffix("'s")
    return plain if plain.isascii() else NASAL.sub("ं", plain).translate(HINDI_VARIANTS)
