#pragma once

#include <set>
#include <string>
#include <string_view>

#include "cel/program.h"
#include "simulator/verdict/outcome.h"

namespace gpuscale::simulator {

/// The names that a scenario's result can have.
struct KnownKeys {
  std::set<std::string> groups;
  std::set<std::string> workloads;
};

/// One line of a scenario's `expect`: CEL over the result.
class Expectation {
 public:
  /// Throws InputError.
  static Expectation decode(const Field& field);

  /// Throws InputError if it names a group or a workload that can't be there: in the result,
  /// or else in the baseline.
  void checkKeys(const KnownKeys& known, bool inBaseline = false) const;

  /// `variable` is one of the result's fields, or `baseline`.
  [[nodiscard]] bool reads(std::string_view variable) const;
  [[nodiscard]] bool readsBaseline() const;

  /// `variables` are the result's fields, and `baseline` if there is one.
  [[nodiscard]] Outcome judge(const cel::Value::Fields& variables) const;

 private:
  Expectation(std::string location, cel::Program program)
      : location_(std::move(location)), program_(std::move(program)) {}

  std::string location_;
  cel::Program program_;
};

}  // namespace gpuscale::simulator
