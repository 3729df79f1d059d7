// DISCOVER_CALC_DEPENDENCY: what each object of a tabular model uses, or all that a query does.

#include <algorithm>
#include <set>

#include "base/text.h"
#include "dax/usage.h"
#include "engine/rowsets/for_dax.h"
#include "engine/rowsets/models.h"
#include "model/roles.h"
#include "model/tabular/passwords.h"
#include "source/m/query.h"

namespace ck::engine::rowsets {
namespace {

using enum Restriction::Test;
using dax::Usage;
using Kind = Usage::Kind;
using tabular::ColumnId;
using tabular::TableId;
using tmsl::Object;

constexpr Field kColumns[] = {
    {"DATABASE_NAME"},
    {"OBJECT_TYPE"},
    {"TABLE"},
    {"OBJECT"},
    {"EXPRESSION"},
    {"REFERENCED_OBJECT_TYPE"},
    {"REFERENCED_TABLE"},
    {"REFERENCED_OBJECT"},
    {"REFERENCED_EXPRESSION"},
    {"QUERY"},
};
constexpr Restriction kRestrictions[] = {
    {"DATABASE_NAME", Type::String, Argument},   {"OBJECT_TYPE"},
    {"QUERY", Type::String, Argument},           {"KIND", Type::String, Argument},
    {"OBJECT_CATEGORY", Type::String, Argument},
};

/// One side of a row.
struct Node {
  std::string_view type;
  std::string table;
  std::string name;
  std::string expression;
};

/// Which of its two values a restriction has. Empty if it is not given.
std::string_view choice(const Answer& answer, std::string_view restriction, std::string_view one,
                        std::string_view other) {
  const std::string given = to_text(answer.single(restriction));
  for (const std::string_view known : {one, other, std::string_view()}) {
    if (equals_ignoring_case(given, known)) return known;
  }
  fail(ErrorKind::Invalid, "The restriction {} takes {} or {}, not '{:.200}'.", restriction, one, other, given);
}

class Lister {
 public:
  Lister(Answer& answer, const DatabaseState& database)
      : answer_(answer),
        database_(database),
        model_(*database.model().tabular),
        program_(*database.definition()->program),
        only_named_(choice(answer, "KIND", "DATA_DEPENDENCY", "NAMED_DEPENDENCY") == "NAMED_DEPENDENCY") {}

  void add_query(const std::string& text) {
    std::vector<Usage> open = dax::usage_in_query(program_, text);
    std::set<std::pair<Kind, std::size_t>> seen;
    for (std::size_t i = 0; i < open.size(); ++i) {
      const Usage usage = open[i];
      if ((only_named_ && !usage.is_named) || !seen.emplace(usage.kind, usage.id).second) continue;
      add({}, node(usage), text);
      open.append_range(usage_of(usage));
    }
  }

  void add_analysis() {
    for (const auto& [kind, count] :
         {std::pair(Kind::Table, model_.tables.size()), std::pair(Kind::Column, model_.columns.size()),
          std::pair(Kind::Measure, model_.measures.size()),
          std::pair(Kind::Relationship, model_.relationships.size())}) {
      for (std::size_t id = 0; id < count; ++id) {
        const Node object = node({kind, id});
        if (answer_.allows("OBJECT_TYPE", object.type)) add(object, usage_of({kind, id}));
      }
    }
    for (std::size_t table = 0; table < model_.tables.size(); ++table) {
      add_hierarchies(model_.tables[table]);
      add_expressions(TableId(table));
    }
    for (const model::Role& role : *database_.definition()->roles) {
      for (const auto& [table, expression] : role.table_rules.filters)
        add_dax("ROWS_ALLOWED", table, role.name, expression, true);
    }
  }

  void add_data_access() {
    for (const Object& shared : definition_.children("expressions"))
      add_m(shared_node(shared), shared.text("expression"));
    for (const tabular::Table& table : model_.tables) {
      for (const tabular::Partition& partition : table.partitions) {
        if (partition.kind == tabular::Partition::Kind::M) {
          add_m(node(table, partition), partition.text);
        } else if (partition.kind == tabular::Partition::Kind::Query && partition.source < model_.sources.size()) {
          add(node(table, partition), {"DATA_SOURCE", "", model_.sources[partition.source].name});
        }
      }
    }
  }

 private:
  void add(const Node& object, const Node& used, std::string_view query = "") {
    answer_.add({{"DATABASE_NAME", database_.model().label.name},
                 {"OBJECT_TYPE", optional_text(object.type)},
                 {"TABLE", optional_text(object.table)},
                 {"OBJECT", optional_text(object.name)},
                 {"EXPRESSION", optional_text(object.expression)},
                 {"REFERENCED_OBJECT_TYPE", used.type},
                 {"REFERENCED_TABLE", optional_text(used.table)},
                 {"REFERENCED_OBJECT", used.name},
                 {"REFERENCED_EXPRESSION", optional_text(used.expression)},
                 {"QUERY", optional_text(query)}});
  }

  void add(const Node& object, const std::vector<Usage>& used) {
    for (const Usage& usage : used) {
      if (usage.is_named || !only_named_) add(object, node(usage));
    }
  }

  Node node(const Usage& object) const {
    switch (object.kind) {
      case Kind::Table: {
        const tabular::Table& table = model_.tables[object.id];
        return {table.formula ? "CALC_TABLE" : "TABLE", table.name, table.name,
                table.formula ? table.formula->expression : ""};
      }
      case Kind::Column: {
        const tabular::Column& column = model_.columns[object.id];
        return {column.kind == tabular::Column::Kind::Calculated ? "CALC_COLUMN" : "COLUMN",
                model_.tables[column.table].name, column.name, column.formula.expression};
      }
      case Kind::Measure: {
        const tabular::Measure& measure = model_.measures[object.id];
        return {"MEASURE", model_.tables[measure.table].name, measure.name, measure.expression};
      }
      case Kind::Relationship: break;
    }
    const tabular::Relationship& relationship = model_.relationships[object.id];
    return {relationship.is_active ? "ACTIVE_RELATIONSHIP" : "RELATIONSHIP", model_.table_of(relationship.from).name,
            relationship.name};
  }

  std::vector<Usage> usage_of(const Usage& object) const {
    answer_.server().job.cancellation.poll();
    if (object.kind == Kind::Relationship)
      return {{Kind::Column, model_.relationships[object.id].from}, {Kind::Column, model_.relationships[object.id].to}};
    dax::Site site;
    if (object.kind == Kind::Column) site = {model_.columns[object.id].table, true};
    if (object.kind == Kind::Measure) site = {model_.measures[object.id].table};
    const std::string expression = node(object).expression;
    return expression.empty() ? std::vector<Usage>() : dax::usage_in_model(program_, expression, site);
  }

  void add_hierarchies(const tabular::Table& table) {
    for (const tabular::Hierarchy& hierarchy : table.hierarchies) {
      for (const ColumnId level : hierarchy.levels)
        add({"HIERARCHY", table.name, hierarchy.name}, std::vector{Usage{Kind::Column, level}});
    }
    for (const ColumnId id : table.columns) {
      const tabular::Column& column = model_.columns[id];
      std::vector<Usage> used{{Kind::Column, id}};
      if (column.sort_by) used.push_back({Kind::Column, *column.sort_by});
      add({"ATTRIBUTE_HIERARCHY", table.name, column.name}, used);
    }
  }

  void add_dax(std::string_view type, TableId table, std::string_view name, std::string_view expression,
               bool has_row = false) {
    if (expression.empty() || !answer_.allows("OBJECT_TYPE", type)) return;
    add({type, model_.tables[table].name, std::string(name), std::string(expression)},
        dax::usage_in_model(program_, expression, {table, has_row}));
  }

  /// Those of a table that are not objects of their own in DAX.
  void add_expressions(TableId id) {
    const auto add_part = [&](std::string_view type, const Object& owner, std::string_view property) {
      if (const Object* part = owner.child(property)) add_dax(type, id, owner.name(), part->text("expression"));
    };
    const Object& table = definition_.children("tables")[id];
    add_part("DETAIL_ROWS", table, "defaultDetailRowsDefinition");
    for (const Object& measure : table.children("measures")) {
      add_part("DETAIL_ROWS", measure, "detailRowsDefinition");
      add_part("FORMAT_STRING", measure, "formatStringDefinition");
    }
    const std::optional<tabular::CalculationGroup>& group = model_.tables[id].calculation_group;
    if (!group) return;
    for (const tabular::CalculationItem& item : group->items) {
      add_dax("CALCULATION_ITEM", id, item.name, item.expression);
      add_dax("FORMAT_STRING", id, item.name, item.format_expression);
    }
    add_dax("CALCULATION_EXPRESSION", id, "NoSelection", group->no_selection_expression);
    add_dax("CALCULATION_EXPRESSION", id, "MultipleOrEmptySelection", group->multiple_or_empty_selection_expression);
  }

  Node shared_node(const Object& shared) {
    return {"M_EXPRESSION", "", std::string(shared.name()), masker_.shown(shared, "expression")};
  }

  Node node(const tabular::Table& table, const tabular::Partition& partition) {
    const bool is_m = partition.kind == tabular::Partition::Kind::M;
    return {"PARTITION", table.name, partition.name, is_m ? masker_.shown_m(partition.text) : partition.text};
  }

  /// A name in M heeds case, and is that of a shared expression, a data source or else a table.
  void add_m(const Node& object, std::string_view text) {
    const std::vector<std::string> names = m::free_names(text);
    for (const std::string& name : std::set(names.begin(), names.end())) {
      const Object* shared = definition_.find("expressions", name);
      const auto table = std::ranges::find(model_.tables, name, &tabular::Table::name);
      if (shared != nullptr && shared->name() == name) {
        add(object, shared_node(*shared));
      } else if (std::ranges::contains(model_.section->sources, name, &m::DataSource::name)) {
        add(object, {"DATA_SOURCE", "", name});
      } else if (table != model_.tables.end()) {
        for (const tabular::Partition& partition : table->partitions) add(object, node(*table, partition));
      }
    }
  }

  Answer& answer_;
  const DatabaseState& database_;
  const tabular::Model& model_;
  const dax::Program& program_;
  bool only_named_;
  Object tree_ = tree_of(database_);
  const Object& definition_ = tmsl::model_of(tree_);
  tmsl::Masker masker_{&tree_};
};

void list_dependencies(Answer& answer) {
  const std::string_view category = choice(answer, "OBJECT_CATEGORY", "DATA_ACCESS", "ANALYSIS");
  const auto database = chosen_model(answer, "DATABASE_NAME");
  Lister lister(answer, *database);
  std::vector<std::string> queries;
  for (const Value& query : answer.sought("QUERY")) {
    if (!query.text().empty()) queries.push_back(query.text());
  }
  if (category != "DATA_ACCESS") {
    for (const std::string& query : queries) lister.add_query(query);
    if (queries.empty()) lister.add_analysis();
  }
  if (category != "ANALYSIS" && queries.empty()) lister.add_data_access();
}

}  // namespace

const Schema kCalcDependency{"DISCOVER_CALC_DEPENDENCY",
                             "A07CCD46-8148-11D0-87BB-00C04FC33942",
                             "What the objects of a tabular model, or a DAX query, depend on.",
                             kColumns,
                             kRestrictions,
                             list_dependencies};

}  // namespace ck::engine::rowsets
