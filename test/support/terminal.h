#pragma once

#include <map>
#include <string>

#include "test/support/daemon.h"
#include "test/support/inputs.h"

namespace gpuscale::test {

/// A user's shell, in a folder and a home of its own, with gpuscale, Helm and kubectl on its PATH.
/// It has no cluster unless it is given a KUBECONFIG.
class Terminal {
 public:
  Terminal();

  /// Has a file or folder of the source appear here under its name.
  void link(const std::string& name) const;
  void set(const std::string& variable, const std::string& value) {
    environment_[variable] = value;
  }
  TempDir& files() { return dir_; }

  /// Runs lines of bash, up to the first that fails. `sudo` gives no rights.
  [[nodiscard]] Finished run(const std::string& script, const std::string& input = "") const;

  /// The same, and returns the output. Throws SystemError if it fails.
  // NOLINTNEXTLINE(modernize-use-nodiscard): it may be run for its effect.
  std::string succeed(const std::string& script) const;

 private:
  TempDir dir_;
  std::map<std::string, std::string> environment_;
};

/// The first block of commands under a heading of docs/<page>.
std::string commandsOf(const std::string& page, const std::string& heading);

}  // namespace gpuscale::test
