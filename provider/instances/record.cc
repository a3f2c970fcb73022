#include "provider/instances/record.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "provider/groups/node_groups.h"

namespace gpuscale::provider {
namespace {

constexpr const char* kVersion = "1";

/// False if the text is damaged.
bool decodeFates(std::string_view text, Record& record) {
  for (const std::string& entry : split(text, ';')) {
    const std::size_t equals = entry.find('=');
    const auto names = faultKindNames();
    const auto name = std::ranges::find(names, entry.substr(0, equals));
    auto numbers = NumberSet::parse(entry.substr(equals + 1), kMaxGroupSize);
    if (name == names.end() || !numbers) return false;
    if (numbers->size() > 0 && numbers->numbers().back() >= record.nextNumber) return false;
    record.fates[static_cast<FaultKind>(name - names.begin())] = *std::move(numbers);
  }
  return true;
}

}  // namespace

std::optional<FaultKind> Record::fateOf(std::int64_t number) const {
  for (const auto& [fate, numbers] : fates) {
    if (numbers.contains(number)) return fate;
  }
  return std::nullopt;
}

std::int64_t Record::countOf(FaultKind fate) const {
  const auto found = fates.find(fate);
  return found == fates.end() ? 0 : found->second.size();
}

void Record::erase(std::int64_t number) {
  instances.erase(number);
  for (auto& [fate, numbers] : fates) numbers.erase(number);
  std::erase_if(fates, [](const auto& entry) { return entry.second.size() == 0; });
}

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
  std::vector<std::string> doomed;
  doomed.reserve(fates.size());
  for (const auto& [fate, numbers] : fates)
    doomed.push_back(fmt::format("{}={}", nameOf(fate), numbers.toString()));
  kube::StringMap data = {{"version", kVersion},
                          {"instances", instances.toString()},
                          {"nextNumber", std::to_string(nextNumber)},
                          {"requests", fmt::format("{}", fmt::join(booting, ","))}};
  if (!fates.empty()) data.set("fates", fmt::format("{}", fmt::join(doomed, ";")));
  if (!faults.empty()) data.set("faults", encodeSchedule(faults));
  return data;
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
  std::optional<FaultSchedule> faults = decodeSchedule(data.get("faults"));
  if (!faults || !decodeFates(data.get("fates"), record)) return std::nullopt;
  record.faults = *std::move(faults);
  return record;
}

}  // namespace gpuscale::provider
