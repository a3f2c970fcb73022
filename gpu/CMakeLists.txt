gpuscale_library(gpu
  SOURCES
    accelerators.cc
    catalog.cc
    device_plugin.cc
  USES kube)
