#include "kwok/api/credentials.h"

#include <fmt/format.h>

#include "base/document/reader.h"
#include "base/document/text_file.h"
#include "base/error.h"
#include "base/text.h"

namespace gpuscale::kwok {

using namespace std::chrono_literals;

const Identity& Credentials::current(Time now) {
  if (now < validUntil_) return identity_;
  identity_ = config_->identity;
  if (!config_->tokenFile.empty()) {
    identity_.token = trim(readTextFile(config_->tokenFile));
    validUntil_ = now + 1min;
  } else if (config_->execPlugin && identity_.token.empty()) {
    runPlugin(*config_->execPlugin);
  } else {
    validUntil_ = Time::max();
  }
  return identity_;
}

bool Credentials::reject(const Identity& used) {
  if (used.token == identity_.token && used.certificate == identity_.certificate) {
    validUntil_ = Time::min();
  }
  return !config_->tokenFile.empty() || config_->execPlugin;
}

void Credentials::runPlugin(const Command& plugin) {
  const std::string name = "the credential plugin " + plugin.arguments.front();
  Process process(plugin);
  const std::optional<int> exitStatus = process.wait(1min);
  if (!exitStatus) throw SystemError(name + " gave no answer in a minute");
  if (*exitStatus != 0) {
    throw SystemError(
        fmt::format("{} ended with status {}: {}", name, *exitStatus, trim(process.errors())));
  }
  try {
    const Document document = readDocument(process.output(), {.source = name});
    const Field status = Field(document)["status"].required("a status");
    identity_.token = status["token"].stringOr("");
    identity_.certificate = status["clientCertificateData"].stringOr(identity_.certificate);
    identity_.key = status["clientKeyData"].stringOr(identity_.key);
    validUntil_ = status["expirationTimestamp"].timestampOr(Time::max());
  } catch (const InputError&) {
    // That message would quote the output.
    throw SystemError(name + " did not print an ExecCredential");
  }
}

}  // namespace gpuscale::kwok
