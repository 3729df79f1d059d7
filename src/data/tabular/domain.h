#pragma once

#include <memory>
#include <shared_mutex>
#include <span>
#include <string>
#include <vector>

#include "base/memo.h"
#include "data/key_index.h"
#include "model/tabular/model.h"
#include "store/version.h"

namespace ck::store {
class FileWriter;
class Transaction;
}  // namespace ck::store

namespace ck::data {

using tabular::Member;

/// An empty column of the type in which a model's column is held. Binary columns are blank text.
Column empty_column(const tabular::Column& column);

/// The values of a column by member, the blank first. It grows by chunks, which later domains share along with their
/// indexes, so an append pays only for its new values. Immutable, and safe for any number of threads.
class Domain {
 public:
  /// The blank, then these values, which are distinct and not null.
  static std::shared_ptr<const Domain> of(const ColumnView& values, const Collation& collation);
  /// `previous` may be null.
  static std::shared_ptr<const Domain> read(const store::Entry& entry, const Collation& collation,
                                            const Domain* previous);

  std::uint32_t size() const { return size_; }
  const Collation& collation() const { return collation_; }
  ColumnView values() const;
  Column values_of(std::span<const Member> members) const;
  /// Writes each value's member or `kNoMember`, and tells whether all were found.
  bool find(const ColumnView& values, Member* members) const;
  /// For each member, its place in the order of the values.
  std::span<const std::uint32_t> ranks() const;
  std::uint64_t bytes() const;

 private:
  friend class DomainBuilder;
  friend class DomainWriter;
  struct Chunk;
  using Chunks = std::vector<std::shared_ptr<const Chunk>>;
  static std::shared_ptr<const Domain> make(Chunks chunks, const Collation& collation);
  Column joined(std::size_t first_chunk) const;

  Chunks chunks_;
  Collation collation_;
  std::uint32_t size_ = 0;
  Memo<int, Column> joined_;
  Memo<int, std::vector<std::uint32_t>> ranks_;
};

/// Turns values into members, and adds those that a domain lacks. Safe for any number of threads.
class DomainBuilder {
 public:
  explicit DomainBuilder(std::shared_ptr<const Domain> base);

  void encode(const ColumnView& values, Member* members);
  /// The base itself if nothing was added. The builder is spent.
  std::shared_ptr<const Domain> finish();

 private:
  std::shared_ptr<const Domain> base_;
  std::shared_mutex mutex_;
  KeyIndex index_;
  Column added_;
  bool are_mostly_new_ = false;  ///< The values of the last batch that had any.
};

/// Stores what is new in several domains, in one file.
class DomainWriter {
 public:
  explicit DomainWriter(store::Transaction& transaction);
  ~DomainWriter();

  void add(const std::string& entry_name, const Domain& domain);
  void finish();

 private:
  struct Pending;
  store::Transaction& transaction_;
  std::unique_ptr<store::FileWriter> file_;
  std::vector<Pending> pending_;
};

}  // namespace ck::data
