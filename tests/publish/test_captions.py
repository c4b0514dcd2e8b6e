from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from builders import make_transcript, make_words
from earmark.records.index import Index, Recording
from earmark.records.sounds import Sound
from earmark.records.transcript import Segment, Word, spell
from earmark.scripts import width
from earmark.timeline import in_order
from earmark_publish.captions import make_captions
from earmark_publish.captions.timing import LEAD_MS, too_fast
from earmark_publish.settings import CaptionSettings

DEFAULTS = CaptionSettings()


def sentence(words, speaker="S1", channel=0, language="en"):
    return Segment(
        id="s",
        start_ms=words[0].start_ms,
        end_ms=words[-1].end_ms,
        speaker=speaker,
        channel=channel,
        language=language,
        text=spell(words),
        words=words,
    )


def paced(texts, word_ms, start_ms=0, attached=False):
    times = range(start_ms, start_ms + word_ms * len(texts), word_ms)
    return [Word(text=t, start_ms=ms, end_ms=ms + word_ms, attached=attached) for t, ms in zip(texts, times)]  # noqa: B905


def captions_of(segments, limits=DEFAULTS, sounds=(), language="en", duration_ms=10**8):
    recording = Recording(id="r", name="r", revision=1, duration_ms=duration_ms, language=language)
    index = Index(recording=recording, segments=sorted(segments, key=in_order), sounds=sounds)
    return make_captions(index, limits)


def texts(captions):
    return [[line.text for line in caption.lines] for caption in captions]


@st.composite
def conversations(draw, text, word_ms, channels):
    """Each channel has its own clock, so their speakers overlap."""
    segments = []
    for channel in range(draw(st.integers(1, channels))):
        now = 0
        for _ in range(draw(st.integers(0, 5))):
            words, attached = [], draw(st.booleans())
            for _ in range(draw(st.integers(1, 25))):
                start = now + draw(st.sampled_from([0, 0, 0, 0, 0, 200, 900, 9000]))
                now = start + draw(word_ms)
                words.append(Word(text=draw(text), start_ms=start, end_ms=now, attached=attached))
            segments.append(sentence(words, f"{channel}{draw(st.sampled_from('ab'))}", channel))
    return segments


any_talk = conversations(
    st.text("abZ9,.語。\u093f", min_size=1, max_size=8)
    | st.sampled_from(["the", "and", "x" * 130, "語" * 50]),
    st.sampled_from([0, 1, 40, 250, 250, 600, 12_000]),
    channels=3,
)
any_limits = st.builds(
    CaptionSettings,
    caption_line_length=st.sampled_from([16, 32, 42]),
    caption_lines=st.integers(1, 3),
    caption_min_ms=st.sampled_from([100, 834, 2000]),
    caption_max_ms=st.sampled_from([2000, 7000]),
)


@given(any_talk, any_limits)
def test_every_cue_keeps_the_limits_whatever_is_said(segments, limits):
    captions = captions_of(segments, limits)
    for caption in captions:
        assert 1 <= len(caption.lines) <= limits.caption_lines
        assert all(0 < width(line.text) <= limits.caption_line_length for line in caption.lines)
        assert limits.caption_min_ms <= caption.duration_ms <= limits.caption_max_ms
    assert all(earlier.end_ms <= later.start_ms for earlier, later in pairwise(captions))


@given(any_talk, any_limits)
def test_each_speakers_text_appears_once_and_in_order(segments, limits):
    lines = [line for caption in captions_of(segments, limits) for line in caption.lines]
    for speaker in {segment.speaker for segment in segments}:
        shown = "".join(line.text.removeprefix("- ") for line in lines if line.speaker == speaker)
        said = "".join(s.text for s in sorted(segments, key=in_order) if s.speaker == speaker)
        assert shown.replace(" ", "") == said.replace(" ", "")


@given(conversations(st.text("abc", min_size=1, max_size=7), st.integers(280, 600), channels=1))
def test_at_an_ordinary_pace_a_cue_appears_with_its_first_word(segments):
    starts = [word.start_ms for segment in segments for word in segment.words for _ in word.text]
    letters = 0
    for caption in captions_of(segments):
        assert -LEAD_MS <= caption.start_ms - starts[letters] <= DEFAULTS.caption_min_ms
        letters += sum(character.isalpha() for line in caption.lines for character in line.text)


def test_breaks_fall_between_phrases():
    said = (
        "When the ferry finally reached the island, the keeper of the lighthouse "
        "walked down to the pier and helped us with the luggage."
    )
    assert texts(captions_of([sentence(make_words(said))])) == [
        ["When the ferry finally reached the island,"],
        ["the keeper of the lighthouse", "walked down to the pier"],
        ["and helped us with the luggage."],
    ]


def test_unpunctuated_speech_breaks_at_its_pause():
    before = "we counted every boat along both quays yesterday morning"
    after = "nobody had seen so many there since last summer"
    captions = captions_of([sentence(make_words(before) + make_words(after, 4000))])
    assert [" ".join(lines) for lines in texts(captions)] == [before, after]


def test_a_new_speaker_starts_a_new_cue():
    transcript = make_transcript(["Is it far?", "About an hour."], ["S1", "S2"])
    assert texts(captions_of(transcript.segments)) == [["Is it far?"], ["About an hour."]]


def test_a_reply_too_brief_for_a_cue_gets_a_line():
    transcript = make_transcript(
        ["Is it very far?", "No.", "Then we can walk there before it gets dark."], "ABA"
    )
    assert texts(captions_of(transcript.segments))[0] == ["- Is it very far?", "- No."]


def test_two_channels_at_once_are_both_on_screen_while_spoken():
    left = sentence(
        make_words("I have been waiting for this parcel since the first week of March."), "caller", 1
    )
    right = sentence(make_words("I am sorry.", 1500), "agent", 0)
    captions = captions_of([left, right])
    (shared,) = [caption for caption in captions if any(line.speaker == "agent" for line in caption.lines)]
    assert {line.speaker for line in shared.lines} == {"agent", "caller"}
    assert shared.overlap_ms(right) > 0.9 * right.duration_ms


def test_three_voices_at_once_do_not_push_captions_late():
    voices = [sentence(paced(["word"] * 300, 400, 50 * n), f"S{n}", n) for n in range(3)]
    assert captions_of(voices)[-1].end_ms < voices[-1].end_ms + 3000


def test_chinese_has_no_spaces_half_the_characters_and_no_line_opening_with_punctuation():
    said = "今天我们来到港口，这里的渡轮已经运行了一百多年，很多居民每天都坐渡轮去对岸的城市上班。"
    captions = captions_of([sentence(paced(said, 200, attached=True), language="zh")])
    lines = [line for lines in texts(captions) for line in lines]
    assert lines == [
        "今天我们来到港口，",
        "这里的渡轮已经运行了一百多年，",
        "很多居民每天都坐渡轮去对岸的城市上班。",
    ]


def test_a_last_short_word_is_shown_early_rather_than_past_the_end():
    (caption,) = captions_of([sentence(paced(["Bye."], 600, 4400))], duration_ms=5000)
    assert in_order(caption) == (5000 - DEFAULTS.caption_min_ms, 5000)


def test_sounds_get_one_cue_each_clear_of_speech_in_the_recordings_language():
    edges = [(0, "music"), (30_000, "silence"), (30_500, "music"), (40_000, "speech"), (41_110, "applause")]
    edges += [(45_000, "constant_noise"), (50_000, "laughing"), (50_300, "silence"), (60_000, None)]
    sounds = [Sound(start_ms=start, end_ms=end, label=label) for (start, label), (end, _) in pairwise(edges)]
    music, speech, applause = captions = captions_of(
        [sentence(make_words("Buenas noches, Madrid.", 40_000))], sounds=sounds, language="es"
    )
    assert texts(captions) == [["[música]"], ["Buenas noches, Madrid."], ["[aplausos]"]]
    assert in_order(music) == (0, 7000)
    assert in_order(applause) == (speech.end_ms, 45_000)


def test_only_the_stretch_that_outruns_a_reader_is_a_finding():
    calm = sentence(paced(["steady"] * 40, 500))
    rushed = sentence(paced(["faster"] * 60, 200, 30_000))
    captions = captions_of([calm, rushed])
    (finding,) = too_fast(captions, DEFAULTS)
    assert finding.start_ms == 30_000
    assert 39_000 < finding.end_ms < 44_000
    assert not too_fast(captions, CaptionSettings(caption_reading_rate=45))


def test_limits_that_contradict_each_other_are_refused():
    with pytest.raises(ValidationError, match="caption_max_ms is less"):
        CaptionSettings(caption_min_ms=3000, caption_max_ms=2000)
