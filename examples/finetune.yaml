apiVersion: batch/v1
kind: Job
metadata: {name: finetune}
spec:
  template:
    spec:
      restartPolicy: Never
      nodeSelector: {nvidia.com/gpu.family: ada-lovelace}
      tolerations: [{key: nvidia.com/gpu, operator: Exists}]
      containers:
        - name: worker
          image: trainer
          resources:
            requests: {cpu: 10, memory: 40Gi}
            limits: {nvidia.com/gpu: 1}
