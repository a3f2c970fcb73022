#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "autoscaler/settings.h"
#include "kube/manifests.h"
#include "kube/workload.h"
#include "scheduler/profile.h"
#include "simulator/scenario/timing.h"
#include "simulator/scenario/trace.h"
#include "simulator/verdict/expectation.h"

/// Scenarios, played in virtual time against the same provider and loop that the daemon runs.
namespace gpuscale::simulator {

struct Apply {
  kube::Manifests objects;
  std::optional<RunTime> runFor;  ///< Ends the pods of Jobs, and bare pods.
};

struct Scale {
  kube::ObjectId target;
  std::int64_t replicas = 0;
};

struct Delete {
  std::vector<kube::ObjectId> targets;
};

struct Step {
  std::string location;  ///< For messages.
  Timing timing;         ///< A trace has only `at`.
  std::variant<Apply, Scale, Delete, Trace> action;
};

struct Scenario {
  std::string name;  ///< Its file.
  provider::NodeGroups groups;
  std::uint64_t seed = 1;
  std::optional<Duration> duration;  ///< Empty: until nothing more can change.
  bool isCutToBaseline = false;      ///< It has no duration of its own.
  autoscaler::Settings settings;
  scheduler::Profiles schedulers;
  kube::Manifests cluster;  ///< What exists before time zero.
  std::vector<Step> steps;
  std::vector<Expectation> expectations;
  kube::Originals originals;  ///< Of all manifests, if Overrides::isLive.
};

/// What the command line, or a sweep, puts in place of a scenario's own values.
struct Overrides {
  std::optional<estimator::Policy> policy;
  std::optional<std::uint64_t> seed;
  std::optional<std::string> autoscalerVersion;
  std::vector<std::string> autoscalerFlags;  ///< Applied after the scenario's.
  std::optional<std::filesystem::path> nodeGroups;
  std::map<std::string, std::filesystem::path> schedulers;  ///< By schedulerName.
  bool isLive = false;  ///< It is to be played on a real cluster.
};

/// Reads a scenario and every file that it names. Its `sweep` is left to planSweep(). Throws
/// InputError.
Scenario readScenario(const std::filesystem::path& path, const Overrides& overrides,
                      Warnings& warnings);

/// The same for a scenario that has been parsed.
Scenario decodeScenario(Document document, const Overrides& overrides, Warnings& warnings);

/// The files and folders that decodeScenario() would read. Throws InputError.
std::vector<std::filesystem::path> pathsNamedBy(const Document& document,
                                                const Overrides& overrides);

/// On a pod: the key under which a result lists it, where its owners would not give that.
inline constexpr const char* kWorkloadAnnotation = "gpuscale/workload";

/// "default/job/train", or "default/vcjob/train" for a Volcano Job.
std::string workloadKey(const kube::ObjectId& id);

KnownKeys keysOf(const Scenario& scenario);

/// When the last fault starts or ends.
Duration lastFaultEdgeOf(const provider::NodeGroups& groups);

/// True for the kinds of which each apply is a new run.
bool isRunOnce(kube::Kind kind);

}  // namespace gpuscale::simulator
