#include "engine/mining/cube_cells.h"

#include <algorithm>
#include <numeric>

#include "mdx/outside_cells.h"
#include "mdx/prepared_cube.h"
#include "scan/remote.h"

namespace ck::engine {
namespace {

/// One member of an attribute for each cell.
semantic::Coordinates::Part part_of(const semantic::Cube& cube, star::Field field,
                                    std::span<const star::Member> members) {
  const semantic::Dimension& dimension = cube.dimension(field.role);
  const auto found = std::ranges::find_if(dimension.hierarchies(), [&](const semantic::Hierarchy* hierarchy) {
    return hierarchy->origin() == semantic::Hierarchy::Origin::Attribute &&
           hierarchy->attributes().front() == field.attribute;
  });
  if (found == dimension.hierarchies().end()) {
    fail(ErrorKind::Invalid, "A measure cannot be read by the attribute '{}', whose hierarchy is not enabled.",
         dimension.definition().attributes[field.attribute].name);
  }
  const semantic::Hierarchy& hierarchy = **found;
  semantic::Coordinates::Part part{.sets = {{hierarchy.id()}, {{}}}, .set_of = {members.begin(), members.end()}};
  for (star::Member member = 0; member < dimension.data().unknown(field.attribute); ++member) {
    part.sets.nodes.front().push_back(hierarchy.node_of(hierarchy.top_depth(), member));
    part.sets.ends.push_back(member + 1);
  }
  return part;
}

}  // namespace

std::vector<Value> read_cube_cells(const Settings& settings, const decltype(process::Environment::remote)& remote,
                                   const std::shared_ptr<const data::Snapshot>& snapshot,
                                   std::pair<star::FactId, star::MeasureId> measure, const process::CubeCells& cells,
                                   const Job& job) {
  const std::vector<model::Cube>& cubes = snapshot->model()->cubes;
  const auto defined = std::ranges::find(cubes, snapshot->schema().facts[measure.first].cube_id, &model::Cube::id);
  const auto scanner = std::make_shared<const scan::Scanner>(snapshot, settings, nullptr, remote(snapshot));
  const mdx::PreparedCube prepared(std::make_shared<const semantic::Cube>(scanner, defined - cubes.begin()), job);
  prepared.require_queryable();
  semantic::Coordinates coordinates{.cells = cells.members.front().size()};
  if (coordinates.cells == 0) return {};
  for (std::size_t f = 0; f < cells.fields.size(); ++f)
    coordinates.parts.push_back(part_of(prepared.cube(), cells.fields[f], cells.members[f]));
  const mdx::QueryOptions options;
  return mdx::outside_cells(prepared, options, job)
      ->values(static_cast<semantic::Node>(defined->position(measure.first, measure.second)), coordinates);
}

}  // namespace ck::engine
