import numpy as np
import pytest
from av.stream import Disposition
from pytest import approx

from earmark.errors import InputError
from ingest.recordings import during, encode, gain, heard, hiss, kinds, run, talk, tone

AGENT, CALLER = talk(1, (0, 3), (6, 9)), talk(2, (3.5, 5.5), (9.5, 12))
SAID, DUB = talk(3), talk(4)
MUSIC = tone(220) * (1 + 0.8 * np.sin(np.arange(len(SAID)) / 2000)) + tone(330) / 4
SILENCE = np.zeros_like(SAID)


@pytest.fixture
def streams(files):
    def ingested(*tracks, tags=(), **settings):
        return heard(files, run(files, encode("matroska", *tracks, tags=tags), ".mka", **settings))

    return ingested


def gains(streams, *voices):
    return np.array([[gain(voice, stream) for voice in voices] for stream in streams])


def test_digital_silence_is_a_valid_recording(streams):
    [stream] = streams([SILENCE, SILENCE], [SILENCE])
    assert len(stream) == len(SILENCE)
    assert not stream.any()


@pytest.mark.parametrize(
    "other", [SAID, -SAID, SILENCE, hiss(1), tone(1000)], ids=["copy", "inverse", "silent", "hiss", "tone"]
)
def test_a_channel_that_adds_nothing_changes_nothing(streams, other):
    [stream] = streams([other, SAID])
    assert np.abs(np.abs(stream) - np.abs(SAID)).max() < 1e-3


def test_polarity_that_turns_midway(files):
    turned = np.concatenate([during(SAID, 0, 6), -during(SAID, 6, 12)])
    media = run(files, encode("wav", [SAID, turned]), ".wav")
    assert gains(heard(files, media), SAID) == approx(np.ones((1, 1)), abs=0.02)
    assert kinds(media) == ["channels", "polarity"]


def test_ordinary_stereo_is_one_stream(streams):
    [stream] = streams([AGENT + CALLER / 3 + MUSIC / 9, CALLER + AGENT / 3 - MUSIC / 20])
    assert gain(AGENT, stream) == approx(gain(CALLER, stream), abs=0.03)


@pytest.mark.parametrize("caller_gain", [1, 0.03])
def test_call_legs_stay_apart_left_first_at_their_own_levels(streams, caller_gain):
    got = streams([AGENT + hiss(1), CALLER * caller_gain + hiss(2)])
    assert gains(got, AGENT, CALLER * caller_gain) == approx(np.eye(2), abs=0.01)


def test_a_caller_who_says_one_word(streams):
    word = talk(2, (4, 4.4))
    assert gains(streams([AGENT, word + hiss(1)]), AGENT, word) == approx(np.eye(2), abs=0.01)


def test_line_echo_is_muted_and_an_interruption_is_kept(streams):
    caller = CALLER + talk(5, (7, 8))
    left, right = streams([AGENT + hiss(1), caller + np.roll(AGENT, 4000) / 12 + hiss(2)])
    assert np.abs(during(right, 0.3, 3)).max() < 1e-3
    assert (gain(AGENT, left), gain(caller, right)) == approx((1, 1), abs=0.01)


def test_an_announcement_on_both_legs_is_heard_once(streams):
    notice, agent = talk(6, (0, 1.5)), talk(1, (2, 3), (6, 9))
    got = streams([notice + agent, notice + CALLER])
    assert gains(got, notice, agent, CALLER) == approx(np.array([[1, 1, 0], [0, 0, 1]]), abs=0.02)


@pytest.mark.parametrize("leak", [0.5, 0.2, 0.03])
@pytest.mark.parametrize("own_tracks", [False, True])
def test_with_bleeding_microphones_each_talker_is_in_one_stream(streams, leak, own_tracks):
    left, right = AGENT + leak * np.roll(CALLER, 90) + hiss(1), CALLER + leak * np.roll(AGENT, 70) + hiss(2)
    got = streams([left], [right]) if own_tracks else streams([left, right])
    for start_s, end_s in (0.5, 2.5), (4, 5):
        *others, loudest = sorted(during(stream, start_s, end_s).std() for stream in got)
        assert loudest > 0.03
        assert all(other < 5e-4 for other in others)


def test_surround_favours_the_centre_and_keeps_a_voice_elsewhere(files):
    data = encode("wav", [MUSIC, MUSIC, AGENT, SILENCE, CALLER, SILENCE])
    [[centre, rear]] = gains(heard(files, run(files, data, ".wav")), AGENT, CALLER)
    assert centre > 0.6
    assert rear / centre == approx(0.35, abs=0.03)


def test_more_channels_than_any_layout(streams):
    got = streams([SILENCE] * 9 + [AGENT, SILENCE, CALLER])
    assert gains(got, AGENT, CALLER) == approx(np.eye(2), abs=0.01)


def test_broadcast_multi_mono(files):
    line_up = np.concatenate([tone(1000, 4), SILENCE[: 8 * 16_000]])
    tracks = [SAID + MUSIC / 4], [SAID + MUSIC / 5], [MUSIC], [line_up]
    media = run(files, encode("mxf", *tracks, codec="pcm_s24le", rate=48_000, picture_s=12), ".mxf")
    [stream] = heard(files, media)
    assert gain(SAID, stream) == approx(1, abs=0.03)
    assert media.findings[0].message.startswith("Read tracks 1 and 2. Track 3 sounds at the same time")


@pytest.mark.parametrize("first", [SILENCE, hiss(1), MUSIC], ids=["silence", "hiss", "music"])
def test_the_track_with_speech_is_found(streams, first):
    [stream] = streams([first, first], [SAID])
    assert np.abs(stream - SAID).max() < 1e-4


def test_call_legs_in_tracks_of_their_own(streams):
    assert gains(streams([AGENT], [CALLER]), AGENT, CALLER) == approx(np.eye(2), abs=0.01)


@pytest.mark.parametrize(
    ("tags", "settings", "wanted"),
    [
        ((), {}, SAID),
        (("eng", "spa"), {}, SAID),
        (("eng", "spa"), {"language": "es"}, DUB),
        (("und", "ger"), {"language": "de-AT"}, DUB),
        ((Disposition(0), Disposition.default), {}, DUB),
        ((Disposition.comment,), {}, DUB),
        ((), {"audio_tracks": 2}, DUB),
    ],
)
def test_one_of_two_languages_is_read(streams, tags, settings, wanted):
    [stream] = streams([SAID], [DUB], tags=tags, **settings)
    assert gain(wanted, stream) == approx(1, abs=0.01)


@pytest.mark.parametrize(
    ("asked", "wanted"),
    [("2", [[0, 1]]), ("2,1", [[0, 1], [1, 0]]), ("1-2", [[0.5, -0.5]]), ("split", [[1, 0], [0, 1]])],
)
def test_channels_can_be_chosen(streams, asked, wanted):
    assert gains(streams([AGENT, CALLER], audio_channels=asked), AGENT, CALLER) == approx(
        np.array(wanted), abs=0.01
    )


def test_legs_can_be_mixed_and_copies_split(streams):
    assert gains(streams([AGENT, CALLER], audio_channels="mix"), AGENT, CALLER).min() > 0.6
    assert gains(streams([SAID, SAID], audio_channels="split"), SAID) == approx(np.ones((2, 1)), abs=0.01)


def test_a_respoken_track_is_transcribed_for_the_programme(files):
    media = run(files, encode("matroska", [SAID], [DUB, DUB]), ".mka", respoken_track=2)
    programme = media.model_copy(update={"respoken": None})
    assert gain(DUB, *heard(files, media)) == approx(1, abs=0.01)
    assert gain(SAID, *heard(files, programme)) == approx(1, abs=0.01)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"audio_tracks": "2"}, "track 2"),
        ({"audio_channels": "1,3"}, "channel 3"),
        ({"respoken_track": 1}, "only"),
    ],
)
def test_settings_that_do_not_fit_the_file(streams, settings, cause):
    with pytest.raises(InputError, match=cause):
        streams([AGENT, CALLER], **settings)


@pytest.mark.parametrize(
    ("tracks", "side"),
    [
        ([[SILENCE, CALLER]], "right"),
        ([[AGENT, hiss(1)]], "left"),
        ([[hiss(1)], [CALLER]], "right"),
        ([[AGENT, CALLER]], None),
        ([[SAID, SAID]], None),
        ([[SAID]], None),
    ],
)
def test_the_side_of_a_lone_call_leg_is_known(files, tracks, side):
    assert run(files, encode("matroska", *tracks), ".mka").only_side == side


def test_call_legs_that_bleed_stay_apart_in_the_call_profile_only(streams):
    legs = [AGENT + CALLER / 5 + hiss(1), CALLER + AGENT / 5 + hiss(2)]
    assert len(streams(legs)) == 1
    assert gains(streams(legs, profile="call"), AGENT, CALLER) == approx(np.eye(2), abs=0.02)
    assert len(streams([SAID, SAID / 2], profile="call")) == 1
