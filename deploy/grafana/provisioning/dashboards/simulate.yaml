apiVersion: 1
providers:
  - name: simulate
    type: file
    options:
      path: /etc/grafana/dashboards
