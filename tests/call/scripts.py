"""Calls for tests: from lines of talk to what the two stages make of them."""

from dataclasses import dataclass

from builders import make_words
from earmark.records.base import Blob
from earmark.records.media import Cue, Media
from earmark.records.sounds import Sound, Sounds
from earmark.records.speakers import Speakers, Turn
from earmark.records.transcript import Segment, Transcript
from earmark.timeline import Timeline, in_order, span
from earmark_call import CallSettings, RoleSettings, call, roles
from earmark_topics import embed

STREAM = Blob(digest="0", size=0, suffix=".flac")
GAP_MS = 600

GREETING = "Thank you for calling Alder Telecom, how can I help?"
ISSUE = "My router stopped working on Monday and I have no internet."
OUTCOME = "I have ordered a new router for you at no charge."
ACTION = "I will email you the tracking number tomorrow."
SERVICE = [
    ("A", GREETING),
    ("C", ISSUE),
    ("A", "I am sorry to hear that, can I have your postcode?"),
    ("C", "It is in my name, at 4 Mill Lane."),
    ("A", OUTCOME),
    ("A", ACTION),
    ("C", "That is all I needed, thanks for your help."),
]


@dataclass
class Script:
    """A line is a speaker, a sentence and perhaps the milliseconds since the last line ended.

    `wiring` is `legs` (speaker A on the left, the rest on the right), `mono` or `text`. The speaker `music`
    or `tone` plays for as many milliseconds as stand in place of its sentence.
    """

    lines: list
    wiring: str = "legs"
    language: str = "en"
    only_side: str | None = None

    def __post_init__(self):
        self.segments, self.noises, self.end_ms = [], [], 0
        for speaker, text, *gap in self.lines:
            start = self.end_ms + (gap[0] if gap else GAP_MS)
            if speaker in ("music", "tone"):
                self.noises.append(Sound(start_ms=start, end_ms=start + text, label=speaker))
                self.end_ms = start + text
                continue
            words = make_words(text, start)
            self.end_ms = max(self.end_ms, words[-1].end_ms)
            place = {"id": f"s{start}", "start_ms": start, "end_ms": words[-1].end_ms}
            channel = int(self.wiring == "legs" and speaker != "A")
            said = {"speaker": speaker, "channel": channel, "language": self.language, "text": text}
            self.segments.append(Segment(**place, **said, words=words))
        self.segments.sort(key=in_order)

    @property
    def inputs(self):
        said = Transcript(method="test", language=self.language, segments=self.segments)
        media = Media(method="test", duration_ms=self.end_ms + GAP_MS, only_side=self.only_side)
        if self.wiring == "text":
            cues = [Cue(**it.model_dump()) for it in self.segments]
            return {"ingest": media.model_copy(update={"cues": cues}), "transcript": said} | dict.fromkeys(
                ["speakers", "sounds"]
            )
        turns = [
            Turn(**part.model_dump(), speaker=speaker, channel=channel)
            for speaker, channel in dict.fromkeys((it.speaker, it.channel) for it in self.segments)
            for part in Timeline((it for it in self.segments if it.speaker == speaker), 500).spans
        ]
        speech = [Sound(**part.model_dump(), label="speech") for part in Timeline(turns).spans]
        quiet = Timeline([*speech, *self.noises]).gaps(span(0, media.duration_ms))
        sounds = [*speech, *self.noises, *(Sound(**part.model_dump(), label="silence") for part in quiet)]
        return {
            "ingest": media.model_copy(update={"channels": [STREAM] * (1 + (self.wiring == "legs"))}),
            "transcript": said,
            "speakers": Speakers(method="test", turns=sorted(turns, key=in_order)),
            "sounds": Sounds(method="test", sounds=sorted(sounds, key=in_order), speech=[]),
        }

    def cast(self, **settings):
        return roles.run(**self.inputs, settings=RoleSettings(**settings))

    def speakers(self, **settings):
        return [it.speaker for it in self.cast(**settings).revised["transcript"].segments]

    def review(self, files, **given):
        made, settings = self.cast(**given), CallSettings(**given)
        inputs = self.inputs | made.revised
        vectors = embed.run(transcript=inputs["transcript"], settings=settings, files=files)
        return call.run(**inputs, roles=made, embed=vectors, settings=settings, files=files)


def spoken_by(names, lines=SERVICE):
    return [(names[speaker], text) for speaker, text in lines]
