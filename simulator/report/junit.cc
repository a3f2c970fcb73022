#include <algorithm>
#include <sstream>

#include <pugixml.hpp>

#include "base/text.h"
#include "simulator/report/report.h"

namespace gpuscale::simulator {
namespace {

class JunitFile {
 public:
  JunitFile() : root_(document_.append_child("testsuites")) { set(root_, "name", "gpuscale"); }

  /// CI servers take a suite with no case for a fault, so a run with no expectation gets one.
  void addSuite(const std::string& name, std::vector<Outcome> outcomes) {
    if (outcomes.empty()) outcomes.push_back({"the scenario runs"});
    const pugi::xml_node suite = root_.append_child("testsuite");
    set(suite, "name", name);
    count(outcomes, suite);
    for (const Outcome& outcome : outcomes) addCase(name, outcome, suite);
    all_.insert(all_.end(), outcomes.begin(), outcomes.end());
  }

  std::string finish() {
    count(all_, root_);
    std::ostringstream out;
    document_.save(out, "  ");
    return out.str();
  }

 private:
  /// XML has no way to write most control characters.
  static void set(pugi::xml_node node, const char* name, const std::string& value) {
    node.append_attribute(name) = printable(value).c_str();
  }

  static void count(std::span<const Outcome> outcomes, pugi::xml_node node) {
    node.append_attribute("tests") = outcomes.size();
    node.append_attribute("failures") =
        std::ranges::count(outcomes, Verdict::kFailed, &Outcome::verdict);
    node.append_attribute("errors") =
        std::ranges::count(outcomes, Verdict::kError, &Outcome::verdict);
  }

  static void addCase(const std::string& suiteName, const Outcome& outcome, pugi::xml_node suite) {
    pugi::xml_node test = suite.append_child("testcase");
    set(test, "classname", suiteName);
    set(test, "name", outcome.expression);
    if (outcome.verdict == Verdict::kPassed) return;
    const pugi::xml_node problem =
        test.append_child(outcome.verdict == Verdict::kFailed ? "failure" : "error");
    set(problem, "message", outcome.evidence());
    problem.text() = (printable(outcome.expression) + '\n' + printable(outcome.evidence())).c_str();
  }

  pugi::xml_document document_;
  pugi::xml_node root_;
  std::vector<Outcome> all_;
};

}  // namespace

std::string toJunit(const Result& result) {
  JunitFile file;
  file.addSuite(result.scenario, result.expectations);
  return file.finish();
}

std::string toJunit(const Study& study) {
  JunitFile file;
  for (const Run& run : study.runs)
    file.addSuite(study.identity.title + ": " + run.label.name(), run.outcomes);
  return file.finish();
}

}  // namespace gpuscale::simulator
