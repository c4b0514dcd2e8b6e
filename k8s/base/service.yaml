# What the gateway and every worker have in common.
apiVersion: apps/v1
kind: Deployment
metadata: {name: any}
spec:
  template:
    spec:
      terminationGracePeriodSeconds: 30 # A worker lets its task run on for 20 s, and then hands it back.
      containers:
        - name: main
          # The root stays writable, since tables for each language are added to the baked models at first use.
          image: earmark:baked
          envFrom: [{configMapRef: {name: earmark}}]
          env:
            - {name: NATS_PASSWORD, valueFrom: {secretKeyRef: {name: earmark, key: NATS_PASSWORD}}}
            - {name: EARMARK_NATS_URL, value: "$(NATS_SCHEME)://earmark:$(NATS_PASSWORD)@nats:4222"}
            - {name: EARMARK_S3_SECRET_KEY, valueFrom: {secretKeyRef: {name: earmark, key: STORE_PASSWORD}}}
          ports: [{name: http, containerPort: 8000}]
          startupProbe: {httpGet: {path: /healthz, port: http}, periodSeconds: 2, failureThreshold: 90}
          livenessProbe: {httpGet: {path: /healthz, port: http}, timeoutSeconds: 5, failureThreshold: 6}
          readinessProbe: {httpGet: {path: /readyz, port: http}, timeoutSeconds: 5}
          resources:
            requests: {ephemeral-storage: 1Gi}
          volumeMounts: [{name: scratch, mountPath: /tmp}]
      volumes: [{name: scratch, emptyDir: {}}]
