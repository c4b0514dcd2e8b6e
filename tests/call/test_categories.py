import pytest

from call.scripts import GREETING, SERVICE, Script
from earmark.config import resolve
from earmark.errors import UsageError


@pytest.fixture
def matches(files):
    def found(rule, lines, **how):
        [category] = Script(lines, **how).review(files, call_categories={"it": rule}).call.categories
        return [match.text for match in category.matches]

    return found


@pytest.mark.parametrize(
    ("phrase", "said", "holds"),
    [
        ("Thank you for calling Northfield Energy", "Thanks for, um, calling North Field Energy.", True),
        ("thank you for calling Harbour Mobile", "Thank you for calling Harbor Mobile.", True),
        ("I can’t log in", "So I cannot log in.", True),
        ("refund", "It was refunded.", True),
        ("fund", "It was refunded.", False),
        ("this call may be recorded for training", "This call may not be recorded for training.", False),
        ("I want to activate my card", "I want to deactivate my card.", False),
        ("you have 30 days to cancel", "You have 60 days to cancel.", False),
        ("c++ (.*)", "Anything at all.", False),
    ],
)
def test_phrases_forgive_slips_but_not_a_change_of_sense(phrase, said, holds, matches):
    assert matches([phrase], [("A", said)]) == [said] * holds


def test_accents_are_optional(matches):
    assert matches(["numero de poliza"], [("A", "¿Su número de póliza?")], language="es")


def test_a_phrase_may_run_over_sentences(matches):
    lines = [("A", "This call is recorded."), ("C", "Okay."), ("A", "For training.")]
    assert matches(["call is recorded for training"], lines) == ["This call is recorded. For training."]


def test_examples_match_by_meaning_in_any_language_but_not_their_opposite(matches):
    said = ["I would like to end my membership.", "Quiero cancelar mi suscripción."]
    lines = [*SERVICE, *(("C", text) for text in said), ("C", "I do not want to end my membership.")]
    assert matches({"examples": ["I want to cancel my subscription."]}, lines) == said


def test_speaker_time_and_exceptions_narrow_a_category(matches):
    lines = [*SERVICE, ("C", "Thank you for calling me back."), ("A", "Thank you for calling.")]
    rule = {"phrases": ["thank you for calling"]}
    assert len(matches(rule, lines)) == 3
    assert matches(rule | {"speaker": "agent", "last_s": 5}, lines) == ["Thank you for calling."]
    assert matches(rule | {"first_s": 5}, [("music", 60_000), *lines]) == [GREETING]
    assert len(matches(rule | {"unless": ["me back"]}, lines)) == 2


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ({}, "needs phrases"),
        ({"phrase": ["x"]}, "no phrase"),
        (["?"], "no words"),
        (["x" * 999] * 201, "limit"),
    ],
)
def test_a_wrong_category_is_refused(rule, cause):
    with pytest.raises(UsageError, match=cause):
        resolve({"call_categories": {"it": rule}})
