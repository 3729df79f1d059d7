#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/value.h"
#include "model/model.h"
#include "source/fingerprint.h"

namespace ck::store {
class Transaction;
class Version;
}  // namespace ck::store

namespace ck::data {

class Dictionaries;
class Dimension;
class Directory;
class Keys;
class Mining;
class Partition;
class Tables;
struct Signature;

enum class State : std::uint8_t { Unprocessed, PartiallyProcessed, Processed };

/// What the last processing of a dimension or partition did.
struct Report {
  DateTime processed_at;
  std::uint64_t rows = 0;  ///< Fact rows, or members of the key attribute.
  std::uint64_t bytes = 0;
  std::uint64_t discarded_rows = 0;
  std::uint64_t unknown_rows = 0;  ///< Sent to the unknown member because of a key error.
  std::uint64_t duplicate_keys = 0;
  std::uint64_t aggregations = 0;
  /// Of exactly the source rows that were read. Absent where that is not known, as after `ProcessAdd` on a dimension.
  std::optional<source::Fingerprint> fingerprint;
  source::Stamp stamp = source::kNoStamp;
};

/// That a cube was processed after its dimensions were last loaded in full. Without it the cube does not answer.
struct Opening {
  DateTime processed_at;
  bool allows_empty = false;  ///< A measure group with no data is empty rather than an error: `ProcessStructure`.
};

/// A model and its processed data at one version. Whoever holds it sees that version whatever is committed later.
/// Immutable, and safe for any number of threads. No file is opened until its data is wanted.
class Snapshot {
 public:
  /// Objects that have not changed since `previous` are shared with it, along with the indexes they have built; under
  /// the same model, the cost follows the size of the change. All snapshots through which one open store is written
  /// must descend from one, since that is how concurrent loads agree on their codes.
  Snapshot(std::shared_ptr<const model::Database> model, std::shared_ptr<const store::Version> version,
           const Snapshot* previous = nullptr);
  ~Snapshot();

  const std::shared_ptr<const model::Database>& model() const { return model_; }
  const star::Schema& schema() const { return model_->schema; }
  const std::shared_ptr<const store::Version>& version() const { return version_; }

  // Each is null while its object is unprocessed. A fact table has keys once its dimensions are processed.
  const std::shared_ptr<const Dimension>& dimension(star::DimensionId id) const { return dimensions_[id]; }
  const std::shared_ptr<const Keys>& keys(star::FactId fact) const { return facts_[fact].keys; }
  /// In the order of `star::Fact::partitions`.
  const std::vector<std::shared_ptr<const Partition>>& partitions(star::FactId fact) const {
    return *facts_[fact].partitions;
  }
  /// Null unless the model is tabular.
  const std::shared_ptr<const Tables>& tables() const { return tables_; }
  /// Null if the model has no mining structures.
  const std::shared_ptr<const Mining>& mining() const { return mining_; }
  std::optional<Opening> opening(const model::Cube& cube) const;

  std::optional<Report> report(star::DimensionId dimension) const;
  std::optional<Report> report(star::FactId fact, std::size_t partition) const;
  State state(star::FactId fact) const;
  /// A cube is unprocessed if it has no opening, if one of its dimensions is unprocessed, or if it has partitions and
  /// none has data.
  State state(const model::Cube& cube) const;

  /// What the model asks of stored data.
  const Signature& signature(star::DimensionId dimension) const;
  const Signature& signature(star::FactId fact) const;
  const Signature& signature(star::FactId fact, std::size_t partition) const;
  /// Whether the object has data that was loaded from another table, query or expression than the model now gives.
  bool is_rebound(star::DimensionId dimension) const;
  bool is_rebound(star::FactId fact, std::size_t partition) const;

 private:
  using Partitions = std::vector<std::shared_ptr<const Partition>>;
  struct FactData {
    std::shared_ptr<const Keys> keys;
    std::shared_ptr<const Partitions> partitions;
  };

  void read_dimensions(const Snapshot* previous);
  void read_partitions(const Snapshot* previous);
  void read_keys(const Snapshot* previous);

  std::shared_ptr<const model::Database> model_;
  std::shared_ptr<const store::Version> version_;
  std::shared_ptr<const Directory> directory_;
  std::shared_ptr<Dictionaries> dictionaries_;
  std::vector<std::shared_ptr<const Dimension>> dimensions_;
  std::vector<FactData> facts_;
  std::shared_ptr<const Tables> tables_;
  std::shared_ptr<const Mining> mining_;
};

void put_opening(const model::Cube& cube, const Opening& opening, store::Transaction& transaction);

/// Erases the data that a changed model no longer describes, and only that. Call it in the transaction that stores the
/// model. Data lives in the entries whose names begin with `data/`; other names are the caller's.
void drop_outdated(const model::Database& model, store::Transaction& transaction);

/// Moves a transaction onto a later version, whose writers changed other objects than it did. A commit needs it, with
/// no other commit in between.
void rebase(store::Transaction& transaction, std::shared_ptr<const store::Version> current);

}  // namespace ck::data
