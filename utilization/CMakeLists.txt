gpuscale_library(utilization
  SOURCES
    drain.cc
    planner.cc
    removal.cc
    usage.cc
  USES estimator)
