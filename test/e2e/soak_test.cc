// Kills the daemon during resizes, and the API server now and then. GPUSCALE_KILLS asks for a
// longer run, in which the API server dies once in 40 kills.

#include <atomic>
#include <csignal>
#include <thread>

#include "base/random.h"
#include "base/text.h"
#include "kube/small_kinds.h"
#include "test/support/control_plane.h"
#include "test/support/ledger.h"
#include "test/support/provider_client.h"

namespace gpuscale::test {
namespace {

class LiveSoak : public Live {
 protected:
  static constexpr std::array kGroups = {"plain", "dra"};

  std::unique_ptr<Daemon> startDaemon() {
    const std::string hardware =
        "maxSize: 9999, resources: {cpu: 1, memory: 1Gi}, boot: {delay: 200ms, gpuDelay: 100ms}";
    return std::make_unique<Daemon>(std::vector<std::string>{
        "--kubeconfig", plane().kubeconfig(), "-g",
        files().write(
            "groups.yaml",
            groupFile(fmt::format("- {{name: plain, {0}, gpu: {{model: T4, count: 1}}}}\n"
                                  "- {{name: dra, {0}, gpu: {{model: T4, count: 1, expose: dra}}}}",
                                  hardware)))});
  }

  void checkLedgers(const Daemon& daemon) {
    ProviderClient client(daemon.address());
    for (const char* group : kGroups) {
      std::set<std::int64_t> wanted;
      const std::string reply = client.call(&Stub::NodeGroupNodes, fmt::format("id: '{}'", group));
      for (const std::string& instance : split(reply, '/')) {
        const std::size_t dash = instance.find('-');
        if (dash != std::string::npos && instance.find("instanceDeleting") == std::string::npos)
          wanted.insert(std::stoll(instance.substr(dash + 1)));
      }
      ASSERT_EQ(ledgers[group].check(wanted), "") << group;
    }
  }

  /// One caller for each group, which resizes until `stop`.
  void resize(const std::stop_token& stop, const std::string& address, const char* group,
              std::uint64_t seed) {
    ProviderClient client(address);
    ResizeLedger& ledger = ledgers.at(group);
    std::vector<std::int64_t> victims(ledger.known().begin(), ledger.known().end());
    Random random(seed, group);
    for (int increases = 0; !stop.stop_requested(); std::this_thread::sleep_for(5ms)) {
      bool isAcknowledged = false;
      if (!victims.empty() && random.chance(0.7)) {
        std::swap(victims[random.below(victims.size())], victims.back());
        isAcknowledged = client.remove(group, victims.back()).empty();
        ledger.removed(victims.back(), isAcknowledged);
        victims.pop_back();
      } else if (++increases <= 8) {
        const int delta = 1 + static_cast<int>(random.below(2));
        isAcknowledged = client.increase(group, delta).empty();
        ledger.increased(delta, isAcknowledged);
      } else {
        continue;
      }
      ++(isAcknowledged ? acknowledged : unanswered);
    }
  }

  std::set<std::string> expectedObjects() {
    std::set<std::string> names;
    for (const auto& [group, ledger] : ledgers) {
      for (const std::int64_t number : ledger.known()) {
        const std::string name = fmt::format("{}-{}", group, number);
        names.insert({"node " + name, "lease " + name});
        if (group == "dra") names.insert("slice " + name + "-gpu.nvidia.com-00000");
      }
    }
    return names;
  }

  std::set<std::string> foundObjects() {
    std::set<std::string> names;
    for (const auto& made : plane().list<kube::Node>(kube::Kind::kNode))
      names.insert((made->isReady() ? "node " : "unready ") + made->meta.name);
    for (const auto& made : plane().list<kube::ResourceSlice>(kube::Kind::kResourceSlice))
      names.insert("slice " + made->meta.name);
    for (const auto& made : plane().list<kube::Lease>(kube::Kind::kLease)) {
      if (made->meta.ns == "kube-node-lease") names.insert("lease " + made->meta.name);
    }
    return names;
  }

  std::map<std::string, ResizeLedger> ledgers;
  std::atomic<int> acknowledged = 0;
  std::atomic<int> unanswered = 0;
};

TEST_F(LiveSoak, EveryAcknowledgedResizeIsKeptAndNothingIsLeftOver) {
  const char* asked = std::getenv("GPUSCALE_KILLS");
  const int kills = asked != nullptr ? std::stoi(asked) : 15;
  Random random(1);
  for (int kill = 0; kill < kills; ++kill) {
    const std::unique_ptr<Daemon> daemon = startDaemon();
    ASSERT_NO_FATAL_FAILURE(checkLedgers(*daemon));
    std::vector<std::jthread> callers;
    callers.reserve(kGroups.size());
    for (const char* group : kGroups)
      callers.emplace_back([&, group](const std::stop_token& stop) {
        resize(stop, daemon->address(), group, kill);
      });
    if (kill % 40 == 7) plane().crashApiServer();
    std::this_thread::sleep_for(Duration(random.below(400'000)));
    daemon->stop(SIGKILL);
  }
  const std::unique_ptr<Daemon> last = startDaemon();
  ASSERT_NO_FATAL_FAILURE(checkLedgers(*last));
  eventually([&] { return foundObjects() == expectedObjects(); });
  EXPECT_EQ(foundObjects(), expectedObjects());
  EXPECT_GT(acknowledged, 0);
  std::cout << acknowledged << " resizes were acknowledged, and " << unanswered << " were not\n";
}

}  // namespace
}  // namespace gpuscale::test
