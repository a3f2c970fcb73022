#pragma once

#include <vector>

#include "autoscaler/settings.h"
#include "base/document/field.h"

/// The flags whose values have a syntax of their own. All throw InputError for a bad one.
namespace gpuscale::autoscaler {

/// "priority,least-waste".
std::vector<estimator::ExpanderKind> decodeExpanders(const Field& value);

/// "MIN:MAX", in cores and in GiB, and "TYPE:MIN:MAX".
TotalLimit decodeCoresTotal(const Field& value);
TotalLimit decodeMemoryTotal(const Field& value);
TotalLimit decodeGpuTotal(const Field& value);

}  // namespace gpuscale::autoscaler
