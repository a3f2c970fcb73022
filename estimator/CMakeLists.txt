gpuscale_library(estimator
  SOURCES
    cards/card_room.cc
    devices/allocator.cc
    devices/classes.cc
    devices/device_book.cc
    devices/device_room.cc
    devices/explain.cc
    devices/inventory.cc
    devices/matcher.cc
    devices/selectors.cc
    expander.cc
    filters.cc
    packer.cc
    pending_pods.cc
    plan.cc
    room.cc
    round_robin.cc
    scale_up.cc
    shape.cc
    snapshot.cc
    topology/census.cc
    topology/gate.cc
    topology/volume_book.cc
  USES cel gpu
  PUBLIC absl::inlined_vector)
