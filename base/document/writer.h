#pragma once

#include <string>

#include "base/document/value.h"

namespace gpuscale {

/// Indented JSON that ends in a newline, for people and their scripts.
std::string toJson(const Value& value);

/// JSON on one line, for the wire.
std::string toCompactJson(const Value& value);

/// Block YAML in which every string reads back as a string.
std::string toYaml(const Value& value);

}  // namespace gpuscale
