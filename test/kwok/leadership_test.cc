// Who may write, and how much at once.

#include "kwok/clock/virtual_clock.h"
#include "kwok/cluster/memory_cluster.h"
#include "kwok/cluster/write_lanes.h"
#include "kwok/leader_election.h"
#include "test/support/inputs.h"

namespace gpuscale::test {
namespace {

class Election : public testing::Test {
 protected:
  struct Candidate {
    Candidate(Election& test, const std::string& name)
        : cluster(test.cluster,
                  [this, &test](kube::Kind, const auto& send, const kwok::Done& answer) {
                    if (!isCutOff) return send(answer);
                    test.clock.post(
                        [answer] { answer({kwok::Status::Code::kUnavailable, "cut off"}); });
                  }),
          election(test.clock, cluster, {{"ns", "lease"}, name}, [&test, name](bool leads) {
            test.story.push_back(formatDuration(test.clock.now() - kwok::VirtualClock::kStart) +
                                 ' ' + name + (leads ? " leads" : " steps down"));
          }) {}

    bool isCutOff = false;
    kwok::InterceptedCluster cluster;
    kwok::LeaderElection election;
  };

  kwok::VirtualClock clock;
  kwok::MemoryCluster cluster{clock};
  std::vector<std::string> story;
  Candidate first{*this, "a"};
  Candidate second{*this, "b"};
};

TEST_F(Election, ALeaderThatIsCutOffStepsDownBeforeTheNextTakesOver) {
  clock.runFor(1h);
  first.isCutOff = true;
  clock.runFor(1min);
  first.isCutOff = false;
  clock.runFor(1h);
  EXPECT_THAT(story, ElementsAre("0s a leads", "1h10s a steps down", "1h15s b leads"));
  EXPECT_FALSE(first.election.leads());
}

TEST_F(Election, OneThatResignsIsFollowedAtTheNextLook) {
  clock.runFor(1min);
  first.election.resign(kwok::ignoreStatus);
  clock.runFor(1h);
  EXPECT_THAT(story, ElementsAre("0s a leads", "1m3s b leads"));
}

TEST_F(Election, DeletingTheLeaseMakesNoSecondLeader) {
  for (int round = 0; round < 20; ++round) {
    clock.runFor(3100ms);
    cluster.remove(*cluster.cached(kube::Kind::kLease, {"ns", "lease"}),
                   kwok::Cluster::Grace::kNone, kwok::ignoreStatus);
  }
  EXPECT_THAT(story, ElementsAre("0s a leads"));
}

TEST(WriteLanes, ABurstOfOneKindIsBoundedAndHoldsUpNoOther) {
  kwok::VirtualClock clock;
  kwok::MemoryCluster memory(clock);
  std::map<kube::Kind, int> sent;
  kwok::InterceptedCluster slow(
      memory, [&](kube::Kind kind, const auto& send, const kwok::Done& answer) {
        ++sent[kind];
        clock.schedule(clock.now() + 1s, kwok::Turn::kFirst, [=] { send(answer); });
      });
  bool mayWrite = true;
  kwok::WriteLanes lanes(clock, slow, [&] { return mayWrite; });
  std::map<bool, int> answers;
  const auto create = [&](const std::shared_ptr<kube::Object>& object, int number) {
    object->meta.name = std::to_string(number);
    lanes.cluster().create(
        object, [&](const kwok::Status& status, const auto&) { ++answers[status.ok()]; });
  };
  for (int i = 0; i < 1000; ++i) create(std::make_shared<kube::ConfigMap>(), i);
  create(std::make_shared<kube::Lease>(), 0);
  EXPECT_THAT(sent, ElementsAre(Pair(kube::Kind::kConfigMap, 64), Pair(kube::Kind::kLease, 1)));
  clock.runFor(1s);
  mayWrite = false;
  clock.runFor(1h);
  EXPECT_THAT(answers, ElementsAre(Pair(false, 1000 - 128), Pair(true, 129)));
}

}  // namespace
}  // namespace gpuscale::test
