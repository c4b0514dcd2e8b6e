"""English: telling nouns from verbs, which mostly look alike."""

import math
from collections.abc import Sequence

from earmark.text.grammars.general import VERB_ROLES, Grammar, Tag, Token
from earmark.text.lexicon import Entry

ADJECTIVE_ENDINGS = (
    "al",
    "ic",
    "ous",
    "ive",
    "able",
    "ible",
    "ful",
    "less",
    "ary",
    "ar",
    "ant",
    "ent",
    "ish",
)
OBJECTS = frozenset({"it", "you", "me", "him", "us", "them", "up", "out", "how", "what", "whether"})
SUBJECT_ROLES = ("subjects", "pronouns", "numbers", "placeholders")
RELATIVES = frozenset({"that", "which", "this", "what"})


class English(Grammar):
    longest_run = 5

    def base(self, entry: Entry) -> str:
        form = entry.form.removesuffix("'s")
        if not form.endswith("s"):
            return entry.lemma if form.endswith(("children", "men", "feet", "teeth", "mice")) else form
        if entry.is_name and entry.zipf < 3.3 and not form.endswith(("ss", "us", "sis", "tis", "ics")):
            return form[:-1]
        return entry.lemma

    def is_transparent(self, token: Token) -> bool:
        return token.role == "adverbs" or (token.role is None and token.tag == "other")

    def cite(self, tokens: Sequence[Token], text: str) -> str:
        return super().cite(tokens, text).removesuffix("'s").removesuffix("’s")

    def is_demonym(self, token: Token) -> bool:
        return token.base.endswith(
            ("ian", "ean", "shi", "aeli", "ani", "can", "ese", "ish", "german", "dutch", "french", "welsh")
        )

    def may_be_verb(self, token: Token) -> bool:
        return token.text.islower() and not token.form.endswith("ing") and self._verb_share(token.base) > 0.27

    def joins(self, left: Token, right: Token) -> bool:
        plural = left.base != left.form and left.text.islower() and left.form.endswith("s")
        return not plural or left.form.endswith(("ics", "'s"))

    def tokens(self, text: str) -> list[Token]:
        """In a sentence that seems to have no verb, the likeliest word is one: "Bread needs flour"."""
        tokens = super().tokens(text)
        if text.endswith(".") and not any(t.tag == "verb" or t.role in VERB_ROLES for t in tokens):
            possible = [
                token
                for before, token, after in zip(tokens, tokens[1:], tokens[2:], strict=False)
                if before.tag == token.tag == "noun"
                and token.text.islower()
                and after.role != "marks"
                and (before.base != before.form) != (token.base != token.form)
            ]
            best = max(possible, key=lambda token: self._verb_share(token.base), default=None)
            if best and self._verb_share(best.base) > 0.05:
                best.tag = "verb"
        return tokens

    def is_finite(self, token: Token, before: Token) -> bool:
        if (
            before.form == "to"
            or token.form in ("be", "been", "gonna", "wanna")
            or token.form.endswith("ing")
        ):
            return False
        after_subject = before.is_nominal or before.role in SUBJECT_ROLES or before.form in RELATIVES
        if token.role in VERB_ROLES:
            return before.role not in VERB_ROLES or "'" in token.form
        return token.tag == "verb" and after_subject

    def tag(self, token: Token, before: Token, after: Token) -> Tag:
        form, lemma = token.form, token.entry.lemma
        if "-" in form:
            last = self.lexicon.entry(form.rpartition("-")[2] or form)
            return "modifier" if last.form.endswith("ed") or self._is_adjective(last.form) else "noun"
        if not form.isalpha() or token.text[1:2].isupper():
            return "noun"
        if self._is_adverb(form):
            return "other"
        opens_phrase = (
            (before.role in ("determiners", "prepositions", "numbers") or before.tag == "modifier")
            and before.form not in RELATIVES
            and before.form not in ("to", "all", "both", "1")
        )
        takes_object = after.form in OBJECTS or (after.role == "determiners" and after.form not in RELATIVES)
        if form.endswith("ing") and self._has_past(form[:-3]):
            return self._tag_gerund(form, before, after, takes_object)
        if (form.endswith("ed") and not form.endswith("eed") and len(form) > 4) or (
            lemma != form
            and not form.endswith("s")
            and (lemma in self.lexicon.listed("verbs") or self._verb_share(lemma) > 0.2)
        ):
            return "modifier" if after.role is None and (opens_phrase or before.tag == "verb") else "verb"
        share = self._verb_share(token.base)
        odds = math.log(share / (1 - share)) + 0.6 + self._context(token, before, after)
        if share > 0.004 and odds - 3.5 * opens_phrase + 2.2 * takes_object > 0:
            return "verb"
        comparative = lemma != form and form.endswith(("er", "est"))
        return "modifier" if comparative or self._is_adjective(form) else "noun"

    def _context(self, token: Token, before: Token, after: Token) -> float:
        """The log odds that its neighbours add to a plain or -s form being a verb."""
        third_person = token.base != token.form
        odds = -2.5 * (after.form == "of" or after.role in ("auxiliaries", "modals")) + (after.form == "that")
        if before.role == "subjects" or (before.role == "modals" and not third_person):
            return odds + 5
        if before.form == "to":
            return odds + (-3 if third_person else 2)
        if before.form in RELATIVES:
            return odds + (2.5 if third_person else -0.5 if before.form == "this" else 0.5)
        if before.tag == "noun":
            agrees = (before.base != before.form) != third_person
            odds += 2.5 * agrees * (after.form in ("only", "no") or token.base in ("say", "seem", "exist"))
            return odds + (-1.5 if not agrees else -0.6 if third_person else 2) - (after.role == "marks")
        if before.tag == "verb" or before.role == "auxiliaries":
            return odds - 1
        return odds

    def _tag_gerund(self, form: str, before: Token, after: Token, takes_object: bool) -> Tag:
        if takes_object or before.role in ("subjects", "pronouns") or form[:-3] in ("go", "be", "do"):
            return "verb"
        if before.role == "determiners" or before.tag == "modifier" or after.form == "of":
            return "noun" if before.form not in RELATIVES else "verb"
        lemma = self.lexicon.entry(form).lemma
        if before.role == "auxiliaries" or lemma in self.lexicon.listed("verbs"):
            return "verb"
        # "Mining" and "marketing" are far commoner than their verbs' other forms.
        if self.frequency(form) > 1.3 * self._past(form[:-3]):
            return "noun"
        return (
            "noun"
            if before.tag == "noun" and after.role in ("marks", "auxiliaries", "conjunctions")
            else "verb"
        )

    def _past(self, stem: str) -> float:
        return self.frequency(stem + "ed") + (self.frequency(stem[:-1] + "ied") if stem.endswith("y") else 0)

    def _has_past(self, stem: str) -> bool:
        return len(stem) > 1 and (
            self._past(stem) > 0 or self.lexicon.entry(stem + "ing").lemma != stem + "ing"
        )

    def _verb_share(self, base: str) -> float:
        """The share of a word's uses that are past or -ing forms: near 0.5 for a pure verb."""
        if base in self.lexicon.listed("verbs"):
            return 0.6
        stems = [base.removesuffix("e"), base + base[-1:]]
        past = sum(map(self._past, stems))
        # The lesser of the two counts most, since either alone may be an adjective or a noun.
        progressive = sum(self.frequency(stem + "ing") for stem in {*stems, base})
        inflected = min(past + progressive, 6 * min(past, progressive))
        plain = self.frequency(base) + self.frequency(base + "s")
        return min(0.9, max(0.001, inflected / (inflected + plain + 1e-8)))

    def _is_adverb(self, form: str) -> bool:
        return (
            form.endswith("ly")
            and len(form) > 4
            and self.frequency(form[:-1] + "ies") <= 0.01 * self.frequency(form)
        )

    def _is_adjective(self, form: str) -> bool:
        often = self.frequency(form)
        plural = self.frequency(form + "s") + self.frequency(form[:-1] + "ies") + self.frequency(form + "es")
        if plural > 0.04 * often or (form.endswith("s") and not form.endswith(("ous", "less"))):
            return False
        derived = (
            form + "ly",
            form + "ally",
            form[:-1] + "ily",
            form + "ness",
            *((form[:-1] + "iness", form[:-1] + "iest") if form.endswith("y") else ()),
            form.removesuffix("e") + "est",
        )
        return (form.endswith(ADJECTIVE_ENDINGS) and not form.endswith("ment") and len(form) > 5) or (
            sum(map(self.frequency, derived)) > 0.015 * often > 0
        )
