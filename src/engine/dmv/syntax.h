#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/lexer.h"
#include "base/value.h"

namespace ck::engine::dmv {

struct Function;

/// As parsed. Binding turns names into columns, parameters into constants, and fills in the last three members.
struct Expression {
  enum class Kind : std::uint8_t {
    Constant,
    Name,
    Quoted,  ///< In double quotes: a column if one has that name, and otherwise text.
    Parameter,
    Call,  ///< Of a function or operator. `AND`, `OR` and `IN` take any number of operands.
    Column,
  };

  Kind kind = Kind::Constant;
  std::string name;
  Value value;
  std::vector<Expression> operands;
  Position position;
  int height = 0;

  DataType type = DataType::Null;  ///< `Null` if it can differ from row to row.
  std::size_t column = 0;
  const Function* function = nullptr;
};

struct Query {
  struct Item {
    std::optional<Expression> expression;  ///< Absent for `*`.
    std::string alias;
  };
  struct Restriction {
    std::string name;
    Expression value;
  };
  struct SortKey {
    Expression expression;
    bool descending = false;
  };

  bool distinct = false;
  std::optional<Expression> top;
  std::vector<Item> items;
  std::string rowset;
  std::vector<Restriction> restrictions;
  std::optional<Expression> where;
  std::vector<SortKey> order;
};

inline constexpr std::string_view kLanguage = "DMV";

Query parse(std::string_view text);

}  // namespace ck::engine::dmv
