#include "engine/command_syntax.h"

#include <algorithm>
#include <array>
#include <set>

#include "base/text.h"
#include "base/xml_access.h"
#include "engine/objects.h"
#include "engine/request.h"
#include "model/cube/feed.h"
#include "model/cube/lower.h"
#include "model/cube/out_of_line.h"

namespace ck::engine {
namespace {

using assl::Kind;

constexpr auto kOtherCommands = std::to_array<std::string_view>(
    {"CloneDatabase", "DBCC", "Drop", "ImageLoad", "ImageSave", "Insert", "SetAuthContext", "Update", "UpdateCells"});

std::string listed(Names names) { return join(std::vector<std::string>(names.begin(), names.end()), ", "); }

assl::Path read_object(const xml::Element& command) {
  assl::Path path = assl::read_path(required_child(command, "Object"));
  if (!processed_as(path.kind())) {
    fail(ErrorKind::Invalid,
         "{} at line {} must name a database, dimension, cube, measure group, partition, mining structure or mining "
         "model.",
         command.name, command.line);
  }
  return path;
}

assl::Path read_partition(const xml::Element& reference) {
  assl::Path path = assl::read_path(reference);
  if (path.kind() != Kind::Partition) {
    fail(ErrorKind::Invalid,
         "{} at line {} must name a partition, by DatabaseID, CubeID, MeasureGroupID and PartitionID.", reference.name,
         reference.line);
  }
  return path;
}

Merge read_merge(const xml::Element& command) {
  allow_children(command, {"Sources", "Target"});
  const xml::Element& sources = required_child(command, "Sources");
  allow_children(sources, {"Source"});
  if (sources.children.empty()) fail(ErrorKind::Invalid, "Sources at line {} needs a Source.", sources.line);
  Merge merge{.target = read_partition(required_child(command, "Target"))};
  const std::string group = key_of(merge.target.parent());
  std::set<std::string> seen{key_of(merge.target)};
  for (const xml::Element& element : sources.children) {
    const assl::Path& source = merge.sources.emplace_back(read_partition(element));
    if (key_of(source.parent()) != group) {
      fail(
          ErrorKind::Invalid,
          "The {} is not in the measure group of the target, '{}'. Only partitions of one measure group can be merged.",
          assl::describe(source), merge.target.id(Kind::MeasureGroup));
    }
    if (!seen.insert(key_of(source)).second) {
      fail(ErrorKind::Invalid,
           "MergePartitions names partition '{}' twice. The sources and the target must be distinct.",
           source.id(Kind::Partition));
    }
  }
  return merge;
}

NotifyTableChange read_notification(const xml::Element& command) {
  allow_children(command, {"Object", "TableNotifications"});
  NotifyTableChange notification{assl::read_path(required_child(command, "Object"))};
  if (notification.object.kind() != Kind::DataSource && notification.object.kind() != Kind::Database) {
    fail(ErrorKind::Invalid, "NotifyTableChange at line {} must name a data source, by DatabaseID and DataSourceID.",
         command.line);
  }
  for (const xml::Element& table : command.items("TableNotifications")) {
    allow_children(table, {"DbSchemaName", "DbTableName"});
    notification.tables.push_back(
        {std::string(table.child_text("DbSchemaName")), std::string(trim(required_child(table, "DbTableName").text))});
  }
  return notification;
}

std::string read_lock_id(const xml::Element& command) {
  const std::string_view id = trim(required_child(command, "ID").text);
  if (id.empty()) fail(ErrorKind::Invalid, "The ID of {} at line {} is empty.", command.name, command.line);
  return std::string(id);
}

Lock read_lock(const xml::Element& command) {
  allow_children(command, {"ID", "Object", "Mode"});
  Lock lock{read_lock_id(command), assl::read_path(required_child(command, "Object")),
            read_choice(required_child(command, "Mode"), {"CommitShared", "CommitExclusive"}) == 1};
  if (lock.database.kind() != Kind::Database) {
    fail(ErrorKind::Invalid, "Lock at line {} must name a database, not {}.", command.line,
         assl::describe(lock.database));
  }
  return lock;
}

/// The object is read already.
void read_type(std::string_view name, Process& process) {
  using Type = process::Command::Type;
  using Meaning = process::Refresh::Type;
  static constexpr auto kTabularTypes = std::to_array<std::pair<std::string_view, Meaning>>(
      {{"ProcessRecalc", Meaning::Calculate}, {"ProcessDefrag", Meaning::Defragment}});
  for (const auto& [own_name, meaning] : kTabularTypes) {
    if (name != own_name) continue;
    if (meaning == Meaning::Defragment && process.object.kind() == Kind::Partition) {
      fail(ErrorKind::Invalid, "ProcessDefrag does not apply to a partition. Name its table's dimension.");
    }
    process.type = Type::Indexes;  // Like that, they read no source.
    process.refresh = meaning;
    process.tabular_type = own_name;
    return;
  }
  process.type = process::type_named(name);
  process::require_applicable(process.type, *processed_as(process.object.kind()));
  switch (process.type) {
    case Type::Full: process.refresh = Meaning::Full; break;
    case Type::Default: process.refresh = Meaning::Automatic; break;
    case Type::Clear: process.refresh = Meaning::ClearValues; break;
    case Type::Data: process.refresh = Meaning::DataOnly; break;
    case Type::Add: process.refresh = Meaning::Add; break;
    default: break;
  }
}

std::optional<Control> control_named(std::string_view name) {
  if (name == "BeginTransaction") return Control::Begin;
  if (name == "CommitTransaction") return Control::Commit;
  return name == "RollbackTransaction" ? std::optional(Control::Rollback) : std::nullopt;
}

}  // namespace

std::string_view attribute(const xml::Element& element, std::string_view name) {
  for (const xml::Attribute& candidate : element.attributes) {
    if (equals_ignoring_case(candidate.name, name)) return candidate.value;
  }
  return {};
}

void allow_attributes(const xml::Element& element, Names names) {
  for (const xml::Attribute& given : element.attributes) {
    const auto matches = [&](std::string_view name) { return equals_ignoring_case(given.name, name); };
    if (given.space.empty() && std::ranges::none_of(names, matches)) {
      fail(ErrorKind::Invalid, "{} at line {} has no attribute '{}'.", element.name, element.line, given.name);
    }
  }
}

void allow_children(const xml::Element& element, Names names) {
  for (const xml::Element& child : element.children) {
    if (std::ranges::contains(names, child.name)) continue;
    if (child.name == "Obj" && std::ranges::contains(names, "Object")) {
      refuse_child(child, format("{}: the element is <Object>", element.name));
    }
    refuse_child(child, format("{}, which takes {}", element.name, names.size() == 0 ? "no elements" : listed(names)));
  }
}

std::size_t read_choice(const xml::Element& element, Names choices) {
  const auto* found = std::ranges::find(choices, trim(element.text));
  if (found == choices.end()) {
    fail(ErrorKind::Invalid, "The {} at line {} is '{:.100}', but it must be one of {}.", element.name, element.line,
         trim(element.text), listed(choices));
  }
  return found - choices.begin();
}

void refuse_child(const xml::Element& child, std::string_view parent) {
  fail(ErrorKind::Invalid, "{} at line {} is not allowed in {}.", child.name, child.line, parent);
}

void require_namespace(const xml::Element& command) {
  if (command.space != kCommandSpace) {
    fail(ErrorKind::Invalid, "The command {} at line {} must have xmlns=\"{}\".", command.name, command.line,
         kCommandSpace);
  }
}

bool is_processing_option(const xml::Element& element) {
  return element.name == "ErrorConfiguration" || assl::is_out_of_line(element);
}

Process read_options(const xml::Element& element, Process inherited) {
  constexpr std::string_view kAffected = "ProcessAffectedObjects";
  inherited.affected_objects = read_flag(attribute(element, kAffected), kAffected, inherited.affected_objects);
  if (element.child("ErrorConfiguration") != nullptr) {
    const xml::Element& errors = required_child(element, "ErrorConfiguration");
    if (!read_flag(attribute(errors, "nil"), "xsi:nil")) inherited.errors = assl::read_error_policy(errors);
  }
  return inherited;
}

Process read_process(const xml::Element& command, const Process& inherited) {
  allow_attributes(command, {"ProcessAffectedObjects"});
  allow_children(command, {"Type", "Object", "Bindings", "DataSource", "DataSourceView", "ErrorConfiguration",
                           "WriteBackTableCreation", "Feed"});
  // It concerns only writeback partitions, and every generated script holds it.
  if (!command.child_text("WriteBackTableCreation").empty()) {
    read_choice(*command.child("WriteBackTableCreation"), {"UseExisting", "Create", "CreateAlways"});
  }
  Process process = read_options(command, inherited);
  process.object = read_object(command);
  read_type(trim(required_child(command, "Type").text), process);
  if (const xml::Element* feed = command.child("Feed")) {
    if (process.object.id(Kind::MiningStructure).empty() || process.type != process::Command::Type::Default) {
      fail(ErrorKind::Invalid, "The Feed at line {} is for ProcessDefault on a mining structure or model.", feed->line);
    }
    process.feed = std::make_shared<const mining::Feed>(assl::read_feed(feed->text));
  }
  return process;
}

TomCommands read_tom_command(const xml::Element& command) {
  using enum TomCommands::Kind;
  static constexpr auto kKinds =
      std::to_array<std::pair<std::string_view, TomCommands::Kind>>({{"Create", Edits},
                                                                     {"Alter", Edits},
                                                                     {"Rename", Edits},
                                                                     {"Delete", Edits},
                                                                     {"Refresh", Refresh},
                                                                     {"MergePartitions", Merge},
                                                                     {"SequencePoint", SequencePoint}});
  for (const auto& [name, kind] : kKinds) {
    if (name != command.name) continue;
    const std::string_view id = trim(required_child(command, "DatabaseID").text);
    if (id.empty()) fail(ErrorKind::Invalid, "The DatabaseID of {} at line {} is empty.", name, command.line);
    if (kind == SequencePoint) allow_children(command, {"DatabaseID"});
    return {kind, database_path(id), {&command}};
  }
  fail(ErrorKind::Unsupported, "The tabular command {} is not supported.", command.name);
}

Task read_other(const xml::Element& command) {
  const std::string& name = command.name;
  if (assl::is_edit(command)) return {.action = assl::read_edit(command)};
  if (name == "DesignAggregations") return {.action = design::read_command(command)};
  if (name == "MergePartitions") return {.action = read_merge(command)};
  if (auto moves = backup::read_command(command)) return {.action = *std::move(moves)};
  if (name == "Lock") return {.action = read_lock(command)};
  if (name == "Unlock") {
    allow_children(command, {"ID"});
    return {.action = Unlock{read_lock_id(command)}};
  }
  if (name == "NotifyTableChange") return {.action = read_notification(command)};
  if (name == "ClearCache") {
    allow_children(command, {"Object"});
    return {.action = ClearCache{read_object(command)}};
  }
  if (const std::optional<Control> control = control_named(name)) {
    // A commit is always durable, which is the most that this can ask for.
    allow_children(command, *control == Control::Commit ? Names{"DurabilityGuarantee"} : Names{});
    return {.action = *control};
  }
  if (std::ranges::contains(kOtherCommands, name))
    fail(ErrorKind::Unsupported, "The command {} is not supported.", name);
  fail(ErrorKind::Invalid, "{} at line {} is not a command.", name, command.line);
}

Cancel read_cancel(const xml::Element& command) {
  allow_children(command, {"ConnectionID", "SessionID", "SPID", "CancelAssociated"});
  const auto number = [&](std::string_view name) {
    const std::string_view text = command.child_text(name);
    return text.empty() ? std::nullopt : std::optional(read_number(text, name));
  };
  return {std::string(command.child_text("SessionID")), number("SPID"), number("ConnectionID"),
          read_flag(command.child_text("CancelAssociated"), "CancelAssociated")};
}

}  // namespace ck::engine
