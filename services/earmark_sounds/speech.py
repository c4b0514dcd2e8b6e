"""Where the voices are: voice detection and the sound classes decide together. Thresholds are heuristics."""

import numpy as np

from earmark.audio import Floats
from earmark.best_path import best_path
from earmark_sounds.clip import TICK_MS, TICKS_PER_STEP, Mask, runs
from earmark_sounds.track import Track

CLASS_WEIGHT = 0.7  # of the network's log odds of a voice, which are added to the detector's
CLASS_LIMIT = 3.5  # The network cannot veto a detector that is sure.
KEEP_ODDS, START_ODDS = -1.5, 0.5  # A voice stays over the first, and must once pass the second.
SHORTEST = 100 // TICK_MS
PAUSE = 200 // TICK_MS
FLOOR_DB = -90
# Rustling and murmurs lie far under the recording's voices. At these depths a voice needs these odds more,
DEPTHS_DB, EXTRA_ODDS = (20, 40), (0, 4.5)
NEARBY = 500 // TICK_MS  # in or near it,
SUSTAINED = 800 // TICK_MS  # unless it lasts.
SUNG_ODDS, SUNG_SWITCH_COST = 0.5, 12  # The cost is about a second of clear singing.


def voiced_ticks(track: Track) -> Mask:
    support = _log_odds(track, "speech", "speech_over_music", "singing")
    odds, levels = track.odds + CLASS_WEIGHT * np.repeat(support, TICKS_PER_STEP), track.voice_band_db
    usual_db = np.percentile(levels[sure], 90) if (sure := odds > START_ODDS).any() else FLOOR_DB
    voiced = np.repeat(_sung_steps(track), TICKS_PER_STEP) & (levels > usual_db - DEPTHS_DB[-1])
    for start, end in runs((odds > KEEP_ODDS) & (levels > FLOOR_DB)):
        needed = START_ODDS + np.interp(usual_db - levels[start:end].max(), DEPTHS_DB, EXTRA_ODDS)
        nearby = odds[max(0, start - NEARBY) : end + NEARBY]
        believed = nearby.max() > needed or (nearby > START_ODDS).sum() >= SUSTAINED
        if end - start >= SHORTEST and odds[start:end].max() > START_ODDS and believed:
            voiced[max(0, start - 1) : end] = True  # The detector answers a tick late.
    for start, end in runs(~voiced):
        voiced[start:end] = start > 0 and end < len(voiced) and end - start <= PAUSE
    return np.asarray(voiced)


def _sung_steps(track: Track) -> Mask:
    """The detector hears little of a song, so the network alone finds sustained singing."""
    odds = _log_odds(track, "singing") - SUNG_ODDS
    costs = np.full(len(odds), SUNG_SWITCH_COST, np.float32)
    return np.asarray(best_path(np.column_stack([np.zeros_like(odds), odds]), costs) == 1)


def _log_odds(track: Track, *kinds: str) -> Floats:
    chance = np.clip(track.chance(*kinds), 1e-4, 1 - 1e-4)
    return np.asarray(np.clip(np.log(chance / (1 - chance)), -CLASS_LIMIT, CLASS_LIMIT))
