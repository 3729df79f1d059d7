#include "data/stored_members.h"

#include <algorithm>

#include "base/parallel.h"
#include "data/key_index.h"
#include "store/file.h"

namespace ck::data {
namespace {

using star::kAll;
using star::Member;

/// A base is replaced when one member in so many is not in it, or one row in so many is dead.
constexpr std::size_t kMostChanged = 4;

}  // namespace

std::vector<const Column*> Members::columns() const {
  std::vector<const Column*> all;
  all.reserve(keys.size() + 2);
  for (const Column& key : keys) all.push_back(&key);
  if (names) all.push_back(&*names);
  if (values) all.push_back(&*values);
  return all;
}

void StoredMembers::write_base(const Members& members, store::FileWriter& file, store::RecordWriter& record) {
  record.add(members.count()).add(members.keys.size()).add(members.names ? 1 : 0).add(members.values ? 1 : 0);
  for (const Column* column : members.columns()) store::StoredColumn::write(column->view(), file, record);
}

void StoredMembers::write_patch(const Members& members, std::optional<std::vector<std::uint32_t>> rows,
                                std::uint32_t base_size, store::FileWriter& file, store::RecordWriter& record) {
  const auto& by_id = members.by_id;
  record.add(members.count());
  record.add(by_id.empty() ? members.count() : std::ranges::find(by_id, members.count()) - by_id.begin());
  const std::vector<Stretch> id_stretches = to_stretches(by_id);
  record.add(file.add(std::span(id_stretches))).add(members.bucket_limits ? 1 : 0);
  if (members.bucket_limits) store::StoredColumn::write(members.bucket_limits->view(), file, record);
  record.add(rows ? 1 : 0);
  if (!rows) return;
  std::vector<Member> patched;
  for (Member member = 0; member < rows->size(); ++member) {
    if ((*rows)[member] != kAll) continue;
    (*rows)[member] = base_size + static_cast<std::uint32_t>(patched.size());
    patched.push_back(member);
  }
  const std::vector<Stretch> row_stretches = to_stretches(*rows);
  record.add(file.add(std::span(row_stretches)));
  for (const Column* column : members.columns()) {
    store::StoredColumn::write(data::gather(column->view(), patched).view(), file, record);
  }
}

StoredMembers::StoredMembers(const DimensionPart& base, const DimensionPart& patch)
    : base_file_(base.file.get()), patch_file_(patch.file.get()) {
  store::RecordReader record(base.record);
  base_size_ = static_cast<std::uint32_t>(record.number());
  key_count_ = record.number();
  has_names_ = record.number() != 0;
  has_values_ = record.number() != 0;
  while (base_.size() < key_count_ + (has_names_ ? 1 : 0) + (has_values_ ? 1 : 0)) base_.emplace_back(record);

  record = store::RecordReader(patch.record);
  count_ = static_cast<Member>(record.number());
  unknown_id_ = static_cast<MemberId>(record.number());
  by_id_block_ = record.number();
  if (record.number() != 0) bucket_limits_.emplace(record);
  if (record.number() == 0) return;
  rows_block_ = record.number();
  while (patch_.size() < base_.size()) patch_.emplace_back(record);
}

std::span<const Stretch> StoredMembers::rows() const { return patch_file_->array<Stretch>(rows_block_); }

std::vector<Member> StoredMembers::members_by_id() const {
  return from_stretches(patch_file_->array<Stretch>(by_id_block_));
}

std::optional<ColumnView> StoredMembers::bucket_limits() const {
  return bucket_limits_ ? std::optional(bucket_limits_->view(*patch_file_)) : std::nullopt;
}

std::optional<std::size_t> StoredMembers::value_column() const {
  return has_values_ ? std::optional(base_.size() - 1) : std::nullopt;
}

StoredMembers::Cell StoredMembers::cell(std::size_t column, Member member) const {
  const std::uint32_t row = patch_.empty() ? member : number_at(rows(), member);
  if (row < base_size_) return {base_[column].view(*base_file_), row};
  return {patch_[column].view(*patch_file_), row - base_size_};
}

std::optional<ColumnView> StoredMembers::in_place(std::size_t column) const {
  return patch_.empty() ? std::optional(base_[column].view(*base_file_)) : std::nullopt;
}

Column StoredMembers::gather(std::size_t column, std::span<const Member> members) const {
  const ColumnView base = base_[column].view(*base_file_);
  if (patch_.empty()) return data::gather(base, members);
  const ColumnView patch = patch_[column].view(*patch_file_);
  const std::vector<std::uint32_t> row_of = from_stretches(rows());
  Column gathered{base.type, base.scale};
  gathered.integers.reserve(base.integers.empty() ? 0 : members.size());
  for (const Member member : members) {
    const std::uint32_t row = row_of[member];
    row < base_size_ ? gathered.append(base, row) : gathered.append(patch, row - base_size_);
  }
  return gathered;
}

std::vector<Member> StoredMembers::find_origins(const Members& others, std::span<const Member> successors) const {
  std::vector<Member> origins(others.count(), kAll);
  const std::vector<const Column*> columns = others.columns();
  if (others.names.has_value() != has_names_ || columns.size() != base_.size()) return origins;
  for (Member member = 0; member < count_; ++member) {
    if (successors[member] != kAll) origins[successors[member]] = member;
  }
  const std::vector<std::uint32_t> row_of = patch_.empty() ? std::vector<std::uint32_t>() : from_stretches(rows());
  constexpr std::size_t kChunk = 1 << 15;
  parallel_for(origins.size() / kChunk + 1, [&](std::size_t, std::size_t chunk) {
    const std::size_t end = std::min(origins.size(), (chunk + 1) * kChunk);
    for (std::size_t c = 0; c < columns.size(); ++c) {
      const ColumnView now = columns[c]->view();
      const ColumnView base = base_[c].view(*base_file_);
      const ColumnView patch = patch_.empty() ? base : patch_[c].view(*patch_file_);
      for (std::size_t member = chunk * kChunk; member < end; ++member) {
        if (origins[member] == kAll) continue;
        const std::uint32_t row = row_of.empty() ? origins[member] : row_of[origins[member]];
        const bool same =
            row < base_size_ ? identical(now, member, base, row) : identical(now, member, patch, row - base_size_);
        if (!same) origins[member] = kAll;
      }
    }
  });
  return origins;
}

bool StoredMembers::equals(const Members& members) const {
  if (members.count() != count_ || !std::ranges::is_sorted(members.origins) ||
      std::ranges::contains(members.origins, kAll) || members.by_id != members_by_id()) {
    return false;
  }
  // A bucket's name shows its limit, but need not show all its digits.
  return !members.bucket_limits;
}

std::optional<std::vector<std::uint32_t>> StoredMembers::base_rows(const Members& members) const {
  std::vector<std::uint32_t> kept = members.origins;
  if (!patch_.empty()) {
    const std::vector<std::uint32_t> row_of = from_stretches(rows());
    for (std::uint32_t& row : kept) row = row != kAll && row_of[row] < base_size_ ? row_of[row] : kAll;
  }
  const std::size_t used = kept.size() - std::ranges::count(kept, kAll);
  const std::size_t most = std::max<std::size_t>(kept.size(), base_size_);
  if ((most - used) * kMostChanged >= most) return {};
  return kept;
}

}  // namespace ck::data
