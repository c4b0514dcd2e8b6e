"""The deployment files follow the code."""

import yaml

from builders import ROOT
from earmark.graph import stages

SERVICES = {stage.service for stage in stages().values()}


def read(path):
    return list(yaml.safe_load_all((ROOT / path).read_text()))


def test_compose_has_a_worker_for_every_service():
    (plain,), (secure,) = read("compose.yaml"), read("deploy/compose.tls.yaml")
    commands = {name: service.get("command") for name, service in plain["services"].items()}
    assert {name for name, command in commands.items() if command == ["worker", name]} == SERVICES
    assert secure["services"].keys() >= SERVICES


def test_kubernetes_has_a_worker_for_every_service():
    commands = {
        worker["metadata"]["name"]: worker["spec"]["template"]["spec"]["containers"][0]["args"]
        for worker in read("k8s/base/workers.yaml")
    }
    assert commands == {service: ["worker", service] for service in SERVICES}
