# Scaling on lag, which needs KEDA. It adds no more replicas than a topic has partitions.
# A threshold is in records for each replica: a post on the feeds topic, and a batch or a tick after it.
# Every gateway replica reads everything, so lag is no reason to add one.
# Nor is it for alerts, whose lag means a rate limit or a failing webhook.
apiVersion: v1
kind: List
items:
  - apiVersion: keda.sh/v1alpha1
    kind: ScaledObject
    metadata: { name: rosewire-tokenizer }
    spec:
      scaleTargetRef: { name: rosewire-tokenizer }
      minReplicaCount: 1
      advanced: &reluctant
        # A partition that moves has to be restored, so replicas leave slowly.
        horizontalPodAutoscalerConfig: { behavior: { scaleDown: { stabilizationWindowSeconds: 1800 } } }
      triggers:
        - type: kafka
          metadata:
            <<: &kafka { bootstrapServers: "kafka.kafka.svc:9092", offsetResetPolicy: earliest }
            consumerGroup: rosewire.tokenizer
            topic: rosewire.feeds
            lagThreshold: "50000"

  - apiVersion: keda.sh/v1alpha1
    kind: ScaledObject
    metadata: { name: rosewire-lda }
    spec:
      scaleTargetRef: { name: rosewire-lda }
      minReplicaCount: 1
      advanced: *reluctant
      triggers:
        - type: kafka
          metadata:
            <<: *kafka
            consumerGroup: rosewire.lda
            topic: rosewire.terms
            lagThreshold: "1000"

  - apiVersion: keda.sh/v1alpha1
    kind: ScaledObject
    metadata: { name: rosewire-mvbrt }
    spec:
      scaleTargetRef: { name: rosewire-mvbrt }
      minReplicaCount: 1
      advanced: *reluctant
      triggers:
        - type: kafka
          metadata:
            <<: *kafka
            consumerGroup: rosewire.mvbrt
            topic: rosewire.topics
            lagThreshold: "100"

  - apiVersion: keda.sh/v1alpha1
    kind: ScaledObject
    metadata: { name: rosewire-transr }
    spec:
      scaleTargetRef: { name: rosewire-transr }
      minReplicaCount: 1
      advanced: *reluctant
      triggers:
        - type: kafka
          metadata:
            <<: *kafka
            consumerGroup: rosewire.transr
            topic: rosewire.trees
            lagThreshold: "100"

  - apiVersion: keda.sh/v1alpha1
    kind: ScaledObject
    metadata: { name: rosewire-clusterer }
    spec:
      scaleTargetRef: { name: rosewire-clusterer }
      minReplicaCount: 1
      advanced: *reluctant
      triggers:
        - type: kafka
          metadata:
            <<: *kafka
            consumerGroup: rosewire.clusterer
            topic: rosewire.embeddings
            lagThreshold: "100"

  - apiVersion: keda.sh/v1alpha1
    kind: ScaledObject
    metadata: { name: rosewire-detector }
    spec:
      scaleTargetRef: { name: rosewire-detector }
      minReplicaCount: 1
      advanced: *reluctant
      triggers:
        - type: kafka
          metadata:
            <<: *kafka
            consumerGroup: rosewire.detector
            topic: rosewire.event-posts
            lagThreshold: "2000"
