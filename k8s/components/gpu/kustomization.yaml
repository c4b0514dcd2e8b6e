# Recognition on one NVIDIA GPU a replica. Needs NVIDIA's device plugin.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: asr}
      spec:
        strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 1}} # No spare GPU is needed to roll.
        template:
          spec:
            tolerations: [{key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}]
            containers:
              - name: main
                image: earmark:baked-cuda
                resources:
                  requests: {cpu: 2, memory: 4Gi, ephemeral-storage: 4Gi}
                  limits: {cpu: 2, memory: 8Gi, nvidia.com/gpu: 1}
