"""How a recording uses its noun phrases, so that a summary can name them as its speakers do."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from rapidfuzz.distance import Prefix

from earmark.text.grammars import VERB_ROLES, grammar
from earmark.text.phrases import Phrase, is_doubtful
from earmark.text.reading import Reading, hidden_kinds

COUNTABLE = 0.3  # the frequency of a plural, against that of its singular
PLURAL_SHARE = 0.25  # of a phrase's uses


class _Use(NamedTuple):
    text: str
    article: str | None
    """The definite article that it has or could have."""
    as_noun: bool
    """A word beside it shows that it is a noun."""
    doubtful: bool
    countable: bool
    """It is an English singular that needs an article."""
    plural: bool


class Usage:
    def __init__(self, readings: Sequence[Reading], language: str | None) -> None:
        self.hidden = hidden_kinds(readings)
        self._language = language
        # For each spelling of a phrase, the ways in which it is said in any spelling.
        self._uses: dict[str, Counter[_Use]] = {}
        by_key: dict[tuple[str, ...], Counter[_Use]] = defaultdict(Counter)
        for reading in readings:
            for phrase in reading.phrases:
                if phrase.whole:
                    self._uses[phrase.text.lower()] = by_key[phrase.key]
                    by_key[phrase.key][_use(phrase, reading)] += 1

    def is_subject(self, text: str) -> bool:
        """Whether a phrase reads as a noun: it is a name, or is said after an article or a preposition."""
        uses = self._uses.get(text.lower())
        if text.lower() in self.hidden:
            return False
        if not uses:
            return True
        if uses.total() == 1 and next(iter(uses)).doubtful:
            return False
        return self._language not in ("en", "es") or not text.islower() or any(use.as_noun for use in uses)

    def with_article(self, keyword: str) -> str:
        """A keyword for running text: "the boiler" or "boilers", as the speakers mostly put it."""
        uses = self._uses.get(keyword.lower())
        if not uses:
            return keyword
        if plural := self.in_general(keyword):
            return plural
        definite = Counter({use: count for use, count in uses.items() if use.article})
        if not (keyword.islower() or keyword.isupper()):  # A name has no article, but "the Tor node" has.
            counted = keyword.split()[-1].islower() and all(use.countable for use in uses)
            needs = self._language == "en" and (counted or definite.total() > uses.total() / 2)
            return f"the {keyword}" if needs else keyword
        if definite.total() >= uses.total() / 3:
            best = definite.most_common(1)[0][0]
            return f"{best.article} {best.text}"
        if self._language != "en" or not keyword.islower():
            return keyword
        return f"the {keyword}" if any(use.countable for use in uses if use.text == keyword) else keyword

    def in_general(self, text: str) -> str | None:
        """An English phrase in the plural, if it is often said so: "fees" for "fee"."""
        uses = self._uses.get(text.lower(), Counter())
        plurals = Counter({use: count for use, count in uses.items() if use.plural})
        if self._language != "en" or plurals.total() <= PLURAL_SHARE * uses.total():
            return None
        plural = plurals.most_common(1)[0][0].text
        shared = Prefix.similarity(text.lower(), plural)
        return text[:shared] + plural[shared:]


def _use(phrase: Phrase, reading: Reading) -> _Use:
    rules, head = grammar(reading.segment.language), phrase.tokens[-1]
    listed = rules.lexicon.listed
    before, after = reading.around(phrase.tokens)
    while before.is_nominal:  # "the old bridge"
        before, _ = reading.around([before])
    article = "the" if before.form in listed("definites") else before.form
    opened = before.role in ("determiners", "prepositions", "numbers") or before.tag == "verb"
    singular = head.base == head.form and not head.form.endswith("ing")
    has_plural = rules.frequency(f"{head.form}s") > COUNTABLE * rules.frequency(head.form) > 0
    return _Use(
        text=phrase.text if phrase.text.isupper() else phrase.text.lower(),
        article=article if article in listed("articles") else None,
        as_noun=opened or after.role in VERB_ROLES,
        doubtful=is_doubtful(phrase.tokens, rules),
        countable=singular and (before.form in ("a", "an") or has_plural),
        plural=head.base != head.form and head.form.endswith("s") and "'" not in head.form,
    )
