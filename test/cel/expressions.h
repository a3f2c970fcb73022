#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "cel/program.h"

// Checks of predicates over one variable, `device`, declared as Kubernetes declares it. It is a
// "gpu.nvidia.com" device with 80Gi of memory and these attributes: type "gpu", productName
// "NVIDIA A100-SXM4-80GB", index 3, mig false, driverVersion 550.54.15.
namespace gpuscale::test {

/// "true", "false", or "compile error: " or "run-time error: " and the message.
std::string outcomeOf(std::string_view expression);

struct Failure {
  std::string_view expression;
  std::string_view message;  ///< A part of it.
};

void expectTrue(std::initializer_list<std::string_view> expressions);
void expectFalse(std::initializer_list<std::string_view> expressions);
void expectCompileErrors(std::initializer_list<Failure> failures);
void expectRunTimeErrors(std::initializer_list<Failure> failures);

std::string repeated(std::string_view text, int times);

}  // namespace gpuscale::test
