# A trimmed `kubectl get nodes -o yaml`: one pool of L4 nodes in two zones, and a CPU node.
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Node
    metadata:
      name: gke-prod-l4-7f3a
      labels:
        cloud.google.com/gke-accelerator: nvidia-l4
        cloud.google.com/gke-nodepool: l4
        kubernetes.io/hostname: gke-prod-l4-7f3a
        node.kubernetes.io/instance-type: g2-standard-48
        topology.gke.io/zone: europe-west4-a
        topology.kubernetes.io/zone: europe-west4-a
    spec:
      taints: [{key: nvidia.com/gpu, value: present, effect: NoSchedule}]
    status:
      capacity: {cpu: "48", ephemeral-storage: 200Gi, memory: 192Gi, nvidia.com/gpu: "4", pods: "110"}
      allocatable: {cpu: 47810m, ephemeral-storage: 200Gi, memory: 180Gi, nvidia.com/gpu: "4", pods: "110"}
  - apiVersion: v1
    kind: Node
    metadata:
      name: gke-prod-l4-c91e
      labels:
        cloud.google.com/gke-accelerator: nvidia-l4
        cloud.google.com/gke-nodepool: l4
        kubernetes.io/hostname: gke-prod-l4-c91e
        node.kubernetes.io/instance-type: g2-standard-48
        topology.gke.io/zone: europe-west4-b
        topology.kubernetes.io/zone: europe-west4-b
    spec:
      unschedulable: true
      taints:
        - {key: nvidia.com/gpu, value: present, effect: NoSchedule}
        - {key: node.kubernetes.io/unschedulable, effect: NoSchedule}
    status:
      capacity: {cpu: "48", ephemeral-storage: 200Gi, memory: 192Gi, nvidia.com/gpu: "4", pods: "110"}
      allocatable: {cpu: 47810m, ephemeral-storage: 200Gi, memory: 180Gi, nvidia.com/gpu: "4", pods: "110"}
  - apiVersion: v1
    kind: Node
    metadata:
      name: gke-prod-system-02bd
      labels:
        cloud.google.com/gke-nodepool: system
        kubernetes.io/hostname: gke-prod-system-02bd
    status:
      capacity: {cpu: "8", ephemeral-storage: 100Gi, memory: 32Gi, pods: "110"}
      allocatable: {cpu: 7910m, ephemeral-storage: 100Gi, memory: 28Gi, pods: "110"}
