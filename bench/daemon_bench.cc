// The daemon under load. docs/benchmarks.md has the method and the figures.
//
//   gpuscale_daemon_bench rpcs
//   gpuscale_daemon_bench burst DIR
//   gpuscale_daemon_bench steady DIR [SERVE_ARGUMENT...]
//
// DIR is that of a fresh `scripts/cluster up DIR`.

#include <algorithm>
#include <fstream>
#include <thread>

#include <fmt/format.h>
#include <grpcpp/create_channel.h>

#include "base/document/writer.h"
#include "base/error.h"
#include "base/log.h"
#include "base/process.h"
#include "base/random.h"
#include "kube/codec/codec.h"
#include "kwok/api/api_cluster.h"
#include "proto/externalgrpc.grpc.pb.h"
#include "provider/groups/reader.h"

namespace gpuscale::bench {
namespace {

using namespace std::chrono_literals;
namespace fs = std::filesystem;
namespace wire = clusterautoscaler::cloudprovider::v1::externalgrpc;
using Stub = wire::CloudProvider::Stub;
using Arguments = std::vector<std::string>;

Time now() {
  static const kwok::RealClock kClock;
  return kClock.now();
}

/// Its one group is "g".
fs::path writeGroups() {
  fs::path path = fs::path(GPUSCALE_PROGRAM).replace_filename("bench-groups.yaml");
  std::ofstream(path)
      << "{apiVersion: gpuscale/v1, kind: NodeGroups, nodeGroups: [{name: g, maxSize: 100000, "
         "resources: {cpu: 96, memory: 384Gi}, gpu: {model: A100-40GB, count: 8}}]}";
  return path;
}

/// A daemon, and a client of it.
class Subject {
 public:
  explicit Subject(const Arguments& more)
      : process_(commandWith(more)),
        stub_(grpc::CreateChannel(awaitAddress(), grpc::InsecureChannelCredentials())) {}

  template <typename Request, typename Response>
  Response call(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Response*),
                const Request& request) {
    grpc::ClientContext context;
    Response response;
    const grpc::Status status = std::invoke(method, stub_, &context, request, &response);
    if (!status.ok()) throw SystemError(status.error_message());
    return response;
  }

  /// Returns once the daemon's watch has shown the last of the new nodes.
  void grow(int nodes) {
    wire::NodeGroupIncreaseSizeRequest request;
    request.set_id("g");
    request.set_delta(nodes);
    call(&Stub::NodeGroupIncreaseSize, request);
    wire::NodeGroupNodesRequest all;
    all.set_id("g");
    const auto isBooting = [](const wire::Instance& one) {
      return one.status().instancestate() == wire::InstanceStatus::instanceCreating;
    };
    while (std::ranges::any_of(call(&Stub::NodeGroupNodes, all).instances(), isBooting))
      std::this_thread::sleep_for(50ms);
  }

  [[nodiscard]] std::string peakMemory() const {
    std::ifstream status(fmt::format("/proc/{}/status", process_.id()));
    for (std::string line; std::getline(status, line);) {
      if (line.starts_with("VmHWM:"))
        return fmt::format("{} MiB", std::stol(line.substr(6)) / 1024);
    }
    throw SystemError("the daemon has ended:\n" + process_.errors());
  }

 private:
  static Command commandWith(Arguments arguments) {
    arguments.insert(arguments.begin(),
                     {GPUSCALE_PROGRAM, "serve", "--listen", "127.0.0.1:0", "-g", writeGroups()});
    return {arguments};
  }

  std::string awaitAddress() {
    while (process_.errors().find(", for ") == std::string::npos) {
      if (process_.wait(50ms)) throw SystemError(process_.errors());
    }
    const std::string log = process_.errors().substr(0, process_.errors().find(", for "));
    return log.substr(log.rfind(' ') + 1);
  }

  Process process_;
  Stub stub_;
};

void rpcs() {
  for (const int nodes : {100, 100'000}) {
    Subject daemon({});
    daemon.grow(nodes);
    const auto microsecondsOf = [](const auto& call) {
      constexpr int kCalls = 20'000;
      const Time start = now();
      for (int i = 0; i < kCalls; ++i) call();
      return static_cast<double>((now() - start).count()) / kCalls;
    };
    Random random(1);
    const double forNode = microsecondsOf([&] {
      wire::NodeGroupForNodeRequest request;
      request.mutable_node()->set_providerid(fmt::format("gpuscale://g/g-{}", random.below(nodes)));
      if (daemon.call(&Stub::NodeGroupForNode, request).nodegroup().id() != "g")
        throw SystemError("a node has no group");
    });
    wire::NodeGroupAutoscalingOptionsRequest options;
    options.set_id("g");
    fmt::print("{} nodes: NodeGroupForNode {:.0f} us, NodeGroupGetOptions {:.0f} us, {}\n", nodes,
               forNode, microsecondsOf([&] { daemon.call(&Stub::NodeGroupGetOptions, options); }),
               daemon.peakMemory());
  }
}

/// Makes these requests, 64 at a time. Each is a path and more lines of curl's config.
void curl(const fs::path& dir, const std::vector<std::pair<std::string, std::string>>& requests) {
  const kwok::ApiConfig api = kwok::readKubeconfig(dir / "kubeconfig");
  Command command{{"curl", "--parallel", "--parallel-immediate", "--parallel-max", "64",
                   "--no-progress-meter", "--fail-early", "--config", "-"}};
  for (const auto& [path, more] : requests) {
    command.input += fmt::format(
        "{}url = {}{}\ncacert = {}\noauth2-bearer = {}\nnoproxy = *\nhttp1.1\nfail\noutput = "
        "/dev/null\n{}\n",
        command.input.empty() ? "" : "next\n", api.server, path, (dir / "pki/ca.crt").string(),
        api.identity.token, more);
  }
  Process process(command);
  if (process.wait(10min) != 0) throw SystemError(process.errors());
}

/// The two take turns, each on an empty cluster whose controllers have come to rest.
void burst(const fs::path& dir) {
  constexpr int kNodes = 1000;
  Warnings warnings;
  const provider::NodeGroups groups = provider::readNodeGroups(writeGroups(), warnings);
  std::vector<std::pair<std::string, std::string>> creates;
  for (int i = 0; i < kNodes; ++i) {
    const std::string node =
        toCompactJson(kube::encode(*groups.groups.front().makeNode(i, {}, now())));
    creates.emplace_back("/api/v1/nodes", "json = " + toCompactJson(node));
  }
  const auto secondsOf = [](const auto& action) {
    const Time start = now();
    action();
    return toSeconds(now() - start);
  };
  const auto clear = [&] {
    curl(dir, {{"/api/v1/nodes", "request = DELETE"},
               {"/api/v1/namespaces/kube-system/configmaps?fieldSelector=metadata.name=gpuscale-g",
                "request = DELETE"}});
    std::this_thread::sleep_for(10s);
  };
  double bareTotal = 0;
  double ourTotal = 0;
  for (int round = 0; round < 8; ++round) {
    const double bare = secondsOf([&] { curl(dir, creates); });
    clear();
    auto daemon = std::make_unique<Subject>(Arguments{"--kubeconfig", dir / "kubeconfig"});
    const double ours = secondsOf([&] { daemon->grow(kNodes); });
    daemon.reset();
    clear();
    fmt::print("{} nodes: curl {:.2f} s, gpuscale {:.2f} s\n", kNodes, bare, ours);
    bareTotal += bare;
    ourTotal += ours;
  }
  fmt::print("gpuscale has {:.0f}% of curl's rate\n", 100 * bareTotal / ourTotal);
}

void steady(const fs::path& dir, Arguments serveArguments) {
  constexpr int kNodes = 5000;
  kwok::RealClock clock;
  const auto cluster =
      kwok::connectToApiServer(clock, kwok::readKubeconfig(dir / "kubeconfig"), nullptr);
  std::int64_t ready = 0;
  std::int64_t lapses = 0;
  cluster->watch(kube::Kind::kNode,
                 [&](const kube::ObjectPtr& before, const kube::ObjectPtr& after) {
                   const auto count = [](const kube::ObjectPtr& node) {
                     return node && kube::as<kube::Node>(node)->isReady() ? 1 : 0;
                   };
                   ready += count(after) - count(before);
                   lapses += count(after) < count(before) ? 1 : 0;
                 });
  serveArguments.insert(serveArguments.end(), {"--kubeconfig", dir / "kubeconfig"});
  Subject daemon(serveArguments);
  const std::jthread grower([&] {
    const Time start = now();
    daemon.grow(kNodes);
    fmt::print("{} nodes in {:.0f} s\n", kNodes, toSeconds(now() - start));
    std::this_thread::sleep_for(10min);
    clock.stop();
  });
  clock.run();
  fmt::print("after 10 minutes: {} Ready, {} lapses, the daemon peaked at {}\n", ready, lapses,
             daemon.peakMemory());
}

bool run(const Arguments& given) {
  if (given == Arguments{"rpcs"}) {
    rpcs();
  } else if (given.size() == 2 && given[0] == "burst") {
    burst(given[1]);
  } else if (given.size() >= 2 && given[0] == "steady") {
    steady(given[1], {given.begin() + 2, given.end()});
  } else {
    return false;
  }
  return true;
}

}  // namespace
}  // namespace gpuscale::bench

int main(int argc, char** argv) {
  try {
    if (gpuscale::bench::run({argv + 1, argv + argc})) return 0;
    gpuscale::log::error("expected rpcs, burst DIR, or steady DIR [SERVE_ARGUMENT...]");
  } catch (const std::exception& error) {
    gpuscale::log::error(error.what());
  }
  return 2;
}
