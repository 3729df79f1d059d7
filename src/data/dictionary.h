#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "data/key_index.h"
#include "data/keys.h"

namespace ck::data {

/// The codes of one key column as they are handed out. Every transaction that loads the column draws from the same
/// dictionary and stores a beginning of it. So concurrent loads agree on their codes, of two stored dictionaries the
/// longer serves both, and an append does not pay for indexing the keys again. A code that a failed load drew is stored
/// by the next one, and does no harm.
struct Dictionary {
  const std::uint64_t lineage;

  std::mutex mutex;
  /// The codes that there were at first use. It is read without the lock, as are its flaws.
  std::optional<KeyIndex> known;
  std::optional<KeyIndex> added;  ///< The later ones.
  std::vector<Column> keys;       ///< By item, then by code.
  Links links;
  /// By code: 0, or one more than the place of the link that finds no member.
  std::vector<std::uint16_t> known_flaws;
  std::vector<std::uint16_t> added_flaws;
  bool has_known_flaws = false;
  bool changing = false;  ///< Stays set if a change fails half-way.
};

/// A number that no stored key column has. It is never 0.
std::uint64_t new_lineage();

/// The dictionaries that the snapshots of one store hold. Safe for any number of threads.
class Dictionaries {
 public:
  /// All that a dictionary's codes and links depend on.
  struct Basis {
    std::uint64_t structure = 0;
    std::vector<const store::Entry*> dimensions;
    bool operator==(const Basis&) const = default;
  };

  /// `stored` is the column's entry, or null. Whoever holds the result also holds the entries of the basis.
  std::shared_ptr<Dictionary> find(const std::string& name, const store::Entry* stored, const Basis& basis);

 private:
  struct Known {
    Basis basis;
    bool began_empty = false;
    std::weak_ptr<Dictionary> dictionary;
  };

  std::mutex mutex_;
  std::map<std::string, std::vector<Known>> known_;
};

}  // namespace ck::data
