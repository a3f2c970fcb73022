#include "cel/program.h"

#include <algorithm>

#include <fmt/format.h>

#include "cel/checker.h"
#include "cel/evaluator.h"
#include "cel/syntax/parser.h"

namespace gpuscale::cel {

struct Program::Compiled {
  Source source;
  Node root;
  Type type;
};

namespace {

bool isPath(const Node& node) {
  if (node.op == Op::kVariable) return !node.slot;
  return node.op == Op::kIndex && node.operands[1].op == Op::kLiteral && isPath(node.operands[0]);
}

void collectPaths(const Node& node, std::vector<const Node*>& paths) {
  if (isPath(node)) return paths.push_back(&node);
  for (const Node& operand : node.operands) collectPaths(operand, paths);
}

/// Empty unless `node` is a variable, or reaches into one by strings that are literals.
Program::Path keysOf(const Node& node) {
  if (node.op == Op::kVariable && !node.slot) return {node.name};
  if (node.op != Op::kIndex && node.op != Op::kHas) return {};
  const Node& key = node.operands[1];
  if (key.op != Op::kLiteral || key.value.kind() != Kind::kString) return {};
  Program::Path path = keysOf(node.operands[0]);
  if (!path.empty()) path.push_back(key.value.asString());
  return path;
}

void collectKeys(const Node& node, std::vector<Program::Path>& paths) {
  if (Program::Path path = keysOf(node); !path.empty()) return paths.push_back(std::move(path));
  for (const Node& operand : node.operands) collectKeys(operand, paths);
}

}  // namespace

Program Program::compile(std::string_view source, const std::map<std::string, Type>& variables,
                         Numbers numbers) {
  Source text(source);
  Node root = parse(text);
  Type type = check(root, text, variables, numbers);
  return Program(
      std::make_shared<Compiled>(Compiled{std::move(text), std::move(root), std::move(type)}));
}

Program Program::compilePredicate(std::string_view source,
                                  const std::map<std::string, Type>& variables, Numbers numbers) {
  Program program = compile(source, variables, numbers);
  const Compiled& compiled = *program.compiled_;
  if (!unify(compiled.type, Type::boolean())) {
    compiled.source.fail(compiled.root.range.begin,
                         "the result must be a bool, not " + compiled.type.toString());
  }
  return program;
}

Value Program::evaluate(const Value::Fields& variables) const {
  return cel::evaluate(compiled_->root, compiled_->source, variables);
}

bool Program::test(const Value::Fields& variables) const {
  const Value result = evaluate(variables);
  if (result.kind() != Kind::kBool) {
    throw EvaluationError(fmt::format("the result must be a bool, not {}", nameOf(result.kind())));
  }
  return result.asBool();
}

std::vector<Program::Input> Program::inputs(const Value::Fields& variables) const {
  std::vector<const Node*> paths;
  collectPaths(compiled_->root, paths);
  std::vector<Input> inputs;
  for (const Node* node : paths) {
    const std::string path(compiled_->source.excerpt(node->range));
    if (std::ranges::find(inputs, path, &Input::path) != inputs.end()) continue;
    try {
      inputs.push_back({path, cel::evaluate(*node, compiled_->source, variables)});
    } catch (const EvaluationError&) {
      continue;
    }
  }
  return inputs;
}

std::vector<Program::Path> Program::paths() const {
  std::vector<Path> paths;
  collectKeys(compiled_->root, paths);
  return paths;
}

const std::string& Program::source() const {
  return compiled_->source.text();
}

}  // namespace gpuscale::cel
