apiVersion: v1
kind: Pod
metadata: {name: gpus-8}
spec:
  containers:
    - name: main
      image: none
      resources: {limits: {cpu: 64, memory: 256Gi, nvidia.com/gpu: 8}}
