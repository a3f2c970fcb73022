#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace gpuscale::autoscaler {

/// What a line of the loop's story is about.
enum class Topic : std::uint8_t {
  kScaleUp,
  kRefusal,  ///< Pods for which no group can grow.
  kScaleDown,
  kKept,     ///< A node that stays.
  kTrouble,  ///< Failed scale-ups, backoffs and unready nodes.
};

/// Hears of each decision and each refusal, as a line for people.
using Narrator = std::function<void(Topic, const std::string&)>;

}  // namespace gpuscale::autoscaler
