"""The default keywords: noun phrases, by how often they are said and how much their words tell."""

import math
from collections.abc import Sequence

from earmark.text import words
from earmark.text.grammars import grammar
from earmark.text.phrases import is_doubtful, is_vague
from earmark.text.reading import Reading, hidden_kinds
from earmark_keywords.terms import Term, Use, gather

MEANING_WEIGHT = 1.5
"""What a phrase gains by being as near as can be to the recording's mean sentence."""
PART_WEIGHT = 0.5  # a use inside a longer phrase, against one that stands alone
LONGEST_PLAIN = 3  # words; each further one costs BLEMISH
BLEMISH = 0.3
LINK_COST = 1.0  # where a compound would be the usual form of a term; elsewhere a link is a blemish
DOUBT_COST = 0.7
FIGURE_COST = 1.5  # "30kV" and "9am" are rare words, but no subjects


def terms(readings: Sequence[Reading]) -> list[Term]:
    found = gather(readings, (reading.phrases for reading in readings))
    speakers = {word for reading in readings for word in words(reading.segment.speaker or "")}
    hidden = hidden_kinds(readings)
    return [
        term
        for term in found
        if any(use.phrase.whole for use in term.uses)
        and " ".join(term.key) not in hidden
        and not _is_form_of_address(term, readings, speakers)
    ]


def _is_form_of_address(term: Term, readings: Sequence[Reading], speakers: set[str]) -> bool:
    """Whether it names a speaker, or mostly stands apart, as an interjection or "Thanks, Janet" does."""
    if len(term.key) > 2:
        return False
    apart = sum(readings[use.segment].stands_apart(use.phrase.tokens) for use in term.uses)
    is_name = term.phrase.tokens[0].entry.is_name
    mostly_apart = apart > max(1 if is_name and len(term.key) == 1 else 3, len(term.uses) / 2)
    return (mostly_apart and not term.text.isupper()) or (
        speakers.issuperset(term.key) and (is_name or apart > 1)
    )


def weight(term: Term, uses: Sequence[Use]) -> float:
    """The logarithm of what these uses of a term are worth."""
    rules, tokens = grammar(term.language), term.phrase.tokens
    content = [token for token in tokens if token.role is None]
    alone = sum(use.phrase.whole for use in uses)
    count = alone + min(PART_WEIGHT * (len(uses) - alone), 2 * alone)
    links = sum(token.role == "prepositions" for token in tokens)
    blemishes = max(0, len(content) - LONGEST_PLAIN) + sum(
        token.role == "determiners" or is_vague(token, rules) for token in tokens
    )
    cost = BLEMISH * blemishes + links * (BLEMISH if rules.head_first else LINK_COST)
    cost += DOUBT_COST * (len(term.uses) == 1 and is_doubtful(tokens, rules))
    cost += FIGURE_COST * (len(content) == 1 and content[0].form[0].isdigit())
    return math.log(count * sum(word.entry.information for word in content)) - cost
