"""Finnish: phrases are short, and are cited in the nominative."""

from collections.abc import Sequence

from earmark.text.grammars.general import Grammar, Tag, Token

PARTICIPLES = ("nut", "nyt", "nnut", "nnyt", "lut", "lyt", "sut", "syt", "rut")
ILLATIVES = ("aan", "ään", "iin", "seen", "oon", "uun", "yyn")
VERB_ENDINGS = ("taan", "tään", "ttiin", "mme", "tte", "vat", "vät", "nut", "nyt", "neet")


class Finnish(Grammar):
    longest_run = 2

    def tag(self, token: Token, before: Token, after: Token) -> Tag:
        form, lemma = token.form, token.entry.lemma
        if form.endswith("sti") and len(form) > 6:
            return "other"
        if self._is_infinitive(lemma) or (lemma == form and form.endswith(VERB_ENDINGS)):
            return "verb"
        if lemma.endswith(("uva", "yvä", "tava", "tävä")) and len(lemma) > 7 and after.role is None:
            return "modifier"
        adjective = lemma.endswith(("inen", "ton", "tön", "va", "vä", "mpi")) and not lemma.endswith("minen")
        return "modifier" if adjective and self._has_adverb(lemma) else "noun"

    def is_locative(self, token: Token, before: Token, after: Token) -> bool:
        return token.form != token.base and token.form.endswith(("ssa", "ssä", *ILLATIVES))

    def joins(self, left: Token, right: Token) -> bool:
        genitive = left.form.endswith("n") and not left.form.endswith(ILLATIVES)
        return (
            left.tag == "modifier"
            or (genitive and left.form != left.base)
            or (left.text[0].isupper() and right.text[0].isupper())
        )

    def cite(self, tokens: Sequence[Token], text: str) -> str:
        cited = [_nominative(token) if token.tag == "modifier" else token.text for token in tokens[:-1]]
        return " ".join([*cited, _nominative(tokens[-1])])

    def _is_infinitive(self, lemma: str) -> bool:
        if not lemma.endswith(("a", "ä")):
            return False
        if len(lemma) > 6 and lemma.endswith(("taa", "tää", "tua", "tyä", "oida", "öidä")):
            return True
        forms = (lemma[:-cut] + ending for cut in (1, 2) for ending in PARTICIPLES)
        return any(self.frequency(form) and self.lexicon.entry(form).lemma == lemma for form in forms)

    def _has_adverb(self, lemma: str) -> bool:
        forms = (lemma.removesuffix("nen") + "sesti", lemma + "sti", lemma[:-2] + "tomasti")
        return lemma.endswith(("lainen", "läinen", "llinen", "mpi")) or any(map(self.frequency, forms))


def _nominative(token: Token) -> str:
    if token.entry.lemma == token.form:
        return token.text
    return token.entry.lemma.title() if token.text[0].isupper() else token.entry.lemma
