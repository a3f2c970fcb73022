#include "kwok/loose_nodes.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"
#include "kube/codec/codec.h"

namespace gpuscale::kwok {
namespace {

using kube::NodePtr;

/// Unlike that of a group's node, it has no `<group>/` before the name.
std::string looseProviderId(const std::string& name) {
  return fmt::format("{}{}", kProviderIdScheme, name);
}

/// Writes each of a list of nodes, several at a time, and stops at the first failure.
class Batch : public std::enable_shared_from_this<Batch> {
 public:
  using Write = std::function<void(const NodePtr&, Done)>;

  Batch(std::vector<NodePtr> nodes, Write write)
      : nodes_(std::move(nodes)), write_(std::move(write)) {}

  void run(NodesDone done) {
    constexpr std::size_t kLanes = 16;
    const Done laneDone =
        joinAll(kLanes, [self = shared_from_this(), done = std::move(done)](const Status& status) {
          std::vector<NodePtr> written = self->nodes_;
          written.resize(self->next_);
          std::erase(written, nullptr);
          done(status, written);
        });
    for (std::size_t i = 0; i < kLanes; ++i) writeNext(laneDone);
  }

 private:
  void writeNext(const Done& laneDone) {
    if (failed_ || next_ == nodes_.size()) {
      laneDone({});
      return;
    }
    const std::size_t index = next_++;
    write_(nodes_[index], [self = shared_from_this(), index, laneDone](const Status& status) {
      if (status.ok()) {
        self->writeNext(laneDone);
        return;
      }
      self->failed_ = true;
      self->nodes_[index] = nullptr;
      laneDone(status);
    });
  }

  std::vector<NodePtr> nodes_;
  Write write_;
  std::size_t next_ = 0;
  bool failed_ = false;
};

}  // namespace

kube::Node parseHardware(const std::string& cpu, const std::string& memory,
                         const std::vector<std::string>& others, Warnings& warnings) {
  Document resources{"resources", Value::map({{kube::kCpu, cpu}, {kube::kMemory, memory}}),
                     &warnings};
  for (const std::string& list : others) {
    for (const std::string& entry : split(list, ',')) {
      const std::size_t equals = entry.find('=');
      const std::string name(trim(entry.substr(0, equals)));
      if (equals == std::string::npos) throw InputError("expected NAME=N, got " + quote(entry));
      if (resources.root.find(name) != nullptr) throw InputError(quote(name) + " is given twice");
      resources.root.add(name, entry.substr(equals + 1));
    }
  }
  kube::Node hardware;
  hardware.capacity = hardware.allocatable = kube::decodeResources(Field(resources));
  return hardware;
}

std::vector<NodePtr> makeLooseNodes(const LooseNodes& wanted, const std::set<std::string>& taken,
                                    Time now) {
  kube::Node hardware = wanted.hardware;
  addNodeDefaults(hardware);
  std::vector<NodePtr> nodes;
  for (std::int64_t number = 0; std::ssize(nodes) < wanted.count; ++number) {
    const std::string name = fmt::format("{}-{}", wanted.namePrefix, number);
    if (taken.contains(name)) continue;
    nodes.push_back(makeFakeNode(hardware, name, looseProviderId(name), wanted.style, now));
  }
  return nodes;
}

void createLooseNodes(Clock& clock, Cluster& cluster, LooseNodes wanted, NodesDone done) {
  cluster.list(
      kube::Kind::kNode, [&clock, &cluster, wanted = std::move(wanted), done = std::move(done)](
                             const Status& status, const auto& existing) {
        if (!status.ok()) {
          done(status, {});
          return;
        }
        std::set<std::string> taken;
        for (const kube::ObjectPtr& node : existing) taken.insert(node->meta.name);
        const auto create = [&cluster](const NodePtr& node, Done written) {
          cluster.create(kube::copyOf(*node), statusOnly(std::move(written)));
        };
        std::make_shared<Batch>(makeLooseNodes(wanted, taken, clock.now()), create)->run(done);
      });
}

void deleteLooseNodes(Cluster& cluster, std::set<std::string> names, NodesDone done) {
  cluster.list(kube::Kind::kNode, [&cluster, names = std::move(names), done = std::move(done)](
                                      Status status, const auto& existing) {
    std::vector<NodePtr> doomed;
    std::set<std::string> unmatched = names;
    for (const kube::ObjectPtr& object : existing) {
      const NodePtr node = kube::as<kube::Node>(object);
      if (!isFake(*node) || node->providerId != looseProviderId(node->meta.name)) continue;
      if (unmatched.erase(node->meta.name) > 0 || names.empty()) doomed.push_back(node);
    }
    if (status.ok() && !unmatched.empty()) {
      status = {Status::Code::kInvalid,
                fmt::format("not made by `nodes create`: {}", fmt::join(unmatched, ", "))};
    }
    if (!status.ok()) {
      done(status, {});
      return;
    }
    const auto remove = [&cluster](const NodePtr& node, const Done& written) {
      cluster.remove(*node, Cluster::Grace::kNone, ignoringNotFound(written));
    };
    std::make_shared<Batch>(std::move(doomed), remove)->run(done);
  });
}

}  // namespace gpuscale::kwok
