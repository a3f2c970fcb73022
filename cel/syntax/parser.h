#pragma once

#include "cel/syntax/source.h"
#include "cel/syntax/tree.h"

namespace gpuscale::cel {

/// The tree of an expression, with its macros expanded. It is at most kMaxDepth levels deep.
/// Throws CompileError.
Node parse(const Source& source);

}  // namespace gpuscale::cel
