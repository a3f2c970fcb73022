#include "provider/instances/number_set.h"

#include <algorithm>
#include <iterator>
#include <utility>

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
  for (const auto& [first, last] : ranges_) {
    fmt::format_to(std::back_inserter(text), "{}{}", text.empty() ? "" : ",", first);
    if (last > first) fmt::format_to(std::back_inserter(text), "-{}", last);
  }
  return text;
}

bool NumberSet::contains(std::int64_t number) const {
  const auto range = std::ranges::lower_bound(ranges_, number, {}, &Range::last);
  return range != ranges_.end() && range->first <= number;
}

std::vector<std::int64_t> NumberSet::numbers() const {
  std::vector<std::int64_t> all;
  all.reserve(size_);
  for (const auto& [first, last] : ranges_) {
    for (std::int64_t i = 0; i <= last - first; ++i) all.push_back(first + i);
  }
  return all;
}

void NumberSet::erase(std::int64_t number) {
  const auto range = std::ranges::lower_bound(ranges_, number, {}, &Range::last);
  if (range == ranges_.end() || range->first > number) return;
  --size_;
  if (range->first == range->last) {
    ranges_.erase(range);
  } else if (range->first == number) {
    ++range->first;
  } else if (const std::int64_t last = std::exchange(range->last, number - 1); number < last) {
    ranges_.insert(std::next(range), {number + 1, last});
  }
}

void NumberSet::append(std::int64_t first, std::int64_t last) {
  size_ += last - first + 1;
  if (!ranges_.empty() && ranges_.back().last == first - 1) {
    ranges_.back().last = last;
  } else {
    ranges_.push_back({first, last});
  }
}

}  // namespace gpuscale::provider
