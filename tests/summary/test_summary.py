import pytest

from earmark.records.topics import Topic
from keywords.programmes import CHAPTERS, unpunctuated

SUBJECTS = ("heat pump", "sourdough bread", "chess tournament")


@pytest.mark.parametrize("chapters", [CHAPTERS, unpunctuated()])
def test_chapters_are_titled_and_summed_up_by_their_subjects(summarise, chapters):
    for chapter, subject in zip(summarise(chapters).chapters, SUBJECTS, strict=True):
        assert subject in chapter.title.lower()
        assert chapter.title[0].isupper() and len(chapter.title.split()) <= 6
        assert subject in chapter.summary.lower()
        assert chapter.keywords[0].startswith(subject)


@pytest.mark.parametrize("chapters", [CHAPTERS, unpunctuated()])
def test_every_chapter_is_quoted_with_its_speaker_and_time(summarise, chapters):
    digest = summarise(chapters, summary_words=90)
    overview, *quotes = digest.summary.sentences
    assert overview.text.lower().startswith("anna and ben talk about")
    assert all(quote.text.lower().startswith(quote.speaker.lower()) for quote in quotes)
    for chapter, subject in zip(digest.chapters, SUBJECTS, strict=True):
        assert any(subject in quote.text.lower() and quote.overlap_ms(chapter) for quote in quotes)
    assert not {"um", "uh", "hello", "thanks", "yeah"} & set(
        digest.summary.text.lower().replace(",", "").split()
    )


def test_chapters_with_no_room_for_a_quotation_are_named(summarise):
    text = summarise([chapter * 3 for chapter in CHAPTERS], summary_words=35).summary.text.lower()
    assert "other subjects include" in text
    assert all(subject in text for subject in SUBJECTS)


@pytest.mark.parametrize("method", ["coverage", "word_frequency", "pagerank"])
@pytest.mark.parametrize("words", [5, 22, 40, 70])
def test_the_length_is_kept_and_used(summarise, method, words):
    digest = summarise(summary_words=words, summary_method=method)
    assert words / 2 <= len(digest.summary.text.split()) <= words
    assert digest.method == method


@pytest.mark.parametrize("method", ["word_frequency", "pagerank"])
def test_the_papers_methods_prefer_the_sentence_that_shares_most_words(summarise, method):
    said = [
        "Owls hunt voles.",
        "Rain fell yesterday.",
        "Owls sleep in barns.",
        "Voles dig tunnels.",
        "Foxes hunt hens.",
    ]
    assert summarise([said], summary_words=5, summary_method=method).summary.text == "Owls hunt voles."


def test_a_repeated_sentence_is_quoted_once(summarise):
    said = ["The refund for the broken kettle has not arrived."] * 6 + ["The bank will trace the payment."]
    assert summarise([said], summary_words=200).summary.text.count("has not arrived") == 1


def test_subtopics_labels_and_asides(summarise):
    def change(topics):
        heat, bread, chess = topics
        both = Topic(
            first=0, stop=bread.stop, start_ms=0, end_ms=bread.end_ms, label="Home", subtopics=[heat, bread]
        )
        return [both, chess.model_copy(update={"off_topic": True})]

    digest = summarise(change=change)
    home, aside = digest.chapters
    assert (home.title, aside.title, aside.off_topic) == ("Home", "Closing remarks", True)
    assert "sourdough" in home.subtopics[1].title.lower()
    assert home.subtopics[1].keywords[0] == "sourdough bread"
    assert not any(sentence.speaker and sentence.overlap_ms(aside) for sentence in digest.summary.sentences)


def test_a_question_that_opens_a_chapter_becomes_its_title(summarise):
    said = ['The next question is, "Why do bees swarm in spring?"', "A crowded hive raises a new queen."]
    assert summarise([CHAPTERS[0], said]).chapters[1].title == "Why do bees swarm in spring?"


@pytest.mark.parametrize(
    ("language", "said", "wanted"),
    [
        (
            "es",
            ["Ana|El tren nocturno sale de Sevilla.", "Luis|Los billetes cuestan poco dinero."],
            "Ana dice: «El tren",
        ),
        ("hi", ["मीरा|रात की ट्रेन दिल्ली जाती है।", "रवि|टिकट स्टेशन पर मिलता है।"], "मीरा का कहना है, “रात की"),
        (
            "fi",
            ["Aino|Yöjuna lähtee Helsingistä illalla.", "Eero|Liput maksavat vähän rahaa."],
            "Aino sanoo: ”Yöjuna",
        ),
        (
            "de",
            ["Eva|Der Nachtzug fährt nach Hamburg.", "Jan|Die Fahrkarten kosten wenig."],
            "Eva: “Der Nachtzug",
        ),
    ],
)
def test_no_english_is_added_to_other_languages(summarise, language, said, wanted):
    assert summarise([said], language).summary.text.startswith(wanted)


def test_little_or_nothing_said(summarise):
    nothing, hesitation, word = summarise([]), summarise([["Um."]]), summarise([["Hello."]])
    assert (nothing.chapters, nothing.summary, hesitation.summary) == ([], None, None)
    assert word.summary.text == "Hello."
    assert word.chapters[0].title


def test_the_opening_names_each_chapters_subject_in_order(summarise):
    opening = summarise().summary.sentences[0].text
    places = [opening.index(subject) for subject in SUBJECTS]
    assert places == sorted(places)
    assert opening.endswith("and the chess tournament.")


INTERVIEW = [
    "S1|What brings you in today?",
    "S2|My knee has been swollen since a football match on Sunday.",
    "S1|One to ten, how bad is it?",
    "S2|The knee probably like seven.",
    "S1|Which medicine do you take for the pain?",
    "S2|Ibuprofen, twice a day.",
    "S1|Is the knee stiff in the morning?",
    "S2|Yes, but only for an hour.",
    "S2|They told me that about it as well.",
    "S1|So the, we could, and the knee is.",
]


def test_a_short_answer_is_quoted_with_its_question_and_fragments_are_not(summarise):
    sentences = summarise([INTERVIEW], summary_words=100).summary.sentences
    text = " ".join(sentence.text for sentence in sentences)
    assert "knee has been swollen" in text
    assert "S1 asks, “Which medicine do you take for the pain?” and S2 answers, “Ibuprofen," in text
    assert not any(fragment in text for fragment in ("seven", "told me", "we could"))
    assert all("answers" in sentence.text for sentence in sentences if "?" in sentence.text)


def test_a_title_has_more_than_one_word_and_is_not_repeated(summarise):
    said = [
        "Volcanoes are dangerous.",
        "Volcanoes throw ash over villages.",
        "Ash from volcanoes ruins crops.",
    ]
    titles = [chapter.title for chapter in summarise([said, said]).chapters]
    assert all(len(title.split()) > 1 and "olcano" in title for title in titles)
    assert titles[0] != titles[1]


def test_a_redacted_call_has_roles_and_no_placeholder_as_its_subject(summarise):
    said = [
        "caller|I was charged twice for my gas bill this month.",
        "agent|Can I take the card number and your email address?",
        "caller|The card number is [card number], and my email address is [email address].",
        "agent|So that is [card number] and [email address].",
        "agent|The second payment for the gas bill will be refunded within three working days.",
        "caller|The refund should go to the same account as the gas bill.",
    ]
    digest = summarise([said])
    (chapter,), opening = digest.chapters, digest.summary.sentences[0].text
    assert opening.startswith("The caller and the agent talk about the gas bill")
    named = " ".join([opening, chapter.title, *chapter.keywords]).lower()
    assert not any(word in named for word in ("[", "card number", "email"))


def test_a_lone_speakers_own_words_are_in_quotation_marks(summarise):
    said = ["Tomatoes need six hours of sun every day.", "I water my tomatoes from a barrel every morning."]
    assert summarise([said]).summary.text == f"{said[0]} “{said[1]}”"


def test_long_talk_has_an_introduction_that_is_not_quoted(summarise):
    opening = ["Anna|My name is Anna.", "Anna|The new laptop is apparently not waterproof at all."]
    digest = summarise([opening, *(chapter * 12 for chapter in CHAPTERS)])
    assert digest.chapters[0].title == "Introduction"
    assert "laptop" not in digest.summary.text
    assert all(subject in digest.summary.text.lower() for subject in SUBJECTS)


def test_a_subject_is_plural_if_it_is_often_said_so(summarise):
    said = [
        "The bank raised the fee in March.",
        "The fees have doubled since then.",
        "Shops pass on the fee.",
    ]
    assert "about fees" in summarise([said * 4]).summary.sentences[0].text
