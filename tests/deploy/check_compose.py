"""Compose's own reading of the files. `make check-deploy` runs it; no engine is needed."""

import json
import os
import re
import subprocess

import pytest

from builders import ROOT

PLAIN, SECURE = ["compose.yaml"], ["compose.yaml", "deploy/compose.tls.yaml"]


def compose(files, variables):
    """Without the passwords of whoever runs it."""
    options = ["--env-file", os.devnull, "--profile", "tools", *(f"--file={file}" for file in files)]
    return subprocess.run(
        ["docker-compose", *options, "config", "--format", "json"],
        cwd=ROOT,
        env={"PATH": os.environ["PATH"]} | variables,
        capture_output=True,
        text=True,
    )


def services_of(files, passwords):
    done = compose(files, passwords)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)["services"]


@pytest.fixture(params=[PLAIN, SECURE], ids=["plain", "tls"])
def services(request, passwords):
    return services_of(request.param, passwords)


def test_each_build_names_a_target_of_the_dockerfile(services):
    targets = re.findall(r"^FROM \S+ AS (\w+)", (ROOT / "Dockerfile").read_text(), re.MULTILINE)
    built = {service["image"]: service["build"] for service in services.values() if "build" in service}
    assert {build.get("target", "") for build in built.values()} <= {"", *targets}
    assert {it["image"] for it in services.values() if it.get("pull_policy") == "never"} == built.keys()


def test_only_the_pages_are_published_and_only_on_loopback(services):
    published = {(name, port["host_ip"]) for name, it in services.items() for port in it.get("ports", [])}
    assert published == {("gateway", "127.0.0.1"), ("jaeger", "127.0.0.1")}


def test_no_password_is_on_a_command_line(services, passwords):
    lines = json.dumps(
        [(service.get("command"), service.get("healthcheck")) for service in services.values()]
    )
    assert not any(password in lines for password in passwords.values())


def test_workers_are_checked_and_can_be_scaled(services):
    workers = [service for service in services.values() if (service.get("command") or [""])[0] == "worker"]
    assert workers
    for worker in workers:
        assert "healthcheck" in worker and "container_name" not in worker


def test_with_tls_every_client_uses_it(passwords):
    for name, service in services_of(SECURE, passwords).items():
        if url := service.get("environment", {}).get("EARMARK_NATS_URL"):
            assert url.startswith("tls://"), name
            assert [secret["source"] for secret in service["secrets"]] == ["ca.crt"]


def test_no_password_has_a_default(passwords):
    for left_out in passwords:
        done = compose(PLAIN, {name: value for name, value in passwords.items() if name != left_out})
        assert done.returncode and "run make .env" in done.stderr


def test_a_misspelt_key_is_refused(passwords, tmp_path):
    (tmp_path / "wrong.yaml").write_text("services: {asr: {helthcheck: {}}}")
    assert "helthcheck" in compose([*PLAIN, tmp_path / "wrong.yaml"], passwords).stderr
