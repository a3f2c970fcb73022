#pragma once

#include <string_view>

/// What must hold of each parser, whatever it is given. libFuzzer looks for input that breaks it,
/// and the tests replay fuzz/seeds/, which keeps what it has found.
namespace gpuscale::fuzz {

/// Bad input is no fault. Any exception that leaves it is one.
using Check = void (*)(std::string_view input);

/// By the name of its folder of seeds. Null if there is none such.
Check findCheck(std::string_view name);

}  // namespace gpuscale::fuzz
