#include "sql/bind.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "base/collation.h"
#include "base/error.h"
#include "base/text.h"
#include "sql/functions.h"
#include "sql/limits.h"
#include "sql/typing.h"

namespace ck::sql {
namespace {

using Kind = Expression::Kind;

std::string folded(std::string_view name) { return Collation().fold(name); }
bool same_name(std::string_view left, std::string_view right) { return folded(left) == folded(right); }

/// A `Source` as expressions see it.
struct Visible {
  Source* source = nullptr;
  std::vector<Field> columns;
  std::unordered_map<std::string, std::size_t> positions;

  const std::string& name() const { return source->alias; }
  /// Of columns that differ only in case, the one that is spelled so, or else the first.
  const Field& field(const std::string& spelling) const {
    const auto exact =
        positions.size() < columns.size() ? std::ranges::find(columns, spelling, &Field::name) : columns.end();
    return exact != columns.end() ? *exact : columns[positions.at(folded(spelling))];
  }
  bool answers_to(const std::vector<std::string>& qualifier) const {
    if (qualifier.empty()) return true;
    const bool schemas_differ =
        qualifier.size() > 1 && !source->schema.empty() && !same_name(qualifier[qualifier.size() - 2], source->schema);
    return same_name(qualifier.back(), name()) && !schemas_differ;
  }
};

struct Scope {
  Scope* outer = nullptr;
  std::vector<Visible> tables;
  bool row_wise = true;
};

[[noreturn]] void fail_unknown_column(const Expression& node, const Scope& scope) {
  std::vector<std::string> places;
  std::string remarks;
  for (const Visible& table : scope.tables) {
    if (!table.answers_to(node.qualifier)) continue;
    places.push_back(quote(table.name(), '\'', '\''));
    if (table.source->table && !table.source->table->remark.empty()) remarks += " " + table.source->table->remark;
  }
  if (places.empty()) {
    fail(ErrorKind::Source, "The column '{}' belongs to no table of the query{}.", node.name,
         node.qualifier.empty() ? "" : format(", which does not read '{}'", join(node.qualifier, ".")));
  }
  fail(ErrorKind::Source, "The column '{}' does not exist in {}.{}", node.name, join(places, " or "), remarks);
}

Expression reference(const std::string& label, const Field& field) {
  Expression result = column(label, field.name);
  result.type = field.type;
  return result;
}

Expression resolve(const Expression& node, const Scope& scope) {
  const std::string name = folded(node.name);
  for (const Scope* level = &scope; level != nullptr; level = level->outer) {
    const Visible* owner = nullptr;
    for (const Visible& table : level->tables) {
      if (!table.positions.contains(name) || !table.answers_to(node.qualifier)) continue;
      if (owner != nullptr) {
        fail(ErrorKind::Invalid, "The column '{}' is in both '{}' and '{}'. Say which is meant.", node.name,
             owner->name(), table.name());
      }
      owner = &table;
    }
    if (owner != nullptr) return reference(owner->source->label, owner->field(node.name));
  }
  fail_unknown_column(node, scope);
}

void note_limits(Limits limits, Scope& scope) {
  for (Visible& table : scope.tables) {
    if (table.source->label != limits.subject->qualifier.front()) continue;
    limits.range.column = &table.field(limits.subject->name) - table.columns.data();
    note_range(*table.source, limits.range);
  }
}

/// Notes on each table the limits that a `WHERE` clause sets on its columns.
void note_ranges(const Expression& condition, Scope& scope) {
  if (condition.is(Kind::And)) {
    for (const Expression& operand : condition.operands) note_ranges(operand, scope);
  } else if (condition.is(Kind::Or) && scope.tables.size() == 1) {
    for (const Limits& hole : holes_in(condition)) note_limits(hole, scope);
  } else if (const std::optional<Limits> limits = limits_of(condition)) {
    note_limits(*limits, scope);
  }
}

/// Texts that differ in case fall into one group, so the group has to choose a spelling.
void mark_grouped(Expression& node, const std::vector<Expression>& keys) {
  if (std::ranges::any_of(keys, [&](const Expression& key) { return same(key, node); })) {
    if (!node.type.is(Type::Kind::Text)) return;
    const Type type = node.type;
    node = conversion(std::move(node), type);
    node.kind = Kind::Grouped;
    return;
  }
  if (node.is(Kind::Call) && node.function->role == Function::Role::Aggregate && !node.window) return;
  for (Expression& operand : node.operands) mark_grouped(operand, keys);
  if (!node.window) return;
  for (Expression& key : node.window->partition) mark_grouped(key, keys);
  for (Order& order : node.window->order) mark_grouped(order.key, keys);
}

/// Applies `column_names`, and names the columns that have no name or repeat one.
void name_columns(Query& query, const std::string& table_name) {
  if (!query.column_names.empty() && query.column_names.size() != query.columns.size()) {
    fail(ErrorKind::Invalid, "'{}' names {} columns, but its query has {}.", table_name, query.column_names.size(),
         query.columns.size());
  }
  std::unordered_set<std::string> taken;
  for (std::size_t i = 0; i < query.columns.size(); ++i) {
    std::string& name = query.columns[i].name;
    if (!query.column_names.empty()) name = query.column_names[i];
    if (!name.empty() && taken.insert(folded(name)).second) continue;
    if (!name.empty() && !table_name.empty()) {
      fail(ErrorKind::Invalid, "The query of '{}' has two columns named '{}'. Give one an alias.", table_name, name);
    }
    name = format("(column {})", i + 1);
  }
}

class Binder {
 public:
  explicit Binder(const Catalog& catalog) : catalog_(catalog) {}

  /// `table_name` is set where other SQL reads the query as a table.
  void bind(Query& query, Scope* outer, const std::string& table_name = "") {
    if (!query.columns.empty()) return;
    const std::size_t outer_tables = common_tables_.size();
    for (CommonTable& table : query.with) {
      table.label = format("w{}", ++labels_);
      common_tables_.push_back(&table);
      bind(*table.query, outer, table.name);
    }
    if (query.kind == Query::Kind::Select) {
      bind_select(query, outer, table_name);
    } else {
      bind_set_operation(query, outer, table_name);
    }
    for (std::optional<Expression>* count : {&query.limit, &query.offset}) {
      if (!*count) continue;
      Scope scope{outer};
      bind_value(**count, scope);
      coerce(**count, kBigInt);
    }
    common_tables_.resize(outer_tables);
  }

 private:
  void bind_select(Query& query, Scope* outer, const std::string& table_name) {
    Scope scope{outer};
    for (Source& source : query.from) bind(source, scope);
    if (query.where) {
      bind_condition(*query.where, scope);
      note_ranges(*query.where, scope);
    }
    for (Expression& key : query.group) bind_value(key, scope);
    if (query.having) bind_condition(*query.having, scope);
    bind_items(query, scope);
    name_columns(query, table_name);
    const std::vector<std::string> names = item_names(query);
    for (Order& order : query.order) {
      std::optional<std::size_t> position = result_position(order.key, names);
      if (!position) {
        bind_value(order.key, scope);
        const auto found =
            std::ranges::find_if(query.items, [&](const Item& item) { return same(item.value, order.key); });
        if (found != query.items.end()) position = found - query.items.begin();
      }
      if (query.distinct) {
        order.key = result_column(query, position);
      } else if (position) {
        order.key = query.items[*position].value;
      }
    }
    if (!query.group.empty()) {
      for (Item& item : query.items) mark_grouped(item.value, query.group);
      for (Order& order : query.order) mark_grouped(order.key, query.group);
      if (query.having) mark_grouped(*query.having, query.group);
    }
    query.row_wise = scope.row_wise && !query.distinct && query.with.empty() && query.group.empty() && !query.having &&
                     query.order.empty() && !query.limit;
  }

  void bind_items(Query& query, Scope& scope) {
    std::vector<Item> items;
    for (Item& item : query.items) {
      if (!item.value.is(Kind::Star)) {
        if (item.alias.empty() && item.value.is(Kind::Column)) item.alias = item.value.name;
        bind_value(item.value, scope);
        items.push_back(std::move(item));
        continue;
      }
      const std::size_t before = items.size();
      for (const Visible& table : scope.tables) {
        if (!table.answers_to(item.value.qualifier)) continue;
        for (const Field& field : table.columns) items.push_back({reference(table.source->label, field), field.name});
      }
      if (items.size() == before) {
        fail(ErrorKind::Invalid, "The SQL selects * from '{}', which it does not read.",
             join(item.value.qualifier, "."));
      }
    }
    query.items = std::move(items);
    for (const Item& item : query.items) query.columns.push_back({item.alias, item.value.type});
  }

  void bind_set_operation(Query& query, Scope* outer, const std::string& table_name) {
    Query& first = query.operands.front();
    bind(first, outer);
    query.columns = first.columns;
    name_columns(query, table_name);
    for (Query& operand : query.operands) {
      bind(operand, outer);
      if (operand.columns.size() != query.columns.size()) {
        fail(ErrorKind::Invalid, "The SQL combines a query of {} columns with one of {}.", query.columns.size(),
             operand.columns.size());
      }
      for (std::size_t i = 0; i < query.columns.size(); ++i) {
        query.columns[i].type = common_type(query.columns[i].type, operand.columns[i].type);
      }
    }
    const std::vector<std::string> names = item_names(query);
    for (Order& order : query.order) order.key = result_column(query, result_position(order.key, names));
    for (Query& operand : query.operands) {
      for (std::size_t i = 0; i < query.columns.size(); ++i) coerce(operand, i, query.columns[i].type);
    }
    if (query.recursive) check_recursion(query, table_name);
  }

  void check_recursion(const Query& query, const std::string& name) const {
    const auto reads_itself = [&](const Query& operand) {
      return std::ranges::any_of(operand.from, [&](const Source& source) {
        return source.kind == Source::Kind::Common && source.name == common_tables_.back()->label;
      });
    };
    if (query.kind != Query::Kind::UnionAll || !reads_itself(query.operands.back()) || query.operands.back().distinct ||
        std::ranges::count_if(query.operands, reads_itself) != 1) {
      fail(ErrorKind::Unsupported,
           "The recursive query '{}' cannot be translated: only the last SELECT of a UNION ALL may read it, directly.",
           name);
    }
  }

  static std::vector<std::string> item_names(const Query& query) {
    if (query.order.empty()) return {};
    const Query* first = &query;
    while (first->kind != Query::Kind::Select) first = &first->operands.front();
    std::vector<std::string> names;
    names.reserve(first->items.size());
    for (const Item& item : first->items) names.push_back(folded(item.alias));
    return names;
  }

  /// The column that an `ORDER BY` key names by number or alias.
  static std::optional<std::size_t> result_position(const Expression& key, const std::vector<std::string>& names) {
    if (key.value.type() == DataType::Integer) {
      const auto position = static_cast<std::size_t>(key.value.integer() - 1);
      if (position >= names.size()) fail(ErrorKind::Invalid, "ORDER BY {} names no column.", key.value.integer());
      return position;
    }
    if (!key.is(Kind::Column) || !key.qualifier.empty()) return std::nullopt;
    const auto found = std::ranges::find(names, folded(key.name));
    return found == names.end() ? std::nullopt : std::optional<std::size_t>(found - names.begin());
  }

  static Expression result_column(const Query& query, std::optional<std::size_t> position) {
    if (!position) fail(ErrorKind::Invalid, "With DISTINCT or UNION, ORDER BY may only name selected columns.");
    return reference(std::string(Query::kResult), query.columns[*position]);
  }

  void bind(Source& source, Scope& scope) {
    if (source.kind == Source::Kind::Group) {
      for (Source& member : source.group) bind(member, scope);
    } else {
      if (source.alias.empty()) source.alias = source.name;
      source.label = format("t{}", ++labels_);
      Visible table{&source, columns_of(source, scope)};
      for (std::size_t i = 0; i < table.columns.size(); ++i) table.positions.emplace(folded(table.columns[i].name), i);
      scope.tables.push_back(std::move(table));
    }
    if (source.on) bind_condition(*source.on, scope);
  }

  std::vector<Field> columns_of(Source& source, Scope& scope) {
    if (source.kind == Source::Kind::Derived) {
      bind(*source.query, source.join >= Source::Join::CrossApply ? &scope : scope.outer, source.alias);
      return source.query->columns;
    }
    for (auto it = common_tables_.rbegin(); it != common_tables_.rend() && source.schema.empty(); ++it) {
      Query& query = *(*it)->query;
      if (!same_name((*it)->name, source.name)) continue;
      if (query.columns.empty())
        fail(ErrorKind::Invalid, "The query '{}' reads itself before any UNION ALL.", source.name);
      query.recursive =
          query.recursive || (query.kind != Query::Kind::Select && *it == common_tables_.back() && is_open(query));
      source.kind = Source::Kind::Common;
      source.name = (*it)->label;
      return query.columns;
    }
    if (!source.table) source.table = catalog_(source.schema, source.name);
    return source.table->columns;
  }

  /// Whether the binding of a set operation is under way.
  static bool is_open(const Query& query) { return query.operands.back().columns.empty(); }

  void bind(Expression& node, Scope& scope) {
    if (node.is(Kind::Column)) {
      node = resolve(node, scope);
      return;
    }
    for (Expression& operand : node.operands) bind(operand, scope);
    if (node.query) bind(*node.query, &scope);
    if (node.window) {
      for (Expression& key : node.window->partition) bind_value(key, scope);
      for (Order& order : node.window->order) bind_value(order.key, scope);
    }
    if (node.query || (node.is(Kind::Call) && node.function->role != Function::Role::Scalar)) scope.row_wise = false;
    assign_type(node);
  }

  void bind_value(Expression& node, Scope& scope) {
    bind(node, scope);
    require_value(node);
  }

  void bind_condition(Expression& node, Scope& scope) {
    bind(node, scope);
    require_condition(node);
  }

  const Catalog& catalog_;
  std::vector<CommonTable*> common_tables_;
  int labels_ = 0;
};

}  // namespace

void bind(Query& query, const Catalog& catalog, const std::string& table_name) {
  Binder(catalog).bind(query, nullptr, table_name);
}

}  // namespace ck::sql
