import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import dct

from earmark import acoustics
from earmark.best_path import best_path
from earmark.metrics.sounds import Detection, clip_recalls, detection
from earmark.models.runtime import session
from earmark.records.sounds import Sound
from earmark.timeline import span
from earmark_sounds import hmm, voice
from earmark_sounds.clip import TICK, Clip


def test_the_rebuilt_voice_detector_agrees_with_the_original(make):
    clip = Clip(np.concatenate([make.quiet(1), make.speech(), make.music(2)]))
    ticks = sliding_window_view(np.pad(clip.samples, (64, 0)), 64 + TICK)[::TICK].copy()
    state = np.zeros((1, 1, voice.HIDDEN), np.float32)
    expected = session(voice.weights_file()).run(None, {"input": ticks, "h": state, "c": state})[0]
    odds, _ = voice.run(clip, np.ones(len(ticks), np.float32))
    assert np.ptp(expected) > 0.9
    assert 1 / (1 + np.exp(-odds)) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("hz", [70, 123.4, 220, 440])
def test_pitch_is_found_without_its_fundamental(make, hz):
    found, ratio = acoustics.pitch(make.tone(0.5, 2 * hz, 3 * hz, 4 * hz))
    assert found[5:-5] == pytest.approx(hz, rel=0.01)
    assert ratio[5:-5].min() > 0.85


def test_noise_and_silence_have_no_pitch(make):
    found, _ = acoustics.pitch(np.pad(make.noise(1), (0, 8000)))
    assert not found.any()


def test_frame_measures_of_a_tone(make):
    tone = make.tone(1, 1000)
    spectrum = acoustics.power_spectrum(tone)
    assert spectrum[50].argmax() * 16_000 / 512 == 1000
    assert [spectrum[50].sum(), acoustics.energy(tone)[50]] == pytest.approx([0.05**2] * 2, rel=0.01)
    assert acoustics.zero_crossings(tone)[50] == pytest.approx(2000 / 16_000, abs=0.005)


def test_a_frame_is_centred_on_its_ten_milliseconds():
    click = np.zeros(1600, np.float32)
    click[4 * 160 + 80] = 1
    power = acoustics.power_spectrum(click).sum(axis=1)
    assert (len(power), power.argmax()) == (10, 4)
    assert power[3] == pytest.approx(power[5])


def test_mfcc_is_the_cosine_transform(make):
    levels = acoustics.log_mel(make.speech())
    assert acoustics.mfcc(levels) == pytest.approx(dct(levels, norm="ortho")[:, :13], abs=1e-2)


def test_low_energy_ratio_counts_the_quiet_frames():
    energies = np.tile(np.float32([1, 1, 1, 0]), 100)
    assert acoustics.low_energy_ratio(energies)[200] == pytest.approx(0.25)


@given(st.lists(st.tuples(*[st.integers(0, 9)] * 4), min_size=1, max_size=5))
def test_no_path_beats_the_best_path(rows):
    scores, costs = np.float32(rows)[:, :3], np.float32(rows)[:, 3]

    def total(path):
        return scores[np.arange(len(path)), path].sum() - costs[1:] @ (np.diff(path) != 0)

    every = itertools.product(range(3), repeat=len(rows))
    assert total(best_path(scores, costs)) == max(map(total, every))


def test_a_left_to_right_model_learns_the_order_of_its_states():
    random = np.random.default_rng(0)
    rising = np.float32(np.repeat([-5, 0, 5], 10)[:, None, None] + random.standard_normal((30, 40, 2)))
    model = hmm.fit("clapping", rising, random)
    forwards, backwards = model.likelihoods(rising[:, 0], np.column_stack([range(30), range(29, -1, -1)]))
    assert not np.tril(model.moves, -1).any()
    assert forwards > backwards + 20


def test_silence_wins_a_clip_only_by_filling_it():
    def sound(start_ms, end_ms, label):
        return Sound(start_ms=start_ms, end_ms=end_ms, label=label)

    clips = [sound(0, 1000, "clapping"), sound(1000, 2000, "clapping"), sound(2000, 3000, "silence")]
    found = [sound(0, 850, "silence"), sound(850, 1050, "clapping"), sound(1050, 3000, "silence")]
    assert clip_recalls(clips, found) == {"silence": 1, "clapping": 0.5}


def test_speech_found_within_the_collar_is_not_false():
    counted = detection([span(1000, 2000)], [span(1200, 2400)], span(0, 3000))
    assert counted == Detection(speech_ms=1000, found_ms=800, other_ms=1500, false_ms=150)
