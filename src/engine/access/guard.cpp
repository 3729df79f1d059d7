#include "engine/access/guard.h"

#include <algorithm>

#include "base/text.h"
#include "engine/access/needs.h"
#include "engine/mining/changes.h"
#include "engine/objects.h"
#include "engine/operations.h"
#include "engine/tabular/tmsl.h"
#include "engine/tasks.h"
#include "engine/traces/commands.h"

namespace ck::engine::access {
namespace {

/// The commands whose needs follow from the objects that they name. Any other is for server administrators.
constexpr std::string_view kScripted[] = {"Alter",
                                          "Backup",
                                          "Batch",
                                          "BeginTransaction",
                                          "ClearCache",
                                          "CommitTransaction",
                                          "Create",
                                          "Delete",
                                          "DesignAggregations",
                                          "Lock",
                                          "MergePartitions",
                                          "NotifyTableChange",
                                          "Process",
                                          "Refresh",
                                          "Rename",
                                          "RollbackTransaction",
                                          "SequencePoint",
                                          "Unlock"};

/// Goes through one request, and fails at the first thing in it that the caller may not do. A database that the caller
/// does not know gets the same error as one that does not exist.
class Inspection {
 public:
  explicit Inspection(const ServerView& server) : server_(server), rights_(server.rights) {}

  bool is_command = false;
  bool only_processes = false;  ///< It works on a database that the caller does not administer.
  bool names_sources = false;   ///< It could make the server read from somewhere new.

  void inspect(const Discover& /*request*/) {}

  void inspect(const Statement& statement) {
    const std::string_view text = trim(statement.text);
    if (text.starts_with('<')) return inspect(Command{parse_request(text)});
    if (const std::optional<Command> change = mining_command(text, server_)) return inspect(*change);
    if (!json::is_json(text)) return;
    const json::Value command = json::parse(statement.text);
    is_operation(command) ? inspect_operation(command.children[0]) : inspect_script(read_script(command, false));
  }

  void inspect(const Command& command) {
    const std::string& name = command.element.name;
    if (name == "Cancel" || command.only_discovers()) return;  // Sessions and rowsets know whose they are.
    if (traces::is_trace_command(command.element)) return rights_.require_server_administrator("Tracing");
    if (!std::ranges::contains(kScripted, name)) rights_.require_server_administrator(format("{:.100}", name));
    inspect_script(read_script(command.element, false));
  }

  void inspect(const Deploy& deployment) {
    is_command = true;
    if (deployment.bim.empty()) {
      return replace(find_id(assl::id_of(deployment.database)), assl::name_of(deployment.database));
    }
    const json::Value database = json::parse(deployment.bim);
    const std::string& name = database.required("name").string();
    replace(server_.find(name).get(), name);
  }

 private:
  const DatabaseState* find_id(std::string_view id) const {
    const auto found = std::ranges::find_if(
        server_.databases, [&](const auto& database) { return equals_ignoring_case(database->model().id, id); });
    return found != server_.databases.end() ? found->get() : nullptr;
  }

  const DatabaseState& holder(const assl::Path& object) const {
    const std::string_view id = object.id(assl::Kind::Database);
    if (const DatabaseState* database = find_id(id)) return *database;
    fail(ErrorKind::NotFound, "There is no database with the ID '{:.200}'.", id);
  }

  const DatabaseState& holder(const tmsl::Path& object) const {
    if (const auto database = server_.find(object.database)) return *database;
    refuse_database_name(object.database, server_.databases, {});
  }

  void administer(const DatabaseState& database, std::string_view what) const {
    rights_.require(Need::Administer, database, what);
  }

  void edit(const DatabaseState& database) {
    administer(database, "Changing a definition");
    names_sources = true;
  }

  /// The names of databases are the server's: a new one could clash with one that the caller may not know of.
  void replace(const DatabaseState* database, std::string_view name) {
    if (database == nullptr) return rights_.require_server_administrator("Creating a database");
    edit(*database);
    if (!Collation().equal(name, database->model().label.name)) {
      rights_.require_server_administrator("Renaming a database");
    }
  }

  void inspect_operation(const json::Value& operation) {
    const Need need = need_of_operation(operation.name).value_or(Need::ServerAdministrator);
    if (need == Need::Login) return;
    if (need == Need::ServerAdministrator) return rights_.require_server_administrator(operation.name);
    const json::Value* name = operation.find("database");
    if (name == nullptr) return;  // Its view has only the databases that meet its need.
    is_command = true;
    const auto database = server_.named(name->string());
    rights_.require(need, *database, operation.name);
    only_processes = !rights_.has(Need::Administer, *database);
    names_sources = need == Need::Administer;
    for (const json::Value& member : operation.members()) {
      if (is_processing_argument(member.name)) continue;
      administer(*database, format("The member \"{:.100}\" of {}", member.name, operation.name));
      names_sources = true;
    }
  }

  void inspect_script(const Script& script) {
    is_command = true;
    for (const Task& task : script.tasks) std::visit([this](const auto& action) { check(action); }, task.action);
  }

  template <typename Unlisted>
  void check(const Unlisted& /*action*/) {
    rights_.require_server_administrator("This command");
  }

  // These concern only the session's own transaction.
  void check(const Control& /*action*/) {}
  void check(const Unlock& /*action*/) {}

  void check(const Lock& lock) { administer(holder(lock.database), "Lock"); }
  void check(const ClearCache& command) { administer(holder(command.object), "ClearCache"); }
  void check(const NotifyTableChange& command) {
    rights_.require(Need::Process, holder(command.object), "NotifyTableChange");
  }
  void check(const design::Command& command) { administer(holder(command.object), "DesignAggregations"); }
  void check(const Merge& merge) { administer(holder(merge.target), "Merging partitions"); }
  void check(const TmslMerge& merge) { administer(holder(merge.target.path), "Merging partitions"); }

  void check(const backup::Command& command) {
    if (command.kind != backup::Command::Kind::Backup) return rights_.require_server_administrator(command.name());
    administer(command.database_id.empty() ? *server_.named(command.database_name)
                                           : holder(database_path(command.database_id)),
               "Backup");
  }

  void check(const assl::Edit& action) {
    if (action.target.kind() != assl::Kind::Database) return edit(holder(action.target));
    if (action.action == assl::Edit::Action::Delete) return rights_.require_server_administrator("Deleting a database");
    replace(find_id(action.target.id(assl::Kind::Database)), assl::name_of(*action.definition));
  }

  void check(const TmslEdit& action) {
    const tmsl::Edit& change = action.edit;
    if (change.target.type() != tmsl::Type::Database) return edit(holder(change.target));
    if (change.action == tmsl::Edit::Action::Delete) return rights_.require_server_administrator("Deleting a database");
    const std::string_view name = change.definition->name();
    replace(server_.find(change.target.database).get(), name.empty() ? change.target.database : name);
  }

  void check(const Parallel& parallel) {
    for (const Process& command : parallel.commands) {
      const DatabaseState& database = holder(command.object);
      names_sources |= command.bindings || command.feed;
      if (rights_.has(Need::Administer, database)) continue;
      only_processes = true;
      if (!rights_.may_process(database, command.object)) {
        fail(ErrorKind::Denied, "Processing the {} needs the permission Process on it, which the user '{}' lacks.",
             assl::describe(command.object), rights_.user());
      }
      if (command.bindings) administer(database, "An out-of-line binding, data source or view");
      if (command.feed) administer(database, "INSERT INTO with a source query");
      if (command.errors && !command.errors->log_file.empty()) administer(database, "KeyErrorLogFile");
      if (command.affected_objects && command.object.kind() == assl::Kind::Dimension) {
        rights_.require(Need::Process, database, "ProcessAffectedObjects with a dimension");
      }
      // Found later, the mistake would be censored.
      const Definition& definition = *database.definition();
      if (!definition.tree && !definition.objects->find(command.object)) assl::find(definition.assl, command.object);
    }
  }

  void check(const TomCommands& commands) {
    const DatabaseState& database = holder(commands.database);
    if (commands.kind == TomCommands::Kind::Edits) return edit(database);
    if (commands.kind == TomCommands::Kind::Merge) return administer(database, "Merging partitions");
    rights_.require(Need::Process, database, "refresh");
    only_processes |= !rights_.has(Need::Administer, database);
    if (commands.elements.front()->items("Bindings").empty()) return;
    administer(database, "A refresh with overrides");
    names_sources = true;
  }

  void check(const Refreshes& refreshes) {
    const DatabaseState& database = holder(refreshes.first_object().path);
    rights_.require(Need::Process, database, "refresh");
    const bool administers = rights_.has(Need::Administer, database);
    only_processes |= !administers;
    for (const Refresh& refresh : refreshes.commands) {
      if (refresh.overrides != nullptr) administer(database, "A refresh with overrides");
      names_sources |= refresh.overrides != nullptr;
      if (administers || !database.definition()->tree) continue;
      for (const Reference& object : refresh.objects) {
        at_place(object.position, [&] { tmsl::resolve(object.path, *database.definition()->tree); });
      }
    }
  }

  const ServerView& server_;
  const Rights& rights_;
};

/// The cause, as far as it follows from the kind alone.
std::string_view cause_of(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::NotFound: return "An object was not found";
    case ErrorKind::Unprocessed: return "An object that is needed is not processed";
    case ErrorKind::Connection: return "A data source cannot be reached, or refused the login";
    case ErrorKind::Source: return "A data source failed, or sent a value that does not convert";
    case ErrorKind::Key: return "The source has key errors";
    case ErrorKind::Duplicate: return "A column that must be unique has a repeated or blank value";
    case ErrorKind::Slice: return "A row is outside its partition's slice";
    case ErrorKind::Conflict: return "The command conflicts with stored data or with another transaction";
    case ErrorKind::Refused: return "The refresh would lose data, or failed one of the database's checks";
    case ErrorKind::Limit: return "A limit was passed";
    default: return "The command failed";
  }
}

bool is_plan(const Rowset& rowset) {
  return !rowset.columns.empty() && rowset.columns[0].name == "Object" && rowset.columns[0].type == Rowset::Type::Xml;
}

}  // namespace

void Guard::admit(const Request& request, const ServerView& server, SessionWork* session) {
  Inspection inspection(server);
  std::visit([&](const auto& body) { inspection.inspect(body); }, request.body);
  is_query_ = !inspection.is_command;
  if (is_query_) return;
  // Both outlast the request, as a transaction does: its commit, or the cause of its failure, comes with a later one.
  if (inspection.names_sources) session->marks.delegated = true;
  if (inspection.only_processes) session->marks.censored = true;
  rights_ = server.rights;
  databases_ = server.databases;
  censors_ = session->marks.censored.load();
}

bool Guard::lets_pass(const Event& event) const {
  if (is_query_) return event.kind != Event::Kind::SourceQuery;
  return !censors_ || event.kind == Event::Kind::StepBegin || event.kind == Event::Kind::StepEnd;
}

void Guard::censor(Response& response) const {
  if (!censors_) return;
  constexpr std::string_view kWhy = "may quote data, so only an administrator of the database sees";
  const auto is_hidden = [&](const Rowset::Row& step) {
    const assl::Path object = assl::read_path(xml::parse(step[0].text()));
    return std::ranges::none_of(databases_, [&](const auto& database) {
      return equals_ignoring_case(database->model().id, object.id(assl::Kind::Database)) &&
             rights_.may_process(*database, object);
    });
  };
  for (Result& result : response.results) {
    if (const std::size_t count = result.warnings.size(); count > 0) {
      result.warnings = {{format("Warnings: {}. They {} them, in `cubekiln history`.", count, kWhy)}};
    }
    if (result.error && result.error->kind() != ErrorKind::Cancelled) {
      const ErrorKind kind = result.error->kind();
      result.error.emplace(kind, format("{}. The message {} it, in `cubekiln history`.", cause_of(kind), kWhy));
    }
    if (!result.rowset) continue;
    if (is_plan(*result.rowset)) std::erase_if(result.rowset->rows, is_hidden);
    // That of a refresh may give a watermark, or what a polling query answered.
    if (std::ranges::contains(result.rowset->columns, "REASON", &Rowset::Column::name)) {
      for (Rowset::Row& row : result.rowset->rows) row[result.rowset->column("REASON")] = "";
    }
  }
}

}  // namespace ck::engine::access
