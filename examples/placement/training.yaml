apiVersion: batch/v1
kind: Job
metadata: {name: master}
spec:
  parallelism: 3
  template:
    spec:
      schedulerName: volcano
      restartPolicy: Never
      containers:
        - name: master
          image: trainer
          resources:
            requests: {cpu: 4, memory: 16Gi}
---
apiVersion: batch/v1
kind: Job
metadata: {name: worker}
spec:
  parallelism: 8
  template:
    spec:
      schedulerName: volcano
      restartPolicy: Never
      containers:
        - name: worker
          image: trainer
          resources:
            requests: {cpu: 16, memory: 128Gi}
            limits: {nvidia.com/gpu: 2}
