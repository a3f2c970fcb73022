#include "test/support/daemon.h"

#include <algorithm>
#include <csignal>
#include <iostream>
#include <thread>

#include "base/error.h"
#include "kwok/clock/real_clock.h"
#include "test/support/inputs.h"

namespace gpuscale::test {
namespace {

Command serveCommand(std::vector<std::string> arguments) {
  if (std::ranges::count(arguments, "--listen") == 0)
    arguments.insert(arguments.end(), {"--listen", "127.0.0.1:0"});
  arguments.insert(arguments.begin(), {GPUSCALE_PROGRAM, "serve"});
  return {std::move(arguments)};
}

}  // namespace

bool eventually(const std::function<bool()>& condition) {
  const kwok::RealClock clock;
  for (const Time deadline = clock.now() + 2min; clock.now() < deadline;) {
    if (condition()) return true;
    std::this_thread::sleep_for(50ms);
  }
  return false;
}

Finished runToEnd(const Command& command) {
  Process process(command);
  const int status = process.wait(5min).value_or(-1);
  return {status, process.output(), process.errors()};
}

Finished gpuscale(std::vector<std::string> arguments, const std::string& input) {
  arguments.insert(arguments.begin(), GPUSCALE_PROGRAM);
  return runToEnd({.arguments = std::move(arguments), .input = input});
}

Daemon::Daemon(std::vector<std::string> arguments) : process_(serveCommand(std::move(arguments))) {
  const auto findEnd = [&] {
    const std::string text = log();
    return text.find(", for ", std::min(text.find("serving "), text.find("waiting on ")));
  };
  eventually([&] { return findEnd() != std::string::npos || process_.wait({}); });
  const std::size_t end = findEnd();
  if (end == std::string::npos) throw SystemError("the daemon did not start:\n" + log());
  const std::size_t start = log().rfind(' ', end) + 1;
  address_ = log().substr(start, end - start);
}

Daemon::~Daemon() {
  // A clean exit also shows that the sanitizers have found nothing in it.
  if (!isStopped_) {
    EXPECT_EQ(stop(SIGTERM), 0);
  }
  if (testing::Test::HasFailure()) std::cerr << "The daemon's log:\n" << log();
}

bool Daemon::logs(const std::string& text) const {
  return eventually([&] { return log().find(text) != std::string::npos; });
}

int Daemon::stop(int signal) {
  isStopped_ = true;
  process_.signal(signal);
  return process_.wait(1min).value_or(-1);
}

}  // namespace gpuscale::test
