apiVersion: v1
kind: Pod
metadata: {name: gpus-2}
spec:
  containers:
    - name: main
      image: none
      resources: {limits: {cpu: 16, memory: 64Gi, nvidia.com/gpu: 2}}
