#include "kwok/event_writer.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/log.h"

namespace gpuscale::kwok {

void EventWriter::warn(const kube::Object& about, std::string reason, std::string message) {
  constexpr std::size_t kMaxBacklog = 1000;
  if (backlog_.size() >= kMaxBacklog) return;
  kube::Event& event = *backlog_.emplace_back(std::make_shared<kube::Event>());
  event.happened = clock_->now();
  serial_ = std::max(serial_ + 1, event.happened.time_since_epoch().count());
  event.meta.name = fmt::format("{}.{:x}", about.meta.name, serial_);
  event.meta.ns = about.meta.ns.empty() ? "default" : about.meta.ns;
  event.about = about.asOwner(false);
  event.aboutNamespace = about.meta.ns;
  event.type = "Warning";
  event.reason = std::move(reason);
  event.message = std::move(message);
  event.component = "gpuscale";
  if (backlog_.size() == 1) writeNext();
}

void EventWriter::writeNext() {
  cluster_->create(backlog_.front(), statusOnly(lifetime_.guard([this](const Status& status) {
                     if (!std::exchange(isFailing_, !status.ok()) && isFailing_)
                       log::warning("failed to write an Event: " + status.message);
                     backlog_.pop_front();
                     if (!backlog_.empty()) writeNext();
                   })));
}

}  // namespace gpuscale::kwok
