# The usual ports of Redis, Redis with TLS and Sentinel. Narrow it to your servers with `to`.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: to-redis
spec:
  podSelector:
    matchExpressions: [{key: app, operator: In, values: [simulate-gateway, simulate-shard]}]
  policyTypes: [Egress]
  egress:
    - ports: [{port: 6379}, {port: 6380}, {port: 26379}]
