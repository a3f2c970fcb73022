#pragma once

#include <string>
#include <vector>

namespace gpuscale::test {

/// The README and the pages of docs/, by their paths in the source tree.
std::vector<std::string> allPages();

/// The commands of a page's `sh` blocks, each with its continuation lines and without its comment.
std::vector<std::string> commandsIn(const std::string& page);

}  // namespace gpuscale::test
