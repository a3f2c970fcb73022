#pragma once

#include <span>

#include "cel/limits.h"
#include "cel/syntax/source.h"
#include "cel/syntax/tree.h"
#include "cel/type.h"
#include "cel/value.h"

// Choosing among the overloads of a call: by types when it is compiled, and among those that
// remain by values when it runs.
namespace gpuscale::cel {

/// Throws CompileError unless the library has a function of that name.
void requireKnownFunction(const Node& call, const Source& source);

/// Notes in `call` the overloads that take such arguments, and returns the type of the result.
/// Throws CompileError if there are none, or if a literal argument is sure to fail.
Type resolveCall(Node& call, std::span<const Type> arguments, const Source& source);

/// Runs a resolved call. Throws EvaluationError.
Value runCall(const Node& call, std::span<const Value> arguments, Meter& meter);

}  // namespace gpuscale::cel
