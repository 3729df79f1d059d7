#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/value.h"
#include "base/xml.h"

namespace ck::engine {

/// The namespace of commands and definitions.
inline constexpr std::string_view kCommandSpace = "http://schemas.microsoft.com/analysisservices/2003/engine";

/// Asks for a schema rowset.
struct Discover {
  std::string type;  ///< `MDSCHEMA_CUBES`
  /// Any of the values may match. An empty element arrives as one empty text.
  std::map<std::string, std::vector<std::string>, std::less<>> restrictions;
};

/// MDX, DAX, a DMV query, a TMSL command, or nothing but white space.
struct Statement {
  std::string text;
  std::map<std::string, Value, std::less<>> parameters;

  /// Whether it is TMSL or XML, as opposed to a query.
  bool is_command() const;
};

/// `Create`, `Process`, `Batch` and the like.
struct Command {
  xml::Element element;

  /// Whether it is a `Batch` of `Discover` elements, which changes nothing. TOM reads a model with one.
  bool only_discovers() const;
};

/// Creates or replaces a whole database, and says where its data comes from.
struct Deploy {
  xml::Element database;  ///< A multidimensional database, or a tabular one of level 1050 to 1103.
  /// URLs by data source ID or name, or by a server that M text names; the key "" stands for all the others. Paths must
  /// be absolute. They are added to those of earlier deployments. A local caller thereby also lets this database read
  /// the folders that they name.
  std::map<std::string, std::string> sources;
  bool allow_data_loss = false;  ///< Otherwise a deployment that would drop data or partitions is refused.
  std::string bim;               ///< In place of `database`, the JSON of a tabular one, as a `.bim` file holds it.
};

/// XMLA's `PropertyList`. Names ignore case. Those that the engine acts on:
///   AllowRepeatedAdd  `true` lets `ProcessAdd` or an `add` refresh repeat an earlier load exactly
///   Catalog           the database's name; without it, queries use the first database
///   CustomData        what `CUSTOMDATA()` answers
///   EffectiveUserName the user whom an administrator acts as
///   Format            `Tabular` flattens an MDX query's answer into a rowset
///   ImpactAnalysis    `true` or `1` answers a command or deployment with a rowset of its steps, and changes nothing
///   ReturnAffectedObjects  `1` answers TOM's commands with the rows that they changed
///   Roles             the only roles that count, with commas between them
///   Timeout           seconds
class Properties {
 public:
  using Items = std::vector<std::pair<std::string, std::string>>;

  /// "" if it is not set.
  std::string_view get(std::string_view name) const;
  void set(std::string_view name, std::string_view value);
  const Items& items() const { return items_; }

 private:
  Items items_;
};

struct Request {
  enum class Session : std::uint8_t { None, Begin, Use, End };

  std::variant<Statement, Discover, Command, Deploy> body;
  Properties properties;
  Session session = Session::None;
  std::string session_id;  ///< For `Use` and `End`.
};

/// Reads a boolean attribute, element or property: `true`, `false`, `1` or `0`. Empty text gives `otherwise`.
bool read_flag(std::string_view text, std::string_view name, bool otherwise = false);
/// Likewise for an integer.
std::int64_t read_number(std::string_view text, std::string_view name, std::int64_t otherwise = 0);

/// The children of `Properties/PropertyList` or `Restrictions/RestrictionList`.
const std::vector<xml::Element>& list_items(const xml::Element& method, std::string_view outer, std::string_view list);
/// Without its properties.
Discover read_discover(const xml::Element& method);

/// As `xml::parse`. An error also says how to mend the slips that are common in hand-written commands.
xml::Element parse_request(std::string_view text);

/// What the server passes for, with tools that know only servers of one kind.
enum class ServerMode : std::uint8_t { Both, Multidimensional, Tabular };

/// Who sent a request.
struct Caller {
  std::string user;
  bool local = false;  ///< Has the data folder's own rights: runs in this process, or came through its socket.
  ServerMode mode = ServerMode::Both;  ///< By the address that it used.
  std::string host;                    ///< Its IP address, if it came over the network.
  /// For what the server does on a database's orders, such as its schedules: that database's ID. The caller is then its
  /// administrator and nothing else, and `user` is only a label.
  std::string steward_of;
  std::string token;  ///< The name of the one that it logged in with, if any.
};

}  // namespace ck::engine
