# A Prometheus for one daemon on the same machine. The alerts find it by the job's name.
global:
  scrape_interval: 5s
  evaluation_interval: 5s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: strikeflow
    static_configs:
      - targets: ["127.0.0.1:9464"]
