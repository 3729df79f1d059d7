// DISCOVER_XML_METADATA: definitions as they were deployed, with the properties that only the server knows.

#include <algorithm>
#include <array>

#include "base/date.h"
#include "base/text.h"
#include "engine/monitor/monitor.h"
#include "engine/objects.h"
#include "engine/rowsets/answer.h"
#include "engine/rowsets/model_status.h"
#include "model/cube/annotations.h"
#include "model/cube/passwords.h"
#include "model/tabular/passwords.h"
#include "store/store.h"

namespace ck::engine::rowsets {
namespace {

using assl::Kind;

constexpr Field kColumns[] = {{"METADATA", Type::Xml}};
constexpr Restriction kRestrictions[] = {
    {"DatabaseID"},
    {"DimensionID"},
    {"CubeID"},
    {"MeasureGroupID"},
    {"PartitionID"},
    {"PerspectiveID"},
    {"DimensionPermissionID"},
    {"RoleID"},
    {"DatabasePermissionID"},
    {"MiningModelID"},
    {"MiningModelPermissionID"},
    {"DataSourceID"},
    {"MiningStructureID"},
    {"AggregationDesignID"},
    {"TraceID"},
    {"MiningStructurePermissionID"},
    {"CubePermissionID"},
    {"AssemblyID"},
    {"MdxScriptID"},
    {"DataSourceViewID"},
    {"DataSourcePermissionID"},
    {"ObjectExpansion"},
};

/// How much of an object is shown.
struct Expansion {
  std::string_view name;
  bool properties;            ///< Otherwise only its name, ID, times and state.
  const Expansion* children;  ///< For the major objects inside it. Null leaves them out.
};
constexpr Expansion kMention{"", false, nullptr};
constexpr Expansion kReferenceOnly{"ReferenceOnly", false, &kReferenceOnly};
constexpr Expansion kObjectProperties{"ObjectProperties", true, nullptr};
constexpr Expansion kExpandObject{"ExpandObject", true, &kMention};
constexpr Expansion kExpandFull{"ExpandFull", true, &kExpandFull};

const Expansion& read_expansion(std::string_view name) {
  if (name.empty()) return kExpandFull;
  for (const Expansion* expansion : {&kReferenceOnly, &kObjectProperties, &kExpandObject, &kExpandFull}) {
    if (equals_ignoring_case(expansion->name, name)) return *expansion;
  }
  fail(ErrorKind::Invalid,
       "ObjectExpansion is ReferenceOnly, ObjectProperties, ExpandObject or ExpandFull, not '{:.200}'.", name);
}

xml::Element element(std::string_view name, std::string_view text = {}) {
  return {.space = std::string(assl::kSpace), .name = std::string(name), .text = std::string(text)};
}

xml::Element named(std::string_view element_name, std::string_view name, std::string_view id) {
  xml::Element object = element(element_name);
  object.children = {element("Name", name), element("ID", id)};
  return object;
}

/// An element of the namespace that a later version of ASSL added.
xml::Element later_element(int year, int version, std::string_view name, std::string_view text) {
  return {.space = format("http://schemas.microsoft.com/analysisservices/{}/engine/{}", year, version),
          .prefix = format("ddl{}", version),
          .name = std::string(name),
          .text = std::string(text)};
}

/// Writes the objects of one database.
class Describer {
 public:
  explicit Describer(const DatabaseState& database)
      : definition_(*database.definition()), snapshot_(database.snapshot()) {}

  xml::Element describe(const assl::Path& path, const Expansion& expansion) const {
    if (definition_.tree) return describe_shell(path, expansion);
    const xml::Element& object = find(path);
    const std::optional<Status> status = snapshot_.tables() ? tabular_status_of(path) : status_of(path);
    return assl::without_passwords(describe(object, path.kind(), status ? &*status : nullptr, expansion));
  }

  xml::Element describe(const Expansion& expansion) const {
    return describe(assl::Path().child(Kind::Database, definition_.model->id), expansion);
  }

 private:
  /// From level 1200, ASSL has only the database itself. A client that sees its level takes it as loaded.
  xml::Element describe_shell(const assl::Path& path, const Expansion& expansion) const {
    const model::Database& model = *definition_.model;
    if (path.kind() != Kind::Database) {
      fail(ErrorKind::NotFound, "The tabular database '{}' has no ASSL objects inside it. Use the TMSCHEMA rowsets.",
           model.label.name);
    }
    const Status status = model_status(snapshot_, definition_.assl);
    xml::Element result = named("Database", model.label.name, model.id);
    add_live_properties(Kind::Database, &status, expansion, result.children);
    if (!expansion.properties) return result;
    if (!model.label.description.empty()) result.children.push_back(element("Description", model.label.description));
    result.children.push_back(
        later_element(2010, 200, "CompatibilityLevel", std::to_string(model.compatibility_level)));
    xml::Element& engine =
        result.children.emplace_back(later_element(2010, 200, "StorageEngineUsed", "TabularMetadata"));
    engine.space += "/200";
    engine.prefix += "_200";
    // Clients send back what they were shown, and what is left out is reset.
    const tmsl::Object& tree = *definition_.tree;
    for (const std::string_view name : {"Language", "Collation", "Visible"}) {
      if (tree.has(name)) result.children.push_back(element(name, tree.text(name)));
    }
    tmsl::Masker masker(&tree);
    for (const tmsl::Object& annotation : tree.children("annotations")) {
      assl::set_annotation(result, annotation.name(), std::string(masker.without_passwords(annotation).text("value")));
    }
    return result;
  }

  std::optional<Status> tabular_status_of(const assl::Path& path) const {
    Status status = model_status(snapshot_, definition_.assl);
    for (const assl::Path::Step& step : std::span(path.steps).subspan(1)) {
      const auto found = std::ranges::find_if(status.children, [&](const Status& child) {
        return child.kind == step.kind && equals_ignoring_case(child.id, step.id);
      });
      if (found == status.children.end()) return {};
      Status child = std::move(*found);
      status = std::move(child);
    }
    return status;
  }

  /// Does not walk a measure group's partitions, unless to say that one is missing.
  const xml::Element& find(const assl::Path& path) const {
    const bool indexed = path.kind() == Kind::Partition && !snapshot_.tables();
    const auto partition = indexed ? definition_.objects->partition(path) : std::nullopt;
    if (!partition) return assl::find(definition_.assl, path);
    const assl::Path group = path.parent();
    return assl::find(definition_.assl, group).items("Partitions")[partition->index];
  }

  /// Among its like in its parent, which is also its place in the model.
  std::size_t position_of(const assl::Path& path) const {
    const assl::Path parent = path.parent();
    const auto& siblings = assl::find(definition_.assl, parent).items(assl::info(path.kind()).collection);
    return &find(path) - siblings.data();
  }

  star::FactId fact_of(const assl::Path& group) const {
    return definition_.model->cubes[position_of(group.parent())].measure_groups[position_of(group)].fact;
  }

  /// Nothing for an object that holds no data.
  std::optional<Status> status_of(const assl::Path& path) const {
    switch (path.kind()) {
      case Kind::Database: return database_status(snapshot_);
      case Kind::Dimension: return dimension_status(snapshot_, star::DimensionId(position_of(path)));
      case Kind::Cube: return cube_status(snapshot_, definition_.model->cubes[position_of(path)]);
      case Kind::MeasureGroup: return group_status(snapshot_, fact_of(path));
      case Kind::Partition: return partition_status(snapshot_, fact_of(path.parent()), position_of(path));
      case Kind::MiningStructure: return structure_status(snapshot_, position_of(path));
      case Kind::MiningModel:
        return structure_status(snapshot_, position_of(path.parent())).children[position_of(path)];
      default: return {};
    }
  }

  /// Of the parent's children of one kind.
  static std::span<const Status> statuses_in(const Status* parent, Kind kind) {
    if (parent == nullptr) return {};
    const auto first = std::ranges::find(parent->children, kind, &Status::kind);
    return {first,
            std::find_if(first, parent->children.end(), [&](const Status& child) { return child.kind != kind; })};
  }

  xml::Element describe(const xml::Element& object, Kind kind, const Status* status, const Expansion& expansion) const {
    xml::Element result = named(object.name, assl::name_of(object), assl::id_of(object));
    result.attributes = object.attributes;
    result.declarations = object.declarations;
    add_live_properties(kind, status, expansion, result.children);
    const bool counted = result.child("EstimatedRows") != nullptr;
    // Project files carry stale copies of the live properties.
    constexpr std::string_view kWritten[] = {"Name",          "ID",    "CreatedTimestamp", "LastSchemaUpdate",
                                             "LastProcessed", "State", "LastUpdate",       "EstimatedSize"};
    for (const xml::Element& child : object.children) {
      const auto inner = std::ranges::find_if(assl::kinds(), [&](const assl::KindInfo& info) {
        return info.parent == kind && info.collection == child.name;
      });
      if (inner == assl::kinds().end()) {
        const bool stale = std::ranges::contains(kWritten, child.name) || (counted && child.name == "EstimatedRows");
        if (expansion.properties && !stale) result.children.push_back(child);
      } else if (expansion.children != nullptr) {
        xml::Element& collection = result.children.emplace_back(element(child.name));
        const std::span<const Status> statuses = statuses_in(status, inner->kind);
        for (const xml::Element& item : child.children) {
          const std::size_t position = collection.children.size();
          const Status* item_status = position < statuses.size() ? &statuses[position] : nullptr;
          collection.children.push_back(describe(item, inner->kind, item_status, *expansion.children));
        }
      }
    }
    return result;
  }

  void add_live_properties(Kind kind, const Status* status, const Expansion& expansion,
                           std::vector<xml::Element>& out) const {
    out.push_back(element("CreatedTimestamp", to_iso(definition_.created_at)));
    out.push_back(element("LastSchemaUpdate", to_iso(definition_.updated_at)));
    if (status == nullptr) return;
    if (status->report) out.push_back(element("LastProcessed", to_iso(status->report->processed_at)));
    out.push_back(element("State", state_name(status->state)));
    if (kind == Kind::Database) out.push_back(element("LastUpdate", to_iso(snapshot_.version()->committed_at)));
    const bool has_size = kind != Kind::Dimension && kind != Kind::MiningStructure && kind != Kind::MiningModel;
    if (!expansion.properties || !status->report || !has_size) return;
    if (kind != Kind::Cube) out.push_back(element("EstimatedSize", std::to_string(status->report->bytes)));
    // The estimate that was deployed serves until every row is counted.
    if (kind != Kind::Database && status->state == data::State::Processed) {
      out.push_back(element("EstimatedRows", std::to_string(status->report->rows)));
    }
  }

  const Definition& definition_;
  const data::Snapshot& snapshot_;
};

/// Tools know only servers of one kind. Where the address does not choose, the databases do.
bool passes_for_tabular(const ServerView& server) {
  if (server.caller.mode != ServerMode::Both) return server.caller.mode == ServerMode::Tabular;
  const auto is_tabular = [](const auto& database) { return database->model().tabular != nullptr; };
  const std::string_view catalog = server.properties.get("Catalog");
  for (const auto& database : server.databases) {
    if (Collation().equal(database->model().label.name, catalog)) return is_tabular(database);
  }
  return !server.databases.empty() && std::ranges::all_of(server.databases, is_tabular);
}

xml::Element describe_server(const ServerView& server, const Expansion& expansion) {
  const bool tabular = passes_for_tabular(server);
  xml::Element result = named("Server", kServerName, kServerName);
  // Tools turn features off by edition, and this one lacks none of them.
  result.children.append_range(std::array{
      element("Version", kServerVersion), element("Edition", "Developer64"), element("EditionID", "2176971986"),
      later_element(2011, 300, "ServerMode", tabular ? "Tabular" : "Multidimensional"),
      later_element(2012, 400, "ServerLocation", "OnPremise"),
      later_element(2012, 400, "DefaultCompatibilityLevel", tabular ? "1600" : "1100")});
  // Power BI asks for the bare reference at each connection, only to learn the above.
  if (!expansion.properties) return result;
  result.children.append_range(std::array{element("ProductLevel", "RTM"), element("ProductName", kServerName)});
  if (expansion.children == nullptr) return result;
  if (const auto running = server.monitor->traces.list(); !running.empty() && server.rights.is_server_administrator()) {
    auto& shown = result.children.emplace_back(element("Traces")).children;
    for (const auto& trace : running) shown.push_back(traces::describe(*trace, expansion.children->properties));
  }
  auto& databases = result.children.emplace_back(element("Databases")).children;
  for (const auto& database : server.databases) {
    if (!server.rights.has(access::Need::ReadDefinition, *database)) continue;
    databases.push_back(Describer(*database).describe(*expansion.children));
  }
  for (const DamagedDatabase& damaged : server.damaged) {
    databases.emplace_back(named("Database", damaged.name, damaged.id))
        .children.push_back(element("State", "Unprocessed"));
  }
  return result;
}

const DatabaseState& holder_of(const ServerView& server, const assl::Path& object) {
  const std::string_view id = object.id(Kind::Database);
  for (const auto& database : server.databases) {
    if (!equals_ignoring_case(database->model().id, id)) continue;
    if (!server.rights.may_read_definition(*database, object)) {
      server.rights.require(access::Need::ReadDefinition, *database, "DISCOVER_XML_METADATA");
    }
    return *database;
  }
  for (const DamagedDatabase& damaged : server.damaged) {
    if (equals_ignoring_case(damaged.id, id)) fail(ErrorKind::Storage, "{}", damaged.error);
  }
  fail(ErrorKind::NotFound, "There is no database with the ID '{:.200}'.", id);
}

void describe_trace(Answer& answer, std::string_view id) {
  answer.server().rights.require_server_administrator("Reading a trace");
  const bool properties = read_expansion(to_text(answer.single("ObjectExpansion"))).properties;
  answer.add({{"METADATA", xml::to_string(traces::describe(*answer.server().monitor->traces.find(id), properties))}});
}

void describe_object(Answer& answer) {
  xml::Element reference = element("Object");
  for (const Restriction& restriction : kRestrictions) {
    const std::string id = to_text(answer.single(restriction.name));
    if (restriction.name.ends_with("ID") && !id.empty()) reference.children.push_back(element(restriction.name, id));
  }
  if (reference.children.size() == 1 && reference.children[0].name == "TraceID") {
    return describe_trace(answer, reference.children[0].text);
  }
  const assl::Path path = assl::read_path(reference);
  const Expansion& expansion = read_expansion(to_text(answer.single("ObjectExpansion")));
  const ServerView& server = answer.server();
  const xml::Element object = path.steps.empty() ? describe_server(server, expansion)
                                                 : Describer(holder_of(server, path)).describe(path, expansion);
  answer.add({{"METADATA", xml::to_string(object)}});
}

}  // namespace

const Schema kXmlMetadata{"DISCOVER_XML_METADATA",
                          "3444B255-171E-4CB9-AD98-19E57888A75F",
                          "The definition of the server or of one object, in ASSL.",
                          kColumns,
                          kRestrictions,
                          describe_object};

}  // namespace ck::engine::rowsets
