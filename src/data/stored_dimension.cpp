#include "data/stored_dimension.h"

#include <algorithm>
#include <cstring>
#include <functional>

#include "data/dimension.h"
#include "data/members.h"
#include "store/file.h"
#include "store/store.h"
#include "store/stored_column.h"

namespace ck::data {
namespace {

using star::AttributeId;

/// An old file is kept only while this share of it is in use, so a dimension's size follows its live data.
constexpr double kLeastUsedShare = 0.75;

template <typename Left, typename Right>
bool same_bytes(const Left& left, const Right& right) {
  const store::Bytes a = std::as_bytes(std::span(left));
  const store::Bytes b = std::as_bytes(std::span(right));
  return a.size() == b.size() && (a.empty() || std::memcmp(a.data(), b.data(), a.size()) == 0);
}

bool same_column(const Column& column, const ColumnView& stored) {
  return column.type == stored.type && column.scale == stored.scale && same_bytes(column.nulls, stored.nulls) &&
         same_bytes(column.integers, stored.integers) && same_bytes(column.doubles, stored.doubles) &&
         same_bytes(column.decimals, stored.decimals) && column.bytes == stored.bytes;
}

bool same_optional(const std::optional<Column>& column, const std::optional<ColumnView>& stored) {
  return column && stored ? same_column(*column, *stored) : !column && !stored;
}

/// One part of the new contents.
struct NewPart {
  std::function<bool(const Dimension&)> is_in;
  std::function<void(store::FileWriter&, store::RecordWriter&)> write;
};

NewPart tree_part(const DimensionContents& contents) {
  return {[&](const Dimension& old) {
            return same_bytes(contents.parents, old.parents()) &&
                   same_bytes(contents.sibling_order, old.sibling_order());
          },
          [&](store::FileWriter& file, store::RecordWriter& record) {
            record.add(file.add(std::span(contents.parents)));
            record.add(file.add(std::span(contents.sibling_order)));
          }};
}

NewPart members_part(const Members& members, AttributeId id) {
  return {[&members, id](const Dimension& old) {
            return old.definition().is_parent(id) ||
                   (std::ranges::equal(members.keys, old.key_columns(id), same_column) &&
                    same_optional(members.names, old.names(id)) && same_optional(members.values, old.values(id)) &&
                    same_optional(members.bucket_limits, old.bucket_limits(id)) &&
                    same_bytes(members.by_id, old.members_by_id(id)));
          },
          [&members](store::FileWriter& file, store::RecordWriter& record) {
            record.add(members.count()).add(members.keys.size());
            for (const Column& key : members.keys) store::StoredColumn::write(key.view(), file, record);
            for (const auto* column : {&members.names, &members.values, &members.bucket_limits}) {
              record.add(column->has_value() ? 1 : 0);
              if (*column) store::StoredColumn::write((*column)->view(), file, record);
            }
            const auto& by_id = members.by_id;
            record.add(by_id.empty() ? members.count() : std::ranges::find(by_id, members.count()) - by_id.begin());
            record.add(file.add(std::span(by_id)));
          }};
}

NewPart relationships_part(const Members& members, AttributeId id) {
  return {[&members, id](const Dimension& old) {
            return std::ranges::equal(members.related, old.definition().attributes[id].relationships,
                                      [&](const auto& related, const auto& relationship) {
                                        return same_bytes(related, old.related(id, relationship.to));
                                      });
          },
          [&members](store::FileWriter& file, store::RecordWriter& record) {
            for (const auto& related : members.related) record.add(file.add(std::span(related)));
          }};
}

/// The old parts that can stay. The others have no file.
std::vector<DimensionPart> kept_parts(const Dimension& previous, std::span<const NewPart> wanted) {
  std::vector<DimensionPart> parts = StoredDimension::read(*previous.entry()).parts;
  std::map<const store::File*, std::uint64_t> used;
  bool changed = false;
  for (std::size_t p = 0; p < parts.size(); ++p) {
    if (wanted[p].is_in(previous)) {
      used[parts[p].file.get()] += parts[p].bytes;
    } else {
      parts[p] = {};
      changed = true;
    }
  }
  for (DimensionPart& part : parts) {
    if (!changed || !part.file) continue;
    const auto share = static_cast<double>(used[part.file.get()]) / static_cast<double>(part.file->size());
    if (share < kLeastUsedShare) part = {};
  }
  return parts;
}

}  // namespace

StoredDimension StoredDimension::read(const store::Entry& entry) {
  store::RecordReader record(entry.bytes);
  StoredDimension stored{read_signature(record), read_report(record)};
  for (const auto& file : entry.files) stored.report.bytes += file->size();
  for (auto count = record.number(); count > 0; --count) {
    stored.parts.push_back({entry.files.at(record.number()), record.number(), std::string(record.text())});
  }
  return stored;
}

store::Entry StoredDimension::to_entry() const {
  store::Entry entry;
  store::RecordWriter record;
  write_signature(signature, record);
  write_report(report, record);
  record.add(parts.size());
  for (const DimensionPart& part : parts) record.add(entry.place_of(part.file)).add(part.bytes).add(part.record);
  entry.bytes = std::move(record.bytes);
  return entry;
}

store::Entry write_dimension(const DimensionContents& contents, Signature signature, const Dimension* previous,
                             store::Transaction& transaction) {
  std::vector<NewPart> wanted{tree_part(contents)};
  for (std::size_t a = 0; a < contents.attributes.size(); ++a) {
    wanted.push_back(members_part(contents.attributes[a], AttributeId(a)));
    wanted.push_back(relationships_part(contents.attributes[a], AttributeId(a)));
  }
  StoredDimension stored{signature, contents.report, std::vector<DimensionPart>(wanted.size())};
  if (previous != nullptr) stored.parts = kept_parts(*previous, wanted);
  if (std::ranges::contains(stored.parts, nullptr, &DimensionPart::file)) {
    const auto writer = transaction.create_file();
    for (std::size_t p = 0; p < wanted.size(); ++p) {
      if (stored.parts[p].file) continue;
      const std::uint64_t start = writer->size();
      store::RecordWriter record;
      wanted[p].write(*writer, record);
      stored.parts[p] = {nullptr, writer->size() - start, std::move(record.bytes)};
    }
    const auto file = writer->finish();
    for (DimensionPart& part : stored.parts) {
      if (!part.file) part.file = file;
    }
  }
  return stored.to_entry();
}

store::Entry placeholder_dimension(Signature signature) { return StoredDimension{signature}.to_entry(); }

}  // namespace ck::data
