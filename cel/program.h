#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cel/error.h"
#include "cel/type.h"
#include "cel/value.h"

namespace gpuscale::cel {

/// A compiled expression; docs/cel.md describes the language. It is immutable and cheap to copy,
/// and any number of threads may evaluate it at once.
class Program {
 public:
  /// A path into a variable as the source writes it, such as `groups["a"].peak`, and its value.
  struct Input {
    std::string path;
    Value value;
  };

  /// A variable, and the keys that lead on from it.
  using Path = std::vector<std::string>;

  /// Throws CompileError.
  static Program compile(std::string_view source, const std::map<std::string, Type>& variables,
                         Numbers numbers = Numbers::kStrict);

  /// As compile(), and the result must be a bool unless its type is known only at run time.
  static Program compilePredicate(std::string_view source,
                                  const std::map<std::string, Type>& variables,
                                  Numbers numbers = Numbers::kStrict);

  /// Throws EvaluationError, also if a variable that it reads is missing.
  [[nodiscard]] Value evaluate(const Value::Fields& variables) const;

  /// As evaluate(), and a result that is not a bool is an EvaluationError.
  [[nodiscard]] bool test(const Value::Fields& variables) const;

  /// For explaining a result: each path that the expression names, once, from left to right. A
  /// path ends before the first key that is not a literal. Paths that lead nowhere are left out.
  [[nodiscard]] std::vector<Input> inputs(const Value::Fields& variables) const;

  /// All that the result can depend on lies at or under one of these. So two sets of variables
  /// that agree there give the same result.
  [[nodiscard]] std::vector<Path> paths() const;

  [[nodiscard]] const std::string& source() const;

 private:
  struct Compiled;

  explicit Program(std::shared_ptr<const Compiled> compiled) : compiled_(std::move(compiled)) {}

  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace gpuscale::cel
