#pragma once

#include <string>
#include <utility>
#include <vector>

#include "base/document/field.h"
#include "test/support/control_plane.h"

namespace gpuscale::test {

/// What a kubelet would give a pod, for a process on this machine that runs in its place.
class PodFiles {
 public:
  /// Each first is replaced by its second.
  using Replacements = std::vector<std::pair<std::string, std::string>>;

  /// `addresses` lead from those of the cluster to those of loopback.
  PodFiles(ControlPlane& plane, std::string ns, Replacements addresses);

  /// Writes out the ConfigMaps and Secrets of these `volumes` and `volumeMounts`.
  void mount(const Field& volumes, const Field& mounts);

  /// `text`, with the paths and addresses that hold here.
  [[nodiscard]] std::string translate(const std::string& text) const;

  /// The path of a kubeconfig that has a token of this service account and nothing else.
  std::string kubeconfigOf(const std::string& account);

 private:
  void write(const Field& volume, const std::string& folder);

  ControlPlane* plane_;
  std::string ns_;
  Replacements replacements_;
  TempDir dir_;
};

/// The answer to a GET.
Document getFrom(ControlPlane& plane, const std::string& path);

}  // namespace gpuscale::test
