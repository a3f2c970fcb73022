#include "cel/library/unsupported.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace gpuscale::cel {
namespace {

/// The names in each of the missing libraries.
constexpr std::array<std::string_view, 10> kMissingLibraries = {
    "timestamp duration getFullYear getMonth getDate getDayOfMonth getDayOfWeek getDayOfYear "
    "getHours getMinutes getSeconds getMilliseconds",
    "bytes type format includes",
    "sets.contains sets.equivalent sets.intersects",
    "existsOne transformList transformMap transformMapEntry",
    "distinct flatten lists.range reverse slice sort sortBy",
    "first last optional.unwrap unwrapOpt",
    "url isURL getScheme getHost getHostname getPort getEscapedPath getQuery",
    "ip isIP ip.isCanonical family isUnspecified isLoopback isLinkLocalMulticast "
    "isLinkLocalUnicast isGlobalUnicast",
    "cidr isCIDR containsIP containsCIDR masked prefixLength",
    "validate format.named format.dns1123Label format.dns1123Subdomain format.dns1035Label "
    "format.qualifiedName format.dns1123LabelPrefix format.dns1123SubdomainPrefix "
    "format.dns1035LabelPrefix format.labelValue format.uri format.uuid format.byte format.date "
    "format.datetime",
};

bool isAmong(std::string_view name, std::string_view names) {
  const std::vector<std::string> all = split(names, ' ');
  return std::ranges::find(all, name) != all.end();
}

}  // namespace

bool isUnsupported(std::string_view function) {
  return std::ranges::any_of(kMissingLibraries,
                             [&](std::string_view names) { return isAmong(function, names); });
}

bool isTypeName(std::string_view name) {
  return isAmong(name, "bool bytes double int list map null_type optional_type string type uint");
}

}  // namespace gpuscale::cel
