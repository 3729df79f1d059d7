// Object security. What is hidden loses its name, so the binder, its errors and the rowsets all treat it as absent.

#include <algorithm>

#include "dax/binder.h"
#include "dax/roles.h"
#include "model/roles.h"
#include "model/tabular/presentation.h"

namespace ck::dax {
namespace {

using tabular::ColumnId;
using tabular::MeasureId;
using tabular::Model;

/// By column. A hidden table has all of its own hidden, with the row number.
std::vector<bool> hidden_by(const Model& model, const model::TableRules& rules) {
  std::vector<bool> hidden(model.columns.size());
  for (const ColumnId column : rules.hidden_columns) hidden[column] = true;
  for (const tabular::TableId table : rules.hidden_tables) {
    for (const ColumnId column : model.tables[table].columns) hidden[column] = true;
    hidden[model.tables[table].row_number] = true;
  }
  return hidden;
}

std::vector<bool> hidden_by_all(const Model& model, semantic::RoleList roles) {
  std::vector<bool> hidden = hidden_by(model, roles.front()->table_rules);
  bool differ = false;
  for (const model::Role* role : roles.subspan(1)) {
    const std::vector<bool> more = hidden_by(model, role->table_rules);
    differ = differ || more != hidden;
    for (std::size_t column = 0; column < hidden.size(); ++column) hidden[column] = hidden[column] && more[column];
  }
  // One role's rows with another's columns would be more than either allows.
  const auto filters_rows = [](const model::Role* role) { return !role->table_rules.filters.empty(); };
  if (differ && std::ranges::any_of(roles, filters_rows) && std::ranges::all_of(roles, &model::Role::restricts_data)) {
    fail(ErrorKind::Denied,
         "The roles {} cannot be combined: row security and object security must not come from different roles. Choose "
         "one with the property Roles.",
         semantic::names_of(roles));
  }
  return hidden;
}

void hide_columns(const std::vector<bool>& hidden, Model& model) {
  const auto is_hidden = [&](ColumnId column) { return hidden[column]; };
  for (tabular::Table& table : model.tables) {
    for (const ColumnId column : table.columns) {
      if (hidden[column]) model.columns[column].name.clear();
    }
    if (hidden[table.row_number] || (!table.columns.empty() && std::ranges::all_of(table.columns, is_hidden))) {
      table.name.clear();
    } else {
      std::erase_if(table.columns, is_hidden);
    }
  }
}

/// Whether an expression binds without the hidden objects, and to the same columns and measures as with them.
template <typename Bind>
bool survives(const Library& whole, const Library& shown, Bind bind) {
  try {
    const Bound* before = bind(whole);
    const Bound* after = bind(shown);
    return before == nullptr || (before->dependencies.columns == after->dependencies.columns &&
                                 before->dependencies.measures == after->dependencies.measures);
  } catch (const PlacedError&) {
    return false;
  }
}

/// Tells whether it hid any.
bool hide_measures(const Library& whole, Model& model) {
  std::vector<MeasureId> lost;
  const Library shown(model);
  for (std::size_t index = 0; index < model.measures.size(); ++index) {
    const MeasureId id(index);
    const tabular::Measure& measure = model.measures[id];
    if (measure.name.empty()) continue;
    if (!model.tables[measure.table].name.empty() &&
        survives(whole, shown, [&](const Library& library) { return &library.measure(id); }) &&
        survives(whole, shown, [&](const Library& library) { return &library.format(id); })) {
      continue;
    }
    lost.push_back(id);
    for (const char* part : {"Goal", "Status", "Trend"}) {
      if (const auto of_kpi = model.find_measure(tabular::companion_name(measure.name, part))) lost.push_back(*of_kpi);
    }
  }
  for (const MeasureId id : lost) model.measures[id].name.clear();
  return !lost.empty();
}

/// How many of the objects that a node may name the model has.
std::size_t count_meanings(const Model& model, const Syntax& node) {
  const auto is_it = [&](const auto& object) { return is_same_name(object.name, node.name); };
  if (node.kind == Syntax::Kind::Call) return std::ranges::count_if(model.functions, is_it);
  if (node.kind == Syntax::Kind::Name) return model.find_table(node.name) ? 1 : 0;
  if (node.kind != Syntax::Kind::Column) return 0;
  const auto is_column = [&](const tabular::Column& column) {
    return is_it(column) && (node.table.empty() || is_same_name(model.tables[column.table].name, node.table));
  };
  return std::ranges::count_if(model.measures, is_it) + std::ranges::count_if(model.columns, is_column);
}

/// A function is not bound until it is called, so its text must tell. Tells whether it hid any.
bool hide_functions(const Model& whole, Model& model) {
  const auto needs_hidden = [&](const tabular::Function& function) {
    bool needs = false;
    const auto test = [&](const Syntax& node) { needs |= count_meanings(model, node) < count_meanings(whole, node); };
    try {
      const FunctionSyntax syntax = parse_function(function.name, function.expression);
      for_each_node(syntax.body, test);
      for (const FunctionSyntax::Parameter& parameter : syntax.parameters) for_each_node(parameter.otherwise, test);
    } catch (const Error&) {
      return true;  // The error would quote its text.
    }
    return needs;
  };
  std::vector<tabular::Function> kept = model.functions;
  if (std::erase_if(kept, needs_hidden) == 0) return false;
  model.functions = std::move(kept);
  return true;
}

/// An item is a row of its table, so it stays, and fails without naming what it needs.
void refuse_items(const Library& whole, Model& model) {
  std::vector<std::string*> lost;
  const Library shown(model);
  for (const tabular::TableId table : whole.groups()) {
    tabular::CalculationGroup& group = *model.tables[table].calculation_group;
    const auto test = [&](std::size_t index, bool is_format, std::string& text) {
      if (!survives(whole, shown, [&](const Library& library) { return library.item(table, index, is_format); }))
        lost.push_back(&text);
    };
    for (std::size_t index = 0; index < group.items.size(); ++index) {
      test(index, false, group.items[index].expression);
      test(index, true, group.items[index].format_expression);
    }
    test(group.items.size(), false, group.no_selection_expression);
    test(group.items.size() + 1, false, group.multiple_or_empty_selection_expression);
  }
  for (std::string* text : lost) *text = R"(ERROR("The calculation item needs an object that your roles hide."))";
}

}  // namespace

std::shared_ptr<const Model> visible_objects(const Program& whole, semantic::RoleList roles) {
  const Library& library = whole.library();
  const std::vector<bool> hidden = hidden_by_all(library.model(), roles);
  if (!std::ranges::contains(hidden, true)) return nullptr;
  auto model = std::make_shared<Model>(library.model());
  hide_columns(hidden, *model);
  for (bool changed = true; changed;)
    changed = hide_functions(library.model(), *model) || hide_measures(library, *model);
  refuse_items(library, *model);
  return model;
}

}  // namespace ck::dax
