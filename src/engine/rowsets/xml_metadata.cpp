// DISCOVER_XML_METADATA: definitions as they were deployed, with the properties that only the server knows.

#include <algorithm>
#include <array>
#include <map>

#include "base/date.h"
#include "base/text.h"
#include "engine/rowsets/answer.h"
#include "engine/rowsets/status.h"
#include "model/cube/passwords.h"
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
      : definition_(*database.definition()),
        status_(database_status(database.snapshot())),
        committed_at_(database.snapshot().version()->committed_at) {
    index(status_, nullptr);
  }

  xml::Element describe(const assl::Path& path, const Expansion& expansion) const {
    const xml::Element& object = assl::find(definition_.assl, path);
    const Status* status = nullptr;
    for (const assl::Path::Step& step : path.steps) status = find(status, step.kind, step.id);
    return assl::without_passwords(describe(object, path.kind(), status, expansion));
  }

  xml::Element describe(const Expansion& expansion) const {
    return describe(assl::Path().child(Kind::Database, status_.id), expansion);
  }

 private:
  using Key = std::tuple<const Status*, Kind, std::string>;

  void index(const Status& status, const Status* parent) {
    statuses_[{parent, status.kind, ascii_lower(status.id)}] = &status;
    for (const Status& child : status.children) index(child, &status);
  }

  const Status* find(const Status* parent, Kind kind, std::string_view id) const {
    const auto found = statuses_.find({parent, kind, ascii_lower(id)});
    return found == statuses_.end() ? nullptr : found->second;
  }

  xml::Element describe(const xml::Element& object, Kind kind, const Status* status, const Expansion& expansion) const {
    xml::Element result = named(object.name, assl::name_of(object), assl::id_of(object));
    result.attributes = object.attributes;
    result.declarations = object.declarations;
    add_live_properties(kind, status, expansion, result.children);
    // Project files carry stale copies of the live properties.
    constexpr std::string_view kWritten[] = {"Name",          "ID",    "CreatedTimestamp", "LastSchemaUpdate",
                                             "LastProcessed", "State", "LastUpdate",       "EstimatedSize"};
    for (const xml::Element& child : object.children) {
      const auto inner = std::ranges::find_if(assl::kinds(), [&](const assl::KindInfo& info) {
        return info.parent == kind && info.collection == child.name;
      });
      if (inner == assl::kinds().end()) {
        if (expansion.properties && !std::ranges::contains(kWritten, child.name)) result.children.push_back(child);
      } else if (expansion.children != nullptr) {
        xml::Element& collection = result.children.emplace_back(element(child.name));
        for (const xml::Element& item : child.children) {
          const Status* item_status = find(status, inner->kind, assl::id_of(item));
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
    if (kind == Kind::MiningStructure || kind == Kind::MiningModel) out.push_back(element("State", "Unprocessed"));
    if (status == nullptr) return;
    if (status->report) out.push_back(element("LastProcessed", to_iso(status->report->processed_at)));
    out.push_back(element("State", state_name(status->state)));
    if (kind == Kind::Database) out.push_back(element("LastUpdate", to_iso(committed_at_)));
    if (expansion.properties && status->report && kind != Kind::Dimension && kind != Kind::Cube) {
      out.push_back(element("EstimatedSize", std::to_string(status->report->bytes)));
    }
  }

  const Definition& definition_;
  Status status_;
  DateTime committed_at_;
  std::map<Key, const Status*> statuses_;
};

xml::Element describe_server(const ServerView& server, const Expansion& expansion) {
  xml::Element result = named("Server", kServerName, kServerName);
  // Tools turn features off by edition, and this one lacks none of them.
  result.children.append_range(std::array{element("Version", kServerVersion), element("Edition", "Developer64"),
                                          element("EditionID", "2176971986"),
                                          later_element(2011, 300, "ServerMode", "Multidimensional"),
                                          later_element(2012, 400, "ServerLocation", "OnPremise"),
                                          later_element(2012, 400, "DefaultCompatibilityLevel", "1100")});
  if (expansion.properties) result.children.push_back(element("ProductName", kServerName));
  if (expansion.children == nullptr) return result;
  auto& databases = result.children.emplace_back(element("Databases")).children;
  for (const auto& database : server.databases) databases.push_back(Describer(*database).describe(*expansion.children));
  for (const DamagedDatabase& damaged : server.damaged) {
    databases.emplace_back(named("Database", damaged.name, damaged.id))
        .children.push_back(element("State", "Unprocessed"));
  }
  return result;
}

const DatabaseState& find_by_id(const ServerView& server, std::string_view id) {
  for (const auto& database : server.databases) {
    if (equals_ignoring_case(database->model().id, id)) return *database;
  }
  for (const DamagedDatabase& damaged : server.damaged) {
    if (equals_ignoring_case(damaged.id, id)) fail(ErrorKind::Storage, "{}", damaged.error);
  }
  fail(ErrorKind::NotFound, "There is no database with the ID '{:.200}'.", id);
}

void describe_object(Answer& answer) {
  xml::Element reference = element("Object");
  for (const Restriction& restriction : kRestrictions) {
    const std::string id = to_text(answer.single(restriction.name));
    if (restriction.name.ends_with("ID") && !id.empty()) reference.children.push_back(element(restriction.name, id));
  }
  const assl::Path path = assl::read_path(reference);
  const Expansion& expansion = read_expansion(to_text(answer.single("ObjectExpansion")));
  const ServerView& server = answer.server();
  const xml::Element object = path.steps.empty()
                                  ? describe_server(server, expansion)
                                  : Describer(find_by_id(server, path.id(Kind::Database))).describe(path, expansion);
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
