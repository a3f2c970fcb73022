#pragma once

#include <string_view>
#include <vector>

#include "cel/syntax/source.h"
#include "cel/syntax/tree.h"

namespace gpuscale::cel {

/// Rewrites a call that only looks like one: a macro, which does not simply evaluate its
/// arguments, or a function with a dot in its name, which was parsed as a method. Any other call is
/// left as it is. Throws CompileError.
void expandMacro(Node& call, const Source& source);

std::vector<std::string_view> macroNames();

}  // namespace gpuscale::cel
