"""What is known of one language's words."""

import functools
import math
import tomllib
from collections.abc import Callable, Iterable, Iterator, Mapping
from importlib.resources import files
from typing import NamedTuple

from earmark.text.tables import WordTable
from earmark.text.tokens import TOKEN, UNSPACED, fold
from earmark.threads import once

FUNCTION_ROLES = (
    "determiners",
    "prepositions",
    "subjects",
    "pronouns",
    "conjunctions",
    "modals",
    "auxiliaries",
    "adverbs",
    "numbers",
    "hesitations",
)
RAREST_ZIPF = 2.0  # rarer words, and those that the frequency list lacks, count as this
STOP_ZIPF = 5.7  # in a language with no stop list, one word in 2,000 or more
LONGEST_UNSPACED_WORD = 6
REMEMBERED_WORDS = 100_000
NUKTA = "\u093c"  # Hindi is written with and without it


class Entry(NamedTuple):
    form: str
    """The word, folded."""
    lemma: str
    role: str | None
    """One of FUNCTION_ROLES, `fillers`, `placeholders` or `marks`. Null for a content word."""
    is_name: bool
    """The dictionary spells it with a capital, or lacks it."""
    zipf: float
    """The lemma's or the form's frequency, whichever is higher: log10 of its uses in a billion words."""

    @property
    def is_stop(self) -> bool:
        return self.role is not None

    @property
    def information(self) -> float:
        """How much the word tells of a subject: 0.3 for the commonest, 4.5 for the rarest."""
        return max(0.3, 6.5 - self.zipf)


class Lexicon:
    def __init__(self, language: str) -> None:
        self.language = language
        self._lists = _word_lists(language)
        self._frequencies = WordTable("wordfreq", language, _frequencies)
        self._lemmatise = _lemmatiser(language)
        fillers = self.listed("openers") | self.listed("pleasantries")
        self._roles = dict.fromkeys(fillers, "fillers") | {
            word: role for role in FUNCTION_ROLES for word in self.listed(role)
        }
        self.entry = functools.lru_cache(REMEMBERED_WORDS)(self._entry)

    def listed(self, name: str) -> frozenset[str]:
        """One of the language's word lists. Empty where it has none."""
        return self._lists.get(name, frozenset())

    def frequency(self, form: str) -> float:
        """The share of running text that is this form, or 0 if it is not known."""
        return self._frequencies.get(form, 0.0)

    def split(self, text: str) -> Iterator[tuple[int, int]]:
        """Where each word and each mark of a text starts and ends."""
        for token in TOKEN.finditer(text):
            start, end = token.span()
            if not token[0].isascii() and token[0][0] != "[" and self._frequencies:
                for run in UNSPACED.finditer(text, start, end):
                    if start < run.start():
                        yield start, run.start()
                    yield from self._longest_words(text, *run.span())
                    start = run.end()
            if start < end:
                yield start, end

    def _longest_words(self, text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
        while start < end:
            stops = range(min(end, start + LONGEST_UNSPACED_WORD), start + 1, -1)
            stop = next((stop for stop in stops if text[start:stop] in self._frequencies), start + 1)
            yield start, stop
            start = stop

    def _entry(self, word: str) -> Entry:
        form = fold(word)
        if not any(letter.isalpha() for letter in form):
            return Entry(form, form, "numbers" if form[-1:].isalnum() else "marks", False, RAREST_ZIPF)
        if form[0] == "[":
            return Entry(form, form, "placeholders", False, RAREST_ZIPF)
        plain = form.removesuffix("'s") or form
        listed = self._lemmatise(plain)
        lemma = fold(listed or plain).replace(NUKTA, "").rstrip(".")
        frequency = max(self.frequency(form), self.frequency(lemma))
        zipf = max(RAREST_ZIPF, 9 + math.log10(frequency or 1e-9))
        role = self._roles.get(form.replace(NUKTA, ""))
        if self.language == "fi":
            role = role or self._roles.get(lemma)
        elif not self._lists and zipf >= STOP_ZIPF:
            role = "conjunctions"
        return Entry(form, lemma, role, not listed or listed[0].isupper(), zipf)


def lexicon(language: str | None) -> Lexicon:
    """The lexicon for a language's code. Any code is accepted, and threads may share the result."""
    return _lexicon(language or "und")


_lexicon = once(Lexicon)


def _word_lists(language: str) -> dict[str, frozenset[str]]:
    listing = files("earmark.text") / "words" / f"{language}.toml"
    if not (language.isalpha() and listing.is_file()):
        return {}
    return {
        name: frozenset(fold(word).replace("_", " ").replace(NUKTA, "") for word in listed.split())
        for name, listed in tomllib.loads(listing.read_text("utf-8")).items()
    }


def _frequencies(language: str) -> Iterable[tuple[str, float]]:
    import wordfreq

    # Asked for a language that it lacks, wordfreq would answer with the nearest one.
    code = {"no": "nb", "tl": "fil", "hr": "sh", "bs": "sh", "sr": "sh"}.get(language, language)
    if not (file := wordfreq.available_languages().get(code)):
        return []
    bands = enumerate(wordfreq.read_cBpack(file))
    return sorted((word, wordfreq.cB_to_freq(-band)) for band, listed in bands for word in listed)


class _Lemmas:
    """A dictionary factory, as simplemma's strategies take one."""

    def __init__(self, code: str) -> None:
        self._table = WordTable("simplemma", code, self._read)

    def get_dictionary(self, lang: str) -> Mapping[str, str]:
        return self._table

    @staticmethod
    def _read(code: str) -> Iterable[tuple[str, str]]:
        from simplemma.strategies import DefaultDictionaryFactory

        return DefaultDictionaryFactory(cache_max_size=0).get_dictionary(code).items()


def _lemmatiser(language: str) -> Callable[[str], str | None]:
    from simplemma.strategies import DefaultStrategy
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    code = {"no": "nb", "hr": "hbs", "bs": "hbs", "sr": "hbs"}.get(language, language)
    if code not in SUPPORTED_LANGUAGES:
        return lambda form: None
    strategy = DefaultStrategy(dictionary_factory=_Lemmas(code))
    return lambda form: strategy.get_lemma(form, code)
