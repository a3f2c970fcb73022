#pragma once

#include "daemon/options.h"

/// The provider, the kubelet stand-in and, if asked for, the loop, the expander, the fake GPU
/// operator and the metrics, on the real clock.
namespace gpuscale::daemon {

/// Serves until SIGINT or SIGTERM, and leaves the nodes in place. Throws InputError for options
/// that don't go together, and SystemError if a port or, at the start, the cluster can't be had.
void serve(Options options, Warnings& warnings);

}  // namespace gpuscale::daemon
