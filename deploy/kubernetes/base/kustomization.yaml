apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: simulate
resources: [namespace.yaml, gateway.yaml, shard.yaml, network.yaml]

images:
  # Set newName to where you pushed it.
  - {name: simulate, newTag: 0.1.0}

# The name gets a hash, so a changed setting rolls the pods.
configMapGenerator:
  - name: settings
    literals:
      - SIMULATE_METRICS_LISTEN=0.0.0.0:9464
      - SIMULATE_LOG_FORMAT=json
      - SIMULATE_REDIS_WAIT=2m
      # Half of a shard's memory limit.
      - SIMULATE_MAX_VECTOR_BYTES=2147483648
