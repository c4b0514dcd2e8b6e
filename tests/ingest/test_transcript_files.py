import html

import pytest
from hypothesis import given
from hypothesis import strategies as st

from earmark.errors import InputError
from earmark.transcript_files import read_cues
from ingest.recordings import encode, kinds, run, talk

SRT = "1\n00:00:01,000 --> 00:00:02,500\nHyvää päivää,\nmitä kuuluu?\n\n"
SRT += "2\n00:00:03,000 --> 00:00:04,000\n1984\n"


def vtt(*texts):
    cues = (f"00:{n:02}.000 --> 00:{n + 1:02}.000\n{x}" for n, x in enumerate(texts))
    return "\n\n".join(["WEBVTT", *cues]).encode()


def said(data, suffix=".vtt"):
    return [(cue.speaker, cue.text) for cue in read_cues(data, suffix)]


@pytest.mark.parametrize(
    ("data", "suffix"),
    [
        *((SRT.encode(encoding), ".srt") for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")),
        *((SRT.replace("\n", ending).encode(), ".srt") for ending in ("\r\n", "\r", "\r\r\n", " \n")),
        (b"\n\n" + SRT.replace(",0", ".0").encode(), ".srt"),
        (SRT.replace("ä", "a\u0308").encode(), ".txt"),
    ],
)
def test_subrip_however_it_was_saved(data, suffix):
    cues = [(cue.start_ms, cue.end_ms, cue.text) for cue in read_cues(data, suffix)]
    assert cues == [(1000, 2500, "Hyvää päivää, mitä kuuluu?"), (3000, 4000, "1984")]


@pytest.mark.parametrize("rare", ["了雷抽剧", "😀", "½ °C", "ñ", "→", "™"])
@pytest.mark.parametrize("lines", [0, 30, 8000])
def test_a_rare_character_in_utf_8_is_kept(rare, lines):
    text = "The council met on Monday night.\n" * lines + f"The si{rare}gn is new."
    assert said(text.encode(), ".txt")[-1] == (None, f"The si{rare}gn is new.")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("¿Qué tal, señor? Mañana será otro día.", "cp1252"),
        ("Dzień dobry, proszę usiąść. Było miło.", "cp1250"),
        ("Привет, как дела у вас сегодня?", "cp1251"),
        ("今日は東京で会議があります。", "cp932"),
        ("Hyvää päivää, mitä kuuluu?", "utf-16-le"),
    ],
)
def test_older_encodings_are_read(text, encoding):
    assert said(vtt(text).decode().encode(encoding)) == [(None, text)]


def test_notes_styles_and_identifiers_are_not_speech():
    data = (
        b"WEBVTT - a talk\nKind: captions\n\nSTYLE\n::cue { color: red }\n\nintro\n"
        b"00:05.000 --> 00:06.000 align:start\nSecond.\n\nNOTE check this\n\n"
        b"b7-2\n00:01.000 --> 00:02.000\nFirst.\n"
    )
    assert said(data) == [(None, "First."), (None, "Second.")]


@pytest.mark.parametrize(
    ("written", "wanted"),
    [
        (r"{\an8}<i>Hello</i> <font color='red'>there</font>", "Hello there"),
        ("a &lt;b&gt; tag &amp; 2 < 3 > 1", "a <b> tag & 2 < 3 > 1"),
        ("[door\nslams] Who's there? (laughs)", "Who's there?"),
        ("(SIGHS DEEPLY) The BBC (and others) said ♪ la ♪", "The BBC (and others) said la"),
        ("<ruby>東京<rt>とうきょう</rt></ruby>です", "東京です"),
        ("\x1b[32mGreen\x1b[0m\xa0tea\u200b", "Green tea"),
        ("-5 degrees", "-5 degrees"),
    ],
)
def test_markup_and_sounds_are_removed_and_words_stay(written, wanted):
    assert said(vtt("[Music]", written, "(phone rings)")) == [(None, wanted)]


def test_voices_share_a_cue_by_their_lengths():
    cues = read_cues(vtt("<v.loud Ana &amp; Co>Yes</v> <v\xa0Bo>No, I do not</v>"), ".vtt")
    assert [(cue.speaker, cue.text, cue.end_ms) for cue in cues] == [
        ("Ana & Co", "Yes", 200),
        ("Bo", "No, I do not", 1000),
    ]


def test_dashes_mark_turns():
    assert said(vtt("- Coming?\n- Yes, in\na minute.")) == [(None, "Coming?"), (None, "Yes, in a minute.")]


def test_repeated_prefixes_are_speakers():
    data = b"Dr. Rao: Hello.\nAre you well?\nagent: At 10:30 I was.\n"
    data += b"The point is: no.\nDr. Rao:\nGood.\nagent: Bye."
    assert said(data, ".txt") == [
        ("Dr. Rao", "Hello."),
        ("Dr. Rao", "Are you well?"),
        ("agent", "At 10:30 I was."),
        ("agent", "The point is: no."),
        ("Dr. Rao", "Good."),
        ("agent", "Bye."),
    ]


def test_a_colon_in_prose_is_no_speaker():
    lines = ["We begin.", "Note: it is hot.", "So wait.", "Then stir.", "Note: it sets.", "Done."]
    assert said("\n".join(lines).encode(), ".txt") == [(None, line) for line in lines]


@pytest.mark.parametrize(
    "texts",
    [
        [" \nso<00:00.500><c> we</c>", "so we\n ", "so we\nwent on", "went on\n ", "went on\nand on"],
        ["so", "so we", "so we\nwent", "so we\nwent on", "went on\nand on"],
    ],
)
def test_rolling_captions_are_not_doubled(texts):
    assert " ".join(text for _, text in said(vtt(*texts))) == "so we went on and on"


def test_a_real_repetition_stays():
    assert [text for _, text in said(vtt("No.", "No.", "No. Never."))] == ["No.", "No.", "No. Never."]


@pytest.mark.parametrize(
    ("data", "suffix", "cause"),
    [
        (b"", ".txt", "empty"),
        (b"WEBVTT\n", ".vtt", "no words"),
        (b"Just some words.", ".srt", "does not begin"),
        (SRT.replace("03,000", "3").encode(), ".srt", "line 7"),
        (SRT.replace("00:00:04", "99:00:04").encode(), ".srt", "48 hours"),
        (bytes(range(256)), ".txt", "encoding"),
        (SRT.encode("utf-16")[:-1], ".srt", "damaged"),
        (b"a" * 32_000_001, ".txt", "32 MB"),
    ],
    ids=range(8),
)
def test_refusals_name_the_cause(files, data, suffix, cause):
    with pytest.raises(InputError, match=cause):
        run(files, data, suffix)


def test_plain_text_is_paced_and_says_so(files):
    media = run(files, b"One two.\n\nThree four five six.\n", ".txt", language="en-GB")
    assert [(cue.start_ms, cue.end_ms) for cue in media.cues] == [(0, 585), (585, 1950)]
    assert (media.duration_ms, media.language, kinds(media)) == (1950, "en", ["estimated_times"])


@pytest.mark.parametrize(
    ("text", "allowed", "language"),
    [
        ("Hello there.", None, "en"),
        ("Hola, ¿qué tal?", None, "es"),
        ("kiitos soitosta", None, "fi"),
        ("आप कैसे हैं", None, "hi"),
        ("Tere hommikust, kuidas teil täna läheb?", None, "et"),
        ("Obrigado pela ajuda", "en,es", "es"),
        ("12 34", None, "en"),
    ],
)
def test_language(files, text, allowed, language):
    assert run(files, text.encode(), ".txt", language=allowed).language == language


def test_a_script_beside_a_recording(files):
    recording = encode("wav", [talk(1, seconds=2)])
    media = run(files, recording, ".wav", script=(SRT.encode(), ".srt"))
    assert (media.duration_ms, len(media.channels), len(media.cues), media.language) == (2000, 1, 2, "fi")
    with pytest.raises(InputError, match="its transcript"):
        run(files, recording, ".wav", script=(b"", ".srt"))


WORDS = st.lists(st.text("abäñकि<>&'.", min_size=1, max_size=6), max_size=5).map(
    lambda words: " ".join(["so", *words])
)


@given(
    st.lists(st.tuples(st.sampled_from(["Ana", "B & B"]), WORDS.map("{} end".format)), min_size=1, max_size=3)
)
def test_escaped_text_comes_back_as_it_was(turns):
    assert said(vtt(*(f"<v {html.escape(who)}>{html.escape(text)}" for who, text in turns))) == turns


@given(st.lists(st.text("ab <v>/-:[]()\n0&;", max_size=30), max_size=6))
def test_any_cue_text_gives_tidy_cues_in_order(texts):
    try:
        cues = read_cues(vtt(*texts), ".vtt")
    except InputError:
        return
    assert all(cue.text and cue.text == " ".join(cue.text.split()) for cue in cues)
    assert [cue.start_ms for cue in cues] == sorted(cue.start_ms for cue in cues)


def test_a_name_in_another_letter_case_is_the_same_speaker():
    found = said(
        vtt("<v Ana De Armas>One.", "<v Ana de Armas>Two.", "<v Ben>Three.", "<v Ana de Armas>Four.")
    )
    assert [speaker for speaker, _ in found] == ["Ana de Armas", "Ana de Armas", "Ben", "Ana de Armas"]
