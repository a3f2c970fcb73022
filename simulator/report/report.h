#pragma once

#include <string>

#include "simulator/result/result.h"
#include "simulator/study/study.h"

// The forms in which one run, or several, are shown. In each, users' text stays text.
namespace gpuscale::simulator {

/// For a terminal.
std::string toText(const Result& result);
std::string toText(const Study& study);

/// For a pull request.
std::string toMarkdown(const Result& result);
std::string toMarkdown(const Study& study);

/// A test suite for each run, and a test case for each expectation.
std::string toJunit(const Result& result);
std::string toJunit(const Study& study);

/// One page that loads nothing else. Its size does not grow with the number of pods.
std::string toHtml(const Result& result);
std::string toHtml(const Study& study);

}  // namespace gpuscale::simulator
