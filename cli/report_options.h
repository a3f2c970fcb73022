#pragma once

#include <optional>
#include <string>

#include "cli/command.h"
#include "simulator/result/result.h"
#include "simulator/study/study.h"

namespace gpuscale::cli {

/// Where the results of `simulate` and `merge` go.
struct ReportOptions {
  std::string format = "text";
  std::optional<std::string> json;
  std::optional<std::string> junit;
  std::optional<std::string> html;

  void addTo(const Command& command);

  /// Throws InputError for a file that can't be written, before any time is spent.
  void check() const;

  /// The exit status is by the expectations.
  [[nodiscard]] Exit deliver(const simulator::Result& result) const;
  [[nodiscard]] Exit deliver(const simulator::Study& study) const;
};

}  // namespace gpuscale::cli
