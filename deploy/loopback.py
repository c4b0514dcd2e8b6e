"""Start or stop a cluster on this machine's loopback: NATS, MinIO and workers for every service.

Data, logs and generated credentials lie in EARMARK_CLUSTER, and outlive `down`.
"""

import argparse
import json
import os
import secrets
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

import psutil

from earmark.desk.opening import local_cluster_folder
from earmark.errors import OutageError
from earmark.graph import stages
from earmark.runners.cluster.connection import cluster_desk
from earmark.runners.cluster.settings import ClusterSettings
from earmark.threads import cores

HOST = "127.0.0.1"
PATIENCE_S = 240
ASR_REPLICA_BYTES = 2 * 1024**3


class Loopback:
    def __init__(self, folder: Path, environment: Mapping[str, str] | None = None) -> None:
        self.folder, self.environment = folder.absolute(), dict(environment or {})
        self._listing = self.folder / "processes.json"
        known = json.loads(self._listing.read_text()) if self._listing.exists() else {}
        self.running: dict[str, psutil.Process] = {}
        for name, (pid, created) in known.items():
            with suppress(psutil.NoSuchProcess):
                # After a restart of the machine, the id may be another program's.
                if (process := psutil.Process(pid)).create_time() == created and _alive(process):
                    self.running[name] = process

    def up(self, workers: Mapping[str, Sequence[str]], nats_nodes: int = 1) -> None:
        """Start whatever is not running: the servers, and each named worker with its stages."""
        self.folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        if not self.running:
            self._configure(nats_nodes)
        servers = {
            conf.stem: ["nats-server", "--config", str(conf)]
            for conf in sorted(self.folder.glob("nats*.conf"))
        }
        for name, command in servers.items():
            self._start(name, command)
        settings = self.settings
        self._start(
            "minio",
            ["minio", "server", "--quiet", "--address", settings.s3_url.removeprefix("http://"), "minio"],
            MINIO_ROOT_USER=settings.s3_access_key,
            MINIO_ROOT_PASSWORD=settings.s3_secret_key.get_secret_value(),
            MINIO_BROWSER="off",
            MINIO_UPDATE="off",
        )
        for name in servers:
            self._await(name, partial(self._logged, name, "Server is ready"))
        self._await("minio", self._answers)
        for name, hosted in workers.items():
            self._start(name, [str(Path(sys.executable).with_name("earmark")), "worker", *hosted])
        for name in workers:
            self._await(name, partial(self._logged, name, '"ready"'))

    @property
    def settings(self) -> ClusterSettings:
        return ClusterSettings(
            **{name.removeprefix("EARMARK_").lower(): it for name, it in self.variables.items()}
        )

    @property
    def variables(self) -> dict[str, str]:
        return dict(line.split("=", 1) for line in (self.folder / "env").read_text().splitlines())

    def stop(self, names: Collection[str], how: signal.Signals = signal.SIGTERM) -> None:
        group = [self.running.pop(name) for name in names]
        for process in filter(_alive, group):
            process.send_signal(how)
        deadline = time.monotonic() + 30
        while any(map(_alive, group)) and time.monotonic() < deadline:
            time.sleep(0.05)
        for process in filter(_alive, group):
            process.kill()

    def down(self) -> None:
        self.stop([name for name in self.running if not name.startswith(("nats", "minio"))])
        self.stop(list(self.running))
        self._listing.unlink(missing_ok=True)

    def _configure(self, nats_nodes: int) -> None:
        with ExitStack() as held:
            sockets = [held.enter_context(socket.create_server((HOST, 0))) for _ in range(2 * nats_nodes + 1)]
            free = [f"{HOST}:{each.getsockname()[1]}" for each in sockets]
        clients, routes = free[:nats_nodes], free[nats_nodes : 2 * nats_nodes]
        user = {"user": "earmark", "password": secrets.token_hex(16)}
        known = "earmark:{password}@".format_map(user)
        for number, address in enumerate(clients):
            name = f"nats{number or ''}"
            nats = {
                "server_name": name,
                "listen": address,
                "jetstream": {"store_dir": name},
                "authorization": user,
            }
            if nats_nodes > 1:
                others = [f"nats://{known}{route}" for route in routes]
                nats["cluster"] = {
                    "name": "earmark",
                    "listen": routes[number],
                    "routes": others,
                    "authorization": user,
                }
            (self.folder / f"{name}.conf").write_text(json.dumps(nats, indent=2))
        (self.folder / "env").write_text(
            f"EARMARK_NATS_URL={','.join(f'nats://{known}{address}' for address in clients)}\n"
            f"EARMARK_S3_URL=http://{free[-1]}\n"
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
                env=os.environ | self.environment | self.variables | variables,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self._listing.write_text(
            json.dumps({name: (p.pid, p.create_time()) for name, p in self.running.items()})
        )

    def _answers(self) -> bool:
        with suppress(OutageError), cluster_desk(self.settings):
            return True
        return False

    def _logged(self, name: str, text: str) -> bool:
        return text in (self.folder / f"{name}.log").read_text()

    def _await(self, name: str, is_ready: Callable[[], bool]) -> None:
        deadline = time.monotonic() + PATIENCE_S
        while not is_ready():
            if not (_alive(self.running[name]) or is_ready()) or time.monotonic() > deadline:
                sys.exit(f"{name} did not start. See {self.folder / name}.log, and run `make down`.")
            time.sleep(0.1)


def _alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def usual_workers() -> dict[str, list[str]]:
    """One for each service, and one for recognition on each further core that memory allows."""
    replicas = min(cores(), psutil.virtual_memory().available // ASR_REPLICA_BYTES - 1)
    services = {stage.service: [stage.service] for stage in stages().values()}
    return services | {f"asr{number}": ["asr"] for number in range(2, replicas + 1)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["up", "down"])
    cluster = Loopback(local_cluster_folder())
    if parser.parse_args().action == "up":
        cluster.up(usual_workers())
        print(f"The cluster is up, with its logs in {cluster.folder}. Try: earmark submit FILE --wait")
    else:
        cluster.down()
        print("The cluster is down.")
