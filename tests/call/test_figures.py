import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from builders import WORD_MS
from call.scripts import GAP_MS, GREETING, ISSUE, SERVICE, Script
from earmark.timeline import Timeline

LONG = "The first thing to know about this plan is that it renews every month unless you tell us otherwise."
HOLD = ("A", "Please hold while I check with the warehouse.")
BACK = ("A", "Thanks for waiting.")


def test_share_rate_and_response(files):
    review = Script([("A", GREETING), ("C", ISSUE), ("A", LONG, 2000)]).review(files).call
    agent, caller = review.sides.values()
    assert review.talk_share["agent"] == pytest.approx(29 / 40, abs=0.001)
    assert agent.words_per_minute == caller.words_per_minute == round(60_000 / WORD_MS)
    assert (agent.response_ms, caller.response_ms) == (2000, GAP_MS)
    assert (review.silences, review.holds) == ([], [])


def test_cutting_in_is_an_interruption_and_listening_is_not(files):
    script = Script([("A", LONG), ("C", "Mm-hm, okay.", -4000), ("A", LONG), ("C", ISSUE, -2000)])
    agent, caller = script.review(files).call.sides.values()
    [moment] = caller.interruptions
    assert (moment.start_ms, moment.duration_ms, agent.interruptions) == (
        script.segments[3].start_ms,
        2000,
        [],
    )
    assert agent.longest_monologue.duration_ms == 2 * len(LONG.split()) * WORD_MS + GAP_MS


def test_an_answer_ends_a_monologue(files):
    lines = [("A", "Is the light on the front of the router green?"), ("C", "Yes.")] * 3
    assert Script(lines).review(files).call.sides["agent"].longest_monologue.duration_ms == 10 * WORD_MS


def test_what_the_input_cannot_show_is_null(files):
    assert Script(SERVICE, "mono").review(files).call.sides["agent"].interruptions is None
    assert Script(SERVICE, "text").review(files).call.holds is None


@pytest.mark.parametrize(
    ("wait", "sound"),
    [
        ([("music", 20_000), BACK], "music"),
        ([("tone", 2000), *[("tone", 2000, 4000)] * 3, BACK], "tone"),
        ([("music", 8000), ("A", "Your call is important to us."), ("music", 8580), BACK], "music"),
        ([(*BACK, 20_000)], "silence"),
    ],
)
def test_a_hold_is_neither_silence_nor_a_slow_response(wait, sound, files):
    review = Script([*SERVICE[:2], HOLD, *wait]).review(files).call
    [hold] = review.holds
    assert (hold.sound, hold.duration_ms, review.silences) == (sound, pytest.approx(20_000, abs=100), [])
    assert review.sides["agent"].response_ms == GAP_MS


def test_dead_air_the_queue_and_keyed_digits_are_no_holds(files):
    keyed = [("A", "Please enter your PIN on the keypad."), ("tone", 6000), BACK]
    script = Script([("music", 30_000), *SERVICE[:2], ("A", LONG, 12_000), *keyed])
    review = script.review(files).call
    assert (review.holds, review.silences[0].duration_ms) == ([], 12_000)
    assert len(script.review(files, call_silence_s=10).call.silences) == 1


def test_a_call_with_no_speech(files):
    review = Script([("music", 9000)]).review(files).call
    assert (review.talk_share, review.issue, review.sides) == ({"agent": 0, "caller": 0}, None, {})


LINES = st.tuples(
    st.sampled_from("AC"), st.sampled_from([LONG, "Okay.", "Why?", HOLD[1]]), st.integers(-300, 15_000)
)


@given(st.lists(LINES, min_size=1, max_size=8), st.sampled_from(["legs", "mono", "text"]))
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=30)
def test_talk_holds_and_silences_never_cover_each_other(files, lines, wiring):
    script = Script([("A", GREETING), *lines], wiring)
    review = script.review(files).call
    waits = [*(review.holds or []), *(review.silences or [])]
    assert sum(review.talk_share.values()) == pytest.approx(1, abs=0.002)
    assert Timeline(waits).duration_ms == sum(it.duration_ms for it in waits)
    assert not any(map(Timeline(script.segments).overlap_ms, waits))
