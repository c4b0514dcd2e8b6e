"""The manifests against a real API server, which has no nodes. `make check-deploy` runs it."""

import copy
import json
import os
import re
import secrets
import subprocess
from pathlib import Path

import pytest
import yaml

from builders import ROOT
from earmark.graph import hosted_by

K8S = ROOT / "k8s"
VARIANTS = {"base": K8S / "base"} | {folder.name: folder for folder in sorted(K8S.glob("overlays/*"))}
DRY_RUN = "create", "--dry-run=server", "--validate=strict", "--warnings-as-errors", "--filename=-"


class RefusedError(Exception):
    pass


def render(folder):
    return list(yaml.safe_load_all(subprocess.check_output(["kubectl", "kustomize", folder])))


@pytest.fixture(scope="module")
def kubectl(servers):
    """Runs against a new API server, and never against the caller's own cluster."""
    folder, token = servers.folder, secrets.token_hex(16)
    etcd, peers, port = (
        f"http://127.0.0.1:{servers.port()}",
        f"http://127.0.0.1:{servers.port()}",
        servers.port(),
    )
    servers.start(
        "etcd",
        "etcd",
        *(f"--{side}-client-urls={etcd}" for side in ("listen", "advertise")),
        *(f"--{side}-peer-urls={peers}" for side in ("listen", "initial-advertise")),
        f"--initial-cluster=default={peers}",
    )
    (folder / "tokens").write_text(f"{token},checker,checker,system:masters\n")
    options = {
        "etcd-servers": etcd,
        "bind-address": "127.0.0.1",
        "advertise-address": "127.0.0.1",
        "endpoint-reconciler-type": "none",
        "secure-port": port,
        "tls-cert-file": "tls/tls.crt",
        "tls-private-key-file": "tls/tls.key",
        "token-auth-file": "tokens",
        "authorization-mode": "RBAC",
        "service-cluster-ip-range": "10.0.0.0/24",
        "service-account-issuer": "https://localhost",
        "service-account-key-file": "tls/tls.crt",
        "service-account-signing-key-file": "tls/tls.key",
        "disable-admission-plugins": "ServiceAccount",  # No controller is there to make the default account.
    }
    servers.start("api", "kube-apiserver", *(f"--{name}={value}" for name, value in options.items()))
    server = {"server": f"https://localhost:{port}", "certificate-authority": "tls/ca.crt"}
    config = {
        "clusters": [{"name": "check", "cluster": server}],
        "users": [{"name": "check", "user": {"token": token}}],
        "contexts": [{"name": "check", "context": {"cluster": "check", "user": "check"}}],
        "current-context": "check",
    }
    (folder / "config").write_text(json.dumps(config))

    def run(*arguments, objects=()):
        line = ["kubectl", f"--kubeconfig={folder}/config", f"--cache-dir={folder}/cache", *arguments]
        done = subprocess.run(line, input=yaml.safe_dump_all(objects), capture_output=True, text=True)
        if done.returncode:
            raise RefusedError(done.stderr)
        return done.stdout

    servers.until(lambda: run("get", "--raw=/readyz"), RefusedError)
    run("create", "--filename", Path(__file__).with_name("scaledobject.yaml"))
    servers.until(lambda: run("get", "scaledobjects", "--output=json"), RefusedError)
    run("create", "--filename=-", objects=of_kind(render(VARIANTS["base"]), "Namespace"))
    return run


@pytest.fixture(scope="module", params=[*VARIANTS, "together"])
def manifests(request, tmp_path_factory):
    if request.param in VARIANTS:
        return render(VARIANTS[request.param])
    folder = tmp_path_factory.mktemp("together")
    base, *components = (os.path.relpath(it, folder) for it in (K8S / "base", *K8S.glob("components/*")))
    together = {"namespace": "earmark", "resources": [base], "components": components}
    (folder / "kustomization.yaml").write_text(yaml.safe_dump(together))
    return render(folder)


def of_kind(manifests, *kinds):
    return [manifest for manifest in manifests if manifest["kind"] in kinds]


def pods_of(manifests):
    """What the controllers would make. Pod Security only warns of a workload, and refuses its pods."""
    pods = []
    for workload in of_kind(manifests, "Deployment", "StatefulSet"):
        pod = {"apiVersion": "v1", "kind": "Pod"} | copy.deepcopy(workload["spec"]["template"])
        pod["metadata"] |= {key: workload["metadata"][key] for key in ("name", "namespace")}
        for claim in (it["metadata"]["name"] for it in workload["spec"].get("volumeClaimTemplates", [])):
            pod["spec"].setdefault("volumes", []).append(
                {"name": claim, "persistentVolumeClaim": {"claimName": claim}}
            )
        pods.append(pod)
    return pods


def test_the_server_accepts_the_manifests_and_their_pods(kubectl, manifests):
    wanted = [it for it in (*manifests, *pods_of(manifests)) if it["kind"] != "Namespace"]
    assert {it["metadata"]["namespace"] for it in wanted} == {"earmark"}
    assert len(kubectl(*DRY_RUN, objects=wanted).splitlines()) == len(wanted)


@pytest.mark.parametrize(
    ("fault", "complaint"),
    [
        ({"securityContext": {}}, 'is forbidden: violates PodSecurity "restricted'),
        ({"hostnme": "a"}, "unknown field"),
    ],
)
def test_the_server_refuses_a_fault(kubectl, fault, complaint):
    pod = pods_of(render(VARIANTS["base"]))[0]
    pod["spec"] |= fault
    with pytest.raises(RefusedError, match=complaint):
        kubectl(*DRY_RUN, objects=[pod])


def test_every_container_has_resources_probes_and_its_variables(manifests, passwords):
    """The API server follows none of these references."""
    maps = {it["metadata"]["name"]: it["data"] for it in of_kind(manifests, "ConfigMap")}
    for pod in pods_of(manifests):
        (container,) = pod["spec"]["containers"]
        assert {"cpu", "memory"} <= container["resources"]["requests"].keys()
        assert "memory" in container["resources"]["limits"]
        for probe in ("livenessProbe", "readinessProbe"):
            assert container[probe]["httpGet"]["port"] in {port["name"] for port in container["ports"]}
        assert {it["configMap"]["name"] for it in pod["spec"].get("volumes", []) if "configMap" in it} <= {
            *maps
        }
        known = {name for it in container.get("envFrom", []) for name in maps[it["configMapRef"]["name"]]}
        for variable in container.get("env", []):
            assert known >= set(re.findall(r"\$\((\w+)\)", variable.get("value", "")))
            if secret := variable.get("valueFrom", {}).get("secretKeyRef"):
                assert secret["name"] == "earmark" and secret["key"] in passwords
            known.add(variable["name"])


def test_every_service_finds_its_pods_and_none_is_published(manifests):
    assert not of_kind(manifests, "Ingress", "Secret")
    for service in (it["spec"] for it in of_kind(manifests, "Service")):
        (pod,) = (
            it for it in pods_of(manifests) if service["selector"].items() <= it["metadata"]["labels"].items()
        )
        offered = {port["name"] for port in pod["spec"]["containers"][0]["ports"]}
        assert {port["targetPort"] for port in service["ports"]} <= offered
        assert service.get("type", "ClusterIP") == "ClusterIP"


def test_each_scaler_watches_queues_of_its_own_worker():
    manifests = render(VARIANTS["keda"])
    hosted = {pod["metadata"]["name"]: pod["spec"]["containers"][0]["args"][1:] for pod in pods_of(manifests)}
    scalers = of_kind(manifests, "ScaledObject")
    assert scalers
    for scaler in (it["spec"] for it in scalers):
        stages = hosted_by(hosted[scaler["scaleTargetRef"]["name"]])
        queues = {f"tasks-{stage}-{lane}" for stage in stages for lane in ("urgent", "batch")}
        assert {trigger["metadata"]["consumer"] for trigger in scaler["triggers"]} <= queues
