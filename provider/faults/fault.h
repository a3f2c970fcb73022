#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/document/field.h"

namespace gpuscale::provider {

enum class FaultKind : std::uint8_t {
  kStockout,
  kQuota,
  kNeverRegister,
  kNeverReady,
  kNoGpus,
  kPreempt,
  kGpuFailure,
  kRpcDelay,
  kRpcError,
};

/// As a file spells them, in the order of FaultKind.
std::span<const std::string_view> faultKindNames();
std::string_view nameOf(FaultKind kind);

/// The calls that resize a group. They are the ones that gpuscale's own loop makes.
inline constexpr std::string_view kIncreaseSize = "NodeGroupIncreaseSize";
inline constexpr std::string_view kDeleteNodes = "NodeGroupDeleteNodes";
inline constexpr std::string_view kDecreaseTargetSize = "NodeGroupDecreaseTargetSize";

bool isResize(std::string_view rpc);

/// One way in which a group's cloud goes wrong. docs/faults.md says what each kind does.
struct Fault {
  FaultKind kind = FaultKind::kStockout;
  std::optional<Duration> from;
  std::optional<Duration> length;  ///< `for`.
  double probability = 1;          ///< For each instance, or each call.
  std::optional<std::int64_t> capacity;
  std::optional<Duration> delay;
  std::vector<std::string> rpcs;  ///< Empty: the resizes.

  bool operator==(const Fault&) const = default;

  [[nodiscard]] bool needsCards() const {
    return kind == FaultKind::kNoGpus || kind == FaultKind::kGpuFailure;
  }
  [[nodiscard]] bool covers(std::string_view rpc) const;
};

/// Both throw InputError.
FaultKind decodeFaultKind(const Field& field);
Fault decodeFault(const Field& field);

/// What decodeFault reads back. Defaults are left out.
Value encodeFault(const Fault& fault);

/// "stockout (from 10m, capacity 2)".
std::string describe(const Fault& fault);

}  // namespace gpuscale::provider
