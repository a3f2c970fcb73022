// matches(), and Kubernetes' find() and findAll().

#include <fmt/format.h>
#include <re2/re2.h>

#include "base/text.h"
#include "cel/library/table.h"
#include "cel/unicode.h"

namespace gpuscale::cel {

struct Regex : RE2 {
  using RE2::RE2;
};

namespace {

using enum Kind;

/// An expression can hold hundreds of patterns, and RE2 would allow each 8 MiB.
constexpr std::int64_t kMaxRegexBytes = std::int64_t{1024} * 1024;

/// For a computed pattern that fails to compile, perhaps only after filling all that memory.
constexpr std::size_t kBadPatternCost = 10'000;

/// The search of a call's first argument for its second.
class Search {
 public:
  explicit Search(const Call& call) : text_(call[0].asString()), regex_(call.regex) {
    call.meter.chargeTenths((text_.size() + 1) * (1 + (call[1].weight() / 4)));
    if (regex_ != nullptr) return;
    try {
      computed_ = compileRegex(call.scan(1));
    } catch (const EvaluationError&) {
      call.meter.charge(kBadPatternCost);
      throw;
    }
    regex_ = computed_.get();
    call.meter.charge(regex_->ProgramSize());
  }

  [[nodiscard]] bool matches() const { return RE2::PartialMatch(text_, *regex_); }

  /// The first match that starts at `offset` or later.
  [[nodiscard]] std::optional<std::string_view> findFrom(std::size_t offset) const {
    re2::StringPiece match;
    if (!regex_->Match(text_, offset, text_.size(), RE2::UNANCHORED, &match, 1)) return {};
    return std::string_view(match.data(), match.size());
  }

 private:
  const std::string& text_;
  const Regex* regex_;
  std::shared_ptr<const Regex> computed_;
};

Value matches(const Call& c) {
  return Value(Search(c).matches());
}

Value find(const Call& c) {
  return Value(std::string(Search(c).findFrom(0).value_or("")));
}

/// As in Go, an empty match right after another match does not count.
Value findAll(const Call& c) {
  const Search search(c);
  const std::string& text = c[0].asString();
  const std::int64_t limit = c.arguments.size() > 2 ? c[2].asInt() : -1;
  std::vector<Value> found;
  std::size_t previousEnd = std::string::npos;
  for (std::size_t offset = 0; std::ssize(found) != limit;) {
    // To settle on one match, a search may have to read all the rest.
    c.meter.charge(1 + ((text.size() - offset) / 1000));
    const std::optional<std::string_view> match = search.findFrom(offset);
    if (!match) break;
    const std::size_t end = match->data() - text.data() + match->size();
    if (end != previousEnd) found.emplace_back(std::string(*match));
    if (end == text.size()) break;
    previousEnd = end;
    offset = match->empty() ? skipCodePoints(text, end) : end;
  }
  return Value::list(std::move(found));
}

}  // namespace

std::shared_ptr<const Regex> compileRegex(const std::string& pattern) {
  RE2::Options options(RE2::Quiet);
  options.set_max_mem(kMaxRegexBytes);
  auto regex = std::make_shared<const Regex>(pattern, options);
  if (!regex->ok()) {
    throw EvaluationError(fmt::format("{} is not a valid regular expression: {}", quote(pattern),
                                      printable(regex->error().substr(0, 100))));
  }
  return regex;
}

void addRegexes(Table& table) {
  constexpr auto kPattern = Overload::Literal::kPattern;
  const Type strings = Type::list(Type::string());
  table.function("matches", {kString, kString}, kBool, matches).literal = kPattern;
  table.method("matches", {kString, kString}, kBool, matches).literal = kPattern;
  table.method("find", {kString, kString}, kString, find).literal = kPattern;
  table.method("findAll", {kString, kString}, strings, findAll).literal = kPattern;
  table.method("findAll", {kString, kString, kInt}, strings, findAll).literal = kPattern;
}

}  // namespace gpuscale::cel
