#pragma once

#include "engine/catalog.h"
#include "engine/request.h"
#include "engine/response.h"
#include "engine/session_work.h"
#include "engine/warnings.h"
#include "model/tabular/json.h"

namespace ck::engine {

struct CommandContext {
  Catalog& catalog;
  SessionWork& session;
  const Job& job;
  Warnings& warnings;          ///< Where the job's warnings collect.
  bool session_lasts = false;  ///< Beyond this request.
  bool dry_run = false;
  bool allow_repeated_add = false;
  jobs::Jobs* jobs = nullptr;
  bool is_local = false;  ///< As in `Caller`.
  bool is_server_administrator = false;
};

// These throw if the command cannot start. Later errors are in the response, and have rolled their transaction back.
Response run_command(const xml::Element& command, const CommandContext& context);
Response run_command(const json::Value& command, const CommandContext& context);
Response run_deployment(const Deploy& deployment, const Caller& caller, const CommandContext& context);

}  // namespace ck::engine
