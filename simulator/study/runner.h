#pragma once

#include <functional>
#include <string_view>

#include "simulator/study/plan.h"
#include "simulator/verdict/judge.h"

namespace gpuscale::simulator {

/// One of `count` parts of a study. The runs are dealt out in turn.
struct Shard {
  std::int64_t index = 0;  ///< From 0.
  std::int64_t count = 1;

  /// "I/N". N is the same shard as 0, so that jobs may be numbered from 0 or from 1. Throws
  /// InputError.
  static Shard parse(std::string_view text);
};

struct StudyOptions {
  Shard shard;
  std::int64_t threads = 0;  ///< 0 is one for each core that the process may use.
  /// Hears of each run that ends, on any thread and one call at a time. May be empty.
  std::function<void(std::int64_t done, std::int64_t total)> progress;
};

/// The result does not depend on the number of threads. The runs of a whole comparison are made to
/// cover the same span. Throws InputError.
Study runStudy(const StudyPlan& plan, const Judging& judging, const StudyOptions& options,
               Warnings& warnings);

}  // namespace gpuscale::simulator
