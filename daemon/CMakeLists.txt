gpuscale_library(daemon
  SOURCES cloud.cc daemon.cc group_file.cc http_server.cc options.cc telemetry.cc term.cc
  USES autoscaler
  PRIVATE civetweb::civetweb prometheus-cpp::core)
