#pragma once

// The commands that copy or move a whole database, as read from XML or TMSL.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace ck::xml {
struct Element;
}
namespace ck::json {
struct Value;
}

namespace ck::engine::backup {

/// What travels of a database's roles.
enum class Security : std::uint8_t { CopyAll, SkipMembership, IgnoreSecurity };

struct Command {
  enum class Kind : std::uint8_t { Backup, Restore, Detach, Attach, Synchronize };

  Kind kind = Kind::Backup;
  // XML gives the ID and TMSL the name. A restore may have both or neither, and an attach has neither.
  std::string database_id;
  std::string database_name;
  std::string place;     ///< The file, the folder, or the connection string of the source server.
  std::string password;  ///< Of the file. Empty for none.
  bool allow_overwrite = false;
  bool compresses = true;
  Security security = Security::SkipMembership;
  std::optional<bool> read_only;

  /// As XML spells it.
  std::string_view name() const;
};

// Nothing if it is another command.
std::optional<Command> read_command(const xml::Element& command);
std::optional<Command> read_command(const json::Value& command);

}  // namespace ck::engine::backup
