#include "estimator/stock/expander.h"

#include "estimator/ranking.h"

namespace gpuscale::estimator {
namespace {

auto groupNameIn(const Choice& choice) {
  return [&choice](const Option& option) { return choice.offers[option.offer].name; };
}

double idleShare(const Option& option, const Choice& choice, const char* resource,
                 std::int64_t Shape::* request) {
  const kube::Node& node = *choice.offers[option.offer].fresh.node;
  const Int128 bought = Int128{choice.nodesOf(option)} *
                        kube::toAmount(resource, kube::quantityOf(node.capacity, resource));
  Int128 idle = bought;
  for (std::size_t i = 0; i < choice.demands.size(); ++i) {
    idle -= Int128{option.pods[i]} * (*choice.demands[i].shape).*request;
  }
  return bought == 0 ? 0 : static_cast<double>(idle) / static_cast<double>(bought);
}

}  // namespace

void keepLowest(std::vector<Option>& options, const Choice& choice, std::string_view measure,
                const Score& score) {
  keepBest(options, Prefer::kLowest, measure, score, groupNameIn(choice), *choice.outbid);
}

void keepHighest(std::vector<Option>& options, const Choice& choice, std::string_view measure,
                 const Score& score) {
  keepBest(options, Prefer::kHighest, measure, score, groupNameIn(choice), *choice.outbid);
}

void keepLeastWaste(std::vector<Option>& options, const Choice& choice) {
  keepLowest(options, choice, "the idle share of cpu plus that of memory",
             [&](const Option& option) {
               return idleShare(option, choice, kube::kCpu, &Shape::cpu) +
                      idleShare(option, choice, kube::kMemory, &Shape::memory);
             });
}

void keepAnyOne(std::vector<Option>& options, const Choice& choice) {
  std::swap(options.front(), options[choice.random->below(options.size())]);
  const std::string& winner = choice.offers[options.front().offer].name;
  for (; options.size() > 1; options.pop_back()) {
    choice.outbid->emplace_back(choice.offers[options.back().offer].name, "tied with " + winner);
  }
}

}  // namespace gpuscale::estimator
