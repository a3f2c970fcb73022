# A model server with one L4 for each replica, of which only one may be down at a time.
apiVersion: apps/v1
kind: Deployment
metadata: {name: infer}
spec:
  replicas: 4
  selector:
    matchLabels: {app: infer}
  template:
    metadata:
      labels: {app: infer}
    spec:
      nodeSelector: {nvidia.com/gpu.product: NVIDIA-L4}
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists}
        - {key: kwok.x-k8s.io/node, operator: Exists}
      containers:
        - name: server
          image: model-server
          resources:
            requests: {cpu: 8, memory: 32Gi}
            limits: {nvidia.com/gpu: 1}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: infer}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: infer}
