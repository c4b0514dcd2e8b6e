"""From the network's scores to one label a step. The thresholds are heuristics."""

import numpy as np

from earmark.audio import Floats
from earmark.best_path import best_path
from earmark.records.sounds import SoundLabel
from earmark_sounds.clip import CODE, STEP_MS, TICKS_PER_STEP, Codes, Mask, moving_max, runs
from earmark_sounds.track import Track

KINDS_OF: dict[SoundLabel, tuple[str, ...]] = {
    "speech": ("speech", "speech_over_music"),
    "music": ("music", "singing"),
    "variable_noise": ("noise",),  # until it proves steady
    "applause": ("applause",),
    "clapping": ("clapping",),
    "laughing": ("laughing",),
    "whistling": ("whistling",),
    "tone": ("tone",),
}
DOUBT = 0.01  # added to every probability, so that no one step can force a label
SILENCE_DB = -50
UNDER_SPEECH_DB = 20  # In a faint recording, silence starts this far under the speech.
BREAK = 750 // STEP_MS + 1  # A silence this long parts two sounds,
PAUSE = 1300 // STEP_MS  # but up to this long between two of a kind it belongs to them.
RING = 2  # steps of silence that are taken for a sound dying away
VOICE_REACH = 500 // STEP_MS  # Speech is labelled no further than this from a voice.
SWITCH_COST, BREAK_COST = 14.0, 1.0  # in log probability: of a change of label, and of one in a silence
MUSIC_SWITCH_COST, MUSIC_PRIOR = 25.0, -0.5
STEADY_DB = 9  # the range of a constant noise, from the 5th to the 95th percentile
STEADY_PIECE, SHORTEST_STEADY = 5000 // STEP_MS, 2000 // STEP_MS


def decide(track: Track, voiced: Mask) -> Codes:
    levels = track.step_db
    spoken = np.asarray(voiced.reshape(-1, TICKS_PER_STEP).any(axis=1))
    audible = (levels > _silence_db(levels, spoken)) | spoken
    breaks = [(a, b) for a, b in runs(~audible) if b - a >= BREAK or a == 0 or b == len(levels)]

    scores = np.log(np.column_stack([track.chance(*kinds) for kinds in KINDS_OF.values()]) + DOUBT)
    scores[~moving_max(spoken, VOICE_REACH), 0] = 2 * np.log(DOUBT)
    # The tail of a sound says less about it than its loud part does.
    weights = audible * np.clip(1.5 + (levels - moving_max(levels, 8)) / 20, 0.1, 1)
    costs = np.full(len(levels), SWITCH_COST, np.float32)
    costs[[(start + end) // 2 for start, end in breaks]] = BREAK_COST
    labels = np.array([CODE[label] for label in KINDS_OF])[best_path(scores * weights[:, None], costs)]

    for start, end in breaks:
        labels[start:end] = CODE["silence"]
    for start, end in runs(labels == CODE["variable_noise"]):
        for piece in np.array_split(np.arange(start, end), max(1, round((end - start) / STEADY_PIECE))):
            if is_steady(levels[piece]):
                labels[piece] = CODE["constant_noise"]
    for start, end in breaks:
        if start and end < len(labels) and end - start <= PAUSE and labels[start - 1] == labels[end]:
            labels[start:end] = labels[end]
        elif start and labels[start - 1] != CODE["speech"]:
            labels[start : min(end, start + RING)] = labels[start - 1]
    return labels


def is_steady(levels: Floats) -> bool:
    """The first and last steps may be only partly filled."""
    return len(levels) >= SHORTEST_STEADY and bool(np.ptp(np.percentile(levels[1:-1], [5, 95])) < STEADY_DB)


def music_under(track: Track, labels: Codes) -> Mask:
    """The steps of speech that have music under them."""
    speech = labels == CODE["speech"]
    alone, over = track.chance("speech", "noise"), track.chance("speech_over_music", "singing", "music")
    scores = (np.log(np.column_stack([alone, over]) + DOUBT) + np.array([0, MUSIC_PRIOR])) * speech[:, None]
    path = best_path(scores, np.where(speech, MUSIC_SWITCH_COST, BREAK_COST))
    return np.asarray(speech & (path == 1))


def _silence_db(levels: Floats, spoken: Mask) -> float:
    if spoken.sum() * STEP_MS < 1000:
        return SILENCE_DB
    return min(SILENCE_DB, float(np.percentile(levels[spoken], 75)) - UNDER_SPEECH_DB)
