#pragma once

#include <list>
#include <string>
#include <vector>

namespace gpuscale::cli {

/// What a command takes, as it was declared.
struct Outline {
  struct Argument {
    std::vector<std::string> names;  ///< {"-g", "--groups"}. A positional has none.
    std::string text;
    std::string value;  ///< What the help calls its value. Empty if none has to follow.
    std::vector<std::string> choices;

    [[nodiscard]] bool takesPath() const { return value == "FILE" || value == "RESULT"; }
  };

  std::string name;
  std::string path;  ///< "gpuscale fault add".
  std::string description;
  std::vector<Argument> options;
  std::vector<Argument> positionals;
  std::list<Outline> subcommands;  ///< Commands point into it while it grows.
};

}  // namespace gpuscale::cli
