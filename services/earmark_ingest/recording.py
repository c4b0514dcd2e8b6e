"""A media file's way through ingest: decode, choose, mix."""

from earmark.audio import SAMPLES_PER_MS
from earmark.errors import InputError
from earmark.files import Files
from earmark.records.base import Blob, Finding
from earmark.records.media import Media
from earmark_ingest import IngestSettings
from earmark_ingest.choice import choose_streams, choose_tracks, only_side
from earmark_ingest.container import open_media
from earmark_ingest.decoding import decode
from earmark_ingest.levels import Survey
from earmark_ingest.mixing import Mixer, write_flacs
from earmark_ingest.tracks import BLOCK, Track


def _streams(
    survey: Survey | None,
    tracks: list[Track],
    asked: str,
    length: int,
    files: Files,
    *,
    is_call: bool = False,
) -> tuple[list[Blob], list[Finding]]:
    if len(tracks) == len(tracks[0].channels) == 1 and asked in ("auto", "mix", "split"):
        pieces = (list(tracks[0].read(start, start + BLOCK).T) for start in range(0, length, BLOCK))
        return write_flacs(pieces, 1, length, files), []
    streams, findings = choose_streams(survey or Survey(tracks, length), tracks, asked, is_call=is_call)
    mixer = Mixer(tracks, streams)
    blobs = write_flacs(mixer.pieces(length), len(streams), length, files)
    if mixer.inverted > length / 20:
        message = "Channels in opposite polarity would have cancelled, so one was inverted before mixing."
        findings.append(Finding(kind="polarity", message=message))
    return blobs, findings


def read_recording(content: Blob, settings: IngestSettings, files: Files) -> Media:
    asked = [] if settings.audio_tracks == "auto" else list(map(int, settings.audio_tracks.split(",")))
    required = {*asked, *filter(None, [settings.respoken_track])}
    with files.open(content) as file:
        opened = open_media(file, content.suffix, settings.raw_sample_rate)
        with opened.container as container:
            count = len(container.streams.audio)
            if not count:
                raise InputError("it has no sound track")
            if max(required, default=0) > count:
                raise InputError(f"the settings name sound track {max(required)}, but it has only {count}")
            numbers = sorted(required if asked else range(1, count + 1))
            decoded = decode(opened, numbers, settings.audio_clock == "player", files.scratch)

    by_number = {track.number: track for track in decoded}
    unreadable = [number for number in numbers if number not in by_number]
    if not by_number or required.intersection(unreadable):
        raise InputError("its sound track is empty, encrypted, damaged throughout or in an unknown codec")
    findings = [Finding(kind="damaged", message=f"Track {n} could not be decoded.") for n in unreadable]
    if opened.assumed:
        message = f"The file has no header and was read as {opened.assumed}. Set raw_sample_rate to choose."
        findings.append(Finding(kind="headerless", message=message))

    respoken = by_number.get(settings.respoken_track or 0)
    tracks = [by_number[n] for n in dict.fromkeys(asked)] or [t for t in decoded if t is not respoken]
    if not tracks:
        raise InputError("respoken_track names its only sound track")
    length = max(track.length for track in decoded) // SAMPLES_PER_MS * SAMPLES_PER_MS
    survey = Survey(tracks, length) if sum(len(track.channels) for track in tracks) > 1 else None
    if survey and len(tracks) > 1 and not asked:
        tracks, choice = choose_tracks(survey, tracks, settings.languages)
        findings.append(choice)
    channels, mixed = _streams(
        survey, tracks, settings.audio_channels, length, files, is_call=settings.profile == "call"
    )
    findings += mixed

    spoken = None
    if respoken:
        [spoken], _ = _streams(None, [respoken], "mix", length, files)
        message = (
            f"The words come from the respoken track {respoken.number}, at the times they were respoken."
        )
        findings.append(Finding(kind="respoken", message=message))
    for number in sorted(required.union(track.number for track in tracks)):
        findings += by_number[number].faults
    return Media(
        method="pyav",
        findings=findings,
        duration_ms=length // SAMPLES_PER_MS,
        channels=channels,
        only_side=only_side(survey) if survey and settings.audio_channels == "auto" and not spoken else None,
        respoken=spoken,
    )
