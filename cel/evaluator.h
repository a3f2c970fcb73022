#pragma once

#include "cel/syntax/source.h"
#include "cel/syntax/tree.h"
#include "cel/value.h"

namespace gpuscale::cel {

/// The value of a checked tree, at a cost of at most kMaxCost. Throws EvaluationError.
Value evaluate(const Node& root, const Source& source, const Value::Fields& variables);

}  // namespace gpuscale::cel
