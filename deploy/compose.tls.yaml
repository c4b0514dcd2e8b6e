# TLS to NATS and the store, with the certificates that `deploy/certify tls` makes:
# docker compose --file compose.yaml --file deploy/compose.tls.yaml up
x-client: &client
  environment:
    EARMARK_NATS_URL: tls://earmark:${NATS_PASSWORD:?run make .env}@nats:4222
    EARMARK_S3_URL: https://store:9000
    EARMARK_CA_FILE: /run/secrets/ca.crt
  secrets: [ca.crt]

services:
  nats:
    secrets: [tls.crt, tls.key]

  store:
    command: [server, --certs-dir, /run/secrets, /data]
    secrets: [ca.crt, {source: tls.crt, target: public.crt}, {source: tls.key, target: private.key}]
    healthcheck:
      test: [CMD, curl, -fsS, --noproxy, "*", --cacert, /run/secrets/ca.crt, "https://localhost:9000/minio/health/ready"]

  gateway: *client
  ingest: *client
  sounds: *client
  speakers: *client
  asr: *client
  redact: *client
  topics: *client
  keywords: *client
  summary: *client
  call: *client
  phonetics: *client
  publish: *client
  client: *client
  tests: *client

configs:
  nats-tls:
    content: |
      tls { cert_file: /run/secrets/tls.crt, key_file: /run/secrets/tls.key }

secrets:
  ca.crt: {file: tls/ca.crt}
  tls.crt: {file: tls/tls.crt}
  tls.key: {file: tls/tls.key}
