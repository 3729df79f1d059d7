#include "data/keys.h"

#include <algorithm>
#include <numeric>

#include "data/dictionary.h"
#include "store/file.h"
#include "store/store.h"

namespace ck::data {
namespace {

/// Beyond this many chunks, the next load writes them as one.
constexpr std::size_t kMaxChunks = 32;

void write_from(const Column& column, std::uint32_t first, store::FileWriter& file, store::RecordWriter& record) {
  if (first == 0) return store::StoredColumn::write(column.view(), file, record);
  std::vector<std::uint32_t> rows(column.size() - first);
  std::iota(rows.begin(), rows.end(), first);
  store::StoredColumn::write(gather(column.view(), rows).view(), file, record);
}

/// Returns the first link's block.
std::size_t write_from(const Links& links, std::uint32_t first, store::FileWriter& file) {
  std::size_t next_block = links.size();
  for (const auto& link : links) next_block = file.add(std::span(link).subspan(first)) + 1;
  return next_block - links.size();
}

KeyColumn::Head read_head(store::RecordReader& record) {
  read_signature(record);
  return {record.number(), static_cast<std::uint32_t>(record.number())};
}

}  // namespace

KeyColumn::KeyColumn(std::shared_ptr<const store::Entry> entry, Signature signature, std::vector<Target> targets,
                     std::shared_ptr<Dictionary> dictionary)
    : entry_(std::move(entry)),
      signature_(signature),
      targets_(std::move(targets)),
      dictionary_(std::move(dictionary)) {
  if (!entry_) return;
  store::RecordReader record(entry_->bytes);
  code_count_ = read_head(record).code_count;
  for (auto count = record.number(); count > 0; --count) {
    key_chunks_.push_back({entry_->files.at(record.number()), std::string(record.text())});
  }
  for (auto count = record.number(); count > 0; --count) {
    link_chunks_.push_back({entry_->files.at(record.number()), record.number()});
  }
}

KeyColumn::Head KeyColumn::head_of(const store::Entry& entry) {
  store::RecordReader record(entry.bytes);
  return read_head(record);
}

store::Entry KeyColumn::to_entry(Head head, std::span<const KeyChunk> keys, std::span<const LinkChunk> links) const {
  store::Entry entry;
  store::RecordWriter record;
  write_signature(signature_, record);
  record.add(head.lineage).add(head.code_count).add(keys.size());
  for (const KeyChunk& chunk : keys) record.add(entry.place_of(chunk.file)).add(chunk.record);
  record.add(links.size());
  for (const LinkChunk& chunk : links) record.add(entry.place_of(chunk.file)).add(chunk.block);
  entry.bytes = std::move(record.bytes);
  return entry;
}

const Runs& KeyColumn::runs(std::size_t target, star::AttributeId attribute) const {
  return runs_.get({target, attribute}, [&] {
    const auto to_attribute = targets_[target].dimension->map_ids(targets_[target].granularity, attribute);
    Runs runs;
    std::uint32_t end = 0;
    for (const LinkChunk& chunk : link_chunks_) {
      for (const MemberId id : chunk.file->array<MemberId>(chunk.block + target)) runs.extend(++end, to_attribute[id]);
    }
    return runs;
  });
}

std::vector<Column> KeyColumn::read_keys() const {
  std::vector<Column> keys;
  for (const KeyChunk& chunk : key_chunks_) {
    store::RecordReader record(chunk.record);
    for (std::size_t item = 0, items = record.number(); item < items; ++item) {
      const ColumnView stored = store::StoredColumn(record).view(*chunk.file);
      if (item == keys.size()) keys.emplace_back(stored.type, stored.scale);
      keys[item].append(stored);
    }
  }
  return keys;
}

Links KeyColumn::read_links() const {
  Links links(targets_.size());
  for (std::size_t target = 0; target < links.size(); ++target) {
    for (const LinkChunk& chunk : link_chunks_) {
      links[target].append_range(chunk.file->array<MemberId>(chunk.block + target));
    }
  }
  return links;
}

store::Entry KeyColumn::extended(std::span<const Column> keys, const Links& links,
                                 store::Transaction& transaction) const {
  const bool keeps_old = key_chunks_.size() < kMaxChunks;
  const std::uint32_t first = keeps_old ? code_count_ : 0;
  auto key_chunks = keeps_old ? key_chunks_ : std::vector<KeyChunk>();
  auto link_chunks = keeps_old ? link_chunks_ : std::vector<LinkChunk>();

  const auto writer = transaction.create_file();
  store::RecordWriter record;
  record.add(keys.size());
  for (const Column& item : keys) write_from(item, first, *writer, record);
  const std::size_t block = write_from(links, first, *writer);
  const auto file = writer->finish();
  key_chunks.push_back({file, std::move(record.bytes)});
  link_chunks.push_back({file, block});
  return to_entry({dictionary_->lineage, static_cast<std::uint32_t>(keys.front().size())}, key_chunks, link_chunks);
}

store::Entry KeyColumn::relinked(const Links& links, store::Transaction& transaction) const {
  const auto writer = transaction.create_file();
  const std::size_t block = write_from(links, 0, *writer);
  const LinkChunk chunk{writer->finish(), block};
  return to_entry({dictionary_->lineage, code_count_}, key_chunks_, {&chunk, 1});
}

store::Entry KeyColumn::emptied() const { return to_entry({new_lineage()}, {}, {}); }

const Runs& Keys::runs(std::size_t link, star::AttributeId attribute) const {
  const std::size_t column = *layout_->link_columns[link];
  const auto earlier = std::span(layout_->link_columns).first(link);
  return columns_[column]->runs(std::ranges::count(earlier, column), attribute);
}

}  // namespace ck::data
