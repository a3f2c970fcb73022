#include "advisor/import/tidy_yaml.h"

#include <algorithm>
#include <vector>

#include <fmt/format.h>

#include "base/document/writer.h"
#include "base/text.h"

namespace gpuscale::advisor {
namespace {

constexpr std::size_t kLineWidth = 100;

bool needsNoQuotes(const std::string& text) {
  const std::string lower = toLower(text);
  if (lower.empty() ||
      lower.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_./") != std::string::npos) {
    return false;
  }
  // "64Gi" and "1g.5gb" have a letter that no number has, in any base.
  if (lower.front() >= '0' && lower.front() <= '9')
    return lower.find_first_of("gikmt") != std::string::npos;
  return lower.front() >= 'a' && lower.front() <= 'z' && !parseBoolean(lower) && lower != "y" &&
         lower != "n" && lower != "null";
}

std::string inOneLine(const Value& value) {
  if (value.type() == Value::Type::kString && needsNoQuotes(value.text())) return value.text();
  if (!value.isMap() && !value.isList()) return toCompactJson(value);
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < value.items().size(); ++i) {
    const std::string key = value.isMap() ? inOneLine(value.keys()[i]) + ": " : "";
    parts.push_back(key + inOneLine(value.items()[i]));
  }
  return value.isMap() ? fmt::format("{{{}}}", fmt::join(parts, ", "))
                       : fmt::format("[{}]", fmt::join(parts, ", "));
}

std::string inBlock(const Value& value, std::size_t indent) {
  std::string text;
  for (std::size_t i = 0; i < value.items().size(); ++i) {
    const Value& item = value.items()[i];
    const std::string head =
        std::string(indent, ' ') + (value.isMap() ? inOneLine(value.keys()[i]) + ':' : "-");
    const std::string line = inOneLine(item);
    if (item.items().empty() || head.size() + line.size() < kLineWidth) {
      text += fmt::format("{} {}\n", head, line);
    } else if (value.isMap()) {
      text += head + '\n' + inBlock(item, indent + 2);
    } else {
      text += head + inBlock(item, indent + 2).substr(head.size());
    }
  }
  return text;
}

}  // namespace

std::string toTidyYaml(const Value& map, std::size_t indent) {
  return inBlock(map, indent);
}

}  // namespace gpuscale::advisor
