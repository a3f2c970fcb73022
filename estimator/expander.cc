#include "estimator/expander.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/format.h>

#include "base/text.h"

namespace gpuscale::estimator {
namespace {

/// `measure` names the score in a reason.
template <typename Score>
void keepLowest(std::vector<Option>& options, const Choice& choice, std::string_view measure,
                const Score& score) {
  std::vector<double> scores;
  std::ranges::transform(options, std::back_inserter(scores), score);
  const auto lowest = std::ranges::min_element(scores);
  const std::string& winner = choice.offers[options[lowest - scores.begin()].offer].name;
  std::vector<Option> kept;
  for (std::size_t i = 0; i < options.size(); ++i) {
    if (scores[i] == *lowest) {
      kept.push_back(std::move(options[i]));
      continue;
    }
    choice.outbid->emplace_back(
        choice.offers[options[i].offer].name,
        fmt::format("{} would be {}, against {} for {}", measure,
                    std::isinf(scores[i]) ? "unknown" : formatNumber(scores[i], 3),
                    formatNumber(*lowest, 3), winner));
  }
  options = std::move(kept);
}

double idleShare(const Option& option, const Choice& choice, const char* resource,
                 std::int64_t Shape::* request) {
  const kube::Node& node = *choice.offers[option.offer].fresh.node;
  const Int128 bought = Int128{option.packing.nodes} *
                        kube::toAmount(resource, kube::quantityOf(node.capacity, resource));
  Int128 idle = bought;
  for (std::size_t i = 0; i < choice.demands.size(); ++i) {
    idle -= Int128{totalOf(option.packing.shares[i])} * (*choice.demands[i].shape).*request;
  }
  return bought == 0 ? 0 : static_cast<double>(idle) / static_cast<double>(bought);
}

}  // namespace

void keepLeastWaste(std::vector<Option>& options, const Choice& choice) {
  keepLowest(options, choice, "the idle share of cpu plus that of memory",
             [&](const Option& option) {
               return idleShare(option, choice, kube::kCpu, &Shape::cpu) +
                      idleShare(option, choice, kube::kMemory, &Shape::memory);
             });
}

void keepCheapest(std::vector<Option>& options, const Choice& choice) {
  keepLowest(options, choice, "the price per hour", [&](const Option& option) {
    return choice.offers[option.offer].pricePerHour.value_or(
               std::numeric_limits<double>::infinity()) *
           static_cast<double>(option.packing.nodes);
  });
}

void keepFewestGpus(std::vector<Option>& options, const Choice& choice) {
  keepLowest(options, choice, "the number of GPUs", [&](const Option& option) {
    return static_cast<double>(choice.offers[option.offer].cards) *
           static_cast<double>(option.packing.nodes);
  });
}

void keepFirst(std::vector<Option>& options, const Choice& choice) {
  const std::string& winner = choice.offers[options.front().offer].name;
  for (; options.size() > 1; options.pop_back()) {
    choice.outbid->emplace_back(choice.offers[options.back().offer].name, "tied with " + winner);
  }
}

void keepAnyOne(std::vector<Option>& options, const Choice& choice) {
  std::swap(options.front(), options[choice.random->below(options.size())]);
  keepFirst(options, choice);
}

}  // namespace gpuscale::estimator
