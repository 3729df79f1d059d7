#include "dmx/select.h"

#include <unordered_map>

#include "base/polling.h"
#include "dmx/names.h"
#include "dmx/values.h"
#include "dmx/views.h"

namespace ck::dmx {
namespace {

constexpr std::size_t kMaxFields = 100'000;

Relation bind_from(const Select& select, const Scope& outer) {
  const Source& from = select.from;
  if (select.distinct && (from.kind != Source::Kind::Model || select.input.kind != Source::Kind::None))
    unsupported(select.position, "DISTINCT on anything but a model's column");
  switch (from.kind) {
    case Source::Kind::None:
      return {.open = [] { return std::size_t{1}; }, .seek = [](std::size_t) {}, .collation = outer.collation};
    case Source::Kind::Model:
      return select.distinct ? bind_states(select, outer.context) : bind_predictions(select, outer);
    case Source::Kind::Content:
    case Source::Kind::DimensionContent: return bind_content(from, outer.context);
    case Source::Kind::Cases:
    case Source::Kind::ModelCases:
    case Source::Kind::StructureCases:
    case Source::Kind::SampleCases: return bind_cases(from, outer.context);
    default: return bind_rows(from, outer);
  }
}

std::size_t count_fields(const Field& field) {
  std::size_t count = 1;
  for (const Field& nested : field.nested) count += count_fields(nested);
  return count;
}

/// The second `Expression` becomes `Expression1`.
void make_names_unique(std::vector<Term>& columns) {
  std::unordered_map<std::string, int> repeats;
  for (Term& column : columns) {
    const std::string name = column.field.name;
    int& count = repeats[Collation().fold(name)];
    if (count++ == 0) continue;
    do {
      column.field.name = format("{}{}", name, count++ - 1);
    } while (!repeats.emplace(Collation().fold(column.field.name), 1).second);
    --count;
  }
}

std::vector<Term> bind_items(const Select& select, const Scope& scope) {
  std::vector<Term> columns;
  std::size_t fields = 0;
  const auto add = [&](Term column, const std::string& alias) {
    fields += count_fields(column.field);
    if (fields > kMaxFields)
      refuse(ErrorKind::Limit, select.position, format("this SELECT has more than {} columns", kMaxFields));
    if (!alias.empty()) column.field.name = alias;
    column.field.access = Field::Access::Shown;
    column.qualifiers.clear();
    columns.push_back(std::move(column));
  };
  for (const auto& [expression, alias] : select.items) {
    if (expression.kind != Expression::Kind::Star) {
      add(bind_term(expression, scope), alias);
      continue;
    }
    const std::size_t before = columns.size();
    for (const Term& column : scope.columns) {
      if (column.field.is_shown() && has_qualifiers(column, expression.words)) add(column, {});
    }
    if (columns.size() == before) refuse(ErrorKind::Invalid, expression.position, "'*' stands for no columns here");
    if (!alias.empty()) refuse(ErrorKind::Syntax, expression.position, "'*' cannot be given a name");
  }
  make_names_unique(columns);
  return columns;
}

/// Which rows of a relation a `SELECT` keeps, in their order.
struct Choice {
  std::function<std::size_t()> open;
  std::function<void(std::size_t)> seek;
  Collation collation;
  std::function<bool()> where;
  std::function<std::size_t()> top;
  std::vector<Term> keys;
  std::vector<bool> descending;
  std::vector<std::size_t> rows;

  std::size_t choose() {
    const std::size_t most = top ? top() : SIZE_MAX;
    std::vector<Value> values;
    rows.clear();
    for (std::size_t row = 0, count = open(); row < count && (!keys.empty() || rows.size() < most); ++row) {
      pace();
      if (where || !keys.empty()) seek(row);
      if (where && !where()) continue;
      rows.push_back(row);
      for (const Term& key : keys) values.push_back(key.value());
    }
    if (keys.empty()) return rows.size();
    std::vector<std::size_t> order = sorted_order(std::move(values), descending, collation);
    order.resize(std::min(order.size(), most));
    for (std::size_t& row : order) row = rows[row];
    rows = std::move(order);
    return rows.size();
  }
};

/// A name given with `AS` hides a column's.
Term bind_order(const Expression& key, const Select& select, const Relation& result, const Scope& scope) {
  if (key.kind == Expression::Kind::Literal) unsupported(key.position, "ORDER BY a position or a constant");
  const bool is_alias =
      key.kind == Expression::Kind::Path && key.words.size() == 1 &&
      std::ranges::any_of(select.items, [&](const auto& item) { return same_name(item.alias, key.words[0]); });
  return bind_scalar(key, is_alias ? scope.within(result) : scope);
}

Relation bind_one(const Select& select, const Scope& outer) {
  Relation from = bind_from(select, outer);
  const Scope scope = outer.within(from);
  const auto choice = std::make_shared<Choice>(std::move(from.open), std::move(from.seek), from.collation);
  Relation result{.columns = bind_items(select, scope),
                  .open = [choice] { return choice->choose(); },
                  .seek = [choice](std::size_t row) { choice->seek(choice->rows[row]); },
                  .collation = from.collation};
  if (select.where) choice->where = bind_condition(*select.where, scope);
  if (select.top) choice->top = bind_count(*select.top, outer);
  for (const auto& [key, descending] : select.order) {
    choice->keys.push_back(bind_order(key, select, result, scope));
    refuse_undeclared(choice->keys.back().field, "ORDER BY");
    choice->descending.push_back(descending);
  }
  return result;
}

/// Makes the first field fit for the values of both. False if their shapes differ.
bool merge(Field& first, const Field& other) {
  if (first.type != other.type) first.type = DataType::Null;
  if (first.buckets != other.buckets) first.buckets = nullptr;
  if (first.nested.size() != other.nested.size() || first.access != other.access) return false;
  for (std::size_t i = 0; i < first.nested.size(); ++i) {
    if (!merge(first.nested[i], other.nested[i])) return false;
  }
  return true;
}

Relation bind_union(const Select& select, const Scope& outer) {
  std::vector<Term> parts = {table_of(bind_one(select, outer), outer.context.max_cells)};
  Field all = parts[0].field;
  for (const Select& part : select.unions) {
    parts.push_back(table_of(bind_one(part, outer), outer.context.max_cells));
    if (!merge(all, parts.back().field))
      refuse(ErrorKind::Invalid, part.position, "each SELECT of a UNION needs the same columns as the first");
  }
  const Term table = table_term(std::move(all.nested), [parts = std::move(parts)] {
    Rows rows;
    for (const Term& part : parts) std::ranges::copy(part.get().rows->cells, std::back_inserter(rows.cells));
    return rows;
  });
  return relation_of(table, outer.collation);
}

}  // namespace

Relation bind_select(const Select& select, const Scope& outer) {
  Relation relation = select.unions.empty() ? bind_one(select, outer) : bind_union(select, outer);
  return select.flattened ? flatten(std::move(relation), outer.context.max_cells) : std::move(relation);
}

}  // namespace ck::dmx
