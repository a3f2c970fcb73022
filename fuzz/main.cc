// libFuzzer's entry points. It leaves arguments that start with "--" to the program.

#include <cstdint>
#include <span>
#include <stdexcept>

#include "fuzz/targets.h"

namespace {

gpuscale::fuzz::Check& chosenCheck() {
  static gpuscale::fuzz::Check check = nullptr;
  return check;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-non-const-parameter)
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  for (const std::string_view argument : std::span(*argv, *argc)) {
    if (argument.starts_with("--")) chosenCheck() = gpuscale::fuzz::findCheck(argument.substr(2));
  }
  if (chosenCheck() == nullptr) throw std::invalid_argument("name a parser, such as --yaml");
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  chosenCheck()({reinterpret_cast<const char*>(data), size});
  return 0;
}
// NOLINTEND(readability-identifier-naming,readability-non-const-parameter)
