#pragma once

#include <string>
#include <vector>

#include "kube/devices/slice.h"
#include "kube/version.h"

// What an API server demands of slices, which depends on its version and its feature gates.
namespace gpuscale::kube {

/// The first release that serves resource.k8s.io/v1.
inline constexpr Version kFirstDraVersion{34};

/// All that the slices of `pool` hold, in whichever layout they are. Throws InputError if they
/// don't make a valid pool.
SliceContent mergePool(const CurrentPool& pool);

/// Splits a pool into slices that `version` accepts. Devices that share counters stay together, and
/// keep their order.
///
/// Up to 1.34 a counter set is in the same slice as its devices. From 1.35 the sets come first, in
/// slices of their own. Throws InputError for a pool that passes a limit of that version.
std::vector<SliceContentPtr> splitPool(const SliceContent& pool, Version version);

/// The feature gates for want of which a server that was sent `sent` stored only `stored`.
std::vector<std::string> gatesThatDropped(const SliceContent& sent, const SliceContent& stored);

}  // namespace gpuscale::kube
