"""The call profile's accuracy and speed.

    python benchmarks/calls.py text DATA...   roles, issue, outcome, actions and categories, from transcripts
    python benchmarks/calls.py speak FOLDER   write the invented English calls in two synthetic voices
    python benchmarks/calls.py mono FILE...   roles in two-channel calls that are mixed to one channel
    python benchmarks/calls.py stages FILE    CPU seconds by stage, with the models loaded
    python benchmarks/calls.py latency FILE   seconds from submission to results, on the cluster of `make up`

Each DATA folder holds `text/sum_dialogsum` and `text/sum_tweetsumm`. The labels are in `call_labels/`.
"""

import json
import sys
import tempfile
import threading
import time
import tomllib
import uuid
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
from scipy.signal import resample_poly

import earmark
from earmark.execution import Execution
from earmark.files import Files
from earmark.inputs import find_inputs
from earmark.metrics.calls import Citations, citations, words_in_role
from earmark.orders import make_order
from earmark.records.call import PEOPLE
from earmark.records.media import Cue, Media
from earmark.runners import Watcher
from earmark.runners.cluster import client
from earmark.runners.cluster.connection import cluster_desk
from earmark.settings import NameSettings
from earmark.stores.folder import FolderStore
from earmark.timeline import Timeline, clock
from earmark.transcript_files import MS_PER_CHARACTER
from earmark_asr import transcript
from earmark_call import CallSettings, RoleSettings, call, roles
from earmark_topics import embed

LABELS = Path(__file__).parent / "call_labels"
SAMPLES = Path(__file__).parent.parent / "samples"
PARTS = "issue", "outcome", "actions"
CALL = {"profile": "call"}
TIMED_RUNS = 2


@dataclass
class Dialogue:
    language: str
    turns: list[tuple[str, str]]
    """Each one's role and text."""
    labels: dict[str, dict[int, bool]]
    """By part, the turns that may be cited, and whether they must be."""

    def cues(self, name):
        found, now = [], 0
        for role, text in self.turns:
            end = now + MS_PER_CHARACTER * (len(text) + 1)
            found.append(Cue(start_ms=now, end_ms=end, text=text, speaker=name(role)))
            now = end
        return found


def rows_of(path):
    return [line for line in path.read_text("utf-8").splitlines() if not line.startswith("#")]


def invented(language):
    for block in "\n".join(rows_of(LABELS / f"{language}.txt")).strip().split("\n\n"):
        lines = [line[2:].partition(" |") for line in block.splitlines()]
        marks = [(n, mark) for n, line in enumerate(lines) for mark in line[2].split()]
        speakers = ["agent" if line[0] == "A" else "caller" for line in block.splitlines()]
        yield Dialogue(
            language,
            [(role, line[0]) for role, line in zip(speakers, lines, strict=True)],
            {part: {n: "?" not in mark for n, mark in marks if mark[0] == part[0]} for part in PARTS},
        )


def public(folders, name):
    listings = [(folder / "text" / name / "data.jsonl").read_text("utf-8") for folder in folders]
    rows = {row["id"]: row["turns"] for text in listings for row in map(json.loads, text.strip().split("\n"))}
    for key, agent, *parts in (line.split("\t") for line in rows_of(LABELS / "dialogues.tsv")):
        if turns := rows.get(key):
            agent_name = turns[int(agent)]["speaker"]
            yield Dialogue(
                "en",
                [("agent" if turn["speaker"] == agent_name else "caller", turn["text"]) for turn in turns],
                {
                    part: {int(mark.rstrip("?")): "?" not in mark for mark in marks.split()}
                    for part, marks in zip(PARTS, parts, strict=True)
                },
            )


def with_roles(cues, language):
    media = Media(method="benchmark", duration_ms=cues[-1].end_ms, cues=cues, language=language)
    said = transcript.run(ingest=media, asr=None, speakers=None, settings=NameSettings())
    made = roles.run(ingest=media, transcript=said, speakers=None, sounds=None, settings=RoleSettings())
    return media, made


def reviewed(dialogue, files, **given):
    (media, made), settings = with_roles(dialogue.cues(str), dialogue.language), CallSettings(**given)
    said = made.revised["transcript"]
    vectors = embed.run(transcript=said, settings=settings, files=files)
    inputs = {"ingest": media, "roles": made, "transcript": said, "embed": vectors}
    return call.run(**inputs, speakers=None, sounds=None, settings=settings, files=files).call


def role_scores(dialogues, name):
    scores = []
    for dialogue in dialogues:
        truth = {role: Timeline(cue for cue in dialogue.cues(str) if cue.speaker == role) for role in PEOPLE}
        made = with_roles(dialogue.cues(name), dialogue.language)[1]
        scores.append(words_in_role(made.revised["transcript"].segments, truth))
    return _tally(scores)


def _tally(scores):
    """The words in their right roles, and the calls with over nine in ten right."""
    right, judged = map(sum, zip(*scores, strict=True))
    return f"{right / judged:.1%} of words, {sum(a > 0.9 * b for a, b in scores)} of {len(scores)} calls"


def brief_scores(dialogue, files):
    found, cues = reviewed(dialogue, files), dialogue.cues(str)
    for part, labels in dialogue.labels.items():
        cited = found.actions if part == "actions" else list(filter(None, [getattr(found, part)]))
        allowed, needed = [cues[n] for n in labels], [[cues[n]] for n, must in labels.items() if must]
        yield part, citations(cited, needed if part == "actions" else [allowed] * bool(needed), allowed)


def category_scores(files):
    listed = tomllib.loads((LABELS / "categories.toml").read_text("utf-8"))
    talk = [text for language in ("en", "es") for each in invented(language) for _, text in each.turns]
    for name, own in listed.items():
        texts = [*own["matching"], *own["others"], *talk]
        dialogue = Dialogue("en", [("caller", text) for text in texts], {})
        [found] = reviewed(dialogue, files, call_categories={name: {"examples": own["examples"]}}).categories
        matched = [bool(Timeline(found.matches).overlap_ms(cue)) for cue in dialogue.cues(str)]
        wanted, near = len(own["matching"]), len(own["others"])
        elsewhere = [text for text, hit in zip(talk, matched[wanted + near :], strict=True) if hit]
        print(
            f"category {name}: {sum(matched[:wanted])} of {wanted} found, "
            f"{sum(matched[wanted : wanted + near])} of {near} near misses; of {len(talk)} other lines:",
            elsewhere,
        )


def text(folders, work):
    files = Files(FolderStore(work / "store"), "benchmark", work)
    sets = {name: list(public(folders, f"sum_{name}")) for name in ("dialogsum", "tweetsumm")}
    for name, dialogues in (sets | {f"invented {it}": list(invented(it)) for it in ("en", "es")}).items():
        print(f"{name}, {len(dialogues)} calls")
        print("  roles of two speakers:", role_scores(dialogues, {"agent": "X", "caller": "Y"}.get))
        print("  roles with no speakers:", role_scores(dialogues, lambda _: None))
        totals = defaultdict(Citations)
        for part, score in (pair for dialogue in dialogues for pair in brief_scores(dialogue, files)):
            totals[part] += score
        for part, it in totals.items():
            print(f"  {part}: {it.right} of {it.given} given are right, {it.found} of {it.wanted} found")
    category_scores(files)


def indexed(path, work, only=(), **settings):
    [outcome] = earmark.index(path, out=work / "out", only=only, settings=CALL | settings, home=work / "home")
    return outcome.index


def mono(paths, work):
    scores = []
    for path in paths:
        legs = indexed(path, work, ["speakers"]).turns
        truth = {role: Timeline(it for it in legs if it.channel == n) for n, role in enumerate(PEOPLE)}
        mixed = indexed(path, work, ["speakers", "call"], audio_channels="mix")
        right, judged = words_in_role(mixed.segments, truth)
        scores.append((right, judged))
        share = truth["agent"].duration_ms / sum(line.duration_ms for line in truth.values())
        print(
            f"{path.name}: {right} of {judged} words ({right / judged:.1%}) have their channel's role; "
            f"the agent's share is {mixed.call.talk_share['agent']:.1%} against {share:.1%}",
            flush=True,
        )
    print(_tally(scores))


def speak(folders, _):
    sys.path.append(str(SAMPLES))
    from synthesise import RATE, VOICES, Voice

    voices = [Voice(*voice) for voice in VOICES]
    folders[0].mkdir(parents=True, exist_ok=True)
    for n, dialogue in enumerate(invented("en")):
        parts = []
        for role, said in dialogue.turns:
            side = PEOPLE.index(role)
            parts.append(np.outer(voices[(side + n) % 2].say_all(said), np.eye(2)[side]))
        soundfile.write(
            folders[0] / f"call{n:02}.wav", resample_poly(np.concatenate(parts), 8000, RATE), 8000, "ULAW"
        )


def stages(paths, work):
    """Tasks are made to take turns, so that each is charged with its own time."""
    spent, compute, turn = defaultdict(float), Execution.compute, threading.Lock()

    def timed(execution, files):
        with turn:
            began = time.process_time()
            result = compute(execution, files)
            spent[execution.task.stage] += time.process_time() - began
        return result

    indexed(SAMPLES / "support-call.ogg", work)
    Execution.compute = timed
    indexed(paths[0], work)
    print(*(f"{name:12}{seconds:6.2f}" for name, seconds in spent.items()), sep="\n")
    print(f"{'in all':12}{sum(spent.values()):6.2f} CPU seconds")


def latency(paths, work):
    """Each run is a new recording, so nothing is reused. The first warms the workers."""
    with cluster_desk() as desk:
        for run in range(1 + TIMED_RUNS):
            name = f"benchmark-{uuid.uuid4()}"
            inputs, order = find_inputs(paths[:1], work / str(run), None), make_order([], CALL, id=name)
            began = time.perf_counter()
            [outcome] = client.submit(desk, inputs, order, wait=True, watcher=Watcher())
            seconds, index = time.perf_counter() - began, outcome.index
            desk.delete(name)
            assert index.call and index.summary
            length = clock(index.recording.duration_ms)
            print(f"{'warm' if run else 'first'} run: {seconds:.1f} s for a call of {length}", flush=True)


if __name__ == "__main__":
    verbs = {verb.__name__: verb for verb in (text, speak, mono, stages, latency)}
    if len(sys.argv) < 3 or sys.argv[1] not in verbs:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as temporary:
        verbs[sys.argv[1]](list(map(Path, sys.argv[2:])), Path(temporary))
