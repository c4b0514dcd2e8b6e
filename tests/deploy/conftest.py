import os
import re
import socket
import subprocess
import time

import pytest

from builders import ROOT


class Servers:
    """Programs on free loopback ports, which end with the test module."""

    def __init__(self, folder):
        self.folder, self.running, self._taken = folder, {}, set()

    def port(self):
        while True:
            with socket.create_server(("127.0.0.1", 0)) as held:
                if (port := held.getsockname()[1]) not in self._taken:
                    self._taken.add(port)
                    return port

    def start(self, name, *command, **variables):
        with (self.folder / f"{name}.log").open("w") as log:
            self.running[name] = subprocess.Popen(
                list(map(str, command)), cwd=self.folder, env=os.environ | variables, stdout=log, stderr=log
            )

    def start_nats(self, name, config, ports, tls, **variables):
        """With a deployment's own configuration, but for its ports and its folders."""
        (folder := self.folder / name).mkdir()
        config = re.sub(r"[\d.]+:(\d222)", lambda found: f"127.0.0.1:{ports[int(found[1])]}", config)
        if "v2.9." in subprocess.check_output(["nats-server", "--version"], text=True):
            config = config.replace(", sync_interval: always", "")  # It came with 2.10.
        (folder / "nats.conf").write_text(config.replace("/data", f'"{folder}"'))
        (folder / "tls.conf").write_text(re.sub(r"/(etc/tls|run/secrets)", str(self.folder / "tls"), tls))
        self.start(name, "nats-server", "--config", folder / "nats.conf", **variables)

    def until(self, condition, *passing):
        """Wait for a true answer, ignoring the `passing` kinds of error."""
        deadline = time.monotonic() + 180
        while True:
            try:
                if answer := condition():
                    return answer
            except passing:
                pass
            for name, process in self.running.items():
                if process.poll() is not None or time.monotonic() > deadline:
                    pytest.fail(f"{name}: {(self.folder / f'{name}.log').read_text()[-2000:]}")
            time.sleep(0.2)


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    started = Servers(tmp_path_factory.mktemp("servers"))
    subprocess.run([ROOT / "deploy/certify", started.folder / "tls"], check=True, capture_output=True)
    yield started
    for process in started.running.values():
        process.kill()
        process.wait()


@pytest.fixture(scope="session")
def passwords(tmp_path_factory):
    folder = tmp_path_factory.mktemp("passwords")
    subprocess.run(["make", "--silent", "--file", ROOT / "Makefile", ".env"], cwd=folder, check=True)
    assert (folder / ".env").stat().st_mode & 0o077 == 0
    return dict(line.split("=") for line in (folder / ".env").read_text().split())
