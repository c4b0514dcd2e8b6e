apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: earmark

resources: [namespace.yaml, nats.yaml, store.yaml, jaeger.yaml, gateway.yaml, workers.yaml]

configMapGenerator:
  - name: earmark
    literals:
      - NATS_SCHEME=nats
      - EARMARK_S3_URL=http://store:9000
      - EARMARK_S3_ACCESS_KEY=earmark
      - EARMARK_HEALTH_ADDRESS=0.0.0.0:8000
      - OTEL_EXPORTER_OTLP_ENDPOINT=http://jaeger:4318
  - name: nats
    files: [nats.conf]
    literals: ["tls.conf=# Replaced by the tls component."]

patches:
  - {path: restricted.yaml, target: {kind: Deployment|StatefulSet}}
  - {path: service.yaml, target: {labelSelector: "role in (worker, gateway)"}}
