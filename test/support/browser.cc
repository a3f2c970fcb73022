#include "test/support/browser.h"

#include <unistd.h>

#include "base/document/reader.h"
#include "base/document/writer.h"
#include "base/error.h"
#include "test/support/daemon.h"

namespace gpuscale::test {
namespace {

Value capabilities(const std::string& profile) {
  Value arguments = Value::list(
      {"--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
       "--disable-background-networking", "--disable-component-update", "--disable-sync",
       "--disable-dev-shm-usage", "--window-size=1280,900",
       "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--user-data-dir=" + profile});
  if (geteuid() == 0) arguments.push("--no-sandbox");  // It does not start as root otherwise.
  const Value wanted =
      Value::map({{"goog:chromeOptions", Value::map({{"args", arguments}})},
                  {"goog:loggingPrefs", Value::map({{"browser", "ALL"}, {"performance", "ALL"}})}});
  return Value::map({{"capabilities", Value::map({{"alwaysMatch", wanted}})}});
}

}  // namespace

Browser::Browser() : driver_({{"chromedriver", "--port=0"}}) {
  const std::string before = "started successfully on port ";
  if (!eventually([&] { return driver_.output().find(before) != std::string::npos; }))
    throw SystemError("chromedriver did not start: " + driver_.errors());
  const std::string said = driver_.output();
  url_ = "http://127.0.0.1:" +
         std::to_string(std::stoi(said.substr(said.find(before) + before.size()))) + "/session";
  url_ += '/' + call("POST", "", capabilities(profile_.path())).entry("sessionId").text();
}

Browser::~Browser() {
  runToEnd({{"curl", "--silent", "--noproxy", "*", "--request", "DELETE", url_}});
}

void Browser::open(const std::string& path) {
  call("POST", "/url", Value::map({{"url", "about:blank"}}));
  log("browser");
  log("performance");
  call("POST", "/url", Value::map({{"url", "file://" + path}}));
}

void Browser::click(const std::string& selector) {
  call("POST", find(selector) + "/click");
}

void Browser::type(const std::string& selector, const std::string& keys) {
  call("POST", find(selector) + "/value", Value::map({{"text", keys}}));
}

std::vector<std::string> Browser::texts(const std::string& selector) {
  const Document found{
      selector, run("return [...document.querySelectorAll(" + toCompactJson(selector) +
                    ")].filter((one) => one.checkVisibility()).map((one) => one.innerText)")};
  return Field(found).strings();
}

std::string Browser::evaluate(const std::string& script) {
  return toCompactJson(run(script));
}

std::vector<std::string> Browser::consoleMessages() {
  return log("browser");
}

std::vector<std::string> Browser::requests() {
  std::vector<std::string> urls;
  for (const std::string& entry : log("performance")) {
    const Document event = readDocument(entry, {"event"});
    const Field message = Field(event)["message"];
    if (message["method"].string() == "Network.requestWillBeSent")
      urls.push_back(message["params"]["request"]["url"].string());
  }
  return urls;
}

Value Browser::call(const std::string& method, const std::string& path, const Value& body) {
  const Finished answer =
      runToEnd({{"curl", "--silent", "--show-error", "--fail-with-body", "--noproxy", "*",
                 "--request", method, "--data-binary", "@-", url_ + path},
                {},
                toCompactJson(body)});
  if (answer.status != 0) throw SystemError(path + ": " + answer.errors + answer.output);
  const Document document = readDocument(answer.output, {path});
  return Field(document)["value"].tree();
}

Value Browser::run(const std::string& script) {
  return call("POST", "/execute/sync", Value::map({{"script", script}, {"args", Value::list()}}));
}

std::string Browser::find(const std::string& selector) {
  return "/element/" +
         call("POST", "/element", Value::map({{"using", "css selector"}, {"value", selector}}))
             .item(0)
             .text();
}

std::vector<std::string> Browser::log(const char* type) {
  const Document entries{type, call("POST", "/se/log", Value::map({{"type", type}}))};
  return Field(entries).each([](const Field& entry) { return entry["message"].string(); });
}

}  // namespace gpuscale::test
