#include "dmx/filter.h"

#include "base/parallel.h"
#include "base/polling.h"
#include "base/text.h"
#include "dmx/focus.h"
#include "dmx/parser.h"
#include "dmx/scope.h"

namespace ck::dmx {
namespace {

using Positions = std::vector<std::size_t>;

/// A model's filters, bound to the structure's columns.
class Filters {
 public:
  Filters(const mining::Structure& structure, const mining::Model& model, const mining::Cases& cases, const Job& job)
      : polling_(job.cancellation),
        context_{job},
        model_(model),
        focus_(std::make_shared<Focus>(Focus::Kind::Filter, structure, job)) {
    focus_->set_cases(cases);
    std::vector<Term> columns;
    for (std::size_t i = 0; i < structure.columns.size(); ++i) {
      if (!structure.columns[i].table) columns.push_back(structure_term(focus_, i));
    }
    const Scope scope{.context = context_, .columns = columns, .focus = focus_, .collation = structure.collation};
    case_test_ = bind(model.filter, scope, "");
    std::map<std::size_t, std::string_view> seen;
    for (const mining::ModelColumn& column : model.columns) {
      const mining::StructureColumn& source = structure.columns[column.source];
      if (source.content != mining::Content::Table) continue;
      if (seen.emplace(column.source, trim(column.filter)).first->second != trim(column.filter)) {
        fail(ErrorKind::Unsupported, "The mining model '{}' has the nested table '{}' twice, with different filters.",
             model.name, source.name);
      }
      add_table(column, scope);
    }
  }

  bool is_empty() const { return !case_test_ && row_tests_.empty(); }

  bool passes(std::size_t index) const {
    pace();
    focus_->seek(index);
    return !case_test_ || case_test_();
  }

  void add_rows(std::size_t table, std::size_t index, Positions& rows) {
    const auto test = row_tests_.find(table);
    const auto [begin, end] = focus_->cases().rows(table, index);
    focus_->seek(index);
    pace(end - begin + 1);
    for (row_ = begin; row_ < end; ++row_) {
      if (test == row_tests_.end() || test->second()) rows.push_back(row_);
    }
  }

 private:
  std::function<bool()> bind(std::string_view text, const Scope& scope, std::string_view place) const {
    if (trim(text).empty()) return {};
    try {
      TokenStream tokens(text, kLanguage);
      const Expression condition = read_expression(tokens);
      if (!tokens.at_end()) tokens.expected("the end of the filter");
      return bind_condition(condition, scope);
    } catch (const Error& error) {
      fail(error.kind(), "In the filter {}of the mining model '{}': {}", place, model_.name, error.what());
    }
  }

  void add_table(const mining::ModelColumn& table, const Scope& outer) {
    const std::vector<mining::StructureColumn>& all = focus_->structure().columns;
    Relation rows{.collation = outer.collation};
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (all[i].table != table.source) continue;
      rows.columns.push_back(
          scalar_term(all[i].type, [this, i] { return focus_->cases().value(i, row_); }, all[i].name));
    }
    qualify(rows.columns, all[table.source].name);
    if (auto test = bind(table.filter, outer.within(rows), format("on the table '{}' ", table.name)))
      row_tests_[table.source] = std::move(test);
  }

  Polling polling_;
  Context context_;
  const mining::Model& model_;
  std::shared_ptr<Focus> focus_;
  std::size_t row_ = 0;
  std::function<bool()> case_test_;
  std::map<std::size_t, std::function<bool()>> row_tests_;
};

mining::Cases choose(const mining::Structure& structure, const mining::Model& model, const mining::Cases& cases,
                     bool with_tests, const Job& job) {
  Filters filters(structure, model, cases, job);
  if (filters.is_empty() && (with_tests || cases.held_out.empty())) return cases;
  Positions kept;
  std::vector<std::uint8_t> held_out;
  for (std::size_t index = 0; index < cases.count; ++index) {
    if ((!with_tests && cases.is_test(index)) || !filters.passes(index)) continue;
    kept.push_back(index);
    if (with_tests && !cases.held_out.empty()) held_out.push_back(cases.held_out[index]);
  }

  const std::size_t width = structure.columns.size();
  std::vector<Column> columns(width);
  std::vector<Positions> rows(width);
  for (std::size_t table = 0; table < width; ++table) {
    if (structure.columns[table].content != mining::Content::Table) continue;
    for (const std::size_t index : kept) {
      filters.add_rows(table, index, rows[table]);
      columns[table].integers.push_back(static_cast<std::int64_t>(rows[table].size()));
    }
  }
  parallel_for(width, [&](std::size_t, std::size_t i) {
    job.cancellation.poll();
    const mining::StructureColumn& source = structure.columns[i];
    if (source.content == mining::Content::Table) return;
    columns[i].type = source.type;
    if (cases.columns[i].size == 0) return;
    for (const std::size_t row : source.table ? rows[*source.table] : kept) columns[i].append(cases.columns[i], row);
  });
  return mining::Cases::of(kept.size(), std::move(columns), std::move(held_out));
}

}  // namespace

std::vector<bool> passing_cases(const mining::Structure& structure, const mining::Model& model,
                                const mining::Cases& cases, const Job& job) {
  const Filters filters(structure, model, cases, job);
  std::vector<bool> passing(cases.count);
  for (std::size_t index = 0; index < cases.count; ++index) passing[index] = filters.passes(index);
  return passing;
}

mining::Cases filtered_cases(const mining::Structure& structure, const mining::Model& model, const mining::Cases& cases,
                             const Job& job) {
  return choose(structure, model, cases, true, job);
}

mining::Cases training_cases(const mining::Structure& structure, const mining::Model& model, const mining::Cases& cases,
                             const Job& job) {
  return choose(structure, model, cases, false, job);
}

void check_filters(const mining::Structure& structure, const mining::Model& model) {
  passing_cases(structure, model, {}, {});
}

}  // namespace ck::dmx
