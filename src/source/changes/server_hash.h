#pragma once

// A database server can fingerprint rows without sending them. A load computes the same function on its own side, so
// it asks nothing more of the server, and its fingerprint is of exactly the rows that arrived.

#include <span>
#include <string>

#include "source/select.h"

namespace ck::source {

/// One hash function for rows, in a server's SQL and in our code. Stored fingerprints depend on it.
class ServerHash {
 public:
  /// Null if there is none for such a server.
  static const ServerHash* of(Target::Kind kind);
  virtual ~ServerHash() = default;

  /// A statement for the fingerprint of the rows of another, whose columns have these types. Its one row is for
  /// `fingerprint_in`. Empty if the server might spell a value otherwise than it sends it.
  std::string probe(const Select& rows, std::span<const sql::Field> fields, std::string_view more_items = "") const;
  static Fingerprint fingerprint_in(std::span<const std::string> row);
  Fingerprint fingerprint(const Batch& batch) const;

  /// A probe of constants, and its right answer. A server that gives another has a version, an encoding or a byte order
  /// in which the two sides differ.
  struct Trial {
    std::string probe;
    Fingerprint expected;
  };
  Trial trial() const;

 protected:
  struct Sample {
    std::string sql;
    sql::Type type;
    Value value;
  };

 private:
  /// The sum of the hashes of all rows, whose columns are named by `column_alias`. It may be empty, as for `probe`.
  virtual std::string sum_sql(std::span<const sql::Field> fields) const = 0;
  virtual std::string_view count_sql() const = 0;
  virtual std::uint64_t sum(const Batch& batch) const = 0;
  virtual std::vector<Sample> samples() const = 0;
};

const ServerHash& postgres_hash();
const ServerHash& sql_server_hash();
const ServerHash& trino_hash();

}  // namespace ck::source
