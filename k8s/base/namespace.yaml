apiVersion: v1
kind: Namespace
metadata:
  name: earmark
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: only-from-within}
spec:
  podSelector: {}
  ingress: [{from: [{podSelector: {}}]}]
---
# For an ingress controller and Prometheus. Port 8000 is the gateway, or a worker's health and metrics.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: from-admitted-namespaces}
spec:
  podSelector: {}
  ingress:
    - from: [{namespaceSelector: {matchLabels: {earmark-access: "true"}}}]
      ports: [{port: 8000}]
