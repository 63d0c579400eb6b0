# For docker-compose.yml, where a service's name resolves to each of its replicas.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: rosewire
    dns_sd_configs:
      - names: [tokenizer, lda, mvbrt, transr, clusterer, detector, gateway, alerts]
        type: A
        port: 9464
    relabel_configs:
      - source_labels: [__meta_dns_name]
        target_label: service
