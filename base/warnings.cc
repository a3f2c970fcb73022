#include "base/warnings.h"

namespace gpuscale {

void Warnings::add(const std::string& topic, const std::string& message) {
  if (!topics_.insert(topic).second) return;
  messages_.push_back(message);
  if (sink_) sink_(message);
}

}  // namespace gpuscale
