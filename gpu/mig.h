#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

// Multi-Instance GPU: the ways in which a card can be cut.
namespace gpuscale::gpu {

struct MigProfile {
  std::string name;  ///< "3g.20gb", "1g.5gb+me".
  int id = 0;
  /// An instance holds `size` of the card's memory slices, from one of `starts` on.
  std::vector<int> starts;
  int size = 0;
  std::int64_t memoryMib = 0;
  int multiprocessors = 0;
  int copyEngines = 0;
  int decoders = 0;
  int jpegEngines = 0;
  int ofaEngines = 0;  ///< A card has one, which is why it has at most one `+me` instance.

  /// The 3 of "3g.20gb".
  [[nodiscard]] int computeSlices() const { return name.front() - '0'; }
  /// As it appears in resources and labels, which can't hold a plus: "1g.5gb.me".
  [[nodiscard]] std::string labelName() const;
};

/// Of the catalog's model with that name. The last is the whole card. Empty if it has no MIG.
std::span<const MigProfile> migProfilesOf(std::string_view modelName);

/// Ignores letter case, and takes both spellings of `+me`. Null if there is none.
const MigProfile* findMigProfile(std::span<const MigProfile> profiles, std::string_view name);

struct MigInstance {
  const MigProfile* profile = nullptr;
  int start = 0;
};

/// Places one instance of each of `wanted` on one card, and returns them in the order of their
/// starts. Throws InputError, with the reason, if no placement exists.
std::vector<MigInstance> layOutMig(std::span<const MigProfile> profiles,
                                   std::vector<const MigProfile*> wanted);

}  // namespace gpuscale::gpu
