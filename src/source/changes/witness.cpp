#include "source/changes/witness.h"

#include <xxhash.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "sql/tree.h"

namespace ck::source {
namespace {

struct Witness {
  Stamp stamp = kNoStamp;
  std::vector<File> files;
  std::atomic<std::size_t> unfinished;
};

class AttestedStream final : public Stream {
 public:
  AttestedStream(std::unique_ptr<Stream> stream, std::shared_ptr<Witness> witness)
      : stream_(std::move(stream)), witness_(std::move(witness)), stamp_(witness_->stamp) {}

  bool next(Batch& batch) override { return stream_->next(batch) || finish(); }
  bool next_into(Batch& batch, Fingerprint& fingerprint) override {
    return stream_->next_into(batch, fingerprint) || finish();
  }
  Stamp stamp() override { return stamp_; }

 private:
  bool finish() {
    const auto is_same = [](const File& file) { return file_at(file.path).stamp == file.stamp; };
    const std::shared_ptr<Witness> witness = std::move(witness_);
    if (witness && --witness->unfinished == 0 && !std::ranges::all_of(witness->files, is_same)) stamp_ = kNoStamp;
    return false;
  }

  std::unique_ptr<Stream> stream_;
  std::shared_ptr<Witness> witness_;  ///< Null after the end.
  Stamp stamp_;
};

}  // namespace

Digest& Digest::add(std::string_view text) {
  state_ = XXH3_64bits_withSeed(text.data(), text.size(), state_);
  return *this;
}

Digest& Digest::add(std::uint64_t number) { return add({reinterpret_cast<const char*>(&number), sizeof number}); }

Digest& Digest::add(std::span<const DeclaredColumn> columns) {
  for (const DeclaredColumn& column : columns)
    add(column.name).add(std::to_underlying(column.type)).add(column.expression).add(column.stored_name);
  return add(columns.size());
}

Digest& Digest::add(const Query& query) {
  add(std::to_underlying(query.dialect)).add(query.collation.description()).add(query.distinct ? 1 : 0);
  for (const Table& table : query.tables) add(table.schema).add(table.name).add(table.query).add(table.columns);
  for (const auto& [left, right] : query.joins) add(left.table).add(left.column).add(right.table).add(right.column);
  for (const ColumnRef& column : query.select) add(column.table).add(column.column);
  return add(query.tables.size()).add(query.joins.size());
}

Digest& Digest::add(const sql::Expression& condition) {
  add(std::to_underlying(condition.kind)).add(condition.name).add(sql::to_string(condition.type));
  add(std::to_underlying(condition.value.type())).add(to_text(condition.value));
  for (const sql::Expression& operand : condition.operands) add(operand);
  return add(condition.operands.size());
}

Stamp Evidence::stamp() const {
  Digest all = question;
  for (const auto& [path, stamp] : files) {
    if (!stamp.settled_by(since)) return kNoStamp;
    all.add(path).add(stamp.inode).add(stamp.size).add(stamp.modified).add(stamp.changed);
  }
  return all.stamp();
}

void attest(std::span<std::unique_ptr<Stream>> streams, Evidence evidence) {
  const Stamp stamp = evidence.stamp();
  if (stamp == kNoStamp) return;
  const auto witness = std::make_shared<Witness>(stamp, std::move(evidence.files), streams.size());
  for (auto& stream : streams) stream = std::make_unique<AttestedStream>(std::move(stream), witness);
}

}  // namespace ck::source
