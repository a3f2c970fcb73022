apiVersion: v1
kind: Pod
metadata: {name: notebook}
spec:
  containers:
    - name: main
      image: none
      resources: {limits: {cpu: 1, memory: 2Gi, nvidia.com/gpu: 1}}
