#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>

#include "kube/devices/claim.h"

namespace gpuscale::estimator {

/// What a selector says of a device.
struct Verdict {
  bool matches = false;
  std::string error;  ///< Set if it has no answer. The scheduler then gives up on the pod.
};

/// Evaluates the CEL of claims and classes, once for each kind of device.
///
/// Two devices are of one kind to a selector if they agree in all that it reads. So one that reads
/// the profile runs seven times for an A100, however many nodes, cards and UUIDs there are.
class Selectors {
 public:
  Selectors();
  Selectors(const Selectors&) = delete;
  Selectors& operator=(const Selectors&) = delete;
  ~Selectors();

  /// The first verdict that is not a match, or else a match. It lives as long as this object.
  const Verdict& test(std::span<const kube::DeviceSelector> selectors, const std::string& driver,
                      const kube::Device& device);

  /// The attributes and capacities that `selector` names, with the values that `device` has.
  std::map<std::string, std::string> inputsOf(const kube::DeviceSelector& selector,
                                              const std::string& driver,
                                              const kube::Device& device);

  [[nodiscard]] std::int64_t evaluations() const { return evaluations_; }

 private:
  struct Compiled;

  Compiled& compile(const std::string& expression);

  std::map<std::string, std::unique_ptr<Compiled>, std::less<>> compiled_;
  std::int64_t evaluations_ = 0;
};

/// Throws InputError, with its place in its file, for a selector that does not compile.
void checkSelectors(std::span<const std::shared_ptr<kube::Object>> objects);

}  // namespace gpuscale::estimator
