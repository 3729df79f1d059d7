#include "data/tabular/domain.h"

#include <algorithm>
#include <mutex>

#include "base/error.h"
#include "data/ordering.h"
#include "store/file.h"
#include "store/record.h"
#include "store/store.h"
#include "store/stored_column.h"

namespace ck::data {
namespace {

using tabular::kNoMember;
static_assert(kNoMember == KeyIndex::kMissing);

std::vector<std::uint32_t> missing_rows(std::span<const Member> members) {
  std::vector<std::uint32_t> rows;
  for (std::uint32_t row = 0; row < members.size(); ++row) {
    if (members[row] == kNoMember) rows.push_back(row);
  }
  return rows;
}

/// Has `look_up` number the values that have no member yet, and adds `first` to the numbers that it gives.
template <typename LookUp>
void fill_missing(const ColumnView& values, std::span<Member> members, Member first, LookUp look_up) {
  const std::vector<std::uint32_t> rows = missing_rows(members);
  const bool all = rows.size() == values.size;
  const Column some = all ? Column() : gather(values, rows);
  const ColumnView missing = all ? values : some.view();
  std::vector<std::uint32_t> numbers(rows.size());
  look_up(std::span(&missing, 1), numbers.data());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (numbers[i] != kNoMember) members[rows[i]] = first + numbers[i];
  }
}

std::vector<star::Item> item_with(const Collation& collation) { return {star::Item{.collation = collation}}; }

}  // namespace

Column empty_column(const tabular::Column& column) {
  if (column.type == DataType::Null) return {DataType::Text};
  return {column.type, column.type == DataType::Decimal ? Decimal::kCurrencyScale : 0};
}

/// Values in a file, or else in memory.
struct Domain::Chunk {
  std::uint32_t size = 0;
  std::shared_ptr<const store::File> file;
  std::string record;
  Column owned;
  Memo<int, KeyIndex> index;

  static std::shared_ptr<const Chunk> holding(Column values) {
    auto chunk = std::make_shared<Chunk>();
    chunk->size = static_cast<std::uint32_t>(values.size());
    chunk->owned = std::move(values);
    return chunk;
  }

  ColumnView view() const {
    if (!file) return owned.view();
    store::RecordReader reader(record);
    return store::StoredColumn(reader).view(*file);
  }

  const KeyIndex& index_by(const Collation& collation) const {
    return index.get(0, [&] {
      const ColumnView values = view();
      return KeyIndex::of(item_with(collation), {&values, 1});
    });
  }
};

std::shared_ptr<const Domain> Domain::make(Chunks chunks, const Collation& collation) {
  auto domain = std::make_shared<Domain>();
  domain->chunks_ = std::move(chunks);
  domain->collation_ = collation;
  std::uint64_t size = 0;
  for (const auto& chunk : domain->chunks_) size += chunk->size;
  if (size >= kNoMember / 2) fail(ErrorKind::Limit, "A column has over {} distinct values.", kNoMember / 2);
  domain->size_ = static_cast<std::uint32_t>(size);
  return domain;
}

std::shared_ptr<const Domain> Domain::of(const ColumnView& values, const Collation& collation) {
  Column all{values.type, values.scale};
  all.append(Value());
  all.append(values);
  return make({Chunk::holding(std::move(all))}, collation);
}

std::shared_ptr<const Domain> Domain::read(const store::Entry& entry, const Collation& collation,
                                           const Domain* previous) {
  store::RecordReader record(entry.bytes);
  Chunks chunks(record.number());
  for (std::size_t c = 0; c < chunks.size(); ++c) {
    auto chunk = std::make_shared<Chunk>();
    chunk->size = static_cast<std::uint32_t>(record.number());
    chunk->file = entry.files.at(record.number());
    chunk->record = record.text();
    const Chunk* old = previous != nullptr && c < previous->chunks_.size() ? previous->chunks_[c].get() : nullptr;
    const bool is_same = old != nullptr && old->file == chunk->file && old->record == chunk->record;
    chunks[c] = is_same ? previous->chunks_[c] : chunk;
  }
  return make(std::move(chunks), collation);
}

Column Domain::joined(std::size_t first_chunk) const {
  const ColumnView first = chunks_[first_chunk]->view();
  Column all{first.type, first.scale};
  for (const auto& chunk : std::span(chunks_).subspan(first_chunk)) all.append(chunk->view());
  return all;
}

ColumnView Domain::values() const {
  if (chunks_.size() == 1) return chunks_.front()->view();
  return joined_.get(0, [&] { return joined(0); }).view();
}

Column Domain::values_of(std::span<const Member> members) const {
  if (chunks_.size() == 1 || members.size() > size_ / 8) return gather(values(), members);
  std::vector<ColumnView> views;
  for (const auto& chunk : chunks_) views.push_back(chunk->view());
  Column found{views.front().type, views.front().scale};
  for (Member member : members) {
    const ColumnView* view = views.data();
    for (; member >= view->size; ++view) member -= view->size;
    found.append(*view, member);
  }
  return found;
}

bool Domain::find(const ColumnView& values, Member* members) const {
  if (size_ == 1) {
    for (std::size_t row = 0; row < values.size; ++row)
      members[row] = values.is_null(row) ? tabular::kBlank : kNoMember;
    return !std::ranges::contains(std::span(members, values.size), kNoMember);
  }
  bool complete = chunks_.front()->index_by(collation_).find({&values, 1}, members);
  const std::span all(members, values.size);
  Member first = chunks_.front()->size;
  for (std::size_t c = 1; c < chunks_.size() && !complete; first += chunks_[c++]->size) {
    fill_missing(values, all, first, [&](std::span<const ColumnView> missing, std::uint32_t* numbers) {
      complete = chunks_[c]->index_by(collation_).find(missing, numbers);
    });
  }
  return complete;
}

std::span<const std::uint32_t> Domain::ranks() const {
  return ranks_.get(0, [&] {
    const Ranks keys = ranks_of(values(), collation_);
    std::vector<std::uint32_t> places(size_);
    for (std::uint32_t place = 0; const std::uint32_t member : sorted_rows({&keys, 1}, size_)) places[member] = place++;
    return places;
  });
}

std::uint64_t Domain::bytes() const {
  std::uint64_t total = 0;
  for (const auto& chunk : chunks_) {
    const ColumnView view = chunk->view();
    total += view.nulls.size() + view.integers.size_bytes() + view.doubles.size_bytes() + view.decimals.size_bytes() +
             view.bytes.size();
  }
  return total;
}

DomainBuilder::DomainBuilder(std::shared_ptr<const Domain> base)
    : base_(std::move(base)), index_(item_with(base_->collation())), added_(base_->values_of({})) {}

void DomainBuilder::encode(const ColumnView& values, Member* members) {
  if (values.size == 0 || base_->find(values, members)) return;
  const std::span all(members, values.size);
  bool complete = false;
  // Others may look at the same time, but while nearly all values are new it would only be work done twice.
  if (const std::shared_lock lock(mutex_); index_.size() > 0 && !are_mostly_new_) {
    fill_missing(values, all, base_->size(), [&](std::span<const ColumnView> missing, std::uint32_t* numbers) {
      complete = index_.find(missing, numbers);
    });
  }
  if (complete) return;
  const std::scoped_lock lock(mutex_);
  fill_missing(values, all, base_->size(), [&](std::span<const ColumnView> missing, std::uint32_t* numbers) {
    std::uint32_t next = index_.size();
    index_.add(missing, numbers);
    are_mostly_new_ = 2 * std::size_t{index_.size() - next} > values.size;
    if (index_.size() - next == missing.front().size) return added_.append(missing.front());
    for (std::size_t row = 0; row < missing.front().size; ++row) {
      if (numbers[row] != next) continue;
      added_.append(missing.front(), row);
      ++next;
    }
  });
}

std::shared_ptr<const Domain> DomainBuilder::finish() {
  if (added_.size() == 0) return base_;
  index_ = KeyIndex({});
  Domain::Chunks chunks = base_->chunks_;
  chunks.push_back(Domain::Chunk::holding(std::move(added_)));
  return Domain::make(std::move(chunks), base_->collation());
}

struct DomainWriter::Pending {
  std::string entry_name;
  Domain::Chunks kept;
  std::uint32_t size = 0;
  std::string record;
};

DomainWriter::DomainWriter(store::Transaction& transaction) : transaction_(transaction) {}
DomainWriter::~DomainWriter() = default;

void DomainWriter::add(const std::string& entry_name, const Domain& domain) {
  // Each chunk is kept over twice as large as all that follow it, so there are few and a value is rewritten rarely.
  std::size_t first = domain.chunks_.size();
  std::uint64_t size = 0;
  for (; first > 0 && (!domain.chunks_[first - 1]->file || domain.chunks_[first - 1]->size <= 2 * size); --first) {
    size += domain.chunks_[first - 1]->size;
  }
  if (size == 0) return;
  if (!file_) file_ = transaction_.create_file();
  store::RecordWriter record;
  store::StoredColumn::write(domain.joined(first).view(), *file_, record);
  pending_.push_back({entry_name,
                      {std::from_range, std::span(domain.chunks_).first(first)},
                      static_cast<std::uint32_t>(size),
                      std::move(record.bytes)});
}

void DomainWriter::finish() {
  if (!file_) return;
  const auto file = file_->finish();
  for (const Pending& pending : pending_) {
    store::Entry entry;
    store::RecordWriter record;
    record.add(pending.kept.size() + 1);
    for (const auto& chunk : pending.kept) record.add(chunk->size).add(entry.place_of(chunk->file)).add(chunk->record);
    record.add(pending.size).add(entry.place_of(file)).add(pending.record);
    entry.bytes = std::move(record.bytes);
    transaction_.put(pending.entry_name, std::move(entry));
  }
}

}  // namespace ck::data
