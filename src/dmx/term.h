#pragma once

// A query once it is bound. A relation is a cursor, and a term gives its value for the rows at which the cursors stand.

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/collation.h"
#include "base/value.h"

namespace ck::mining {
struct Attribute;
}

namespace ck::dmx {

class Focus;
struct Rows;

struct Cell {
  Value value;
  std::shared_ptr<const Rows> rows;  ///< Of a nested table, which always has them.
};

struct Rows {
  std::size_t width = 1;
  std::vector<Cell> cells;

  std::size_t size() const { return cells.size() / width; }
  std::span<const Cell> operator[](std::size_t row) const { return std::span(cells).subspan(row * width, width); }
};
Cell table_cell(Rows rows);

struct Field {
  enum class Access : std::uint8_t {
    Shown,
    Named,     ///< It is left out unless it is asked for.
    Withheld,  ///< No name reaches it, but only a function such as `StructureColumn`.
  };

  std::string name;
  DataType type = DataType::Null;
  std::vector<Field> nested;
  Access access = Access::Shown;
  std::string about;                           ///< Of a statistic: the field that it describes.
  std::shared_ptr<bool> is_wanted;             ///< If there is one, the field is filled only once this is set.
  const mining::Attribute* buckets = nullptr;  ///< For `RangeMin` and the like.
  bool is_state = false;                       ///< Its values are the middles of those buckets.
  bool is_undeclared = false;                  ///< As in `Host::SourceRows`.

  bool is_table() const { return !nested.empty(); }
  bool is_shown() const { return access == Access::Shown; }
};

struct Term {
  Field field;
  std::function<Cell()> get;
  std::vector<std::string> qualifiers;  ///< What may come before a column's name, in this order.

  Value value() const { return get().value; }
};

inline constexpr std::string_view kUnnamed = "Expression";

template <typename Get>
Term scalar_term(DataType type, Get get, std::string_view name = kUnnamed) {
  return {{std::string(name), type}, [get = std::move(get)] { return Cell{get()}; }};
}
Term table_term(std::vector<Field> fields, std::function<Rows()> get, std::string_view name = kUnnamed);

struct Relation {
  std::vector<Term> columns;
  std::function<std::size_t()> open;  ///< Finds the rows, for where the outer cursors stand, and counts them.
  std::function<void(std::size_t row)> seek;
  std::shared_ptr<Focus> focus;  ///< If its rows are a model's or a structure's.
  Collation collation;
};

/// Fails if the result would depend on whether such a column's text is taken for a number.
void refuse_undeclared(const Field& field, std::string_view use);

Relation relation_of(const Term& table, const Collation& collation);
Term table_of(Relation relation, std::size_t max_cells);

/// Counts the values of an answer or of a table within it, and fails past the limit, unless that is 0.
class CellCount {
 public:
  explicit CellCount(std::size_t limit) : limit_(limit) {}
  void add(std::size_t cells);
  void add(const Field& field, const Cell& cell);

 private:
  std::size_t limit_;
  std::size_t count_ = 0;
};

}  // namespace ck::dmx
