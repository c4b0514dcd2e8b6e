import re
from itertools import pairwise

import numpy as np
import pytest
from pydantic import ValidationError

from builders import make_transcript
from earmark.embedding_settings import DEFAULT_EMBEDDING_MODEL
from earmark.models.embedding import embedder
from earmark.records.sounds import Sound, Sounds
from earmark_topics.breaks import break_log_odds
from earmark_topics.outline import outline
from earmark_topics.partition import chapter_boundaries
from earmark_topics.settings import TopicSettings

LANGUAGES = ["en", "es", "fi", "hi"]


def starts(made):
    return [topic.first for topic in made.topics]


def with_gap(transcript, before, gap_ms):
    later = [s.at(s.start_ms + gap_ms, s.end_ms + gap_ms) for s in transcript.segments[before:]]
    return transcript.model_copy(update={"segments": transcript.segments[:before] + later})


@pytest.mark.parametrize("language", LANGUAGES)
def test_different_subjects_are_parted(divide, talks, language):
    assert starts(divide(make_transcript(talks[language][0], language=language))) == [0, 6, 12, 18]


@pytest.mark.parametrize("language", LANGUAGES)
def test_one_subject_stays_whole(divide, talks, language):
    assert starts(divide(make_transcript(talks[language][1], language=language))) == [0]


@pytest.mark.parametrize("language", LANGUAGES)
def test_unpunctuated_text_cut_anywhere(divide, talks, language):
    sentences = [re.sub(r"[.,।]", "", sentence.lower()).split() for sentence in talks[language][0]]
    words = [word for sentence in sentences for word in sentence]
    size = len(words) // 19
    pieces = [" ".join(words[n : n + size]) for n in range(0, len(words), size)]
    wanted = [sum(map(len, sentences[:n])) / size for n in (0, 6, 12, 18)]
    assert starts(divide(make_transcript(pieces, language=language))) == pytest.approx(wanted, abs=1.5)


def test_vectors_of_another_model_still_part_subjects(talks):
    segments = make_transcript(talks["en"][0]).segments
    vectors = embedder(DEFAULT_EMBEDDING_MODEL).embed(talks["en"][0])[:, :200] + 0.1
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    assert starts(outline(segments, vectors, "another", None, TopicSettings())) == [0, 6, 12, 18]


@pytest.mark.parametrize("method", ["fusion", "texttiling", "crf"])
@pytest.mark.parametrize(
    "sentences", [[], ["Hello."], ["..."] * 9, ["Yes."] * 200, ["你好世界，今天天气很好。"] * 30]
)
def test_scant_input_is_one_chapter_or_none(divide, method, sentences):
    made = divide(make_transcript(sentences, language="und"), chapter_method=method)
    assert [(t.first, t.stop, t.off_topic) for t in made.topics] == [(0, len(sentences), False)] * bool(
        sentences
    )


def test_texttiling_parts_different_vocabularies(divide, talks):
    changing, steady = talks["en"]
    made = divide(
        make_transcript(steady + changing[6:12] * 3), chapter_method="texttiling", chapter_detail=0.5
    )
    assert any(abs(start - len(steady)) <= 1 for start in starts(made))
    assert len(made.topics) <= 3


def test_detail_scales_the_number_of_chapters(divide, talks):
    transcript = make_transcript(talks["en"][0] + talks["en"][1])
    coarse, usual, fine = (len(divide(transcript, chapter_detail=detail).topics) for detail in (0.4, 1, 1.4))
    assert (coarse, usual, fine) == (2, 5, 7)


def test_a_long_chapter_has_subtopics_that_cover_it(divide, talks):
    changing, steady = talks["en"]
    (whole,) = divide(make_transcript((changing + steady) * 2), chapter_detail=0.1).topics
    parts = whole.subtopics
    assert (parts[0].first, parts[-1].stop) == (0, whole.stop)
    assert all(a.stop == b.first for a, b in pairwise(parts))
    assert {part.first % 40 for part in parts} <= {0, 6, 12, 18, 24}


def test_an_advertisement_is_off_topic(divide, talks):
    advertisement = [
        "This episode is brought to you by Dreamwell, the mattress that arrives in a box.",
        "Their mattresses come with a free trial of a hundred nights.",
        "I have slept on one for a year and my back has never felt better.",
        "Use the promo code SLEEP for twenty percent off your first mattress.",
    ]
    made = divide(make_transcript(talks["en"][0][:12] + advertisement + talks["en"][0][12:]))
    assert [(topic.first, topic.stop) for topic in made.topics if topic.off_topic] == [(12, 16)]


def test_music_between_sentences_draws_the_boundary(divide, talks):
    plain = make_transcript(talks["en"][1])
    assert starts(divide(plain, chapter_detail=2)) != [0, 11]
    at = plain.segments[11].start_ms
    sounds = Sounds(method="test", sounds=[Sound(label="music", start_ms=at, end_ms=at + 6000)], speech=[])
    assert starts(divide(with_gap(plain, 11, 6000), sounds, chapter_detail=2)) == [0, 11]


def test_only_an_unusual_pause_counts(talks):
    even = make_transcript(talks["en"][1])
    added = break_log_odds(with_gap(even, 5, 4000).segments, None)
    assert added[5] > 1.5
    assert (np.delete(added, 5) < 0).all()
    for n in range(1, len(even.segments)):
        even = with_gap(even, n, 4000)
    assert not break_log_odds(even.segments, None).any()


def test_chapters_do_not_overlap_when_people_do(divide, talks):
    transcript = make_transcript(talks["en"][0])
    longer = [segment.at(segment.start_ms, segment.end_ms + 900) for segment in transcript.segments]
    made = divide(transcript.model_copy(update={"segments": longer}))
    assert len(made.topics) > 1
    assert all(a.end_ms <= b.start_ms for a, b in pairwise(made.topics))


@pytest.mark.parametrize(
    "wrong", [{"chapter_method": "labels"}, {"chapter_crf": "x.npz"}, {"chapter_threshold": 2}]
)
def test_settings_that_would_not_work_are_refused(wrong):
    with pytest.raises(ValidationError, match=next(iter(wrong))):
        TopicSettings(**wrong)


def test_a_lopsided_division_is_evened_out():
    offsets = 10 * np.arange(121)
    chances = np.full(120, 0.002)
    chances[[50, 104, 112]] = 0.08, 0.7, 0.25
    assert chapter_boundaries(chances, offsets) == [50, 104]
    chances[[104, 112]] = 0.002
    assert chapter_boundaries(chances, offsets) == []
