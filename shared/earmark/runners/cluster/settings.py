"""Where the cluster's servers are, and how patient its workers are."""

import os
import ssl

from pydantic import Field, FilePath, SecretStr

from earmark.config import Environment, read_environment
from earmark.desk.opening import local_cluster_folder
from earmark.stores.bucket import BucketStore


class ClusterSettings(Environment):
    nats_url: SecretStr = Field(
        SecretStr("nats://127.0.0.1:4222"),
        description="With its credentials, if any. `tls://` requires TLS. Commas part several servers.",
    )
    s3_url: str = Field(
        "http://127.0.0.1:9000", pattern=r"^https?://[^/]+/?$", description="The object store's address."
    )
    s3_access_key: str = Field("", description="The store's user.")
    s3_secret_key: SecretStr = Field(SecretStr(""), description="That user's password.")
    s3_bucket: str = Field("earmark", description="The bucket of artifacts. It is made if need be.")
    ca_file: FilePath | None = Field(None, description="The authority of both servers' certificates.")
    active_jobs: int = Field(16, ge=1, description="The most jobs in progress in each lane.")
    ack_wait_s: float = Field(30, gt=0, description="A silent worker's task goes to another after this long.")
    attempts: int = Field(3, ge=1, description="How often a task may fail before its job does.")
    task_timeout_s: float = Field(
        900, gt=0, description="A task is ended after this long, and as long again per hour of its audio."
    )
    grace_s: float = Field(20, ge=0, description="How long a stopping worker lets its task run on.")
    health_address: str | None = Field(
        None, pattern=r"^[^:]+:\d+$", description="HOST:PORT of a worker's /healthz, /readyz and /metrics."
    )

    @property
    def nats_servers(self) -> list[str]:
        return self.nats_url.get_secret_value().split(",")

    @property
    def nats_tls(self) -> ssl.SSLContext | None:
        return self._tls() if self.nats_servers[0].startswith("tls:") else None

    def store(self) -> BucketStore:
        tls = self._tls() if self.s3_url.startswith("https:") else None
        secret = self.s3_secret_key.get_secret_value()
        return BucketStore(self.s3_url, self.s3_access_key, secret, self.s3_bucket, tls)

    def _tls(self) -> ssl.SSLContext:
        return ssl.create_default_context(cafile=self.ca_file)


def cluster_settings() -> ClusterSettings:
    """From the environment, or else those of the cluster that `make up` started."""
    local = None if os.environ.get("EARMARK_NATS_URL") else local_cluster_folder() / "env"
    return read_environment(ClusterSettings, _env_file=local)
