# Alibaba's trace, submitted 100 times faster. Put openb_pod_list_default.csv beside this file.
#
# The groups are the eight commonest sizes of the trace's own cluster. The prices are made up: 0.03 an
# hour for a core, 0.004 for a GiB and 1 for a GPU, so that no group is a bargain.
apiVersion: gpuscale/v1
kind: Scenario
nodeGroups:
  - name: cpu-32
    maxSize: 1000
    pricePerHour: 1.984
    resources: {cpu: 32, memory: 256Gi}
    boot: {delay: 90s}
  - name: cpu-96
    maxSize: 1000
    pricePerHour: 4.928
    resources: {cpu: 96, memory: 512Gi}
    boot: {delay: 90s}
  - name: gpu-1
    maxSize: 1000
    pricePerHour: 1.368
    resources: {cpu: 8, memory: 32Gi}
    gpu: {model: V100, count: 1}
    taints: [{key: nvidia.com/gpu, effect: NoSchedule}]
    boot: {delay: 90s, gpuDelay: 30s}
  - name: gpu-2-small
    maxSize: 1000
    pricePerHour: 2.960
    resources: {cpu: 16, memory: 120Gi}
    gpu: {model: V100, count: 2}
    taints: [{key: nvidia.com/gpu, effect: NoSchedule}]
    boot: {delay: 90s, gpuDelay: 30s}
  - name: gpu-2
    maxSize: 1000
    pricePerHour: 7.168
    resources: {cpu: 104, memory: 512Gi}
    gpu: {model: V100, count: 2}
    taints: [{key: nvidia.com/gpu, effect: NoSchedule}]
    boot: {delay: 90s, gpuDelay: 30s}
  - name: gpu-4
    maxSize: 1000
    pricePerHour: 5.472
    resources: {cpu: 32, memory: 128Gi}
    gpu: {model: V100, count: 4}
    taints: [{key: nvidia.com/gpu, effect: NoSchedule}]
    boot: {delay: 90s, gpuDelay: 30s}
  - name: gpu-8
    maxSize: 1000
    pricePerHour: 12.416
    resources: {cpu: 96, memory: 384Gi}
    gpu: {model: V100, count: 8}
    taints: [{key: nvidia.com/gpu, effect: NoSchedule}]
    boot: {delay: 90s, gpuDelay: 30s}
  - name: gpu-8-large
    maxSize: 1000
    pricePerHour: 14.912
    resources: {cpu: 128, memory: 768Gi}
    gpu: {model: V100, count: 8}
    taints: [{key: nvidia.com/gpu, effect: NoSchedule}]
    boot: {delay: 90s, gpuDelay: 30s}
steps:
  - {trace: openb_pod_list_default.csv, format: openb, speed: 100}
sweep:
  schedulers: {default-scheduler: [spreading.yaml, packing.yaml]}
  policy: [stock, best]
  seeds: [
    1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20,
    21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39, 40,
    41, 42, 43, 44, 45, 46, 47, 48, 49, 50, 51, 52, 53, 54, 55, 56, 57, 58, 59, 60,
    61, 62, 63, 64, 65, 66, 67, 68, 69, 70, 71, 72, 73, 74, 75, 76, 77, 78, 79, 80,
    81, 82, 83, 84, 85, 86, 87, 88, 89, 90, 91, 92, 93, 94, 95, 96, 97, 98, 99, 100]
