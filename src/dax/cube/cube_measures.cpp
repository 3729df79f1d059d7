#include "dax/cube/cube_measures.h"

#include <algorithm>
#include <map>

#include "dax/binder.h"
#include "dax/filters.h"
#include "dax/frame.h"
#include "scan/accumulator.h"
#include "scan/group_table.h"

namespace ck::dax {
namespace {

using semantic::Node;
using tabular::ColumnId;

/// MDX has decimals of any scale, and DAX only currency.
Value as_dax(Value value) {
  if (value.type() != DataType::Decimal || value.decimal().scale == Decimal::kCurrencyScale) return value;
  const Decimal currency = value.decimal().rescaled(Decimal::kCurrencyScale);
  const bool is_exact = currency.rescaled(value.decimal().scale) == value.decimal();
  return is_exact ? Value(currency) : Value(value.decimal().to_double());
}

/// The columns of one table that are grouped by.
struct Axis {
  Indices places;  ///< Among all the columns.
  semantic::LaneSets listed;
  Indices tuples;  ///< By tuple of members: its place in `listed`.
};

}  // namespace

Bound CubeMeasures::bind(const Library& library, tabular::MeasureId measure, bool is_format, const std::string& owner) {
  const Node node = tables_.shape().measures[measure].node;
  const Part part = is_format ? Part::FormatString : tables_.shape().measures[measure].part;
  cells_.expect(node);
  Binder binder(library, {.owner = owner});
  const Syntax nothing = Syntax::literal({}, {});
  Call call(binder, nothing);
  Traits& traits = call.traits();
  traits.reads.insert(kEveryTable);
  traits.shares_lanes = false;
  if (part == Part::Value) traits.support = {{Source{.cube_measure = measure}}};
  return {call.returns(part == Part::Value ? DataType::Null : DataType::Text,
                       [this, node, part](const Batch& batch) { return evaluate(batch.filters, node, part); })};
}

// What a WHERE clause would hold: the filters that are the same for all cells, and are no current row or group.
void CubeMeasures::slice(semantic::Context context) {
  if (!cells_.has_dynamic_sets()) return;
  std::erase_if(context.filters, [&](const semantic::Filter& filter) {
    return filter.tag == kGroupingTag || semantic::classes_of({&filter, 1}, context.lanes).firsts.size() > 1;
  });
  cells_.slice(locator_.locate(context.pick(Indices{0})).front().cells);
}

Vector CubeMeasures::evaluate(const semantic::Context& context, Node measure, Part part) {
  if (!last_context_ || !is_same(*last_context_, context)) {
    last_context_.reset();
    last_located_ = locator_.locate(context);
    slice(context);
    last_context_ = context;
  }
  std::vector<Value> values(context.lanes);
  for (const auto& [lanes, cells] : last_located_) {
    std::vector<Value> found = part == Part::Value     ? cells_.values(measure, cells)
                               : part == Part::Culture ? cells_.cultures(measure, cells)
                                                       : cells_.format_strings(measure, cells);
    for (std::size_t i = 0; i < lanes.size(); ++i) values[lanes[i]] = as_dax(std::move(found[i]));
  }
  return Vector(std::move(values));
}

std::optional<core::Groups> CubeMeasures::find_groups(const Batch& batch, std::span<const ColumnId> columns,
                                                      const Support& support) {
  if (!support || support->empty() || columns.empty() || batch.lanes() > 1) return {};
  std::vector<Node> measures;
  for (const Source& source : *support) {
    if (!source.cube_measure || source.variable != kNone) return {};
    measures.push_back(tables_.shape().measures[*source.cube_measure].node);
  }

  std::map<tabular::TableId, Indices> places_of;
  for (std::uint32_t i = 0; i < columns.size(); ++i) places_of[batch.model().columns[columns[i]].table].push_back(i);
  core::Groups groups{{}, std::vector<Indices>(columns.size())};
  std::vector<Axis> axes;
  std::vector<semantic::NodeSets> members;
  SortedSet<semantic::HierarchyId> grouped;
  for (const auto& [table, places] : places_of) {
    semantic::Reader::Listing listing{.table = table, .with_blank_row = true};
    // Column by column, as the filters of the groups will be.
    std::map<semantic::HierarchyId, std::uint32_t> grains;
    for (const std::uint32_t place : places) {
      listing.columns.push_back(columns[place]);
      const std::uint32_t grain = tables_.shape().columns[columns[place]].grain;
      std::uint32_t& deepest = grains[locator_.hierarchy_of(grain)];
      deepest = std::max(deepest, grain);
    }
    semantic::NodeSets& own = members.emplace_back();
    for (const auto& [hierarchy, grain] : grains) {
      listing.columns.push_back(tables_.shape().grains[grain].ordinal);
      own.hierarchies.push_back(hierarchy);
      grouped.insert(hierarchy);
    }
    Axis& axis = axes.emplace_back(places, batch.reader().list(listing, batch.filters));
    axis.tuples = sequence(axis.listed.end(0));
    std::vector<std::vector<Node>> nodes;
    for (std::size_t column = places.size(); const auto& [hierarchy, grain] : grains) {
      const std::span<const Node> nodes_of = tables_.nodes(grain);
      std::vector<Node>& added = nodes.emplace_back();
      for (const tabular::Member member : axis.listed.sets->members[column++]) added.push_back(nodes_of[member]);
      std::erase_if(axis.tuples, [&](std::uint32_t tuple) { return added[tuple] == semantic::kNoNode; });
    }
    if (axis.tuples.empty()) return groups;
    for (const std::vector<Node>& column : nodes) own.nodes.push_back(scan::pick(column, axis.tuples));
    own.ends = {static_cast<std::uint32_t>(axis.tuples.size())};
  }

  // The axes already keep to the filters on their own hierarchies.
  semantic::Context slicer = batch.filters;
  std::erase_if(slicer.filters, [&](const semantic::Filter& filter) {
    const Locator::Grains grains = locator_.grains_of(filter.columns);
    return grains.size() == 1 && grouped.contains(locator_.hierarchy_of(*grains.begin()));
  });
  const auto occupied = cells_.occupied(measures, locator_.locate(slicer).front().cells, members);
  if (!occupied) return {};
  for (std::size_t index = 0; index < axes.size(); ++index) {
    const Axis& axis = axes[index];
    const Indices tuples = scan::pick(axis.tuples, (*occupied)[index]);
    for (std::size_t column = 0; column < axis.places.size(); ++column)
      groups.members[axis.places[column]] = scan::pick(axis.listed.sets->members[column], tuples);
  }
  groups.lanes.resize(occupied->front().size());
  // Members that have the same name are one group.
  return groups.pick(
      scan::first_rows(scan::number_rows({groups.members.begin(), groups.members.end()}, groups.size())));
}

}  // namespace ck::dax
