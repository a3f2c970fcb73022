#include "kwok/cluster/intercepted_cluster.h"

#include "kube/codec/codec.h"

namespace gpuscale::kwok {

void InterceptedCluster::create(std::shared_ptr<kube::Object> object, Reply reply) {
  writeObject(
      object->kind,
      [inner = inner_, object](Reply sent) { inner->create(object, std::move(sent)); },
      std::move(reply));
}

void InterceptedCluster::update(const kube::ObjectPtr& before, std::shared_ptr<kube::Object> after,
                                Part part, Reply reply) {
  const auto write = [inner = inner_, before, after = std::move(after), part](Reply sent) {
    inner->update(before, after, part, std::move(sent));
  };
  writeObject(before->kind, write, std::move(reply));
}

void InterceptedCluster::remove(const kube::Object& object, Grace grace, Done done) {
  const auto send = [inner = inner_, copy = kube::clone(object), grace](const Done& sent) {
    inner->remove(*copy, grace, sent);
  };
  interceptor_(object.kind, send, std::move(done));
}

void InterceptedCluster::bind(const kube::Pod& pod, const std::string& nodeName, Done done) {
  const auto send = [inner = inner_, pod, nodeName](const Done& sent) {
    inner->bind(pod, nodeName, sent);
  };
  interceptor_(pod.kind, send, std::move(done));
}

void InterceptedCluster::evict(const kube::Pod& pod, Done done) {
  const auto send = [inner = inner_, pod](const Done& sent) { inner->evict(pod, sent); };
  interceptor_(pod.kind, send, std::move(done));
}

void InterceptedCluster::writeObject(kube::Kind kind, std::function<void(Reply)> write,
                                     Reply reply) {
  const auto stored = std::make_shared<kube::ObjectPtr>();
  const auto send = [write = std::move(write), stored](const Done& sent) {
    write([stored, sent](const Status& status, const kube::ObjectPtr& object) {
      *stored = object;
      sent(status);
    });
  };
  interceptor_(kind, send, [stored, reply = std::move(reply)](const Status& status) {
    reply(status, status.ok() ? *stored : nullptr);
  });
}

}  // namespace gpuscale::kwok
