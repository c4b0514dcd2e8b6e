import base64
import json
import logging
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from builders import make_transcript
from earmark import events, webhooks
from earmark.errors import UsageError
from earmark.records.index import Index, Recording
from earmark.webhooks import delivering
from rigs import until

SECRET, OTHER = ("whsec_" + base64.b64encode(letter * 32).decode() for letter in (b"a", b"b"))


class Receiver(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.calls, self.accepted = [], []
        self.answer = lambda path: 204

    def has(self, ids):
        until(lambda: len(self.accepted) >= len(ids))
        return self.accepted == ids


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        status = self.server.answer(self.path)
        self.server.calls.append((self.path, dict(self.headers), body))
        if status == 204:
            self.server.accepted.append(json.loads(body)["id"])
        if status:
            self.send_response(status)
            self.send_header("location", "/elsewhere")
            self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def receiver(monkeypatch):
    with Receiver() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("EARMARK_WEBHOOK_URLS", f"{server.url}/hook?token=hush")
        monkeypatch.setenv("EARMARK_WEBHOOK_SECRET", SECRET)
        monkeypatch.setattr(webhooks, "FIRST_PAUSE_S", 0.01)
        monkeypatch.setattr(webhooks, "LONGEST_PAUSE_S", 0.05)
        yield server
        server.shutdown()


def publish(desk, name, count=3):
    recording = Recording(id=name, name=name, revision=1, duration_ms=9, language="fi")
    found = events.of_index(
        Index(recording=recording, segments=make_transcript(["Hyvää päivää."] * count).segments)
    )
    desk.events.append(recording.key, 1, found)
    return [event.id for event in found]


def test_each_secret_verifies_what_is_posted(desk, receiver, monkeypatch):
    monkeypatch.setenv("EARMARK_WEBHOOK_SECRET", f"{SECRET} {OTHER}")
    with delivering(desk):
        assert receiver.has(publish(desk, "a"))
    _, headers, body = receiver.calls[0]
    assert headers["content-type"] == "application/cloudevents+json"
    for secret in (SECRET, OTHER):
        assert Webhook(secret).verify(body, headers)["data"]["text"] == "Hyvää päivää."
    with pytest.raises(WebhookVerificationError):
        Webhook(b"c" * 32).verify(body, headers)


def test_failures_and_redirects_are_retried_in_order(desk, receiver, caplog):
    answers = iter([204, 500, None, 307, 429])
    receiver.answer = lambda path: next(answers, 204)
    ids = publish(desk, "a")
    with caplog.at_level(logging.INFO), delivering(desk):
        assert receiver.has(ids)
    assert [headers["webhook-id"] for _, headers, _ in receiver.calls[1:6]] == [ids[1]] * 5
    assert {path for path, _, _ in receiver.calls} == {"/hook?token=hush"}
    assert "tried again" in caplog.text
    assert not any("hush" in str(vars(record)) for record in caplog.records)


def test_a_restart_neither_repeats_nor_skips(desk, receiver):
    ids = publish(desk, "a")
    with delivering(desk):
        assert receiver.has(ids)
    ids += publish(desk, "b")
    with delivering(desk):
        assert receiver.has(ids)


def test_two_gateways_send_each_event_once(desk, receiver):
    with delivering(desk), delivering(desk):
        assert receiver.has([name for n in range(5) for name in publish(desk, f"r{n}", 10)])


def test_what_is_withdrawn_during_an_outage_is_never_sent(desk, receiver):
    gone = Recording(id="a", name="a", revision=2, duration_ms=9, language=None)
    publish(desk, "a")

    def delete_and_refuse(path):
        desk.events.append(gone.key, 2, [events.deleted(gone)])
        desk.events.retract(gone.key, 2)
        receiver.answer = lambda path: 204
        return 503

    receiver.answer = delete_and_refuse
    with delivering(desk):
        assert receiver.has([f"{gone.key}-2-deleted"])


def test_a_failing_address_holds_up_no_other(desk, receiver, monkeypatch):
    monkeypatch.setenv("EARMARK_WEBHOOK_URLS", f"{receiver.url}/down {receiver.url}/up")
    monkeypatch.setenv("EARMARK_WEBHOOK_EVENTS", "recording")
    receiver.answer = lambda path: 204 if path == "/up" else 500
    with delivering(desk):
        assert receiver.has([publish(desk, "a")[-1], publish(desk, "b")[-1]])


@pytest.mark.parametrize(
    ("name", "value"),
    [("SECRET", ""), ("SECRET", "whsec_c2hvcnQ="), ("SECRET", "hush!"), ("URLS", "hush"), ("EVENTS", "some")],
)
def test_a_wrong_setting_is_named_and_not_shown(desk, receiver, monkeypatch, name, value):
    monkeypatch.setenv(f"EARMARK_WEBHOOK_{name}", value)
    with pytest.raises(UsageError, match=f"(?i)webhook_{name}") as refusal, delivering(desk):
        pass
    assert "hush" not in str(refusal.value)
