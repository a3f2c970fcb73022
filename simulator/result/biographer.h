#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "simulator/result/recorder.h"

namespace gpuscale::simulator {

/// Tells one pod's Story, from watch events and the autoscaler's decisions. Of all the pods that a
/// name fits, it is the one that waited longest.
class Biographer {
 public:
  /// Why a pod that a scheduler has just turned down has no node. May be empty.
  using WhyUnscheduled = std::function<std::string(const kube::Pod&)>;

  /// `name` is that of a pod or its owner, with or without the namespace, or a workload's key or
  /// the end of one. Time zero is now. The references must outlive it.
  Biographer(kwok::Clock& clock, kwok::Cluster& cluster, const Recorder& recorder, std::string name,
             WhyUnscheduled why);

  void onDecision(Topic topic, const std::string& text);

  /// Throws InputError if the name fitted no pod.
  [[nodiscard]] Story finish(const Result& result, const Recorder::Explain& explain) const;

 private:
  struct Life {
    kube::PodPtr pod;
    Time submitted;
    std::size_t firstDecision = 0;
    std::optional<Duration> wait;  // Once it is over.
    Story story;
  };

  [[nodiscard]] bool fitsName(const kube::Pod& pod) const;
  void onPod(const kube::PodPtr& before, const kube::PodPtr& after);
  void begin(const kube::PodPtr& pod);
  void advance(Life& life, const kube::PodPtr& before, const kube::PodPtr& after);
  void addDecisions(Life& life) const;
  [[nodiscard]] std::string describeBinding(const kube::Pod& pod) const;
  void tell(Life& life, std::string text) const;

  kwok::Clock* clock_;
  kwok::Cluster* cluster_;
  const Recorder* recorder_;
  std::string name_;
  WhyUnscheduled why_;
  Time start_;
  std::int64_t fitted_ = 0;
  std::map<std::string, Life> waiting_;                     // By uid.
  std::optional<Life> longest_;                             // Of those that wait no longer.
  std::deque<std::pair<Duration, std::string>> decisions_;  // Since no such pod last waited.
  struct {
    Time at;
    Likeness likeness;
    std::string text;
  } lastReason_;  // The pods of a workload come together, and are turned down alike.
  kwok::Lifetime lifetime_;
};

}  // namespace gpuscale::simulator
