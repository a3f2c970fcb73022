// Every format gives the same result, however its file was saved.

#include <filesystem>
#include <map>
#include <regex>

#include "base/document/writer.h"
#include "kwok/api/kubeconfig.h"
#include "test/cli/workspace.h"

namespace gpuscale::test {
namespace {

using Resave = std::function<std::string(const std::string&)>;
using Ways = std::map<std::string, Resave>;

Resave replacing(const std::string& pattern, const std::string& with) {
  return
      [=](const std::string& text) { return std::regex_replace(text, std::regex(pattern), with); };
}

Resave between(const std::string& before, const std::string& after = "") {
  return [=](const std::string& text) { return before + text + after; };
}

/// The samples are ASCII.
Resave asUtf16(bool isBigEndian) {
  return [=](const std::string& text) {
    std::string bytes = isBigEndian ? "\xfe\xff" : "\xff\xfe";
    for (const char c : text) bytes += isBigEndian ? std::string{'\0', c} : std::string{c, '\0'};
    return bytes;
  };
}

Resave rewriting(const std::function<std::string(const Value&)>& write) {
  return [=](const std::string& text) {
    std::string written;
    readDocuments(text, {}, [&](const Document& one) { written += write(one.root); });
    return written;
  };
}

/// Each map gets all of its entries through a merge key.
Value throughMergeKeys(Value value) {
  for (std::size_t i = 0; i < value.items().size(); ++i)
    value.item(i) = throughMergeKeys(value.item(i));
  return value.isMap() ? Value::map({{"<<", value}}) : value;
}

Ways waysOfAnyText() {
  return {{"CRLF", replacing("\n", "\r\n")},
          {"a byte-order mark", between("\ufeff")},
          {"UTF-16LE", asUtf16(false)},
          {"UTF-16BE", asUtf16(true)},
          {"no last line end", replacing("\n$", "")}};
}

Ways waysOfYaml() {
  Ways ways = waysOfAnyText();
  ways["quoted numbers"] = replacing(R"((: )(\d[\d.]*)([,}\n]))", "$1\"$2\"$3");
  ways["empty documents"] = between("---\n# nothing\n---\n", "---\n---\n");
  ways["models in lower case"] = replacing("model: A100-40GB", "model: a100-40gb");
  ways["JSON"] = rewriting(toJson);
  ways["merge keys"] = rewriting([](const Value& root) {
    return "---\n" + replacing("\"<<\"", "<<")(toYaml(throughMergeKeys(root)));
  });
  return ways;
}

Ways waysOfCsv() {
  Ways ways = waysOfAnyText();
  ways["semicolons"] = replacing(",", ";");
  ways["tabs"] = replacing(",", "\t");
  ways["empty rows"] = replacing("\n", "\n\n,,,\n");
  ways["a title"] = between("Tasks of May, by arrival\n\n");
  ways["quoted cells"] = replacing("([^,\n]+)", "\"$1\"");
  return ways;
}

class SavedFiles : public Workspace {
 protected:
  SavedFiles() { std::filesystem::copy(sourceFile("examples"), dir.path()); }

  void expectAlike(const std::string& name, const Ways& ways,
                   const std::function<std::string()>& result) {
    const std::string clean = contentOf(name);
    const std::string expected = result();
    for (const auto& [way, resave] : ways) {
      dir.write(name, resave(clean));
      EXPECT_EQ(result(), expected) << name << " with " << way;
    }
    dir.write(name, clean);
  }

  static auto answerOf(std::vector<std::string> arguments) {
    arguments.insert(arguments.end(), {"-o", "json"});
    return [arguments] {
      const Finished run = gpuscale(arguments);
      EXPECT_EQ(run.status, 0) << run.errors;
      return run.output;
    };
  }
};

TEST_F(SavedFiles, GroupsAndManifests) {
  for (const char* name : {"groups.yaml", "train.yaml", "platform.yaml"}) {
    expectAlike(name, waysOfYaml(),
                answerOf({"estimate", "-g", pathOf("groups.yaml"), "-f", pathOf("train.yaml"), "-f",
                          pathOf("platform.yaml"), "--placements"}));
  }
}

TEST_F(SavedFiles, Scenarios) {
  expectAlike("scenario.yaml", waysOfYaml(), answerOf({"simulate", pathOf("scenario.yaml")}));
}

TEST_F(SavedFiles, Dumps) {
  expectAlike("dump.yaml", waysOfYaml(), answerOf({"utilization", "-f", pathOf("dump.yaml")}));
}

TEST_F(SavedFiles, Traces) {
  dir.write("tasks.csv",
            "name,cpu_milli,memory_mib,num_gpu,creation_time,deletion_time,scheduled_time\n"
            "a,8000,4096,8,0,3600,5\nb,500,512,0,70,900,\nc,4000,1024,2,80,7000,90\n");
  const std::string path = dir.write("trace.yaml",
                                     "apiVersion: gpuscale/v1\nkind: Scenario\nnodeGroups: "
                                     "groups.yaml\nsteps: [{trace: tasks.csv, format: openb}]\n");
  expectAlike("tasks.csv", waysOfCsv(), answerOf({"simulate", path}));
}

TEST_F(SavedFiles, Kubeconfigs) {
  const std::string path = dir.write("config", R"(current-context: c
contexts: [{name: c, context: {cluster: k, user: u}}]
clusters: [{name: k, cluster: {server: "https://127.0.0.1:1", certificate-authority-data: cGVt}}]
users: [{name: u, user: {token: 12345}}]
)");
  expectAlike("config", waysOfYaml(), [&] {
    const kwok::ApiConfig config = kwok::readKubeconfig(path);
    return config.server + ' ' + config.certificateAuthority + ' ' + config.identity.token;
  });
  EXPECT_EQ(kwok::readKubeconfig(path).identity.token, "12345");
}

TEST_F(SavedFiles, AnUnrenderedTemplateIsRefusedEvenWhereItIsValidYaml) {
  for (const auto& [name, gpus] : {std::pair("'a-{{ .Name }}'", "1"), {"a", "'{{ .Gpus }}'"}}) {
    const Finished run = gpuscale({"estimate", "-g", pathOf("groups.yaml"), "-f", "-"},
                                  pod(name, std::string("nvidia.com/gpu: ") + gpus));
    EXPECT_EQ(run.status, 2);
    EXPECT_THAT(run.errors, HasSubstr("`helm template`"));
  }
}

}  // namespace
}  // namespace gpuscale::test
