#include "base/document/writer.h"

#include <boost/json/serialize.hpp>
#include <yaml-cpp/emitter.h>

#include "base/text.h"

namespace gpuscale {
namespace {

// Boost.JSON escapes the strings. It would write 100.0 as 1E2, so the rest is done here.
void writeJson(const Value& value, bool indented, std::size_t depth, std::string& out) {
  const auto startLine = [&](std::size_t level) {
    if (indented) out.append(1, '\n').append(2 * level, ' ');
  };
  if (value.type() == Value::Type::kString) {
    out += boost::json::serialize(boost::json::string_view(value.text()));
    return;
  }
  if (!value.isMap() && !value.isList()) {
    out += value.isNull() ? "null" : value.text();
    return;
  }
  out += value.isMap() ? '{' : '[';
  for (std::size_t i = 0; i < value.items().size(); ++i) {
    if (i > 0) out += ',';
    startLine(depth + 1);
    if (value.isMap()) {
      out += boost::json::serialize(boost::json::string_view(value.keys()[i]));
      out += indented ? ": " : ":";
    }
    writeJson(value.items()[i], indented, depth + 1, out);
  }
  if (!value.items().empty()) startLine(depth);
  out += value.isMap() ? '}' : ']';
}

/// The emitter quotes for syntax only, and would leave "true" and "8" bare.
void writeYamlString(const std::string& text, YAML::Emitter& out) {
  const std::string lower = toLower(text);
  const bool isWord = !lower.empty() && lower.front() >= 'a' && lower.front() <= 'z';
  if (!isWord || parseBoolean(text) || lower == "y" || lower == "n") out << YAML::DoubleQuoted;
  out << text;
}

void writeYaml(const Value& value, YAML::Emitter& out) {
  if (value.isMap() || value.isList()) {
    if (value.items().empty()) out << YAML::Flow;
    out << (value.isMap() ? YAML::BeginMap : YAML::BeginSeq);
    for (std::size_t i = 0; i < value.items().size(); ++i) {
      if (value.isMap()) writeYamlString(value.keys()[i], out);
      writeYaml(value.items()[i], out);
    }
    out << (value.isMap() ? YAML::EndMap : YAML::EndSeq);
  } else if (value.type() == Value::Type::kString) {
    writeYamlString(value.text(), out);
  } else if (value.isNull()) {
    out << YAML::Null;
  } else {
    out << value.text();
  }
}

}  // namespace

std::string toJson(const Value& value) {
  std::string out;
  writeJson(value, true, 0, out);
  return out + '\n';
}

std::string toCompactJson(const Value& value) {
  std::string out;
  writeJson(value, false, 0, out);
  return out;
}

std::string toYaml(const Value& value) {
  YAML::Emitter out;
  writeYaml(value, out);
  return std::string(out.c_str()) + '\n';
}

}  // namespace gpuscale
