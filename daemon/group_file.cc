#include "daemon/group_file.h"

#include "base/document/text_file.h"
#include "base/log.h"
#include "provider/groups/reader.h"

namespace gpuscale::daemon {

constexpr Duration kPollInterval = std::chrono::milliseconds(500);

GroupFile::GroupFile(kwok::Clock& clock, std::filesystem::path path,
                     std::function<void(provider::NodeGroups)> onEdit,
                     std::function<void(const std::string&)> onBadEdit)
    : clock_(&clock),
      path_(std::move(path)),
      onEdit_(std::move(onEdit)),
      onBadEdit_(std::move(onBadEdit)),
      next_(clock, [this] { poll(); }) {
  if (!std::filesystem::is_regular_file(path_)) return;  // A pipe can be read only once.
  lastSeen_ = lastRead_ = stamp();
  next_.runBy(clock.now() + kPollInterval);
}

GroupFile::Stamp GroupFile::stamp() const {
  try {
    return {std::filesystem::last_write_time(path_), readTextFile(path_)};
  } catch (const std::runtime_error&) {
    return {};  // Reading the groups will say what is wrong.
  }
}

void GroupFile::poll() {
  next_.runBy(clock_->now() + kPollInterval);
  const Stamp now = stamp();
  if (std::exchange(lastSeen_, now) != now || std::exchange(lastRead_, now) == now) return;
  provider::NodeGroups groups;
  try {
    Warnings warnings(log::warning);
    groups = provider::readNodeGroups(path_, warnings);
  } catch (const std::runtime_error& error) {
    return onBadEdit_(error.what());
  }
  onEdit_(std::move(groups));
}

}  // namespace gpuscale::daemon
