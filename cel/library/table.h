#pragma once

#include <initializer_list>
#include <string_view>
#include <utility>
#include <vector>

#include "cel/library/library.h"

namespace gpuscale::cel {

/// The library while its parts declare their overloads. Of two that fit a call, the earlier runs.
class Table {
 public:
  /// A type in a signature, so that a plain kind can be written as itself.
  struct Slot {
    Slot(Kind kind) : type(kind) {}               // NOLINT(google-explicit-constructor)
    Slot(Type given) : type(std::move(given)) {}  // NOLINT(google-explicit-constructor)
    Type type;
  };
  using Parameters = std::initializer_list<Slot>;
  using Run = Value (*)(const Call&);

  Overload& op(std::string_view name, Parameters parameters, const Slot& result, Run run);
  Overload& function(std::string_view name, Parameters parameters, const Slot& result, Run run);
  Overload& method(std::string_view name, Parameters parameters, const Slot& result, Run run);

  /// Ordered by name.
  std::vector<Overload> finish() &&;

 private:
  std::vector<Overload> overloads_;
};

void addOperators(Table& table);
void addConversions(Table& table);
void addStrings(Table& table);
void addRegexes(Table& table);
void addLists(Table& table);
void addOptionals(Table& table);
void addQuantities(Table& table);
void addSemvers(Table& table);

/// The + of two numbers of one kind. Throws EvaluationError on overflow, or for other values.
Value addNumbers(const Value& a, const Value& b);

/// As compare(), but it charges `meter`, and throws EvaluationError for an unordered pair.
std::partial_ordering order(const Value& a, const Value& b, Meter& meter);

/// As ==, but it charges `meter`.
bool equal(const Value& a, const Value& b, Meter& meter);

}  // namespace gpuscale::cel
