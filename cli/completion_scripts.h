#pragma once

#include <string>

#include "cli/outline.h"

// Scripts that teach a shell to complete the commands, options and values of `root`.
namespace gpuscale::cli {

std::string bashCompletion(const Outline& root);
std::string fishCompletion(const Outline& root);
std::string zshCompletion(const Outline& root);

}  // namespace gpuscale::cli
