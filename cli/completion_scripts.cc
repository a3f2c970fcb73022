#include "cli/completion_scripts.h"

#include <algorithm>
#include <string_view>

#include <fmt/format.h>

namespace gpuscale::cli {
namespace {

using Argument = Outline::Argument;

/// `command` and all below it.
std::vector<const Outline*> commandsFrom(const Outline& command) {
  std::vector<const Outline*> all = {&command};
  for (const Outline& below : command.subcommands)
    std::ranges::copy(commandsFrom(below), std::back_inserter(all));
  return all;
}

/// Puts a backslash before each of `marks`.
std::string escaped(std::string_view text, std::string_view marks) {
  std::string result;
  for (const char c : text) {
    if (marks.find(c) != std::string_view::npos) result += '\\';
    result += c;
  }
  return result;
}

/// One word for any of the three shells. For fish, its backslashes must be doubled first.
std::string shellWord(std::string_view text) {
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? std::string(R"('\'')") : std::string(1, c);
  return word + "'";
}

/// The path of every command below the root, as shell words.
std::vector<std::string> pathsFrom(const Outline& root) {
  std::vector<std::string> paths;
  for (const Outline* command : commandsFrom(root)) {
    if (command != &root) paths.push_back(shellWord(command->path));
  }
  return paths;
}

constexpr std::string_view kBashScript = R"(# Completion of gpuscale for bash.
_gpuscale() {{
  local current=$2 previous=$3 command=gpuscale word options='' words='' files=''
  if [[ $previous == = ]]; then previous=${{COMP_WORDS[COMP_CWORD - 2]}}; fi
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    case "$command $word" in
    {paths}) command+=" $word" ;;
    esac
  done
  case "$command:$previous" in
{cases}  esac
  if [[ $current == -* || -z $words$files ]]; then words=$options; fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
  if [[ -n $files && $current != -* ]]; then compopt -o default; fi
}}
complete -F _gpuscale gpuscale
)";

/// Sets the script's `words` and `files` to what these arguments may be.
std::string bashOffer(const std::vector<Argument>& arguments, std::vector<std::string> words = {}) {
  for (const Argument& argument : arguments)
    words.insert(words.end(), argument.choices.begin(), argument.choices.end());
  return fmt::format("words='{}'{}", fmt::join(words, " "),
                     std::ranges::any_of(arguments, &Argument::takesPath) ? " files=yes" : "");
}

std::string bashCases(const Outline& command) {
  std::string cases;
  std::vector<std::string> options;
  for (const Argument& option : command.options) {
    for (const std::string& name : option.names) {
      options.push_back(name);
      if (!option.value.empty())
        cases += fmt::format("  '{}:{}') {} ;;\n", command.path, name, bashOffer({option}));
    }
  }
  std::vector<std::string> subcommands;
  for (const Outline& below : command.subcommands) subcommands.push_back(below.name);
  return cases + fmt::format("  '{}:'*) options='{}' {} ;;\n", command.path,
                             fmt::join(options, " "), bashOffer(command.positionals, subcommands));
}

constexpr std::string_view kFishScript = R"(# Completion of gpuscale for fish.
function __gpuscale_command_is
    set -l command gpuscale
    for word in (commandline -opc)[2..]
        contains -- "$command $word" {paths}; and set command "$command $word"
    end
    test "$command" = "$argv"
end
complete -c gpuscale -f
{rules})";

std::string fishOffer(const Argument& argument) {
  if (argument.takesPath()) return " -F";
  if (argument.choices.empty()) return " -f";
  return fmt::format(" -f -a '{}'", fmt::join(argument.choices, " "));
}

std::string fishRules(const Outline& command) {
  std::string rules;
  const auto add = [&](const std::string& rule, const std::string& text) {
    rules += fmt::format("complete -c gpuscale -n '__gpuscale_command_is {}'{} -d {}\n",
                         command.path, rule, shellWord(escaped(text, "\\")));
  };
  for (const Outline& below : command.subcommands) add(" -a " + below.name, below.description);
  for (const Argument& positional : command.positionals)
    add(fishOffer(positional), positional.text);
  for (const Argument& option : command.options) {
    std::string rule;
    for (const std::string& name : option.names)
      rule += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
    add(option.value.empty() ? rule : rule + " -r" + fishOffer(option), option.text);
  }
  return rules;
}

/// It is run as the body of _gpuscale if it is a file of $fpath, and may be sourced as well.
constexpr std::string_view kZshScript = R"(#compdef gpuscale
{functions}
if [[ $funcstack[1] == _gpuscale ]]; then _gpuscale "$@"; else compdef _gpuscale gpuscale; fi
)";

constexpr std::string_view kZshDispatch = R"(
  local curcontext=$curcontext state state_descr line
  local -A opt_args
  local -a subcommands=({subcommands})
  _arguments -C{specs} ':command:->command' '*:: :->rest' && return
  case $state in
  command) _describe command subcommands ;;
  rest) (( $+functions[{function}_$words[1]] )) && {function}_$words[1] ;;
  esac
)";

/// The `:message:action` of an _arguments spec.
std::string zshOffer(const Argument& argument) {
  const std::string action =
      argument.takesPath() ? "_files" : fmt::format("({})", fmt::join(argument.choices, " "));
  return fmt::format(":{}:{}", escaped(argument.value, ":"), action);
}

std::string zshSpecs(const Outline& command) {
  std::string specs;
  const auto add = [&](const std::string& spec) { specs += " \\\n    " + shellWord(spec); };
  for (const Argument& option : command.options) {
    const std::string text = '[' + escaped(option.text, "\\[]:") + ']';
    for (const std::string& name : option.names) {
      add(option.value.empty() ? name + text
                               : fmt::format("*{}{}{}{}", name, name.starts_with("--") ? '=' : '+',
                                             text, zshOffer(option)));
    }
  }
  for (const Argument& positional : command.positionals)
    add((positional.takesPath() ? "*" : "") + zshOffer(positional));
  return specs;
}

std::string zshFunction(const Outline& command) {
  std::string name = '_' + command.path;
  std::ranges::replace(name, ' ', '_');
  if (command.subcommands.empty())
    return fmt::format("\n{}() {{\n  _arguments{}\n}}\n", name, zshSpecs(command));
  std::string subcommands;
  for (const Outline& below : command.subcommands)
    subcommands += "\n    " + shellWord(below.name + ':' + below.description);
  return fmt::format("\n{}() {{{}}}\n", name,
                     fmt::format(kZshDispatch, fmt::arg("subcommands", subcommands),
                                 fmt::arg("specs", zshSpecs(command)), fmt::arg("function", name)));
}

std::string forEachCommand(const Outline& root, std::string (*write)(const Outline&)) {
  std::string text;
  for (const Outline* command : commandsFrom(root)) text += write(*command);
  return text;
}

}  // namespace

std::string bashCompletion(const Outline& root) {
  return fmt::format(kBashScript, fmt::arg("paths", fmt::join(pathsFrom(root), " | ")),
                     fmt::arg("cases", forEachCommand(root, bashCases)));
}

std::string fishCompletion(const Outline& root) {
  return fmt::format(kFishScript, fmt::arg("paths", fmt::join(pathsFrom(root), " ")),
                     fmt::arg("rules", forEachCommand(root, fishRules)));
}

std::string zshCompletion(const Outline& root) {
  return fmt::format(kZshScript, fmt::arg("functions", forEachCommand(root, zshFunction)));
}

}  // namespace gpuscale::cli
