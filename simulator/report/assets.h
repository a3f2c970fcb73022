#pragma once

#include <string_view>

// The files that the build puts into the program: those of page/, and Chart.js.
namespace gpuscale::simulator {

std::string_view pageMarkup();
std::string_view pageStyle();
std::string_view pageScript();
std::string_view chartLibrary();

}  // namespace gpuscale::simulator
