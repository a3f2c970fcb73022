// The standard operations on lists and maps, and Kubernetes' list functions.

#include "cel/library/table.h"

namespace gpuscale::cel {
namespace {

using enum Kind;

/// A list argument, charged as one pass over it.
const std::vector<Value>& elementsOf(const Call& c, std::size_t index) {
  c.meter.charge(c[index].asList().size());
  return c[index].asList();
}

Value size(const Call& c) {
  return Value(c[0].kind() == kList ? std::ssize(c[0].asList()) : std::ssize(c[0].asMap()));
}

Value concatenate(const Call& c) {
  const std::vector<Value>& tail = elementsOf(c, 1);
  std::vector<Value> elements = elementsOf(c, 0);
  elements.insert(elements.end(), tail.begin(), tail.end());
  return Value::list(std::move(elements));
}

Value isInList(const Call& c) {
  for (const Value& element : elementsOf(c, 1)) {
    if (equal(c[0], element, c.meter)) return Value(true);
  }
  return Value(false);
}

Value isInMap(const Call& c) {
  c.meter.chargeTenths(c[0].weight());
  return Value(c[1].find(c[0]) != nullptr);
}

Value indexOf(const Call& c) {
  const std::vector<Value>& elements = elementsOf(c, 0);
  for (std::int64_t i = 0; i < std::ssize(elements); ++i) {
    if (equal(elements[i], c[1], c.meter)) return Value(i);
  }
  return Value(std::int64_t{-1});
}

Value lastIndexOf(const Call& c) {
  const std::vector<Value>& elements = elementsOf(c, 0);
  std::int64_t i = std::ssize(elements) - 1;
  while (i >= 0 && !equal(elements[i], c[1], c.meter)) --i;
  return Value(i);
}

Value isSorted(const Call& c) {
  const std::vector<Value>& elements = elementsOf(c, 0);
  for (std::size_t i = 1; i < elements.size(); ++i) {
    if (std::is_gt(order(elements[i - 1], elements[i], c.meter))) return Value(false);
  }
  return Value(true);
}

/// The first element that no other lies on that `side` of.
Value extreme(const Call& c, std::partial_ordering side) {
  const std::vector<Value>& elements = elementsOf(c, 0);
  if (elements.empty()) throw EvaluationError("an empty list has no least or greatest element");
  const Value* best = elements.data();
  for (const Value& element : std::span(elements).subspan(1)) {
    if (order(element, *best, c.meter) == side) best = &element;
  }
  return *best;
}

template <typename Number>
Value sum(const Call& c) {
  Value total(Number{0});
  for (const Value& element : elementsOf(c, 0)) total = addNumbers(total, element);
  return total;
}

}  // namespace

void addLists(Table& table) {
  const Type list = Type::list(Type::unbound());
  const Type map = Type::map(Type::unbound(), Type::dyn());
  for (const Type& container : {list, map}) {
    table.function("size", {container}, kInt, size);
    table.method("size", {container}, kInt, size);
  }
  table.op("+", {list, list}, list, concatenate);
  table.op("in", {kUnbound, list}, kBool, isInList);
  table.op("in", {kUnbound, map}, kBool, isInMap);

  table.method("indexOf", {list, kUnbound}, kInt, indexOf);
  table.method("lastIndexOf", {list, kUnbound}, kInt, lastIndexOf);
  for (const Kind kind : {kInt, kUint, kDouble, kBool, kString}) {
    const Type ordered = Type::list(Type(kind));
    table.method("isSorted", {ordered}, kBool, isSorted);
    table.method("min", {ordered}, kind,
                 [](const Call& c) { return extreme(c, std::partial_ordering::less); });
    table.method("max", {ordered}, kind,
                 [](const Call& c) { return extreme(c, std::partial_ordering::greater); });
  }
  table.method("sum", {Type::list(Type::integer())}, kInt, sum<std::int64_t>);
  table.method("sum", {Type::list(Type::unsignedInteger())}, kUint, sum<std::uint64_t>);
  table.method("sum", {Type::list(Type::real())}, kDouble, sum<double>);
}

}  // namespace gpuscale::cel
