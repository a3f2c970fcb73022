# The two ConfigMaps of cluster-autoscaler's kwok provider.
apiVersion: v1
kind: ConfigMap
metadata: {name: kwok-provider-config}
data:
  config: |
    apiVersion: v1alpha1
    readNodesFrom: configmap
    nodegroups: {fromNodeLabelKey: kind-of-node}
    configmap: {name: kwok-provider-templates}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: kwok-provider-templates}
data:
  templates: |
    apiVersion: v1
    kind: List
    items:
      - apiVersion: v1
        kind: Node
        metadata:
          name: trainer
          labels: {kind-of-node: training}
          annotations:
            cluster-autoscaler.kwok.nodegroup/min-count: "1"
            cluster-autoscaler.kwok.nodegroup/desired-count: "2"
            cluster-autoscaler.kwok.nodegroup/max-count: "16"
        status:
          capacity: {cpu: "96", ephemeral-storage: 1Ti, memory: 1Ti, nvidia.com/gpu: "8", pods: "110"}
