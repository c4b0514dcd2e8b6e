"""The sentences of a summary that name subjects: the opening one, and the last for chapters not quoted."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from earmark.records.keywords import Keywords
from earmark.records.summary import SummarySentence
from earmark.records.topics import Topic
from earmark.text import content_lemmas
from earmark.text.tokens import count_words
from earmark.timeline import Span
from earmark_summary.material import Material
from earmark_summary.statements import capitalised
from earmark_summary.titles import ranked_subjects
from earmark_summary.wording import listing, wording

MAIN_KEYWORDS = 10
MOST_SUBJECTS, FEWEST_SUBJECTS, MOST_SPEAKERS = 6, 3, 4
WORDS_A_SUBJECT = 400  # spoken
SHORTEST_INTERVIEW = 300  # words
INTERVIEW_QUESTIONS, INTERVIEW_SHARE = 4, 0.3  # of what the interviewer says


class Subject(NamedTuple):
    text: str
    time: Span
    chapter: int | None = None


class Subjects(list[Subject]):
    """Subjects as running text has them. No two have a word in common."""

    def __init__(self, material: Material) -> None:
        self._material, self._taken = material, set[str]()

    def add_first_new(self, options: Iterable[Subject]) -> None:
        for option in options:
            lemmas = content_lemmas(option.text, self._material.language)
            if self._taken.isdisjoint(lemmas) and self._material.usage.is_subject(option.text):
                self._taken.update(lemmas)
                self.append(option._replace(text=self._material.usage.with_article(option.text)))
                return


def subjects(
    material: Material, topics: Sequence[Topic], ranked: Sequence[int], keywords: Keywords
) -> list[Subject]:
    """What the whole recording is about, then one subject for each of the `ranked` chapters.

    Where that makes few, the best keywords follow.
    """
    found = Subjects(material)
    people = {it.text.lower() for it in keywords.entities if it.kind == "person" and material.is_long}
    people |= {word for name in people for word in name.split()}
    recurring = [it for it in keywords.keywords if len(it.mentions) > 1 and it.text.lower() not in people]
    for best in recurring[:1]:
        spread = sum(any(topics[n].overlap_ms(mention) for mention in best.mentions) for n in ranked)
        if spread > len(ranked) / 2:
            found.add_first_new([Subject(best.text, material.statements[0].time.at(0, 0))])
    for n in ranked if len(ranked) > 1 else []:
        texts = [it for it in ranked_subjects(material, material.of(topics[n])) if it.lower() not in people]
        if material.is_long:
            # There a word alone, such as "table", says little, unless it is a main keyword.
            main = {it.text.lower() for it in recurring[:MAIN_KEYWORDS]}
            texts = [it for it in texts if " " in it or it.lower() in main]
        found.add_first_new(Subject(text, topics[n], n) for text in texts)
    wanted = min(MOST_SUBJECTS, max(FEWEST_SUBJECTS, material.length // WORDS_A_SUBJECT))
    for keyword in recurring:
        if len(found) < wanted:
            found.add_first_new([Subject(keyword.text, keyword.mentions[0])])
    if not found:
        found.add_first_new(Subject(keyword.text, keyword.mentions[0]) for keyword in keywords.keywords[:3])
    return found


def overview(material: Material, about: Sequence[Subject], words: int) -> list[SummarySentence]:
    """Who speaks and of what, timed at the first words."""
    return naming(material, _opening(material), about[:MOST_SUBJECTS], material.statements[0].time, words)


def naming(
    material: Material, form: str, about: Sequence[Subject], time: Span, words: int
) -> list[SummarySentence]:
    """A sentence of this form with as many of the subjects as fit, in the order in which they come up."""
    found: list[SummarySentence] = []
    for count in range(1, len(about) + 1):
        named = [subject.text for subject in sorted(about[:count], key=lambda subject: subject.time.start_ms)]
        text = form.replace("{subjects}", listing(named, material.language))
        if count_words(text) > words:
            break
        text = capitalised(text.replace(" de el ", " del ") if material.language == "es" else text)
        found = [SummarySentence(start_ms=time.start_ms, end_ms=time.end_ms, text=text)]
    return found


def _opening(material: Material) -> str:
    forms, voices = wording(material.language), material.words_by_speaker
    if len(voices) < 2:
        return forms["about"]
    if "interview" in forms and (pair := _interview(material)):
        asker, answerer = map(material.called, pair)
        return forms["interview"].format(asker=asker, answerer=answerer, subjects="{subjects}")
    main = dict(voices.most_common(MOST_SPEAKERS if len(voices) <= MOST_SPEAKERS else 2))
    names = [material.called(speaker) for speaker in voices if speaker in main]
    names += [forms["others"]] * (len(main) < len(voices))
    meets = len(voices) > 2 and material.lemma_counts["meet"] + material.lemma_counts["meeting"] >= 3
    form = forms["meeting" if meets and "meeting" in forms else "conversation"]
    return form.format(speakers=listing(names, material.language), subjects="{subjects}")


def _interview(material: Material) -> tuple[str, str] | None:
    """Who asks and who answers, if two speak and one asks nearly all questions. A call is no interview."""
    voices = list(material.words_by_speaker)
    if len(voices) != 2 or material.is_call or material.length < SHORTEST_INTERVIEW:
        return None
    asked = Counter(each.speaker for each in material.statements if each.is_question)
    asker, answerer = sorted(voices, key=lambda speaker: -asked[speaker])
    said = sum(each.speaker == asker for each in material.statements)
    enough = asked[asker] >= max(INTERVIEW_QUESTIONS, INTERVIEW_SHARE * said, 4 * asked[answerer])
    return (asker, answerer) if enough else None
