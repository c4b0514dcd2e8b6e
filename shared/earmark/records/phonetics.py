"""How things are said."""

from earmark.timeline import Record, Span


class Phone(Span):
    symbol: str
    """ARPAbet, or IPA within Spanish words."""
    channel: int = 0


class Prosody(Record):
    """One channel's contours. Each is base64 of a signed byte a step: 25 times a z-score, or -128."""

    step_ms: int
    pitch: str
    intensity: str
    envelope: str
    mfcc: list[str]
    """Coefficients 1 to 12."""


class Voice(Record):
    """What the z-scores of one speaker, or of a channel whose speakers are not known, are measured from."""

    name: str
    pitch_hz: float | None
    """The geometric mean."""
    pitch_deviation_semitones: float | None
    intensity_db: float
    intensity_deviation_db: float
    phones_a_second: float


class Occurrence(Span):
    channel: int = 0


class Term(Record):
    """A stretch of speech that recurs."""

    id: str
    phones: str
    """Those of its most typical occurrence."""
    text: str | None = None
    """The words most often spoken in it, if there is a transcript."""
    signature: str
    """Its sound as base64 of signed bytes, by which it is known again in other recordings."""
    occurrences: list[Occurrence]

    @property
    def label(self) -> str:
        return self.text or f"/{self.phones.lower()}/"


class Place(Span):
    recording: str | None = None
    """In a collection, the name of its results folder."""


class TopicWord(Record):
    text: str
    count: float
    """The uses of it that the model gives to this topic."""
    total: int
    """Its uses in all."""
    example: Place | None = None
    """Where a discovered term can be heard."""


class MapTopic(Record):
    share: float
    position: tuple[float, float]
    """Topics with like words lie close. Both run from -1 to 1."""
    words: list[TopicWord]
    """The most telling first."""
    passages: list[Place]
    """The most typical first."""


class TopicMap(Record):
    """Topics by latent Dirichlet allocation, the largest first."""

    units: str
    """`lemmas` or `terms`."""
    topics: list[MapTopic]


class Phonetics(Record):
    pauses: list[Span]
    """Between the first speech and the last, where no channel has any."""
    prosody: list[Prosody] = []
    """By channel."""
    voices: list[Voice] = []
    emphasis: dict[str, list[float]] = {}
    """By segment id, a z-score for each of its words."""
    terms: list[Term] = []
    topic_map: TopicMap | None = None
    dictionary_words: str | None = None
    """With `dictionary_words`, the text that a pronouncing dictionary makes of the recognised phones."""
