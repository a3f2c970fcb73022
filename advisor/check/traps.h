#pragma once

#include "advisor/check/findings.h"
#include "advisor/check/setup.h"

// The checks, by what they look at. Each has a source file, and docs/check.md lists their codes.
namespace gpuscale::advisor {

/// Whether a new node is waited for, and ever counts as ready.
void checkReadiness(const Setup& setup, Findings& findings);

/// Whether the cluster takes the groups' slices, and the autoscaler reads them.
void checkDevices(const Setup& setup, Findings& findings);

/// What DaemonSets leave of a new node, and whether the autoscaler knows.
void checkDaemonSets(Setup& setup, Findings& findings);

/// Whether each pod gets a node, and a fitting one.
void checkWorkloads(Setup& setup, Findings& findings);

/// Whether expanders, balancing and limits do what they were turned on for.
void checkFlags(Setup& setup, Findings& findings);

/// Whether nodes that are not needed can go.
void checkScaleDown(Setup& setup, Findings& findings);

}  // namespace gpuscale::advisor
