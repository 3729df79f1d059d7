#include "mdx/drillthrough.h"

#include <algorithm>

#include "mdx/actions.h"
#include "mdx/cell_guard.h"
#include "mdx/limits.h"
#include "mdx/selection.h"
#include "mdx/source_details.h"
#include "semantic/details.h"
#include "semantic/groups.h"

namespace ck::mdx {
namespace {

using Kind = Slot::Kind;

std::optional<std::uint64_t> read_option(TokenStream& tokens, std::string_view word) {
  if (!tokens.accept(word)) return {};
  const auto number = tokens.peek().kind == Token::Kind::Number ? Decimal::parse(tokens.peek().text) : std::nullopt;
  if (!number || number->scale != 0 || number->units < 1)
    tokens.expected(format("a whole number above 0 after {}", word));
  tokens.next();
  return static_cast<std::uint64_t>(std::min<Int128>(number->units, INT64_MAX));
}

/// To the RETURN that ends the SELECT, or to the end. Before FROM, or after a dot, the word is a name.
void skip_select(TokenStream& tokens) {
  bool has_from = false;
  for (int depth = 0; !tokens.at_end(); tokens.next()) {
    if (tokens.at("(") || tokens.at("{")) ++depth;
    if (tokens.at(")") || tokens.at("}")) --depth;
    if (depth != 0 || tokens.previous().text == ".") continue;
    if (has_from && tokens.at("RETURN")) return;
    has_from = has_from || tokens.at("FROM");
  }
}

/// The text from `begin` to `end`, at the same line and column.
std::string in_place(std::string_view text, const Token& begin, std::size_t end) {
  return std::string(begin.position.line - 1, '\n') + std::string(begin.position.column - 1, ' ') +
         std::string(text.substr(begin.offset, end - begin.offset));
}

/// The coordinate of the one cell.
Batch sole_cell(Selection& selection) {
  if (const std::uint64_t count = selection.cell_count(); count != 1) {
    fail(ErrorKind::Invalid, "DRILLTHROUGH needs a SELECT with exactly one cell, and this one has {}.",
         count == 0 ? "none" : format("{}", count));
  }
  constexpr std::uint64_t kFirst = 0;
  Batch cell = selection.grid().coordinates({&kFirst, 1});
  if (const Member calculated = calculated_member(cell); !calculated.is_null()) {
    fail(ErrorKind::Invalid,
         "DRILLTHROUGH cannot start from a cell of the calculated member {}, which has no facts of its own. Choose a "
         "stored member.",
         selection.scope().unique_name(calculated));
  }
  if (cell.get({Kind::Measure}).unset()) fail(ErrorKind::Invalid, "DRILLTHROUGH needs a cell that has a measure.");
  return cell;
}

std::vector<scan::Filter> filters_of(Space& space, const Batch& cell) {
  std::vector<scan::Filter> filters;
  for (const auto& [slot, column] : cell.parts) {
    if (column.unset()) continue;
    if (slot.kind == Kind::Attribute) filters.push_back({{space.field(slot)}, {column[0]}});
    if (slot.kind != Kind::Restriction) continue;
    const semantic::Points& points = space.restriction(column[0]).points;
    filters.push_back({points.fields, points.members});
  }
  return filters;
}

/// Cell security for single facts, each of which is a cell at its granularity.
class LeafGuard {
 public:
  /// Fails unless the cell itself may be read.
  LeafGuard(Evaluator& evaluator, Batch cell) : space_(evaluator.space()), guard_(evaluator), cell_(std::move(cell)) {
    if (guard_.access(cell_)[0] == CellGuard::None) throw SecuredCell();
  }

  std::vector<bool> readable(const semantic::Leaves& leaves, Node measure) {
    const semantic::Cube& cube = space_.scope().cube();
    const star::Fact& fact = cube.schema().facts[cube.model().measures[measure].fact];
    // Many-to-many attributes may be coarser than the cell's own, so they add to those.
    std::vector<const semantic::Dimension*> replaced;
    for (const star::Field field : leaves.fields) {
      if (fact.link(field.role)->kind != star::Link::Kind::Bridge) replaced.push_back(&cube.dimension(field.role));
    }
    Batch batch = space_.release(cell_, replaced);
    batch.rows = leaves.rows;
    batch.set({Kind::Measure}, measure);
    for (std::size_t i = 0; i < leaves.fields.size(); ++i) {
      batch.set(Slot::attribute_of(cube.dimension(leaves.fields[i].role), leaves.fields[i].attribute),
                Column(std::vector(leaves.members[i].begin(), leaves.members[i].end())));
    }
    const Column access = guard_.access(batch);
    std::vector<bool> allowed(leaves.rows);
    for (std::size_t row = 0; row < leaves.rows; ++row) allowed[row] = access[row] != CellGuard::None;
    return allowed;
  }

 private:
  Space& space_;
  CellGuard guard_;
  Batch cell_;
};

std::size_t first_partition(const Drillthrough& statement, const star::Fact& fact) {
  if (!statement.first_partition) return 0;
  if (*statement.first_partition <= fact.partitions.size()) return *statement.first_partition - 1;
  fail(ErrorKind::Invalid, "FIRSTROWSET is {}, but the measure group '{}' has only {} partitions.",
       *statement.first_partition, fact.name, fact.partitions.size());
}

/// Each once, since a rowset's columns need names of their own.
std::vector<model::DetailColumn> choose_columns(const semantic::Cube& cube, Node measure, const Drillthrough& statement,
                                                const model::Action* action) {
  const star::FactId fact = cube.model().measures[measure].fact;
  std::vector<model::DetailColumn> wanted;
  for (const Returned& item : statement.returned) wanted.push_back(resolve_column(cube, fact, item));
  if (action != nullptr) wanted = usable_columns(cube, fact, action->columns);
  if (wanted.empty()) wanted = semantic::default_columns(cube, measure);
  std::vector<model::DetailColumn> columns;
  for (const model::DetailColumn& column : wanted) {
    if (!std::ranges::contains(columns, column)) columns.push_back(column);
  }
  return columns;
}

DataType column_type(const model::DetailColumn& column) {
  using enum model::DetailColumn::Part;
  return !column.measure.empty() || column.part == Key || column.part == MemberValue ? DataType::Null : DataType::Text;
}

}  // namespace

std::optional<Drillthrough> Drillthrough::parse(std::string_view text) {
  TokenStream tokens(text, "MDX");
  if (!tokens.accept("DRILLTHROUGH")) return {};
  const auto max_rows = read_option(tokens, "MAXROWS");
  const auto first_partition = read_option(tokens, "FIRSTROWSET");
  if (!tokens.at("SELECT") && !tokens.at("WITH")) tokens.expected("SELECT");
  const Token& begin = tokens.peek();
  skip_select(tokens);
  Drillthrough statement{Query(in_place(text, begin, tokens.previous().end)), max_rows, first_partition};
  if (tokens.accept("RETURN")) {
    do {
      statement.returned.push_back(parse_returned(tokens));
    } while (tokens.accept(","));
  }
  while (tokens.accept(";")) {
  }
  if (!tokens.at_end()) tokens.expected("the end of the statement");
  return statement;
}

FlatResult execute(const PreparedCube& prepared, const Drillthrough& statement, const QueryOptions& options,
                   const Job& job) {
  const semantic::GroupedCube* groups = semantic::groups_of(prepared.cube());
  const semantic::Cube& cube = groups != nullptr ? groups->base() : prepared.cube();
  Selection selection(prepared, statement.select.syntax(), options, job, false);
  Evaluator& evaluator = selection.evaluator();
  const Batch cell = sole_cell(selection);
  const Node node = cell.get({Kind::Measure})[0];
  const model::Measure& measure = cube.model().measures[node];
  if (!measure.unsupported.empty()) fail(ErrorKind::Unsupported, "{}", measure.unsupported);
  std::vector<scan::Filter> filters = filters_of(evaluator.space(), cell);
  for (std::size_t i = 0; i < filters.size() && groups != nullptr; ++i) filters[i] = groups->ungroup(filters[i]);
  if (cube.source() != nullptr)
    return source_details(cube, *evaluator.space().reader().source(), statement, {node, std::move(filters)});
  std::optional<LeafGuard> guard;
  if (evaluator.secures_cells()) guard.emplace(evaluator, cell);

  const model::Action* action = statement.returned.empty() ? default_drillthrough(evaluator, cell) : nullptr;
  const std::uint64_t wanted_rows = statement.max_rows.value_or(
      action != nullptr ? action->max_rows.value_or(Drillthrough::kDefaultRows) : Drillthrough::kDefaultRows);
  semantic::DetailRequest request{
      .measure = node,
      .filters = std::move(filters),
      .columns = choose_columns(cube, node, statement, action),
      .first_partition = first_partition(statement, cube.schema().facts[cube.schema().holder(measure.fact)]),
      .locale = options.locale};
  // One row more tells that the answer would be too large.
  request.max_rows = std::min<std::uint64_t>(wanted_rows, kMaxReturnedCells / request.columns.size() + 1);
  if (guard) request.readable = [&](const semantic::Leaves& leaves, Node of) { return guard->readable(leaves, of); };

  FlatResult table;
  for (const model::DetailColumn& column : request.columns)
    table.columns.push_back({column_name(cube, measure.fact, column), column_type(column)});
  if (cell.exists || !evaluator.space().existing_rows(cell).empty())
    table.rows = semantic::read_details(cube, request, job);
  guard_answer_size(table.rows.size() * table.columns.size());
  return table;
}

}  // namespace ck::mdx
