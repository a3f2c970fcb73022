#include "kube/codec/parts.h"

namespace gpuscale::kube {
Value encodeTaint(const Taint& taint) {
  return Value::map({{"key", taint.key},
                     {"value", taint.value},
                     {"effect", taint.effect},
                     {"timeAdded", encodeTime(taint.added.value_or(Time()))}})
      .withoutEmpty();
}

Taint decodeTaint(const Field& field) {
  Taint taint{field["key"].string(), field["value"].stringOr(""),
              field["effect"].oneOf({kNoSchedule, kPreferNoSchedule, kNoExecute})};
  if (const Field added = field["timeAdded"]) taint.added = added.timestampOr({});
  return taint;
}

void decodeBody(const Field& field, Node& node) {
  const Field spec = field["spec"];
  node.providerId = spec["providerID"].stringOr("");
  node.unschedulable = spec["unschedulable"].booleanOr(false);
  node.taints = spec["taints"].each(decodeTaint);

  const Field status = field["status"];
  node.capacity = decodeResources(status["capacity"]);
  node.allocatable = decodeResources(status["allocatable"]);
  if (node.allocatable.empty()) node.allocatable = node.capacity;
  node.phase = status["phase"].stringOr("");
  node.conditions = status["conditions"].each(decodeCondition);
  const Field info = status["nodeInfo"];
  node.kubeletVersion = info["kubeletVersion"].stringOr("");
  node.operatingSystem = info["operatingSystem"].stringOr("");
  node.architecture = info["architecture"].stringOr("");
}

void encodeBody(const Node& node, Value& out) {
  out.add("spec", Value::map({{"providerID", node.providerId},
                              {"unschedulable", node.unschedulable ? Value(true) : Value()},
                              {"taints", Value::listOf(node.taints, encodeTaint)}})
                      .withoutEmpty());
  const Value info = Value::map({{"architecture", node.architecture},
                                 {"kubeletVersion", node.kubeletVersion},
                                 {"operatingSystem", node.operatingSystem}})
                         .withoutEmpty();
  out.add("status", Value::map({{"capacity", encodeResources(node.capacity)},
                                {"allocatable", encodeResources(node.allocatable)},
                                {"phase", node.phase},
                                {"conditions", Value::listOf(node.conditions, encodeCondition)},
                                {"nodeInfo", info}})
                        .withoutEmpty());
}

}  // namespace gpuscale::kube
