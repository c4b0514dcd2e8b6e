apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: from-keda}
spec:
  podSelector: {matchLabels: {app: nats}}
  ingress:
    - from: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: keda}}}]
      ports: [{port: monitor}]
