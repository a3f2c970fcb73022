#pragma once

#include "advisor/import/sources.h"

namespace gpuscale::advisor {

/// Adds the groups that cluster-autoscaler's kwok provider would make, and takes their templates
/// out of `sources`. Plain nodes are templates if its config asks for them, or if they have its
/// annotations. Throws InputError, also for a config with no templates.
void addKwokGroups(Sources& sources, GroupFile& file, Warnings& warnings);

}  // namespace gpuscale::advisor
