#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "autoscaler/settings.h"
#include "kube/manifests.h"
#include "kube/workload.h"
#include "scheduler/profile.h"
#include "simulator/scenario/trace.h"

/// Scenarios, played in virtual time against the same provider and loop that the daemon runs.
namespace gpuscale::simulator {

struct Apply {
  kube::Manifests objects;
  std::optional<Duration> runFor;  ///< Ends the pods of Jobs, and bare pods.
};

struct Scale {
  kube::ObjectId target;
  std::int64_t replicas = 0;
};

struct Delete {
  std::vector<kube::ObjectId> targets;
};

struct Trace {
  std::string name;
  std::vector<Task> tasks;
  bool evictable = false;
};

struct Step {
  std::string location;  ///< For messages.
  Duration at{};
  Duration every{};
  std::int64_t times = 1;
  std::variant<Apply, Scale, Delete, Trace> action;
};

struct Scenario {
  provider::NodeGroups groups;
  std::uint64_t seed = 1;
  std::optional<Duration> duration;  ///< Empty: until nothing more can change.
  autoscaler::Settings settings;
  scheduler::Profiles schedulers;
  kube::Manifests cluster;  ///< What exists before time zero.
  std::vector<Step> steps;
};

/// What the command line puts in place of a scenario's own values.
struct Overrides {
  std::optional<estimator::Policy> policy;
  std::optional<std::uint64_t> seed;
  std::optional<std::string> autoscalerVersion;
  std::vector<std::string> autoscalerFlags;  ///< Applied after the scenario's.
};

/// Reads a scenario and every file that it names. Throws InputError.
Scenario readScenario(const std::filesystem::path& path, const Overrides& overrides,
                      Warnings& warnings);

}  // namespace gpuscale::simulator
