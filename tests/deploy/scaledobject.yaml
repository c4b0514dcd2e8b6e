# A stand-in for KEDA's definition. It allows only those documented fields that k8s/ uses.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: scaledobjects.keda.sh}
spec:
  group: keda.sh
  scope: Namespaced
  names: {kind: ScaledObject, plural: scaledobjects}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [scaleTargetRef, triggers]
              properties:
                scaleTargetRef: {type: object, properties: {name: {type: string}}}
                minReplicaCount: {type: integer}
                maxReplicaCount: {type: integer}
                triggers:
                  type: array
                  items:
                    type: object
                    properties:
                      type: {type: string, enum: [nats-jetstream]}
                      metadata:
                        type: object
                        required: [natsServerMonitoringEndpoint, account, stream, consumer]
                        properties:
                          natsServerMonitoringEndpoint: {type: string}
                          account: {type: string}
                          stream: {type: string}
                          consumer: {type: string}
                          lagThreshold: {type: string}
