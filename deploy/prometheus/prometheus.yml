global:
  scrape_interval: 5s
  evaluation_interval: 15s

rule_files: [alerts.yml]

# Docker's DNS gives an address for each container of a service, so scaling needs no change here.
scrape_configs:
  - job_name: simulate-gateway
    dns_sd_configs: [{names: [gateway], type: A, port: 9464, refresh_interval: 5s}]
  - job_name: simulate-shard
    dns_sd_configs: [{names: [shard], type: A, port: 9464, refresh_interval: 5s}]
