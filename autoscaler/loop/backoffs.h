#pragma once

#include <map>
#include <optional>
#include <string>

#include "autoscaler/loop/context.h"

namespace gpuscale::autoscaler {

/// The groups that have failed to grow, and for how long each is left alone.
class Backoffs {
 public:
  explicit Backoffs(Context& context) : context_(&context) {}

  /// The time doubles with each failure that comes after the last backoff has ended.
  void fail(const std::string& group, const std::string& cause);

  /// Empty unless the group is backed off. Otherwise a loop is asked for at the end of that.
  [[nodiscard]] std::string explain(const std::string& group, Time now) const;

  [[nodiscard]] std::optional<Time> lastFailure(const std::string& group) const;
  [[nodiscard]] std::int64_t count() const { return count_; }

 private:
  struct Backoff {
    Time lastFailure;
    Duration duration{};
    std::string cause;
  };

  Context* context_;
  std::map<std::string, Backoff> groups_;
  std::int64_t count_ = 0;
};

}  // namespace gpuscale::autoscaler
