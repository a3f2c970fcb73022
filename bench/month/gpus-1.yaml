apiVersion: v1
kind: Pod
metadata: {name: gpus-1}
spec:
  containers:
    - name: main
      image: none
      resources: {limits: {cpu: 8, memory: 32Gi, nvidia.com/gpu: 1}}
