#include "simulator/verdict/schema.h"

#include <limits>

namespace gpuscale::simulator {
namespace {

using cel::Type;

Type makeResultType() {
  const Type count = Type::integer();
  const Type real = Type::real();
  const Type text = Type::string();
  const auto byName = [&](Type value) { return Type::map(text, std::move(value)); };
  const Type pods = Type::object(
      "pods", {{"total", count}, {"scheduled", count}, {"unscheduled", count}, {"evicted", count}});
  const Type waits =
      Type::object("waitSeconds", {{"p50", real}, {"p95", real}, {"p99", real}, {"max", real}});
  const Type group = Type::object(
      "group", {{"peak", count}, {"final", count}, {"nodeHours", real}, {"cost", real}});
  const Type pending =
      Type::object("pending", {{"workload", text}, {"count", count}, {"reasons", byName(text)}});
  const Type blocker =
      Type::object("blocker", {{"code", text}, {"object", text}, {"message", text}});
  return Type::object(
      "result",
      {{"policy", text},
       {"simulatedSeconds", real},
       {"cost", real},
       {"pods", pods},
       {"waitSeconds", waits},
       {"gpuHours", Type::object("gpuHours", {{"provisioned", real}, {"allocated", real}})},
       {"groups", byName(group)},
       {"workloads", byName(Type::object("workload", {{"pods", pods}, {"waitSeconds", waits}}))},
       {"pending", Type::list(pending)},
       {"keptNodes", byName(Type::list(blocker))}});
}

cel::Value convert(const Field& field, const Type& type) {
  cel::Value::Fields entries;
  switch (type.kind()) {
    case cel::Kind::kObject:
      for (const auto& [name, part] : type.fields())
        entries[name] = name == "cost" && !field[name] ? cel::Value() : convert(field[name], part);
      return cel::Value::map(std::move(entries));
    case cel::Kind::kMap:
      for (const auto& [name, entry] : field.entries())
        entries[name] = convert(entry, type.parts()[1]);
      return cel::Value::map(std::move(entries));
    case cel::Kind::kList:
      return cel::Value::list(
          field.each([&](const Field& item) { return convert(item, type.parts()[0]); }));
    case cel::Kind::kInt:
      return cel::Value(field.integer(0, std::numeric_limits<std::int64_t>::max()));
    case cel::Kind::kDouble:
      return cel::Value(field.number(0, 1e30));
    default:
      return cel::Value(field.string());
  }
}

}  // namespace

const Type& resultType() {
  static const Type type = makeResultType();
  return type;
}

cel::Value toCel(const Field& result) {
  return convert(result, resultType());
}

}  // namespace gpuscale::simulator
