#include <algorithm>

#include "model/cube/lowering.h"

namespace ck::assl {
namespace {

using Function = star::Measure::Function;
using LinkKind = star::Link::Kind;

bool is_number(DataType type) {
  return type == DataType::Integer || type == DataType::Double || type == DataType::Decimal;
}

void read_cell_properties(const Object& object, model::Measure& shown) {
  for (const auto& [element, property] :
       {std::pair("ForeColor", "FORE_COLOR"), std::pair("BackColor", "BACK_COLOR"), std::pair("FontName", "FONT_NAME"),
        std::pair("FontSize", "FONT_SIZE"), std::pair("FontFlags", "FONT_FLAGS")}) {
    if (object.has(element)) shown.cell_properties.emplace_back(property, object.text(element));
  }
}

/// A measure that cannot be read still has its place among those that are stored.
void store_nothing(star::Measure& stored) {
  stored.function = Function::Count;
  stored.column.reset();
  stored.type = DataType::Integer;
}

void check_column(const Object& object, star::Measure& stored, model::Measure& shown, Gaps& gaps) {
  const star::Item& column = *stored.column;
  const std::string& function = shown.aggregate_function;
  const bool preserved = column.nulls == star::NullProcessing::Preserve;
  if (preserved ? stored.function == Function::DistinctCount : column.nulls != star::NullProcessing::ZeroOrBlank) {
    object.reject("a {} measure cannot have the NullProcessing {}.", function,
                  object.part("Source")->text("NullProcessing"));
  }
  if (column.type == DataType::Null) object.reject("its column '{}' is Binary.", column.column);
  if (stored.function == Function::Count || stored.function == Function::DistinctCount) return;

  stored.type = read_data_type(object).value_or(column.type);
  const bool ordered = stored.function != Function::Sum && column.type == DataType::DateTime;
  if (is_number(column.type) && is_number(stored.type)) return;
  if (ordered && stored.type == DataType::DateTime) return;
  if (function == "None") {
    gaps.refuse_queries("Measures of text, dates and Booleans that do not aggregate", object, shown.unsupported);
  } else {
    if (column.type == DataType::Text || stored.type == DataType::Text || stored.type == DataType::Null) {
      object.reject("{} needs numbers, but column '{}' is read as text. Give it a numeric DataType, or count it.",
                    function, column.column);
    }
    gaps.refuse_queries("Arithmetic measures on dates and Booleans", object, shown.unsupported);
  }
  store_nothing(stored);
}

/// The table that the measure is bound to, if any.
std::optional<star::TableId> bind_measure(const Object& object, const CubeScope& scope, Lowering& lowering,
                                          star::Measure& stored, model::Measure& shown) {
  const std::optional<Object> item = object.part("Source");
  if (!item) object.reject("it has no Source.");
  const Bindings::View view = lowering.bindings.view_of(scope.object);
  const std::string_view binding = binding_type(*item);
  if (binding == "RowBinding") {
    if (stored.function != Function::Count)
      object.reject("{} needs a column, not a RowBinding.", shown.aggregate_function);
    return lowering.bindings.table(view, *item->part("Source"));
  }
  if (binding == "MeasureBinding" || binding == "CubeDimensionBinding") {
    lowering.gaps.refuse_queries("Measures bound to other measures or to dimensions", object, shown.unsupported);
    store_nothing(stored);
    return std::nullopt;
  }
  stored.column = lowering.bindings.column(view, *item, scope.cube.collation);
  const star::TableId table = stored.column->table;
  check_column(object, stored, shown, lowering.gaps);
  return table;
}

class LinkLowering {
 public:
  LinkLowering(const Object& group, CubeScope& scope, Lowering& lowering, star::FactId id)
      : group_(group),
        scope_(scope),
        lowering_(lowering),
        schema_(lowering.database.schema),
        id_(id),
        fact_(schema_.facts[id]) {}

  void run() {
    std::vector<bool> used(scope_.cube.dimensions.size());
    std::vector<Object> references;
    std::vector<Object> bridges;
    std::vector<Object> mined;
    for (const Object& object : group_.items("Dimensions", "dimension")) {
      const star::RoleId role = scope_.role(object);
      if (used[role - scope_.first_role]) object.reject("the measure group lists it twice.");
      used[role - scope_.first_role] = true;

      const std::string_view type = object.element().type();
      if (type == "ReferenceMeasureGroupDimension") {
        references.push_back(object);
      } else if (type == "ManyToManyMeasureGroupDimension") {
        bridges.push_back(object);
      } else if (type == "DataMiningMeasureGroupDimension") {
        mined.push_back(object);
      } else if (type == "DegenerateMeasureGroupDimension") {
        add_direct(object, role);
        scope_.cube.measure_groups[id_ - scope_.first_fact].fact_dimensions.push_back(role);
      } else if (type == "RegularMeasureGroupDimension" || type.empty()) {
        add_direct(object, role);
      } else {
        object.reject("'{}' is not a kind of measure group dimension.", type);
      }
    }
    add_references(references);
    add_bridges(bridges);
    for (const Object& object : mined) add_mined(object);
  }

 private:
  /// Sets the link's granularity, and gives the element that declares it.
  Object read_granularity(const Object& object, star::Link& link) {
    std::optional<Object> found;
    for (const Object& attribute : object.items("Attributes")) {
      if (attribute.choice("Type", {"Regular", "Granularity"}) == 0) continue;
      if (found) object.reject("more than one attribute has the Type Granularity.");
      found = attribute;
    }
    if (!found) object.reject("no attribute has the Type Granularity.");
    link.granularity = resolve_attribute(*found, "AttributeID", link.role, lowering_);
    const star::Dimension& dimension = schema_.dimension_of(link.role);
    if (dimension.is_parent(link.granularity)) object.reject("a parent attribute cannot be the granularity.");
    if (dimension.attributes[link.granularity].discretization != star::Attribute::Discretization::None) {
      lowering_.gaps.refuse_processing("Discretized granularity attributes", group_, fact_.unsupported);
    }
    return *found;
  }

  void check_key_count(const Object& object, const star::Link& link, std::size_t columns) const {
    const star::Attribute& target = schema_.dimension_of(link.role).attributes[link.granularity];
    if (columns == target.keys.size()) return;
    object.reject("it joins on {} columns, but the attribute '{}' has {} key columns.", columns, target.name,
                  target.keys.size());
  }

  void add_direct(const Object& object, star::RoleId role) {
    star::Link link{.role = role};
    const Object granularity = read_granularity(object, link);
    link.keys = schema_.dimension_of(role).attributes[link.granularity].keys;
    if (fact_.linkage) return fact_.links.push_back(std::move(link));
    const std::vector<Object> columns = granularity.items("KeyColumns");
    if (!columns.empty()) check_key_count(object, link, columns.size());
    for (std::size_t index = 0; index < columns.size(); ++index) {
      if (binding_type(columns[index]) == "InheritedBinding") continue;
      star::Item& key = link.keys[index];
      key = lowering_.bindings.column(lowering_.bindings.view_of(scope_.object), columns[index], key.collation);
    }
    if (std::ranges::any_of(link.keys, [&](const star::Item& key) { return key.table != fact_.table; })) {
      lowering_.gaps.refuse_processing("Dimension keys outside the fact table", group_, fact_.unsupported);
    }
    fact_.links.push_back(std::move(link));
  }

  /// Each pass adds the references whose intermediate dimension is in place.
  void add_references(std::vector<Object> pending) {
    while (!pending.empty()) {
      std::vector<Object> waiting;
      for (const Object& object : pending) {
        const star::RoleId via = scope_.role(object, "IntermediateCubeDimensionID");
        if (fact_.link(via) == nullptr) {
          waiting.push_back(object);
        } else {
          add_reference(object, via);
        }
      }
      if (waiting.size() == pending.size()) {
        waiting.front().reject(
            "its intermediate dimension '{}' is not a regular, fact or reference dimension that "
            "leads to the measure group.",
            waiting.front().text("IntermediateCubeDimensionID"));
      }
      pending = std::move(waiting);
    }
  }

  void add_reference(const Object& object, star::RoleId via) {
    star::Link link{.kind = LinkKind::Reference,
                    .role = scope_.role(object),
                    .via = {via, resolve_attribute(object, "IntermediateGranularityAttributeID", via, lowering_)},
                    .materialized = object.choice("Materialization", {"Indirect", "Regular"}) == 1};
    read_granularity(object, link);
    const star::Dimension& intermediate = schema_.dimension_of(via);
    const star::Attribute& attribute = intermediate.attributes[link.via.attribute];
    if (!schema_.reaches(id_, link.via)) {
      object.reject("its intermediate attribute '{}' is below the measure group's granularity.", attribute.name);
    }
    if (intermediate.is_parent(link.via.attribute) ||
        attribute.discretization != star::Attribute::Discretization::None) {
      lowering_.gaps.refuse_processing("References through parent or discretized attributes", group_,
                                       fact_.unsupported);
    }
    check_key_count(object, link, attribute.keys.size());
    link.keys = attribute.keys;
    fact_.links.push_back(std::move(link));
  }

  void add_bridges(const std::vector<Object>& objects) {
    for (const Object& object : objects) {
      const star::FactId bridge(scope_.first_fact +
                                scope_.group_ids.resolve(object, "MeasureGroupID", "measure group of the cube"));
      if (schema_.tables[schema_.facts[bridge].table].id.empty() && !schema_.facts[bridge].linkage) {
        refuse_group_queries("Linked measure groups of other databases", group_, scope_, lowering_, id_);
        continue;
      }
      fact_.links.push_back({.kind = LinkKind::Bridge, .role = scope_.role(object), .bridge = bridge});
      if (object.has("DirectSlice")) {
        scope_.cube.measure_groups[id_ - scope_.first_fact].direct_slices.emplace_back(scope_.role(object),
                                                                                       object.text("DirectSlice"));
      }
    }
  }

  void add_mined(const Object& object) {
    const MiningLink link{id_, scope_.role(object), scope_.role(object, "CaseCubeDimensionID")};
    if (!schema_.dimension_of(link.role).mined) object.reject("its dimension has no MiningModelID.");
    const star::Link* cases = fact_.link(link.case_role);
    if (cases == nullptr || cases->kind == LinkKind::Bridge) {
      object.reject("its case dimension is not a regular, fact or reference dimension of the measure group.");
    }
    lowering_.mining_links.push_back(link);
  }

  const Object& group_;
  CubeScope& scope_;
  Lowering& lowering_;
  star::Schema& schema_;
  star::FactId id_;
  star::Fact& fact_;
};

}  // namespace

star::AttributeId resolve_attribute(const Object& referrer, std::string_view property, star::RoleId role,
                                    const Lowering& lowering) {
  const DimensionFacts& dimension = lowering.dimensions[lowering.database.schema.roles[role].dimension];
  return star::AttributeId(dimension.attributes.resolve(referrer, property, "attribute of the dimension"));
}

void lower_measures(const Object& group, CubeScope& scope, Lowering& lowering, star::FactId id) {
  star::Schema& schema = lowering.database.schema;
  star::Fact& fact = schema.facts[id];
  const std::vector<Object> measures = group.items("Measures", "measure");
  const Index unique(measures);
  const bool own_rows = fact.unsupported.empty();
  std::optional<star::TableId> table;
  for (const Object& object : measures) {
    model::Measure& shown = scope.cube.measures.emplace_back(model::Measure{
        object.label(), id, star::MeasureId(fact.measures.size()), "", std::string(object.text("FormatString"))});
    star::Measure& stored = fact.measures.emplace_back(std::string(object.id()), std::string(object.name()));
    if (!own_rows && !fact.linkage) {
      shown.aggregate_function = object.text("AggregateFunction", "Sum");
      store_nothing(stored);
      continue;
    }
    const MeasureFunction function = read_measure_function(object, "AggregateFunction");
    shown.aggregate_function = function.name;
    shown.aggregation = function.aggregation;
    stored.function = function.stored;
    read_cell_properties(object, shown);
    if (fact.linkage) continue;
    const std::optional<star::TableId> bound = bind_measure(object, scope, lowering, stored, shown);
    if (table && bound && *bound != *table) {
      object.reject("it is in table '{}', but the group's other measures are in '{}'.", schema.tables[*bound].id,
                    schema.tables[*table].id);
    }
    if (bound) table = bound;
  }
  if (own_rows && !table) group.reject("it has no measure that is bound to a table.");
  fact.table = table ? *table : lowering.bindings.no_table();
}

void lower_links(const Object& group, CubeScope& scope, Lowering& lowering, star::FactId id) {
  LinkLowering(group, scope, lowering, id).run();
}

void check_bridges(const Object& group, CubeScope& scope, Lowering& lowering, star::FactId id) {
  const star::Schema& schema = lowering.database.schema;
  const star::Fact& fact = schema.facts[id];
  for (const star::Link& link : fact.links) {
    if (link.kind != LinkKind::Bridge) continue;
    const std::string& role = schema.roles[link.role].name;
    const star::Link* next = &link;
    for (std::size_t steps = 0; next->kind == LinkKind::Bridge; ++steps) {
      const star::Fact& bridge = schema.facts[next->bridge];
      if (steps == kMaxMeasureGroups) group.reject("the many-to-many dimension '{}' is reached through a cycle.", role);
      next = bridge.link(link.role);
      if (next == nullptr) {
        group.reject("the many-to-many dimension '{}' is not related to the intermediate measure group '{}'.", role,
                     bridge.name);
      }
    }
    const star::Fact& bridge = schema.facts[link.bridge];
    bool joined = false;
    for (const star::Link& own : fact.links) {
      const star::Link* theirs = bridge.link(own.role);
      if (theirs == nullptr || (own.kind == LinkKind::Bridge && own.bridge == link.bridge)) continue;
      if (theirs->kind == LinkKind::Bridge && theirs->bridge == id) continue;
      if (own.kind == LinkKind::Bridge && theirs->kind == own.kind && theirs->bridge == own.bridge) continue;
      joined = true;
      // In a chain of bridges the far one may also link back through the near one, which the chain joins anyway.
      const auto is_chained = [&](const star::Link& near) {
        const star::Link* far = bridge.link(near.role);
        return near.kind == LinkKind::Bridge && near.bridge == theirs->bridge && far != nullptr &&
               far->kind != LinkKind::Bridge;
      };
      if (theirs->kind == LinkKind::Bridge && std::ranges::none_of(fact.links, is_chained)) {
        refuse_group_queries("Bridges that join through their own many-to-many dimensions", group, scope, lowering, id);
      }
    }
    if (!joined) {
      group.reject("it shares no dimension with '{}', the intermediate measure group of the dimension '{}'.",
                   bridge.name, role);
    }
  }
}

}  // namespace ck::assl
