apiVersion: apps/v1
kind: StatefulSet
metadata: {name: nats}
spec:
  template:
    spec:
      containers: [{name: main, volumeMounts: [{name: tls, mountPath: /etc/tls}]}]
      volumes: [{name: tls, secret: {secretName: earmark-tls, defaultMode: 0440}}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: store}
spec:
  template:
    spec:
      containers:
        - name: main
          args: [server, --certs-dir, /etc/tls, /data]
          livenessProbe: {httpGet: {scheme: HTTPS}}
          readinessProbe: {httpGet: {scheme: HTTPS}}
          volumeMounts: [{name: tls, mountPath: /etc/tls}]
      volumes:
        - name: tls
          secret:
            secretName: earmark-tls
            defaultMode: 0440
            items:
              - {key: tls.crt, path: public.crt}
              - {key: tls.key, path: private.key}
              - {key: ca.crt, path: CAs/ca.crt} # The store would otherwise try to make this folder.
