#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace gpuscale {

/// A JSON or YAML tree. Maps keep their order, and numbers keep their text, so nothing is rounded
/// between a file and a Quantity. Read one through a Field, which explains what is wrong with it.
class Value {
 public:
  enum class Type : std::uint8_t { kNull, kBoolean, kNumber, kString, kList, kMap };

  Value() = default;
  Value(Type type, std::string text) : type_(type), text_(std::move(text)) {}

  // Implicit, so that a document can be written down as it looks.
  // NOLINTBEGIN(google-explicit-constructor)
  Value(std::string text) : Value(Type::kString, std::move(text)) {}
  Value(std::string_view text) : Value(std::string(text)) {}
  Value(const char* text) : Value(std::string(text)) {}
  Value(bool flag) : Value(Type::kBoolean, flag ? "true" : "false") {}
  /// Rounded to six decimals.
  Value(double number);
  template <std::integral T>
  Value(T number) : Value(Type::kNumber, std::to_string(number)) {}
  /// Null when empty.
  template <typename T>
  Value(const std::optional<T>& maybe) : Value(maybe ? Value(*maybe) : Value()) {}
  // NOLINTEND(google-explicit-constructor)

  static Value list(std::initializer_list<Value> items = {});
  static Value map(std::initializer_list<std::pair<std::string_view, Value>> entries = {});

  /// A list of `convert(element)` for each element of `range`.
  template <typename Range, typename Convert>
  static Value listOf(const Range& range, const Convert& convert) {
    Value made = list();
    for (const auto& element : range) made.push(convert(element));
    return made;
  }

  [[nodiscard]] Type type() const { return type_; }
  [[nodiscard]] bool isNull() const { return type_ == Type::kNull; }
  [[nodiscard]] bool isList() const { return type_ == Type::kList; }
  [[nodiscard]] bool isMap() const { return type_ == Type::kMap; }
  [[nodiscard]] const std::string& text() const { return text_; }

  /// A list's items, or a map's values in the order of keys().
  [[nodiscard]] const std::vector<Value>& items() const { return items_; }
  [[nodiscard]] const std::vector<std::string>& keys() const { return keys_; }
  [[nodiscard]] const Value* find(std::string_view key) const;

  /// Where it was read, counted from 1; 0 for a value that was not.
  [[nodiscard]] int line() const { return line_; }
  void setLine(int line) { line_ = line; }

  /// True for a YAML scalar without quotes. It is text here, and may be a number or a bool to
  /// others.
  [[nodiscard]] bool isBare() const { return isBare_; }
  void setBare(bool isBare) { isBare_ = isBare; }

  void push(Value item) { items_.push_back(std::move(item)); }

  /// Appends to a map that does not have `key` yet.
  void add(std::string key, Value value);

  /// The value of a map's `key`. If it is not there, or null, it is made an empty map or list.
  Value& entry(std::string_view key, Type type = Type::kMap);

  /// The item of a list or map, to edit.
  Value& item(std::size_t index) { return items_.at(index); }

  /// Does nothing if the map has no such key.
  void erase(std::string_view key);

  /// Drops the entries of a map that are null, "", or an empty list or map.
  [[nodiscard]] Value withoutEmpty() &&;

  /// Compares content, not lines.
  bool operator==(const Value& other) const;

 private:
  Type type_ = Type::kNull;
  bool isBare_ = false;
  int line_ = 0;
  std::string text_;
  std::vector<Value> items_;
  std::vector<std::string> keys_;
};

/// The JSON merge patch (RFC 7386) that turns the map `before` into the map `after`.
Value mergePatch(const Value& before, const Value& after);

}  // namespace gpuscale
