gpuscale_library(daemon
  SOURCES daemon.cc
  USES autoscaler)
