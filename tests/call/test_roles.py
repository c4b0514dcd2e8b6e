import pytest

from call.scripts import GREETING, ISSUE, SERVICE, Script, spoken_by
from earmark.timeline import Timeline

RIGHT = ["agent" if speaker == "A" else "caller" for speaker, _ in SERVICE]
SWAPPED = ["caller" if speaker == "A" else "agent" for speaker, _ in SERVICE]
MENU = [
    ("A", "Welcome to Alder Telecom."),
    ("A", "For billing, press 1."),
    ("A", "Your call is important to us."),
]


def test_the_agent_is_on_the_left_unless_the_setting_says_otherwise():
    crossed = Script(spoken_by({"A": "C", "C": "A"}))
    assert (Script(SERVICE).speakers(), Script(SERVICE).cast().findings) == (RIGHT, [])
    assert crossed.speakers() == SWAPPED
    assert "agent_channel" in crossed.cast().findings[0].message
    assert crossed.speakers(agent_channel="right") == crossed.speakers(agent_channel="auto") == RIGHT


def test_overlapping_turns_are_kept():
    made = Script([("A", GREETING), ("C", ISSUE, -2000)]).cast()
    agent, caller = made.revised["speakers"].turns
    assert (agent.speaker, caller.speaker, agent.overlap_ms(caller)) == ("agent", "caller", 2000)


@pytest.mark.parametrize("lines", [SERVICE, SERVICE[1:]], ids=["agent first", "caller first"])
def test_on_one_channel_the_words_tell(lines):
    assert Script(lines, "mono").speakers() == RIGHT[-len(lines) :]


@pytest.mark.parametrize(
    ("language", "agent", "caller"),
    [
        ("es", "¿Me indica su número de cliente, por favor?", "Me han cobrado de más y quiero mi dinero."),
        (
            "de",
            "Wie kann ich Ihnen helfen, und wie lautet Ihre Kundennummer?",
            "Mein Paket ist nicht angekommen.",
        ),
    ],
)
def test_other_languages(language, agent, caller):
    assert Script([("X", caller), ("Y", agent)], "mono", language).speakers() == ["caller", "agent"]


@pytest.mark.parametrize(("side", "role"), [("left", "agent"), ("right", "caller")])
def test_with_a_silent_leg_the_side_that_is_heard_tells(side, role):
    lone = Script([("X", "Hello?"), ("X", "Can you hear me?")], "mono", only_side=side)
    assert lone.speakers() == [role, role]


def test_both_parties_on_one_side_of_a_stereo_file():
    assert Script(SERVICE, "mono", only_side="right").speakers() == RIGHT


def test_one_side_alone_is_not_made_into_two():
    lines = ["My name is Ada.", GREETING, "What is your address?", "Thank you.", "You too."]
    script = Script([("X", text) for text in lines], "mono")
    assert set(script.speakers()) == {"agent"}
    assert "Only one party" in script.cast().findings[0].message


@pytest.mark.parametrize(("wiring", "name"), [("text", None), ("mono", "S1")])
def test_speakers_who_were_not_told_apart(wiring, name):
    made = Script(spoken_by({"A": name, "C": name}), wiring).cast()
    assert [it.role for it in made.revised["transcript"].segments] == RIGHT
    assert [it.kind for it in made.findings] == ["roles"]
    for turn in made.revised["speakers"].turns if name else []:
        assert Timeline(it for it in made.revised["transcript"].segments if it.role == turn.role).overlap_ms(
            turn
        )


@pytest.mark.parametrize(
    ("agent", "caller"), [("AGENT_1", "Customer"), ("Customer Service", "Bob"), ("Ana", "Cliente")]
)
def test_labels_win_over_words(agent, caller):
    assert Script(spoken_by({"A": caller, "C": agent}), "text").speakers() == SWAPPED


def test_names_from_a_file_or_the_user_are_kept(files):
    script = Script(spoken_by({"A": "Maria", "C": "Bob"}), "text")
    assert script.speakers() == RIGHT
    review = script.review(files, speaker_names={"caller": "Robert"}).call
    assert (review.sides["agent"].names("agent"), review.issue.speaker) == (["Maria"], "Robert")


@pytest.mark.parametrize("wiring", ["legs", "mono"])
def test_a_menu_is_nobodys_talk(wiring, files):
    script, plain = Script([*MENU, *SERVICE], wiring), Script(SERVICE, wiring)
    assert script.speakers() == ["ivr"] * 3 + RIGHT
    assert script.review(files).call.talk_share == plain.review(files).call.talk_share


def test_an_agent_who_explains_a_menu_is_no_menu():
    assert "ivr" not in Script([*SERVICE, ("A", "To hear your messages, press 1.")]).speakers()


def test_a_second_agent_after_a_transfer(files):
    lines = [
        *SERVICE[:3],
        ("A", "Let me transfer you to our technical team."),
        ("B", "Hello, this is Raj in technical support, how can I help you today?"),
        *spoken_by({"A": "B", "C": "C"}, SERVICE[3:]),
    ]
    review = Script(lines, "mono").review(files).call
    assert review.sides["agent"].speakers == ["agent", "agent 2"]
    assert (review.outcome.speaker, [it.speaker for it in review.transfers]) == ("agent 2", ["agent"])


def test_little_evidence_is_a_finding():
    assert [it.kind for it in Script([("X", "Hello?"), ("Y", "Hello.")], "mono").cast().findings] == ["roles"]
