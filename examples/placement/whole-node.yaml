apiVersion: v1
kind: Pod
metadata: {name: whole-node}
spec:
  schedulerName: volcano
  containers:
    - name: trainer
      image: trainer
      resources:
        requests: {cpu: 64, memory: 512Gi}
        limits: {nvidia.com/gpu: 8}
