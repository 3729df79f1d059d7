#pragma once

// A DMX query as it was written.

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "base/lexer.h"
#include "base/value.h"

namespace ck::dmx {

struct Name {
  std::string text;
  Position position;
};

struct Select;

struct Expression {
  enum class Kind : std::uint8_t {
    Literal,
    Path,        ///< `words` are its parts: `model.table.column`.
    Star,        ///< `words` has the qualifier of `t.*`, or nothing.
    Parameter,   ///< `words` has its name.
    Call,        ///< `words` has the function's name.
    Arithmetic,  ///< From left to right, with one of `words` between each two operands.
    Comparison,  ///< `words` has the operator.
    And,
    Or,
    Not,
    IsNull,
    Negation,
    Select,
  };

  Kind kind = Kind::Literal;
  Position position;
  Value value;
  std::vector<std::string> words;
  std::vector<Expression> operands;
  std::shared_ptr<const Select> select;
};

/// What follows `FROM` or `PREDICTION JOIN`.
struct Source {
  enum class Kind : std::uint8_t {
    None,
    Model,  ///< Its predictions.
    Content,
    DimensionContent,
    Cases,  ///< Of a model or a structure.
    ModelCases,
    StructureCases,
    SampleCases,
    Table,  ///< `expression` gives a nested table, or is a `SELECT`.
    OpenQuery,
    Shape,
  };

  Kind kind = Kind::None;
  Name name;  ///< Of the model, structure or data source.
  std::string alias;
  Expression expression;
  std::string query;
  std::vector<Source> parts;  ///< Of a shape: the cases, and then each table that is appended.
  Name case_column;           ///< Of an appended table: the two sides of `RELATE`.
  Name own_column;
};

struct Select {
  struct Item {
    Expression expression;
    std::string alias;
  };
  struct Order {
    Expression expression;
    bool descending = false;
  };

  Position position;
  bool flattened = false;
  bool distinct = false;
  std::unique_ptr<Expression> top;
  std::vector<Item> items;
  Source from;
  Source input;  ///< Of a prediction join.
  bool natural = false;
  std::unique_ptr<Expression> on;
  std::unique_ptr<Expression> where;
  std::vector<Order> order;
  std::vector<Select> unions;
};

}  // namespace ck::dmx
