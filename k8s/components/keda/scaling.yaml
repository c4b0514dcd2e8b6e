# One replica always stays, since a worker makes its own consumers.
apiVersion: v1
kind: List
items:
  - apiVersion: keda.sh/v1alpha1
    kind: ScaledObject
    metadata: {name: asr}
    spec:
      scaleTargetRef: {name: asr}
      minReplicaCount: 1
      maxReplicaCount: 32
      triggers:
        - type: nats-jetstream
          metadata: &queue
            # KEDA finds each server by putting its name before this one.
            natsServerMonitoringEndpoint: nats-peers.earmark.svc:8222
            account: $G
            stream: earmark-tasks
            consumer: tasks-asr-batch
            lagThreshold: "1" # Running tasks count as lag, and a replica runs one.
        - {type: nats-jetstream, metadata: {<<: *queue, consumer: tasks-asr-urgent}}
  - apiVersion: keda.sh/v1alpha1
    kind: ScaledObject
    metadata: {name: speakers}
    spec:
      scaleTargetRef: {name: speakers}
      minReplicaCount: 1
      maxReplicaCount: 8
      triggers:
        - {type: nats-jetstream, metadata: {<<: *queue, consumer: tasks-speakers-batch}}
        - {type: nats-jetstream, metadata: {<<: *queue, consumer: tasks-speakers-urgent}}
  - apiVersion: keda.sh/v1alpha1
    kind: ScaledObject
    metadata: {name: sounds}
    spec:
      scaleTargetRef: {name: sounds}
      minReplicaCount: 1
      maxReplicaCount: 4
      triggers:
        - {type: nats-jetstream, metadata: {<<: *queue, consumer: tasks-sounds-batch}}
        - {type: nats-jetstream, metadata: {<<: *queue, consumer: tasks-sounds-urgent}}
  - apiVersion: keda.sh/v1alpha1
    kind: ScaledObject
    metadata: {name: ingest}
    spec:
      scaleTargetRef: {name: ingest}
      minReplicaCount: 1
      maxReplicaCount: 4
      triggers:
        - {type: nats-jetstream, metadata: {<<: *queue, consumer: tasks-ingest-batch}}
        - {type: nats-jetstream, metadata: {<<: *queue, consumer: tasks-ingest-urgent}}
  - apiVersion: keda.sh/v1alpha1
    kind: ScaledObject
    metadata: {name: topics}
    spec:
      scaleTargetRef: {name: topics}
      minReplicaCount: 1
      maxReplicaCount: 4
      triggers:
        - {type: nats-jetstream, metadata: {<<: *queue, consumer: tasks-embed-batch}}
        - {type: nats-jetstream, metadata: {<<: *queue, consumer: tasks-embed-urgent}}
  - apiVersion: keda.sh/v1alpha1
    kind: ScaledObject
    metadata: {name: phonetics}
    spec:
      scaleTargetRef: {name: phonetics}
      minReplicaCount: 1
      maxReplicaCount: 8
      triggers:
        - {type: nats-jetstream, metadata: {<<: *queue, consumer: tasks-phones-batch}}
        - {type: nats-jetstream, metadata: {<<: *queue, consumer: tasks-phones-urgent}}
  - apiVersion: keda.sh/v1alpha1
    kind: ScaledObject
    metadata: {name: publish}
    spec:
      scaleTargetRef: {name: publish}
      minReplicaCount: 1
      maxReplicaCount: 4
      triggers:
        - {type: nats-jetstream, metadata: {<<: *queue, consumer: tasks-playback-batch}}
        - {type: nats-jetstream, metadata: {<<: *queue, consumer: tasks-playback-urgent}}
