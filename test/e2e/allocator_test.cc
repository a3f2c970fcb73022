// The allocator against the real kube-scheduler, on seeded random nodes and claims.
//
// GPUSCALE_ALLOCATOR_NODES sets the number of nodes. Each gets two pods, one after the other, so
// the second meets what the real scheduler gave the first.

#include <cstdlib>
#include <iostream>

#include <fmt/format.h>

#include "base/document/writer.h"
#include "estimator/devices/device_book.h"
#include "estimator/filters.h"
#include "kube/codec/codec.h"
#include "kwok/api/rest_client.h"
#include "test/support/control_plane.h"
#include "test/support/manifests.h"
#include "test/support/random_devices.h"

namespace gpuscale::test {
namespace {

using kube::Kind;

constexpr std::uint32_t kPadding = 7;

/// For the nth device of a request, kube-scheduler 1.34 also checks the capacity of the nth device
/// of the slice, by mistake. So each slice starts with large devices that no class selects.
void pad(kube::ResourceSlice& slice) {
  const auto content = kube::copyOf(*slice.content);
  for (std::uint32_t i = 0; i < kPadding; ++i) {
    content->devices.insert(
        content->devices.begin(),
        {fmt::format("padding-{}", i), {}, {{"memory", {kube::Quantity(1000)}}}});
  }
  slice.content = content;
}

/// For a later subrequest that asks for all devices, it applies the selectors of the one before. So
/// such a subrequest asks for one.
void avoidLaterAll(RandomPod& made) {
  for (const auto& claim : made.claims) {
    const auto spec = kube::copyOf(*claim->spec);
    for (kube::DeviceRequest& request : spec->requests) {
      if (request.alternatives.size() > 1)
        request.alternatives[1].count = request.alternatives[1].count.value_or(1);
    }
    claim->spec = spec;
  }
}

/// `spec` with only the alternatives that `grants` chose, each held to the devices that it got.
kube::ClaimSpecPtr narrowed(const kube::ClaimSpec& spec, const estimator::Grants& grants,
                            const estimator::ClaimNeed& need) {
  const auto made = kube::copyOf(spec);
  for (kube::DeviceRequest& request : made->requests) {
    std::vector<std::uint32_t> ids;
    std::string chosen;
    for (const estimator::Grant& grant : grants) {
      if (grant.need != &need || grant.request->name != request.name) continue;
      ids.push_back(grant.device - kPadding);
      chosen = grant.alternative->name;
    }
    for (kube::DeviceAlternative& alternative : request.alternatives) {
      const std::string test =
          fmt::format("device.attributes['{}'].id in [{}]", kRandomDriver, fmt::join(ids, ", "));
      alternative.selectors.insert(alternative.selectors.begin(),
                                   {alternative.name == chosen ? test : "false"});
    }
  }
  return made;
}

/// The rule of the API that the scheduler's own allocation breaks, or "".
std::string ruleBrokenBy(const kube::ResourceClaim& claim, const kube::ResourceSlice& slice) {
  if (!claim.allocation) return "";
  const std::vector<kube::AllocatedDevice>& results = claim.allocation->devices;
  std::set<std::pair<std::string, std::string>> seen;
  for (const kube::AllocatedDevice& result : results) {
    if (!seen.emplace(result.request, result.device).second)
      return "it gave one request the same shareable device twice";
  }
  for (const kube::DeviceConstraint& constraint : claim.spec->constraints) {
    std::set<kube::Attribute> values;
    for (const kube::AllocatedDevice& result : results) {
      const bool isCovered = constraint.requests.empty() ||
                             (result.request + '/').starts_with(constraint.requests[0] + '/');
      if (!constraint.wantsDistinct || !isCovered) continue;
      const auto device =
          std::ranges::find(slice.content->devices, result.device, &kube::Device::name);
      if (!values.insert(*device->findAttribute(kRandomDriver, constraint.attribute)).second)
        return "it broke distinctAttribute";
    }
  }
  return "";
}

class LiveAllocator : public Live {
 protected:
  struct Case {
    std::shared_ptr<kube::ResourceSlice> slice;
    RandomPod pod;
    bool fitsForUs = false;
    RandomPod witness;  ///< If it fits for us: the same pod, held to the devices that we found.
  };

  void post(const kube::Object& object) {
    plane().request("POST", kwok::RestClient::pathOf(object.kind, {object.meta.ns, ""}),
                    toCompactJson(kube::encode(object)));
  }

  void remove(const kube::Object& object) {
    plane().request("DELETE", kwok::RestClient::pathOf(object.kind, object.key()));
  }

  /// By name, whether the scheduler bound each. It deletes those that it did not.
  std::map<std::string, bool> schedule(const std::vector<const RandomPod*>& pods) {
    for (const RandomPod* one : pods) {
      for (const auto& claim : one->claims) post(*claim);
    }
    for (const RandomPod* one : pods) post(*one->pod);
    std::map<std::string, bool> isBound;
    EXPECT_TRUE(eventually([&] {
      for (const kube::PodPtr& pod : plane().list<kube::Pod>(Kind::kPod)) {
        if (kube::findCondition(pod->conditions, "PodScheduled") == nullptr) return false;
        isBound[pod->meta.name] = pod->isBound();
      }
      return true;
    }));
    for (const RandomPod* one : pods) {
      if (!isBound[one->pod->meta.name]) remove(*one->pod);
    }
    return isBound;
  }

  /// Gives our answers, for the cluster as the API server has it.
  void predict(std::vector<Case>& cases) {
    estimator::Snapshot snapshot;
    for (const kube::NodePtr& node : plane().list<kube::Node>(Kind::kNode))
      snapshot.updateNode(nullptr, node);
    for (const Kind kind : kube::kDeviceKinds) {
      for (const kube::ObjectPtr& object : plane().list<kube::Object>(kind))
        snapshot.updateDevices(nullptr, object);
    }
    for (Case& one : cases) {
      for (const auto& claim : one.pod.claims) snapshot.updateDevices(nullptr, claim);
      const estimator::ShapePtr shape = snapshot.shapeOf(*one.pod.pod);
      estimator::Room room = snapshot[snapshot.find(one.slice->nodeName).value_or(0)].room;
      one.fitsForUs = room.fits(*shape);
      if (one.fitsForUs) one.witness = witnessOf(one.pod, *shape, room.take(*shape, 1));
    }
  }

  static RandomPod witnessOf(const RandomPod& original, const estimator::Shape& shape,
                             const estimator::Grants& grants) {
    RandomPod witness{kube::copyOf(*original.pod)};
    witness.pod->meta.name += "-witness";
    const auto spec = kube::copyOf(*original.pod->spec);
    for (std::size_t i = 0; i < original.claims.size(); ++i) {
      const auto claim = witness.claims.emplace_back(kube::copyOf(*original.claims[i]));
      spec->claims[i].source = claim->meta.name += "-witness";
      claim->spec = narrowed(*claim->spec, grants, shape.claims.at(i));
    }
    witness.pod->spec = spec;
    return witness;
  }

  void playRound(std::vector<Case>& cases) {
    predict(cases);
    std::vector<const RandomPod*> pods;
    pods.reserve(cases.size());
    for (const Case& one : cases) pods.push_back(&one.pod);
    std::map<std::string, bool> isBound = schedule(pods);

    std::vector<const RandomPod*> witnesses;
    for (const Case& one : cases) {
      if (one.fitsForUs && !isBound[one.pod.pod->meta.name]) witnesses.push_back(&one.witness);
    }
    isBound.merge(schedule(witnesses));
    std::map<std::string, std::vector<kube::ClaimPtr>> claims;
    for (const kube::ClaimPtr& claim : plane().list<kube::ResourceClaim>(Kind::kResourceClaim)) {
      for (const kube::Consumer& pod : claim->reservedFor) claims[pod.name].push_back(claim);
    }
    for (const Case& one : cases) judge(one, isBound, claims[one.pod.pod->meta.name]);
  }

  /// A difference passes only with a proof that the scheduler is at fault.
  void judge(const Case& one, std::map<std::string, bool>& isBound,
             const std::vector<kube::ClaimPtr>& allocated) {
    const std::string& name = one.pod.pod->meta.name;
    std::string outcome;
    if (one.fitsForUs == isBound[name]) {
      outcome = one.fitsForUs ? "both: fits" : "both: does not fit";
    } else if (one.fitsForUs && isBound[one.witness.pod->meta.name]) {
      outcome = "the scheduler missed an allocation that it accepts when it is named";
    }
    std::vector<kube::ObjectPtr> objects = {one.slice, one.pod.pod};
    objects.insert(objects.end(), one.pod.claims.begin(), one.pod.claims.end());
    for (const kube::ClaimPtr& claim : allocated) {
      // A claim that it shares with an earlier pod was not allocated for it.
      if (outcome.empty() && claim->meta.name.starts_with(name + '-'))
        outcome = ruleBrokenBy(*claim, *one.slice);
    }
    EXPECT_NE(outcome, "") << name << (one.fitsForUs ? " fits" : " does not fit")
                           << " for us alone:\n"
                           << toCompactJson(kube::encodeList(objects));
    ++outcomes[outcome];
  }

  std::map<std::string, int> outcomes;
};

TEST_F(LiveAllocator, AgreesWithTheSchedulerOnWhatFits) {
  const char* wanted = std::getenv("GPUSCALE_ALLOCATOR_NODES");
  std::vector<Case> cases(wanted != nullptr ? std::stoi(wanted) : 40);
  plane().request("PATCH", "/api/v1/namespaces/default",
                  R"({"metadata": {"labels": {"resource.kubernetes.io/admin-access": "true"}}})",
                  "Content-Type: application/merge-patch+json");
  for (const auto& deviceClass : randomClasses()) post(*deviceClass);
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const std::string name = fmt::format("node-{}", i);
    Random random(i, "slice");
    cases[i].slice = randomSlice(name, random);
    pad(*cases[i].slice);
    plane().create(
        node(name, "pods: 9", {.metadata = "labels: {kubernetes.io/hostname: " + name + "}"}));
    post(*cases[i].slice);
  }
  for (const char* round : {"first", "second"}) {
    std::set<std::string> allocated;
    for (const auto& claim : plane().list<kube::ResourceClaim>(Kind::kResourceClaim)) {
      if (claim->allocation) allocated.insert(claim->meta.name);
    }
    for (std::size_t i = 0; i < cases.size(); ++i) {
      Random random(i, round);
      const std::string earlier = fmt::format("first-{}-1", i);
      cases[i].pod = randomPod(fmt::format("{}-{}", round, i), *cases[i].slice,
                               allocated.contains(earlier) ? earlier : "", random);
      avoidLaterAll(cases[i].pod);
    }
    playRound(cases);
  }
  for (const auto& [outcome, count] : outcomes) std::cout << count << '\t' << outcome << '\n';
  EXPECT_GT(outcomes["both: fits"], cases.size() / 2);
  EXPECT_GT(outcomes["both: does not fit"], cases.size() / 2);
}

}  // namespace
}  // namespace gpuscale::test
