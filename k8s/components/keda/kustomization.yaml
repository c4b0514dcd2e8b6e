# Scales the workers that take time by the length of their queues. Needs KEDA, in the namespace keda.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [scaling.yaml, network.yaml]
