"""All that is measured in one stretch of a recording."""

from earmark.audio import Audio
from earmark.files import Files
from earmark.records.media import Media
from earmark.records.phonetics import Phone
from earmark.timeline import Timeline, in_order, span
from earmark_phonetics import arrays, prosody
from earmark_phonetics.alignment import Aligner
from earmark_phonetics.hearing import hear
from earmark_phonetics.pronunciation import is_placeholder
from earmark_phonetics.records import AlignedWord, ChannelPlan, Examined, ExaminedChannel, Phonation, Stretch

SHORTEST_FILL_MS = 250  # A shorter gap between aligned words gets no phones of its own.


def examine(media: Media, stretch: Stretch, files: Files) -> Examined:
    channels, transcribed = [], False
    for channel, (stream, blob) in enumerate(zip(media.spoken, stretch.channels, strict=True)):
        plan = ChannelPlan.model_validate_json(files.read(blob))
        transcribed |= bool(plan.words)
        hidden = Timeline(it.word for it in plan.words if is_placeholder(it.word.text))
        with Audio(files, [stream]) as audio:
            audible = Timeline(part for spoken in plan.speech for part in hidden.gaps(spoken))
            contours, speech = prosody.measure(audio, stretch, audible)
            heard = hear(audio, stretch, audible, channel)
            aligned = Aligner(audio, channel).align(plan.words, stretch) if plan.words else []
        words = [
            AlignedWord(**dict(it), phones=found or []) for it, found in zip(plan.words, aligned, strict=True)
        ]
        forced = [phone for word in words for phone in word.phones]
        phones = sorted([*forced, *_between(forced, heard.phones)], key=in_order)
        phonation = Phonation(speech=speech, words=words, free=heard.phones, phones=phones)
        channels.append(
            ExaminedChannel(
                phonation=files.write(phonation.model_dump_json().encode(), ".json"),
                contours=arrays.save(contours, files),
                vectors=arrays.save(heard.vectors, files),
            )
        )
    method = "forced_alignment" if transcribed else "free_recognition"
    return Examined(method=method, stretch=span(*in_order(stretch)), channels=channels)


def _between(forced: list[Phone], free: list[Phone]) -> list[Phone]:
    """The free phones of speech that the aligned words leave out, but for a stray one at their edge."""
    covered = Timeline(forced, SHORTEST_FILL_MS)
    left = [phone for phone in free if not covered.overlap_ms(phone)]
    runs = Timeline(it for it in Timeline(left).spans if it.duration_ms >= SHORTEST_FILL_MS or not forced)
    return [phone for phone in left if runs.overlap_ms(phone)]
