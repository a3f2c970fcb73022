gpuscale_library(gpu
  SOURCES
    accelerators.cc
    cards.cc
    catalog.cc
    device_plugin.cc
    dra_driver.cc
    mig.cc
    node_devices.cc
  USES kube
  PRIVATE OpenSSL::Crypto)
