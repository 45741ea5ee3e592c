# A cluster on the Redis that the secret's redis-url names.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: simulate
resources: [../base, network.yaml]
