#include "provider/grpc/options.h"

#include <algorithm>

namespace gpuscale::provider {
namespace {

using namespace std::chrono_literals;
using std::chrono::nanoseconds;

/// One duration in its two wire forms. The pointers are null for a form that was not sent.
nanoseconds sentOr(const google::protobuf::Duration* current, const wire::KubernetesDuration* old,
                   nanoseconds fallback) {
  if (current == nullptr) return old != nullptr ? nanoseconds(old->duration()) : fallback;
  const std::int64_t seconds =
      std::clamp<std::int64_t>(current->seconds(), 0, kLongestDuration / 1s - 3);
  return std::chrono::seconds(seconds) + nanoseconds(current->nanos());
}

void write(const std::optional<Duration>& override, nanoseconds sent,
           google::protobuf::Duration& current, wire::KubernetesDuration& old) {
  const nanoseconds duration = override ? nanoseconds(*override) : sent;
  current.set_seconds(duration / 1s);
  current.set_nanos(static_cast<std::int32_t>((duration % 1s).count()));
  old.set_duration(duration.count());
}

template <typename T>
const T* ifSent(bool sent, const T& field) {
  return sent ? &field : nullptr;
}

}  // namespace

wire::NodeGroupAutoscalingOptions completeOptions(
    const AutoscalingOverrides& overrides,
    const wire::NodeGroupAutoscalingOptionsRequest& request) {
  constexpr double kThreshold = 0.5;
  const wire::NodeGroupAutoscalingOptions& sent = request.defaults();
  wire::NodeGroupAutoscalingOptions out;
  out.set_scaledownutilizationthreshold(overrides.scaleDownUtilizationThreshold.value_or(
      request.has_defaults() ? sent.scaledownutilizationthreshold() : kThreshold));
  out.set_scaledowngpuutilizationthreshold(overrides.scaleDownGpuUtilizationThreshold.value_or(
      request.has_defaults() ? sent.scaledowngpuutilizationthreshold() : kThreshold));
  out.set_zeroormaxnodescaling(
      overrides.zeroOrMaxNodeScaling.value_or(sent.zeroormaxnodescaling()));
  out.set_ignoredaemonsetsutilization(
      overrides.ignoreDaemonSetsUtilization.value_or(sent.ignoredaemonsetsutilization()));
  write(overrides.scaleDownUnneededTime,
        sentOr(ifSent(sent.has_scaledownunneededduration(), sent.scaledownunneededduration()),
               ifSent(sent.has_scaledownunneededtime(), sent.scaledownunneededtime()), 10min),
        *out.mutable_scaledownunneededduration(), *out.mutable_scaledownunneededtime());
  write(overrides.scaleDownUnreadyTime,
        sentOr(ifSent(sent.has_scaledownunreadyduration(), sent.scaledownunreadyduration()),
               ifSent(sent.has_scaledownunreadytime(), sent.scaledownunreadytime()), 20min),
        *out.mutable_scaledownunreadyduration(), *out.mutable_scaledownunreadytime());
  write(overrides.maxNodeProvisionTime,
        sentOr(ifSent(sent.has_maxnodeprovisionduration(), sent.maxnodeprovisionduration()),
               ifSent(sent.has_maxnodeprovisiontime(), sent.maxnodeprovisiontime()), 15min),
        *out.mutable_maxnodeprovisionduration(), *out.mutable_maxnodeprovisiontime());
  return out;
}

}  // namespace gpuscale::provider
