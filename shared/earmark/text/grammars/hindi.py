"""Hindi: a postposition closes a noun phrase, and a verb's lemma ends in ना."""

from collections.abc import Sequence

from earmark.text.grammars.general import Grammar, Tag, Token
from earmark.text.lexicon import NUKTA

ADJECTIVE_ENDINGS = ("ीय", "ित", "पूर्ण", "त्मक", "शील", "जनक")
VERB_ENDINGS = ("ेंगे", "ेगा", "ेगी", "ूंगा", "ूँगा", "कर", "िए", "ाया")
OBLIQUE_PLURAL = ("ों", "ओं")
VECTOR_VERBS = frozenset({"गया", "गई", "गए", "जाता", "जाती", "जाते", "रहा", "रही", "रहे"})
LIGHT_VERBS = frozenset({"करना", "होना"})


class Hindi(Grammar):
    loose_runs = True

    def tag(self, token: Token, before: Token, after: Token) -> Tag:
        form, lemma = token.form, token.entry.lemma
        if form.partition("-")[0] == form.partition("-")[2]:  # अलग-अलग
            return "other"
        # A noun such as योजना has no form in -ते.
        stems = (lemma[:-2], lemma[:-2] + NUKTA)
        if lemma.endswith("ना") and any(self.frequency(stem + end) for stem in stems for end in ("ते", "ता")):
            bare_stem = form in stems
            return "noun" if bare_stem and after.role == "prepositions" else "verb"
        if form.endswith(VERB_ENDINGS) and (len(form) > 4 or self.frequency(form[:-2] + "ना")):
            return "verb"
        if (
            form.endswith(("ता", "ती", "ते"))
            and after.role != "prepositions"
            and self._has_infinitive(form[:-2])
        ):
            return "verb"
        if after.form in VECTOR_VERBS and self._has_infinitive(form):  # सड़ गई
            return "verb"
        if after.entry.lemma in LIGHT_VERBS and after.form[0] == "क" and before.form not in ("का", "की"):
            return "verb"
        adjective = form.endswith(ADJECTIVE_ENDINGS) or (
            form.endswith("िक") and not self.frequency(form + "ों")
        )
        return "modifier" if adjective else "noun"

    def _has_infinitive(self, stem: str) -> bool:
        return len(stem) > 1 and self.frequency(stem + "ने") + self.frequency(stem + "ना") > 0

    def may_be_name(self, token: Token) -> bool:
        form = token.form
        plurals = (form + "ों", form + "ओं", form[:-1] + "ों", form[:-1] + "ियों", form + "यों")
        often = max(self.frequency(form), 1e-6)
        common = form.endswith((*OBLIQUE_PLURAL, "ें")) or max(map(self.frequency, plurals)) > 0.02 * often
        return (
            token.tag == "noun"
            and not common
            and (token.entry.is_name or token.entry.lemma == form.replace(NUKTA, ""))
        )

    def is_locative(self, token: Token, before: Token, after: Token) -> bool:
        return after.form in ("में", "स्थित")

    def is_demonym(self, token: Token) -> bool:
        stem = token.form.removesuffix("ी").removesuffix("ई")
        return (
            stem != token.form
            and self.frequency(stem) + self.frequency(stem + "ा") > self.frequency(token.form) / 2
        )

    def joins(self, left: Token, right: Token) -> bool:
        weak = self.lexicon.listed("weak")
        if left.tag == "noun" and (right.tag == "modifier" or right.form in weak):
            return False  # An adjective opens the next phrase, or is the predicate.
        return not left.form.endswith((*OBLIQUE_PLURAL, "ें", "एं", "एँ"))

    def cite(self, tokens: Sequence[Token], text: str) -> str:
        last = tokens[-1]
        head = last.entry.lemma if last.form.endswith(OBLIQUE_PLURAL) else last.text
        return text[tokens[0].start : last.start] + head
