"""Start or stop a cluster on this machine's loopback: NATS, MinIO and one worker per service.

Data, logs and generated credentials lie in EARMARK_CLUSTER, and outlive `down`.
"""

import argparse
import json
import os
import secrets
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil

from earmark.desk.opening import local_cluster_folder
from earmark.errors import OutageError
from earmark.graph import stages
from earmark.runners.cluster.settings import cluster_settings

HOST = "127.0.0.1"
PATIENCE_S = 120


class Loopback:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self._listing = self.folder / "processes.json"
        known = json.loads(self._listing.read_text()) if self._listing.exists() else {}
        self.running: dict[str, psutil.Process] = {}
        for name, (pid, created) in known.items():
            with suppress(psutil.NoSuchProcess):
                # After a restart of the machine, the id may be another program's.
                if (process := psutil.Process(pid)).create_time() == created and _alive(process):
                    self.running[name] = process

    def up(self) -> None:
        """Start whatever is not running."""
        self.folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        os.environ.pop("EARMARK_NATS_URL", None)
        if not self.running:
            self._configure()
        settings = cluster_settings()
        self._start("nats", ["nats-server", "--config", str(self.folder / "nats.conf")])
        self._start(
            "minio",
            ["minio", "server", "--quiet", "--address", settings.s3_url.removeprefix("http://"), "minio"],
            MINIO_ROOT_USER=settings.s3_access_key,
            MINIO_ROOT_PASSWORD=settings.s3_secret_key.get_secret_value(),
            MINIO_BROWSER="off",
            MINIO_UPDATE="off",
        )
        self._await("nats", lambda: self._logged("nats", "Server is ready"))
        self._await("minio", _store_answers)
        services = dict.fromkeys(stage.service for stage in stages().values())
        for service in services:
            self._start(service, [str(Path(sys.executable).with_name("earmark")), "worker", service])
        for service in services:
            self._await(service, lambda name=service: self._logged(name, '"ready"'))  # type: ignore[misc]
        print(f"The cluster is up, with its logs in {self.folder}. Try: earmark submit FILE --wait")

    def down(self) -> None:
        servers = [self.running.pop(name) for name in ("nats", "minio") if name in self.running]
        for group in (list(self.running.values()), servers):
            for process in group:
                process.terminate()
            deadline = time.monotonic() + 20
            while any(map(_alive, group)) and time.monotonic() < deadline:
                time.sleep(0.1)
            for process in filter(_alive, group):
                process.kill()
        self._listing.unlink(missing_ok=True)
        print("The cluster is down.")

    def _configure(self) -> None:
        with socket.create_server((HOST, 0)) as one, socket.create_server((HOST, 0)) as other:
            nats_port, s3_port = one.getsockname()[1], other.getsockname()[1]
        password = secrets.token_hex(16)
        nats = {
            "listen": f"{HOST}:{nats_port}",
            "jetstream": {"store_dir": "nats"},
            "authorization": {"user": "earmark", "password": password},
        }
        (self.folder / "nats.conf").write_text(json.dumps(nats, indent=2))
        (self.folder / "env").write_text(
            f"EARMARK_NATS_URL=nats://earmark:{password}@{HOST}:{nats_port}\n"
            f"EARMARK_S3_URL=http://{HOST}:{s3_port}\n"
            "EARMARK_S3_ACCESS_KEY=earmark\n"
            f"EARMARK_S3_SECRET_KEY={secrets.token_hex(16)}\n"
        )

    def _start(self, name: str, command: list[str], **variables: str) -> None:
        if name in self.running:
            return
        with (self.folder / f"{name}.log").open("w") as log:
            self.running[name] = psutil.Popen(
                command,
                cwd=self.folder,
                env=os.environ | {"EARMARK_CLUSTER": str(self.folder)} | variables,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self._listing.write_text(
            json.dumps({name: (p.pid, p.create_time()) for name, p in self.running.items()})
        )

    def _logged(self, name: str, text: str) -> bool:
        return text in (self.folder / f"{name}.log").read_text()

    def _await(self, name: str, is_ready: Callable[[], bool]) -> None:
        deadline = time.monotonic() + PATIENCE_S
        while not is_ready():
            if not _alive(self.running[name]) or time.monotonic() > deadline:
                sys.exit(f"{name} did not start. See {self.folder / name}.log, and run `make down`.")
            time.sleep(0.1)


def _alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def _store_answers() -> bool:
    try:
        cluster_settings().store().prepare()
    except OutageError:
        return False
    return True


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["up", "down"])
    getattr(Loopback(local_cluster_folder()), parser.parse_args().action)()
