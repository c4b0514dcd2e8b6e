import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from call.scripts import ACTION, GREETING, ISSUE, OUTCOME, SERVICE, Script
from earmark_call.acts import classify


def texts(review):
    return [it and it.text for it in (review.issue, review.outcome, *review.actions)]


def test_each_part_cites_its_speaker_and_time(files):
    script = Script(SERVICE)
    review = script.review(files).call
    assert texts(review) == [ISSUE, OUTCOME, ACTION]
    assert [(it.speaker, it.start_ms) for it in (review.issue, review.outcome)] == [
        ("caller", script.segments[1].start_ms),
        ("agent", script.segments[4].start_ms),
    ]


def test_spanish(files):
    lines = [
        ("A", "Hotel Las Dunas, ¿en qué puedo ayudarle?"),
        ("C", "Hola, mire, eh, me cobraron una noche que no usé."),
        ("A", "Déjeme revisar su reserva."),
        ("A", "Ya le he devuelto esa noche a su tarjeta."),
        ("A", "Mañana le enviaré la factura corregida."),
    ]
    review = Script(lines, language="es").review(files).call
    assert texts(review) == ["Me cobraron una noche que no usé.", lines[3][1], lines[4][1]]


def test_what_the_call_lacks_stays_empty(files):
    dropped = [*SERVICE[:2], ("A", "Let me check that for you."), ("A", "Have you restarted it?")]
    wrong_number = [("A", GREETING), ("C", "Oh, sorry, wrong number."), ("A", "No problem, goodbye.")]
    assert texts(Script(dropped).review(files).call) == [ISSUE, None]
    assert texts(Script(wrong_number).review(files).call) == [None, None]


@pytest.mark.parametrize(
    "ending",
    [
        ("A", "Unfortunately we cannot replace a router that is this old."),
        ("C", "The internet is working again now."),
    ],
)
def test_a_refusal_or_a_fix_is_an_outcome(ending, files):
    assert texts(Script([*SERVICE[:3], ending]).review(files).call) == [ISSUE, ending[1]]


def test_an_offer_is_no_outcome_or_action(files):
    offer = ("A", "Would you like me to send you a new router tomorrow?")
    assert texts(Script([*SERVICE[:3], offer]).review(files).call) == [ISSUE, None]


def test_a_sentence_that_a_pause_has_cut_is_quoted_whole(files):
    lines = [
        SERVICE[0],
        ("C", "I am calling because the fridge that I bought"),
        ("C", "and paid for is broken.", 2500),
    ]
    issue = Script([*lines, *SERVICE[2:]]).review(files).call.issue
    assert issue.text == "I am calling because the fridge that I bought and paid for is broken."


def test_in_an_outgoing_call_the_agent_gives_the_issue(files):
    reason = "I am calling about your unpaid invoice from March."
    lines = [("A", "Hello, is that Mr. Reed?"), ("C", "Speaking."), ("A", reason), ("C", "I see.")]
    assert texts(Script(lines).review(files).call) == [reason, None]


def test_the_words_alone_serve_with_another_embedding_model():
    acts = classify([ISSUE, OUTCOME, ACTION], None, "other weights")
    assert min(acts.of("problem")[0], acts.of("done")[1], acts.of("promise")[2]) > 0.5


@pytest.fixture
def endpoint():
    """On loopback. It gives its `answers` in turn, and then the last one again."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            answer = server.answers[min(len(server.read), len(server.answers) - 1)]
            server.read.append(request["messages"][1]["content"])
            self.send_response(200)
            self.end_headers()
            content = json.dumps({"issue": None, "outcome": None, "actions": []} | answer)
            self.wfile.write(json.dumps({"choices": [{"message": {"content": content}}]}).encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.read, server.url = [], f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_a_language_model_writes_and_a_wrong_citation_is_moved(endpoint, files):
    claims = (
        {"text": "The router has stopped working.", "line": 2},
        {"text": "Email the tracking number.", "line": 1},
    )
    endpoint.answers = [{"issue": claims[0], "actions": [claims[1]]}]
    script = Script(SERVICE)
    made = script.review(files, llm_url=endpoint.url)
    assert (texts(made.call), made.method) == (
        [claims[0]["text"], None, claims[1]["text"]],
        "language_model:default",
    )
    assert (made.call.actions[0].speaker, made.call.actions[0].start_ms) == (
        "agent",
        script.segments[5].start_ms,
    )


def test_a_long_call_is_read_whole(endpoint, files):
    lines = [
        *SERVICE[:2],
        *[("A", f"I am checking port number {n} of the cabinet.") for n in range(8)],
        *SERVICE[4:],
    ]
    endpoint.answers = [
        {"issue": {"text": "The router has stopped working.", "line": 2}},
        {"outcome": {"text": "A new router is ordered.", "line": 11}},
    ]
    review = Script(lines).review(files, llm_url=endpoint.url, llm_part_words=100).call
    assert texts(review) == ["The router has stopped working.", "A new router is ordered."]
    assert all(text in " ".join(endpoint.read) for _, text in lines)


@pytest.mark.parametrize("invented", ["A voucher was granted as compensation.", "Ordered 2 new routers."])
def test_an_invention_is_refused_and_the_quotations_stand(invented, endpoint, files):
    endpoint.answers = [{"outcome": {"text": invented, "line": 5}}]
    made = Script(SERVICE).review(files, llm_url=endpoint.url)
    assert texts(made.call) == [ISSUE, OUTCOME, ACTION]
    assert ([it.kind for it in made.findings], made.provisional) == (["language_model"], True)
