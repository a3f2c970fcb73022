#include "estimator/devices/selectors.h"

#include <algorithm>
#include <array>
#include <optional>
#include <set>
#include <unordered_map>

#include <fmt/format.h>

#include "cel/program.h"

namespace gpuscale::estimator {
namespace {

using kube::Attribute;

cel::Program compileSelector(const std::string& expression) {
  using cel::Type;
  const auto byDomain = [](Type value) {
    return Type::map(Type::string(), Type::map(Type::string(), std::move(value)));
  };
  return cel::Program::compilePredicate(
      expression,
      {{"device", Type::object("Device", {{"driver", Type::string()},
                                          {"attributes", byDomain(Type::dyn())},
                                          {"capacity", byDomain(Type::quantity())},
                                          {"allowMultipleAllocations", Type::boolean()}})}});
}

/// The domain and the id of an attribute or a capacity.
std::pair<std::string_view, std::string_view> splitName(std::string_view name,
                                                        std::string_view driver) {
  const std::size_t slash = name.find('/');
  if (slash == std::string_view::npos) return {driver, name};
  return {name.substr(0, slash), name.substr(slash + 1)};
}

cel::Value toCel(const Attribute& attribute) {
  if (attribute.type == Attribute::Type::kInt)
    return cel::Value(std::int64_t{std::stoll(attribute.text)});
  if (attribute.type == Attribute::Type::kBool) return cel::Value(attribute.text == "true");
  if (attribute.type == Attribute::Type::kString) return cel::Value(attribute.text);
  if (const auto version = cel::Semver::parse(attribute.text)) return cel::Value(*version);
  throw cel::EvaluationError(
      fmt::format("the version {} is not of the form 1.2.3", attribute.text));
}

cel::Value toCel(const kube::Capacity& capacity) {
  return cel::Value(capacity.value);
}

template <typename Entries>
cel::Value toCelByDomain(const Entries& entries, const std::string& driver) {
  std::map<std::string_view, cel::Value::Fields> domains;
  for (const auto& [name, value] : entries) {
    const auto [domain, id] = splitName(name, driver);
    domains[domain].emplace(id, toCel(value));
  }
  cel::Value::Fields all;
  for (auto& [domain, fields] : domains) all.emplace(domain, cel::Value::map(std::move(fields)));
  return cel::Value::mapWithDefault(std::move(all), cel::Value::map({}));
}

Verdict evaluate(const cel::Program& program, const std::string& driver,
                 const kube::Device& device) {
  try {
    return {program.test(
        {{"device",
          cel::Value::map({{"driver", cel::Value(driver)},
                           {"attributes", toCelByDomain(device.attributes, driver)},
                           {"capacity", toCelByDomain(device.capacity, driver)},
                           {"allowMultipleAllocations", cel::Value(device.isShareable)}})}})};
  } catch (const cel::EvaluationError& error) {
    return {false, error.what()};
  }
}

}  // namespace

struct Selectors::Compiled {
  std::optional<cel::Program> program;
  Verdict failure;  // If it does not compile.
  std::vector<cel::Program::Path> paths;
  std::unordered_map<std::string, Verdict> byKind;

  /// Calls `use(name, text, type)` for each attribute and capacity that the program can see.
  template <typename Use>
  void forEachInput(const std::string& driver, const kube::Device& device, const Use& use) const {
    const auto isRead = [&](std::string_view field, std::string_view name) {
      const auto [domain, id] = splitName(name, driver);
      const std::array<std::string_view, 4> full = {"device", field, domain, id};
      return std::ranges::any_of(paths, [&](const cel::Program::Path& path) {
        const auto [left, right] = std::ranges::mismatch(path, full);
        return left == path.end() || right == full.end();
      });
    };
    for (const auto& [name, attribute] : device.attributes) {
      if (isRead("attributes", name)) use(name, attribute.text, static_cast<int>(attribute.type));
    }
    for (const auto& [name, capacity] : device.capacity) {
      if (isRead("capacity", name)) use(name, capacity.value.toString(), -1);
    }
  }
};

Selectors::Selectors() = default;
Selectors::~Selectors() = default;

const Verdict& Selectors::test(std::span<const kube::DeviceSelector> selectors,
                               const std::string& driver, const kube::Device& device) {
  static const Verdict kMatch{true};
  for (const kube::DeviceSelector& selector : selectors) {
    Compiled& compiled = compile(selector.expression);
    if (!compiled.program) return compiled.failure;
    std::string kind = driver + (device.isShareable ? '+' : '-');
    compiled.forEachInput(driver, device,
                          [&](const std::string& name, const std::string& text, int type) {
                            fmt::format_to(std::back_inserter(kind), " {} {} {} {}{}", type,
                                           name.size(), text.size(), name, text);
                          });
    const auto [entry, isNew] = compiled.byKind.try_emplace(std::move(kind));
    if (isNew) {
      entry->second = evaluate(*compiled.program, driver, device);
      ++evaluations_;
    }
    if (!entry->second.matches) return entry->second;
  }
  return kMatch;
}

std::map<std::string, std::string> Selectors::inputsOf(const kube::DeviceSelector& selector,
                                                       const std::string& driver,
                                                       const kube::Device& device) {
  std::map<std::string, std::string> inputs;
  compile(selector.expression)
      .forEachInput(
          driver, device, [&](const std::string& name, const std::string& text, int /*type*/) {
            // A selector that binds a whole domain can see more than it is about.
            if (selector.expression.find(splitName(name, driver).second) != std::string::npos)
              inputs[name] = text;
          });
  return inputs;
}

Selectors::Compiled& Selectors::compile(const std::string& expression) {
  std::unique_ptr<Compiled>& compiled = compiled_[expression];
  if (compiled) return *compiled;
  compiled = std::make_unique<Compiled>();
  try {
    compiled->paths = compiled->program.emplace(compileSelector(expression)).paths();
  } catch (const cel::CompileError& error) {
    compiled->failure.error = error.what();
  }
  return *compiled;
}

void checkSelectors(std::span<const std::shared_ptr<kube::Object>> objects) {
  std::set<std::string_view> checked;
  const auto check = [&](const std::vector<kube::DeviceSelector>& selectors) {
    for (const kube::DeviceSelector& selector : selectors) {
      try {
        if (checked.insert(selector.expression).second) compileSelector(selector.expression);
      } catch (const cel::CompileError& error) {
        throw InputError(fmt::format("{}: {}", selector.location, error.what()));
      }
    }
  };
  const auto checkClaim = [&](const kube::ClaimSpec& spec) {
    for (const kube::DeviceRequest& request : spec.requests) {
      for (const kube::DeviceAlternative& alternative : request.alternatives)
        check(alternative.selectors);
    }
  };
  for (const auto& object : objects) {
    if (object->kind == kube::Kind::kDeviceClass) {
      check(kube::as<kube::DeviceClass>(object)->selectors);
    } else if (object->kind == kube::Kind::kResourceClaim) {
      checkClaim(*kube::as<kube::ResourceClaim>(object)->spec);
    } else if (object->kind == kube::Kind::kResourceClaimTemplate) {
      checkClaim(*kube::as<kube::ResourceClaimTemplate>(object)->spec);
    }
  }
}

}  // namespace gpuscale::estimator
