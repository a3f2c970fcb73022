#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

namespace gpuscale {

/// Collects what was accepted but may change an answer. A topic is reported once, so a dump of a
/// million similar pods gives one line.
class Warnings {
 public:
  using Sink = std::function<void(const std::string&)>;

  /// `sink`, if any, sees each warning as it arrives.
  explicit Warnings(Sink sink = {}) : sink_(std::move(sink)) {}

  void add(const std::string& message) { add(message, message); }
  void add(const std::string& topic, const std::string& message);

  [[nodiscard]] bool has(const std::string& topic) const { return topics_.contains(topic); }
  [[nodiscard]] const std::vector<std::string>& all() const { return messages_; }

 private:
  Sink sink_;
  std::set<std::string> topics_;
  std::vector<std::string> messages_;
};

}  // namespace gpuscale
