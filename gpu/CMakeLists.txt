gpuscale_library(gpu
  SOURCES
    accelerators.cc
    cards.cc
    catalog.cc
    device_plugin.cc
    dra_driver.cc
    mig.cc
    mig_config.cc
    node_devices.cc
    products.cc
    volcano.cc
  USES kube
  PRIVATE OpenSSL::Crypto)
