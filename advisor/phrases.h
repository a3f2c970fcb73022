#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <fmt/format.h>

namespace gpuscale::advisor {

/// "a, b, c", or "a, b, c and 4 more" if there are over `most`.
template <typename Names>
std::string listed(const Names& names, std::size_t most = 8) {
  std::vector<std::string> shown(names.begin(), names.end());
  if (shown.size() <= most) return fmt::format("{}", fmt::join(shown, ", "));
  shown.resize(most);
  return fmt::format("{} and {} more", fmt::join(shown, ", "), names.size() - most);
}

}  // namespace gpuscale::advisor
