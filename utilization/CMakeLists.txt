gpuscale_library(utilization
  SOURCES
    departures.cc
    device_usage.cc
    drain.cc
    planner.cc
    removal.cc
    rests.cc
    unneeded.cc
    usage.cc
  USES estimator)
