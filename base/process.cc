#include "base/process.h"

#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>

#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"

namespace gpuscale {
namespace {

std::vector<std::string> environmentWith(const std::map<std::string, std::string>& extra) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    if (!extra.contains(text.substr(0, text.find('=')))) entries.push_back(text);
  }
  for (const auto& [name, value] : extra) entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

std::vector<char*> pointersTo(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

Process::MemoryFile::MemoryFile(const std::string& content)
    : descriptor_(memfd_create("gpuscale", MFD_CLOEXEC)) {
  if (descriptor_ < 0 || pwrite(descriptor_, content.data(), content.size(), 0) < 0) {
    throw SystemError("cannot make a file in memory: " + std::generic_category().message(errno));
  }
}

Process::MemoryFile::~MemoryFile() {
  close(descriptor_);
}

std::string Process::MemoryFile::read() const {
  std::string content;
  std::array<char, 1U << 16U> chunk{};
  while (true) {
    const ssize_t count = pread(descriptor_, chunk.data(), chunk.size(), std::ssize(content));
    if (count <= 0) return content;
    content.append(chunk.data(), count);
  }
}

Process::Process(const Command& command) {
  const MemoryFile input(command.input);
  std::vector<std::string> arguments = command.arguments;
  std::vector<std::string> environment = environmentWith(command.environment);
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, input.descriptor(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&files, output_.descriptor(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, errors_.descriptor(), STDERR_FILENO);
  const int error = posix_spawnp(&pid_, arguments.front().c_str(), &files, nullptr,
                                 pointersTo(arguments).data(), pointersTo(environment).data());
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) {
    throw SystemError(fmt::format("cannot run {}: {}", arguments.front(),
                                  std::generic_category().message(error)));
  }
}

Process::~Process() {
  if (status_) return;
  signal(SIGKILL);
  waitpid(pid_, nullptr, 0);
}

std::optional<int> Process::wait(Duration timeout) {
  constexpr std::chrono::milliseconds kStep(5);
  for (Duration waited{}; !status_; waited += kStep) {
    int status = 0;
    if (waitpid(pid_, &status, WNOHANG) == pid_) {
      status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    } else if (waited >= timeout) {
      break;
    } else {
      poll(nullptr, 0, kStep.count());
    }
  }
  return status_;
}

void Process::signal(int number) const {
  if (!status_) kill(pid_, number);
}

}  // namespace gpuscale
