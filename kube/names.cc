#include "kube/names.h"

#include <algorithm>

namespace gpuscale::kube {
namespace {

bool isLowerOrDigit(char c) {
  return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9');
}

bool isLetterOrDigit(char c) {
  return isLowerOrDigit(c) || (c >= 'A' && c <= 'Z');
}

/// Made of `letter`s and `inner` marks, with no mark at either end.
bool isWord(std::string_view text, bool (*letter)(char), std::string_view inner) {
  return !text.empty() && letter(text.front()) && letter(text.back()) &&
         std::ranges::all_of(
             text, [&](char c) { return letter(c) || inner.find(c) != std::string_view::npos; });
}

}  // namespace

bool isDnsName(std::string_view name) {
  if (name.size() > 253) return false;
  for (std::size_t dot = name.find('.'); dot != std::string_view::npos; dot = name.find('.')) {
    if (!isWord(name.substr(0, dot), isLowerOrDigit, "-")) return false;
    name.remove_prefix(dot + 1);
  }
  return isWord(name, isLowerOrDigit, "-");
}

bool isDnsLabel(std::string_view name) {
  return name.size() <= 63 && isWord(name, isLowerOrDigit, "-");
}

bool isLabelValue(std::string_view value) {
  return value.empty() || (value.size() <= 63 && isWord(value, isLetterOrDigit, "-_."));
}

bool isQualifiedName(std::string_view name) {
  if (const std::size_t slash = name.find('/'); slash != std::string_view::npos) {
    if (!isDnsName(name.substr(0, slash))) return false;
    name.remove_prefix(slash + 1);
  }
  return !name.empty() && isLabelValue(name);
}

}  // namespace gpuscale::kube
