#pragma once

#include <string>

#include "advisor/import/proposal.h"

namespace gpuscale::advisor {

/// As a node-group file, which says nothing that a default or a group's `gpu` implies.
std::string toText(const GroupFile& file);

}  // namespace gpuscale::advisor
