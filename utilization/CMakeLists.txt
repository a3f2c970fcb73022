gpuscale_library(utilization
  SOURCES
    device_usage.cc
    drain.cc
    planner.cc
    removal.cc
    usage.cc
  USES estimator)
