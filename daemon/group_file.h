#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "kwok/clock/clock.h"
#include "provider/groups/node_groups.h"

namespace gpuscale::daemon {

/// Follows the edits of a node-group file.
///
/// It is polled, since a mounted ConfigMap changes by a swap of links that inotify does not show on
/// the file. An edit counts once the file has stood still for one poll, so half a file is not read.
class GroupFile {
 public:
  /// Both run on the loop. `onBadEdit` is given the reason.
  GroupFile(kwok::Clock& clock, std::filesystem::path path,
            std::function<void(provider::NodeGroups)> onEdit,
            std::function<void(const std::string&)> onBadEdit);

 private:
  /// Its time of change and its content.
  using Stamp = std::pair<std::filesystem::file_time_type, std::string>;

  [[nodiscard]] Stamp stamp() const;
  void poll();

  kwok::Clock* clock_;
  std::filesystem::path path_;
  std::function<void(provider::NodeGroups)> onEdit_;
  std::function<void(const std::string&)> onBadEdit_;
  Stamp lastSeen_;
  Stamp lastRead_;
  kwok::Timer next_;
};

}  // namespace gpuscale::daemon
