// Measure groups that are linked to one in another cube of the database.

#include <algorithm>

#include "base/text.h"
#include "model/cube/lowering.h"

namespace ck::assl {
namespace {

class LinkageLowering {
 public:
  LinkageLowering(const Object& group, model::Cube& cube, star::FactId id, Lowering& lowering)
      : group_(group),
        cube_(cube),
        id_(id),
        lowering_(lowering),
        schema_(lowering.database.schema),
        fact_(schema_.facts[id]) {}

  void run() {
    const Object source = *group_.part("Source");
    const auto found = std::ranges::find_if(schema_.facts, [&](const star::Fact& other) {
      return equals_ignoring_case(other.cube_id, source.required("CubeID")) &&
             equals_ignoring_case(other.id, source.required("MeasureGroupID"));
    });
    if (found == schema_.facts.end()) {
      group_.reject("it is linked to the measure group '{}' of cube '{}', which does not exist.",
                    source.text("MeasureGroupID"), source.text("CubeID"));
    }
    if (found->linkage) group_.reject("it is linked to '{}', which is linked itself.", found->name);
    linkage_.fact = star::FactId(found - schema_.facts.begin());
    for (const Object& measure : group_.items("Measures", "measure")) add_measure(measure, *found);
    for (const Object& dimension : group_.items("Dimensions", "dimension")) add_role(dimension, *found);
    fact_.linkage = std::make_shared<const star::Linkage>(std::move(linkage_));
  }

 private:
  void add_measure(const Object& object, const star::Fact& holder) {
    const std::optional<Object> item = object.part("Source");
    const std::string_view id =
        item && item->has("Source") ? item->part("Source")->text("MeasureID", object.id()) : object.id();
    const auto stored =
        std::ranges::find_if(holder.measures, [&](const auto& other) { return equals_ignoring_case(other.id, id); });
    if (stored == holder.measures.end())
      object.reject("the measure group '{}' has no measure with the ID '{}'.", holder.name, id);
    const star::MeasureId own(linkage_.measures.size());
    const star::MeasureId theirs = linkage_.measures.emplace_back(stored - holder.measures.begin());
    fact_.measures[own].function = stored->function;
    fact_.measures[own].column = stored->column;
    fact_.measures[own].type = stored->type;

    const model::Cube& their_cube = *std::ranges::find(lowering_.database.cubes, holder.cube_id, &model::Cube::id);
    const model::Measure& original = their_cube.measures[their_cube.position(linkage_.fact, theirs)];
    model::Measure& shown = cube_.measures[cube_.position(id_, own)];
    if (!original.unsupported.empty()) shown.unsupported = original.unsupported;
    if (original.aggregate_function != shown.aggregate_function ||
        original.expression.has_value() != shown.expression.has_value()) {
      lowering_.gaps.refuse_queries("Linked measures whose function or expression is not their source's", object,
                                    shown.unsupported);
    }
  }

  void add_role(const Object& object, const star::Fact& holder) {
    const auto link_named = [&](const star::Fact& fact, std::string_view id) -> const star::Link* {
      const auto link = std::ranges::find_if(fact.links, [&](const star::Link& one) {
        return one.kind != star::Link::Kind::Bridge && equals_ignoring_case(schema_.roles[one.role].id, id);
      });
      return link != fact.links.end() ? &*link : nullptr;
    };
    const std::string_view id = object.text("CubeDimensionID");
    const star::Link* own = link_named(fact_, id);
    if (own == nullptr) return;  // A bridge is joined in the group's own cube.
    const star::Link* theirs =
        link_named(holder, object.has("Source") ? object.part("Source")->text("CubeDimensionID", id) : id);
    if (theirs == nullptr || schema_.roles[theirs->role].dimension != schema_.roles[own->role].dimension ||
        theirs->granularity != own->granularity) {
      object.reject("the measure group '{}' does not have that dimension at that granularity.", holder.name);
    }
    linkage_.roles.emplace_back(own->role, theirs->role);
  }

  const Object& group_;
  model::Cube& cube_;
  star::FactId id_;
  Lowering& lowering_;
  star::Schema& schema_;
  star::Fact& fact_;
  star::Linkage linkage_;
};

}  // namespace

bool is_linked(const Object& group) { return group.has("Source") && group.part("Source")->text("DataSourceID") == "."; }

void lower_linkages(const Object& database, Lowering& lowering) {
  for (std::size_t c = 0; const Object& object : database.items("Cubes", "cube")) {
    model::Cube& cube = lowering.database.cubes[c++];
    for (std::size_t g = 0; const Object& group : object.items("MeasureGroups", "measure group")) {
      const star::FactId id = cube.measure_groups[g++].fact;
      if (is_linked(group)) LinkageLowering(group, cube, id, lowering).run();
    }
  }
}

}  // namespace ck::assl
