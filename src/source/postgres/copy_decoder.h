#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "source/source.h"
#include "sql/type.h"

namespace ck::source {

/// The kind of a PostgreSQL type, by its OID.
sql::Type postgres_type(std::uint32_t oid);

/// Turns the messages of `COPY ... TO STDOUT (FORMAT binary)` into columns.
class CopyDecoder {
 public:
  struct Field {
    std::string name;
    std::uint32_t oid = 0;
  };

  /// The first fields of each row. Fails on a type that the query should have cast.
  explicit CopyDecoder(std::vector<Field> fields);

  /// Empties the batch, and gives its columns their types.
  void reset(Batch& batch) const;
  /// Each message is one row. The first also holds the header, and the last is a mark of the end.
  void decode(std::string_view message, Batch& batch);

 private:
  std::vector<Field> fields_;
  bool past_header_ = false;
};

}  // namespace ck::source
