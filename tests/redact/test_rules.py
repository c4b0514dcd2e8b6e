"""What leaves a transcript, and what stays."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from builders import make_transcript
from earmark.errors import InputError, UsageError
from earmark.orders import make_order
from earmark_redact import patterns
from earmark_redact.text import cleaned


def clean(dialogue, language="en", own=(), voices=True):
    """Turns are parted by ` | `, and two speakers take them in turn."""
    turns = dialogue.split(" | ")
    speakers = ["AB"[n % 2] for n in range(len(turns))] if voices else None
    segments = cleaned(make_transcript(turns, speakers, language).segments, patterns.compiled(list(own)))
    return " | ".join(segment.text for segment in segments)


REMOVED = {
    "It is 4111 1111 1111 1111, thanks.": "It is [card number], thanks.",
    "Put [card number]:4111111111111111 there.": "Put [card [card number] there.",
    "4111-1111-1111-1111": "[card number]",
    "Take 378282246310005 for that.": "Take [card number] for that.",
    "It's 4,111,111,111,111,111.": "It's [card number].",
    "I'll pay with $41.11 $11.11 $11.11 $11.11 today.": "I'll pay with [card number] today.",
    "Four triple one, double one double one, um, eleven eleven, sorry, one one one one.": "[card number].",
    "Five one oh five, one oh five one, oh five one oh, five one double oh.": "[card number].",
    "It's 5105, | Yes. | 1051, | Right, I have that, go on. | 0510, 5100.": "It's [card number], | Yes. "
    "| [card number], | Right, I have that, go on. | [card number].",
    "Card number? | 4000. | 4000. | 2019 3000. | Go on. | 1000.": "Card number? | [card number]. "
    "| [card number]. | [card number]. | Go on. | [card number].",
    "My card is 5105 1051. Hang on, the dog has run off with my glasses again. 0510.": "My card is "
    "[card number]. Hang on, the dog has run off with my glasses again. [card number].",
    "5105. | Thanks, I will bring up the payment screen on my side here as we talk. | 1051. | The system is "
    "slow today, so I need you to take it a little more gently. | 0510.": "[card number]. | Thanks, I will "
    "bring up the payment screen on my side here as we talk. | [card number]. | The system is slow today, "
    "so I need you to take it a little more gently. | [card number].",
    "MY ACCOUNT NUMBER IS 31926819 AND I NEED HELP": "MY ACCOUNT NUMBER IS [account number] AND I NEED HELP",
    "It's 4242 for two for two 4242 4242.": "It's [card number].",
    "4242 4242 4242 4242, 86 dollars.": "[card number], 86 dollars.",
    "4242 4242 4242 4242 and it expires oh nine twenty-nine.": "[card number] and it expires [expiry date].",
    "When does the card expire? | September 2029.": "When does the card expire? | [expiry date].",
    "Card good through 09/29, CVV 123.": "Card good through [expiry date], CVV [security code].",
    "4242 4242 4242 4242. | And the date? | March 2030. | And the last bit? | 737.": "[card number]. "
    "| And the date? | [expiry date]. | And the last bit? | [security code].",
    "The three digits on the back? | Three hundred.": "The three digits on the back? | [security code].",
    "The security code is $4.88 I think.": "The security code is [security code] I think.",
    "The card ending in 2019 was lost.": "The card ending in [card number] was lost.",
    "It's the account ending in 4417.": "It's the account ending in [account number].",
    "Sort code 12-03-24, account number 31926819.": "Sort code [account number], account number "
    "[account number].",
    "My IBAN is GB29 NWBK 6016 1331 9268 19.": "My IBAN is [account number].",
    "National insurance number QQ 12 34 56 C, I believe.": "National insurance number [identity number], "
    "I believe.",
    "My social is 078-05-1120.": "My social is [identity number].",
    "Ring me on +44 (0)20 7946 0000 to confirm.": "Ring me on [phone number] to confirm.",
    "Call me at eight hundred, five five five, oh one hundred.": "Call me at [phone number].",
    "Try 202.555.0147 after 5 pm.": "Try [personal number] after 5 pm.",
    "2025550147 is where I am.": "[personal number] is where I am.",
    "Write to Ann.Lee+bills@mail.example.co.uk.": "Write to [email address].",
    "To quillon dot varga at example dot com, or by post.": "To [email address], or by post.",
    "It's ann underscore lee eighty four at gmail, thanks.": "It's [email address], thanks.",
    "Your email? | Ann Lee at north wind dot org.": "Your email? | [email address].",
    "It's ann dot lee, | Okay. | at example.com.": "It's [email address], | Okay. | [email address].",
    "It's vex at example.com, that's V-E-X.": "It's [email address], that's [email address].",
    "CVV 123. | And where to? | Ann.lee.example.com.": "CVV [security code]. | And where to? "
    "| [email address].",
    "My email is annleeatexample.com now.": "My email is [email address] now.",
    "٤١١١ ١١١١ ١١١١ ١١١١": "[card number]",
    "४१११ １１１１ 1111\u200b1111": "[card number]",
}
KEPT = [
    "I have refunded 86 dollars and 50 cents to your card.",
    "The balance on the account is $12,345.67, and the limit is 15000.",
    "My card was charged 1249 twice.",
    "We sold 1,234,567 units for €98,765,432.10 in 2023.",
    "I was born on 12/03/1984 and moved on March 3rd, 2019.",
    "Call me at 10:30 or at ten thirty on the 14th of June.",
    "It was 2018, 2019, 2020 and 2021.",
    "One, two, three, four, five, six, seven, eight, nine, ten.",
    "They cost $10.99, $12.99, $15.99 and $20.99.",
    "My contract expires in March 2027.",
    "Your order number is 48213976.",
    "What is your account number? | I do not have it with me, but I have been with you since 2019.",
    "Enter the 16 digit card number, it takes 3 to 5 days.",
    "You can buy tickets at example.com or visit us at example dot org.",
    "See docs.example.org, follow @earmark and look at the dot com boom.",
    "Once I had one or two, oh, for a year.",
    "The budgets for 2017-18 and 2018-19 were $252 million and 20, 000 more.",
    "Between 1250 and 1375 people came.",
]


@pytest.mark.parametrize("voices", [True, False])
@pytest.mark.parametrize("said", REMOVED)
def test_a_detail_is_replaced(said, voices):
    assert clean(said, voices=voices) == REMOVED[said]


@pytest.mark.parametrize("said", KEPT)
def test_amounts_quantities_dates_and_times_stay(said):
    assert clean(said) == said


def misheard(text):
    """The recogniser is fairly sure of each word, but not quite."""
    (segment,) = make_transcript([text]).segments
    words = [word.model_copy(update={"confidence": 0.82}) for word in segment.words]
    return cleaned([segment.model_copy(update={"words": words})], [])[0].text


@pytest.mark.parametrize(
    ("heard", "left"),
    [
        ("It is 38.85, 67.65, 32.85, 66.00.", "It is [card number]."),
        ("It is 4448, 88014, 111 times, 347 weeks, 616 weeks.", "It is [card number]."),
        ("Send it at annlee90athotmal.com.", "Send it at [email address]."),
        ("It is ann.leearovatienda.e", "It is [email address]"),
        ("Go to greenline.io for that.", "Go to greenline.io for that."),
        ("Call 2025550147 for 24 hours.", "Call [personal number] for 24 hours."),
        ("They cost $38.85, $67.65, $32.85 and $66.00.", "They cost $38.85, $67.65, $32.85 and $66.00."),
    ],
)
def test_a_misheard_detail_is_known_by_its_shape(heard, left):
    assert misheard(heard) == left


def test_amounts_stay_beside_a_detail():
    said = "Put £1,249 on 4242 4242 4242 4242 on March 3rd at 10:30 for 250 boxes to 221 Baker Street."
    assert clean(said) == said.replace("4242 4242 4242 4242", "[card number]")


def test_a_part_is_removed_when_it_is_said_again_much_later():
    talk = "and so we talked about other things " * 20
    assert clean(f"5105 1051 0510 5100 | {talk}| Was it 0510?").endswith("Was it [card number]?")


@pytest.mark.parametrize(
    ("language", "said", "left"),
    [
        (
            "es",
            "Es cuarenta y dos, cuarenta y dos, eh, cuatro dos cuatro dos, 4242 doble cuatro veintidós.",
            "Es [card number].",
        ),
        ("es", "La tarjeta vence en marzo de dos mil treinta.", "La tarjeta vence en [expiry date]."),
        (
            "es",
            "Mi móvil es seiscientos doce, trescientos cuarenta y cinco, once.",
            "Mi móvil es [phone number].",
        ),
        ("es", "Mi DNI es 12345678Z y son 86 euros.", "Mi DNI es [identity number] y son 86 euros."),
        ("es", "Es maría punto lópez arroba correo punto es.", "Es [email address]."),
        ("es", "Pago con una tarjeta o un cheque o una transferencia, 24 o 32.", None),
        ("es", "Pedí mil doscientas cajas el 3 de marzo a las 10.30.", None),
        (
            "fr",
            "C'est zéro six, douze, trente-quatre, cinquante-six, quatre-vingt-douze.",
            "C'est [personal number].",
        ),
        ("de", "Also null eins sieben fünf drei zwo neun acht.", "Also [personal number]."),
        ("fi", "Se on nolla neljä nolla yksi kaksi yhdeksän kuusi viisi.", "Se on [personal number]."),
        ("hi", "नंबर नौ आठ दो शून्य चार चार एक पाँच है", "नंबर [personal number] है"),
        ("zh", "号码 幺三八零零一三八零零零", "号码 [personal number]"),
    ],
)
def test_other_languages(language, said, left):
    assert clean(said, language) == (left or said)


def doubting(text, doubted):
    (segment,) = make_transcript([text]).segments
    words = [
        it.model_copy(update={"confidence": 0.15}) if it.text in doubted.split() else it
        for it in segment.words
    ]
    return cleaned([segment.model_copy(update={"words": words})], [])[0].text


def test_doubted_words_beside_a_short_card_number_go_with_it():
    said = "The card number is everyone succeed 2801 2341 189 as printed"
    assert doubting(said, "everyone succeed") == "The card number is [card number] as printed"


def test_a_row_of_decimals_goes_only_if_the_recogniser_guessed_its_points():
    said = "We measured 58.2, 9.9, 45.4, 30.1, 55.6 today"
    assert doubting(said, "") == said
    assert doubting(said, "9.9,") == "We measured [card number] today"


def test_speech_that_was_not_understood_is_removed_but_a_doubted_name_stays():
    said = "Hello then pack city quite squire tests bang thank you"
    assert doubting(said, "pack city quite squire tests bang") == "Hello then [unclear speech] thank you"
    assert doubting(said, "squire tests") == said


def test_the_users_patterns_match_across_turns_and_spoken_codes():
    own = [r"project \w+", r"KL\d{3}", "x*"]
    assert clean("It is Project | Yes? | Heron, room K, L, one two five.", own=own) == (
        "It is [personal detail] | Yes? | [personal detail], room [personal detail]."
    )


def test_no_pattern_matches_inside_a_placeholder():
    assert clean("4242 4242 4242 4242", own=["number", r"\["]) == "[card number]"


def test_a_slow_pattern_fails_the_job_without_quoting_anything(monkeypatch):
    monkeypatch.setattr(patterns, "SECONDS", 0.05)
    with pytest.raises(InputError, match=r"^redact_patterns: pattern 2 is too slow; avoid nested repeats$"):
        clean("a" * 60 + "!", own=["b", "(a|aa)+$"])


@pytest.mark.parametrize("pattern", ["Varga(", "(?:(?:Varga{999}){999}){999}", "Varga" * 500])
def test_a_wrong_pattern_is_refused_at_once_and_not_quoted(pattern):
    with pytest.raises(UsageError, match="pattern 1 is") as refusal:
        make_order(settings={"redact": True, "redact_patterns": [pattern]})
    assert "Varga" not in str(refusal.value)


NAMES = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
BREAKS = [" ", " ", ", ", "-", ", um, ", ". | Okay. | ", ", and then ", ". "]


@given(
    st.sampled_from("3456"),
    st.lists(st.tuples(st.integers(0, 9), st.booleans(), st.sampled_from(BREAKS)), min_size=15, max_size=15),
)
def test_sixteen_digits_go_however_they_are_said(first, rest):
    said = first + "".join(gap + (NAMES[digit] if spelt else str(digit)) for digit, spelt, gap in rest)
    left = clean(f"Good morning. It is {said}. | That is 86 dollars.")
    assert not re.search(rf"\d|{'|'.join(NAMES)}", left.removesuffix("That is 86 dollars."))
    assert left.startswith("Good morning.")


WORDS = (
    " ".join([*REMOVED, *KEPT, *REMOVED.values(), "[ ] $ @ ½ ² 000 . " + "9" * 5000]).replace("|", "").split()
)


@given(st.lists(st.lists(st.sampled_from(WORDS), min_size=1, max_size=12).map(" ".join), max_size=8))
def test_cleaning_twice_is_cleaning_once(turns):
    segments = make_transcript(turns, ["AB"[n % 2] for n in range(len(turns))]).segments
    once = cleaned(segments, [])
    assert cleaned(once, []) == once
    assert [(it.id, it.start_ms, it.end_ms) for it in once] == [
        (it.id, it.start_ms, it.end_ms) for it in segments
    ]
