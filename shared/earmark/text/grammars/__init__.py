"""Just enough grammar to find noun phrases, one module a language.

The rules are heuristics. They need no tagger model: what a word can be is read off the frequencies of
its possible inflections, and the function words around it decide the rest.
"""

from earmark.text.grammars.english import English
from earmark.text.grammars.finnish import Finnish
from earmark.text.grammars.general import EDGE, VERB_ROLES, Grammar, Tag, Token
from earmark.text.grammars.hindi import Hindi
from earmark.text.grammars.spanish import Spanish
from earmark.text.lexicon import lexicon
from earmark.threads import once

__all__ = ["EDGE", "VERB_ROLES", "Grammar", "Tag", "Token", "grammar"]

_GRAMMARS: dict[str, type[Grammar]] = {"en": English, "es": Spanish, "fi": Finnish, "hi": Hindi}


@once
def grammar(language: str) -> Grammar:
    return _GRAMMARS.get(language, Grammar)(lexicon(language))
