#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "kube/codec/parts.h"

namespace gpuscale::kube {
namespace {

/// A list that the API server lets have at most `most` items.
Field atMost(const Field& list, std::size_t most) {
  if (list.items().size() > most) list.fail(fmt::format("expected at most {} of them", most));
  return list;
}

std::vector<DeviceSelector> decodeSelectors(const Field& list) {
  return atMost(list, 32).each([](const Field& selector) {
    const Field expression = selector["cel"]["expression"].required("a CEL expression");
    return DeviceSelector{expression.string(), expression.location()};
  });
}

Value encodeSelectors(const std::vector<DeviceSelector>& selectors) {
  return Value::listOf(selectors, [](const DeviceSelector& selector) {
    return Value::map({{"cel", Value::map({{"expression", selector.expression}})}});
  });
}

ResourceList decodeAmounts(const Field& field) {
  ResourceList amounts;
  for (const auto& [name, amount] : field.entries()) amounts[name] = decodeAmount(amount);
  return amounts;
}

DeviceAlternative decodeAlternative(const Field& field) {
  field.warnOfKeysOtherThan({"name", "deviceClassName", "selectors", "allocationMode", "count",
                             "adminAccess", "tolerations", "capacity"});
  field["capacity"].warnOfKeysOtherThan({"requests"});
  DeviceAlternative alternative{
      .className = field["deviceClassName"].required("a DeviceClass's name").string(),
      .selectors = decodeSelectors(field["selectors"]),
      .adminAccess = field["adminAccess"].booleanOr(false),
      .tolerations = field["tolerations"].each(decodeToleration),
      .capacity = decodeAmounts(field["capacity"]["requests"])};
  const std::int64_t count = field["count"].integerOr(0);  // Zero is how Go writes "not set".
  if (field["allocationMode"].oneOf({"", "ExactCount", "All"}) != "All") {
    alternative.count = std::max<std::int64_t>(count, 1);
  } else if (count == 0) {
    alternative.count.reset();
  } else {
    field["count"].fail("expected no count with allocationMode All");
  }
  return alternative;
}

Value encodeAlternative(const DeviceAlternative& alternative) {
  const Value capacity = encodeResources(alternative.capacity);
  return Value::map({{"name", alternative.name},
                     {"deviceClassName", alternative.className},
                     {"selectors", encodeSelectors(alternative.selectors)},
                     {"allocationMode", alternative.count ? "ExactCount" : "All"},
                     {"count", alternative.count},
                     {"adminAccess", alternative.adminAccess ? Value(true) : Value()},
                     {"tolerations", Value::listOf(alternative.tolerations, encodeToleration)},
                     {"capacity", Value::map({{"requests", capacity}}).withoutEmpty()}})
      .withoutEmpty();
}

/// `isFlat`: before v1beta2, the fields of `exactly` stand in the request itself.
DeviceRequest decodeRequest(const Field& field, bool isFlat) {
  DeviceRequest request{field["name"].required("the request's name").string()};
  const Field exactly = isFlat && field["deviceClassName"].hasContent() ? field : field["exactly"];
  if (exactly.hasContent() == field["firstAvailable"].hasContent() ||
      (isFlat && field["exactly"])) {
    field.fail(isFlat ? "expected either deviceClassName or firstAvailable in this apiVersion"
                      : "expected either `exactly`, with the deviceClassName, or firstAvailable");
  }
  if (!isFlat) field.warnOfKeysOtherThan({"name", "exactly", "firstAvailable"});
  if (exactly) request.alternatives.push_back(decodeAlternative(exactly));
  for (const Field& entry : atMost(field["firstAvailable"], 8).items()) {
    request.alternatives.push_back(decodeAlternative(entry));
    request.alternatives.back().name = entry["name"].required("the subrequest's name").string();
  }
  return request;
}

Value encodeRequest(const DeviceRequest& request) {
  if (request.alternatives.front().name.empty()) {
    return Value::map(
        {{"name", request.name}, {"exactly", encodeAlternative(request.alternatives.front())}});
  }
  return Value::map({{"name", request.name},
                     {"firstAvailable", Value::listOf(request.alternatives, encodeAlternative)}});
}

DeviceConstraint decodeConstraint(const Field& field, const std::vector<std::string>& names) {
  field.warnOfKeysOtherThan({"requests", "matchAttribute", "distinctAttribute"});
  const bool wantsDistinct = field["distinctAttribute"].hasContent();
  if (wantsDistinct == field["matchAttribute"].hasContent()) {
    field.fail("expected either matchAttribute or distinctAttribute");
  }
  const Field attribute = field[wantsDistinct ? "distinctAttribute" : "matchAttribute"];
  if (attribute.string().find('/') == std::string::npos) {
    attribute.failExpecting("a name with its domain, such as gpu.nvidia.com/parentUUID");
  }
  for (const Field& name : field["requests"].items()) {
    if (std::ranges::count(names, name.string()) > 0) continue;
    const std::vector<std::string_view> choices(names.begin(), names.end());
    name.fail(fmt::format("there is no request {}; {}", quote(name.string()),
                          suggest(name.string(), choices)));
  }
  return {field["requests"].strings(), attribute.string(), wantsDistinct};
}

Value encodeConstraint(const DeviceConstraint& constraint) {
  const char* key = constraint.wantsDistinct ? "distinctAttribute" : "matchAttribute";
  return Value::map({{"requests", Value::listOf(constraint.requests, std::identity())},
                     {key, constraint.attribute}})
      .withoutEmpty();
}

ClaimSpecPtr decodeClaimSpec(const Field& object, const Field& field) {
  const std::string apiVersion = object["apiVersion"].stringOr("");
  const bool isFlat = apiVersion.ends_with("/v1beta1") || apiVersion.ends_with("/v1alpha3");
  field.allowOnly({"devices"});
  const Field devices = field["devices"];
  devices.warnOfKeysOtherThan({"requests", "constraints", "config"});

  ClaimSpec spec;
  std::vector<std::string> names;
  for (const Field& entry : atMost(devices["requests"], 32).items()) {
    const DeviceRequest& request = spec.requests.emplace_back(decodeRequest(entry, isFlat));
    if (std::ranges::count(names, request.name) > 0) entry["name"].fail("this name is there twice");
    names.push_back(request.name);
    for (const DeviceAlternative& alternative : request.alternatives) {
      if (!alternative.name.empty()) names.push_back(request.nameOf(alternative));
    }
  }
  spec.constraints = atMost(devices["constraints"], 32).each([&](const Field& entry) {
    return decodeConstraint(entry, names);
  });
  return std::make_shared<const ClaimSpec>(std::move(spec));
}

AllocatedDevice decodeAllocated(const Field& field) {
  return {field["request"].stringOr(""), {field["driver"].string(), field["pool"].string()},
          field["device"].string(),      field["adminAccess"].booleanOr(false),
          field["shareID"].stringOr(""), decodeAmounts(field["consumedCapacity"])};
}

Value encodeAllocated(const AllocatedDevice& device) {
  return Value::map({{"request", device.request},
                     {"driver", device.pool.driver},
                     {"pool", device.pool.name},
                     {"device", device.device},
                     {"adminAccess", device.adminAccess ? Value(true) : Value()},
                     {"shareID", device.shareId},
                     {"consumedCapacity", encodeResources(device.consumed)}})
      .withoutEmpty();
}

}  // namespace

Value encodeClaimSpec(const ClaimSpec& spec) {
  const Value devices =
      Value::map({{"requests", Value::listOf(spec.requests, encodeRequest)},
                  {"constraints", Value::listOf(spec.constraints, encodeConstraint)}})
          .withoutEmpty();
  return Value::map({{"devices", devices}});
}

void decodeBody(const Field& field, DeviceClass& deviceClass) {
  const Field spec = field["spec"];
  spec.warnOfKeysOtherThan({"selectors", "config", "extendedResourceName"});
  deviceClass.selectors = decodeSelectors(spec["selectors"]);
  deviceClass.extendedResourceName = spec["extendedResourceName"].stringOr("");
}

void encodeBody(const DeviceClass& deviceClass, Value& out) {
  out.add("spec", Value::map({{"selectors", encodeSelectors(deviceClass.selectors)},
                              {"extendedResourceName", deviceClass.extendedResourceName}})
                      .withoutEmpty());
}

void decodeBody(const Field& field, ResourceClaim& claim) {
  claim.spec = decodeClaimSpec(field, field["spec"]);
  if (const Field allocation = field["status"]["allocation"]) {
    claim.allocation = {allocation["devices"]["results"].each(decodeAllocated),
                        allocation["nodeSelector"]["nodeSelectorTerms"].each(decodeTerm)};
  }
  claim.reservedFor = field["status"]["reservedFor"].each([](const Field& consumer) {
    return Consumer{consumer["name"].string(), consumer["uid"].stringOr("")};
  });
}

void encodeBody(const ResourceClaim& claim, Value& out) {
  out.add("spec", encodeClaimSpec(*claim.spec));
  if (!claim.allocation) return;
  const auto encodeConsumer = [](const Consumer& consumer) {
    return Value::map({{"resource", "pods"}, {"name", consumer.name}, {"uid", consumer.uid}});
  };
  const Value results = Value::listOf(claim.allocation->devices, encodeAllocated);
  const Value terms = Value::listOf(claim.allocation->nodes, encodeTerm);
  const Value allocation =
      Value::map({{"devices", Value::map({{"results", results}})},
                  {"nodeSelector", Value::map({{"nodeSelectorTerms", terms}}).withoutEmpty()}})
          .withoutEmpty();
  out.add("status", Value::map({{"allocation", allocation},
                                {"reservedFor", Value::listOf(claim.reservedFor, encodeConsumer)}})
                        .withoutEmpty());
}

void decodeBody(const Field& field, ResourceClaimTemplate& claimTemplate) {
  claimTemplate.spec = decodeClaimSpec(
      field, field["spec"]["spec"].required("the claim's spec, one level below the template's"));
}

void encodeBody(const ResourceClaimTemplate& claimTemplate, Value& out) {
  out.add("spec", Value::map({{"spec", encodeClaimSpec(*claimTemplate.spec)}}));
}

}  // namespace gpuscale::kube
