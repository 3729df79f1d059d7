#include "scan/tabular/aggregated.h"

#include <algorithm>
#include <functional>

#include "data/tabular/dependencies.h"
#include "data/tabular/derived.h"
#include "data/tabular/links.h"

namespace ck::scan {
namespace {

using tabular::ColumnId;
using Function = Aggregate::Function;
using Stored = star::Measure::Function;

/// Works out a request's aggregates from what an aggregation has.
struct Rules {
  /// Whether all rows of one of its groups are in the same one of these.
  std::function<bool(const TableRequest::Grouping&)> groups;
  std::function<bool(ColumnId)> sums;

  bool tells(const Reach& column) const { return groups({column}); }

  static bool is_exact(const Term& term) { return term.type == DataType::Integer || term.type == DataType::Decimal; }

  bool is_constant(const Term& term) const {
    if (term.kind == Term::Kind::Column) return tells(term.column);
    return std::ranges::all_of(term.operands, [&](const Term& operand) { return is_constant(operand); });
  }

  bool is_summed(const Term& term) const {
    return term.kind == Term::Kind::Column && term.column.path.empty() && sums(term.column.column);
  }

  /// Where nothing is rounded, the sum of a row's results can be had from the sums of its columns.
  static bool distributes(const Term& term) {
    const auto is_currency = [](const Term& operand) { return operand.type == DataType::Decimal; };
    if (term.operands.empty() || term.kind == Term::Kind::Divide || !is_exact(term)) return false;
    return std::ranges::all_of(term.operands, is_exact) &&
           (term.kind != Term::Kind::Multiply || !std::ranges::all_of(term.operands, is_currency));
  }

  /// Of a product: the operand that is summed, while the other is constant.
  std::optional<std::size_t> summed_factor(const Term& term) const {
    for (const std::size_t factor : {0, 1}) {
      if (can_sum(term.operands[factor]) && is_constant(term.operands[1 - factor])) return factor;
    }
    return {};
  }

  bool can_sum(const Term& term) const {
    if (is_summed(term)) return true;
    if (distributes(term) && term.kind == Term::Kind::Multiply && summed_factor(term)) return true;
    if (distributes(term) && term.kind != Term::Kind::Multiply && can_sum(term.operands[0]) &&
        can_sum(term.operands[1])) {
      return true;
    }
    return is_exact(term) && is_constant(term);
  }

  bool can_answer(const Aggregate& aggregate) const {
    if (aggregate.function == Function::CountRows) return true;
    return aggregate.function == Function::Sum ? can_sum(aggregate.term) : is_constant(aggregate.term);
  }

  bool can_answer(const TableRequest& request) const {
    const auto has = [&](const TableRequest::Filter& filter) {
      return std::ranges::all_of(filter.columns, std::bind_front(&Rules::tells, this));
    };
    return !request.with_blank_row &&
           std::ranges::all_of(request.aggregates, [&](const Aggregate& one) { return can_answer(one); }) &&
           std::ranges::all_of(request.group_by, groups) && std::ranges::all_of(request.filters, has);
  }

  static Formula for_each_row(Formula formula, TablePass& pass) {
    const DataType type = formula.type;
    return {
        Formula::Kind::Multiply, type, 0, nullptr, {std::move(formula), pass.stored({}, TablePass::Form::RowCounts)}};
  }

  Formula sum_of(const Term& term, TablePass& pass) const {
    if (is_summed(term)) return pass.stored(term.column.column, TablePass::Form::Sums);
    if (is_constant(term)) return for_each_row(pass.formula_of(term), pass);
    const auto factor = term.kind == Term::Kind::Multiply ? summed_factor(term) : std::nullopt;
    const Formula::Kind kind = factor                         ? Formula::Kind::Multiply
                               : term.kind == Term::Kind::Add ? Formula::Kind::Add
                                                              : Formula::Kind::Subtract;
    Formula formula{kind, term.type};
    for (const std::size_t i : {0, 1}) {
      formula.operands.push_back(factor.value_or(i) == i ? sum_of(term.operands[i], pass)
                                                         : pass.formula_of(term.operands[i]));
    }
    return formula;
  }
};

Rules rules_of(const data::Tables& tables, const data::AggregationShape& shape) {
  const auto tells = [&](const TableRequest::Grouping& grouping) {
    const Reach& reach = grouping.column;
    const auto grain = std::ranges::find(shape.grains, start_of(reach), &data::AggregationShape::Grain::column);
    if (grain == shape.grains.end() || grain->related.empty()) return grain != shape.grains.end();
    if (reach.path.empty()) return false;
    const auto keys = data::stand_ins(tables, shape, grain - shape.grains.begin());
    const auto map = map_for(tables, grouping);
    if (grouping.stand_ins) return data::determined(*keys, *map).has_value();
    return *tables.derived().get<bool>({"determines", {keys, map}},
                                       [&] { return data::determined(*keys, *map).has_value(); });
  };
  return {tells, [&](ColumnId column) { return std::ranges::contains(shape.sums, column); }};
}

Formula presence_of(const Term& term, TablePass& pass) {
  if (term.kind == Term::Kind::Column) return pass.presence_of(term.column);
  return {.kind = Formula::Kind::Presence, .operands = {pass.formula_of(term)}};
}

}  // namespace

std::optional<Detail> detail_of(const tabular::Model& model, const TableRequest& request) {
  Detail detail;
  const auto tells = [&](const TableRequest::Grouping& grouping) {
    const Reach& reach = grouping.column;
    if (!std::ranges::contains(detail.grains, reach)) detail.grains.push_back(reach);
    return reach.column != model.tables[request.table].row_number;
  };
  const auto sums = [&](ColumnId column) {
    if (!std::ranges::contains(detail.sums, column)) detail.sums.push_back(column);
    return true;
  };
  return Rules{tells, sums}.can_answer(request) ? std::optional(std::move(detail)) : std::nullopt;
}

Aggregated::Aggregated(const data::AggregationShape& shape, std::span<const data::Aggregation* const> built)
    : shape_(&shape) {
  for (const data::Aggregation* one : built) {
    for (const auto& [table, rows] : one->parts) pieces_.push_back({table, rows, {}, one->key_columns});
  }
}

std::optional<Aggregated> Aggregated::best_for(const data::Tables& tables, const TableRequest& request) {
  const data::AggregationShape* best = nullptr;
  std::vector<const data::Aggregation*> best_built;
  std::uint64_t least = tables.rows(request.table) + 1;
  for (const data::AggregationShape& shape : tables.dependencies().aggregations(request.table)) {
    std::vector<const data::Aggregation*> built;
    std::uint64_t rows = 0;
    for (const auto& partition : tables.partitions(request.table)) {
      if (!partition) continue;
      built.push_back(data::find_built(*partition, shape));
      rows += built.back() != nullptr ? built.back()->rows() : least;
      if (rows >= least) break;
    }
    if (built.empty() || rows >= least || !shape.is_current(tables) || !rules_of(tables, shape).can_answer(request))
      continue;
    best = &shape;
    best_built = std::move(built);
    least = rows;
  }
  return best != nullptr ? std::optional(Aggregated(*best, best_built)) : std::nullopt;
}

std::vector<data::Table::Part> Aggregated::parts() const {
  std::vector<data::Table::Part> parts;
  for (const data::Piece& piece : pieces_) parts.push_back({&piece});
  return parts;
}

void Aggregated::add(const data::Tables& tables, const Aggregate& aggregate, TablePass& pass) const {
  switch (aggregate.function) {
    case Function::CountRows:
      return pass.add(Stored::Sum, DataType::Integer, pass.stored({}, TablePass::Form::RowCounts));
    case Function::Count:
      return pass.add(Stored::Sum, DataType::Integer, Rules::for_each_row(presence_of(aggregate.term, pass), pass));
    case Function::Sum:
      return pass.add(Stored::Sum, aggregate.term.type, rules_of(tables, *shape_).sum_of(aggregate.term, pass));
    default: return add_from_rows(aggregate, pass);
  }
}

void add_from_rows(const Aggregate& aggregate, TablePass& pass) {
  const Term& term = aggregate.term;
  switch (aggregate.function) {
    case Function::CountRows: return pass.count_rows();
    case Function::Count: return pass.add(Stored::Sum, DataType::Integer, presence_of(term, pass));
    case Function::DistinctCount: return pass.count_distinct(term.column.column);
    case Function::Sum: return pass.add(Stored::Sum, term.type, pass.formula_of(term));
    case Function::Min: return pass.add(Stored::Min, term.type, pass.formula_of(term));
    case Function::Max: return pass.add(Stored::Max, term.type, pass.formula_of(term));
  }
}

}  // namespace ck::scan
