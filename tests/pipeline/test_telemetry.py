"""Traces through the real OTLP exporter, and a worker's metrics, checks and log."""

import json
import os
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from prometheus_client.parser import text_string_to_metric_families

from builders import NEWS
from rigs import HOSTED, Talk, cluster_rig, until

TRACE, CALLER = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"


@pytest.fixture
def collector():
    """The variables that send spans here, and the spans."""
    spans = []

    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            sent = ExportTraceServiceRequest.FromString(self.rfile.read(int(self.headers["Content-Length"])))
            spans.extend(
                span for it in sent.resource_spans for scope in it.scope_spans for span in scope.spans
            )
            self.send_response(200)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Receiver) as server:
        threading.Thread(target=server.serve_forever).start()
        address = f"http://127.0.0.1:{server.server_port}"
        yield {"OTEL_EXPORTER_OTLP_ENDPOINT": address, "OTEL_BSP_SCHEDULE_DELAY": "100"}, spans
        server.shutdown()


def test_a_local_job_is_one_trace_with_a_span_for_each_shard(local_rig, collector, tmp_path):
    variables, spans = collector
    assert local_rig.earmark("index", NEWS, "--out", tmp_path, "--only", "asr", **variables).returncode == 0
    assert len({span.trace_id for span in spans}) == 1
    assert {"submit", "ingest", "sounds", "transcript", "publish"} <= {span.name for span in spans}
    shards = [
        it.value.int_value for s in spans if s.name == "asr" for it in s.attributes if "shard" in it.key
    ]
    assert sorted(shards) == list(range(len(shards))) != [0]


@pytest.mark.skipif("EARMARK_NATS_URL" in os.environ, reason="it needs a cluster of its own")
def test_a_cluster_job_joins_its_callers_trace_and_is_counted_and_logged(collector, tmp_path):
    (variables, spans), talk = collector, Talk(tmp_path, "raise")
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"

    def ask(path):
        return httpx.get(f"http://{address}{path}", trust_env=False, timeout=30)

    with cluster_rig(tmp_path / "cluster", EARMARK_HEALTH_ADDRESS=address, **variables) as rig:
        job = rig.submit(*talk.arguments, TRACEPARENT=f"00-{TRACE}-{CALLER}-01")
        rig.ended(job)
        until(lambda: "publish" in {span.name for span in spans})
        until(lambda: "earmark_jobs_total{" in ask("/metrics").text)
        families = text_string_to_metric_families(ask("/metrics").text)
        metrics = {
            (it.name, *sorted(it.labels.values())): it.value for each in families for it in each.samples
        }
        assert (ask("/healthz").status_code, ask("/readyz").status_code) == (200, 200)
        rig.cluster.stop(["nats"])
        until(lambda: ask("/readyz").status_code == 503)
        assert ask("/healthz").status_code == 200
        rig.cluster.up({"worker": HOSTED})
        until(lambda: ask("/readyz").status_code == 200)

    (submit,) = (span for span in spans if span.name == "submit")
    assert {span.trace_id.hex() for span in spans} == {TRACE}
    assert submit.parent_span_id.hex() == CALLER
    tasks = sorted(
        (s for s in spans if s.parent_span_id == submit.span_id), key=lambda s: s.start_time_unix_nano
    )
    assert [span.name for span in tasks] == ["ingest", "transcript", "unruly", "unruly", "publish"]
    assert "ValueError" in tasks[2].status.message

    assert metrics["earmark_task_failures_total", "unruly"] == 2
    assert metrics["earmark_jobs_total", "failed"] == metrics["earmark_stage_seconds_count", "ingest"] == 1
    assert metrics["earmark_lag_seconds_count", "batch", "publish"] == 1
    assert metrics["earmark_waiting_tasks", "batch", "ingest"] == 0
    assert metrics["earmark_audio_hours_total",] > 0

    log = (tmp_path / "cluster/worker.log").read_text()
    lines = [line for line in map(json.loads, log.splitlines()) if line["message"].startswith("task")]
    assert {(line["job"], line["trace_id"]) for line in lines} == {(job, TRACE)}
    assert "marzipan" not in log + str(spans)
