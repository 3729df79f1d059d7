// `cubekiln backup`, `restore`, `detach`, `attach` and `synchronize`

#include <cstdlib>
#include <memory>

#include "base/text.h"
#include "cli/arguments.h"
#include "cli/terminal.h"

namespace ck::cli {
namespace {

constexpr const char* kPasswordVariable = "CUBEKILN_BACKUP_PASSWORD";

struct Options {
  std::string database;
  std::string place;
  std::string security;
  bool encrypts = false;
  bool overwrites = false;
  bool read_only = false;
  bool plan = false;
};

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// The arguments of a TMSL command.
class Members {
 public:
  Members& text(const char* name, const std::string& value) {
    if (!value.empty()) value_.add(name, json::string(value));
    return *this;
  }
  Members& flag(const char* name, bool value) { return text(name, value ? "true" : ""); }
  Members& mode(const Options& options) { return text("readWriteMode", options.read_only ? "readOnly" : ""); }

  Members& password(const Options& options, const char* option) {
    if (!options.encrypts) return *this;
    if (variable(kPasswordVariable).empty())
      wrong_usage(option, ck::format("set {} to the password", kPasswordVariable));
    return text("password", variable(kPasswordVariable));
  }

  /// Returns how long it took.
  std::string send(Client& client, const char* name, bool is_plan = false) const {
    const Stopwatch stopwatch;
    json::Value command = json::object();
    command.add(name, value_);
    engine::Request request{.body = engine::Statement{json::write(command, false)}};
    if (is_plan) request.properties.set("ImpactAnalysis", "true");
    client.send(request).checked();
    return stopwatch.elapsed();
  }

 private:
  json::Value value_ = json::object();
};

void back_up(Client& client, const Options& options) {
  Members members;
  members.text("database", options.database).text("file", options.place).flag("allowOverwrite", options.overwrites);
  const std::string took = members.password(options, "--encrypt").send(client, "backup");
  client.report(ck::format("Backed up database '{}' to '{}' in the data folder's backups/, in {}.", options.database,
                           options.place, took));
}

void restore(Client& client, const Options& options) {
  Members members;
  members.text("database", options.database).text("file", options.place).flag("allowOverwrite", options.overwrites);
  members.text("security", options.security).mode(options).password(options, "--decrypt");
  const std::string took = members.send(client, "restore", options.plan);
  client.report(options.plan ? ck::format("'{}' is sound, and can be restored. Nothing was changed.", options.place)
                             : ck::format("Restored '{}' in {}.", options.place, took));
}

void detach(Client& client, const Options& options) {
  Members().text("database", options.database).send(client, "detach");
  client.report(ck::format("Detached database '{}'. Its files are in the data folder's detached/.", options.database));
}

void attach(Client& client, const Options& options) {
  Members().text("folder", options.place).mode(options).send(client, "attach");
  client.report(ck::format("Attached '{}'{}.", options.place, options.read_only ? ", read-only" : ""));
}

void synchronize(Client& client, const Options& options) {
  const std::string user = variable("CUBEKILN_SOURCE_USER"), password = variable("CUBEKILN_SOURCE_PASSWORD");
  if (password.empty()) {
    wrong_usage("SOURCE", "set CUBEKILN_SOURCE_USER and CUBEKILN_SOURCE_PASSWORD, or only the latter to a token");
  }
  const auto quoted = [](const std::string& text) { return quote(text, '"', '"'); };
  Members members;
  members.text("database", options.database).text("synchronizeSecurity", options.security).mode(options);
  members.text("source", ck::format("Data Source={};User ID={};Password={}", quoted(options.place), quoted(user),
                                    quoted(password)));
  client.report(ck::format("Synchronized database '{}' in {}.", options.database, members.send(client, "synchronize")));
}

}  // namespace

void add_backup_commands(const Command& program) {
  const auto options = std::make_shared<Options>();
  const auto add = [&](const char* name, const char* description, void (*action)(Client&, const Options&)) {
    return program.command(name, description, [options, action](Client& client) { action(client, *options); });
  };
  const auto add_mode = [&](const Command& command) {
    command.add("--read-only", "Refuse all changes to the database afterwards", options->read_only);
  };
  const auto add_security = [&](const Command& command) {
    command.add("--security", "What to take of the roles; skipMembership by default", options->security)
        .one_of({"copyAll", "skipMembership", "ignoreSecurity"});
  };

  const Command backup = add("backup", "Write a database to one file, while it stays in use", back_up);
  backup.add_database(options->database);
  backup.add("FILE", "A name in the data folder's backups/", options->place).required();
  backup.add("--overwrite", "Replace a file of that name", options->overwrites);
  backup.add("--encrypt", "With the password in CUBEKILN_BACKUP_PASSWORD; only then are source passwords included",
             options->encrypts);

  const Command restoring = add("restore", "Verify a backup, and make a database of it", restore);
  restoring.add("FILE", "A name in the data folder's backups/", options->place).required();
  restoring.add("--database", "Restore it under this name", options->database).shown_as("NAME");
  restoring.add("--overwrite", "Replace a database of that name; a rollback undoes it", options->overwrites);
  restoring.add("--decrypt", "With the password in CUBEKILN_BACKUP_PASSWORD", options->encrypts);
  restoring.add("--plan", "Verify the whole file, and change nothing", options->plan);
  add_security(restoring);
  add_mode(restoring);

  add("detach", "Take a database off the server, and keep its files", detach).add_database(options->database);
  const Command attaching = add("attach", "Put a detached database on the server", attach);
  attaching.add("FOLDER", "A name in the data folder's detached/, or the database's ID", options->place).required();
  add_mode(attaching);

  const Command replica =
      add("synchronize", "Copy a database from another server, fetching only what is missing", synchronize);
  replica.add_database(options->database);
  replica.add("SOURCE", "That server's URL. Its host must be allowed with --allow-host", options->place).required();
  add_security(replica);
  add_mode(replica);
}

}  // namespace ck::cli
