#include "cel/type.h"

#include <utility>

#include <fmt/format.h>

namespace gpuscale::cel {

struct Type::Details {
  std::vector<Type> parts;
  std::string name;
  std::map<std::string, Type> fields;
  std::size_t size = 1;  ///< Itself and all its parts, however deep.
};

namespace {

/// Each cel.bind() can double the size of a type, so one that outgrows this becomes dyn.
constexpr std::size_t kMaxTypeSize = 64;

bool admitsNull(Kind kind) {
  return kind == Kind::kQuantity || kind == Kind::kSemver || kind == Kind::kOptional ||
         kind == Kind::kObject;
}

std::optional<Type> unifyWith(decltype(&unify) unifyParts, const Type& a, const Type& b) {
  if (a.kind() == Kind::kUnbound) return b;
  if (b.kind() == Kind::kUnbound) return a;
  if (a.kind() != b.kind()) return std::nullopt;
  if (a.kind() == Kind::kObject && a.toString() != b.toString()) return std::nullopt;
  if (a.parts().empty()) return a;
  std::vector<Type> parts;
  for (std::size_t i = 0; i < a.parts().size(); ++i) {
    std::optional<Type> part = unifyParts(a.parts()[i], b.parts()[i]);
    if (!part) return std::nullopt;
    parts.push_back(std::move(*part));
  }
  return a.withParts(std::move(parts));
}

}  // namespace

Type::Type(Kind kind, Details details) : kind_(kind) {
  for (const Type& part : details.parts) details.size += part.details_ ? part.details_->size : 1;
  if (details.size > kMaxTypeSize) {
    kind_ = Kind::kDyn;
  } else {
    details_ = std::make_shared<Details>(std::move(details));
  }
}

Type Type::list(Type element) {
  return {Kind::kList, {.parts = {std::move(element)}}};
}

Type Type::map(Type key, Type value) {
  return {Kind::kMap, {.parts = {std::move(key), std::move(value)}}};
}

Type Type::optional(Type content) {
  return {Kind::kOptional, {.parts = {std::move(content)}}};
}

Type Type::object(std::string name, std::map<std::string, Type> fields) {
  return {Kind::kObject, {.name = std::move(name), .fields = std::move(fields)}};
}

std::span<const Type> Type::parts() const {
  if (!details_) return {};
  return details_->parts;
}

Type Type::withParts(std::vector<Type> parts) const {
  return {kind_, {.parts = std::move(parts)}};
}

const std::map<std::string, Type>& Type::fields() const {
  return details_->fields;
}

std::string Type::toString() const {
  if (kind_ == Kind::kObject) return details_->name;
  if (parts().empty()) return std::string(nameOf(kind_));
  std::vector<std::string> names;
  for (const Type& part : parts()) names.push_back(part.toString());
  return fmt::format("{}({})", nameOf(kind_), fmt::join(names, ", "));
}

std::optional<Type> unify(const Type& a, const Type& b) {
  if (a.kind() == Kind::kDyn || b.kind() == Kind::kDyn) return Type::dyn();
  if (a.kind() == Kind::kNull && admitsNull(b.kind())) return b;
  if (b.kind() == Kind::kNull && admitsNull(a.kind())) return a;
  return unifyWith(unify, a, b);
}

std::optional<Type> unifyExactly(const Type& a, const Type& b) {
  return unifyWith(unifyExactly, a, b);
}

}  // namespace gpuscale::cel
