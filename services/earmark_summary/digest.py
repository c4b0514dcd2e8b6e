"""A recording's chapters and summary, by the built-in methods and then by a language model if one is set."""

import re
from collections.abc import Sequence

from earmark.language_model import language_model
from earmark.records.keywords import Keywords
from earmark.records.summary import Chapter, Digest, Summary, SummarySentence
from earmark.records.topics import Topic
from earmark.text import content_lemmas
from earmark.text.reading import Reading
from earmark_summary import SummarySettings, coverage, word_frequency
from earmark_summary.authoring import Author
from earmark_summary.candidates import LONG, candidates
from earmark_summary.fluency import starts_with
from earmark_summary.material import Material
from earmark_summary.overview import FEWEST_SUBJECTS, Subject, Subjects, naming
from earmark_summary.statements import courtesies
from earmark_summary.titles import ranked_titles
from earmark_summary.wording import wording

USUAL_WORDS, FEWEST_WORDS, MOST_WORDS = 100, 60, 200
WORDS_A_CHAPTER = 25
LONGEST_COURTESY, LONGEST_INTRODUCTION = 250, 450  # words in a chapter that only opens or closes
LONGEST_GIST = 45  # words
GIST_SHORTLIST = 12


def digest(material: Material, topics: list[Topic], keywords: Keywords, settings: SummarySettings) -> Digest:
    words = settings.summary_words or _usual_length(material, topics)
    chapters = _chapters(material, topics, keywords)
    sentences = _sentences(material, topics, chapters, keywords, settings.summary_method, words)
    built_in = Digest(method=settings.summary_method, chapters=chapters, summary=Summary.of(sentences))
    if (model := language_model(settings)) and material.statements:
        return Author(model, material, settings.llm_part_words).rewrite(built_in, topics, words)
    return built_in


def _usual_length(material: Material, topics: list[Topic]) -> int:
    wanted = max(USUAL_WORDS, WORDS_A_CHAPTER * (1 + sum(not topic.off_topic for topic in topics)))
    return max(FEWEST_WORDS, min(wanted, MOST_WORDS, material.length // 3))


def _sentences(
    material: Material,
    topics: list[Topic],
    chapters: list[Chapter],
    keywords: Keywords,
    method: str,
    words: int,
) -> list[SummarySentence]:
    if method == "coverage":
        sentences = coverage.summarise(material, topics, chapters, keywords, words)
    elif method == "word_frequency":
        sentences = material.best_that_fit(word_frequency.rank(material), words)
    else:
        from earmark_summary import pagerank

        sentences = material.best_that_fit(pagerank.rank(material), words)
    return sentences or material.best_that_fit(material.statements, words)


def _chapters(material: Material, topics: list[Topic], keywords: Keywords) -> list[Chapter]:
    taken: list[set[str]] = []

    def chapter(
        topic: Topic, phrases: list[str], courtesy: str | None, of_parts: Sequence[list[str]]
    ) -> Chapter:
        title = topic.label or courtesy or _title(material, topic, taken)
        taken.append(set(content_lemmas(title, material.language)) | set(re.findall(r"#?\d+", title)))
        parts = zip(topic.subtopics, of_parts, strict=True)
        return Chapter(
            start_ms=topic.start_ms,
            end_ms=topic.end_ms,
            title=title,
            keywords=phrases,
            summary=_gist(material, topic, title, phrases),
            off_topic=topic.off_topic,
            subtopics=[chapter(part, own, None, []) for part, own in parts],
        )

    return [
        chapter(topic, keywords.by_topic[n], _courtesy(material, topics, n), keywords.by_subtopic[n])
        for n, topic in enumerate(topics)
    ]


def _courtesy(material: Material, topics: list[Topic], n: int) -> str | None:
    """The title of a chapter that only welcomes, takes leave or chats."""
    said, forms = material.of(topics[n]), wording(material.language)
    place = "opening" if n == 0 else "closing" if n == len(topics) - 1 else "aside"
    length = sum(statement.length for statement in said)
    brief = length < material.length / 10
    polite = place != "aside" and length <= LONGEST_COURTESY and sum(it.is_pleasantry for it in said) >= 2
    if n == 0 and material.is_long and length <= LONGEST_INTRODUCTION:
        polite |= any(map(_greets, material.readings[: topics[n].stop]))
    return forms.get(place) if len(topics) > 1 and (topics[n].off_topic or (brief and polite)) else None


def _greets(reading: Reading) -> bool:
    phrases = courtesies(reading.segment.language)
    return any(starts_with(reading.tokens[at : at + 3], phrases) for at in range(len(reading.tokens)))


def _title(material: Material, topic: Topic, taken: list[set[str]]) -> str:
    said = material.of(topic)
    if titles := ranked_titles(material, said, taken):
        return titles[0]
    opening = material.readings[topic.first].text.split()
    return " ".join(opening[:6])[:60] + ("…" if len(opening) > 6 else "")


def _gist(material: Material, topic: Topic, title: str, phrases: list[str]) -> str:
    """The one statement that best stands for a topic, or else its keywords."""
    for each in candidates(material, topic, title, phrases, LONG)[:GIST_SHORTLIST]:
        if each.fit_to_print and material.cost(each.statement) <= LONGEST_GIST:
            return material.attributed(each.statement)
    about = Subjects(material)
    for text in phrases:
        about.add_first_new([Subject(text, topic)])
    form = wording(material.language)["gist"]
    return "".join(each.text for each in naming(material, form, about[:FEWEST_SUBJECTS], topic, LONGEST_GIST))
