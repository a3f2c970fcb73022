gpuscale_library(estimator
  SOURCES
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
  USES cel gpu
  PUBLIC absl::inlined_vector)
