"""Corrections and renamings, on the transcript they were made on and on one recognised anew."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from builders import make_transcript
from earmark.records.edits import Correction, Edits
from earmark.records.media import Media
from earmark.records.speakers import Speakers, Turn
from earmark.records.transcript import spell
from earmark.settings import NameSettings
from earmark.timeline import in_order
from earmark_publish import edit
from earmark_publish.naming import named

LINES = ["The fairy leaves at noon.", "Is it the rail way boat?", "Yes it is.", "Then I shall walk."]
TALK = make_transcript(LINES, ["S1", "S2", "S1", "S3"])


def edited(edits, transcript=TALK, speakers=None, **names):
    media = Media(method="test", duration_ms=60_000)
    return edit.run(media, transcript, speakers, edits, NameSettings(speaker_names=names))


def lines_after(edits, transcript=TALK):
    return edited(edits, transcript).revised["transcript"].segments


def correcting(number, text, edits=None, transcript=TALK):
    line = transcript.segments[number]
    correction = Correction(start_ms=line.start_ms, end_ms=line.end_ms, text=text)
    return (edits or Edits()).correcting(correction, transcript.segments)


def moved(transcript, by_ms):
    def later(part):
        return part.at(part.start_ms + by_ms, part.end_ms + by_ms)

    lines = [later(it).model_copy(update={"words": list(map(later, it.words))}) for it in transcript.segments]
    return transcript.model_copy(update={"segments": lines})


def test_words_that_stand_keep_their_times_and_are_no_longer_doubted():
    lines, old = lines_after(correcting(1, "Is it the railway boat?")), TALK.segments[1].words
    assert [line.text for line in lines] == [LINES[0], "Is it the railway boat?", *LINES[2:]]
    assert list(map(in_order, lines[1].words)) == [
        *map(in_order, old[:3]),
        (old[3].start_ms, old[4].end_ms),
        in_order(old[5]),
    ]
    assert {word.confidence for word in lines[1].words} == {None}
    assert (lines[0], lines[1].id) == (TALK.segments[0], "s1")


WORDS = st.sampled_from(["the", "The", "it", "is.", "boat?", "noon.", "—", "渡し船は", "हिन्दी", "a船b"])


@given(st.lists(st.tuples(st.integers(0, 3), st.lists(WORDS, max_size=12)), max_size=4), st.integers(0, 300))
def test_any_corrections_stay_in_their_spans_and_can_be_applied_twice(changes, drift_ms):
    edits, expected = Edits(), list(LINES)
    for number, words in changes:
        expected[number] = " ".join(words)
        edits = correcting(number, expected[number], edits)
    once = edited(edits, moved(TALK, drift_ms)).revised["transcript"]
    assert [line.text for line in once.segments] == list(filter(None, expected))
    for line in once.segments:
        starts, was = [word.start_ms for word in line.words], TALK.segments[int(line.id[1:])]
        assert starts == sorted(starts) and spell(line.words) == line.text
        assert line.text == was.text or was.start_ms <= line.start_ms <= line.end_ms <= was.end_ms
    if not drift_ms:
        assert edited(edits, once).revised["transcript"] == once
    assert edits.as_in(once) == edits or drift_ms


def test_a_correction_outlives_other_words_and_sentence_breaks():
    anew = make_transcript(["The ferry leaves.", "At noon is it the rail way boat?", *LINES[2:]])
    lines = lines_after(correcting(0, "The ferry sails at noon."), moved(anew, 60))
    assert [line.text for line in lines[:2]] == ["The ferry sails", "at noon. is it the rail way boat?"]


def test_a_part_of_a_line_can_be_corrected():
    words = TALK.segments[0].words
    part = Correction(start_ms=words[1].start_ms, end_ms=words[1].end_ms, text="ferry")
    assert lines_after(Edits(corrections=[part]))[0].text == "The ferry leaves at noon."


def test_a_line_that_the_recogniser_now_misses_is_put_back():
    anew = TALK.model_copy(update={"segments": [TALK.segments[0], *TALK.segments[2:]]})
    turns = [Turn(start_ms=it.start_ms, end_ms=it.end_ms, speaker=it.speaker) for it in TALK.segments]
    made = edited(correcting(1, "Which boat?"), anew, Speakers(method="test", turns=turns))
    line = made.revised["transcript"].segments[1]
    assert (line.text, line.speaker, in_order(line)) == ("Which boat?", "S2", in_order(TALK.segments[1]))


@pytest.mark.parametrize("number", [0, 1])
def test_of_two_lines_spoken_at_once_only_one_is_corrected(number):
    aside = moved(make_transcript(["Oh really?"], ["S2"]), 400).segments[0]
    talk = TALK.model_copy(update={"segments": [TALK.segments[0], aside]})
    edits = correcting(1 - number, "Other.", transcript=talk)
    edits = correcting(number, "This one.", edits, talk)
    assert [line.text for line in lines_after(edits, talk)] == [
        ["This one.", "Other."],
        ["Other.", "This one."],
    ][number]


def test_a_second_correction_of_a_line_leaves_nothing_of_the_first():
    first = correcting(0, "leaves at secret.")
    second = correcting(0, "Leaves at noon.", first, edited(first).revised["transcript"])
    assert "secret" not in second.model_dump_json()
    assert lines_after(second)[0].text == "Leaves at noon."


def test_a_correction_for_audio_that_is_gone_is_a_finding():
    made = edited(Edits(corrections=[Correction(start_ms=0, end_ms=900, channel=1, text="Hello.")]))
    assert made.revised["transcript"] == TALK
    assert [finding.kind for finding in made.findings] == ["edit_not_applied"]


def test_a_name_follows_the_voice_when_labels_change():
    edits = Edits().renaming("S2", "Ada", TALK.segments)
    anew = make_transcript(LINES, ["S2", "Guest", "S2", "Guest"])
    labels = ["S2", "S1", "S2", "S1"]
    turns = [
        Turn(start_ms=it.start_ms, end_ms=it.end_ms, speaker=s)
        for it, s in zip(anew.segments, labels, strict=True)
    ]
    revised = edited(edits, anew, Speakers(method="test", turns=turns), S1="Guest").revised
    assert [line.speaker for line in revised["transcript"].segments] == ["S2", "Ada", "S2", "Ada"]
    assert [turn.speaker for turn in revised["speakers"].turns] == ["S2", "Ada", "S2", "Ada"]


@given(st.lists(st.tuples(st.integers(0, 3), st.sampled_from(["S1", "S2", "S3", "Ada", "Bo"])), max_size=6))
def test_any_renamings_give_what_the_user_saw_and_can_be_applied_twice(changes):
    edits, shown = Edits(), TALK
    for number, name in changes:
        old = shown.segments[number].speaker
        expected = [name if line.speaker == old else line.speaker for line in shown.segments]
        edits = edits.renaming(old, name, shown.segments)
        shown = edited(edits).revised["transcript"]
        assert [line.speaker for line in shown.segments] == expected
        assert edited(edits, shown).revised["transcript"] == shown


def test_turns_take_the_names_of_a_users_own_transcript_and_then_an_edits():
    script = make_transcript(LINES, ["Host", "Guest", "Host", "Guest"])
    turns = [Turn(start_ms=it.start_ms, end_ms=it.end_ms, speaker=it.speaker) for it in TALK.segments]
    made = edited(
        Edits().renaming("Guest", "Ada", script.segments), script, Speakers(method="test", turns=turns)
    )
    shown = named(made.revised["speakers"].turns, made.revised["transcript"].segments, NameSettings())
    assert [turn.speaker for turn in shown] == ["Host", "Ada", "Host", "Ada"]
