#include "engine/mining/changes.h"

#include "base/lexer.h"
#include "dmx/statement.h"
#include "engine/mining/queries.h"
#include "engine/objects.h"
#include "model/cube/annotations.h"
#include "model/cube/feed.h"

namespace ck::engine {
namespace {

using assl::Kind;
using Action = dmx::Change::Action;

xml::Element element(std::string name) { return {std::string(kCommandSpace), "", std::move(name)}; }

xml::Element on_object(std::string name, const assl::Path& object) {
  xml::Element command = element(std::move(name));
  command.children.push_back(assl::write_path(object));
  return command;
}

xml::Element create(const assl::Path& parent, xml::Element definition) {
  xml::Element command = on_object("Create", parent);
  command.children.front().name = "ParentObject";
  assl::collection(command, "ObjectDefinition").children.push_back(std::move(definition));
  return command;
}

/// Changes properties of the object, and leaves the major objects in it as they are.
xml::Element alter(const DatabaseState& database, const assl::Path& object,
                   const std::function<void(xml::Element&)>& change) {
  xml::Element definition = assl::find(database.definition()->assl, object);
  assl::set_property(definition, "ID", object.steps.back().id);
  change(definition);
  xml::Element command = on_object("Alter", object);
  command.attributes.push_back({.name = "ObjectExpansion", .value = "ObjectProperties"});
  assl::collection(command, "ObjectDefinition").children.push_back(std::move(definition));
  return command;
}

/// A structure without bindings keeps the query as its source, so that it is processed and refreshed like any other.
xml::Element train(const DatabaseState& database, const assl::Path& structure, const assl::Path& object,
                   const dmx::Change& change) {
  xml::Element command = process_command(object, "ProcessDefault");
  if (!change.feed) return command;
  const std::string feed = assl::write_feed(*change.feed);
  assl::set_property(command, "Feed", feed);
  const xml::Element* source = assl::find(database.definition()->assl, structure).child("Source");
  if (source != nullptr && !source->children.empty()) return command;
  xml::Element batch = element("Batch");
  batch.children.push_back(
      alter(database, structure, [&](xml::Element& own) { assl::set_annotation(own, assl::kFeed, feed); }));
  batch.children.push_back(std::move(command));
  return batch;
}

xml::Element command_for(dmx::Change change, const DatabaseState& database) {
  const assl::Path root = database_path(database.model().id);
  const assl::Path structure = root.child(Kind::MiningStructure, change.structure_id);
  const assl::Path object = change.model_id.empty() ? structure : structure.child(Kind::MiningModel, change.model_id);
  switch (change.action) {
    case Action::CreateStructure: return create(root, std::move(change.definition));
    case Action::AddModel: return create(structure, std::move(change.definition));
    case Action::Rename:
      return alter(database, object, [&](xml::Element& own) { assl::set_property(own, "Name", change.name); });
    case Action::Drop: return on_object("Delete", object);
    case Action::Train: return train(database, structure, object, change);
    case Action::Clear: return process_command(object, "ProcessClear");
    case Action::ClearCases: return process_command(structure, "ProcessClearStructureOnly");
  }
  std::unreachable();
}

}  // namespace

std::optional<Command> mining_command(std::string_view text, const ServerView& server) {
  if (!dmx::is_change(text)) return std::nullopt;
  const TokenStream tokens(text, "DMX");
  const bool may_be_sql = (tokens.at("INSERT") || tokens.at("DELETE")) && !tokens.at("MINING", 2);
  if (may_be_sql && current_structures(server).empty()) return std::nullopt;
  const auto database = server.current();
  if (database->model().tabular) {
    fail(ErrorKind::Invalid, "Mining is for multidimensional databases, and '{}' is tabular.",
         database->model().label.name);
  }
  // Its errors name structures and columns. What the command itself needs is checked as for any other.
  server.rights.require(access::Need::ProcessPart, *database, "Changing a mining structure or model");
  return Command{command_for(dmx::read_change(text, mining::structures_of(database->model())), *database)};
}

}  // namespace ck::engine
