#pragma once

#include <stdexcept>

#include "base/error.h"

namespace gpuscale::cel {

/// The expression is wrong whatever its variables hold. The message starts with the column.
class CompileError : public InputError {
 public:
  using InputError::InputError;
};

/// The expression has no value for these variables: a key is missing, an integer overflows, ...
class EvaluationError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An evaluation took too much time or memory. It is the one error that && and || do not absorb.
class LimitError : public EvaluationError {
 public:
  using EvaluationError::EvaluationError;
};

}  // namespace gpuscale::cel
