// Kills the provider at random moments, over a cluster whose writes are slow, get lost, lose their
// answers, and arrive twice.

#include "base/random.h"
#include "kwok/clock/virtual_clock.h"
#include "kwok/cluster/intercepted_cluster.h"
#include "kwok/cluster/memory_cluster.h"
#include "provider/provider.h"
#include "test/support/inputs.h"
#include "test/support/ledger.h"

namespace gpuscale::test {
namespace {

using kwok::Status;

class SoakRun {
 public:
  SoakRun(const provider::NodeGroups& groups, std::uint64_t seed)
      : groups_(&groups), random_(seed) {}

  /// What went wrong, or "".
  std::string run() {
    for (int life = 0; life < 4; ++life) {
      restart();
      if (std::string problem = ledger_.check(instances()); !problem.empty()) return problem;
      for (std::size_t calls = random_.below(5); calls > 0; --calls) act();
    }
    // The last provider lives on in half the runs, so its memory is judged too.
    isFlaky_ = false;
    if (random_.chance(0.5)) restart();
    clock_.runFor(5min);
    const std::set<std::int64_t> wanted = instances();
    if (std::string problem = ledger_.check(wanted); !problem.empty()) return problem;
    std::set<std::string> expected;
    for (const std::int64_t number : wanted)
      expected.insert(
          {fmt::format("g-{}", number), fmt::format("g-{}-gpu.nvidia.com-00000", number)});
    if (const auto found = objects(); found != expected)
      return fmt::format("the cluster has {}", fmt::join(found, " "));
    restart();
    return instances() == wanted ? "" : "the store differs from the memory";
  }

 private:
  Duration moment() { return Duration(random_.below(random_.chance(0.1) ? 3'000'000 : 200'000)); }

  void meddle(kube::Kind /*kind*/, const kwok::InterceptedCluster::Send& send,
              const kwok::Done& answer) {
    const Status silence{Status::Code::kUnavailable, "no answer"};
    const std::size_t luck = isFlaky_ ? random_.below(20) : 20;
    const auto later = [this](kwok::Task task) {
      clock_.schedule(clock_.now() + moment(), kwok::Turn::kFirst, std::move(task));
    };
    if (luck <= 1) later([=] { answer(silence); });
    if (luck == 1) later([=] { send(kwok::ignoreStatus); });
    if (luck <= 1) return;
    later([=] {
      if (luck == 2) send(kwok::ignoreStatus);
      send([=](const Status& status) { later([=] { answer(status); }); });
    });
  }

  void restart() {
    for (bool hasStarted = false; !hasStarted;) {
      provider_.reset();
      for (const auto& [call, settle] : std::exchange(open_, {})) settle(false);
      clock_.runFor(moment());
      provider_ = std::make_unique<provider::Provider>(clock_, flaky_, *groups_);
      std::optional<Status> outcome;
      provider_->start([&](const Status& status) { outcome = status; });
      while (!outcome) clock_.step();
      hasStarted = outcome->ok();
    }
  }

  void act() {
    const int call = ++calls_;
    const kwok::Done answered = [this, call](const Status& status) {
      open_.extract(call).mapped()(status.ok());
    };
    provider::Pool& pool = provider_->pools().front();
    if (const auto& known = ledger_.known(); known.empty() || random_.chance(0.5)) {
      const auto delta = static_cast<std::int64_t>(1 + random_.below(2));
      open_[call] = std::bind_front(&ResizeLedger::increased, &ledger_, delta);
      pool.increase(delta, answered);
    } else {
      const std::int64_t number =
          *std::next(known.begin(), static_cast<int>(random_.below(known.size())));
      open_[call] = std::bind_front(&ResizeLedger::removed, &ledger_, number);
      pool.remove({pool.group().providerId(number)}, answered);
    }
    // Now and then someone deletes a node.
    const auto victim =
        cluster_.cached(kube::Kind::kNode, {"", fmt::format("g-{}", random_.below(20))});
    if (victim) cluster_.remove(*victim, kwok::Cluster::Grace::kNone, kwok::ignoreStatus);
    clock_.runFor(moment());
  }

  std::set<std::int64_t> instances() {
    std::set<std::int64_t> numbers;
    for (const provider::Instance& instance : provider_->pools().front().instances()) {
      if (instance.state != provider::Instance::State::kDeleting)
        numbers.insert(
            provider::parseProviderId(instance.providerId).value_or(provider::InstanceId()).number);
    }
    return numbers;
  }

  std::set<std::string> objects() {
    std::set<std::string> names;
    for (const kube::Kind kind : {kube::Kind::kNode, kube::Kind::kResourceSlice}) {
      cluster_.list(kind, [&](const Status& /*status*/, const auto& all) {
        for (const kube::ObjectPtr& object : all) names.insert(object->meta.name);
      });
    }
    clock_.runFor({});
    return names;
  }

  const provider::NodeGroups* groups_;
  Random random_;
  kwok::VirtualClock clock_;
  kwok::MemoryCluster cluster_{clock_};
  kwok::InterceptedCluster flaky_{cluster_, std::bind_front(&SoakRun::meddle, this)};
  bool isFlaky_ = true;
  std::unique_ptr<provider::Provider> provider_;
  ResizeLedger ledger_;
  int calls_ = 0;
  std::map<int, std::function<void(bool)>> open_;
};

TEST(Soak, NoAcknowledgedResizeIsLostAndNothingIsLeftOver) {
#ifdef __SANITIZE_ADDRESS__
  constexpr std::uint64_t kSeeds = 300;
#else
  constexpr std::uint64_t kSeeds = 10'000;
#endif
  const provider::NodeGroups groups = groupsOf(
      "- {name: g, maxSize: 99, resources: {cpu: 1, memory: 1Gi}, gpu: {model: T4, count: 1, "
      "expose: dra}, boot: {delay: 300ms, gpuDelay: 100ms}}");
  testing::internal::CaptureStderr();  // Each failed write is logged.
  std::vector<std::string> problems;
  for (std::uint64_t seed = 0; seed < kSeeds && problems.size() < 5; ++seed) {
    if (const std::string problem = SoakRun(groups, seed).run(); !problem.empty())
      problems.push_back(fmt::format("seed {}: {}", seed, problem));
  }
  testing::internal::GetCapturedStderr();
  EXPECT_THAT(problems, IsEmpty());
}

TEST(Soak, TheLedgerSeesALossAReturnAndADuplicate) {
  const auto verdictOn = [](const std::set<std::int64_t>& instances) {
    ResizeLedger ledger;
    ledger.increased(2, true);
    ledger.check({0, 1});
    ledger.removed(0, true);
    ledger.increased(1, false);
    return ledger.check(instances);
  };
  EXPECT_EQ(verdictOn({1, 2}), "");
  EXPECT_EQ(verdictOn({2}), "1 is lost");
  EXPECT_EQ(verdictOn({0, 1}), "0 was deleted, and is there");
  EXPECT_EQ(verdictOn({1, 2, 3}), "2 were added; expected 0 to 1");
}

}  // namespace
}  // namespace gpuscale::test
