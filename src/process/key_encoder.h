#pragma once

#include "data/dictionary.h"
#include "process/key_errors.h"
#include "process/linker.h"

namespace ck::process {

/// What key errors have made of a row, from best to worst.
enum class Fate : std::uint8_t { Kept, Unknown, Discarded };

/// Turns the keys of one key column into codes, and grows the column's dictionary and links by the keys that are new.
/// Safe for any number of threads; only keys that no member had take a lock.
class KeyEncoder {
 public:
  KeyEncoder(const data::Snapshot& snapshot, star::FactId fact, std::size_t column);

  /// `items` are those that the keys were read from. `fates` stays empty while all rows are kept.
  void encode(const star::Schema& schema, std::span<const star::Item> items, std::span<const ColumnView> keys,
              std::uint32_t* codes, KeyErrors& errors, std::vector<Fate>& fates) const;
  /// Stores the codes that the snapshot lacks, once all rows are encoded.
  void put(store::Transaction& transaction) const;

 private:
  void fill() const;
  void give_codes_to_members() const;
  void add_missing(std::span<const ColumnView> keys, std::uint32_t* codes) const;
  std::string describe_code(const star::Schema& schema, Fault fault, std::size_t reach, std::uint32_t code,
                            std::span<const star::Item> items, std::span<const ColumnView> keys, std::size_t row) const;

  std::string entry_name_;
  const std::vector<star::Item>& items_;
  const data::KeyColumn& column_;
  data::Dictionary& dictionary_;
  Linker linker_;
};

}  // namespace ck::process
