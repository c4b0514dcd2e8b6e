# Completed by service.yaml. No replicas are stated, so applying this undoes no scaling.
# A worker sizes its thread pool by its CPU limit.
apiVersion: apps/v1
kind: Deployment
metadata: {name: ingest, labels: {role: worker}}
spec:
  selector: {matchLabels: {app: ingest}}
  template:
    metadata: {labels: {app: ingest}}
    spec:
      containers:
        - name: main
          args: [worker, ingest]
          resources: {requests: {cpu: 250m, memory: 384Mi}, limits: {cpu: 1, memory: 2Gi}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: sounds, labels: {role: worker}}
spec:
  selector: {matchLabels: {app: sounds}}
  template:
    metadata: {labels: {app: sounds}}
    spec:
      containers:
        - name: main
          args: [worker, sounds]
          resources: {requests: {cpu: 250m, memory: 384Mi}, limits: {cpu: 1, memory: 2Gi}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: speakers, labels: {role: worker}}
spec:
  selector: {matchLabels: {app: speakers}}
  template:
    metadata: {labels: {app: speakers}}
    spec:
      containers:
        - name: main
          args: [worker, speakers]
          resources: {requests: {cpu: 250m, memory: 512Mi}, limits: {cpu: 1, memory: 2Gi}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: asr, labels: {role: worker}}
spec:
  selector: {matchLabels: {app: asr}}
  template:
    metadata: {labels: {app: asr}}
    spec:
      containers:
        - name: main
          args: [worker, asr]
          resources: {requests: {cpu: 1, memory: 2Gi}, limits: {cpu: 1, memory: 4Gi}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: redact, labels: {role: worker}}
spec:
  selector: {matchLabels: {app: redact}}
  template:
    metadata: {labels: {app: redact}}
    spec:
      containers:
        - name: main
          args: [worker, redact]
          resources: {requests: {cpu: 100m, memory: 512Mi}, limits: {cpu: 1, memory: 2Gi}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: topics, labels: {role: worker}}
spec:
  selector: {matchLabels: {app: topics}}
  template:
    metadata: {labels: {app: topics}}
    spec:
      containers:
        - name: main
          args: [worker, topics]
          resources: {requests: {cpu: 100m, memory: 640Mi}, limits: {cpu: 1, memory: 2Gi}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: keywords, labels: {role: worker}}
spec:
  selector: {matchLabels: {app: keywords}}
  template:
    metadata: {labels: {app: keywords}}
    spec:
      containers:
        - name: main
          args: [worker, keywords]
          resources: {requests: {cpu: 100m, memory: 512Mi}, limits: {cpu: 1, memory: 2Gi}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: summary, labels: {role: worker}}
spec:
  selector: {matchLabels: {app: summary}}
  template:
    metadata: {labels: {app: summary}}
    spec:
      containers:
        - name: main
          args: [worker, summary]
          resources: {requests: {cpu: 100m, memory: 384Mi}, limits: {cpu: 1, memory: 2Gi}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: call, labels: {role: worker}}
spec:
  selector: {matchLabels: {app: call}}
  template:
    metadata: {labels: {app: call}}
    spec:
      containers:
        - name: main
          args: [worker, call]
          resources: {requests: {cpu: 100m, memory: 512Mi}, limits: {cpu: 1, memory: 2Gi}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: phonetics, labels: {role: worker}}
spec:
  selector: {matchLabels: {app: phonetics}}
  template:
    metadata: {labels: {app: phonetics}}
    spec:
      containers:
        - name: main
          args: [worker, phonetics]
          resources: {requests: {cpu: 100m, memory: 512Mi}, limits: {cpu: 1, memory: 2Gi}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: publish, labels: {role: worker}}
spec:
  selector: {matchLabels: {app: publish}}
  template:
    metadata: {labels: {app: publish}}
    spec:
      containers:
        - name: main
          args: [worker, publish]
          resources: {requests: {cpu: 250m, memory: 384Mi}, limits: {cpu: 1, memory: 2Gi}}
