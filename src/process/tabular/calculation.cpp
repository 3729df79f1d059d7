#include "process/tabular/calculation.h"

#include <algorithm>

#include "base/error.h"
#include "data/tabular/links.h"
#include "data/tabular/standing.h"
#include "process/tabular/calculated_rows.h"
#include "process/tabular/checks.h"

namespace ck::process {
namespace {

using tabular::ColumnId;
using tabular::State;
using tabular::TableId;

/// Whether the rows that were calculated before still refer to the same rows, because the related tables only grew and
/// none of their new rows is one that an orphan waited for.
bool related_rows_are_unchanged(TableShop& shop, const data::Needs& needs, const data::Standing& now) {
  const data::Tables& before = shop.before();
  const data::Standing& then = *before.standing(needs.object);
  const auto has_lost_rows = [&](TableId table) { return shop.replaced.contains(table); };
  if (!then.is_current || then.own_stamp != now.own_stamp || std::ranges::any_of(needs.related, has_lost_rows))
    return false;
  return std::ranges::all_of(needs.relationships, [&](tabular::RelationshipId id) {
    const tabular::Relationship& relationship = shop.model.relationships[id];
    if (relationship.kind != tabular::Relationship::Kind::ManyToOne) return false;
    if (before.state(id) != State::Ready || shop.tables().state(id) != State::Ready) return false;
    const tabular::Hop hop{id, relationship.from, relationship.to};
    const auto old_parts =
        parts_after(shop.table(shop.model.columns[hop.from].table), before.ledger().last_serial, false);
    return data::count_orphans(before, hop, old_parts) == data::count_orphans(shop.tables(), hop, old_parts);
  });
}

/// An expression's own fault, as against one of the server or the request.
bool is_of_expression(const Error& error) {
  return error.kind() == ErrorKind::Invalid || error.kind() == ErrorKind::Source ||
         error.kind() == ErrorKind::NotFound || error.kind() == ErrorKind::Unsupported ||
         error.kind() == ErrorKind::Unprocessed;
}

void calculate_object(TableShop& shop, const MakeCalculator& make_calculator, const data::Needs& needs, bool is_named) {
  const tabular::Model& model = shop.model;
  const TableId table = model.columns[needs.object].table;
  const bool is_table = needs.object == model.tables[table].row_number;
  const std::string object = is_table ? format("calculated table '{}'", model.tables[table].name)
                                      : "calculated column " + model.full_name(needs.object);
  const data::Standing standing = *shop.tables().standing(needs.object);
  if (!standing.can_be_calculated) {
    if (standing.state == State::Ready) return;
    return shop.warn(
        format("The {} was not calculated. {}", object,
               standing.error.empty() ? "It reads a column that needs a refresh of its table." : standing.error));
  }
  const tabular::Formula* formula = data::formula_of(model, needs.object);
  const bool is_due = formula != nullptr && formula->is_volatile && (is_named || shop.loaded.contains(table));
  if (standing.state == State::Ready && !is_due) return;

  const data::Ledger::Key key = data::key_of(model, needs.object);
  data::Ledger::Record record{standing.stamp, standing.generation};
  bool keeps_values = standing.is_current && !is_due;
  if (!keeps_values && !is_due && !is_table && shop.tables().ledger().find(key) != nullptr &&
      related_rows_are_unchanged(shop, needs, standing)) {
    keeps_values = true;
    record.generation = shop.before().standing(needs.object)->generation;
  }
  if (!keeps_values) record.generation = shop.next_serial();
  try {
    if (is_table) {
      calculate_table(shop, make_calculator, table, object);
    } else {
      calculate_column(shop, make_calculator, needs.object, keeps_values, object);
    }
  } catch (const Error& error) {
    // What has worked so far stays online. What never did must not stop every refresh of the model.
    const bool had_values = shop.before().is_readable(needs.object) && shop.before().rows(table) > 0;
    if (had_values || !is_of_expression(error)) {
      shop.workshop.attempt([&]() -> const std::string& { return object; }, [&] { throw error; });
      shop.workshop.rethrow_first_error();
    }
    record.error = error.what();
    shop.warn(format("The {} holds no data, because of an error. {}", object, error.what()));
  }
  shop.record(key, std::move(record));
  check_relationships(shop);
}

}  // namespace

void calculate(TableShop& shop, const MakeCalculator& make_calculator, std::span<const TableId> named) {
  check_relationships(shop);
  for (const data::Needs& needs : shop.before().dependencies().all()) {
    shop.workshop.job.cancellation.poll();
    calculate_object(shop, make_calculator, needs,
                     std::ranges::contains(named, shop.model.columns[needs.object].table));
  }
}

}  // namespace ck::process
