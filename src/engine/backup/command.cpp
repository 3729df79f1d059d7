#include "engine/backup/command.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"
#include "base/xml_access.h"
#include "engine/command_syntax.h"
#include "engine/request.h"
#include "model/tabular/json.h"

namespace ck::engine::backup {
namespace {

using Kind = Command::Kind;

constexpr auto kNames = std::to_array<std::string_view>({"Backup", "Restore", "Detach", "Attach", "Synchronize"});

/// A backup has the members unless it is told otherwise, since what it lacks no restore can bring back.
Command command_at(const std::string_view* name) {
  const auto kind = static_cast<Kind>(name - kNames.begin());
  return {.kind = kind, .security = kind == Kind::Backup ? Security::CopyAll : Security::SkipMembership};
}

Command checked(Command command) {
  if (!command.password.empty() && (command.kind == Kind::Detach || command.kind == Kind::Attach)) {
    fail(ErrorKind::Unsupported,
         "{} with a password is not supported: a detached folder is private to the server's user, but not encrypted. "
         "Leave the password out, or use Backup and Restore.",
         command.name());
  }
  return command;
}

std::string required_text(const xml::Element& parent, std::string_view name) {
  const std::string_view text = trim(required_child(parent, name).text);
  if (text.empty()) fail(ErrorKind::Invalid, "The {} of {} at line {} is empty.", name, parent.name, parent.line);
  return std::string(text);
}

std::string read_database_id(const xml::Element& parent) {
  const assl::Path path = assl::read_path(required_child(parent, "Object"));
  if (path.kind() != assl::Kind::Database) {
    fail(ErrorKind::Invalid, "{} at line {} must name a database, and nothing in it.", parent.name, parent.line);
  }
  return std::string(path.id(assl::Kind::Database));
}

void read_options(const xml::Element& element, Command& command) {
  const auto flag = [&](std::string_view name, bool otherwise) {
    return read_flag(element.child_text(name), name, otherwise);
  };
  if (flag("BackupRemotePartitions", false) || !element.items("Locations").empty()) {
    fail(ErrorKind::Unsupported,
         "{} with Locations or BackupRemotePartitions is not supported: there are no remote partitions.", element.name);
  }
  command.allow_overwrite = flag("AllowOverwrite", false);
  command.compresses = flag("ApplyCompression", true);
  if (const xml::Element* password = element.child("Password")) command.password = password->text;
  if (const xml::Element* given =
          element.child(command.kind == Kind::Synchronize ? "SynchronizeSecurity" : "Security")) {
    command.security = static_cast<Security>(read_choice(*given, {"CopyAll", "SkipMembership", "IgnoreSecurity"}));
  }
  if (const xml::Element* mode = element.child("ReadWriteMode")) {
    command.read_only = read_choice(*mode, {"ReadWrite", "ReadOnly", "ReadOnlyExclusive"}) > 0;
  }
}

std::string required_text(const json::Value& parent, std::string_view name) {
  const json::Value& member = parent.required(name);
  if (trim(member.string()).empty()) member.reject("'{}' is empty.", name);
  return member.text;
}

void read_options(const json::Value& value, Command& command) {
  if (const json::Value* given = value.find("allowOverwrite")) command.allow_overwrite = given->boolean();
  if (const json::Value* given = value.find("applyCompression")) command.compresses = given->boolean();
  if (const json::Value* given = value.find("password")) command.password = given->string();
  if (const json::Value* given = value.find(command.kind == Kind::Synchronize ? "synchronizeSecurity" : "security")) {
    command.security = static_cast<Security>(given->choice({"copyAll", "skipMembership", "ignoreSecurity"}));
  }
  if (const json::Value* mode = value.find("readWriteMode")) {
    command.read_only = mode->choice({"readWrite", "readOnly", "readOnlyExclusive"}) > 0;
  }
}

}  // namespace

std::string_view Command::name() const { return kNames.at(std::to_underlying(kind)); }

std::optional<Command> read_command(const xml::Element& command) {
  const auto* name = std::ranges::find(kNames, command.name);
  if (name == kNames.end()) return {};
  Command read = command_at(name);
  allow_attributes(command, {});
  switch (read.kind) {
    case Kind::Backup:
      allow_children(command, {"Object", "File", "Password", "AllowOverwrite", "ApplyCompression", "Security",
                               "BackupRemotePartitions", "Locations"});
      read.database_id = read_database_id(command);
      read.place = required_text(command, "File");
      break;
    case Kind::Restore:
      // Every generated script has `DbStorageLocation`. A database's place is always the data folder.
      allow_children(command, {"File", "DatabaseName", "DatabaseID", "Password", "AllowOverwrite", "Security",
                               "ReadWriteMode", "DbStorageLocation", "Locations"});
      read.database_id = command.child_text("DatabaseID");
      read.database_name = command.child_text("DatabaseName");
      read.place = required_text(command, "File");
      break;
    case Kind::Detach:
      allow_children(command, {"Object", "Password"});
      read.database_id = read_database_id(command);
      break;
    case Kind::Attach:
      allow_children(command, {"Folder", "Password", "AllowOverwrite", "ReadWriteMode"});
      read.place = required_text(command, "Folder");
      break;
    case Kind::Synchronize:
      allow_children(command, {"Source", "SynchronizeSecurity", "ApplyCompression", "ReadWriteMode", "Locations",
                               "DbStorageLocation"});
      const xml::Element& source = required_child(command, "Source");
      allow_children(source, {"ConnectionString", "Object"});
      read.database_id = read_database_id(source);
      read.place = required_text(source, "ConnectionString");
      break;
  }
  read_options(command, read);
  return checked(std::move(read));
}

std::optional<Command> read_command(const json::Value& command) {
  const auto* name =
      std::ranges::find_if(kNames, [&](std::string_view one) { return equals_ignoring_case(one, command.name); });
  if (name == kNames.end()) return {};
  Command read = command_at(name);
  switch (read.kind) {
    case Kind::Backup:
      command.allow_only({"database", "file", "password", "allowOverwrite", "applyCompression", "security"});
      read.place = required_text(command, "file");
      break;
    case Kind::Restore:
      command.allow_only(
          {"database", "file", "password", "allowOverwrite", "security", "readWriteMode", "dbStorageLocation"});
      read.place = required_text(command, "file");
      break;
    case Kind::Detach: command.allow_only({"database", "password"}); break;
    case Kind::Attach:
      command.allow_only({"folder", "password", "readWriteMode"});
      read.place = required_text(command, "folder");
      break;
    case Kind::Synchronize:
      command.allow_only({"database", "source", "synchronizeSecurity", "applyCompression", "readWriteMode"});
      read.place = required_text(command, "source");
      break;
  }
  if (command.find("database") != nullptr || (read.kind != Kind::Restore && read.kind != Kind::Attach)) {
    read.database_name = required_text(command, "database");
  }
  read_options(command, read);
  return checked(std::move(read));
}

}  // namespace ck::engine::backup
