#include "test/scheduler/stage.h"

#include "base/document/reader.h"
#include "scheduler/config/config.h"

namespace gpuscale::test {
namespace {

scheduler::Profiles withDefault(const std::string& config) {
  Warnings warnings;
  scheduler::Profiles profiles;
  profiles.set(scheduler::kDefaultSchedulerName, profileOf(config, warnings));
  return profiles;
}

}  // namespace

std::string volcanoConfig(const std::string& plugins, const std::string& actions) {
  return "actions: '" + actions +
         "'\ntiers:\n- plugins: [{name: priority}, {name: gang}, {name: predicates}]\n- plugins: "
         "[" +
         plugins + "]\n";
}

std::string kubeConfig(const std::string& plugin, const std::string& args) {
  return "kind: KubeSchedulerConfiguration\nprofiles:\n"
         "- plugins: {score: {disabled: [{name: '*'}], enabled: [{name: " +
         plugin + "}]}}\n  pluginConfig: [{name: " + plugin + ", args: {" + args + "}}]\n";
}

scheduler::Profile profileOf(const std::string& config, Warnings& warnings) {
  const Document document = readDocument(config, {.source = "conf", .warnings = &warnings});
  return scheduler::decodeProfile(Field(document), scheduler::kDefaultSchedulerName, warnings);
}

Stage::Stage(const std::string& config) : scheduler_(Random(1), withDefault(config)) {}

Stage::Lines Stage::apply(const std::string& yaml) {
  return apply(objectsOf(yaml));
}

Stage::Lines Stage::apply(const kube::Manifests& objects) {
  for (const auto& object : objects) {
    object->meta.created = now_ += 1s;
    if (object->kind == kube::Kind::kPod) {
      replace(object->meta.name, kube::as<kube::Pod>(object));
    } else {
      scheduler_.update(nullptr, object);
    }
  }
  return settle();
}

Stage::Lines Stage::finish(const std::string& name) {
  const auto pod = kube::copyOf(*pods_.at(name));
  pod->phase = kube::Phase::kSucceeded;
  replace(name, pod);
  replace(name, nullptr);
  return settle();
}

Stage::Lines Stage::settle() {
  Lines lines;
  for (auto round = scheduler_.schedule(); !round.empty(); round = scheduler_.schedule()) {
    for (const scheduler::Decision& decision : round) {
      for (const kube::PodPtr& victim : decision.victims) {
        lines.push_back('-' + victim->meta.name);
        replace(victim->meta.name, nullptr);
      }
      const auto pod = kube::copyOf(*decision.pod);
      pod->nodeName = decision.node;
      pod->meta.annotations = decision.annotations.value_or(pod->meta.annotations);
      if (!pod->isBound()) pod->conditions = {{"PodScheduled", "False", "Unschedulable"}};
      lines.push_back(pod->meta.name + '@' + decision.node);
      replace(pod->meta.name, pod);
    }
  }
  return lines;
}

void Stage::replace(const std::string& name, const kube::PodPtr& pod) {
  scheduler_.update(std::exchange(pods_[name], pod), pod);
  if (!pod) pods_.erase(name);
}

}  // namespace gpuscale::test
