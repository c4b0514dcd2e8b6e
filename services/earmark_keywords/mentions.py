"""The runs of words in a sentence that could be names."""

from collections.abc import Iterator

from earmark.text.grammars import EDGE, Grammar, Token, grammar
from earmark.text.phrases import Phrase, is_vague
from earmark.text.reading import Reading
from earmark_keywords.names import name_cues, well_known

LONGEST_NAME, LONGEST_KNOWN = 5, 4  # words
PARTICLES = frozenset({"van", "von", "der", "de", "del", "la", "da", "bin", "al", "of"})


def mentions(reading: Reading, caseless: bool) -> Iterator[Phrase]:
    rules = grammar(reading.segment.language)
    for run in _without_capitals(reading, rules) if caseless else _by_capitals(reading, rules):
        while run and run[-1].form in PARTICLES:
            run.pop()
        if 0 < len(run) <= LONGEST_NAME and len(run[-1].text) > 1 and not run[-1].text[-1].isdigit():
            yield Phrase(tuple(run), rules.cite(run, reading.text), True, False)


def _by_capitals(reading: Reading, rules: Grammar) -> list[list[Token]]:
    cues = name_cues()
    runs: list[list[Token]] = [[]]
    for token in reading.tokens:
        run = runs[-1]
        capitalised = token.text[0].isupper() or (token.text[1:2].isupper() and len(token.text) > 3)  # "eBay"
        if token.start == 0 and is_vague(token, rules) and token.form != "new":  # "Former"
            continue
        initial = bool(run) and len(token.text) == 1 and reading.text[token.end : token.end + 1] == "."
        if (
            capitalised
            and (token.is_nominal or initial or token.form in cues.given)
            and token.form not in cues.titles
        ):
            run.append(token)
            if token.form.endswith("'s") or (rules.lexicon.language == "fi" and token.form != token.base):
                runs.append([])
        elif run and token.form in PARTICLES and (token.form != "of" or run[-1].form in cues.heads):
            run.append(token)
        elif token.text == "." and len(run) > 1 and len(run[-1].text) == 1:
            continue  # after an initial
        elif (
            token.entry.lemma in cues.heads
            and rules.lexicon.language == "fi"
            and len(runs) > 1
            and _adjoin(runs[-2], token)
        ):
            runs[-1:] = [[runs[-2].pop(), token], []]  # "Helsingin yliopisto"
        elif run:
            runs.append([])
    return [part for run in runs for part in _parted(run, reading)]


def _adjoin(run: list[Token], token: Token) -> bool:
    return bool(run) and run[-1].end + 1 == token.start


def _parted(run: list[Token], reading: Reading) -> list[list[Token]]:
    """A person apart from what stands before ("Ranger Tom Hale") and a place after ("Liisa Aho Oulusta")."""
    given = name_cues().given
    if len(run) < 3 or any(token.entry.lemma in name_cues().heads for token in run):
        return [run]
    first = next((n for n, token in enumerate(run[:-1]) if token.form in given), None)
    if first is None:
        return [run]
    inflected = reading.segment.language == "fi" and well_known(run[-1].entry.lemma, "fi")
    stop = len(run) - bool(inflected and len(run) - first > 2)
    return [run[:first], run[first:stop], run[stop:]]


def _without_capitals(reading: Reading, rules: Grammar) -> Iterator[list[Token]]:
    tokens, at = reading.tokens, 0
    while at < len(tokens):
        length = _length_at(tokens[at : at + LONGEST_NAME], tokens[at - 1] if at else EDGE, reading, rules)
        yield tokens[at : at + length]
        at += length or 1


def _length_at(tokens: list[Token], before: Token, reading: Reading, rules: Grammar) -> int:
    """How many of these tokens could be a name."""
    cues, first = name_cues(), tokens[0]
    if first.form in cues.titles or first.role in ("marks", "placeholders"):
        return 0
    texts = (reading.text[first.start : last.end] for last in tokens[:LONGEST_KNOWN])
    known = max((n for n, text in enumerate(texts, 1) if well_known(text, rules.lexicon.language)), default=0)
    if first.role and known < 2:
        return 0
    length = known
    if first.form in cues.given or not known:
        length = next((n for n, token in enumerate(tokens) if not _may_be_name(token, rules)), len(tokens))
        after_person = 1 + (first.form in cues.given)
        places = (
            n for n in range(after_person, length) if well_known(tokens[n].text, rules.lexicon.language)
        )
        length = next(places, length)
        # A surname may be any noun: "tim cook".
        plain = length == 1 and first.form in cues.given and len(tokens) > 2 and tokens[1].tag == "noun"
        plain = plain and tokens[1].base == tokens[1].form
        length += plain and not (is_vague(tokens[1], rules) or tokens[2].is_nominal)
    for n, token in enumerate(tokens[length : length + 2] if length else [], length):
        if token.entry.lemma in cues.heads:
            return n + 1
        if not token.is_nominal:
            break
    if not length and first.entry.lemma in cues.heads and len(tokens) > 1 and before.role != "determiners":
        return 2 * (first.form in ("lake", "mount", "झील") and _may_be_name(tokens[1], rules))
    return length


def _may_be_name(token: Token, rules: Grammar) -> bool:
    cues = name_cues()
    return token.form in cues.given or (rules.may_be_name(token) and token.form not in cues.titles)
