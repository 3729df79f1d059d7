#include "dax/library.h"

#include "base/text.h"
#include "dax/binder.h"
#include "dax/user_functions.h"

namespace ck::dax {
namespace {

Syntax parse(std::string_view text, const std::string& owner) {
  if (trim(text).empty()) return Syntax::literal({}, {});
  try {
    return parse_expression(text);
  } catch (const Error& error) {
    throw PlacedError(error.kind(), ck::format("{} It is in {}.", error.what(), owner), owner);
  }
}

/// An item that is selected outside a measure applies to that measure, and not again inside it. So only an expression
/// that selects items itself, or that is an item, meets one at its own references.
bool meets_items(const Library& library, const Binder::Setting& setting, const Dependencies& reads) {
  return std::ranges::any_of(library.groups(), [&](tabular::TableId group) {
    return setting.has_selected_measure || reads.tables.contains(group) ||
           (setting.has_own_row && setting.home == group) ||
           !library.model().tables[group].calculation_group->no_selection_expression.empty();
  });
}

Bound bind_text(const Library& library, std::string_view text, Binder::Setting setting, bool is_table = false) {
  Syntax syntax = parse(text, setting.owner);
  const SortedSet<std::string_view> functions = inline_functions(syntax, library.model(), &setting.owner);
  const auto bind = [&](Binder::MeasureTypes types) {
    setting.measure_types = types;
    Binder binder(library, setting);
    binder.dependencies().texts = functions;
    ExpressionPtr expression = is_table ? binder.table(syntax) : binder.scalar(syntax);
    binder.reads_whole(expression->heading);
    return Bound{std::move(expression), binder.dependencies(), binder.own_row()};
  };
  Bound bound = bind(Binder::MeasureTypes::Own);
  if (library.groups().empty() || bound.dependencies.measures.empty()) return bound;
  if (meets_items(library, setting, bound.dependencies)) bound = bind(Binder::MeasureTypes::Varying);
  if (is_table || setting.has_own_row) bound.with_numbers = bind(Binder::MeasureTypes::NumbersAsDoubles).expression;
  return bound;
}

}  // namespace

void Dependencies::add(const Dependencies& other) {
  columns.insert_all(other.columns);
  whole.insert_all(other.whole);
  tables.insert_all(other.tables);
  blank_rows.insert_all(other.blank_rows);
  measures.insert_all(other.measures);
  texts.insert_all(other.texts);
  moves_filters |= other.moves_filters;
  is_volatile |= other.is_volatile;
  reads_caller |= other.reads_caller;
}

std::string describe_circle(std::span<const std::string> chain, const std::string& name) {
  const std::span<const std::string> circle(std::ranges::find(chain, name), chain.end());
  std::string message = "There is a circular dependency: " + name + " needs ";
  for (const std::string& link : circle.subspan(1)) message += link + ", which needs ";
  return message + name + '.';
}

Library::Library(const tabular::Model& model, Watcher watcher, CubeBinder cube)
    : model_(model), graph_(model), watcher_(std::move(watcher)), cube_(std::move(cube)) {
  for (std::size_t table = 0; table < model.tables.size(); ++table) {
    if (model.tables[table].calculation_group) groups_.emplace_back(table);
  }
  std::ranges::stable_sort(groups_, std::greater(),
                           [&](tabular::TableId table) { return model.tables[table].calculation_group->precedence; });
}

void Library::watch(tabular::ColumnId column) const {
  if (watcher_) watcher_(column);
  const tabular::Column& source = model_.columns[column];
  const std::optional<tabular::Formula>& table = model_.tables[source.table].formula;
  if (table && table->flaw) throw PlacedError(ErrorKind::Invalid, table->flaw->message, describe(source.table));
  if (source.formula.flaw) throw PlacedError(ErrorKind::Invalid, source.formula.flaw->message, describe(column));
}

std::string Library::describe(tabular::MeasureId id) const {
  return "the measure " + quote(model_.measures[id].name, '[', ']');
}

std::string Library::describe(tabular::ColumnId id) const { return "the column " + model_.full_name(id); }

std::string Library::describe(tabular::TableId id) const {
  return "the table " + quote(model_.tables[id].name, '\'', '\'');
}

Library::Entry& Library::find(Key key, const std::function<std::string()>& describe,
                              const std::function<Bound(const std::string&)>& bind) const {
  const std::scoped_lock lock(mutex_);
  Entry& entry = entries_[key];
  if (entry.bound) return entry;
  if (entry.error) throw PlacedError(*entry.error);
  const std::string name = describe();
  if (std::ranges::contains(binding_, name))
    throw PlacedError(ErrorKind::Invalid, describe_circle(binding_, name), name);
  binding_.push_back(name);
  try {
    entry.bound = bind(name);
  } catch (const PlacedError& error) {
    binding_.pop_back();
    entry.error = error;
    throw;
  } catch (...) {
    binding_.pop_back();
    throw;
  }
  binding_.pop_back();
  return entry;
}

Library::Entry& Library::measure_entry(tabular::MeasureId id) const {
  const tabular::Measure& measure = model_.measures[id];
  const Key key{Kind::Measure, id, 0};
  return find(
      key, [&] { return describe(id); },
      [&](const std::string& name) {
        Bound bound = cube_ ? cube_(*this, id, false, name)
                            : bind_text(*this, measure.expression, {.owner = name, .home = measure.table});
        entries_[key].named = {measure.name, id, bound.expression};
        return bound;
      });
}

const Bound& Library::measure(tabular::MeasureId id) const { return *measure_entry(id).bound; }

const BoundMeasure& Library::named_measure(tabular::MeasureId id) const { return measure_entry(id).named; }

const Bound& Library::format(tabular::MeasureId id) const {
  const tabular::Measure& measure = model_.measures[id];
  const auto bind = [&](const std::string& name) {
    if (cube_) return cube_(*this, id, true, name);
    const bool is_fixed = measure.format_expression.empty() && !measure.format_string.empty();
    return bind_text(*this, is_fixed ? quote(measure.format_string, '"', '"') : measure.format_expression,
                     {.owner = name, .home = measure.table, .has_selected_measure = true});
  };
  return *find({Kind::Format, id, 0}, [&] { return "the format of " + describe(id); }, bind).bound;
}

const Bound& Library::detail_rows(tabular::MeasureId id) const {
  const auto bind = [&](const std::string& name) {
    return bind_text(*this, model_.measures[id].detail_rows, {.owner = name, .home = model_.measures[id].table}, true);
  };
  return *find({Kind::DetailRows, id, 0}, [&] { return "the detail rows of " + describe(id); }, bind).bound;
}

const Bound& Library::column(tabular::ColumnId id) const {
  const auto bind = [&](const std::string& name) {
    return bind_text(*this, model_.columns[id].formula.expression,
                     {.owner = name, .home = model_.columns[id].table, .has_own_row = true});
  };
  return *find({Kind::Column, id, 0}, [&] { return describe(id); }, bind).bound;
}

const Bound& Library::table(tabular::TableId id) const {
  const auto bind = [&](const std::string& name) {
    return bind_text(*this, model_.tables[id].formula->expression, {.owner = name}, true);
  };
  return *find({Kind::Table, id, 0}, [&] { return describe(id); }, bind).bound;
}

const Bound* Library::item(tabular::TableId group, std::size_t index, bool is_format) const {
  const tabular::CalculationGroup& source = *model_.tables[group].calculation_group;
  const bool is_item = index < source.items.size();
  const bool is_for_none = index == source.items.size();
  std::string_view text;
  if (is_item) {
    text = is_format ? source.items[index].format_expression : source.items[index].expression;
  } else if (!is_format) {
    text = is_for_none ? source.no_selection_expression : source.multiple_or_empty_selection_expression;
  }
  if (text.empty() && (is_format || !is_item)) return nullptr;
  const auto name = [&] {
    if (!is_item)
      return ck::format("the expression for {} selection of {}", is_for_none ? "no" : "a multiple", describe(group));
    return ck::format("the {}calculation item \"{}\" of {}", is_format ? "format of the " : "",
                      source.items[index].name, describe(group));
  };
  const auto bind = [&](const std::string& owner) {
    return bind_text(*this, text, {.owner = owner, .home = group, .has_selected_measure = true});
  };
  return &*find({is_format ? Kind::ItemFormat : Kind::Item, group, index}, name, bind).bound;
}

}  // namespace ck::dax
