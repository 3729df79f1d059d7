#pragma once

// DAX as it was written.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/lexer.h"
#include "base/value.h"

namespace ck::dax {

struct Syntax {
  enum class Kind : std::uint8_t {
    Omitted,     ///< An argument that is left out.
    Literal,     ///< `value`
    Name,        ///< A table, a variable or a word such as `DESC`.
    Column,      ///< `table[name]`, where the table may be empty. It may be a measure.
    Parameter,   ///< `@name`
    Call,        ///< `name` is in upper case. Operators are calls too: `+`, `&&`, `IN`, `NOT`.
    Row,         ///< `(a, b)`
    Rows,        ///< `{a, b}`
    Let,         ///< Definitions, then the result.
    Definition,  ///< `VAR name = argument`
    Typed,       ///< The argument of a user's function, which must be what `name` says: `SCALAR`, `NUMERIC` or `TABLE`.
  };
  Kind kind = Kind::Omitted;
  std::string name;
  std::string table;
  Value value;
  std::vector<Syntax> arguments;
  Position position;
  bool is_quoted = false;    ///< Of a name: it can only be a table.
  std::uint32_t height = 1;  ///< Of the tree, as the parser built it.
  /// Which call of a user's function it is in the body of, or 0. A name means only a variable of the same instance.
  std::uint32_t instance = 0;
  bool is_of_model = false;  ///< That function is the model's, and knows nothing that a query defines.

  bool is_call(std::string_view function) const { return kind == Kind::Call && name == function; }

  // For functions that are defined by others.
  static Syntax call(std::string_view function, std::vector<Syntax> arguments, Position position);
  static Syntax literal(Value value, Position position);
  static Syntax column(std::string_view table, std::string_view name, Position position);
  static Syntax named(std::string_view name, Position position);
};

/// Visits the node and all that are inside it. `Node` is `Syntax`, constant or not.
template <typename Node, typename Visit>
void for_each_node(Node& root, Visit visit) {
  for (std::vector<Node*> open{&root}; !open.empty();) {
    Node& node = *open.back();
    open.pop_back();
    visit(node);
    for (Node& argument : node.arguments) open.push_back(&argument);
  }
}

/// `(amount : NUMERIC, rate = 0.1) => amount * rate`
struct FunctionSyntax {
  struct Parameter {
    enum class Takes : std::uint8_t {
      Anything,
      Checked,
      Converted,
      Reference,
      TableReference,
      ColumnReference,
      MeasureReference
    };

    std::string name;
    Takes takes = Takes::Anything;
    std::string type;      ///< As `Syntax::Kind::Typed` checks it, or as `CONVERT` converts to it.
    bool is_lazy = false;  ///< The argument is evaluated wherever the body names it.
    Syntax otherwise;
  };

  std::string name;
  std::vector<Parameter> parameters;
  Syntax body;
  Position position;
};

struct QuerySyntax {
  struct Definition {
    enum class Kind : std::uint8_t { Variable, Table, Measure, Column };
    Kind kind = Kind::Variable;
    std::string table;
    std::string name;
    Syntax expression;
    Position position;
  };
  struct Order {
    Syntax expression;
    bool is_descending = false;
  };
  struct Statement {
    Syntax table;
    std::vector<Order> order_by;
    std::vector<Syntax> start_at;
  };
  std::vector<Definition> definitions;
  std::vector<Statement> statements;
  std::vector<FunctionSyntax> functions;
};

Syntax parse_expression(std::string_view text);
FunctionSyntax parse_function(std::string_view name, std::string_view text);
QuerySyntax parse_query(std::string_view text);

}  // namespace ck::dax
