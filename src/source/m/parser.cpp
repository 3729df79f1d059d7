#include <algorithm>
#include <array>
#include <unordered_set>

#include "source/m/once.h"
#include "source/m/scanner.h"
#include "source/m/syntax.h"

namespace ck::m {
namespace {

constexpr std::size_t kMaxNodes = 2'000'000;

struct Operator {
  std::string_view token;
  Op op;
  int precedence;
};

// A token comes before those that begin it.
constexpr auto kOperators = std::to_array<Operator>({{"??", Op::Coalesce, 1},
                                                     {"or", Op::Or, 2},
                                                     {"and", Op::And, 3},
                                                     {"is", Op::Is, 4},
                                                     {"as", Op::As, 5},
                                                     {"=", Op::Equal, 6},
                                                     {"<>", Op::NotEqual, 6},
                                                     {"<=", Op::LessOrEqual, 7},
                                                     {">=", Op::GreaterOrEqual, 7},
                                                     {"<", Op::Less, 7},
                                                     {">", Op::Greater, 7},
                                                     {"+", Op::Add, 8},
                                                     {"-", Op::Subtract, 8},
                                                     {"&", Op::Concatenate, 8},
                                                     {"*", Op::Multiply, 9},
                                                     {"/", Op::Divide, 9},
                                                     {"meta", Op::Meta, 10}});

class Parser {
 public:
  Parser(std::string_view text, Document& document) : in_(text), document_(document) {}

  Node* whole() {
    Node* root = expression();
    if (!in_.at_end()) in_.expected("the end of the expression");
    return root;
  }

 private:
  struct Nesting {
    explicit Nesting(Parser& parser) : depth(parser.depth_) {
      checkpoint();
      if (++depth > kMaxNesting) {
        fail(ErrorKind::Limit, "The M text nests more than {} levels deep at line {}.", kMaxNesting,
             parser.in_.position().line);
      }
    }
    ~Nesting() { --depth; }
    int& depth;
  };

  Node* make(Op op, Position position, std::vector<Node*> operands = {}) {
    if (document_.nodes.size() >= kMaxNodes) fail(ErrorKind::Limit, "The M text has more than {} parts.", kMaxNodes);
    return &document_.nodes.emplace_back(
        Node{.op = op, .document = &document_, .position = position, .operands = std::move(operands)});
  }

  Node* constant(Value value, Position position) {
    Node* node = make(Op::Constant, position);
    node->value = std::move(value);
    return node;
  }

  Node* name(std::string text, Position position) {
    Node* node = make(Op::Name, position);
    node->name = std::move(text);
    return node;
  }

  std::string required(std::optional<std::string> found) const {
    if (!found) in_.expected("a name");
    return std::move(*found);
  }

  /// Items between commas, and then `close`.
  template <typename Item>
  void sequence(std::string_view close, const Item& item) {
    if (in_.accept(close)) return;
    do {
      item();
    } while (in_.accept(","));
    if (!in_.accept(close)) in_.expected(format("',' or '{}'", close));
  }

  void declare(Node& node, std::string text, std::unordered_set<std::string>& seen) const {
    if (!seen.insert(text).second) in_.refuse(format("the name '{}' is defined more than once", text));
    node.names.push_back(std::move(text));
  }

  Node* expression() { return binary(0); }

  Node* binary(int least) {
    Node* left = unary();
    for (;;) {
      const Position at = in_.position();
      const auto* found = std::ranges::find_if(kOperators, [&](const Operator& one) { return in_.at(one.token); });
      if (found == kOperators.end() || found->precedence < least) return left;
      in_.expect(found->token);
      left = make(found->op, at, {left});
      if (found->op == Op::Is || found->op == Op::As) {
        left->types.push_back(primitive_type());
      } else {
        left->operands.push_back(binary(found->precedence + 1));
      }
    }
  }

  Node* unary() {
    const Nesting nesting(*this);
    const Position at = in_.position();
    if (in_.accept("+")) return make(Op::Plus, at, {unary()});
    if (in_.accept("-")) return make(Op::Negate, at, {unary()});
    if (in_.accept("not")) return make(Op::Not, at, {unary()});
    if (in_.accept("type")) return type();
    if (in_.accept("error")) return make(Op::Raise, at, {expression()});
    if (in_.accept("let")) return definitions(make(Op::Let, at));
    if (in_.accept("if")) return conditional(make(Op::If, at));
    if (in_.accept("try")) return attempt(make(Op::Try, at, {expression()}));
    if (in_.accept("each")) {
      Node* node = make(Op::Function, at, {expression()});
      node->names = {"_"};
      node->types.resize(2);
      node->index = 1;
      return node;
    }
    return at_function() ? function() : postfix(primary());
  }

  /// A chain of `else if` does not count as nesting.
  Node* conditional(Node* first) {
    for (Node* node = first;; node = node->operands.back()) {
      node->operands.push_back(expression());
      in_.expect("then");
      node->operands.push_back(expression());
      in_.expect("else");
      const Position at = in_.position();
      const bool goes_on = in_.accept("if");
      node->operands.push_back(goes_on ? make(Op::If, at) : expression());
      if (!goes_on) return first;
    }
  }

  Node* attempt(Node* node) {
    if (in_.accept("otherwise")) {
      node->operands.push_back(expression());
    } else if (in_.accept("catch")) {
      node->flag = true;
      node->operands.push_back(function());
    }
    return node;
  }

  Node* definitions(Node* node) {
    const bool is_let = node->op == Op::Let;
    std::unordered_set<std::string> seen;
    sequence(is_let ? "in" : "]", [&] {
      declare(*node, required(is_let ? in_.identifier() : in_.field_name()), seen);
      in_.expect("=");
      node->operands.push_back(expression());
    });
    if (is_let) node->operands.push_back(expression());
    return node;
  }

  bool at_function() const {
    Scanner ahead = in_;
    if (!ahead.accept("(")) return false;
    const auto skip_word = [&] {
      return ahead.identifier() || ahead.accept("as") || ahead.accept("null") || ahead.accept("type");
    };
    while (skip_word() || ahead.accept(",")) continue;
    if (!ahead.accept(")")) return false;
    if (ahead.accept("as")) {
      ahead.accept("nullable");
      skip_word();
    }
    return ahead.at("=>");
  }

  /// Takes `optional` if a name follows it.
  bool optional_marker() {
    Scanner ahead = in_;
    return ahead.accept("optional") && !ahead.at("as") && ahead.field_name() && in_.accept("optional");
  }

  Node* function() {
    Node* node = make(Op::Function, in_.position());
    std::unordered_set<std::string> seen;
    in_.expect("(");
    sequence(")", [&] {
      const bool optional = optional_marker();
      if (!optional && node->index++ < node->names.size()) in_.refuse("a required parameter follows an optional one");
      declare(*node, required(in_.identifier()), seen);
      node->types.push_back(in_.accept("as") ? primitive_type() : Type());
      node->types.back().nullable |= optional;
    });
    node->types.push_back(in_.accept("as") ? primitive_type() : Type());
    in_.expect("=>");
    node->operands.push_back(expression());
    return node;
  }

  Node* primary() {
    const Position at = in_.position();
    if (auto value = in_.literal()) return constant(std::move(*value), at);
    if (in_.accept("null")) return constant({}, at);
    if (in_.accept("true")) return constant(true, at);
    if (in_.accept("false")) return constant(false, at);
    if (in_.accept("...")) return make(Op::Raise, at, {constant("Not Implemented", at)});
    if (in_.accept("{")) return list(make(Op::List, at));
    if (in_.accept("(")) {
      Node* inner = expression();
      in_.expect(")");
      return inner;
    }
    if (in_.accept("[")) {
      Scanner ahead = in_;
      const bool is_record = ahead.at("]") || (ahead.field_name() && ahead.at("="));
      return is_record ? definitions(make(Op::Record, at)) : selection(name("_", at), at);
    }
    const bool inclusive = in_.accept("@");
    auto text = in_.identifier();
    if (!text) in_.expected("an expression");
    Node* node = name(std::move(*text), at);
    node->flag = inclusive;
    return node;
  }

  Node* list(Node* node) {
    sequence("}", [&] {
      Node* item = expression();
      const Position at = in_.position();
      node->operands.push_back(in_.accept("..") ? make(Op::Range, at, {item, expression()}) : item);
    });
    return node;
  }

  /// After the opening bracket.
  Node* selection(Node* subject, Position at) {
    Node* node = make(in_.at("[") ? Op::Project : Op::Field, at, {subject});
    if (node->op == Op::Field) {
      node->name = required(in_.field_name());
      in_.expect("]");
    } else {
      sequence("]", [&] {
        in_.expect("[");
        node->names.push_back(required(in_.field_name()));
        in_.expect("]");
      });
    }
    node->flag = in_.accept("?");
    return node;
  }

  Node* postfix(Node* node) {
    for (;;) {
      const Position at = in_.position();
      if (in_.accept("[")) {
        node = selection(node, at);
      } else if (in_.accept("{")) {
        node = make(Op::Item, at, {node, expression()});
        in_.expect("}");
        node->flag = in_.accept("?");
      } else if (in_.accept("(")) {
        node = make(Op::Invoke, node->position, {node});
        sequence(")", [&] { node->operands.push_back(expression()); });
      } else {
        return node;
      }
    }
  }

  std::optional<Kind> primitive_kind() {
    for (auto i = static_cast<int>(Kind::Null); i <= static_cast<int>(Kind::None); ++i) {
      const auto kind = static_cast<Kind>(i);
      if (kind != Kind::Lazy && in_.accept(to_string(kind))) return kind;
    }
    return std::nullopt;
  }

  Type primitive_type() {
    const bool nullable = in_.accept("nullable");
    const auto kind = primitive_kind();
    if (!kind) in_.expected("a primitive type");
    return {*kind, nullable};
  }

  Node* type() {
    const Nesting nesting(*this);
    const Position at = in_.position();
    if (in_.accept("nullable")) return make(Op::Nullable, at, {type()});
    const bool is_list = in_.accept("{");
    const auto kind = is_list ? Kind::List : in_.at("[") ? Kind::Record : primitive_kind();
    if (!kind) return postfix(primary());
    Node* node = make(Op::Type, at);
    Type& result = node->types.emplace_back(*kind);
    if (is_list) {
      node->operands.push_back(type());
      in_.expect("}");
    } else if ((kind == Kind::Record || kind == Kind::Table) && in_.accept("[")) {
      sequence("]", [&] { field_type(*node); });
    } else if (kind == Kind::Function && in_.accept("(")) {
      sequence(")", [&] {
        result.optional.push_back(optional_marker());
        result.names.push_back(required(in_.identifier()));
        in_.expect("as");
        node->operands.push_back(type());
      });
      in_.expect("as");
      node->operands.push_back(type());
    } else if (kind == Kind::Table && (in_.at("(") || Scanner(in_).identifier())) {
      node->flag = true;  // The operand is the type of its rows.
      node->operands.push_back(postfix(primary()));
    }
    return in_.accept("meta") ? make(Op::Meta, at, {node, unary()}) : node;
  }

  void field_type(Node& node) {
    Type& result = node.types.front();
    if (in_.accept("...")) {
      result.open = true;
      return;
    }
    result.optional.push_back(optional_marker());
    result.names.push_back(required(in_.field_name()));
    node.operands.push_back(in_.accept("=") ? type() : constant(Type(), in_.position()));
  }

  Scanner in_;
  Document& document_;
  int depth_ = 0;
};

}  // namespace

std::unique_ptr<Document> parse(std::string_view text, std::string title) {
  auto document = std::make_unique<Document>(std::move(title));
  document->root = Parser(text, *document).whole();
  return document;
}

}  // namespace ck::m
