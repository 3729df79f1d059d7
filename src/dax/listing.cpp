#include "dax/listing.h"

#include <array>

#include "dax/binder.h"
#include "dax/convert.h"
#include "dax/evaluator.h"
#include "dax/filters.h"
#include "dax/functions/table/matching.h"

namespace ck::dax {
namespace {

using tabular::ColumnId;

void add_conjuncts(const ExpressionPtr& test, std::vector<ExpressionPtr>& out) {
  if (test->traits->function != "&&" && test->traits->function != "AND") {
    out.push_back(test);
    return;
  }
  for (const ExpressionPtr& operand : test->traits->operands) add_conjuncts(operand, out);
}

/// Whether it knows of an iteration only by the columns of the current row that it reads.
bool is_of_row_alone(const Traits& traits) {
  return !traits.transits && !traits.reads_selections && !traits.varies_by_row;
}

/// To `=`, blank is the same as this.
Value zero_of(DataType type, const Batch& batch) {
  return type == DataType::Text ? Value("") : as_type(0, type, batch.model().locale);
}

/// Moves the tests that can be conditions to the listing.
void take_conditions(const Scope& rows, std::vector<ExpressionPtr>& tests, Listing& listing) {
  Scope lone = rows;
  lone.is_lone = true;
  const auto before = static_cast<std::ptrdiff_t>(listing.conditions.size());
  std::erase_if(tests, [&](const ExpressionPtr& test) {
    const Traits& traits = *test->traits;
    if (!is_of_row_alone(traits)) return false;
    SortedSet<std::optional<ColumnId>> columns;
    for (const Use& use : traits.uses) {
      if (use.slot == rows.slot) columns.insert(use.column);
    }
    if (columns.size() != 1 || !columns.items()[0]) return false;
    const ColumnId column = *columns.items()[0];
    const auto known =
        std::ranges::find(listing.conditions.begin() + before, listing.conditions.end(), column, &Condition::column);
    (known != listing.conditions.end() ? *known : listing.conditions.emplace_back(lone, column)).tests.push_back(test);
    return true;
  });
}

/// What a test says that the row's column is equal to, or is `IN`.
const Expression* sought_by(const Expression& test, std::uint32_t slot) {
  const Traits& traits = *test.traits;
  if ((traits.function != "=" && traits.function != "==" && traits.function != "IN") || traits.operands.size() != 2) {
    return nullptr;
  }
  for (std::size_t side = 0; side < 2; ++side) {
    const std::optional<Use>& use = traits.operands[side]->traits->reference;
    const Expression& other = *traits.operands[1 - side];
    if (use && use->slot == slot && !other.traits->uses_slot(slot)) return &other;
  }
  return nullptr;
}

bool seeks(const Condition& condition) { return sought_by(*condition.tests[0], condition.rows.slot) != nullptr; }

bool can_compare(DataType one, DataType other) {
  const auto is_quantity = [](DataType type) { return type >= DataType::Integer && type <= DataType::DateTime; };
  return one == other || (is_quantity(one) && is_quantity(other));
}

/// The members that pass a test for equality, found without looking at the others.
std::optional<Tables> seek(const Batch& batch, const Condition& condition) {
  const Expression* sought = sought_by(*condition.tests[0], condition.rows.slot);
  if (sought == nullptr) return {};
  const semantic::Reader& reader = batch.reader();
  const DataType type = batch.model().columns[condition.column].type;
  Tables wanted;
  if (sought->is_table) {
    wanted = batch.tables(*sought);
  } else {
    const Vector values = batch.values(*sought);
    semantic::LaneClasses classes = group(std::array{identities(values)}, values.size());
    wanted = {{values.pick(classes.firsts)}, sequence(classes.firsts.size()), share(std::move(classes.class_of))};
    for (std::uint32_t& end : wanted.ends) ++end;
  }
  const Vector values = wanted.columns[0].values(reader);
  if (!can_compare(values.type(), type)) return {};
  const Indices found = Cells(values).members(condition.column, reader);

  const bool is_loose = condition.tests[0]->traits->function == "=";
  Tables result{.set_of = wanted.set_of};
  Indices members;
  for (std::uint32_t set = 0; set < wanted.sets(); ++set) {
    for (std::uint32_t row = wanted.begin(set); row < wanted.end(set); ++row) {
      if (!is_loose || compare(values[row], {}, batch.model().collation) != 0) {
        if (found[row] != tabular::kNoMember) members.push_back(found[row]);
        continue;
      }
      const tabular::Member member =
          Cells(Vector::constant(zero_of(type, batch), 1)).members(condition.column, reader)[0];
      members.push_back(tabular::kBlank);
      if (member != tabular::kNoMember && member != tabular::kBlank) members.push_back(member);
    }
    result.ends.push_back(static_cast<std::uint32_t>(members.size()));
  }
  result.columns = {Vector::of_members(condition.column, reader.values(condition.column), share(std::move(members)))};
  return result;
}

/// The rows in which a column is `=` to a value of each lane, found without pairing each lane with each row.
std::optional<Tables> equal_rows(const Batch& batch, const Scope& rows, const Tables& table, const Expression& test) {
  const Traits& traits = *test.traits;
  const Expression* sought = traits.function == "=" ? sought_by(test, rows.slot) : nullptr;
  if (sought == nullptr || table.sets() >= batch.lanes() || table.rows() == 0 || !is_of_row_alone(traits)) return {};
  const Use& use = *traits.operands[traits.operands[0].get() == sought ? 1 : 0]->traits->reference;
  if (use.kind != Use::Kind::Field) return {};
  const Vector own = table.columns[rows.is_lone ? 0 : use.index].values(batch.reader());
  const DataType type = own.type();
  if (type != DataType::Integer && type != DataType::DateTime && type != DataType::Text) return {};
  Batch strict = batch;
  strict.failures = nullptr;
  Vector wanted;
  if (!succeeds([&] { wanted = strict.values(*sought); }) || wanted.type() != type) return {};

  const Vector all = concatenate(std::array{own, wanted, Vector::constant(zero_of(type, batch), 1)});
  Indices numbers = group(std::array{all}, all.size(), batch.reader()).class_of;
  for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = all.is_blank(i) ? numbers.back() : numbers[i];
  const SharedIndices by_lane = share({numbers.begin() + table.rows(), numbers.end() - 1});
  numbers.resize(table.rows());
  const RowIndex index(table, numbers);
  semantic::LaneClasses classes = group(std::array{table.set_of, by_lane}, batch.lanes());
  Tables result;
  Indices found;
  for (const std::uint32_t lane : classes.firsts) {
    found.append_range(index.find(table.set(lane), (*by_lane)[lane]));
    result.ends.push_back(static_cast<std::uint32_t>(found.size()));
  }
  result.columns = pick(table.columns, found);
  if (result.sets() > 1) result.set_of = share(std::move(classes.class_of));
  return result;
}

Tables passing(const Batch& batch, const Scope& rows, Tables table, std::span<const ExpressionPtr> tests) {
  for (const ExpressionPtr& test : tests) {
    if (std::optional<Tables> found = equal_rows(batch, rows, table, *test)) {
      table = *std::move(found);
      continue;
    }
    const Iteration each(batch, rows, std::move(table), std::span(&test, 1));
    table = each.table().keep(each.values(*test).flags());
  }
  return table;
}

/// Whether a condition that differs by lane has more members to test than a lane is likely to have rows.
bool is_wasteful(const Batch& batch, const Listing& listing, const Condition& condition) {
  if (batch.lanes() == 1 || seeks(condition)) return false;
  std::vector<SharedIndices> numbers;
  for (const ExpressionPtr& test : condition.tests) distinguish(batch, *test->traits, &condition.rows, numbers);
  if (group(numbers, batch.lanes()).firsts.size() == 1) return false;
  // The filters and the tests for equality are taken to divide the rows among the lanes that they tell apart.
  numbers.clear();
  Traits table;
  table.transits = listing.transits;
  if (!listing.ignores_filters) (listing.transits ? table.reads_after : table.reads).insert(listing.table);
  distinguish(batch, table, nullptr, numbers);
  for (const Condition& other : listing.conditions) {
    if (seeks(other)) distinguish(batch, *other.tests[0]->traits, &other.rows, numbers);
  }
  const std::size_t parts = group(numbers, batch.lanes()).firsts.size();
  return (batch.reader().values(condition.column).size - 1) * parts > batch.reader().expected_rows(listing.table);
}

semantic::Filter filter_for(const Batch& batch, const Condition& condition) {
  std::span<const ExpressionPtr> tests = condition.tests;
  std::optional<Tables> members = seek(batch, condition);
  if (members) {
    tests = tests.subspan(1);
  } else {
    const ColumnView values = batch.reader().values(condition.column);
    const Indices* visible = batch.reader().visible_members(condition.column);
    members = Tables{{Vector::of_members(condition.column, values, visible != nullptr ? share(*visible) : nullptr)},
                     {static_cast<std::uint32_t>(visible != nullptr ? visible->size() : values.size)}};
  }
  return *filter_of(batch, {{.lineage = condition.column}}, passing(batch, condition.rows, *std::move(members), tests));
}

Tables list(const Listing& listing, const semantic::Context& context, const semantic::Reader& reader) {
  return tables_of(reader.list({listing.table, listing.columns, listing.with_blank_row}, context), reader);
}

/// Conditions that would be wasteful are put to the rows that the others leave.
std::optional<Tables> list_passing(const Batch& batch, const Listing& listing) {
  Listing quick = listing;
  quick.conditions.clear();
  std::vector<Condition> slow;
  for (const Condition& condition : listing.conditions)
    (is_wasteful(batch, listing, condition) ? slow : quick.conditions).push_back(condition);
  const std::optional<semantic::Context> context = context_of(batch, quick);
  if (!context) return {};
  Tables rows = list(listing, *context, batch.reader());
  const bool passes = succeeds([&] {
    for (Condition& condition : slow) {
      condition.rows.is_lone = false;
      rows = passing(batch, condition.rows, std::move(rows), condition.tests);
    }
  });
  return passes ? std::optional(std::move(rows)) : std::nullopt;
}

}  // namespace

Heading heading_of(const tabular::Model& model, const Listing& listing) {
  if (listing.has_rows(model)) return heading_of(model, listing.table);
  Heading heading;
  for (const ColumnId column : listing.columns) heading.push_back(Field::of(model, column));
  return heading;
}

Tables tables_of(const semantic::LaneSets& sets, const semantic::Reader& reader) {
  const tabular::Model& model = reader.model();
  Tables result{.ends = sets.sets->ends, .set_of = sets.set_of};
  for (std::size_t i = 0; i < sets.sets->columns.size(); ++i) {
    const ColumnId column = sets.sets->columns[i];
    const SharedIndices members(sets.sets, &sets.sets->members[i]);
    if (model.columns[column].kind != tabular::Column::Kind::RowNumber) {
      result.columns.emplace_back(Vector::of_members(column, reader.values(column), members));
      continue;
    }
    for (const ColumnId own : model.table_of(column).columns) result.columns.emplace_back(own, members);
  }
  return result;
}

Tables Batch::list(tabular::TableId table, std::span<const ColumnId> columns, bool with_blank_row) const {
  return dax::list({table, {columns.begin(), columns.end()}, with_blank_row}, filters, reader());
}

std::optional<std::vector<semantic::Filter>> condition_filters(const Batch& batch, const Listing& listing) {
  std::vector<semantic::Filter> filters;
  Batch strict = batch;
  strict.failures = nullptr;
  const auto wastes = [&](const Condition& condition) { return is_wasteful(strict, listing, condition); };
  if (std::ranges::any_of(listing.conditions, wastes)) return {};
  for (const Condition& condition : listing.conditions) {
    if (!batch.filters.graph->path(listing.table, batch.model().columns[condition.column].table)) return {};
    if (!succeeds([&] { filters.push_back(filter_for(strict, condition)); })) return {};
  }
  return filters;
}

std::optional<semantic::Context> context_of(const Batch& batch, const Listing& listing) {
  semantic::Context context = listing.transits ? batch.transited().filters : batch.filters;
  if (listing.ignores_filters) context.filters.clear();
  if (listing.conditions.empty()) return context;
  const auto filters = condition_filters(batch, listing);
  if (!filters) return {};
  context.filters.append_range(*filters);
  return context;
}

ExpressionPtr returns_listing(Call& call, const Listing& listing) {
  Traits& traits = call.traits();
  call.reads_all(listing.table);
  if (listing.transits) call.transits();
  if (!listing.ignores_filters) {
    (listing.transits ? traits.reads_after : traits.reads).insert(listing.table);
    traits.support = {{{.table = listing.table, .with_blank_row = listing.with_blank_row}}};
  }
  if (listing.with_blank_row) call.binder().dependencies().blank_rows.insert(listing.table);
  if (!listing.ignores_filters && !listing.transits) traits.visibility = kNone;
  traits.shares_lanes = false;
  traits.listing = listing;
  return call.returns(heading_of(call.model(), listing), [listing](const Batch& batch) {
    return list(listing, *context_of(batch, listing), batch.reader());
  });
}

ExpressionPtr returns_filtered(Call& call, const ExpressionPtr& table, const Scope& rows, const ExpressionPtr& test) {
  std::vector<ExpressionPtr> tests;
  // ALLSELECTED, which a calculation item may call too, returns to the table that is iterated. That must stay whole.
  if (test->traits->reads_selections || (test->traits->calls_measures && !call.binder().library().groups().empty())) {
    tests.push_back(test);
  } else {
    add_conjuncts(test, tests);
  }
  std::vector<ExpressionPtr> rest = tests;
  std::optional<Listing> listing = table->traits->listing;
  if (listing) take_conditions(rows, rest, *listing);

  Traits& traits = call.traits();
  traits.support = table->traits->support;
  traits.visibility = table->traits->visibility;
  if (rest.empty()) traits.listing = listing;
  // The values of a column are few enough to go through.
  const bool narrows = listing && rest.size() < tests.size() &&
                       (listing->has_rows(call.model()) || std::ranges::any_of(listing->conditions, seeks));
  return call.returns(table->heading, [=](const Batch& batch) {
    if (std::optional<Tables> found = narrows ? list_passing(batch, *listing) : std::nullopt) {
      return passing(batch, rows, *std::move(found), rest);
    }
    return passing(batch, rows, batch.tables(*table), tests);
  });
}

}  // namespace ck::dax
