apiVersion: v1
kind: Pod
metadata: {name: gpus-4}
spec:
  containers:
    - name: main
      image: none
      resources: {limits: {cpu: 32, memory: 128Gi, nvidia.com/gpu: 4}}
