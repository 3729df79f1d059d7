#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "bench/texts.h"
#include "support/duck.h"

namespace ck::bench {

/// Loads the warehouse with ENUM columns, and builds the roll-up tables.
void load_tuned(tools::Duck& duck, const Texts& texts);

/// DuckDB with the same columns, in its two forms.
class Peer {
 public:
  Peer(const Texts& texts, std::string file);

  /// Replaces the file with a fresh load, and returns the milliseconds until that was durable.
  double load(bool with_rollups);
  std::uint64_t file_bytes() const;

  /// The file, as last loaded.
  tools::Duck& plain() { return *plain_; }
  /// In memory, with ENUM columns. It is loaded on first use.
  tools::Duck& tuned();
  /// The query with each text literal in the type of the ENUM column before it. DuckDB would else compare them as text.
  std::string tuned_sql(const std::string& sql) const;

 private:
  const Texts& texts_;
  std::string file_;
  std::unique_ptr<tools::Duck> plain_;
  std::unique_ptr<tools::Duck> tuned_;
};

}  // namespace ck::bench
