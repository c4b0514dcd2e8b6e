# TLS to NATS, between its servers, and to the store. Needs the secret earmark-tls: tls.crt, tls.key, ca.crt.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

configMapGenerator:
  - name: earmark
    behavior: merge
    literals: [NATS_SCHEME=tls, "EARMARK_S3_URL=https://store:9000", EARMARK_CA_FILE=/etc/tls/ca.crt]
  - name: nats
    behavior: merge
    files: [tls.conf]

patches:
  - path: servers.yaml
  - {path: clients.yaml, target: {labelSelector: "role in (worker, gateway)"}}
