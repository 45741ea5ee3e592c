# Only gateways and shards call Redis.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: redis
spec:
  podSelector: {matchLabels: {app: simulate-redis}}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchExpressions: [{key: app, operator: In, values: [simulate-gateway, simulate-shard]}]
      ports: [{port: 6379}]
---
# The same calls, as they leave.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: to-redis
spec:
  podSelector:
    matchExpressions: [{key: app, operator: In, values: [simulate-gateway, simulate-shard]}]
  policyTypes: [Egress]
  egress:
    - to:
        - podSelector: {matchLabels: {app: simulate-redis}}
      ports: [{port: 6379}]
