#pragma once

#include <string>
#include <vector>

#include "base/document/value.h"
#include "base/process.h"
#include "test/support/inputs.h"

namespace gpuscale::test {

/// A headless Chromium, driven over WebDriver by the chromedriver on PATH. A command that fails
/// throws SystemError.
class Browser {
 public:
  Browser();
  Browser(const Browser&) = delete;
  Browser& operator=(const Browser&) = delete;
  ~Browser();

  void open(const std::string& path);

  // Each acts as a person would, on the first element that the CSS selector finds.
  void click(const std::string& selector);
  void type(const std::string& selector, const std::string& keys);

  /// The text that is shown, of each element that it finds.
  std::vector<std::string> texts(const std::string& selector);

  /// What a function body returns, as JSON.
  std::string evaluate(const std::string& script);

  /// Since the page was opened.
  std::vector<std::string> consoleMessages();
  /// The URLs that were asked for since then, the page's own among them.
  std::vector<std::string> requests();

 private:
  Value call(const std::string& method, const std::string& path, const Value& body = Value::map());
  Value run(const std::string& script);
  std::string find(const std::string& selector);
  std::vector<std::string> log(const char* type);

  TempDir profile_;
  Process driver_;
  std::string url_;
};

}  // namespace gpuscale::test
