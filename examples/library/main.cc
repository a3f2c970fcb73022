// small_cloud [ADDRESS]: defines a node group, says what a Job needs of it, and serves it.
#include <iostream>

#include "autoscaler/offline/estimate.h"
#include "base/document/reader.h"
#include "daemon/daemon.h"
#include "provider/groups/reader.h"

constexpr const char* kGroups = R"(
- {name: t4, maxSize: 9, pricePerHour: 4, resources: {cpu: 8, memory: 32Gi},
   gpu: {model: T4, count: 4}})";
constexpr const char* kJob = R"(
{apiVersion: batch/v1, kind: Job, metadata: {name: train}, spec: {parallelism: 10, template: {
  spec: {containers: [{name: train, resources: {limits: {nvidia.com/gpu: 1}}}]}}}})";

int main(int argc, char** argv) try {
  using namespace gpuscale;
  Warnings warnings([](const std::string& warning) { std::cerr << warning << '\n'; });
  const Document groups = readDocument(kGroups, {.source = "groups"});
  daemon::Options options{.groups = provider::decodeNodeGroupList(Field(groups), warnings)};

  const kube::Manifests job = kube::parseManifests(kJob, "job", warnings);
  std::cout << toText(autoscaler::estimate(options.groups, job, {}, warnings)) << std::flush;

  if (argc > 1) options.listen = argv[1];
  daemon::serve(std::move(options), warnings);  // Until SIGINT or SIGTERM.
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
