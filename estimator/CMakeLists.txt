gpuscale_library(estimator
  SOURCES
    expander.cc
    filters.cc
    packer.cc
    pending_pods.cc
    plan.cc
    round_robin.cc
    scale_up.cc
    shape.cc
    snapshot.cc
  USES gpu
  PUBLIC absl::inlined_vector)
