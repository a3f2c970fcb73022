#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/process.h"

namespace gpuscale::test {

/// Looks again and again until `condition` holds. False if it has not after two minutes.
bool eventually(const std::function<bool()>& condition);

struct Finished {
  int status = -1;
  std::string output;
  std::string errors;
};

Finished runToEnd(const Command& command);

/// Runs the gpuscale program.
Finished gpuscale(std::vector<std::string> arguments, const std::string& input = "");

/// `gpuscale serve` on a free port of loopback. Its log is shown if the test has failed.
class Daemon {
 public:
  /// Returns once it serves, or waits to lead.
  explicit Daemon(std::vector<std::string> arguments);
  Daemon(const Daemon&) = delete;
  Daemon& operator=(const Daemon&) = delete;
  ~Daemon();

  [[nodiscard]] const std::string& address() const { return address_; }
  [[nodiscard]] std::string log() const { return process_.errors(); }

  /// Waits for `text` to be in its log.
  [[nodiscard]] bool logs(const std::string& text) const;

  [[nodiscard]] int id() const { return process_.id(); }
  void signal(int number) const { process_.signal(number); }

  /// Returns its exit status.
  int stop(int signal);

 private:
  Process process_;
  std::string address_;
  bool isStopped_ = false;
};

}  // namespace gpuscale::test
