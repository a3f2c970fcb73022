#pragma once

#include <cstddef>
#include <string>

#include "base/document/value.h"

namespace gpuscale::advisor {

/// The entries of a map as a person would write them, `indent` spaces in: what fits a line is on
/// one, and a string has quotes only if some parser could take it for anything else.
std::string toTidyYaml(const Value& map, std::size_t indent);

}  // namespace gpuscale::advisor
