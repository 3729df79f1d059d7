#include "live/tabular/planner.h"

#include <algorithm>
#include <map>

#include "data/tabular/links.h"
#include "data/tabular/table.h"
#include "data/tabular/tables.h"
#include "data/unread.h"
#include "process/cleaning.h"
#include "scan/accumulator.h"
#include "scan/filters.h"

namespace ck::live {
namespace {

using scan::Reach;
using scan::TableRequest;
using tabular::ColumnId;
using tabular::Hop;

Function function_of(scan::Aggregate::Function function) {
  using enum scan::Aggregate::Function;
  if (function == CountRows || function == Count) return Function::Count;
  return function == DistinctCount ? Function::DistinctCount : scan::combining(function);
}

class Planner {
 public:
  Planner(const TableSources& sources, const data::Tables& tables, const Rows& rows)
      : sources_(sources), tables_(tables), model_(tables.model()), question_{rows} {}

  /// `earlier` is the question for other rows of the table, or null.
  Question run(const TableRequest& request, const Question* earlier) {
    table_ = request.table;
    for (const TableRequest::Grouping& grouping : request.group_by) {
      question_.groups.push_back(key_of(follow(grouping.column), grouping.column.column));
      if (grouping.wanted) add_test({{grouping.column}, *grouping.wanted});
    }
    for (const TableRequest::Filter& filter : request.filters) add_test(filter);
    for (const scan::Aggregate& aggregate : request.aggregates) {
      Total total = total_of(aggregate);
      if (earlier != nullptr) total.values.decode = earlier->totals[question_.totals.size()].values.decode;
      question_.totals.push_back(std::move(total));
    }
    return std::move(question_);
  }

 private:
  /// As far as the source can follow a path.
  struct Spot {
    std::size_t table = 0;
    ColumnId column;
    std::span<const Hop> rest;  ///< It starts at that column, and is followed here.
  };

  const data::Table& table_of(ColumnId column) const { return tables_.table(model_.columns[column].table); }

  /// Whether values of the two columns are equal exactly where a source takes them for equal.
  bool is_exact(const Hop& hop) const {
    const DataType type = model_.columns[hop.from].type;
    const bool by_day = type == DataType::DateTime && model_.relationships[hop.relationship].joins_on_date;
    return type == model_.columns[hop.to].type && type != DataType::Text && !by_day;
  }

  std::optional<std::size_t> join(std::size_t parent, const Hop& hop) {
    if (const auto known = joins_.find({parent, hop}); known != joins_.end()) return known->second;
    const tabular::Table& target = model_.table_of(hop.to);
    const auto from = sources_.place_of(hop.from);
    const auto to = sources_.place_of(hop.to);
    const bool is_hybrid = target.is_live && std::ranges::any_of(target.partitions, &tabular::Partition::is_stored);
    if (!from || !to || !is_exact(hop) || is_hybrid || !question_.rows.is_plain()) return {};
    const std::span<const Rows> rows = sources_.rows_of(model_.columns[hop.to].table);
    if (rows.size() != 1 || rows.front().source != question_.rows.source || !rows.front().is_plain()) return {};
    question_.joins.push_back({parent,
                               rows.front(),
                               {{*from, *to, model_.columns[hop.to].type}},
                               parent == 0 && model_.relationships[hop.relationship].assumes_integrity});
    return joins_[{parent, hop}] = question_.joins.size();
  }

  Spot follow(const Reach& reach) {
    Spot spot{.rest = reach.path};
    for (; !spot.rest.empty(); spot.rest = spot.rest.subspan(1)) {
      spot.column = spot.rest.front().from;
      const ColumnId next = spot.rest.size() > 1 ? spot.rest[1].from : reach.column;
      const auto joined = sources_.place_of(next) ? join(spot.table, spot.rest.front()) : std::nullopt;
      if (!joined) return spot;
      spot.table = *joined;
    }
    spot.column = reach.column;
    return spot;
  }

  std::size_t place_of(const Spot& spot) const {
    if (const std::optional<std::size_t> place = sources_.place_of(spot.column)) return *place;
    throw data::Unread(data::Unread::Kind::Table, table_, &model_);
  }

  /// Its codes are the members of the spot's column, or if there is more of the path, the rows that it refers to.
  Key first_key(const Spot& spot) const {
    Key key{spot.table, {place_of(spot)}};
    if (spot.rest.empty()) {
      key.decode = [&sources = sources_, &table = table_of(spot.column), column = spot.column](auto raw) {
        return sources.members_of(table, column, raw.front());
      };
    } else {
      key.decode = [&tables = tables_, hop = spot.rest.front()](std::span<const ColumnView> raw) {
        Column scratch;
        return data::rows_for(tables, hop, process::clean(raw.front(), item_of(tables.model(), hop.from), scratch));
      };
    }
    return key;
  }

  Codes all_rows(const Hop& hop) const {
    return scan::sequence(table_of(hop.to).member_count(model_.table_of(hop.to).row_number));
  }

  /// For each row that a path's first hop can refer to, its member of the column at the end.
  Codes members_by_row(std::span<const Hop> path, ColumnId column) const {
    return table_of(column).members_at(column, data::follow(tables_, path.subspan(1), all_rows(path.front())));
  }

  Key key_of(const Spot& spot, ColumnId column) const {
    if (spot.rest.empty()) return first_key(spot);
    Key key = mapped(first_key(spot), std::make_shared<const Codes>(members_by_row(spot.rest, column)));
    key.merges = column != spot.rest.front().to && column != model_.table_of(spot.rest.front().to).row_number;
    return key;
  }

  void add_test(const TableRequest::Filter& filter) {
    std::vector<Spot> spots;
    for (const Reach& reach : filter.columns) spots.push_back(follow(reach));
    const auto is_beside_first = [&](const Spot& spot) {
      return spot.rest.empty() && spot.table == spots.front().table;
    };
    if (!std::ranges::all_of(spots, is_beside_first)) {
      for (std::size_t c = 0; c < spots.size() && spots.size() > 1; ++c)
        spots[c] = {0, filter.columns[c].path.front().from, filter.columns[c].path};
      return question_.tests.push_back(test_of_rows(spots, filter));
    }
    std::vector<Key> keys;
    for (const Spot& spot : spots) keys.push_back(first_key(spot));
    if (keys.size() > 1) return question_.tests.push_back(test_of_tuples(keys, filter.members));
    Test& test = question_.tests.emplace_back(std::move(keys.front()));
    for (const tabular::Member member : filter.members) {
      test.passes.resize(member + std::size_t{1});
      test.passes.back() = 1;
    }
    if (test.passes.size() <= 1) {
      test.listed = {.pass = true};
    } else {
      test.list(table_of(spots.front().column).domain(spots.front().column)->values(), {});
    }
  }

  /// For spots that have the same next hop.
  Test test_of_rows(std::span<const Spot> spots, const TableRequest::Filter& filter) const {
    const Hop& hop = spots.front().rest.front();
    std::vector<Codes> members;
    for (const Spot& spot : spots) members.push_back(members_by_row(spot.rest, filter.columns[members.size()].column));
    Test test{first_key(spots.front()), std::vector<std::uint8_t>(members.front().size())};
    const scan::Filter tuples{std::vector<star::Field>(members.size()), filter.members};
    for (const std::uint32_t row : scan::passing_rows(tuples, {members.begin(), members.end()})) test.passes[row] = 1;
    if (is_exact(hop)) test.list(table_of(hop.to).values_at(hop.to, all_rows(hop)).view(), tabular::kBlank);
    return test;
  }

  Number number_of(const scan::Term& term) {
    Number number{term.kind, term.type, 0, 0, term.constant};
    for (const scan::Term& operand : term.operands) number.operands.push_back(number_of(operand));
    if (term.kind != scan::Term::Kind::Column) return number;
    const auto& [path, column] = term.column;
    if (model_.columns[column].kind == tabular::Column::Kind::Calculated) {
      std::optional<scan::Term> formula = sources_.terms()(column);
      // Where there is no related row, even a formula of constants is blank.
      if (!formula || !path.empty() || !find_paths(*formula))
        throw data::Unread(data::Unread::Kind::Table, table_, &model_);
      return number_of(*formula);
    }
    const Spot spot = follow(term.column);
    if (!spot.rest.empty()) throw data::Unread(data::Unread::Kind::Table, table_, &model_);
    number.table = spot.table;
    number.column = place_of(spot);
    return number;
  }

  bool find_paths(scan::Term& term) const {
    if (term.kind != scan::Term::Kind::Column)
      return std::ranges::all_of(term.operands, [&](scan::Term& operand) { return find_paths(operand); });
    const auto path = tabular::Graph(model_).path(table_, model_.columns[term.column.column].table);
    if (path) term.column.path = *path;
    return path.has_value();
  }

  Total total_of(const scan::Aggregate& aggregate) {
    Total total{function_of(aggregate.function)};
    if (total.function == Function::DistinctCount) {
      const ColumnId column = aggregate.term.column.column;
      total.item = item_of(model_, column);
      total.values = {0, {place_of({.column = column})}, numbering(total.item, nullptr)};
    } else if (aggregate.function != scan::Aggregate::Function::CountRows) {
      total.number = number_of(aggregate.term);
      if (total.function != Function::Count) total.type = aggregate.term.type;
    }
    return total;
  }

  const TableSources& sources_;
  const data::Tables& tables_;
  const tabular::Model& model_;
  tabular::TableId table_;
  Question question_;
  std::map<std::pair<std::size_t, Hop>, std::size_t> joins_;
};

}  // namespace

std::vector<Question> plan(const TableSources& sources, const data::Tables& tables, const TableRequest& request,
                           std::span<const Rows> rows) {
  std::vector<Question> questions;
  for (const Rows& part : rows)
    questions.push_back(Planner(sources, tables, part).run(request, questions.empty() ? nullptr : &questions.front()));
  return questions;
}

}  // namespace ck::live
