#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "dax/syntax.h"
#include "dax/traits.h"

namespace ck::dax {

/// What the text of one expression reads, leaving aside what its measures do.
struct Dependencies {
  SortedSet<tabular::ColumnId> columns;  ///< Those that it names.
  SortedSet<tabular::ColumnId> whole;    ///< Those that it may read as part of a table.
  SortedSet<tabular::TableId> tables;
  SortedSet<tabular::TableId> related;     ///< By RELATED, from a calculated column's own row.
  SortedSet<tabular::TableId> blank_rows;  ///< Those of which it matters whether they have a blank row.
  SortedSet<tabular::MeasureId> measures;
  SortedSet<std::string_view> texts;  ///< Of the model's functions and detail rows that it uses.
  bool moves_filters = false;
  bool is_volatile = false;
  bool reads_caller = false;

  /// Takes over those of an expression that it evaluates, but for `related`.
  void add(const Dependencies& other);
};

struct Bound {
  ExpressionPtr expression;
  Dependencies dependencies;
  Scope row;  ///< Of a calculated column.
  /// If calculation items leave its types open: the expression as it is if they give numbers. Only for its types.
  ExpressionPtr with_numbers;
};

struct BoundMeasure {
  std::string name;
  std::optional<tabular::MeasureId> id;  ///< Nothing for a query's own.
  ExpressionPtr expression;
};

/// A model's expressions, each bound when it is first asked for. One that is wrong fails each time, with a
/// `PlacedError`. Safe for any number of threads.
class Library {
 public:
  /// Called with each column that an expression names, and with the row number of each table.
  using Watcher = std::function<void(tabular::ColumnId)>;

  /// Binds a measure, or its format string, of a model that stands for a cube. The text is how errors name it.
  using CubeBinder = std::function<Bound(const Library&, tabular::MeasureId, bool is_format, const std::string&)>;

  explicit Library(const tabular::Model& model, Watcher watcher = {}, CubeBinder cube = {});

  bool is_of_cube() const { return cube_ != nullptr; }

  const tabular::Model& model() const { return model_; }
  const tabular::Graph& graph() const { return graph_; }
  /// The calculation groups, from the highest precedence down.
  const std::vector<tabular::TableId>& groups() const { return groups_; }
  /// Tells the watcher, and fails with the flaw of the column or its table, if there is one.
  void watch(tabular::ColumnId column) const;

  const Bound& measure(tabular::MeasureId id) const;
  const BoundMeasure& named_measure(tabular::MeasureId id) const;
  /// Its format expression, or else its format string.
  const Bound& format(tabular::MeasureId id) const;
  /// It has an expression for them.
  const Bound& detail_rows(tabular::MeasureId id) const;
  const Bound& column(tabular::ColumnId id) const;
  const Bound& table(tabular::TableId id) const;
  /// After a group's items come its expression for no selection, and then that for several. Null if it has no such.
  const Bound* item(tabular::TableId group, std::size_t index, bool is_format) const;

  /// The names by which errors refer to objects.
  std::string describe(tabular::MeasureId id) const;
  std::string describe(tabular::ColumnId id) const;
  std::string describe(tabular::TableId id) const;

 private:
  enum class Kind : std::uint8_t { Measure, Format, DetailRows, Column, Table, Item, ItemFormat };
  using Key = std::tuple<Kind, std::size_t, std::size_t>;
  struct Entry {
    std::optional<Bound> bound;
    std::optional<PlacedError> error;
    BoundMeasure named;
  };

  Entry& find(Key key, const std::function<std::string()>& describe,
              const std::function<Bound(const std::string&)>& bind) const;
  Entry& measure_entry(tabular::MeasureId id) const;

  const tabular::Model& model_;
  tabular::Graph graph_;
  Watcher watcher_;
  CubeBinder cube_;
  std::vector<tabular::TableId> groups_;
  mutable std::recursive_mutex mutex_;
  mutable std::map<Key, Entry> entries_;
  mutable std::vector<std::string> binding_;  ///< The objects under way, outermost first.
};

/// The message for `name`, which `chain` has led back to.
std::string describe_circle(std::span<const std::string> chain, const std::string& name);

}  // namespace ck::dax
