gpuscale_library(daemon
  SOURCES daemon.cc http_server.cc metrics.cc
  USES autoscaler
  PRIVATE civetweb::civetweb)
