apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: simulate
resources: [redis.yaml, network.yaml]
