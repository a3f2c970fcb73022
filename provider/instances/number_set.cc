#include "provider/instances/number_set.h"

#include <iterator>

#include <fmt/format.h>

#include "base/text.h"

namespace gpuscale::provider {

std::optional<NumberSet> NumberSet::parse(std::string_view text, std::int64_t maxSize) {
  NumberSet set;
  std::int64_t highest = -1;
  for (const std::string& range : split(text, ',')) {
    const std::size_t dash = range.find('-');
    const auto first = parseInteger(range.substr(0, dash));
    const auto last = dash == std::string::npos ? first : parseInteger(range.substr(dash + 1));
    if (!first || !last || *first <= highest || *last < *first ||
        *last - *first >= maxSize - set.size_) {
      return std::nullopt;
    }
    set.append(*first, *last);
    highest = *last;
  }
  return set;
}

std::string NumberSet::toString() const {
  std::string text;
  for (const auto& [last, first] : firstByLast_) {
    fmt::format_to(std::back_inserter(text), "{}{}", text.empty() ? "" : ",", first);
    if (last > first) fmt::format_to(std::back_inserter(text), "-{}", last);
  }
  return text;
}

bool NumberSet::contains(std::int64_t number) const {
  const auto range = firstByLast_.lower_bound(number);
  return range != firstByLast_.end() && range->second <= number;
}

std::vector<std::int64_t> NumberSet::numbers() const {
  std::vector<std::int64_t> all;
  all.reserve(size_);
  for (const auto& [last, first] : firstByLast_) {
    for (std::int64_t i = 0; i <= last - first; ++i) all.push_back(first + i);
  }
  return all;
}

void NumberSet::erase(std::int64_t number) {
  if (!contains(number)) return;
  const auto range = firstByLast_.extract(firstByLast_.lower_bound(number));
  if (range.mapped() < number) firstByLast_[number - 1] = range.mapped();
  if (number < range.key()) firstByLast_[range.key()] = number + 1;
  --size_;
}

void NumberSet::append(std::int64_t first, std::int64_t last) {
  size_ += last - first + 1;
  const auto adjoining = firstByLast_.extract(first - 1);
  firstByLast_[last] = adjoining ? adjoining.mapped() : first;
}

}  // namespace gpuscale::provider
