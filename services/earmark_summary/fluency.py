"""Speech as it would be written: without hesitations, false starts and the words that open a turn.

Words are only ever left out, and never a negation or a figure.
"""

from collections.abc import Sequence

from earmark.text import Lexicon
from earmark.text.grammars import EDGE, Token
from earmark.text.lexicon import RAREST_ZIPF

LONGEST_REPEAT = 5  # words
LONGEST_GREETING = 6  # words before the first comma
LONGEST_TAIL = 4  # words, as in "and things like that"
STUB_ZIPF, SHARED_LETTERS = 4.3, 5
PAUSES = frozenset(",;:-–—…")
FULL_STOPS = frozenset(".?!।。？！؟")
BEFORE_FILLER_LIKE = frozenset({"any", "some", "my", "your", "our", "their", "in", "of", "for", "with", "at"})
CLITICS = frozenset({"s", "re", "ve", "ll", "m", "d", "t"})


def fluent(tokens: Sequence[Token], known: Lexicon) -> list[Token]:
    kept = _without_asides(list(tokens), known)
    kept = _without_restarts(_without_padding(kept, known))
    while (start := _opening(kept, known)) > 0:
        kept = kept[start:]
    tidy: list[Token] = []
    for token in kept:
        while tidy and tidy[-1].text in PAUSES and (token.text in FULL_STOPS or token.text == ","):
            tidy.pop()
        tidy.append(token)
    ending = [tidy.pop()] if tidy and tidy[-1].text in FULL_STOPS else []
    for length in range(min(LONGEST_TAIL, len(tidy) - 3), 1, -1):
        if " ".join(token.form for token in tidy[-length:]) in known.listed("tails"):
            tail = tidy[-length]
            if tail.role == "conjunctions" or tidy[-length - 1].text == ",":
                del tidy[-length:]
                break
    trailing = known.listed("coordinators") | PAUSES
    while (
        tidy
        and tidy[-1].form in trailing
        and (tidy[-1].form != "so" or (tidy[-2:-1] and tidy[-2].text == ","))
    ):
        tidy.pop()
    return tidy + ending


def written(tokens: Sequence[Token], text: str) -> str:
    """Some of the tokens of `text`, spaced as they were."""
    parts: list[str] = []
    for before, token, after in zip([EDGE, *tokens], tokens, [*tokens[1:], EDGE], strict=False):
        spaced = text[token.start - 1 : token.start].isspace() or (
            before.role != "marks" and text[before.end : before.end + 1].isspace()
        )
        closes = token.text in ",;:" or (token.text in FULL_STOPS and after.start != token.end)
        clitic = token.form == "n't" or (token.form == "'" and after.form in CLITICS)
        parts.append(f" {token.text}" if spaced and parts and not (closes or clitic) else token.text)
    return "".join(parts)


def starts_with(tokens: Sequence[Token], listed: frozenset[str]) -> int:
    """How many tokens the longest listed phrase at the start has, or 0."""
    forms = [token.form for token in tokens[:3]]
    return next((n for n in range(len(forms), 0, -1) if " ".join(forms[:n]) in listed), 0)


def _without_asides(tokens: list[Token], known: Lexicon) -> list[Token]:
    kept: list[Token] = []
    n = 0
    while n < len(tokens):
        token, length = tokens[n], starts_with(tokens[n : n + 3], known.listed("asides"))
        # "ER" is a ward, and "5 mm" a length.
        unit = bool(kept) and kept[-1].role == "numbers" and token.form in ("mm", "um")
        if token.role == "hesitations" and not (token.text[1:].isupper() or unit):
            length = 1
        elif length:
            before, after = (
                tokens[n - 1] if n else EDGE,
                tokens[n + length] if n + length < len(tokens) else EDGE,
            )
            apart = [side.role in ("marks", "hesitations") for side in (before, after)]
            # "You know" before a new clause is an aside even with no commas, but not in "do you know".
            restarts = length > 1 and after.role == "subjects" and before.role in ("marks", "conjunctions")
            length *= all(apart) or (
                restarts and token.role == "subjects" and before.form not in ("if", "as")
            )
        if not length:
            kept.append(token)
        elif tokens[n + length : n + length + 1] and tokens[n + length].text == ",":
            length += 1
            if len(kept) > 1 and kept[-1].text == "," and kept[-2].role not in (None, "fillers", "numbers"):
                kept.pop()
        n += length or 1
    return kept


def _without_padding(tokens: list[Token], known: Lexicon) -> list[Token]:
    """Without the fillers that no commas set apart: "it is basically kind of slow in like the evening"."""
    kept: list[Token] = []
    n = 0
    while n < len(tokens):
        before = kept[-1] if kept else EDGE
        token, after, later = [*tokens[n : n + 3], EDGE, EDGE][:3]
        if (
            token.form in known.listed("padding")
            and before.form not in ("a", "an")
            and before.role != "marks"
        ):
            n += 1 + (after.text == ",")
        elif token.form in ("kind", "sort") and after.form == "of" and _is_hedge(before, later):
            n += 2
        elif token.form == "like" and after.role != "marks" and _is_filler_like(kept, after):
            n += 1
        else:
            kept.append(token)
            n += 1
    return kept


def _is_hedge(before: Token, later: Token) -> bool:
    """Whether "kind of" between these words means "somewhat", unlike "this kind of tea" or "kind of you"."""
    verbal = before.role in ("subjects", "auxiliaries", "modals") or before.form in ("to", "just")
    return (verbal or (before.tag == "noun" and later.role == "auxiliaries")) and later.role not in (
        "subjects",
        "marks",
        "pronouns",
    )


def _is_filler_like(kept: list[Token], after: Token) -> bool:
    earlier, before = [EDGE, EDGE, *kept[-2:]][-2:]
    if after.form in ("probably", "maybe"):
        return before.role not in ("subjects", "modals", "adverbs")
    if before.form in ("just", "probably", "maybe", "about"):
        return after.role == "numbers" or earlier.form in BEFORE_FILLER_LIKE
    return before.form in BEFORE_FILLER_LIKE and (before.role == "prepositions") == (after.role is not None)


def _without_restarts(tokens: list[Token]) -> list[Token]:
    """ "We we need", "in the, in the end" and "the b- button" lose their first tries."""
    kept: list[Token] = []
    for n, token in enumerate(tokens):
        stop = len(kept)
        while stop and kept[stop - 1].text in PAUSES and len(kept) - stop < 2:
            stop -= 1
        if stop and token.role != "marks":
            last = kept[stop - 1]
            broken_off = stop < len(kept) and kept[stop].text == "-" and kept[stop].start == last.end
            stub = broken_off or _is_stub(last, token)
            if stub and last.role != "numbers" and token.form.startswith(last.form[:SHARED_LETTERS]):
                del kept[stop - 1 :]
            for length in range(min(LONGEST_REPEAT, stop) if stop <= len(kept) else 0, 0, -1):
                again = tokens[n : n + length]
                if [t.form for t in kept[stop - length : stop]] == [t.form for t in again] and _is_slip(
                    again
                ):
                    del kept[stop - length :]
                    break
        if token.form == "been" or (token.role is None and token.form.endswith("ing")):
            kept = _without_first_try(kept, token)
        kept.append(token)
    return kept


def _without_first_try(kept: list[Token], verb: Token) -> list[Token]:
    """ "Been having just been feeling" is "just been feeling"."""
    for at in range(max(0, len(kept) - 3), len(kept) - 1):
        between = [token for token in kept[at + 1 :] if token.form != "having"]
        if kept[at].form == verb.form and all(t.form == "just" or t.form.endswith("ly") for t in between):
            return kept[:at] + between
    return kept


def _is_stub(token: Token, after: Token) -> bool:
    """Whether these few letters are no word, unlike "car" in "car cargo"."""
    if (
        token.role
        or not token.form.isascii()
        or token.text[1:].isupper()
        or len(token.form) >= len(after.form)
    ):
        return False
    if len(token.form) == 1:
        return token.text.islower() or token.start == 0
    if len(token.form) > 3:  # "deskt desktop"
        return token.entry.is_name and token.entry.zipf <= RAREST_ZIPF and token.text.islower()
    return token.entry.is_name or token.entry.zipf < STUB_ZIPF


def _is_slip(repeated: list[Token]) -> bool:
    """Digits, spelt letters, "Bora Bora", "had had" and Hindi's doubled words are meant."""
    if any(token.role in ("numbers", "marks") or token.form in ("one", "oh") for token in repeated):
        return False
    word = repeated[0]
    if len(repeated) > 1:
        return True
    if word.role == "adverbs" and word.text.upper() == word.text.lower():
        return False
    return word.form != "had" and (word.role is not None or (word.text.islower() and len(word.text) > 1))


def _opening(tokens: list[Token], known: Lexicon) -> int:
    """How many tokens at the start are a greeting, a stray mark or a word such as "so"."""
    if not tokens:
        return 0
    if tokens[0].text in PAUSES | FULL_STOPS and not (len(tokens) > 1 and tokens[1].start == tokens[0].end):
        return 1
    if starts_with(tokens, known.listed("pleasantries")):
        commas = [n for n, token in enumerate(tokens[: LONGEST_GREETING + 1]) if token.text == ","]
        return commas[0] + 1 if commas else 0
    if length := starts_with(tokens, known.listed("connectives") | known.listed("padding")):
        after = tokens[length] if length < len(tokens) else EDGE
        if (
            after.text == ","
            or after.role in ("subjects", "determiners", "conjunctions")
            or (after.role and "'" in after.form)
        ):
            return length
    length = starts_with(tokens, known.listed("openers"))
    after = tokens[length] if length < len(tokens) else EDGE
    plainly = tokens[0].role == "conjunctions" and after.form not in ("far", "many", "much", "that")
    plainly |= after.role == "determiners" and tokens[0].form not in known.listed("asides") | known.listed(
        "weak"
    )
    plainly |= after.form in known.listed("openers") and after.form in known.listed("asides")
    return (
        length
        if plainly or after.role in ("marks", "subjects", "auxiliaries", "fillers", "conjunctions")
        else 0
    )
