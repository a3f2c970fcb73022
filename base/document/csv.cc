#include "base/document/csv.h"

#include <algorithm>
#include <optional>
#include <set>

#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"

namespace gpuscale {
namespace {

constexpr int kMaxLinesAboveHeader = 100;

/// Takes one record (RFC 4180) off the front of `text`. Empty if a quote is never closed.
std::optional<std::vector<std::string>> takeRecord(std::string_view& text, char separator) {
  std::vector<std::string> cells(1);
  bool quoted = false;
  std::size_t i = 0;
  for (; i < text.size() && (quoted || text[i] != '\n'); ++i) {
    const char c = text[i];
    if (quoted && text.substr(i).starts_with("\"\"")) {
      cells.back() += text[++i];
    } else if (c == '"' && (quoted || trim(cells.back()).empty())) {
      quoted = !quoted;
    } else if (c == separator && !quoted) {
      cells.emplace_back();
    } else {
      cells.back() += c;
    }
  }
  if (quoted) return std::nullopt;
  text.remove_prefix(std::min(i + 1, text.size()));
  for (std::string& cell : cells) cell = std::string(trim(cell));
  return cells;
}

std::string_view takeLine(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

/// Also in a spreadsheet's "1.2000E+04", provided that it shows every digit and so is not rounded.
std::optional<std::int64_t> parseWholeNumber(std::string_view text) {
  const std::size_t mark = toLower(text).find("e+");
  if (mark == std::string::npos) return parseInteger(text);
  const auto exponent = parseInteger(text.substr(mark + 2));
  if (mark < 2 || text[1] != '.' || !exponent || *exponent < 0 ||
      *exponent > static_cast<std::int64_t>(mark - 2)) {
    return std::nullopt;
  }
  const std::string_view decimals = text.substr(2, mark - 2);
  if (decimals.find_first_not_of('0', *exponent) != std::string_view::npos) return std::nullopt;
  return parseInteger(fmt::format("{}{}", text[0], decimals.substr(0, *exponent)));
}

bool isBlank(std::span<const std::string> cells) {
  return std::ranges::all_of(cells, &std::string::empty);
}

}  // namespace

std::string CsvReader::columnName(std::string_view title) {
  std::string name = toLower(title);
  std::ranges::replace(name, ' ', '_');
  return name;
}

bool CsvReader::hasHeader(std::string_view text, std::span<const std::string_view> required) {
  return CsvReader(text).findHeader(required);
}

CsvReader::CsvReader(std::string_view text, std::string source,
                     std::span<const std::string_view> required)
    : rest_(text), source_(std::move(source)) {
  if (!findHeader(required)) {
    std::vector<std::string_view> missing(required.begin(), required.end());
    std::erase_if(missing, [&](std::string_view column) { return columns_.contains(column); });
    throw InputError(fmt::format("{}:1: expected a header with the columns {}; found none with {}",
                                 source_, fmt::join(required, ", "), fmt::join(missing, ", ")));
  }
  std::set<std::string> seen;
  for (const std::string& title : header_) {
    if (!title.empty() && !seen.insert(columnName(title)).second)
      throw InputError(location(title) + ": this column is there twice");
  }
}

bool CsvReader::findHeader(std::span<const std::string_view> required) {
  while (!rest_.empty() && nextLine_ <= kMaxLinesAboveHeader) {
    line_ = nextLine_++;
    if (tryHeader(takeLine(rest_), required)) return true;
  }
  return false;
}

bool CsvReader::tryHeader(std::string_view line, std::span<const std::string_view> required) {
  const auto countRequired = [&](const auto& columns) {
    return std::ranges::count_if(required, [&](auto column) { return columns.contains(column); });
  };
  for (const char separator : {',', ';', '\t', '|'}) {
    std::string_view text = line;
    header_ = takeRecord(text, separator).value_or(std::vector<std::string>());
    decltype(columns_) columns;
    for (std::size_t i = 0; i < header_.size(); ++i) {
      if (!header_[i].empty()) columns.emplace(columnName(header_[i]), i);
    }
    // The nearest miss is kept, for the message.
    if (countRequired(columns) > countRequired(columns_)) columns_ = std::move(columns);
    if (countRequired(columns_) < std::ssize(required)) continue;
    separator_ = separator;
    return true;
  }
  return false;
}

bool CsvReader::next() {
  while (!rest_.empty()) {
    line_ = nextLine_;
    if (rest_.starts_with('#')) {
      takeLine(rest_);
      ++nextLine_;
      continue;
    }
    const std::string_view before = rest_;
    auto cells = takeRecord(rest_, separator_);
    if (!cells) {
      throw InputError(
          fmt::format("{}:{}: a quote that opens here is never closed", source_, line_));
    }
    nextLine_ +=
        static_cast<int>(std::ranges::count(before.substr(0, before.size() - rest_.size()), '\n'));
    cells_ = *std::move(cells);
    if (isBlank(cells_) || cells_ == header_) continue;
    if (cells_.size() > header_.size() && !isBlank(std::span(cells_).subspan(header_.size()))) {
      throw InputError(fmt::format("{}:{}: expected {} cells as in the header, got {}", source_,
                                   line_, header_.size(), cells_.size()));
    }
    return true;
  }
  return false;
}

std::string_view CsvReader::cell(std::string_view column) const {
  const auto found = columns_.find(column);
  if (found == columns_.end() || found->second >= cells_.size()) return {};
  return cells_[found->second];
}

std::string_view CsvReader::rowName(std::string_view column) const {
  const std::string name = toLower(cell(column));
  if (name == "total" || name == "totals" || name == "grand total" || name == "sum")
    failExpecting(column, "a name (take out the row of totals)");
  return cell(column);
}

std::int64_t CsvReader::integer(std::string_view column, std::int64_t max) const {
  const auto number = parseWholeNumber(cell(column));
  if (!number || *number < 0 || *number > max) {
    failExpecting(column, fmt::format("a whole number from 0 to {}, in plain digits", max));
  }
  return *number;
}

std::string CsvReader::location(std::string_view column) const {
  return fmt::format("{}:{}: {}", source_, line_, column);
}

void CsvReader::failExpecting(std::string_view column, std::string_view expected) const {
  throw InputError(
      fmt::format("{}: expected {}, got {}", location(column), expected, quote(cell(column))));
}

}  // namespace gpuscale
