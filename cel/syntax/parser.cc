#include "cel/syntax/parser.h"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include <fmt/format.h>

#include "base/integers.h"
#include "base/text.h"
#include "cel/limits.h"
#include "cel/syntax/lexer.h"
#include "cel/syntax/macros.h"

namespace gpuscale::cel {
namespace {

using Category = Token::Category;

constexpr std::array<std::string_view, 17> kReservedWords = {
    "as",  "break", "const",   "continue",  "else",   "for", "function", "if",   "import",
    "let", "loop",  "package", "namespace", "return", "var", "void",     "while"};

/// How tightly a binary operator binds; 0 for any other token.
int precedenceOf(const Token& token) {
  constexpr std::array<std::pair<std::string_view, int>, 14> kOperators = {{{"||", 1},
                                                                            {"&&", 2},
                                                                            {"==", 3},
                                                                            {"!=", 3},
                                                                            {"<", 3},
                                                                            {"<=", 3},
                                                                            {">", 3},
                                                                            {">=", 3},
                                                                            {"in", 3},
                                                                            {"+", 4},
                                                                            {"-", 4},
                                                                            {"*", 5},
                                                                            {"/", 5},
                                                                            {"%", 5}}};
  for (const auto& [symbol, precedence] : kOperators) {
    if (token.text == symbol) return precedence;
  }
  return 0;
}

/// A node that so far covers only `token`.
Node nodeAt(const Token& token, Op op) {
  return {.op = op, .range = token.range, .position = token.range.begin};
}

Node namedNodeAt(const Token& token, Op op) {
  Node node = nodeAt(token, op);
  node.name = token.text;
  return node;
}

/// Recursive descent, with one method for each level of the grammar.
class Parser {
 public:
  explicit Parser(const Source& source) : source_(source), tokens_(tokenize(source)) {}

  Node whole() {
    Node root = expression();
    if (peek().category != Category::kEnd) failExpecting("an operator or the end");
    return root;
  }

 private:
  [[nodiscard]] const Token& peek(std::size_t ahead = 0) const {
    return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
  }
  [[nodiscard]] const Token& previous() const { return tokens_[next_ - 1]; }
  const Token& take() { return tokens_[next_++]; }

  bool accept(std::string_view symbol) {
    if (peek().text != symbol) return false;
    ++next_;
    return true;
  }

  void expect(std::string_view symbol) {
    if (!accept(symbol)) failExpecting(quote(symbol));
  }

  [[noreturn]] void failExpecting(std::string_view expected) const {
    const std::string found = peek().category == Category::kEnd ? "the end" : quote(peek().text);
    source_.fail(peek().range.begin, fmt::format("expected {}, found {}", expected, found));
  }

  void limitDepth(std::size_t depth, std::size_t position) const {
    if (depth <= kMaxDepth) return;
    source_.fail(position, fmt::format("the expression is more than {} levels deep", kMaxDepth));
  }

  /// Adds an operand, and stretches the node from there to the last token taken.
  void add(Node& node, Node operand) const {
    node.range = {std::min(node.range.begin, operand.range.begin), previous().range.end};
    node.depth = std::max(node.depth, operand.depth + 1);
    limitDepth(node.depth, node.position);
    node.operands.push_back(std::move(operand));
  }

  /// Puts `outer` in the place of `node`, which becomes its first operand.
  void wrap(Node& node, Node outer) const {
    add(outer, std::move(node));
    node = std::move(outer);
  }

  void close(Node& node, std::string_view bracket) {
    if (!accept(bracket)) failExpecting(fmt::format(R"("," or "{}")", bracket));
    node.range.end = previous().range.end;
  }

  Node expression() {
    limitDepth(++nesting_, peek().range.begin);
    Node node = binary(1);
    if (accept("?")) {
      wrap(node, nodeAt(previous(), Op::kConditional));
      add(node, binary(1));
      expect(":");
      add(node, expression());
    }
    --nesting_;
    return node;
  }

  Node binary(int leastPrecedence) {
    Node node = unary();
    while (precedenceOf(peek()) >= leastPrecedence) {
      const Token& symbol = take();
      if (symbol.text == "&&" || symbol.text == "||") {
        const Op op = symbol.text == "&&" ? Op::kAnd : Op::kOr;
        if (node.op != op) wrap(node, nodeAt(symbol, op));
      } else {
        wrap(node, namedNodeAt(symbol, Op::kCall));
      }
      add(node, binary(precedenceOf(symbol) + 1));
    }
    return node;
  }

  [[nodiscard]] bool seesNegativeNumber() const {
    return peek().text == "-" &&
           (peek(1).category == Category::kInteger || peek(1).value.kind() == Kind::kDouble);
  }

  Node unary() {
    const Token& symbol = peek();
    if ((symbol.text != "!" && symbol.text != "-") || seesNegativeNumber()) return member();
    bool isOdd = false;
    while (accept(symbol.text)) isOdd = !isOdd;
    Node node = member();
    if (isOdd) wrap(node, namedNodeAt(symbol, Op::kCall));
    return node;
  }

  Node member() {
    Node node = primary();
    while (true) {
      if (accept(".")) {
        selection(node);
      } else if (accept("[")) {
        wrap(node, nodeAt(previous(), Op::kIndex));
        node.isOptional = accept("?");
        add(node, expression());
        expect("]");
        node.range.end = previous().range.end;
      } else if (peek().text == "{" && previous().category == Category::kName) {
        source_.refuse(node.range.begin, "a message literal");
      } else {
        return node;
      }
    }
  }

  /// What follows a dot.
  void selection(Node& node) {
    const bool isOptional = accept("?");
    if (peek().category != Category::kName) failExpecting("the name of a field or a method");
    const Token& name = take();
    wrap(node, namedNodeAt(name, Op::kIndex));
    if (!isOptional && accept("(")) return arguments(node, Form::kMethod);
    node.isOptional = isOptional;
    add(node, {.range = name.range, .position = name.range.begin, .value = Value(node.name)});
  }

  void arguments(Node& call, Form form) {
    call.op = Op::kCall;
    call.form = form;
    if (peek().text != ")") {
      add(call, expression());
      while (accept(",")) add(call, expression());
    }
    close(call, ")");
    expandMacro(call, source_);
  }

  Node primary() {
    if (accept("[")) return aggregate(Op::kList, "]");
    if (accept("{")) return aggregate(Op::kMap, "}");
    if (accept("(")) return parenthesized();
    if (peek().category == Category::kName || accept(".")) return identifier();
    return literal();
  }

  Node parenthesized() {
    const std::size_t begin = previous().range.begin;
    Node node = expression();
    expect(")");
    node.range = {begin, previous().range.end};
    return node;
  }

  Node identifier() {
    if (peek().category != Category::kName) failExpecting("a name");
    Node node = namedNodeAt(take(), Op::kVariable);
    if (std::ranges::find(kReservedWords, node.name) != kReservedWords.end()) {
      source_.fail(node.position, quote(node.name) + " is a reserved word");
    }
    if (accept("(")) arguments(node, Form::kFunction);
    return node;
  }

  Node literal() {
    Node node = nodeAt(peek(), Op::kLiteral);
    const bool isNegative = seesNegativeNumber() && accept("-");
    if (peek().category == Category::kInteger) {
      const Int128 number = Int128{take().value.asUint()} * (isNegative ? -1 : 1);
      if (number < std::numeric_limits<std::int64_t>::min() ||
          number > std::numeric_limits<std::int64_t>::max()) {
        source_.fail(node.position, "the number is out of the range of an int");
      }
      node.value = Value(static_cast<std::int64_t>(number));
    } else if (peek().category == Category::kLiteral) {
      node.value = isNegative ? Value(-take().value.asDouble()) : take().value;
    } else {
      failExpecting("a value");
    }
    node.range.end = previous().range.end;
    return node;
  }

  Node aggregate(Op op, std::string_view bracket) {
    Node node = nodeAt(previous(), op);
    while (peek().text != bracket) {
      const Token& first = peek();
      const bool isOptional = accept("?");
      if (op == Op::kMap) {
        add(node, expression());
        expect(":");
      }
      Node item = expression();
      if (isOptional) wrap(item, nodeAt(first, Op::kIfPresent));
      add(node, std::move(item));
      if (!accept(",")) break;
    }
    close(node, bracket);
    return node;
  }

  const Source& source_;
  std::vector<Token> tokens_;
  std::size_t next_ = 0;
  std::size_t nesting_ = 0;
};

}  // namespace

Node parse(const Source& source) {
  return Parser(source).whole();
}

}  // namespace gpuscale::cel
