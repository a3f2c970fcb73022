#include "cli/command.h"

#include <CLI/CLI.hpp>

#include "base/document/field.h"

namespace gpuscale::cli {
namespace {

CLI::Option* describe(CLI::Option* option, const Help& help) {
  return option->description(help.text)->type_name(help.value)->required(help.required);
}

}  // namespace

Exit Command::run(int argc, char** argv, const std::string& description, const std::string& version,
                  const std::function<void(Command)>& declare) {
  CLI::App app(description, "gpuscale");
  app.set_version_flag("--version", "gpuscale " + version);
  Exit exit = Exit::kYes;
  declare({app, exit});
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? Exit::kYes : Exit::kBadInput;
  }
  return exit;
}

Command Command::subcommand(const std::string& name, const std::string& description,
                            const std::string& example) const {
  app_->require_subcommand(1);
  CLI::App* added = app_->add_subcommand(name, description);
  added->require_subcommand(0, 1)->footer("Example:\n  " + example);
  return {*added, *exit_};
}

void Command::option(const Help& help, std::string& value) const {
  describe(app_->add_option(help.names, value), help)->capture_default_str();
}

void Command::option(const Help& help, std::optional<std::string>& value) const {
  describe(app_->add_option_function<std::string>(
               help.names, [&value](const std::string& text) { value = text; }),
           help);
}

void Command::option(const Help& help, std::vector<std::string>& values) const {
  describe(app_->add_option(help.names, values), help);
}

void Command::option(const Help& help, std::optional<std::int64_t>& value, std::int64_t min,
                     std::int64_t max) const {
  const auto take = [&value, min, max, name = help.names](const std::string& text) {
    const Document given{name, text};
    value = Field(given).integer(min, max);
  };
  describe(app_->add_option_function<std::string>(help.names, take), help);
}

void Command::option(const Help& help, std::optional<Duration>& value) const {
  const auto take = [&value, name = help.names](const std::string& text) {
    const Document given{name, text};
    value = Field(given).duration();
  };
  describe(app_->add_option_function<std::string>(help.names, take), help);
}

void Command::optionalValue(const Help& help, std::optional<std::string>& value,
                            const std::string& implied) const {
  describe(app_->add_option_function<std::string>(
               help.names, [&value](const std::string& text) { value = text; }),
           help)
      ->expected(0, 1)
      ->default_str(implied);
}

void Command::choice(const Help& help, std::string& value,
                     const std::vector<std::string>& choices) const {
  describe(app_->add_option(help.names, value), help)
      ->check(CLI::IsMember(choices))
      ->capture_default_str();
}

void Command::flag(const std::string& name, const std::string& text, bool& value) const {
  app_->add_flag(name, value, text);
}

void Command::onRun(std::function<Exit()> action) const {
  app_->callback([exit = exit_, action = std::move(action)] { *exit = action(); });
}

}  // namespace gpuscale::cli
