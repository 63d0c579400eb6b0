# ROSEWIRE_GATEWAY_TOKEN=a-long-secret docker compose up --build
# See docs/how-to/operating.md. The services' health check is in infra/Dockerfile.
name: rosewire

x-settings: &settings
  ROSEWIRE_KAFKA_BROKERS: kafka:19092
  ROSEWIRE_DETECTION_SHARDS: ${ROSEWIRE_DETECTION_SHARDS:-1}
  ROSEWIRE_DETECTION_TICK: ${ROSEWIRE_DETECTION_TICK:-10s}

x-service: &service
  build: { context: ., dockerfile: infra/Dockerfile }
  environment: *settings
  depends_on:
    kafka: { condition: service_healthy }
  # Compiled kernels, and a store for each gateway replica, which keeps more history than Kafka does.
  volumes: ["data:/data"]
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  stop_grace_period: 60s

services:
  kafka:
    image: apache/kafka:4.2.1
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: HOST://:9092,INSIDE://:19092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,INSIDE://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,INSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@127.0.0.1:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-broker-api-versions.sh, --bootstrap-server, "kafka:19092"]
      interval: 30s
      timeout: 20s
      start_period: 60s
    restart: unless-stopped
    stop_grace_period: 60s

  tokenizer: { <<: *service, command: [run, tokenizer] }
  lda: { <<: *service, command: [run, lda] }
  mvbrt: { <<: *service, command: [run, mvbrt] }
  transr: { <<: *service, command: [run, transr] }
  clusterer: { <<: *service, command: [run, clusterer] }
  detector: { <<: *service, command: [run, detector] }
  gateway:
    <<: *service
    command: [run, gateway]
    # gRPC and the dashboard, in ranges so that replicas fit. `docker compose port` shows the one taken.
    ports: ["127.0.0.1:50051-50054:50051", "127.0.0.1:50151-50154:50151"]
    environment:
      <<: *settings
      ROSEWIRE_GATEWAY_HOST: 0.0.0.0
      ROSEWIRE_GATEWAY_TOKEN: ${ROSEWIRE_GATEWAY_TOKEN:?set it to a long secret, which gRPC callers must send}
  alerts:
    <<: *service
    command: [run, alerts, --config, /etc/rosewire/alerts.toml]
    profiles: [alerts]
    volumes:
      - type: bind
        source: ./alerts.toml
        target: /etc/rosewire/alerts.toml
        read_only: true
        bind: { create_host_path: false }

  prometheus:
    image: prom/prometheus:v3.5.0
    profiles: [monitoring]
    ports: ["127.0.0.1:9090:9090"]
    volumes: ["./infra/prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]
    restart: unless-stopped

volumes:
  kafka:
  data:
  prometheus:
