// schemas/, held to the readers and tried with Debian's python3-jsonschema.

#include <set>

#include <fmt/format.h>

#include "base/document/reader.h"
#include "base/document/text_file.h"
#include "base/text.h"
#include "provider/groups/reader.h"
#include "simulator/scenario/scenario.h"
#include "simulator/study/plan.h"
#include "test/support/manifests.h"
#include "test/support/terminal.h"

namespace gpuscale::test {
namespace {

constexpr const char* kGroupsSchema = "node-groups.schema.json";
constexpr const char* kScenarioSchema = "scenario.schema.json";

// These make a whole file from the inside of one of its maps.
std::string groupsWith(const std::string& keys) {
  return "{apiVersion: gpuscale/v1, kind: NodeGroups, " + keys + "}";
}
std::string groupWith(const std::string& keys) {
  return groupsWith("nodeGroups: [{name: a, maxSize: 1, resources: {cpu: 1, memory: 1Gi}, " + keys +
                    "}]");
}
std::string cardsWith(const std::string& keys) {
  return groupWith("gpu: {model: A100-40GB, count: 1, " + keys + "}");
}
std::string scenarioWith(const std::string& keys) {
  return "{apiVersion: gpuscale/v1, kind: Scenario, nodeGroups: [], duration: 1h, " + keys + "}";
}
std::string stepWith(const std::string& keys) {
  return scenarioWith("steps: [{" + keys + "}]");
}

class Schemas : public testing::Test {
 protected:
  Schemas() {
    terminal_.link("schemas");
    terminal_.files().write("job.yaml", workload("Job", "job", 1, "cpu: 1"));
    terminal_.files().write("tasks.csv", "at,for,cores\n0,60,1\n");
  }

  static bool isScenario(const std::string& text) {
    return text.find("kind: Scenario") != std::string::npos;
  }

  /// What the validator has against the file.
  [[nodiscard]] std::string validate(const std::string& text) const {
    const Finished run = terminal_.run(
        fmt::format("/usr/bin/python3 -c 'import json, sys, yaml; "
                    "json.dump(yaml.safe_load(sys.stdin), sys.stdout)' | /usr/bin/python3 -m "
                    R"(jsonschema --base-uri "file://$PWD/schemas/" schemas/{})",
                    isScenario(text) ? kScenarioSchema : kGroupsSchema),
        text);
    EXPECT_THAT(run.errors, Not(HasSubstr("Traceback")));
    return run.status == 0 ? "no error" : run.errors;
  }

  /// What gpuscale has against it.
  std::string read(const std::string& text) {
    const std::string path = terminal_.files().write("file.yaml", text);
    return errorOf([&] {
      Warnings warnings;
      if (!isScenario(text)) return static_cast<void>(provider::readNodeGroups(path, warnings));
      simulator::planSweep(std::make_shared<Document>(readDocumentFile(path, &warnings)), {});
      simulator::readScenario(path, {}, warnings);
    });
  }

  /// What the reader says that it takes in place of the "zzzzzzzz" of the file.
  std::set<std::string> choicesFor(const std::string& text) {
    const std::string error = read(text);
    const std::string before = "expected one of: ";
    const std::size_t start = error.find(before);
    if (start == std::string::npos) return {error};
    const std::vector<std::string> choices = split(error.substr(start + before.size()), ',');
    return {choices.begin(), choices.end()};
  }

 private:
  Terminal terminal_;
};

/// The keys of each closed map and the values of each enum in a schema, by their place in it.
void collectChoices(const Value& schema, const std::string& place,
                    std::map<std::string, std::set<std::string>>& choices) {
  if (at(schema, "additionalProperties") == "false") {
    const std::vector<std::string>& keys = schema.find("properties")->keys();
    choices[place] = {keys.begin(), keys.end()};
  }
  if (const Value* values = schema.find("enum")) {
    for (const Value& value : values->items()) choices[place].insert(value.text());
  }
  for (const char* part : {"definitions", "properties"}) {
    const Value* below = schema.find(part);
    for (std::size_t i = 0; below != nullptr && i < below->keys().size(); ++i)
      collectChoices(below->items()[i], place + '.' + below->keys()[i], choices);
  }
}

TEST_F(Schemas, HaveTheKeysAndChoicesThatTheReadersTake) {
  const std::string value = "zzzzzzzz";
  const std::string key = value + ": 1";
  const std::map<std::string, std::string> probes = {
      {"groups", groupsWith(key)},
      {"groups.group", groupWith(key)},
      {"groups.taint", groupWith("taints: [{" + key + "}]")},
      {"groups.taint.effect", groupWith("taints: [{key: a, effect: " + value + "}]")},
      {"groups.templateObject.kind", groupWith("template: [{kind: " + value + "}]")},
      {"groups.gpu", cardsWith(key)},
      {"groups.gpu.model", groupWith("gpu: {count: 1, model: " + value + "}")},
      {"groups.gpu.expose", cardsWith("expose: " + value)},
      {"groups.mig", cardsWith("mig: {" + key + "}")},
      {"groups.mig.strategy", cardsWith("mig: {strategy: " + value + "}")},
      {"groups.boot", groupWith("boot: {" + key + "}")},
      {"groups.autoscaling", groupWith("autoscaling: {" + key + "}")},
      {"groups.fault", groupWith("faults: [{" + key + "}]")},
      {"groups.fault.kind", groupWith("faults: [{kind: " + value + "}]")},
      {"scenario", scenarioWith(key)},
      {"scenario.autoscaler", scenarioWith("autoscaler: {" + key + "}")},
      {"scenario.policy", scenarioWith("autoscaler: {policy: " + value + "}")},
      {"scenario.sweep", scenarioWith("sweep: {" + key + "}")},
      {"scenario.apply", stepWith("apply: job.yaml, " + key)},
      {"scenario.runTimes", stepWith("apply: job.yaml, runFor: {" + key + "}")},
      {"scenario.arrivals", stepWith("apply: job.yaml, arrivals: {" + key + "}")},
      {"scenario.daily", stepWith("apply: job.yaml, arrivals: {perHour: 1, daily: {" + key + "}}")},
      {"scenario.scale", stepWith("scale: deployment/a, " + key)},
      {"scenario.delete", stepWith("delete: job.yaml, " + key)},
      {"scenario.trace", stepWith("trace: tasks.csv, " + key)},
      {"scenario.trace.format", stepWith("trace: tasks.csv, format: " + value)},
      {"scenario.columns", stepWith("trace: tasks.csv, columns: {" + key + "}")},
      {"scenario.column",
       stepWith("trace: tasks.csv, columns: {runFor: for, arrival: {" + key + "}}")}};

  std::map<std::string, std::set<std::string>> choices;
  for (const auto& [place, file] :
       {std::pair("groups", kGroupsSchema), {"scenario", kScenarioSchema}})
    collectChoices(readDocumentFile(sourceFile("schemas/") + file, nullptr).root, place, choices);
  EXPECT_EQ(choices.size(), probes.size());
  for (const auto& [place, probe] : probes) EXPECT_EQ(choices[place], choicesFor(probe)) << place;
}

TEST_F(Schemas, PassEveryFileOfTheirKindsInTheSource) {
  int count = 0;
  for (const char* folder : {"examples", "bench", "test/parity"}) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(sourceFile(folder))) {
      if (entry.path().extension() != ".yaml") continue;
      const std::string text = readTextFile(entry.path());
      if (text.find("apiVersion: gpuscale/v1") == std::string::npos) continue;
      EXPECT_EQ(validate(text), "no error") << entry.path();
      ++count;
    }
  }
  EXPECT_GT(count, 40);
}

TEST_F(Schemas, PassWhatImportPrints) {
  for (const auto& entry : std::filesystem::directory_iterator(sourceFile("examples/import")))
    EXPECT_EQ(validate(gpuscale({"import", entry.path()}).output), "no error") << entry.path();
}

TEST_F(Schemas, PassTheFormsThatNoExampleHas) {
  for (const std::string& text :
       {groupWith("boot: {delay: 0, gpuDelay: 1.5h}, labels: {n: 1}, reserved: {cpu: 0.5}"),
        groupWith("gpu: {product: Foo, memory: 24Gi, count: 2}, zones: [a, 1]"),
        groupWith("zones: {a: {rack: r1}, b: {}}"),
        groupWith("faults: [{kind: rpcError, rpcs: [Nodes, NodeGroupGetOptions]}]"),
        scenarioWith("autoscaler: {version: 1.35}, cluster: job.yaml"),
        stepWith("apply: [job.yaml], runFor: {min: 1m, max: 1d}"),
        stepWith("trace: tasks.csv, columns: {arrival: at, runFor: {column: for, unit: 1m}, "
                 "cpu: cores}")}) {
    EXPECT_EQ(read(text), "no error");
    EXPECT_EQ(validate(text), "no error");
  }
}

TEST_F(Schemas, RefuseWhatTheReadersRefuse) {
  for (const std::string& text :
       {groupsWith("kwokTaint: true"), groupsWith("nodeGroups: [{name: a, maxSize: 1}]"),
        groupsWith("nodeGroups: [{name: A_, maxSize: 1, resources: {cpu: 1, memory: 1Gi}}]"),
        groupWith("maxsize: 1"), groupWith("minSize: -1"), groupWith("reserved: {memory: 512MB}"),
        groupWith("boot: {delay: 90}"), groupWith("gpu: {product: Foo, count: 1}"),
        groupWith("faults: [{kind: quota, probability: 2}]"),
        groupWith("faults: [{kind: rpcError, rpcs: [Refresh]}]"), cardsWith("timeSlices: 0"),
        scenarioWith("sweep: {seeds: []}"), stepWith("at: 1m"),
        stepWith("apply: job.yaml, delete: job.yaml"), stepWith("apply: job.yaml, at: soon"),
        stepWith("apply: job.yaml, runFor: {mean: 1m, max: 1h}"), stepWith("scale: deployment/a"),
        std::string("{apiVersion: gpuscale/v1, kind: Scenario, nodeGroups: [{name: a}]}")}) {
    EXPECT_NE(read(text), "no error") << text;
    EXPECT_NE(validate(text), "no error") << text;
  }
}

}  // namespace
}  // namespace gpuscale::test
