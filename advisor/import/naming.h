#pragma once

#include <span>

#include "advisor/import/proposal.h"

namespace gpuscale::advisor {

/// Gives each group a name that can name nodes and that no other has, in any of its zones. It is
/// the source's where that will do, and otherwise tells of the hardware.
void nameGroups(std::span<Proposal> groups);

}  // namespace gpuscale::advisor
