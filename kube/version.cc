#include "kube/version.h"

#include "base/text.h"

namespace gpuscale::kube {

std::optional<Version> Version::parse(std::string_view text) {
  if (text.starts_with('v')) text.remove_prefix(1);
  const std::vector<std::string> parts = split(text, '.');
  const auto minor = parts.size() >= 2 && parts[0] == "1" ? parseInteger(parts[1]) : std::nullopt;
  if (!minor || *minor < 0) return std::nullopt;
  return Version{*minor};
}

}  // namespace gpuscale::kube
