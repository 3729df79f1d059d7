// The rows that a query reads from elsewhere than a model or a structure.

#include <absl/container/flat_hash_map.h>

#include "base/polling.h"
#include "base/stack.h"
#include "dmx/select.h"
#include "dmx/values.h"

namespace ck::dmx {
namespace {

Relation bind_open_query(const Source& source, const Scope& outer) {
  struct Cursor {
    Host::SourceRows rows;
    std::size_t row = 0;
  };
  const auto cursor = std::make_shared<Cursor>(outer.context.host->read(source.name.text, source.query));
  Relation relation{.open = [cursor] { return cursor->rows.count; },
                    .seek = [cursor](std::size_t row) { cursor->row = row; },
                    .collation = outer.collation};
  for (std::size_t i = 0; i < cursor->rows.columns.size(); ++i) {
    const ColumnView view = cursor->rows.columns[i].view();
    relation.columns.push_back(
        scalar_term(view.type, [cursor, view] { return view.value(cursor->row); }, cursor->rows.names[i]));
  }
  for (const std::size_t i : cursor->rows.undeclared) relation.columns[i].field.is_undeclared = true;
  return relation;
}

struct Appended {
  Relation relation;
  Term own_key;
  absl::flat_hash_map<std::string, std::vector<std::size_t>> rows_by_key;

  void index(const Collation& collation) {
    rows_by_key.clear();
    for (std::size_t row = 0, count = relation.open(); row < count; ++row) {
      pace();
      relation.seek(row);
      if (const Value key = own_key.value(); !key.is_null()) rows_by_key[key_of(key, collation)].push_back(row);
    }
  }

  Rows rows_of(const Value& key, const Collation& collation) const {
    Rows rows;
    const auto found = key.is_null() ? rows_by_key.end() : rows_by_key.find(key_of(key, collation));
    if (found == rows_by_key.end()) return rows;
    for (const std::size_t row : found->second) {
      relation.seek(row);
      for (const Term& column : relation.columns) rows.cells.push_back(column.get());
    }
    return rows;
  }
};

Term bind_key(const Name& name, const Relation& relation, const Context& context) {
  return bind_scalar({.kind = Expression::Kind::Path, .position = name.position, .words = {name.text}},
                     {.context = context, .columns = relation.columns});
}

Relation bind_shape(const Source& source, const Scope& outer) {
  const Collation collation = outer.collation;
  Relation cases = bind_rows(source.parts[0], outer);
  std::vector<std::shared_ptr<Appended>> tables;
  for (const Source& part : std::span(source.parts).subspan(1)) {
    const auto table = tables.emplace_back(std::make_shared<Appended>(bind_rows(part, outer)));
    table->own_key = bind_key(part.own_column, table->relation, outer.context);
    std::vector<Field> fields;
    for (const Term& column : table->relation.columns) fields.push_back(column.field);
    const Term key = bind_key(part.case_column, cases, outer.context);
    cases.columns.push_back(table_term(
        std::move(fields), [table, key, collation] { return table->rows_of(key.value(), collation); }, part.alias));
  }
  cases.open = [open = std::move(cases.open), tables, collation] {
    for (const auto& table : tables) table->index(collation);
    return open();
  };
  return cases;
}

/// Each value is worked out once for a row, however often the outer query names it.
Relation remembering(Relation relation) {
  struct Memory {
    std::vector<Term> columns;
    std::function<void(std::size_t)> seek;
    std::vector<std::optional<Cell>> cells;
  };
  const auto memory = std::make_shared<Memory>(relation.columns, std::move(relation.seek));
  relation.seek = [memory](std::size_t row) {
    memory->cells.assign(memory->columns.size(), std::nullopt);
    memory->seek(row);
  };
  for (std::size_t i = 0; i < relation.columns.size(); ++i) {
    relation.columns[i].get = [memory, i] {
      if (stack_is_low()) fail(ErrorKind::Limit, "The queries within this one nest too deeply. Merge some of them.");
      std::optional<Cell>& cell = memory->cells[i];
      if (!cell) cell = memory->columns[i].get();
      return *cell;
    };
  }
  return relation;
}

Relation bind_unnamed(const Source& source, const Scope& outer) {
  if (source.kind == Source::Kind::OpenQuery) return bind_open_query(source, outer);
  if (source.kind == Source::Kind::Shape) return bind_shape(source, outer);
  if (source.expression.kind == Expression::Kind::Select)
    return remembering(bind_select(*source.expression.select, outer));
  return relation_of(bind_table(source.expression, outer), outer.collation);
}

}  // namespace

Relation bind_rows(const Source& source, const Scope& outer) {
  Relation relation = bind_unnamed(source, outer);
  qualify(relation.columns, source.alias);
  return relation;
}

}  // namespace ck::dmx
