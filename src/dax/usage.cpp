#include "dax/usage.h"

#include <map>
#include <set>

#include "dax/binder.h"
#include "dax/user_functions.h"

namespace ck::dax {
namespace {

using tabular::ColumnId;
using tabular::TableId;
using Kind = Usage::Kind;

class Collector {
 public:
  explicit Collector(const Library& library) : library_(library), model_(library.model()) {}

  /// The binder knows what an unqualified name means, and what is read without being named.
  void add_bound(const Syntax& syntax, Binder& binder) {
    const ExpressionPtr expression = binder.any(syntax);
    const std::set<std::string> names = add_syntax(syntax);
    const Dependencies& reads = binder.dependencies();
    for (const ColumnId column : reads.columns)
      add(column, names.contains(Collation().fold(model_.columns[column].name)));
    for (const Field& field : expression->heading) {
      if (field.lineage) add(*field.lineage, false);
    }
    for (const TableId table : reads.tables) add(Kind::Table, table, false);
    for (const tabular::MeasureId measure : reads.measures) add(Kind::Measure, measure, true);
    for (const TableId table : reads.related) {
      for (const tabular::Hop& hop : library_.graph().path(*binder.setting().home, table).value_or(tabular::Path()))
        add(Kind::Relationship, hop.relationship, false);
    }
  }

  void add_unbound(const Syntax& syntax, std::optional<TableId> home) {
    add_syntax(syntax);
    for_each_node(syntax, [&](const Syntax& node) {
      if (node.kind != Syntax::Kind::Column || qualified_column(node)) return;
      if (const auto measure = model_.find_measure(node.name)) {
        add(Kind::Measure, *measure, true);
      } else if (const auto column = home && node.table.empty() ? model_.find_column(*home, node.name) : std::nullopt) {
        add(*column, true);
      }
    });
  }

  std::vector<Usage> list() const {
    std::vector<Usage> all;
    for (const auto& [object, is_named] : found_) all.push_back({object.first, object.second, is_named});
    return all;
  }

 private:
  void add(Kind kind, std::size_t id, bool is_named) { found_[{kind, id}] |= is_named; }

  void add(ColumnId column, bool is_named) {
    if (model_.columns[column].kind != tabular::Column::Kind::RowNumber) add(Kind::Column, column, is_named);
    add(Kind::Table, model_.columns[column].table, false);
  }

  std::optional<ColumnId> qualified_column(const Syntax& node) const {
    const auto table = node.kind == Syntax::Kind::Column ? model_.find_table(node.table) : std::nullopt;
    return table ? model_.find_column(*table, node.name) : std::nullopt;
  }

  /// Adds what the text alone tells. Gives the folded names in brackets.
  std::set<std::string> add_syntax(const Syntax& syntax) {
    std::set<std::string> bracketed;
    std::set<std::string> variables;
    for_each_node(syntax, [&](const Syntax& node) {
      if (node.kind == Syntax::Kind::Column) bracketed.insert(Collation().fold(node.name));
      if (node.kind == Syntax::Kind::Definition) variables.insert(Collation().fold(node.name));
    });
    for_each_node(syntax, [&](const Syntax& node) {
      if (const auto column = qualified_column(node)) {
        add(*column, true);
        add(Kind::Table, model_.columns[*column].table, true);
      } else if (node.kind == Syntax::Kind::Name &&
                 (node.is_quoted || !variables.contains(Collation().fold(node.name)))) {
        if (const auto table = model_.find_table(node.name)) add(Kind::Table, *table, true);
      } else if ((node.is_call("USERELATIONSHIP") || node.is_call("CROSSFILTER")) && node.arguments.size() >= 2) {
        const auto one = qualified_column(node.arguments[0]);
        const auto other = qualified_column(node.arguments[1]);
        const auto relationship = one && other ? tabular::find_relationship(model_, *one, *other) : std::nullopt;
        if (relationship) add(Kind::Relationship, *relationship, false);
      }
    });
    return bracketed;
  }

  const Library& library_;
  const tabular::Model& model_;
  std::map<std::pair<Kind, std::size_t>, bool> found_;
};

}  // namespace

std::vector<Usage> usage_in_model(const Program& program, std::string_view expression, Site site) {
  Collector collector(program.library());
  std::optional<Syntax> syntax;
  try {
    syntax = parse_expression(expression);
    Syntax inlined = *syntax;
    inline_functions(inlined, program.library().model(), nullptr);
    syntax = std::move(inlined);
    Binder binder(program.library(), {.home = site.table, .has_own_row = site.has_row, .has_selected_measure = true});
    collector.add_bound(*syntax, binder);
  } catch (const Error&) {
    if (syntax) collector.add_unbound(*syntax, site.table);
  }
  return collector.list();
}

std::vector<Usage> usage_in_query(const Program& program, std::string_view text) {
  const Library& library = program.library();
  QuerySyntax query;
  if (is_query(text)) {
    query = parse_query(text);
  } else {
    query.statements.emplace_back(parse_expression(text));
  }
  inline_functions(query, library.model());
  // As the arguments of an iterator, the keys of ORDER BY are bound with the table's rows current.
  std::vector<Syntax> tables;
  for (QuerySyntax::Statement& statement : query.statements) {
    const Position position = statement.table.position;
    std::vector<Syntax> arguments{Syntax::literal(1, position), std::move(statement.table)};
    for (QuerySyntax::Order& order : statement.order_by)
      arguments.append_range(std::array{std::move(order.expression), Syntax::literal(1, position)});
    tables.push_back(statement.order_by.empty() ? std::move(arguments[1])
                                                : Syntax::call("TOPN", std::move(arguments), position));
  }
  Definitions::Parameters parameters;
  const auto add_parameter = [&](const Syntax& node) {
    if (node.kind == Syntax::Kind::Parameter) parameters[node.name];
  };
  for (const Syntax& table : tables) for_each_node(table, add_parameter);
  for (const QuerySyntax::Definition& definition : query.definitions)
    for_each_node(definition.expression, add_parameter);

  Definitions definitions(library, query.definitions, parameters);
  Collector collector(library);
  for (const QuerySyntax::Definition& definition : query.definitions) {
    Binder binder(library, {.home = library.model().find_table(definition.table),
                            .definitions = &definitions,
                            .has_own_row = definition.kind == Definitions::Kind::Column});
    collector.add_bound(definition.expression, binder);
  }
  for (const Syntax& table : tables) {
    Binder binder(library, {.definitions = &definitions});
    collector.add_bound(table, binder);
  }
  return collector.list();
}

}  // namespace ck::dax
