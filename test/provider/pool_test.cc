#include <set>

#include "base/random.h"
#include "kube/small_kinds.h"
#include "kwok/clock/virtual_clock.h"
#include "kwok/cluster/memory_cluster.h"
#include "provider/provider.h"
#include "test/support/inputs.h"
#include "test/support/manifests.h"

namespace gpuscale::test {
namespace {

using kube::Kind;
using provider::Pool;
using Code = kwok::Status::Code;
using Ids = std::vector<std::string>;

class Pools : public testing::Test {
 protected:
  /// Starts a provider of the group "g", in place of the last one.
  kwok::Status start(const std::string& more = "minSize: 0") {
    provider_.reset();
    provider_ = std::make_unique<provider::Provider>(
        clock, cluster,
        groupsOf("- {name: g, maxSize: 10, resources: {cpu: 8, memory: 8Gi}, gpu: {model: T4, "
                 "count: 4}, "
                 "boot: {delay: 90s, gpuDelay: 30s}, " +
                 more + "}"));
    kwok::Status outcome{Code::kUnavailable};
    provider_->start([&](const kwok::Status& status) { outcome = status; });
    clock.runFor({});
    return outcome;
  }

  provider::Provider& provider() { return *provider_; }
  Pool& pool() { return provider_->pools().front(); }

  template <typename Method, typename Argument>
  Code resize(Method method, const Argument& argument) {
    Code code = Code::kUnavailable;
    std::invoke(method, pool(), argument, [&](const kwok::Status& status) { code = status.code; });
    clock.runFor({});
    return code;
  }

  /// "name:gpus" for each Node.
  std::vector<std::string> nodes() {
    std::vector<std::string> lines;
    cluster.list(Kind::kNode, [&](const kwok::Status&, const auto& objects) {
      for (const kube::ObjectPtr& object : objects) {
        lines.push_back(
            object->meta.name + ':' +
            kube::quantityOf(kube::as<kube::Node>(object)->allocatable, "nvidia.com/gpu")
                .toString());
      }
    });
    clock.runFor({});
    return lines;
  }

  auto record() {
    return kube::as<kube::ConfigMap>(
        cluster.cached(Kind::kConfigMap, {"kube-system", "gpuscale-g"}));
  }

  kwok::VirtualClock clock;
  kwok::MemoryCluster cluster{clock};

 private:
  std::unique_ptr<provider::Provider> provider_;
};

TEST_F(Pools, TheTargetMovesAtOnceAndNodesAndTheirGpusFollow) {
  start("initialSize: 1");
  EXPECT_EQ(resize(&Pool::increase, 2), Code::kOk);
  EXPECT_EQ(pool().targetSize(), 3);
  EXPECT_EQ(pool().unregisteredCount(), 2);
  clock.runFor(89s);
  EXPECT_THAT(nodes(), ElementsAre("g-0:4"));
  clock.runFor(1s);
  EXPECT_THAT(nodes(), ElementsAre("g-0:4", "g-1:0", "g-2:0"));
  clock.runFor(30s);
  EXPECT_THAT(nodes(), ElementsAre("g-0:4", "g-1:4", "g-2:4"));
}

TEST_F(Pools, ConcurrentIncreasesCannotPassMaxSizeTogether) {
  start();
  std::vector<Code> codes;
  for (const int delta : {6, 4, 1, 0})
    pool().increase(delta, [&](const kwok::Status& status) { codes.push_back(status.code); });
  clock.runFor({});
  EXPECT_THAT(codes, ElementsAre(Code::kOk, Code::kOk, Code::kRefused, Code::kInvalid));
  EXPECT_EQ(pool().targetSize(), 10);
}

TEST_F(Pools, ARepeatedDeleteLowersTheTargetOnce) {
  start("initialSize: 3");
  for (int i = 0; i < 2; ++i) {
    EXPECT_EQ(resize(&Pool::remove, Ids{"gpuscale://g/g-1", "gpuscale://g/g-1"}), Code::kOk);
    EXPECT_EQ(pool().targetSize(), 2);
  }
  EXPECT_THAT(nodes(), ElementsAre("g-0:4", "g-2:4"));
  EXPECT_EQ(provider().ownerOf("gpuscale://g/g-1"), nullptr);
  EXPECT_EQ(provider().ownerOf("gpuscale://g/g-2"), &pool());
}

TEST_F(Pools, ADeleteWithOneStrangerInItDeletesNothing) {
  start("initialSize: 2");
  for (const char* stranger : {"aws:///i-1", "gpuscale://h/h-0", "gpuscale://g/g-2", ""}) {
    EXPECT_EQ(resize(&Pool::remove, Ids{"gpuscale://g/g-0", stranger}), Code::kInvalid) << stranger;
  }
  EXPECT_THAT(nodes(), SizeIs(2));
}

TEST_F(Pools, OnlyAnInstanceWithNoNodeMayBreakTheMinimum) {
  start("minSize: 1");
  EXPECT_EQ(resize(&Pool::remove, Ids{"gpuscale://g/g-0"}), Code::kRefused);
  resize(&Pool::increase, 1);
  EXPECT_EQ(resize(&Pool::remove, Ids{"gpuscale://g/g-0"}), Code::kOk);
  EXPECT_EQ(resize(&Pool::remove, Ids{"gpuscale://g/g-1"}), Code::kOk);
  clock.runFor(1h);
  EXPECT_THAT(nodes(), IsEmpty());
}

TEST_F(Pools, DecreasingTheTargetNeverTouchesARegisteredNode) {
  start("initialSize: 9");
  resize(&Pool::increase, 1);
  EXPECT_EQ(resize(&Pool::withdraw, 2), Code::kRefused);
  EXPECT_EQ(resize(&Pool::withdraw, 1), Code::kOk);
  clock.runFor(1h);
  EXPECT_EQ(pool().targetSize(), 9);
  EXPECT_THAT(nodes(), AllOf(SizeIs(9), Not(Contains("g-9:4"))));
}

TEST_F(Pools, ARestartKeepsNodesTargetsAndBootTimes) {
  start("initialSize: 2");
  resize(&Pool::remove, Ids{"gpuscale://g/g-0"});
  resize(&Pool::increase, 1);
  clock.runFor(60s);
  start("initialSize: 2");
  EXPECT_THAT(nodes(), ElementsAre("g-1:4"));
  clock.runFor(30s);
  EXPECT_THAT(nodes(), ElementsAre("g-1:4", "g-2:0"));
}

TEST_F(Pools, ALostRecordIsRebuiltAndADamagedOneStopsTheStart) {
  start("initialSize: 2");
  cluster.remove(*record(), kwok::Cluster::Grace::kNone, kwok::ignoreStatus);
  EXPECT_EQ(resize(&Pool::increase, 1), Code::kOk);
  clock.runFor(1h);
  cluster.remove(*record(), kwok::Cluster::Grace::kNone, kwok::ignoreStatus);
  start();
  EXPECT_THAT(record()->data.entries(),
              ElementsAre(Pair("instances", "0-2"), Pair("nextNumber", "3"), Pair("requests", ""),
                          Pair("version", "1")));

  const auto damaged = kube::copyOf(*record());
  damaged->data.set("instances", "2-");
  cluster.update(record(), damaged, kwok::Cluster::Part::kMetadataAndSpec, kwok::ignoreReply);
  EXPECT_THAT(start().message, HasSubstr("kube-system/gpuscale-g is damaged"));
  EXPECT_THAT(nodes(), SizeIs(3));
}

TEST_F(Pools, AForeignNodeKeepsItsNameAndIsNeverTouched) {
  cluster.create(parse<kube::Node>(node("g-0", "cpu: 1")), kwok::ignoreReply);
  start("initialSize: 1");
  resize(&Pool::increase, 1);
  cluster.create(parse<kube::Node>(node("g-2", "cpu: 1")), kwok::ignoreReply);
  clock.runFor(5min);
  EXPECT_THAT(pool().instances().at(1).error, HasSubstr("already exists"));
  EXPECT_EQ(resize(&Pool::remove, Ids{"gpuscale://g/g-0", "gpuscale://g/g-2"}), Code::kOk);
  EXPECT_THAT(nodes(), ElementsAre("g-0:0", "g-1:4", "g-2:0"));
}

TEST(NumberSet, AgreesWithAPlainSet) {
  Random random(1);
  provider::NumberSet ranges;
  std::set<std::int64_t> plain;
  for (std::int64_t next = 0; next < 300; ++next) {
    ranges.append(next);
    plain.insert(next);
    const auto victim = static_cast<std::int64_t>(random.below(2 * (next + 1)));
    ranges.erase(victim);
    plain.erase(victim);
    ranges = provider::NumberSet::parse(ranges.toString(), 1000).value_or(provider::NumberSet());
    ASSERT_THAT(ranges.numbers(), testing::ElementsAreArray(plain));
    ASSERT_EQ(ranges.size(), std::ssize(plain));
  }
  for (const char* text : {"3,1", "2-1", "1-", "x", "0-1000"})
    EXPECT_FALSE(provider::NumberSet::parse(text, 1000)) << text;
}

}  // namespace
}  // namespace gpuscale::test
