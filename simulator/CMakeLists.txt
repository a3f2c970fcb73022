gpuscale_library(simulator
  SOURCES
    control_plane/budgets.cc
    control_plane/claims.cc
    control_plane/daemon_sets.cc
    control_plane/rollout.cc
    control_plane/scheduling.cc
    control_plane/workloads.cc
    result/gpu_meter.cc
    result/recorder.cc
    result/report.cc
    scenario/player.cc
    scenario/reader.cc
    scenario/schedulers.cc
    scenario/trace.cc
    simulate.cc
  USES autoscaler scheduler)
