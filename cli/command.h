#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/time.h"
#include "cli/outline.h"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
class Option;
}  // namespace CLI

namespace gpuscale::cli {

enum class Exit : std::uint8_t {
  kYes = 0,
  kNo = 1,        ///< The answer is no.
  kBadInput = 2,  ///< Bad input or usage.
  kFailure = 3,   ///< The cluster or the system failed.
};

/// How an option is shown in the help. `names` is "-g,--groups", or a positional's "NAME".
struct Help {
  std::string names;
  std::string value;
  std::string text;
  bool required = false;
};

/// A command and its options. It keeps CLI11, which is slow to compile, in one file.
class Command {
 public:
  /// Has `declare` add the commands, parses the arguments, and runs the one that they name.
  static Exit run(int argc, char** argv, const std::string& description, const std::string& version,
                  const std::function<void(Command)>& declare);

  /// `example` is a whole command line.
  [[nodiscard]] Command subcommand(const std::string& name, const std::string& description,
                                   const std::string& example) const;

  // What is given ends up in `value`, which must live until the command has run.
  void option(const Help& help, std::string& value) const;
  void option(const Help& help, std::optional<std::string>& value) const;
  void option(const Help& help, std::vector<std::string>& values) const;
  void option(const Help& help, std::optional<std::int64_t>& value, std::int64_t min,
              std::int64_t max) const;
  void option(const Help& help, std::optional<Duration>& value) const;
  /// `--name[=VALUE]`: on its own, it gives `implied`.
  void optionalValue(const Help& help, std::optional<std::string>& value,
                     const std::string& implied) const;
  void choice(const Help& help, std::string& value, const std::vector<std::string>& choices) const;
  void flag(const std::string& name, const std::string& text, bool& value) const;

  void onRun(std::function<Exit()> action) const;

  /// It is whole once a command runs.
  [[nodiscard]] const Outline& outline() const { return *outline_; }

 private:
  Command(CLI::App& app, Outline& outline, Exit& exit);

  /// Enters an option in the help and in the outline.
  void describe(CLI::Option* option, const Help& help, std::vector<std::string> choices = {}) const;

  CLI::App* app_;
  Outline* outline_;
  Exit* exit_;
};

void addCheck(const Command& root);
void addCompletion(const Command& root);
void addEstimate(const Command& root);
void addFault(const Command& root);
void addImport(const Command& root);
void addMerge(const Command& root);
void addNodes(const Command& root);
void addServe(const Command& root);
void addSimulate(const Command& root);
void addTemplate(const Command& root);
void addUtilization(const Command& root);

}  // namespace gpuscale::cli
