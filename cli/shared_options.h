#pragma once

#include <optional>
#include <string>
#include <vector>

#include "autoscaler/settings.h"
#include "base/document/writer.h"
#include "base/warnings.h"
#include "cli/command.h"
#include "kube/manifests.h"
#include "kwok/api/kubeconfig.h"
#include "kwok/fake_node.h"
#include "provider/grpc/tls_files.h"

/// The options that several commands have. Each struct declares its own, and reads them back.
namespace gpuscale::cli {

/// Warnings that go to standard error as they come.
Warnings warningsToStandardError();

/// Writes to standard output. Throws SystemError if that fails.
void print(const std::string& text);

struct OutputOption {
  std::string format;

  /// `usual` is "text" or "yaml"; "json" is the other choice.
  void addTo(const Command& command, const std::string& usual = "text");

  template <typename Report>
  void print(const Report& report) const {
    cli::print(format == "json" ? toJson(toValue(report)) : toText(report));
  }

  void printObjects(const Value& objects) const;
};

struct FileOption {
  std::vector<std::string> paths;

  void addTo(const Command& command, bool isRequired = true);
  kube::Manifests read(Warnings& warnings) const;
};

struct KubeVersionOption {
  std::optional<std::string> text;

  void addTo(const Command& command, const std::string& description);

  /// Empty if it is not given.
  [[nodiscard]] std::optional<kube::Version> version() const;
};

struct AutoscalerOptions {
  std::optional<std::string> version;
  std::vector<std::string> flags;

  void addTo(const Command& command);
};

struct DecisionOptions : AutoscalerOptions {
  std::string policy;  ///< Empty if it has no default and was not given.

  void addTo(const Command& command, const std::string& defaultPolicy);
  autoscaler::Settings settings(Warnings& warnings) const;
};

struct SeedOption {
  std::optional<std::int64_t> value;

  void addTo(const Command& command);
};

struct ClusterOptions {
  std::optional<std::string> kubeconfig;
  bool inCluster = false;

  void addTo(const Command& command);

  /// Empty if neither is given: ~/.kube/config and $KUBECONFIG are never picked up unasked.
  [[nodiscard]] std::optional<kwok::ApiConfig> config() const;
};

struct TlsOptions {
  std::optional<std::string> certificate;
  std::optional<std::string> key;
  std::optional<std::string> authority;

  void addTo(const Command& command);

  /// Empty if none is given.
  [[nodiscard]] std::optional<provider::TlsFiles> files() const;
};

struct KubeletOption {
  std::string name = "builtin";

  void addTo(const Command& command);
  [[nodiscard]] kwok::KubeletMode mode() const;
};

}  // namespace gpuscale::cli
