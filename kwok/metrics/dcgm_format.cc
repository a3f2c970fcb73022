#include "kwok/metrics/dcgm_format.h"

#include <array>
#include <string>
#include <vector>

#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

namespace gpuscale::kwok {
namespace {

struct Gauge {
  const char* name;
  const char* help;
  std::int64_t Reading::* figure;
  double divisor = 1;
};

constexpr auto kGauges = std::to_array<Gauge>({
    {"DCGM_FI_DEV_GPU_UTIL", "How busy the GPU is, in percent.", &Reading::utilization},
    {"DCGM_FI_DEV_FB_USED", "GPU memory in use, in MiB.", &Reading::usedMib},
    {"DCGM_FI_DEV_FB_FREE", "GPU memory that is free, in MiB.", &Reading::freeMib},
    {"DCGM_FI_PROF_GR_ENGINE_ACTIVE", "How busy the GPU is, from 0 to 1.", &Reading::utilization,
     100},
});

std::vector<prometheus::ClientMetric::Label> labelsOf(const Reading& reading) {
  const Unit& unit = reading.unit;
  const std::string index = std::to_string(unit.card);
  // NVML writes a bus ID with a domain of eight digits, where Linux has four.
  const std::string busId = unit.busId.find(':') == 4 ? "0000" + unit.busId : unit.busId;
  std::vector<prometheus::ClientMetric::Label> labels = {{"gpu", index},
                                                         {"UUID", unit.uuid},
                                                         {"pci_bus_id", busId},
                                                         {"device", "nvidia" + index},
                                                         {"modelName", unit.product}};
  if (!unit.profile.empty()) {
    labels.insert(labels.end(),
                  {{"GPU_I_PROFILE", unit.profile}, {"GPU_I_ID", std::to_string(unit.instanceId)}});
  }
  // dcgm-exporter has renamed Hostname, and dashboards for both spellings are in use.
  labels.insert(labels.end(), {{"Hostname", reading.node},
                               {"hostname", reading.node},
                               {"DCGM_FI_DRIVER_VERSION", unit.driverVersion},
                               {"container", reading.container},
                               {"namespace", reading.pod.ns},
                               {"pod", reading.pod.name}});
  return labels;
}

}  // namespace

void writeDcgmMetrics(std::span<const Reading> readings, std::ostream& out) {
  // The gauges have the same series, so one family is filled again and again.
  std::vector<prometheus::MetricFamily> families(1);
  prometheus::MetricFamily& family = families.front();
  family.type = prometheus::MetricType::Gauge;
  for (const Reading& reading : readings) family.metric.emplace_back().label = labelsOf(reading);
  for (const Gauge& gauge : kGauges) {
    family.name = gauge.name;
    family.help = gauge.help;
    for (std::size_t i = 0; i < readings.size(); ++i) {
      family.metric[i].gauge.value = static_cast<double>(readings[i].*gauge.figure) / gauge.divisor;
    }
    prometheus::TextSerializer().Serialize(out, families);
  }
}

}  // namespace gpuscale::kwok
