# NATS, the object store, Jaeger, the gateway and one worker per service. See docs/deployment.md.
# `make .env` writes the passwords. Only the gateway and Jaeger's pages are published, and only on loopback.
name: earmark

x-environment: &environment
  EARMARK_NATS_URL: nats://earmark:${NATS_PASSWORD:?run make .env}@nats:4222
  EARMARK_S3_URL: http://store:9000
  EARMARK_S3_ACCESS_KEY: earmark
  EARMARK_S3_SECRET_KEY: ${STORE_PASSWORD:?run make .env}
  EARMARK_HEALTH_ADDRESS: 0.0.0.0:8000
  OTEL_EXPORTER_OTLP_ENDPOINT: http://jaeger:4318

x-kept: &kept
  restart: unless-stopped
  security_opt: [no-new-privileges:true]
  logging: {driver: local}

x-container: &container
  image: earmark
  pull_policy: never
  init: true
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  env_file: [{path: settings.env, required: false}]
  volumes: [models:/models]

x-client: &client
  <<: *container
  environment: *environment
  depends_on:
    models: {condition: service_completed_successfully}
    nats: {condition: service_healthy}
    store: {condition: service_healthy}
    jaeger: {condition: service_started}

x-service: &service
  <<: [*client, *kept]
  stop_grace_period: 30s # A worker lets its task run on for 20 s, and then hands it back.
  healthcheck:
    test: [CMD, python, -S, -c, "import urllib.request as u; u.build_opener(u.ProxyHandler({})).open('http://127.0.0.1:8000/readyz')"]
    interval: 15s
    timeout: 10s
    start_period: 60s

services:
  nats:
    <<: *kept
    image: ${NATS_IMAGE:-nats:2.15.3-alpine}
    command: [--config, /etc/nats/earmark.conf]
    configs: [{source: nats, target: /etc/nats/earmark.conf}, {source: nats-tls, target: /etc/nats/tls.conf}]
    environment:
      NATS_PASSWORD: ${NATS_PASSWORD:?run make .env}
    volumes: [nats:/data]
    healthcheck:
      test: [CMD, wget, -q, -Y, "off", -O, /dev/null, "http://127.0.0.1:8222/healthz"]
      interval: 5s
      start_period: 60s

  store:
    <<: *kept
    # MinIO's own images are withdrawn. This is a maintained fork.
    image: ${STORE_IMAGE:-pgsty/silo:RELEASE.2026-10-26T00-00-00Z}
    command: [server, /data]
    environment:
      MINIO_ROOT_USER: earmark
      MINIO_ROOT_PASSWORD: ${STORE_PASSWORD:?run make .env}
      MINIO_API_DELETE_CLEANUP_INTERVAL: 10s # How long deleted files, unredacted ones too, stay on its disk.
      MINIO_BROWSER: "off"
      MINIO_UPDATE: "off"
    volumes: [store:/data]
    healthcheck:
      test: [CMD, curl, -fsS, --noproxy, "*", "http://localhost:9000/minio/health/ready"]
      interval: 5s
      start_period: 60s

  jaeger:
    <<: *kept
    image: ${JAEGER_IMAGE:-jaegertracing/jaeger:2.23.0}
    command: [--set=extensions.jaeger_storage.backends.some_storage.memory.max_traces=10000]
    ports: ["127.0.0.1:${JAEGER_PORT:-16686}:16686"]

  # Builds the image, and fills the volume of models before the others start.
  models:
    <<: *container
    build: {context: ., target: "${EARMARK_TARGET:-}", args: [BASE]}
    command: [models, pull]

  gateway:
    <<: *service
    command: [serve, --host, 0.0.0.0, --port, "8000"]
    environment:
      <<: *environment
      EARMARK_TOKEN: ${EARMARK_TOKEN:?run make .env}
    volumes: [models:/models, gateway:/library]
    ports: ["127.0.0.1:${GATEWAY_PORT:-8000}:8000"]

  ingest: {<<: *service, command: [worker, ingest]}
  sounds: {<<: *service, command: [worker, sounds]}
  speakers: {<<: *service, command: [worker, speakers]}
  asr: {<<: *service, command: [worker, asr]}
  redact: {<<: *service, command: [worker, redact]}
  topics: {<<: *service, command: [worker, topics]}
  keywords: {<<: *service, command: [worker, keywords]}
  summary: {<<: *service, command: [worker, summary]}
  call: {<<: *service, command: [worker, call]}
  phonetics: {<<: *service, command: [worker, phonetics]}
  publish: {<<: *service, command: [worker, publish]}

  # docker compose run --rm client status
  client:
    <<: *client
    profiles: [tools]

  # docker compose run --rm tests
  tests:
    <<: *client
    build: {context: ., target: tests, args: [BASE]}
    image: earmark-tests
    command: [tests/pipeline/test_runners.py, tests/pipeline/test_stores.py]
    profiles: [tools]

configs:
  nats:
    content: |
      listen: 0.0.0.0:4222
      http: 127.0.0.1:8222
      authorization { user: earmark, password: $$NATS_PASSWORD }
      jetstream { store_dir: /data, sync_interval: always }
      include ./tls.conf
  nats-tls:
    content: "# Replaced by deploy/compose.tls.yaml.\n"

volumes:
  gateway:
  models:
  nats:
  store:
