# Whatever no other policy allows.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: deny-the-rest
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
---
# The match API has no authentication, so a namespace must be labelled to reach it.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: gateway
spec:
  podSelector: {matchLabels: {app: simulate-gateway}}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - namespaceSelector: {matchLabels: {simulate/client: "true"}}
      ports: [{port: 8080}]
  egress:
    - to:
        - podSelector: {matchLabels: {app: simulate-shard}}
      ports: [{port: 7070}]
---
# Only gateways call shards.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: shard
spec:
  podSelector: {matchLabels: {app: simulate-shard}}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector: {matchLabels: {app: simulate-gateway}}
      ports: [{port: 7070}]
---
# Prometheus comes in, and traces and name look-ups go out.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: monitoring-and-dns
spec:
  podSelector:
    matchExpressions: [{key: app, operator: In, values: [simulate-gateway, simulate-shard]}]
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - namespaceSelector: {matchLabels: {simulate/monitoring: "true"}}
      ports: [{port: 9464}]
  egress:
    - to:
        - namespaceSelector: {matchLabels: {simulate/monitoring: "true"}}
      ports: [{port: 4318}]
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
