#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "base/document/text_file.h"
#include "base/integers.h"
#include "base/text.h"
#include "kube/codec/codec.h"
#include "simulator/scenario/trace_builder.h"

namespace gpuscale::simulator {
namespace {

/// One entry of a step's `columns`: a title, or `{column, unit}`.
class Column {
 public:
  explicit Column(const Field& field) : unit_(field) {
    if (field.isMap()) field.allowOnly({"column", "unit"});
    hasUnit_ = field.isMap() && field["unit"];
    if (hasUnit_) unit_ = field["unit"];
    if (field) name_ = CsvReader::columnName((field.isMap() ? field["column"] : field).string());
    if (field && name_.empty()) field.failExpecting("the title of a column");
  }

  explicit operator bool() const { return !name_.empty(); }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool hasUnit() const { return hasUnit_; }

  [[nodiscard]] Duration timeUnit() const {
    return hasUnit_ ? unit_.duration() : std::chrono::seconds(1);
  }
  [[nodiscard]] double amountUnit() const {
    return hasUnit_ ? kube::decodeQuantity(unit_).approximate() : 1;
  }

 private:
  std::string name_;
  Field unit_;
  bool hasUnit_ = false;
};

/// True for "1,500" or "1.500", with that `mark`.
bool mayBeThousands(std::string_view text, char mark) {
  const std::size_t place = text.find(mark);
  const auto isDigit = [](char c) { return c >= '0' && c <= '9'; };
  return place >= 1 && place <= 3 && text.size() == place + 4 && text[0] != '0' &&
         std::ranges::count_if(text, isDigit) == std::ssize(text) - 1;
}

/// Where commas don't separate the cells, they may be decimal marks. Semicolons are the separator
/// of the countries that have a point between thousands.
std::optional<double> numberIn(const CsvReader& row, const std::string& column) {
  std::string text(row.cell(column));
  if (mayBeThousands(text, ',') || (row.separator() == ';' && mayBeThousands(text, '.')))
    row.failExpecting(column, "a number whose mark can't be taken for one between thousands");
  if (row.separator() != ',') std::ranges::replace(text, ',', '.');
  return parseNumber(text);
}

/// Reads times, which are all numbers, durations or timestamps alike.
class TimeColumn {
 public:
  explicit TimeColumn(const Field& field) : column_(field), unit_(column_.timeUnit()) {}

  [[nodiscard]] const Column& column() const { return column_; }

  [[nodiscard]] Duration lengthIn(const CsvReader& row) const {
    const std::optional<Duration> length = tryLength(row);
    if (!length)
      row.failExpecting(column_.name(),
                        "a number that is not negative, or a duration such as 1h30m");
    return *length;
  }

  /// `isDated` tells whether moments so far were timestamps.
  [[nodiscard]] Duration momentIn(const CsvReader& row, std::optional<bool>& isDated) const {
    std::optional<Duration> moment = tryLength(row);
    const bool isTimestamp = !moment;
    if (isTimestamp) moment = tryTimestamp(std::string(row.cell(column_.name())));
    if (!moment) {
      row.failExpecting(column_.name(),
                        "a number that is not negative, or a time such as 2026-03-01T09:30:00Z");
    }
    if (std::exchange(isDated, isTimestamp).value_or(isTimestamp) != isTimestamp)
      row.failExpecting(column_.name(), "the same kind of time as before it");
    return *moment;
  }

 private:
  [[nodiscard]] std::optional<Duration> tryLength(const CsvReader& row) const {
    const std::optional<double> number = numberIn(row, column_.name());
    if (!number) return parseDuration(row.cell(column_.name()));
    const double ticks = *number * static_cast<double>(unit_.count());
    if (ticks < 0 || ticks > static_cast<double>(kLongestDuration.count())) return std::nullopt;
    return Duration(std::llround(ticks));
  }

  /// Databases put a space for the T, and leave the zone out. It is then UTC.
  static std::optional<Duration> tryTimestamp(std::string text) {
    if (text.size() > 10 && text[10] == ' ') text[10] = 'T';
    std::optional<Time> time = parseTimestamp(text);
    if (!time) time = parseTimestamp(text + 'Z');
    if (!time || time->time_since_epoch() < Duration() ||
        time->time_since_epoch() > kLongestDuration)
      return std::nullopt;
    return time->time_since_epoch();
  }

  Column column_;
  Duration unit_;
};

class AmountColumn {
 public:
  /// Amounts are counted in `parts` of a unit, and are at most `most` units.
  AmountColumn(const Field& field, double parts, double most)
      : column_(field), unit_(column_.amountUnit()), parts_(parts), most_(most) {}

  [[nodiscard]] const Column& column() const { return column_; }

  /// Rounded up. An empty cell, or no such column, is 0.
  [[nodiscard]] std::int64_t in(const CsvReader& row) const {
    const std::string_view text = column_ ? row.cell(column_.name()) : "";
    if (text.empty()) return 0;
    double amount = -1;
    if (const std::optional<double> number = numberIn(row, column_.name())) {
      amount = *number * unit_;
    } else if (const auto quantity = kube::Quantity::parse(text)) {
      amount = quantity->approximate();
    }
    if (amount < 0 || amount > most_)
      row.failExpecting(column_.name(), fmt::format("a number or {}", kube::Quantity::kForm));
    constexpr double kSlack = 1e-6;  // 0.07 * 1000 is a hair above 70.
    return std::llround(std::ceil((amount * parts_) - kSlack));
  }

 private:
  Column column_;
  double unit_;
  double parts_;
  double most_;
};

class ColumnMap {
 public:
  explicit ColumnMap(const Field& columns)
      : name_(columns["name"]),
        workload_(columns["workload"]),
        arrival_(columns["arrival"].required("the column that says when a task is submitted")),
        runFor_(columns["runFor"]),
        start_(columns["start"]),
        end_(columns["end"]),
        cpu_(columns["cpu"], 1000, kMaxTaskAmount),
        memory_(columns["memory"], 1, 1e18),
        gpus_(columns["gpus"], 100, kMaxTaskAmount) {
    if (bool(columns["runFor"]) == bool(columns["end"]))
      columns.fail("expected exactly one of runFor and end");
    if (columns["start"] && !columns["end"]) columns["start"].fail("it goes with end, not runFor");
    for (const Field& text : {columns["name"], columns["workload"]}) {
      if (text.isMap() && text["unit"]) text["unit"].fail("a column of names has no unit");
    }
  }

  [[nodiscard]] std::vector<std::string_view> titles() const {
    std::vector<std::string_view> titles;
    for (const Column* column :
         {&name_, &workload_, &arrival_.column(), &runFor_.column(), &start_.column(),
          &end_.column(), &cpu_.column(), &memory_.column(), &gpus_.column()}) {
      if (*column) titles.emplace_back(column->name());
    }
    return titles;
  }

  void read(const CsvReader& row, bool sharesCards, TraceBuilder& builder) {
    Task task{name_ ? taskNameIn(row, name_.name()) : fmt::format("task-{}", ++rows_),
              arrival_.momentIn(row, isDated_)};
    task.runTime = runFor_.column() ? runFor_.lengthIn(row) : spanIn(row, task.arrival);
    const std::int64_t percent = gpus_.in(row);
    TaskSize size{cpu_.in(row), memory_.in(row), divideUp<std::int64_t>(percent, 100)};
    if (sharesCards) size.percent = std::min<std::int64_t>(percent, 100);
    // Taken as bytes, a count of GiB or MiB would be as good as no request.
    if (size.memoryBytes > 0 && size.memoryBytes < (1 << 20) && !memory_.column().hasUnit()) {
      row.failExpecting(memory_.column().name(),
                        "bytes, or a quantity such as 16Gi; otherwise give the column a unit");
    }
    builder.add(std::move(task), size, workload_ ? row.cell(workload_.name()) : "");
  }

 private:
  Duration spanIn(const CsvReader& row, Duration arrival) {
    const bool hasStart = start_.column() && !row.cell(start_.column().name()).empty();
    const Duration start = hasStart ? start_.momentIn(row, isDated_) : arrival;
    const Duration end = end_.momentIn(row, isDated_);
    if (end < start) {
      row.failExpecting(end_.column().name(), "a time that is not before " +
                                                  (hasStart ? start_ : arrival_).column().name());
    }
    return end - start;
  }

  Column name_;
  Column workload_;
  TimeColumn arrival_;
  TimeColumn runFor_;
  TimeColumn start_;
  TimeColumn end_;
  AmountColumn cpu_;
  AmountColumn memory_;
  AmountColumn gpus_;
  std::optional<bool> isDated_;
  std::int64_t rows_ = 0;
};

}  // namespace

Trace readMappedTrace(const std::filesystem::path& path, const Field& columns, Warnings& warnings,
                      const TraceTarget& target) {
  columns.required("a map such as {arrival: submitted, runFor: seconds, gpus: gpus}")
      .allowOnly(
          {"name", "workload", "arrival", "runFor", "start", "end", "cpu", "memory", "gpus"});
  ColumnMap map(columns);
  const std::string text = readTextFile(path);
  CsvReader row(text, sourceName(path), map.titles());
  TraceBuilder builder(path, target.schedulerName);
  while (row.next()) map.read(row, !target.sharedCards.empty(), builder);
  Trace trace = std::move(builder).finish(warnings);
  const Duration first = trace.tasks.empty() ? Duration() : trace.tasks.front().arrival;
  for (Task& task : trace.tasks) task.arrival -= first;
  return trace;
}

}  // namespace gpuscale::simulator
