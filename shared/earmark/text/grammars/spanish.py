"""Spanish: a noun follows a determiner or a preposition, and adjectives follow the noun."""

from earmark.text.grammars.general import Grammar, Tag, Token
from earmark.text.lexicon import Entry

PLAIN_VOWELS = str.maketrans("áéíóúz", "aeiouc")
PARTICIPLE_ENDINGS = ("ad", "id", "íd", "uest", "uelt", "iert", "crit", "ech")
FINITE_ENDINGS = ("mos", "an", "en", "ó", "é", "ron", "ía", "ías", "aba", "rá", "rán", "ndo")


class Spanish(Grammar):
    head_first = True
    longest_run = 5

    def base(self, entry: Entry) -> str:
        # The lemmatiser takes some plurals for verbs, as "transiciones".
        plain = entry.form.translate(PLAIN_VOWELS)
        return plain.removesuffix("s").removesuffix("e") if len(plain) > 3 else plain

    def is_transparent(self, token: Token) -> bool:
        return token.role == "adverbs" or token.form.endswith("mente")

    def is_finite(self, token: Token, before: Token) -> bool:
        plain = token.form.endswith(("ar", "er", "ir", "ndo", "ado", "ido", "rse"))
        return not plain and super().is_finite(token, before)

    def may_be_verb(self, token: Token) -> bool:
        return self._is_infinitive(token.entry.lemma) and token.form.removesuffix("s")[:-1].endswith(
            PARTICIPLE_ENDINGS
        )

    def joins(self, left: Token, right: Token) -> bool:
        return True

    def tag(self, token: Token, before: Token, after: Token) -> Tag:
        form, lemma = token.form, token.entry.lemma
        if form.endswith("mente"):
            return "other"
        if before.role == "subjects":
            return "verb"
        stem = form.removesuffix("s")[:-1]
        conjugated = self._is_infinitive(lemma) and not form.endswith(("ones", "ores", "ales"))
        participle = conjugated and stem.endswith(PARTICIPLE_ENDINGS)
        if conjugated and not participle and (form.startswith(lemma) or form.endswith(FINITE_ENDINGS)):
            return "noun" if before.form in ("el", "un", "del") else "verb"
        if before.role in ("determiners", "prepositions", "numbers") and before.form != "lo":
            return "noun"
        if participle:
            # "Basado en" and "obtenido por" open a clause of their own.
            return "modifier" if before.is_nominal and after.form not in ("en", "por", "a", "con") else "verb"
        if before.role == "auxiliaries" or before.form == "lo":
            return "modifier" if before.form not in ("hay", "había") else "noun"
        # A verb has a form in -n: "muestra", "muestran".
        plural_verb = self.frequency(form + "n") / (self.frequency(form) or 1)
        if plural_verb > (0.02 if after.role == "determiners" or before.form == "que" else 0.15):
            return "verb"
        if conjugated and not (before.is_nominal or form.endswith("s")):
            return "verb"
        if before.is_nominal:
            return "modifier"
        return "modifier" if self.frequency(stem + "amente") > 0.02 * self.frequency(form) else "noun"

    def _is_infinitive(self, lemma: str) -> bool:
        plain = lemma.removesuffix("se")
        if self.frequency(plain + "es") > 0.1 * self.frequency(plain):  # "solar", "taller"
            return False
        if plain.endswith("ar"):
            return self.frequency(plain[:-2] + "ando") + self.frequency(plain[:-2] + "an") > 0
        return plain.endswith(("er", "ir", "ír"))
