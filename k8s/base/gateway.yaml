# Completed by service.yaml. The volume holds uploads in passing, and a search store that can be rebuilt.
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: gateway, labels: {role: gateway}}
spec:
  serviceName: gateway
  selector: {matchLabels: {app: gateway}}
  template:
    metadata: {labels: {app: gateway}}
    spec:
      containers:
        - name: main
          args: [serve, --host, 0.0.0.0, --port, "8000"]
          env: [{name: EARMARK_TOKEN, valueFrom: {secretKeyRef: {name: earmark, key: EARMARK_TOKEN}}}]
          resources: {requests: {cpu: 250m, memory: 1Gi}, limits: {cpu: 2, memory: 4Gi}}
          volumeMounts: [{name: library, mountPath: /library}]
  volumeClaimTemplates:
    - metadata: {name: library}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 50Gi}}}
---
apiVersion: v1
kind: Service
metadata: {name: gateway}
spec:
  selector: {app: gateway}
  ports: [{name: http, port: 8000, targetPort: http}]
