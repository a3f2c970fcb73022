gpuscale_library(scheduler
  SOURCES
    scheduler.cc
    scoring.cc
  USES estimator)
