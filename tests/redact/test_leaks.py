"""However a job ends, on either runner, no byte that Earmark keeps or prints holds an original."""

import io
import json
import re
import subprocess
import uuid
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
import soundfile
from scipy.signal import correlate, resample_poly

import earmark
from builders import read_samples
from earmark.graph import stages
from earmark.records.edits import Correction
from earmark.runners.local.embedded import working_on
from earmark.runners.local.library import Library
from earmark_redact import redaction
from loopback import Loopback
from rigs import Rig, until

PAYMENT = """\
Agent: Which card did you pay with?
Caller: It is five one oh five, one oh five one,
Agent: Mm-hm.
Caller: 0510 5100, and it expires oh nine twenty-nine.
Agent: And where should the confirmation go?
Caller: To quillon dot varga at example dot com, or ring 202-555-0147 and ask for Zebedee.
Agent: I have refunded 86 dollars.
"""
ORIGINALS = re.compile(r"five one oh five|0510 5100|oh nine twenty|quillon|555 0147|4000 0566", re.IGNORECASE)
SPOKEN = [
    "Good morning. My card number is",
    "4 9 1 7, 6 1 3 8, 2 5 9 4, 7 3 6 2.",
    "Please send it by Friday.",
]
OTHERS = [name for name in stages() if name != "redact"]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    variables = {"EARMARK_HOME": str(folder / "client")}
    servers = Loopback(folder, variables)
    try:
        servers.up({"others": OTHERS, "redact": ["redact"]})
        yield Rig(variables | servers.variables, servers)
    finally:
        servers.down()


@pytest.fixture
def local(tmp_path):
    return Rig({"EARMARK_HOME": str(tmp_path / "home")})


@pytest.fixture(params=["local", "cluster"])
def case(request, tmp_path):
    return Case(request.getfixturevalue(request.param), tmp_path)


class Case:
    def __init__(self, rig, folder):
        self.rig, self.out, self.printed = rig, folder / "out", []
        self.source, self.id = folder / "call.txt", uuid.uuid4().hex[:8]
        self.source.write_text(PAYMENT)

    def run(self, *arguments):
        done = self.rig.earmark(*arguments)
        self.printed.append(done.stdout + done.stderr)
        return done

    def index(self, *options):
        before = self.source.read_bytes(), self.source.stat().st_mtime_ns
        done = self.run(*self.rig.indexing, self.source, "--out", self.out, "--id", self.id, *options)
        assert (self.source.read_bytes(), self.source.stat().st_mtime_ns) == before
        return done

    def result(self, name):
        return (self.out / self.source.name / name).read_text("utf-8")

    def contents(self):
        """The files of the library, results, broker and logs, the bucket's objects, and all output."""
        servers = self.rig.cluster
        for root in (self.out, servers.folder if servers else Path(self.rig.variables["EARMARK_HOME"])):
            for path in root.rglob("*"):
                if path.is_file() and "minio" not in path.relative_to(root).parts:
                    yield str(path), path.read_bytes()
        if servers:
            store = servers.settings.store()
            for address, blob in store.listing("s3://earmark/"):
                with store.open_theirs(address, blob.name) as stored:
                    yield address, stored.read()
        with self.rig.desk() as desk:
            yield "events", b"".join(event for _, event in desk.events.read(0, 10**6))
        yield "output", "".join(self.printed).encode()

    def leaks(self, originals=ORIGINALS):
        """Timed words are stored one by one, so they are joined first."""
        texts = ((name, content.decode("latin-1")) for name, content in self.contents())
        joined = ((name, " ".join([it, *re.findall(r'"text":\s*"([^"]*)"', it)])) for name, it in texts)
        return [name for name, text in joined if originals.search(re.sub(r"\W+", " ", text))]


def test_a_finished_job_leaves_placeholders_only(case):
    done = case.index("--redact", "--profile", "call", "--set", 'redact_patterns=["Zebedee"]')

    assert done.returncode == 0, done.stderr
    assert not case.leaks()
    for name in ("index.json", "captions.vtt", "captions.srt", "report.html"):
        text = " ".join(re.sub(r"<[^<>]*>", " ", case.result(name)).split())
        assert all(
            it in text for it in ("[card number]", "[email address]", "[personal detail]", "86 dollars")
        )
        assert "Zebedee" not in text


def test_a_failed_job_leaves_nothing(case):
    case.source.write_text(f"{PAYMENT}Caller: {'a' * 60}!")
    done = case.index("--redact", "--only", "transcript", "--set", 'redact_patterns=["(a|aa)+$"]')

    assert done.returncode == 1
    assert "too slow" in done.stderr
    assert not case.leaks()


def test_the_refusal_of_a_file_does_not_quote_it(case):
    case.source = case.source.with_suffix(".vtt")
    case.source.write_text(
        "WEBVTT\n\n00:01.000 --> 00:02.000\nHello\n\n00:03 --> 0510 5100 quillon\n202-555-0147\n"
    )

    assert case.index("--redact", "--only", "transcript").returncode == 1
    assert not case.leaks()


def test_a_job_cancelled_on_one_machine_leaves_nothing(local, tmp_path, monkeypatch):
    case, go_on, seen = Case(local, tmp_path), redaction.redacted, []

    def cancelled_meanwhile(*arguments):
        seen.extend(case.leaks())
        made = go_on(*arguments)
        case.run("cancel", case.id)
        return made

    monkeypatch.setattr(redaction, "redacted", cancelled_meanwhile)
    options = {"only": ["transcript"], "settings": {"redact": True}, "id": case.id}
    (outcome,) = earmark.index(case.source, out=case.out, home=local.variables["EARMARK_HOME"], **options)

    assert seen
    assert "cancel" in outcome.error
    assert not case.leaks()


def test_a_job_cancelled_on_a_cluster_leaves_nothing(cluster, tmp_path):
    case = Case(cluster, tmp_path)
    cluster.cluster.stop(["redact"])
    try:
        job = cluster.submit(case.source, "--id", case.id, "--redact", "--only", "transcript")
        with cluster.desk() as desk:
            until(lambda: "transcript.0" in desk.state(job).done)
        assert case.leaks()
        assert case.run("cancel", job).returncode == 0
    finally:
        cluster.cluster.up({"redact": ["redact"]})
    assert not case.leaks()


def test_indexing_again_with_redaction_erases_the_earlier_revision(case):
    assert case.index().returncode == 0
    assert "refunded" in case.run("search", "refunded").stdout
    assert case.leaks()
    case.printed.clear()

    assert case.index("--redact").returncode == 0
    assert not case.leaks()


@contextmanager
def working_desk(rig):
    if rig.cluster:
        with rig.desk() as desk:
            yield desk
    else:
        with Library(Path(rig.variables["EARMARK_HOME"])) as library, working_on(library):
            yield library.desk


def test_a_correction_is_redacted_too(case):
    assert case.index("--redact", "--only", "transcript").returncode == 0
    with working_desk(case.rig) as desk:
        before = desk.published(case.id).index
        word = before.segments[-1].words[0]
        new = Correction(start_ms=word.start_ms, end_ms=word.end_ms, text="To 4000 0566 5566 5556 I")
        job = desk.edit(case.id, lambda edits: edits.correcting(new, before.segments)).job
        until(lambda: desk.state(job.id).ended_at)
        after = desk.published(case.id).index

    assert after.segments[-1].text == "To [card number] I have refunded 86 dollars."
    assert after.segments[:-1] == before.segments[:-1]
    assert set(before.findings) < set(after.findings)
    assert not case.leaks()


def speak(text):
    wav = subprocess.check_output(["espeak-ng", "--stdout", "-v", "en-us", "-s", "140", text])
    return resample_poly(soundfile.read(io.BytesIO(wav))[0], 320, 441) / 2


def holds(samples, part):
    """Whether a recording has this sound anywhere, however it was coded."""
    power = correlate(samples**2, np.ones(len(part)), "valid").clip(1e-3)
    return (correlate(samples, part, "valid") / np.sqrt(power * (part @ part))).max() > 0.8


def test_no_kept_audio_holds_the_number_or_the_keys(case, tmp_path):
    opening, number, closing = map(speak, SPOKEN)
    time, pause = np.arange(1600) / 16_000, np.zeros(8000)
    key = 0.1 * np.sin(2 * np.pi * 770 * time) + 0.1 * np.sin(2 * np.pi * 1336 * time)
    case.source = tmp_path / "call.wav"
    parts = [opening, number, pause, closing, pause, key, pause]
    soundfile.write(case.source, np.concatenate(parts), 16_000)
    secrets = [key, *np.array_split(number[:-8000], 6)]

    def recordings():
        for name, content in case.contents():
            if content[:4] in (b"RIFF", b"fLaC") or content[4:8] == b"ftyp":
                (tmp_path / "heard").write_bytes(content)
                yield name, read_samples(tmp_path / "heard")

    options = "--only", "transcript,playback", "--language", "en"
    assert case.index(*options).returncode == 0
    assert all(holds(samples, part) for _, samples in recordings() for part in secrets)
    assert case.index(*options, "--redact").returncode == 0

    kept = dict(recordings())
    assert len(kept) == 3  # the stream, its playable copy, and that copy among the results
    assert not [name for name, samples in kept.items() for part in secrets if holds(samples, part)]
    assert all(holds(it, opening[:12_000]) and holds(it, closing[-16_000:]) for it in kept.values())
    index = json.loads(case.result("index.json"))
    said = " ".join(segment["text"] for segment in index["segments"])
    assert re.fullmatch(r"\D*\[card number\]\D*Friday\D*", said)
    assert {"redacted", "keypad_tones"} <= {finding["kind"] for finding in index["findings"]}
