# A trimmed `kubectl get nodes,pods,pdb,rs,ds,sts,jobs -A -o yaml`: two GPU nodes, each a quarter full.
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Node
    metadata: {name: l4-0, annotations: {gpuscale/node-group: l4}}
    status:
      allocatable: {cpu: 47700m, memory: 188Gi, pods: "110", nvidia.com/gpu: "4"}
  - apiVersion: v1
    kind: Node
    metadata: {name: l4-1, annotations: {gpuscale/node-group: l4}}
    status:
      allocatable: {cpu: 47700m, memory: 188Gi, pods: "110", nvidia.com/gpu: "4"}
  - apiVersion: v1
    kind: Pod
    metadata:
      name: infer-6d4f-x2k9p
      labels: {app: infer}
      ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: infer-6d4f, controller: true}]
    spec:
      nodeName: l4-0
      containers: [{name: server, resources: {limits: {cpu: "8", memory: 32Gi, nvidia.com/gpu: "1"}}}]
  - apiVersion: v1
    kind: Pod
    metadata: {name: notebook}
    spec:
      nodeName: l4-1
      containers: [{name: jupyter, resources: {limits: {cpu: "30", memory: 16Gi, nvidia.com/gpu: "1"}}}]
  - apiVersion: apps/v1
    kind: ReplicaSet
    metadata: {name: infer-6d4f}
    spec:
      replicas: 1
      template:
        metadata: {labels: {app: infer}}
        spec:
          containers: [{name: server, resources: {limits: {cpu: "8", memory: 32Gi, nvidia.com/gpu: "1"}}}]
  - apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {name: infer}
    spec: {maxUnavailable: 1, selector: {matchLabels: {app: infer}}}
    status: {disruptionsAllowed: 1}
