#pragma once

// Each command prints its answer, or throws what went wrong.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cli/client.h"

namespace ck::cli {

struct DeployOptions {
  std::string model;
  std::string database;
  std::map<std::string, std::string> sources;  ///< URLs by data source; "" stands for all.
  bool plan = false;
  bool allow_data_loss = false;
};
void deploy(Client& client, const DeployOptions& options);

struct ProcessOptions {
  std::string database;
  std::vector<std::string> objects;
  std::string type = "full";         ///< One of `process_types`.
  std::optional<std::string> query;  ///< Gives the rows that `add` reads for its one object.
  int max_parallel = 0;
  bool affected = false;
  bool allow_repeated_add = false;
  bool plan = false;
};
std::vector<std::string> process_types();
void process(Client& client, const ProcessOptions& options);

struct ExecOptions {
  std::string file;  ///< `-` is the standard input.
  std::optional<std::string> text;
  std::string database;
  bool plan = false;
};
void exec(Client& client, const ExecOptions& options);

/// Of every database if none is named.
void status(Client& client, const std::string& database);

/// Tries the database's logins and queries. Fails if one of them does.
void check_sources(Client& client, const std::string& database);

void sessions(Client& client);
/// The session is given by its SPID or its ID.
void cancel(Client& client, const std::string& session);

struct ServeOptions;
void demo(const ServeOptions& options);

}  // namespace ck::cli
