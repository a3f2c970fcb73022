#include "base/document/builder.h"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"

namespace gpuscale {
namespace {

constexpr std::string_view kMergeKey = "<<";

bool hasDuplicates(const std::vector<std::string>& keys) {
  std::vector<std::string_view> sorted(keys.begin(), keys.end());
  std::ranges::sort(sorted);
  return std::ranges::adjacent_find(sorted) != sorted.end();
}

}  // namespace

void DocumentBuilder::open(Value::Type type, int line) {
  if (depth() >= kMaxDepth) failTooDeep(line);
  open_.push_back({.value = Value(type, {})});
  open_.back().value.setLine(line);
}

Value DocumentBuilder::close() {
  Value value = std::move(open_.back().value);
  open_.pop_back();
  return value.isMap() ? withMergesApplied(withUniqueKeys(std::move(value))) : std::move(value);
}

bool DocumentBuilder::expectsKey() const {
  return !open_.empty() && open_.back().value.isMap() && !open_.back().key;
}

void DocumentBuilder::key(std::string text, int line) {
  open_.back().key = std::move(text);
  open_.back().keyLine = line;
}

void DocumentBuilder::add(Value value) {
  if (open_.empty()) {
    if (!value.isNull()) emit(std::move(value));
    return;
  }
  Open& parent = open_.back();
  if (parent.value.isMap()) {
    if (!parent.key) fail(value.line(), "expected a key");
    value.setLine(parent.keyLine);
    parent.value.add(*std::move(parent.key), std::move(value));
    parent.key.reset();
  } else if (options_->kubernetes && depth() == 2 && open_.front().key == "items" &&
             value.find("kind") != nullptr) {
    emit(std::move(value));
  } else {
    parent.value.push(std::move(value));
  }
}

void DocumentBuilder::fail(int line, std::string_view problem) const {
  throw InputError(fmt::format("{}:{}: {}", options_->source, line, problem));
}

void DocumentBuilder::failTooDeep(int line) const {
  fail(line, fmt::format("nested more than {} levels deep", kMaxDepth));
}

Value DocumentBuilder::withUniqueKeys(Value map) const {
  if (!hasDuplicates(map.keys())) return map;
  std::map<std::string_view, std::size_t> last;
  for (std::size_t i = 0; i < map.keys().size(); ++i) {
    const auto [entry, isNew] = last.try_emplace(map.keys()[i], i);
    if (isNew) continue;
    const std::string problem = fmt::format("duplicate key {}, first given on line {}",
                                            quote(entry->first), map.items()[entry->second].line());
    const int line = map.items()[i].line();
    if (!options_->kubernetes) fail(line, problem);
    if (options_->warnings != nullptr) {
      options_->warnings->add(
          "duplicate " + map.keys()[i],
          fmt::format("{}:{}: {}; the last one counts", options_->source, line, problem));
    }
    entry->second = i;
  }
  Value unique = Value::map();
  unique.setLine(map.line());
  for (const auto& [key, index] : last) unique.add(std::string(key), map.items()[index]);
  return unique;
}

Value DocumentBuilder::withMergesApplied(Value map) const {
  const Value* merges = map.find(kMergeKey);
  if (merges == nullptr) return map;
  Value merged = Value::map();
  merged.setLine(map.line());
  std::set<std::string_view> taken = {kMergeKey};
  const auto takeNewKeys = [&](const Value& from) {
    if (!from.isMap()) fail(merges->line(), "<<: expected a map, or a list of maps, to merge");
    for (std::size_t i = 0; i < from.keys().size(); ++i) {
      if (taken.insert(from.keys()[i]).second) merged.add(from.keys()[i], from.items()[i]);
    }
  };
  takeNewKeys(map);
  if (merges->isList()) {
    std::ranges::for_each(merges->items(), takeNewKeys);
  } else {
    takeNewKeys(*merges);
  }
  return merged;
}

void DocumentBuilder::emit(Value root) {
  hasEmitted_ = true;
  (*handler_)({options_->source, std::move(root), options_->warnings});
}

}  // namespace gpuscale
