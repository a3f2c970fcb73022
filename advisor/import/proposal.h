#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "advisor/import/machine.h"
#include "kube/devices/claim.h"

namespace gpuscale::advisor {

/// A node group that is yet to be written down.
struct Proposal {
  std::string name;    ///< As its source has it, which may be empty, until nameGroups().
  std::string origin;  ///< For a comment: "12 nodes".
  Machine machine;
  std::int64_t minSize = 0;
  std::int64_t maxSize = 0;
  std::int64_t initialSize = 0;
  std::map<std::string, Labels> zones;  ///< Each with the labels that only its nodes have.
  Labels match;
  std::vector<std::string> guessed;  ///< The names of those fields.
  std::vector<std::string> notes;    ///< Each becomes a warning.

  void guess(const std::string& field, const std::string& how) {
    guessed.push_back(field);
    notes.push_back(field + " is a guess: " + how);
  }
};

/// The same for a whole file.
struct GroupFile {
  bool kwokTaint = true;
  std::string gpuLabel;  ///< Empty for the default.
  std::vector<kube::DeviceClassPtr> classes;
  std::vector<Proposal> groups;
};

}  // namespace gpuscale::advisor
