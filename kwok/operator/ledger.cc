#include "kwok/operator/ledger.h"

#include <functional>
#include <utility>

#include <fmt/format.h>

#include "base/document/reader.h"
#include "base/document/writer.h"
#include "kube/codec/codec.h"

namespace gpuscale::kwok {
namespace {

constexpr std::int64_t kVersion = 1;

template <typename T>
using Entries = std::map<std::string, T, std::less<>>;

template <typename T>
Entries<T> restored(Entries<T> entries, const Ledger::Earlier<T>& earlier) {
  for (const auto& [key, value] : earlier) {
    if (value) {
      entries[key] = *value;
    } else {
      entries.erase(key);
    }
  }
  return entries;
}

/// What `added` would replace in `entries`.
template <typename T>
Ledger::Earlier<T> replacedBy(const Entries<T>& added, const Entries<T>& entries) {
  Ledger::Earlier<T> earlier;
  for (const auto& [key, value] : added) {
    const auto found = entries.find(key);
    earlier[key] = found == entries.end() ? std::nullopt : std::optional(found->second);
  }
  return earlier;
}

template <typename T>
Entries<T> laidOver(Entries<T> added, const Entries<T>& entries) {
  added.insert(entries.begin(), entries.end());
  return added;
}

template <typename T, typename Read>
Ledger::Earlier<T> decodeEarlier(const Field& field, const Read& read) {
  Ledger::Earlier<T> earlier;
  for (const auto& [key, value] : field.entries()) {
    earlier[key] = value ? std::optional<T>(read(value)) : std::nullopt;
  }
  return earlier;
}

template <typename T, typename Write>
Value encodeEarlier(const Ledger::Earlier<T>& earlier, const Write& write) {
  Value map = Value::map();
  for (const auto& [key, value] : earlier) map.add(key, value ? Value(write(*value)) : Value());
  return map;
}

void store(const Ledger& ledger, kube::Node& node) {
  if (ledger.labels.empty() && ledger.capacity.empty() && ledger.allocatable.empty()) {
    node.meta.annotations.erase(kLedgerAnnotation);
    return;
  }
  const auto amount = [](const kube::Quantity& quantity) { return quantity.toString(); };
  const Value value = Value::map({{"version", kVersion},
                                  {"labels", encodeEarlier(ledger.labels, std::identity())},
                                  {"capacity", encodeEarlier(ledger.capacity, amount)},
                                  {"allocatable", encodeEarlier(ledger.allocatable, amount)},
                                  {"migConfig", ledger.migConfig}})
                          .withoutEmpty();
  node.meta.annotations.set(kLedgerAnnotation, toCompactJson(value));
}

}  // namespace

Ledger Ledger::of(const kube::Node& node) {
  const std::string* text = node.meta.annotations.find(kLedgerAnnotation);
  if (text == nullptr) return {};
  const Document document =
      readDocument(*text, {.source = fmt::format("the annotation {}", kLedgerAnnotation)});
  const Field field(document);
  if (field["version"].integer() != kVersion) {
    field["version"].failExpecting(std::to_string(kVersion));
  }
  return {decodeEarlier<std::string>(field["labels"], std::mem_fn(&Field::string)),
          decodeEarlier<kube::Quantity>(field["capacity"], kube::decodeQuantity),
          decodeEarlier<kube::Quantity>(field["allocatable"], kube::decodeQuantity),
          field["migConfig"].stringOr("")};
}

kube::Node Ledger::undo(kube::Node node) const {
  node.meta.labels = kube::StringMap(restored(node.meta.labels.entries(), labels));
  node.meta.annotations.erase(kLedgerAnnotation);
  node.capacity = restored(std::move(node.capacity), capacity);
  node.allocatable = restored(std::move(node.allocatable), allocatable);
  return node;
}

std::optional<NodeWrite> nextWrite(const kube::Node& node, const Ledger& ledger,
                                   const Grant& grant) {
  const kube::Node original = ledger.undo(node);
  const kube::StringMap::Entries originalLabels = original.meta.labels.entries();
  const Ledger settled{replacedBy(grant.labels, originalLabels),
                       replacedBy(grant.resources, original.capacity),
                       replacedBy(grant.resources, original.allocatable), grant.migConfig};
  const auto after = kube::copyOf(node);

  Ledger widened = ledger;
  widened.capacity.insert(settled.capacity.begin(), settled.capacity.end());
  widened.allocatable.insert(settled.allocatable.begin(), settled.allocatable.end());
  if (widened.capacity != ledger.capacity || widened.allocatable != ledger.allocatable) {
    store(widened, *after);
    return NodeWrite{after, Cluster::Part::kMetadataAndSpec};
  }

  after->capacity = laidOver(grant.resources, original.capacity);
  after->allocatable = laidOver(grant.resources, original.allocatable);
  if (after->capacity != node.capacity || after->allocatable != node.allocatable) {
    return NodeWrite{after, Cluster::Part::kStatus};
  }

  after->meta.labels = kube::StringMap(laidOver(grant.labels, originalLabels));
  store(settled, *after);
  if (after->meta.labels == node.meta.labels && after->meta.annotations == node.meta.annotations) {
    return std::nullopt;
  }
  return NodeWrite{after, Cluster::Part::kMetadataAndSpec};
}

}  // namespace gpuscale::kwok
