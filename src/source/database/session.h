#pragma once

#include <memory>
#include <string>
#include <vector>

#include "source/database/address.h"
#include "source/select.h"
#include "source/source.h"

namespace ck::source {

using TextRows = std::vector<std::vector<std::string>>;

/// One connection to a database server. Its calls block, and fail with the driver's words; after a failure it is fit
/// only to be destroyed. Only `change` commits.
class Session {
 public:
  struct Server {
    Target::Kind kind = Target::Kind::Other;
    char quote = '"';
    std::string product;  ///< With its version.
    std::string schema;   ///< As in `Target`.
  };

  virtual ~Session() = default;

  virtual Server server() = 0;
  /// The columns of a `SELECT`, which is not run.
  virtual std::vector<sql::Field> describe(const std::string& select) = 0;
  /// The whole of a small result.
  virtual TextRows rows(const std::string& select) = 0;

  /// Runs a statement of our own making, and commits it. The session has no snapshot.
  virtual void change(const std::string& statement) = 0;

  /// Starts a query. Its first columns, one for each name, are fetched; the names are for messages.
  virtual void start(const std::string& select, const std::vector<std::string>& names) = 0;
  /// Refills the batch. False at the end, when the session is free again.
  virtual bool fetch(Batch& batch) = 0;

  /// Asks the server to stop what it is doing for this session, if anything. Any thread may call it, at any time.
  virtual void interrupt() = 0;
};

// With `snapshot`, all of the session's queries see the database as it was at the first.
std::unique_ptr<Session> open_postgres(const Address& address, bool snapshot);
std::unique_ptr<Session> open_odbc(const Address& address, bool snapshot);
std::unique_ptr<Session> open_trino(const Address& address, bool snapshot);

}  // namespace ck::source
