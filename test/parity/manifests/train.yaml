apiVersion: batch/v1
kind: Job
metadata: {name: train}
spec:
  parallelism: 6
  completions: 6
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: none
          resources: {limits: {cpu: 2, memory: 8Gi, nvidia.com/gpu: 2}}
