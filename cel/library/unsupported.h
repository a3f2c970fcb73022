#pragma once

#include <string_view>

// What Kubernetes' CEL has and this library lacks, so that a message can tell it from a mistake.
namespace gpuscale::cel {

/// `function` is a function, a method or a macro, with its namespace if it has one.
bool isUnsupported(std::string_view function);

/// Whether Kubernetes would read `name` as a type, as in `type(x) == int`.
bool isTypeName(std::string_view name);

}  // namespace gpuscale::cel
