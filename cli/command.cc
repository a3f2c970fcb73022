#include "cli/command.h"

#include <CLI/CLI.hpp>

#include "base/document/field.h"

namespace gpuscale::cli {

Command::Command(CLI::App& app, Outline& outline, Exit& exit)
    : app_(&app), outline_(&outline), exit_(&exit) {
  describe(app.get_help_ptr(), {.text = "Print this help"});
}

void Command::describe(CLI::Option* option, const Help& help,
                       std::vector<std::string> choices) const {
  option->description(help.text)->type_name(help.value)->required(help.required);
  Outline::Argument argument{.text = help.text,
                             .value = option->get_expected_min() > 0 ? help.value : "",
                             .choices = std::move(choices)};
  for (const std::string& name : option->get_snames()) argument.names.push_back('-' + name);
  for (const std::string& name : option->get_lnames()) argument.names.push_back("--" + name);
  (argument.names.empty() ? outline_->positionals : outline_->options)
      .push_back(std::move(argument));
}

Exit Command::run(int argc, char** argv, const std::string& description, const std::string& version,
                  const std::function<void(Command)>& declare) {
  CLI::App app(description, "gpuscale");
  Outline outline{app.get_name(), app.get_name(), description};
  Exit exit = Exit::kYes;
  const Command root(app, outline, exit);
  root.describe(app.set_version_flag("--version", "gpuscale " + version),
                {.text = "Print the version"});
  declare(root);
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
  outline_->subcommands.push_back({name, outline_->path + ' ' + name, description});
  return {*added, outline_->subcommands.back(), *exit_};
}

void Command::option(const Help& help, std::string& value) const {
  describe(app_->add_option(help.names, value)->capture_default_str(), help);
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
                   help.names, [&value](const std::string& text) { value = text; })
               ->expected(0, 1)
               ->default_str(implied),
           help);
}

void Command::choice(const Help& help, std::string& value,
                     const std::vector<std::string>& choices) const {
  describe(
      app_->add_option(help.names, value)->check(CLI::IsMember(choices))->capture_default_str(),
      help, choices);
}

void Command::flag(const std::string& name, const std::string& text, bool& value) const {
  describe(app_->add_flag(name, value), {.text = text});
}

void Command::onRun(std::function<Exit()> action) const {
  app_->callback([exit = exit_, action = std::move(action)] { *exit = action(); });
}

}  // namespace gpuscale::cli
