// What the names of tables, columns and measures refer to.

#include "base/nearest.h"
#include "base/text.h"
#include "dax/binder.h"
#include "dax/evaluator.h"
#include "dax/frame.h"
#include "dax/measures.h"

namespace ck::dax {
namespace {

using tabular::ColumnId;
using tabular::TableId;

std::string spelled(const Syntax& node) {
  return (node.table.empty() ? "" : quote(node.table, '\'', '\'')) + quote(node.name, '[', ']');
}

/// `Sales[Date].[Year]` is a column of the date table that `Sales[Date]` refers to.
std::optional<ColumnId> find_variation(const tabular::Model& model, ColumnId column, std::string_view name) {
  std::optional<ColumnId> found;
  for (const tabular::Relationship& relationship : model.relationships) {
    if (relationship.from != column) continue;
    const std::optional<ColumnId> candidate = model.find_column(model.columns[relationship.to].table, name);
    if (candidate && (!found || relationship.joins_on_date)) found = candidate;
  }
  return found;
}

/// By the active relationships, or by one that USERELATIONSHIP could make active.
bool can_reach(const Library& library, TableId from, TableId to) {
  if (from == to) return false;
  if (library.graph().path(from, to)) return true;
  const tabular::Model& model = library.model();
  return std::ranges::any_of(model.relationships, [&](const tabular::Relationship& relationship) {
    return !relationship.is_active && relationship.kind != tabular::Relationship::Kind::ManyToMany &&
           library.graph().path(from, model.columns[relationship.from].table) &&
           library.graph().path(model.columns[relationship.to].table, to);
  });
}

}  // namespace

std::optional<TableId> Binder::find_table(const Syntax& node) {
  if (node.kind != Syntax::Kind::Name || find_variable(node)) return {};
  const std::optional<TableId> table = model().find_table(node.name);
  if (table) library_.watch(model().tables[*table].row_number);
  return table;
}

std::optional<ColumnId> Binder::look_up_column(const Syntax& node) {
  if (node.kind != Syntax::Kind::Column) return {};
  const std::optional<TableId> table = node.table.empty() ? setting_.home : model().find_table(node.table);
  std::optional<ColumnId> column;
  if (table) {
    // A calculated table may not have its columns yet. A measure of it does not wait for them.
    if (!model().find_column(*table, node.name) && !model().find_measure(node.name))
      library_.watch(model().tables[*table].row_number);
    column = model().find_column(*table, node.name);
  }
  if (!column && node.table.empty() && !model().find_measure(node.name)) {
    for (std::size_t other = 0; other < model().tables.size(); ++other) {
      const std::optional<ColumnId> candidate = model().find_column(TableId(other), node.name);
      if (candidate && column) return {};
      if (candidate) column = candidate;
    }
  }
  if (!column || node.arguments.empty()) return column;
  for (const tabular::Relationship& relationship : model().relationships) {
    if (relationship.from == *column) library_.watch(model().table_of(relationship.to).row_number);
  }
  return find_variation(model(), *column, node.arguments[0].name);
}

std::optional<ColumnId> Binder::find_column(const Syntax& node) {
  const std::optional<ColumnId> column = look_up_column(node);
  if (!column) return {};
  library_.watch(*column);
  if (model().columns[*column].type == DataType::Null)
    fail(node, format("The values of {} cannot be read.", spelled(node)));
  dependencies_.columns.insert(*column);
  dependencies_.tables.insert(model().columns[*column].table);
  return column;
}

void Binder::fail_column(const Syntax& node) {
  if (node.kind != Syntax::Kind::Column) fail(node, "A column of the model is expected here, such as 'Table'[Column].");
  if (setting_.definitions != nullptr && setting_.definitions->find_column(node) != nullptr) {
    fail(node, "A column that a query defines can be read and aggregated, but it cannot filter or group.",
         ErrorKind::Unsupported);
  }
  const std::optional<TableId> table = model().find_table(node.table);
  if (!table && !node.table.empty()) {
    if (find_variable(Syntax::named(node.table, {}))) {
      fail(node, format("A column of the model is expected here, and {} is of a table that is not in the model.",
                        spelled(node)));
    }
    fail(node, format("The table '{}' does not exist.", node.table));
  }
  if (model().find_measure(node.name))
    fail(node, format("A column is expected here, and {} is a measure.", spelled(node)));
  if (!node.arguments.empty())
    fail(node, format("{} leads to no date table with the column [{}].", spelled(node), node.arguments[0].name));
  std::vector<std::string_view> names;
  for (const tabular::Measure& measure : model().measures) names.push_back(measure.name);
  for (const tabular::Column& column : model().columns) {
    if (table && column.table != *table) continue;
    if (!table && is_same_name(column.name, node.name)) {
      fail(node, format("Several tables have a column {}: put the table's name before it.", spelled(node)));
    }
    names.push_back(column.name);
  }
  const std::string_view close = nearest(node.name, names);
  fail(node, format("There is no column or measure {}.{}", spelled(node),
                    close.empty() ? "" : format(" The nearest is [{}].", close)));
}

std::optional<std::size_t> Binder::find_field(const Syntax& node, const Heading& heading) const {
  if (node.kind != Syntax::Kind::Column || !node.arguments.empty()) return {};
  std::optional<std::size_t> found;
  bool is_ambiguous = false;
  for (std::size_t i = 0; i < heading.size(); ++i) {
    if (!is_same_name(heading[i].name, node.name)) continue;
    if (is_same_name(heading[i].table, node.table)) return i;
    if (!node.table.empty()) continue;
    is_ambiguous = found.has_value();
    found = i;
  }
  if (is_ambiguous)
    fail(node, format("Several columns here are named {}: put the table's name before it.", spelled(node)));
  return found;
}

std::optional<std::size_t> Binder::field_in(const Syntax& node, std::size_t row, bool is_innermost) {
  const Heading& heading = *rows_[row].scope.heading;
  if (const std::optional<std::size_t> field = find_field(node, heading)) return field;
  Heading* const open = rows_[row].open;
  if (open == nullptr && node.arguments.empty()) return {};
  const std::optional<ColumnId> column = look_up_column(node);
  if (!column) return {};
  const auto known = std::ranges::find(heading, column, &Field::lineage);
  if (known != heading.end()) return known - heading.begin();
  if (open == nullptr) return {};

  const bool is_other_table =
      !open->empty() && model().columns[*(*open)[0].lineage].table != model().columns[*column].table;
  const auto has_it = [&](const Row& outer) { return find_field(node, *outer.scope.heading).has_value(); };
  if ((is_other_table || !is_innermost || node.table.empty()) &&
      std::ranges::any_of(std::span(rows_).first(row).subspan(first_row_), has_it)) {
    return {};
  }
  if (is_other_table) {
    fail(node,
         "A condition that is a filter can test the columns of only one table. Use one for each table, or FILTER.");
  }
  open->push_back(Field::of(model(), *find_column(node)));
  return open->size() - 1;
}

ExpressionPtr Binder::read(const Syntax& node, const Use& use, Field field) {
  Call call(*this, node);
  call.traits().uses.insert(use);
  call.traits().reference = use;
  field.is_in_row = false;
  return call.finish({.type = field.type, .field = std::move(field), .values = [use](const Batch& batch) {
                        return read_values(batch, use);
                      }});
}

ExpressionPtr Binder::read(const Syntax& node, const Row& row, std::size_t field) {
  const Field& source = (*row.scope.heading)[field];
  if (source.lineage) {
    library_.watch(*source.lineage);
    dependencies_.columns.insert(*source.lineage);
  }
  return read(node, {row.scope.slot, static_cast<std::uint32_t>(field), Use::Kind::Field, source.lineage}, source);
}

ExpressionPtr Binder::find_current(const Syntax& node, std::uint32_t skipped) {
  std::optional<std::pair<std::size_t, std::size_t>> found;
  const std::uint32_t levels = skipped;
  for (std::size_t row = rows_.size(); row-- > first_row_;) {
    // A filter's condition is a row context even before it has named the column.
    if (rows_[row].open != nullptr && skipped > 0) {
      skipped -= skipped == kNone ? 0 : 1;
      continue;
    }
    const std::optional<std::size_t> field = field_in(node, row, row + 1 == rows_.size());
    if (!field) continue;
    if (skipped == 0 || skipped == kNone) found = {row, *field};
    if (skipped == 0) break;
    if (skipped != kNone) --skipped;
  }
  // Failing that, row contexts of other tables count as levels too.
  const bool counts_others = !found && levels > 0 && levels < rows_.size();
  for (std::size_t row = counts_others ? rows_.size() - levels : 0; !found && row-- > first_row_;) {
    if (const auto field = find_field(node, *rows_[row].scope.heading)) found = {row, *field};
  }
  return found ? read(node, rows_[found->first], found->second) : nullptr;
}

ExpressionPtr Binder::find_current(const Field& field, const Syntax& at) {
  const auto is_it = [&](const Field& other) {
    return field.lineage ? other.lineage == field.lineage : !other.lineage && is_same_name(other.name, field.name);
  };
  for (std::size_t row = rows_.size(); row-- > first_row_;) {
    const Heading& heading = *rows_[row].scope.heading;
    const auto found = std::ranges::find_if(heading, is_it);
    if (found != heading.end()) return read(at, rows_[row], found - heading.begin());
  }
  return nullptr;
}

ExpressionPtr Binder::related(const Syntax& node, ColumnId column) {
  const TableId target = model().columns[column].table;
  library_.watch(column);
  for (std::size_t row = rows_.size(); row-- > first_row_;) {
    const Scope& scope = rows_[row].scope;
    for (const auto& [table, field] : whole_tables(model(), *scope.heading)) {
      if (!can_reach(library_, table, target)) continue;
      SortedSet<TableId>& tables = scope.slot == own_row_.slot ? dependencies_.related : dependencies_.tables;
      tables.insert(target);
      dependencies_.columns.insert(column);
      for (const tabular::Hop& hop : library_.graph().path(table, target).value_or(tabular::Path())) {
        for (const ColumnId key : {hop.from, hop.to}) {
          library_.watch(key);
          dependencies_.columns.insert(key);
        }
        tables.insert(model().columns[hop.to].table);
      }
      return read(node, {scope.slot, static_cast<std::uint32_t>(field), Use::Kind::Related, column},
                  Field::of(model(), column));
    }
  }
  fail(node, format("{} cannot be reached from a current row. RELATED needs a row of a whole table, and relationships "
                    "that lead from its many side to the column's table.",
                    model().full_name(column)));
}

ExpressionPtr Binder::related(const Syntax& node) {
  const std::optional<ColumnId> column = look_up_column(node);
  if (!column) fail_column(node);
  return related(node, *column);
}

const BoundMeasure* Binder::find_measure(const Syntax& node, bool* is_format) {
  if (node.kind != Syntax::Kind::Column) return nullptr;
  if (const std::optional<TableId> table = model().find_table(node.table);
      table && model().find_column(*table, node.name)) {
    return nullptr;
  }
  if (setting_.definitions != nullptr && !node.is_of_model) {
    if (const BoundMeasure* own = setting_.definitions->find_measure(node.name)) return own;
  }
  if (const std::optional<tabular::MeasureId> id = model().find_measure(node.name)) {
    dependencies_.measures.insert(*id);
    return &library_.named_measure(*id);
  }
  constexpr std::string_view kSuffix = " FormatString";
  if (is_format == nullptr || !node.name.starts_with('_') || !node.name.ends_with(kSuffix)) return nullptr;
  *is_format = true;
  return find_measure(Syntax::column("", node.name.substr(1, node.name.size() - kSuffix.size() - 1), node.position));
}

void Binder::reads_whole(const Heading& heading) {
  for (const Field& field : heading) {
    if (field.lineage) dependencies_.whole.insert(*field.lineage);
  }
}

ExpressionPtr Binder::read_defined(const Syntax& node, const Bound& column) {
  for (std::size_t row = rows_.size(); row-- > first_row_;) {
    for (const auto& [table, field] : whole_tables(model(), *rows_[row].scope.heading)) {
      if (table != model().find_table(node.table)) continue;
      const Use use{rows_[row].scope.slot, static_cast<std::uint32_t>(field)};
      Call call(*this, node);
      call.traits().uses.insert(use);
      call.traits().varies_by_row = true;
      return call.returns(column.expression->type,
                          [&column, use, query = setting_.definitions->slot()](const Batch& batch) {
                            FrameView view(batch);
                            view.seek(use.slot);
                            const SharedIndices rows = current_cells(view, use.index).rows();
                            view.seek(query);
                            return values_at_rows({batch.evaluator(), view.get<VariableFrame>()->filters, view.frame()},
                                                  *column.expression, column.row, rows);
                          });
    }
  }
  fail(node, format("{} has no single value here, because no row of its table is current.", spelled(node)));
}

ExpressionPtr Binder::reference(const Syntax& node) {
  // A name without a table is first that of an added column or of the own row's, and then that of a measure.
  const auto outranks_measures = [&](const Row& row) {
    return std::ranges::any_of(*row.scope.heading, [&](const Field& field) {
      return (field.table.empty() || row.scope.slot == own_row_.slot) && is_same_name(field.name, node.name);
    });
  };
  if (!node.table.empty() || std::ranges::any_of(std::span(rows_).subspan(first_row_), outranks_measures)) {
    if (ExpressionPtr current = find_current(node)) return current;
  }
  bool is_format = false;
  if (const BoundMeasure* measure = find_measure(node, &is_format)) {
    Call call(*this, node);
    return returns_measure(call, *measure, is_format);
  }
  if (ExpressionPtr current = find_current(node)) return current;
  if (const Bound* defined = setting_.definitions != nullptr ? setting_.definitions->find_column(node) : nullptr) {
    return read_defined(node, *defined);
  }
  const std::optional<ColumnId> column = look_up_column(node);
  if (!column) fail_column(node);
  if (!node.arguments.empty()) return related(node, *column);
  fail(node, format("{} has no single value here, because no row of its table is current. Aggregate it, or use RELATED "
                    "or SELECTEDVALUE.",
                    model().full_name(*column)));
}

}  // namespace ck::dax
