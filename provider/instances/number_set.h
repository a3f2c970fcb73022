#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpuscale::provider {

/// A set of instance numbers, held and written as ranges: "0-99,120". A group of any size that has
/// only ever grown takes a few bytes.
class NumberSet {
 public:
  /// Empty for text that toString() would not give, or that names over `maxSize` numbers.
  static std::optional<NumberSet> parse(std::string_view text, std::int64_t maxSize);
  [[nodiscard]] std::string toString() const;

  [[nodiscard]] std::int64_t size() const { return size_; }
  [[nodiscard]] bool contains(std::int64_t number) const;

  /// In ascending order.
  [[nodiscard]] std::vector<std::int64_t> numbers() const;

  /// `number` is above all that it holds.
  void append(std::int64_t number) { append(number, number); }
  void erase(std::int64_t number);

 private:
  struct Range {
    std::int64_t first;
    std::int64_t last;
  };

  void append(std::int64_t first, std::int64_t last);

  std::vector<Range> ranges_;  // In ascending order. Each resize copies them.
  std::int64_t size_ = 0;
};

}  // namespace gpuscale::provider
