#include "cli/progress.h"

#include <algorithm>
#include <cmath>
#include <cstdio>

#include <fmt/format.h>
#include <unistd.h>

namespace gpuscale::cli {

using namespace std::chrono_literals;

constexpr const char* kEraseLine = "\r\033[K";

ProgressBar::ProgressBar()
    : isTerminal_(isatty(STDERR_FILENO) != 0), next_(clock_.now() + (isTerminal_ ? 1s : 10s)) {}

void ProgressBar::show(double share, const std::string& what) {
  constexpr int kWidth = 30;
  const Time now = clock_.now();
  if (now < next_) return;
  next_ = now + (isTerminal_ ? 100ms : 10'000ms);
  share = std::clamp(share, 0.0, 1.0);
  const std::string line =
      fmt::format("[{:<{}}] {:3.0f}%  {}", std::string(std::lround(share * kWidth), '#'), kWidth,
                  100 * share, what);
  fmt::print(stderr, "{}", isTerminal_ ? kEraseLine + line : line + '\n');
  isShown_ = isTerminal_;
}

void ProgressBar::clear() {
  if (std::exchange(isShown_, false)) static_cast<void>(std::fputs(kEraseLine, stderr));
}

}  // namespace gpuscale::cli
