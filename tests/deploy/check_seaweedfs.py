"""The store's suite on SeaweedFS in place of MinIO. `make check-seaweedfs` runs it."""

import json
import os
import subprocess
import sys

from builders import ROOT
from earmark.errors import OutageError
from earmark.stores.bucket import BucketStore


def test_the_stores_suite_passes(servers, passwords):
    secret = passwords["STORE_PASSWORD"]
    user = {
        "name": "earmark",
        "actions": ["Admin"],
        "credentials": [{"accessKey": "earmark", "secretKey": secret}],
    }
    (servers.folder / "users.json").write_text(json.dumps({"identities": [user]}))
    parts = "master", "volume", "filer", "s3"
    ports = {f"{part}.port{kind}": servers.port() for part in parts for kind in ("", ".grpc")}
    options = ports | {"ip": "127.0.0.1", "dir": ".", "s3.config": "users.json", "s3.port.iceberg": 0}
    options |= {"master.volumeSizeLimitMB": 64, "master.telemetry": "false", "volume.max": 32}
    servers.start("weed", "weed", "server", "-s3", *(f"-{name}={value}" for name, value in options.items()))
    url = f"http://127.0.0.1:{ports['s3.port']}"
    servers.until(lambda: not BucketStore(url, "earmark", secret, "earmark", None).prepare(), OutageError)
    variables = {
        "EARMARK_NATS_URL": "unused",  # With it set, the suite starts no servers of its own.
        "EARMARK_S3_URL": url,
        "EARMARK_S3_ACCESS_KEY": "earmark",
        "EARMARK_S3_SECRET_KEY": secret,
    }
    suite = [sys.executable, "-m", "pytest", "tests/pipeline/test_stores.py"]
    subprocess.run(suite, cwd=ROOT, env=os.environ | variables, check=True)
