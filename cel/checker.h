#pragma once

#include <map>
#include <string>

#include "cel/syntax/source.h"
#include "cel/syntax/tree.h"
#include "cel/type.h"

namespace gpuscale::cel {

/// The type of a parsed expression. On the way it readies the tree for evaluation: it resolves
/// names, compiles patterns, and folds constant lists and conversions. Throws CompileError.
Type check(Node& root, const Source& source, const std::map<std::string, Type>& variables,
           Numbers numbers);

}  // namespace gpuscale::cel
