#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/time.h"

namespace gpuscale {

struct Command {
  std::vector<std::string> arguments;  ///< The first is the program, which is sought on PATH.
  std::map<std::string, std::string> environment;  ///< On top of this process's own.
  std::string input;
};

/// A child process whose output is kept in memory. It is killed with this object.
class Process {
 public:
  /// Throws SystemError if it can't be started.
  explicit Process(const Command& command);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  /// Its exit status, or 128 plus the signal that ended it. Empty if it still runs after `timeout`.
  std::optional<int> wait(Duration timeout);

  [[nodiscard]] int id() const { return pid_; }
  void signal(int number) const;

  /// What it has written so far.
  [[nodiscard]] std::string output() const { return output_.read(); }
  [[nodiscard]] std::string errors() const { return errors_.read(); }

 private:
  /// Unlike a pipe, it never makes the child wait for a reader.
  class MemoryFile {
   public:
    explicit MemoryFile(const std::string& content = "");
    MemoryFile(const MemoryFile&) = delete;
    MemoryFile& operator=(const MemoryFile&) = delete;
    ~MemoryFile();

    [[nodiscard]] int descriptor() const { return descriptor_; }
    [[nodiscard]] std::string read() const;

   private:
    int descriptor_;
  };

  MemoryFile output_;
  MemoryFile errors_;
  int pid_ = 0;
  std::optional<int> status_;
};

}  // namespace gpuscale
