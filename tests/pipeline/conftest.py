import os

import pytest

from commands import Command, loopback
from rigs import PLUGIN, Rig, cluster_rig


@pytest.fixture(scope="session")
def local(tmp_path_factory):
    return Command(["index"], {"EARMARK_HOME": str(tmp_path_factory.mktemp("library"))})


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    """The cluster that EARMARK_NATS_URL names, as in Compose, or else one started as `make up` does."""
    if "EARMARK_NATS_URL" in os.environ:
        yield Command(["submit", "--wait"], {})
        return
    command = Command(["submit", "--wait"], {"EARMARK_CLUSTER": str(tmp_path_factory.mktemp("cluster"))})
    with loopback(command):
        yield command


@pytest.fixture(params=["local", "cluster"])
def runner(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def local_rig(tmp_path_factory):
    home = tmp_path_factory.mktemp("library")
    return Rig(PLUGIN | {"EARMARK_HOME": str(home), "EARMARK_RUNNER": "local"})


@pytest.fixture(scope="session")
def shared_rig(tmp_path_factory):
    if "EARMARK_NATS_URL" in os.environ:
        pytest.skip("it needs a cluster of its own")
    with cluster_rig(tmp_path_factory.mktemp("rig")) as rig:
        yield rig


@pytest.fixture(params=["local_rig", "shared_rig"])
def rig(request):
    return request.getfixturevalue(request.param)
