#include <algorithm>

#include <fmt/format.h>

#include "advisor/check/traps.h"
#include "gpu/accelerators.h"
#include "provider/groups/template_reader.h"

namespace gpuscale::advisor {
namespace {

using provider::NodeGroup;

/// Why the autoscaler holds such a node to be unready for good, or "".
std::string whyNeverReady(const Setup& setup, const kube::Node& node) {
  const std::string& label = setup.groups->gpuLabel;
  if (!node.meta.labels.contains(label)) return "";
  const std::optional<std::string_view> resource = gpu::autoscalerGpuIn(node.allocatable);
  if (resource && setup.settings.knowsGpu(*resource)) return "";
  return fmt::format(
      "a node with the label {} counts as unready until it has a GPU resource that "
      "cluster-autoscaler {} knows, {}",
      label, setup.autoscalerVersion.toString(),
      resource ? fmt::format("and {} is not one", *resource)
               : "and this one has none; DRA devices and nvidia.com/mig-* do not count");
}

void checkGpuLabel(const Setup& setup, const kube::Node& node, const std::string& subject,
                   Findings& findings) {
  const std::string cause = whyNeverReady(setup, node);
  if (cause.empty()) return;
  findings.trap(
      "GpuLabelWithoutGpu", subject, cause,
      gpu::autoscalerGpuIn(node.allocatable)
          ? "use a later autoscaler, or offer the cards with `expose: dra`"
          : "take the label off, or make gpuLabel one that only nodes with such a GPU have");
}

void checkBootTime(const Setup& setup, const NodeGroup& group, Findings& findings) {
  const provider::Boot& boot = group.boot;
  const bool startsLate = setup.groups->isSeenToStart(group);
  const Duration untilReady = boot.delay + (startsLate ? boot.gpuDelay : Duration());
  const Duration provisionTime = setup.settings.provisionTimeOf(group);
  const Duration startupTime = setup.settings.health.maxStartupTime;
  if (untilReady > provisionTime) {
    findings.trap("BootTooSlow", subjectOf(group),
                  fmt::format("a node takes {} to be ready, and the autoscaler gives up after {}",
                              formatDuration(untilReady), formatDuration(provisionTime)),
                  group.autoscaling.maxNodeProvisionTime
                      ? "raise the group's autoscaling.maxNodeProvisionTime"
                      : "raise --max-node-provision-time");
  } else if (startsLate && boot.gpuDelay > startupTime) {
    findings.trap(
        "BootTooSlow", subjectOf(group),
        fmt::format("a node's devices take {} to appear, and after {} it counts as unready "
                    "and no longer as on its way",
                    formatDuration(boot.gpuDelay), formatDuration(startupTime)),
        "raise --max-node-startup-time, which is there from 1.35");
  }
}

void checkLateDevices(const Setup& setup, const NodeGroup& group, Findings& findings) {
  if (setup.groups->isSeenToStart(group)) {
    if (setup.autoscalerVersion.minor < 35 || group.autoscaling == provider::AutoscalingOverrides())
      return;
    findings.trap(
        "OptionsZeroStartupTime", subjectOf(group),
        "with any `autoscaling` option, --max-node-startup-time is 0 for the group, as the "
        "protocol can't carry it; a node that waits for its devices counts as unready, "
        "and another may be bought",
        "remove `autoscaling` from the group, and give those settings as flags");
    return;
  }
  const kube::ResourceList& offered = group.hardware.allocatable;
  const auto late = std::ranges::find_if(offered, [](const auto& entry) {
    return kube::isExtendedResource(entry.first) && !entry.second.isZero();
  });
  if (late == offered.end() || group.boot.gpuDelay == Duration()) return;
  findings.trap("LateResourcesUnseen", subjectOf(group),
                fmt::format("for {} a new node is Ready without {}, which the autoscaler does not "
                            "wait for, so it buys more nodes for the same pods",
                            formatDuration(group.boot.gpuDelay), late->first),
                "move boot.gpuDelay into boot.delay; on real nodes, keep a startup taint until the "
                "device plugin runs");
}

void checkLastingTaints(const NodeGroup& group, Findings& findings) {
  for (const kube::Taint& taint : group.hardware.taints) {
    if (!provider::isStartupOrStatusTaint(taint)) continue;
    findings.trap("StartupTaintStays", subjectOf(group),
                  fmt::format("the autoscaler takes the taint {} for a passing one, and buys nodes "
                              "as if it were not there, but nothing removes it",
                              taint.key),
                  "take it out of `taints`; boot.gpuDelay stands for a slow start");
  }
}

/// A client takes replies of 4 MiB, and one of them lists all instances of a group.
void checkReplySize(const NodeGroup& group, Findings& findings) {
  constexpr std::int64_t kLargestReply = std::int64_t{4} << 20U;
  constexpr std::int64_t kBytesBesideId = 8;
  const std::int64_t most =
      kLargestReply / (std::ssize(group.providerId(group.maxSize)) + kBytesBesideId);
  if (group.maxSize <= most) return;
  findings.add(
      group.initialSize > most ? Severity::kTrap : Severity::kNote, "GroupTooLarge",
      subjectOf(group),
      fmt::format("beyond about {} nodes, the list of the group's instances passes the 4 MiB "
                  "that the autoscaler takes in a reply",
                  most),
      "lower maxSize, and add more groups of the kind");
}

}  // namespace

void checkReadiness(const Setup& setup, Findings& findings) {
  for (const NodeGroup& group : setup.groups->groups) {
    checkGpuLabel(setup, group.hardware, subjectOf(group), findings);
    checkBootTime(setup, group, findings);
    checkLateDevices(setup, group, findings);
    checkLastingTaints(group, findings);
    checkReplySize(group, findings);
  }
  for (const auto& object : setup.objects) {
    if (object->kind != kube::Kind::kNode) continue;
    const kube::NodePtr node = kube::as<kube::Node>(object);
    // A group's node may only be waiting for its GPUs.
    if (node->isReady() && setup.groups->claimantOf(*node) == nullptr)
      checkGpuLabel(setup, *node, subjectOf(kube::idOf(*node)), findings);
  }
}

}  // namespace gpuscale::advisor
