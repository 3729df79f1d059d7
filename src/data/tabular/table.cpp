#include "data/tabular/table.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/error.h"
#include "base/scramble.h"
#include "data/tabular/assembly.h"
#include "data/tabular/coding.h"
#include "data/tabular/entries.h"
#include "data/tabular/remote.h"
#include "data/unread.h"

namespace ck::data {
namespace {

using tabular::ColumnId;

constexpr std::uint64_t kMaxRows = 0xF000'0000;

/// Calls `read` with each segment and its share of the rows. Returns where each row came in that order, or nothing if
/// the order is theirs.
template <typename Read>
std::vector<std::uint32_t> read_by_segment(const Assembly& assembly, std::span<const Member> rows, Read read) {
  const auto firsts = assembly.first_rows();
  std::vector<std::uint32_t> segment_of(rows.size());
  std::vector<std::uint32_t> starts(firsts.size() + 1);
  for (std::size_t i = 0, s = 0; i < rows.size(); ++i) {
    if (rows[i] < firsts[s] || (s + 1 < firsts.size() && rows[i] >= firsts[s + 1])) {
      s = std::ranges::upper_bound(firsts, rows[i]) - firsts.begin() - 1;
    }
    segment_of[i] = static_cast<std::uint32_t>(s);
    ++starts[s + 1];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<std::uint32_t> next = starts;
  std::vector<std::uint32_t> places(rows.size());
  std::vector<std::uint32_t> offsets(rows.size() + store::kSlack);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    places[i] = next[segment_of[i]]++;
    offsets[places[i]] = rows[i] - firsts[segment_of[i]];
  }
  for (std::size_t s = 0; s < firsts.size(); ++s) {
    if (starts[s] < starts[s + 1])
      read(assembly.segments()[s], store::Rows{&offsets[starts[s]], 0, starts[s + 1] - starts[s]});
  }
  if (std::ranges::is_sorted(segment_of)) places.clear();
  return places;
}

}  // namespace

std::optional<Place> place_of(const Piece& piece, std::uint64_t storage) {
  const std::size_t column = std::ranges::find(piece.columns, storage) - piece.columns.begin();
  if (column < piece.columns.size()) return Place{&piece.table, column};
  const auto calculated = std::ranges::find(piece.calculated, storage, &Calculated::column);
  return calculated != piece.calculated.end() ? std::optional(Place{&calculated->table}) : std::nullopt;
}

Table::Table(std::shared_ptr<const tabular::Model> model, tabular::TableId id, Partitions partitions,
             Dictionaries dictionaries, const Table* previous)
    : model_(std::move(model)), id_(id), partitions_(std::move(partitions)), dictionaries_(std::move(dictionaries)) {
  std::uint64_t rows = 0;
  parts_.reserve(partitions_.size());
  for (std::size_t p = 0; const auto& partition : partitions_) {
    const tabular::Partition& defined = definition().partitions[p++];
    unloaded_ += !partition && defined.is_stored() ? 1 : 0;
    is_remote_ |= !partition && defined.mode == tabular::Partition::Mode::DirectQuery;
    for (const Load& load : partition ? std::span(partition->loads) : std::span<const Load>()) {
      stamp_ += scramble(load.serial);
      newest_load_ = std::max(newest_load_, load.serial);
      for (const Piece& piece : load.pieces) {
        parts_.push_back({&piece, static_cast<Member>(rows + 1), load.serial});
        rows += piece.rows;
      }
    }
  }
  if (rows > kMaxRows) fail(ErrorKind::Limit, "The table '{}' would have over {} rows.", definition().name, kMaxRows);
  rows_ = static_cast<std::uint32_t>(rows);
  if (previous == nullptr || parts_.empty()) return;
  const std::scoped_lock lock(previous->mutex_);
  for (const ColumnId column : definition().columns) {
    const auto coding = previous->latest_codings_.find(model_->columns[column].storage);
    if (coding != previous->latest_codings_.end()) latest_codings_.insert(*coding);
  }
}

Table::Table(std::shared_ptr<const Table> stored, std::shared_ptr<const Remote> remote)
    : Table(stored->model_, stored->id_, stored->partitions_, stored->dictionaries_, nullptr) {
  stored_ = std::move(stored);
  remote_ = std::move(remote);
}

Table::~Table() = default;

void Table::require_rows() const {
  if (remote_) throw Unread(Unread::Kind::Table, id_, model_.get());
}

std::size_t Table::parts_without(ColumnId column) const {
  const std::uint64_t storage = model_->columns[column].storage;
  if (storage == kNoStorage) return 0;
  return parts_without_.get(storage, [&]() -> std::size_t {
    return std::ranges::count_if(parts_, [&](const Part& part) { return !place_of(*part.piece, storage); });
  });
}

std::shared_ptr<const Domain> Table::dictionary(ColumnId column) const {
  const auto found = dictionaries_.find(model_->columns[column].storage);
  return found == dictionaries_.end() ? nullptr : found->second;
}

std::shared_ptr<const Domain> Table::domain(ColumnId column) const {
  check(column != definition().row_number, "the values of a row number are not asked for");
  return remote_ ? remote_->domain(*this, column) : stored_domain(column);
}

std::shared_ptr<const Domain> Table::stored_domain(ColumnId column) const {
  const auto stored = dictionary(column);
  return stored ? stored : coding(column).domain();
}

std::uint32_t Table::member_count(ColumnId column) const {
  if (column != definition().row_number) return domain(column)->size();
  require_rows();
  return rows_ + 1;
}

const Coding& Table::coding(ColumnId column) const {
  if (stored_) return stored_->coding(column);
  const std::uint64_t storage = model_->columns[column].storage;
  return *codings_.get(storage, [&] {
    std::unique_lock lock(mutex_);
    const std::shared_ptr<const Coding> earlier = latest_codings_[storage];
    lock.unlock();
    auto coding = std::make_shared<const Coding>(*this, column, earlier.get());
    lock.lock();
    return latest_codings_[storage] = std::move(coding);
  });
}

const Assembly& Table::assembled(ColumnId column, bool as_members) const {
  require_rows();
  return *assemblies_.get({column, as_members}, [&] {
    auto assembly = std::make_unique<Assembly>(
        *this, std::vector<Assembly::Want>{{column, as_members ? Assembly::Form::Members : Assembly::Form::Stored}});
    assembly->add_blank_row();
    for (const Part& part : parts_) assembly->add(part);
    assembly->finish();
    return assembly;
  });
}

std::span<const Member> Table::live_members(ColumnId column) const {
  require_rows();
  return live_members_.get(column, [&] {
    std::vector<std::uint8_t> seen(member_count(column));
    std::vector<Member> members;
    for (const store::Segment& segment : assembled(column, true).segments().subspan(1)) {
      // Most segments of a large table have only members that earlier ones had.
      const store::Bounds bounds = segment.columns.front().low.bounds;
      const auto within = std::span(seen).subspan(bounds.min, bounds.max - bounds.min + 1);
      if (!std::ranges::contains(within, 0)) continue;
      members.clear();
      append_members(segment, 0, {.count = segment.rows()}, members);
      for (const Member member : members) seen[member] = 1;
    }
    std::vector<Member> live;
    for (Member member = 0; member < seen.size(); ++member) {
      if (seen[member] != 0) live.push_back(member);
    }
    return live;
  });
}

std::span<const Member> Table::all_members(ColumnId column) const {
  return all_members_.get(column, [&] {
    std::vector<Member> members;
    members.reserve(rows_ + 1 + store::kSlack);
    for (const store::Segment& segment : assembled(column, true).segments()) {
      append_members(segment, 0, {.count = segment.rows()}, members);
    }
    return members;
  });
}

std::optional<Member> Table::contradiction(ColumnId column, ColumnId other) const {
  const auto segments = assembled(column, true).segments();
  std::vector<Member> known(member_count(column), tabular::kNoMember);
  for (std::size_t s = 1; s < segments.size(); ++s) {
    std::vector<Member> members;
    std::vector<Member> others;
    append_members(segments[s], 0, {.count = segments[s].rows()}, members);
    append_members(assembled(other, true).segments()[s], 0, {.count = segments[s].rows()}, others);
    for (std::size_t row = 0; row < members.size(); ++row) {
      const Member earlier = std::exchange(known[members[row]], others[row]);
      if (earlier != tabular::kNoMember && earlier != others[row]) return members[row];
    }
  }
  return {};
}

std::vector<Member> Table::members_at(ColumnId column, std::span<const Member> rows) const {
  if (column == definition().row_number) return {rows.begin(), rows.end()};
  std::vector<Member> members;
  std::vector<std::uint32_t> places = read_by_segment(
      assembled(column, true), rows,
      [&](const store::Segment& segment, const store::Rows& listed) { append_members(segment, 0, listed, members); });
  if (places.empty()) return members;
  for (std::uint32_t& place : places) place = members[place];
  return places;
}

Column Table::values_at(ColumnId column, std::span<const Member> rows) const {
  if (column == definition().row_number) return {.integers = {rows.begin(), rows.end()}};
  Column values = empty_column(model_->columns[column]);
  if (dictionary(column) || values.type == DataType::Text) return domain(column)->values_of(members_at(column, rows));
  const std::vector<std::uint32_t> places = read_by_segment(
      assembled(column, false), rows,
      [&](const store::Segment& segment, const store::Rows& listed) { append_numbers(segment, 0, listed, values); });
  return places.empty() ? values : gather(values.view(), places);
}

}  // namespace ck::data
