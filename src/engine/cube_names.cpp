#include "engine/cube_names.h"

#include <algorithm>

#include "base/text.h"
#include "engine/rowsets/models.h"
#include "engine/session_cubes.h"
#include "engine/views.h"
#include "mdx/session_cube.h"
#include "model/tabular/as_cube.h"

namespace ck::engine {
namespace {

using Perspectives = std::shared_ptr<const std::vector<model::Perspective>>;

bool has_perspectives(const Definition& definition) {
  if (definition.tree) return !tmsl::model_of(*definition.tree).children("perspectives").empty();
  return std::ranges::any_of(definition.assl.items("Cubes"),
                             [](const xml::Element& cube) { return !cube.items("Perspectives").empty(); });
}

/// They count only the tables that the caller may see.
Perspectives model_perspectives(const ServerView& server, const DatabaseState& database) {
  constexpr std::size_t kBytesPerName = 64;
  if (!has_perspectives(*database.definition())) return nullptr;
  // The view holds on to the model, whose address therefore tells it from any other.
  using View = std::pair<std::shared_ptr<const tabular::Model>, Perspectives>;
  const auto model = visible_model(server, database).model;
  const auto view = database.views().find(
      format("perspectives of {}", static_cast<const void*>(model.get())), "", [&](semantic::Premises&) {
        const Perspectives all = tabular::as_cube(*model, rowsets::tree_of(database)).cube.perspectives;
        return Views::Built{std::make_shared<const View>(model, all),
                            kBytesPerName * all->size() * (model->columns.size() + model->measures.size())};
      });
  return std::static_pointer_cast<const View>(view)->second;
}

}  // namespace

std::string cube_id(const DatabaseState& database, std::size_t index) {
  return database.model().tabular ? "" : database.model().cubes[index].id;
}

std::vector<std::pair<std::string, NamedCube>> readable_cubes(const ServerView& server, const DatabaseState& database) {
  const model::Database& model = database.model();
  std::vector<std::shared_ptr<const OwnCube>> own_cubes;
  if (server.session_cubes != nullptr) own_cubes = server.session_cubes->own_cubes(database);
  std::vector<std::pair<std::string, NamedCube>> readable;
  const auto add_own = [&](std::size_t index) {
    for (const auto& own : own_cubes) {
      if (own->source_id == cube_id(database, index)) readable.emplace_back(own->name, NamedCube{index, nullptr, own});
    }
  };
  const auto add_perspectives = [&](std::size_t index, const Perspectives& perspectives) {
    if (!perspectives) return;
    for (const model::Perspective& one : *perspectives)
      readable.emplace_back(one.label.name, NamedCube{index, {perspectives, &one}});
  };
  if (model.tabular) {
    readable.emplace_back(model.tabular->name, NamedCube());
    add_perspectives(0, model_perspectives(server, database));
    add_own(0);
  }
  for (std::size_t index = 0; index < model.cubes.size(); ++index) {
    if (!server.rights.may_read(database, index)) continue;
    readable.emplace_back(model.cubes[index].label.name, NamedCube{index});
    add_perspectives(index, model.cubes[index].perspectives);
    add_own(index);
  }
  return readable;
}

NamedCube bound(const ServerView& server, const DatabaseState& database, NamedCube cube) {
  if (!cube.own) return cube;
  const auto made = cube.own->bind(server, database, cube.index);
  cube.perspective = {made, &made->perspective};
  return cube;
}

NamedCube find_cube(const ServerView& server, const DatabaseState& database, std::string_view name) {
  const model::Database& model = database.model();
  const auto readable = readable_cubes(server, database);
  const auto is_whole = [](const auto& entry) { return !entry.second.perspective && !entry.second.own; };
  if (name.empty() || equals_ignoring_case(name, "CURRENTCUBE")) name = server.properties.get("Cube");
  if (name.empty() && std::ranges::count_if(readable, is_whole) == 1) return readable.front().second;
  std::vector<std::string> names;
  for (const auto& [own, cube] : readable) {
    if (model.schema.collation.equal(own, name)) return bound(server, database, cube);
    names.push_back(quote(own, '[', ']'));
  }
  fail(ErrorKind::NotFound, "The database '{}' has no {}. Its cubes are: {}.", model.label.name,
       name.empty() ? "current cube until the property Cube names one" : format("cube [{:.200}]", name),
       names.empty() ? "none" : join(names, ", "));
}

}  // namespace ck::engine
