import numpy as np
import pytest

from earmark_speakers import neural
from earmark_speakers.clustering import unit

ANY = range(1, 200)


def pieces(who, seed=0):
    """Vectors like the neural model's: voices a little alike, moods within each, and noise by length."""
    rng = np.random.default_rng(seed)
    voices, moods = unit(rng.normal(size=(2, 50, 192)))
    voices = unit(voices + 0.5 * moods[-1])
    seconds = rng.uniform(0.3, 3, len(who)).clip(max=1.6).astype(np.float32)
    noise = unit(rng.normal(size=(len(who), 192))) / np.sqrt(seconds)[:, None]
    return unit(voices[who] + 0.4 * moods[rng.integers(0, 5, len(who))] + noise), seconds


def found(who, counts=ANY):
    vectors, seconds = pieces(who)
    return (vectors @ neural.SPACE.speakers(vectors, seconds, counts).T).argmax(axis=1)


@pytest.mark.parametrize("length", [20, 5000])
def test_one_voice_stays_one_however_long_it_speaks(length):
    assert not found(np.zeros(length, int)).any()


def test_over_hours_a_voice_that_returns_has_its_label_and_a_brief_guest_has_their_own():
    who = np.repeat([0, 1, 2, 3, 2, 0], [200, 2000, 1200, 12, 1400, 200])
    labels = found(who)
    assert len(set(labels)) == len(set(zip(who, labels, strict=True))) == 4


def test_forty_voices_are_found():
    assert len(set(found(np.arange(1000) % 40))) == 40


def test_a_speaker_of_short_replies_alone_is_found_once_the_count_is_known():
    who = (np.arange(200) % 10 == 0).astype(int)
    vectors, seconds = pieces(who)
    voices = neural.SPACE.speakers(vectors, np.where(who, np.float32(0.5), seconds), range(2, 3))
    assert len(set(zip(who, (vectors @ voices.T).argmax(axis=1), strict=True))) == 2


def test_a_bound_joins_whole_voices():
    who = np.arange(300) % 3
    assert len(set(zip(who, labels := found(who, range(1, 3)), strict=True))) == 3
    assert len(set(labels)) == 2
