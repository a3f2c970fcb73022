#include "provider/instances/record.h"

#include <fmt/format.h>

#include "base/text.h"
#include "provider/groups/node_groups.h"

namespace gpuscale::provider {
namespace {

constexpr const char* kVersion = "1";

}  // namespace

Time Record::requestedAt(std::int64_t number) const {
  const auto later = requests.upper_bound(number);
  return later == requests.begin() ? Time::min() : std::prev(later)->second;
}

void Record::forgetRequestsBefore(Time time) {
  while (!requests.empty() && requests.begin()->second < time) requests.erase(requests.begin());
}

kube::StringMap Record::encode() const {
  std::vector<std::string> booting;
  booting.reserve(requests.size());
  for (const auto& [first, time] : requests) {
    booting.push_back(fmt::format("{}@{}", first, formatMicroTimestamp(time)));
  }
  return {{"version", kVersion},
          {"instances", instances.toString()},
          {"nextNumber", std::to_string(nextNumber)},
          {"requests", fmt::format("{}", fmt::join(booting, ","))}};
}

std::optional<Record> Record::decode(const kube::StringMap& data) {
  auto instances = NumberSet::parse(data.get("instances"), kMaxGroupSize);
  const auto nextNumber = parseInteger(data.get("nextNumber"));
  if (data.get("version") != kVersion || !data.contains("instances") || !instances || !nextNumber ||
      *nextNumber < 0 || (instances->size() > 0 && instances->numbers().back() >= *nextNumber)) {
    return std::nullopt;
  }
  Record record{*std::move(instances), *nextNumber};
  for (const std::string& entry : split(data.get("requests"), ',')) {
    const std::size_t at = entry.find('@');
    const auto first = parseInteger(entry.substr(0, at));
    const auto time = parseTimestamp(entry.substr(at + 1));
    if (!first || !time) return std::nullopt;
    record.requests[*first] = *time;
  }
  return record;
}

}  // namespace gpuscale::provider
