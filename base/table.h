#pragma once

#include <string>
#include <vector>

namespace gpuscale {

using TableRow = std::vector<std::string>;

/// Lines of left-aligned columns, in the manner of kubectl.
std::string formatTable(const std::vector<TableRow>& rows);

}  // namespace gpuscale
