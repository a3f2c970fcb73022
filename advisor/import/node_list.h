#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "advisor/import/proposal.h"
#include "base/warnings.h"

// The node list of a trace, in the columns of Alibaba's cluster-trace-gpu-v2023.
namespace gpuscale::advisor {

/// True if `text` starts like a table of that trace.
bool isNodeList(std::string_view text);

/// A group for each size of node, which can grow to as many as the list has. Throws InputError.
std::vector<Proposal> readNodeList(std::string_view text, const std::string& source,
                                   Warnings& warnings);

}  // namespace gpuscale::advisor
