#pragma once

#include <stdexcept>

namespace gpuscale {

/// A file, flag or argument is wrong. The message says where, and what is expected.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The input is fine, but the cluster or the operating system failed.
class SystemError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace gpuscale
