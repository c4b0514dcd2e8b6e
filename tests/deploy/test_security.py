"""NATS and the store, configured as the deployments configure them, want credentials and speak TLS."""

import asyncio
import json
import re
import shutil
import subprocess
import sys
from functools import partial
from urllib.request import ProxyHandler, build_opener

import nats
import pytest
import yaml

from builders import ROOT
from commands import EARMARK, Command
from earmark.errors import OutageError
from earmark.runners.cluster.link import linked
from earmark.runners.cluster.settings import ClusterSettings

HOSTED = ["ingest", "transcript", "publish"]
fetch = build_opener(ProxyHandler({})).open


def read(path):
    return next(yaml.safe_load_all((ROOT / path).read_text()))


(NATS,) = read("k8s/base/nats.yaml")["spec"]["template"]["spec"]["containers"]


def settings_of(variables, **changes):
    return ClusterSettings(
        **{name.removeprefix("EARMARK_").lower(): value for name, value in variables.items()} | changes
    )


@pytest.fixture(scope="module")
def nodes(servers, passwords):
    """The ports of three NATS servers, as in Kubernetes with TLS."""
    nodes = [{port: servers.port() for port in (4222, 6222, 8222)} for _ in range(3)]
    (routes,) = (variable["value"] for variable in NATS["env"] if variable["name"] == "NATS_ROUTES")
    routes = re.sub(r"nats-(\d)\.nats-peers:6222", lambda n: f"localhost:{nodes[int(n[1])][6222]}", routes)
    for number, ports in enumerate(nodes):
        servers.start_nats(
            name := f"nats-{number}",
            (ROOT / "k8s/base/nats.conf").read_text(),
            ports,
            (ROOT / "k8s/components/tls/tls.conf").read_text(),
            POD_NAME=name,
            NATS_PASSWORD=passwords["NATS_PASSWORD"],
            NATS_ROUTES=routes.replace("$(NATS_PASSWORD)", passwords["NATS_PASSWORD"]),
        )
    return nodes


@pytest.fixture(scope="module")
def secured(servers, passwords, nodes):
    """The variables of a cluster with TLS throughout, and a worker that can index a transcript."""
    tls, port, health = servers.folder / "tls", servers.port(), f"127.0.0.1:{servers.port()}"
    shutil.copy(tls / "tls.crt", tls / "public.crt")
    shutil.copy(tls / "tls.key", tls / "private.key")
    store = read("compose.yaml")["services"]["store"]["environment"]
    store["MINIO_ROOT_PASSWORD"] = passwords["STORE_PASSWORD"]
    address = "--address", f"127.0.0.1:{port}"
    servers.start("store", "minio", "server", "--quiet", "--certs-dir", tls, *address, "data", **store)
    variables = {
        "EARMARK_NATS_URL": f"tls://earmark:{passwords['NATS_PASSWORD']}@localhost:{nodes[0][4222]}",
        "EARMARK_S3_URL": f"https://localhost:{port}",
        "EARMARK_S3_ACCESS_KEY": "earmark",
        "EARMARK_S3_SECRET_KEY": passwords["STORE_PASSWORD"],
        "EARMARK_CA_FILE": str(tls / "ca.crt"),
    }
    servers.start("worker", EARMARK, "worker", *HOSTED, **variables, EARMARK_HEALTH_ADDRESS=health)
    _, _, *check = read("compose.yaml")["services"]["asr"]["healthcheck"]["test"]
    check = [sys.executable, *(part.replace("127.0.0.1:8000", health) for part in check)]
    servers.until(lambda: subprocess.run(check, capture_output=True).returncode == 0)
    return variables


@pytest.fixture(scope="module")
def single(servers, passwords):
    """The addresses of NATS as in Compose, without TLS and with it."""
    config, password = read("compose.yaml")["configs"]["nats"]["content"], passwords["NATS_PASSWORD"]
    addresses = []
    for name, file in (("plain", "compose.yaml"), ("secure", "deploy/compose.tls.yaml")):
        ports, tls = (
            {4222: servers.port(), 8222: servers.port()},
            read(file)["configs"]["nats-tls"]["content"],
        )
        servers.start_nats(name, config.replace("$$", "$"), ports, tls, NATS_PASSWORD=password)
        servers.until(partial(fetch, f"http://127.0.0.1:{ports[8222]}/healthz"), OSError).close()
        addresses.append(f"localhost:{ports[4222]}")
    return addresses


def test_a_transcript_is_indexed_over_tls_on_replicated_streams(secured, nodes, tmp_path):
    (talk := tmp_path / "talk.txt").write_text("The bridge opens in May.")

    index = Command(["submit", "--wait"], secured).index(talk, tmp_path / "out", "--only", "transcript")

    assert [segment["text"] for segment in index["segments"]] == [talk.read_text()]
    with fetch(f"http://127.0.0.1:{nodes[0][8222]}/jsz?acc=$G&consumers=true&config=true") as reply:
        streams = {it["name"]: it for it in json.load(reply)["account_details"][0]["stream_detail"]}
    assert {stream["config"]["num_replicas"] for stream in streams.values()} == {3}
    # KEDA asks the same question.
    (scaled,) = (
        it for it in read("k8s/components/keda/scaling.yaml")["items"] if it["metadata"]["name"] == "ingest"
    )
    for wanted in (trigger["metadata"] for trigger in scaled["spec"]["triggers"]):
        assert wanted["consumer"] in {it["name"] for it in streams[wanted["stream"]]["consumer_detail"]}


def test_nats_answers_its_probes(servers, secured, nodes):
    for probe in ("startupProbe", "livenessProbe", "readinessProbe"):
        url = f"http://127.0.0.1:{nodes[2][8222]}{NATS[probe]['httpGet']['path']}"
        servers.until(partial(fetch, url), OSError).close()


def test_the_doctor_names_the_services_without_a_worker(secured):
    done = Command(["doctor"], secured)()
    absent = set(re.findall(r"missing +cluster +(\w+) has no worker", done.stdout))
    assert done.returncode == 1
    assert {"sounds", "asr"} <= absent and not {"ingest", "publish"} & absent


def test_nats_refuses_missing_and_wrong_credentials(secured, nodes, single, passwords):
    tls = settings_of(secured).nats_tls

    async def connect(url):
        options = {"tls": tls} if url.startswith("tls") else {}
        await (await nats.connect(url, allow_reconnect=False, **options)).close()

    for scheme, address in zip(("nats", "tls", "tls"), (*single, f"localhost:{nodes[1][4222]}"), strict=True):
        asyncio.run(connect(f"{scheme}://earmark:{passwords['NATS_PASSWORD']}@{address}"))
        for credentials in ("", "earmark:wrong@"):
            with pytest.raises(nats.errors.Error, match="Authorization Violation"):
                asyncio.run(connect(f"{scheme}://{credentials}{address}"))


@pytest.mark.parametrize("change", [{"s3_access_key": "", "s3_secret_key": ""}, {"s3_secret_key": "wrong"}])
def test_the_store_refuses_missing_and_wrong_credentials(secured, change):
    with pytest.raises(OutageError, match="refused the request"):
        settings_of(secured, **change).store().prepare()


def test_a_server_with_an_unknown_certificate_is_refused(secured):
    trusting_others = settings_of(secured, ca_file=None)
    with pytest.raises(OutageError):
        trusting_others.store().prepare()
    with pytest.raises(OutageError), linked(trusting_others):
        pass


def test_a_tls_address_never_falls_back_to_plain_text(secured, single, passwords):
    url = f"tls://earmark:{passwords['NATS_PASSWORD']}@{single[0]}"
    with pytest.raises(OutageError), linked(settings_of(secured, nats_url=url)):
        pass
