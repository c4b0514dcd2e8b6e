apiVersion: apps/v1
kind: StatefulSet
metadata: {name: store}
spec:
  serviceName: store
  selector: {matchLabels: {app: store}}
  template:
    metadata: {labels: {app: store}}
    spec:
      containers:
        - name: main
          # MinIO's own images are withdrawn. This is a maintained fork.
          image: pgsty/silo:RELEASE.2026-10-26T00-00-00Z
          args: [server, /data]
          env:
            - {name: MINIO_ROOT_USER, value: earmark}
            - {name: MINIO_ROOT_PASSWORD, valueFrom: {secretKeyRef: {name: earmark, key: STORE_PASSWORD}}}
            # How long deleted files, unredacted ones too, stay on its disk.
            - {name: MINIO_API_DELETE_CLEANUP_INTERVAL, value: 10s}
            - {name: MINIO_BROWSER, value: "off"}
            - {name: MINIO_UPDATE, value: "off"}
          ports: [{name: s3, containerPort: 9000}]
          livenessProbe: {httpGet: {path: /minio/health/live, port: s3}, timeoutSeconds: 5, failureThreshold: 12}
          readinessProbe: {httpGet: {path: /minio/health/ready, port: s3}, timeoutSeconds: 5}
          resources:
            requests: {cpu: 250m, memory: 1Gi}
            limits: {memory: 4Gi}
          securityContext: {readOnlyRootFilesystem: true}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: scratch, mountPath: /tmp}
      volumes: [{name: scratch, emptyDir: {}}]
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 200Gi}}}
---
apiVersion: v1
kind: Service
metadata: {name: store}
spec:
  selector: {app: store}
  ports: [{name: s3, port: 9000, targetPort: s3}]
