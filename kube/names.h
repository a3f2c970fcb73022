#pragma once

#include <string_view>

/// The API server's rules for names. Each `k...Form` words its rule for a message.
namespace gpuscale::kube {

inline constexpr std::string_view kDnsNameForm =
    "lower-case letters, digits, '-' and '.', with a letter or digit at each end";
bool isDnsName(std::string_view name);

inline constexpr std::string_view kDnsLabelForm =
    "at most 63 lower-case letters, digits and '-', with a letter or digit at each end";
bool isDnsLabel(std::string_view name);

inline constexpr std::string_view kLabelValueForm =
    "at most 63 letters, digits, '-', '_' and '.', with a letter or digit at each end";
bool isLabelValue(std::string_view value);

/// The key of a label or taint, or the name of a resource.
inline constexpr std::string_view kQualifiedNameForm =
    "an optional domain and '/', then at most 63 letters, digits, '-', '_' and '.'";
bool isQualifiedName(std::string_view name);

}  // namespace gpuscale::kube
