apiVersion: apps/v1
kind: Deployment
metadata: {name: jaeger}
spec:
  selector: {matchLabels: {app: jaeger}}
  template:
    metadata: {labels: {app: jaeger}}
    spec:
      containers:
        - name: main
          image: jaegertracing/jaeger:2.23.0
          args: [--set=extensions.jaeger_storage.backends.some_storage.memory.max_traces=10000]
          ports:
            - {name: otlp, containerPort: 4318}
            - {name: pages, containerPort: 16686}
            - {name: health, containerPort: 13133}
          livenessProbe: {httpGet: {path: /status, port: health}, failureThreshold: 6}
          readinessProbe: {httpGet: {path: /status, port: health}}
          resources:
            requests: {cpu: 50m, memory: 256Mi}
            limits: {memory: 2Gi}
          securityContext: {readOnlyRootFilesystem: true}
---
apiVersion: v1
kind: Service
metadata: {name: jaeger}
spec:
  selector: {app: jaeger}
  ports:
    - {name: otlp, port: 4318, targetPort: otlp}
    - {name: pages, port: 16686, targetPort: pages}
