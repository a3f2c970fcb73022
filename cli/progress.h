#pragma once

#include <string>

#include "kwok/clock/real_clock.h"

namespace gpuscale::cli {

/// Shows on standard error how far a long job has come: a bar in a terminal after a second, and a
/// line every ten seconds in a log.
class ProgressBar {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { clear(); }

  /// `share` is from 0 to 1.
  void show(double share, const std::string& what);

  /// Takes the bar off the terminal, until the next show().
  void clear();

 private:
  kwok::RealClock clock_;
  bool isTerminal_;
  bool isShown_ = false;
  Time next_;
};

}  // namespace gpuscale::cli
