#include "autoscaler/flag_values.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "base/integers.h"
#include "base/text.h"

namespace gpuscale::autoscaler {
namespace {

using estimator::ExpanderKind;

/// In the order of ExpanderKind.
constexpr auto kExpanderNames = std::to_array<std::string_view>(
    {"least-waste", "most-pods", "least-nodes", "price", "priority", "random", "grpc"});

/// `range` is the "MIN:MAX" of `value`, in multiples of `unit`.
TotalLimit decodeRange(const Field& value, std::string_view range, std::int64_t unit,
                       std::string_view form) {
  const std::size_t colon = range.find(':');
  const std::int64_t min = parseInteger(range.substr(0, colon)).value_or(-1);
  const std::int64_t max = parseInteger(range.substr(colon + 1)).value_or(-1);
  if (colon == std::string_view::npos || min < 0 || max < min)
    value.failExpecting(fmt::format("{}, with 0 <= MIN <= MAX", form));
  const auto scaled = [&](std::int64_t count) {
    return static_cast<std::int64_t>(std::min<Int128>(Int128{count} * unit, estimator::kNoLimit));
  };
  return {.flag = value.source() + '=' + value.string(), .min = scaled(min), .max = scaled(max)};
}

}  // namespace

std::vector<ExpanderKind> decodeExpanders(const Field& value) {
  std::vector<ExpanderKind> chain;
  for (const std::string& name : split(value.string(), ',')) {
    const auto* const known = std::ranges::find(kExpanderNames, name);
    if (known == kExpanderNames.end()) {
      value.fail(
          fmt::format("there is no expander {}; {}", quote(name), suggest(name, kExpanderNames)));
    }
    const auto kind = static_cast<ExpanderKind>(known - kExpanderNames.begin());
    if (std::ranges::count(chain, kind) > 0) value.fail(name + " is named twice");
    if (!chain.empty() && chain.back() == ExpanderKind::kRandom)
      value.fail(name + " can't follow random, which leaves only one group");
    chain.push_back(kind);
  }
  if (chain.empty()) value.failExpecting("expanders such as priority,least-waste");
  return chain;
}

TotalLimit decodeCoresTotal(const Field& value) {
  TotalLimit limit = decodeRange(value, value.stringOr(""), 1000, "MIN:MAX in cores");
  limit.resource = kube::kCpu;
  return limit;
}

TotalLimit decodeMemoryTotal(const Field& value) {
  TotalLimit limit =
      decodeRange(value, value.stringOr(""), std::int64_t{1} << 30U, "MIN:MAX in GiB");
  limit.resource = kube::kMemory;
  return limit;
}

TotalLimit decodeGpuTotal(const Field& value) {
  const std::string text = value.stringOr("");
  const std::size_t colon = text.find(':');
  TotalLimit limit =
      decodeRange(value, colon == 0 ? "" : text.substr(colon + 1), 1, "TYPE:MIN:MAX");
  limit.gpuType = text.substr(0, colon);
  return limit;
}

}  // namespace gpuscale::autoscaler
