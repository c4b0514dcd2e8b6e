from itertools import accumulate, pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from earmark.timeline import Timeline, span
from earmark_asr.packing import SHARD_WINDOWS, WINDOW_MS, pack, shards


class Hum:
    """Steady audio, with lulls of 200 ms at the given times."""

    def __init__(self, *lulls_ms):
        self.lulls_ms = lulls_ms

    def read(self, start_ms, end_ms):
        level = np.ones(end_ms - start_ms, np.float32)
        for lull in self.lulls_ms:
            level[max(0, lull - start_ms) : max(0, lull + 200 - start_ms)] = 0
        return np.repeat(level, 16)


@given(st.lists(st.tuples(st.integers(1, 5000), st.integers(1, 70_000)), max_size=12))
def test_every_moment_of_speech_is_in_exactly_one_window(pauses_and_lengths):
    edges = list(accumulate(length for pair in pauses_and_lengths for length in pair))
    speech = list(map(span, edges[::2], edges[1::2]))

    windows = pack(speech, 0, span(0, max(edges, default=0)), Hum())

    pieces = [piece for window in windows for piece in window.pieces]
    assert all(before.end_ms <= after.start_ms for before, after in pairwise(pieces))
    assert all(not Timeline(pieces).gaps(phrase) for phrase in speech)
    assert Timeline(phrase for window in windows for phrase in window.speech).spans == speech
    assert all(window.duration_ms <= WINDOW_MS for window in windows)


def test_long_pauses_take_no_room():
    speech = [span(60_000 * n, 60_000 * n + 2000) for n in range(12)]
    assert len(pack(speech, 0, span(0, 720_000), Hum())) == 1


def test_windows_meet_in_the_longest_pause():
    speech = [span(0, 14_000), span(14_250, 20_000), span(21_000, 26_000), span(26_250, 40_000)]
    assert [len(window.speech) for window in pack(speech, 0, span(0, 40_000), Hum())] == [2, 2]


def test_speech_without_a_pause_is_cut_in_a_lull():
    first, _ = pack([span(0, 45_000)], 0, span(0, 45_000), Hum(23_000))
    assert 23_000 <= first.extent.end_ms <= 23_200


@given(st.integers(2, 60))
def test_two_workers_that_take_shards_in_turn_finish_together(count):
    parts, done = shards(list(range(count))), [0, 0]
    for part in parts:
        done[done.index(min(done))] += len(part)
    assert abs(done[0] - done[1]) <= 1
    assert max(map(len, parts)) <= SHARD_WINDOWS
    assert [window for part in parts for window in part] == list(range(count))
