#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gpuscale {

/// Reads a table row by row, by column name.
///
/// The header is the first line that holds all the required columns, in any letter case. It also
/// settles the separator: a comma, semicolon, tab or bar. Lines above it, empty rows, `#` comments
/// and repeats of the header are passed over. Everything throws InputError, with file and line.
class CsvReader {
 public:
  /// The name under which a title is looked up: "CPU milli" gives cpu_milli.
  static std::string columnName(std::string_view title);

  /// True if `text` has a header with these names, be it a sound one or not.
  static bool hasHeader(std::string_view text, std::span<const std::string_view> required);

  /// `text` must outlive the reader. `required` are such names.
  CsvReader(std::string_view text, std::string source, std::span<const std::string_view> required);

  /// Moves to the next row. False at the end.
  bool next();

  /// The trimmed cell of the current row; "" if there is no such column.
  [[nodiscard]] std::string_view cell(std::string_view column) const;

  /// The cell, which names its row. A spreadsheet's row of totals is refused.
  [[nodiscard]] std::string_view rowName(std::string_view column) const;

  /// The cell as a whole number from 0 to `max`.
  [[nodiscard]] std::int64_t integer(std::string_view column, std::int64_t max) const;

  [[nodiscard]] const std::vector<std::string>& titles() const { return header_; }
  [[nodiscard]] char separator() const { return separator_; }

  /// `file:line: column`.
  [[nodiscard]] std::string location(std::string_view column) const;

  [[noreturn]] void failExpecting(std::string_view column, std::string_view expected) const;

 private:
  explicit CsvReader(std::string_view text) : rest_(text) {}

  bool findHeader(std::span<const std::string_view> required);
  bool tryHeader(std::string_view line, std::span<const std::string_view> required);

  std::string_view rest_;
  std::string source_;
  char separator_ = ',';
  int line_ = 0;
  int nextLine_ = 1;
  std::vector<std::string> header_;
  std::map<std::string, std::size_t, std::less<>> columns_;
  std::vector<std::string> cells_;
};

}  // namespace gpuscale
