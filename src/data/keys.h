#pragma once

// A fact row does not hold members. It holds codes into dictionaries of keys that all partitions of its table share
// and that only grow. A link maps each code to a member, so a dimension can change without any fact being rewritten.

#include <memory>
#include <vector>

#include "base/column.h"
#include "base/memo.h"
#include "data/dimension.h"
#include "data/entries.h"
#include "data/layout.h"
#include "data/runs.h"
#include "store/stored_column.h"
#include "store/version.h"

namespace ck::data {

struct Dictionary;

/// For each link that starts at a key column, in the order of `Layout::links_of`: each code's member of the link's
/// granularity attribute.
using Links = std::vector<std::vector<MemberId>>;

/// The dictionary and links of one key column, as one version has them. Immutable, and safe for any number of threads.
class KeyColumn {
 public:
  struct Target {
    std::shared_ptr<const Dimension> dimension;
    star::AttributeId granularity;
    bool operator==(const Target&) const = default;
  };

  /// `entry` is null while no code was stored.
  KeyColumn(std::shared_ptr<const store::Entry> entry, Signature signature, std::vector<Target> targets,
            std::shared_ptr<Dictionary> dictionary);

  const std::shared_ptr<const store::Entry>& entry() const { return entry_; }
  const std::vector<Target>& targets() const { return targets_; }
  /// Where loads take their codes from.
  Dictionary& dictionary() const { return *dictionary_; }

  std::uint32_t code_count() const { return code_count_; }
  /// Each code's member of an attribute that the target's granularity determines.
  const Runs& runs(std::size_t target, star::AttributeId attribute) const;
  /// By item, then by code. Empty if there are no codes.
  std::vector<Column> read_keys() const;
  Links read_links() const;

  /// The entry for more codes, of which this column's are the beginning. As a rule, only the new ones are written.
  store::Entry extended(std::span<const Column> keys, const Links& links, store::Transaction& transaction) const;
  /// The entry for the same codes with other links.
  store::Entry relinked(const Links& links, store::Transaction& transaction) const;
  /// The entry with which the codes start afresh.
  store::Entry emptied() const;

  /// Codes mean the same in entries of one lineage.
  struct Head {
    std::uint64_t lineage = 0;
    std::uint32_t code_count = 0;
  };
  static Head head_of(const store::Entry& entry);

 private:
  struct KeyChunk {
    std::shared_ptr<const store::File> file;
    std::string record;  ///< A stored column for each item.
  };
  struct LinkChunk {
    std::shared_ptr<const store::File> file;
    std::size_t block = 0;  ///< Of the first link. The others follow it.
  };

  store::Entry to_entry(Head head, std::span<const KeyChunk> keys, std::span<const LinkChunk> links) const;

  std::shared_ptr<const store::Entry> entry_;
  Signature signature_;
  std::vector<Target> targets_;
  std::shared_ptr<Dictionary> dictionary_;
  std::uint32_t code_count_ = 0;
  std::vector<KeyChunk> key_chunks_;
  std::vector<LinkChunk> link_chunks_;
  Memo<std::pair<std::size_t, star::AttributeId>, Runs> runs_;
};

/// The key columns of one fact table.
class Keys {
 public:
  Keys(std::shared_ptr<const Layout> layout, std::vector<std::shared_ptr<const KeyColumn>> columns)
      : layout_(std::move(layout)), columns_(std::move(columns)) {}

  const Layout& layout() const { return *layout_; }
  const std::vector<std::shared_ptr<const KeyColumn>>& columns() const { return columns_; }
  std::uint32_t code_count(std::size_t column) const { return columns_[column]->code_count(); }
  /// Each code's member of an attribute that the link's granularity determines.
  const Runs& runs(std::size_t link, star::AttributeId attribute) const;

 private:
  std::shared_ptr<const Layout> layout_;
  std::vector<std::shared_ptr<const KeyColumn>> columns_;
};

}  // namespace ck::data
