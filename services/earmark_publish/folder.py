"""The files of a results folder."""

from pathlib import PurePath

from earmark.files import Files
from earmark.records.base import Export
from earmark.records.index import INDEX_FILE, REPORT_FILE, Index, Playback, Publication
from earmark.report import Player, render, sound_name
from earmark_publish import exports
from earmark_publish.captions import make_captions
from earmark_publish.captions.timing import too_fast
from earmark_publish.settings import CaptionSettings

AUDIO_FILE = "audio.m4a"


def write_results(
    index: Index, playback: Playback | None, added: list[Export], limits: CaptionSettings, files: Files
) -> Publication:
    captions = make_captions(index, limits)
    timed = all(finding.kind != "estimated_times" for finding in index.findings)
    findings = too_fast(captions, limits) if timed else []
    index = index.model_copy(update={"findings": [*index.findings, *findings]})
    outputs = [
        (INDEX_FILE, "The whole index", index.model_dump_json() + "\n"),
        ("captions.vtt", "Captions, WebVTT", exports.captions_vtt(captions)),
        ("captions.srt", "Captions, SubRip", exports.captions_srt(captions)),
        *_exports(index),
    ]
    player = Player(AUDIO_FILE, files.read(playback.peaks)) if playback else None
    texts = {name: text for name, _, text in outputs}
    purposes = {name: purpose for name, purpose, _ in outputs} | {it.name: it.purpose for it in added}
    texts[REPORT_FILE] = render(index, player, downloads=purposes)
    blobs = {name: files.write(text.encode(), PurePath(name).suffix) for name, text in texts.items()}
    blobs |= {export.name: export.blob for export in added}
    if playback:
        blobs[AUDIO_FILE] = playback.audio
    return Publication(
        method="files",
        files=blobs,
        purposes=purposes,
        findings=findings,
    )


def _exports(index: Index) -> list[tuple[str, str, str]]:
    """The name, purpose and text of each export that the index has something for."""
    outputs = []
    if index.segments:
        outputs += [
            ("transcript.txt", "Transcript, plain text", exports.transcript_text(index)),
            ("transcript.csv", "Transcript, a row a sentence", exports.transcript_csv(index)),
        ]
    if index.chapters:
        chapters = exports.end_to_end(index.chapters, index.recording.duration_ms)
        outputs += [
            ("chapters.vtt", "Chapters, WebVTT", exports.chapters_vtt(chapters)),
            ("chapters.json", "Chapters, Podcasting 2.0", exports.chapters_json(chapters)),
        ]
    if index.turns:
        turns = exports.audacity_labels((turn, turn.speaker) for turn in index.turns)
        outputs += [
            ("speakers.rttm", "Speaker turns, RTTM", exports.rttm(index.turns, index.recording.name)),
            ("speakers.labels.txt", "Speaker turns, Audacity", turns),
        ]
    if index.sounds:
        sounds = exports.audacity_labels((sound, sound_name(sound)) for sound in index.sounds)
        outputs.append(("sounds.labels.txt", "Sounds, Audacity", sounds))
    return outputs
