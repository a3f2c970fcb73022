apiVersion: batch/v1
kind: Job
metadata: {name: task}
spec:
  parallelism: 1
  completions: 1
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: none
          resources: {limits: {cpu: 2, nvidia.com/gpu: 2}}
