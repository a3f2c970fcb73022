#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "kube/object.h"
#include "test/support/daemon.h"
#include "test/support/inputs.h"

namespace gpuscale::test {

/// A real etcd, API server, scheduler and controller manager, from scripts/cluster. Tests reach it
/// with curl here, so that what they check does not pass through the client that they test.
class ControlPlane {
 public:
  /// Null if its programs are not installed. In CI that also fails the test.
  static std::unique_ptr<ControlPlane> start(
      const std::map<std::string, std::string>& environment = {});

  ControlPlane() = default;
  ControlPlane(const ControlPlane&) = delete;
  ControlPlane& operator=(const ControlPlane&) = delete;
  ~ControlPlane();

  [[nodiscard]] std::string file(const std::string& name) const { return dir_.path() / name; }
  [[nodiscard]] std::string kubeconfig() const { return file("kubeconfig"); }
  [[nodiscard]] const std::string& server() const { return server_; }

  /// Returns the body. Throws SystemError unless the status is a success.
  std::string request(const std::string& method, const std::string& path,
                      const std::string& body = "",
                      const std::string& header = "Content-Type: application/yaml");

  /// Creates each document of `yaml`, to the letter.
  void create(const std::string& yaml);

  /// Of all namespaces.
  template <typename T>
  std::vector<std::shared_ptr<const T>> list(kube::Kind kind) {
    std::vector<std::shared_ptr<const T>> typed;
    for (const kube::ObjectPtr& object : listObjects(kind)) typed.push_back(kube::as<T>(object));
    return typed;
  }

  std::int64_t countRunningPods();

  /// Kills the API server, and returns once a new one is ready.
  void crashApiServer();

 private:
  std::vector<kube::ObjectPtr> listObjects(kube::Kind kind);

  TempDir dir_;
  std::string server_;
};

/// The fixture of a test that has a control plane to itself.
class Live : public testing::Test {
 protected:
  void SetUp() override;

  ControlPlane& plane() { return *plane_; }
  TempDir& files() { return files_; }

 private:
  std::unique_ptr<ControlPlane> plane_;
  TempDir files_;
};

inline constexpr const char* kNoControlPlane = "no control plane: see `scripts/cluster install`";

}  // namespace gpuscale::test
