#pragma once

// Adds up source rows as a load would store them, and stores nothing.

#include <memory>
#include <span>
#include <vector>

#include "refresh/totals/quantity.h"
#include "refresh/totals/total.h"
#include "source/source.h"

namespace ck::refresh {

struct Recount {
  explicit Recount(std::span<const Quantity> quantities);
  void add(const Recount& other);

  std::uint64_t rows = 0;  ///< Those that would be stored.
  std::uint64_t discarded_rows = 0;
  std::vector<Total> totals;  ///< By quantity.
};

/// For the rows that `Sources::open` gives for one table. Safe for any number of threads.
class Recounter {
 public:
  virtual ~Recounter() = default;
  /// With `discards`, rows whose keys are errors in the dimensions as they are now are left out.
  virtual void add(const source::Batch& batch, bool discards, Recount& recount) const = 0;
};

/// Some partition of the table is processed, and no quantity is a distinct count. All arguments outlive the result.
std::unique_ptr<Recounter> make_recounter(const Subject& subject, const Table& table,
                                          std::span<const Quantity> quantities);

/// The names of the columns of those rows.
std::vector<std::string> source_column_names(const model::Database& model, const Table& table);

}  // namespace ck::refresh
