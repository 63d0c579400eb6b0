# Kafka is yours to provide. Secrets, such as ROSEWIRE_KAFKA_SASL_PLAIN_PASSWORD, go in the Secret "rosewire".
apiVersion: v1
kind: ConfigMap
metadata:
  name: rosewire
data:
  ROSEWIRE_KAFKA_BROKERS: kafka.kafka.svc:9092
  # These three are fixed once the topics exist, and bound how far each service can scale.
  ROSEWIRE_KAFKA_FEEDS_PARTITIONS: "8"
  ROSEWIRE_KAFKA_PARTITIONS: "8"
  ROSEWIRE_DETECTION_SHARDS: "4"
  ROSEWIRE_GATEWAY_HOST: 0.0.0.0
