#include "data/partition.h"

#include <algorithm>
#include <set>
#include <utility>

#include "data/layout.h"
#include "store/file.h"
#include "store/version.h"

namespace ck::data {
namespace {

/// One description of the stored fields serves both directions: `Io` is a `Writer` or a `Reader`.
template <typename Io, typename Stored>
void transfer(Io& io, Stored& partition) {
  const bool is_tabular = partition.is_tabular;
  const auto grain = [&](auto& one) {
    io.number(one.link);
    io.number(one.attribute);
  };
  const auto table = [&](auto& one) {
    io.file(one.file);
    io.number(one.block);
    io.number(one.columns);
  };
  io.number(partition.processed_at.microseconds);
  io.list(partition.loads, [&](auto& load) {
    io.text(load.query);
    io.report(load.report);
    io.optional(load.hash);
    if (is_tabular) io.number(load.serial);
    io.choice(load.origin);
    io.choice(load.doubt);
    io.text(load.bookmark);
    io.list(load.pieces, [&](auto& piece) {
      table(piece.table);
      io.number(piece.rows);
      io.list(piece.indexes, [&](auto& index) {
        grain(index.grain);
        io.file(index.file);
        io.number(index.block);
      });
      if (!is_tabular) return;
      io.list(piece.columns, [&](auto& column) { io.number(column); });
      io.list(piece.calculated, [&](auto& calculated) {
        io.number(calculated.column);
        table(calculated.table);
      });
    });
  });
  io.list(partition.aggregations, [&](auto& aggregation) {
    io.text(aggregation.name);
    io.list(aggregation.grains, grain);
    io.list(aggregation.key_columns, [&](auto& column) { io.number(column); });
    io.list(aggregation.parts, [&](auto& part) {
      table(part.table);
      io.number(part.rows);
    });
  });
  io.list(partition.indexed, grain);
}

struct Writer {
  store::Entry entry;
  store::RecordWriter record;
  std::map<const store::File*, std::size_t> places;

  void number(std::uint64_t value) { record.add(value); }
  void choice(auto value) { record.add(std::to_underlying(value)); }
  void text(const std::string& value) { record.add(value); }
  void report(const Report& value) { write_report(value, record); }
  void optional(const std::optional<std::uint64_t>& value) { record.add(value ? 1 : 0).add(value.value_or(0)); }
  void file(const std::shared_ptr<const store::File>& value) {
    const auto [place, is_new] = places.try_emplace(value.get(), places.size());
    if (is_new) entry.files.push_back(value);
    record.add(place->second);
  }
  template <typename T, typename Each>
  void list(const std::vector<T>& items, Each each) {
    record.add(items.size());
    std::ranges::for_each(items, each);
  }
};

struct Reader {
  const store::Entry& entry;
  store::RecordReader record{entry.bytes};

  template <typename T>
  void number(T& value) {
    value = static_cast<T>(record.number());
  }
  void choice(auto& value) { number(value); }
  void text(std::string& value) { value = record.text(); }
  void report(Report& value) { value = read_report(record); }
  void optional(std::optional<std::uint64_t>& value) {
    const bool present = record.number() != 0;
    if (const std::uint64_t stored = record.number(); present) value = stored;
  }
  void file(std::shared_ptr<const store::File>& value) { value = entry.files.at(record.number()); }
  template <typename T, typename Each>
  void list(std::vector<T>& items, Each each) {
    items.resize(record.number());
    std::ranges::for_each(items, each);
  }
};

}  // namespace

std::vector<Grain> grains_of(const star::Fact& fact, const star::Aggregation& aggregation) {
  std::vector<Grain> grains;
  grains.reserve(aggregation.fields.size());
  for (const star::Field field : aggregation.fields) grains.push_back({link_to(fact, field.role), field.attribute});
  std::ranges::sort(grains);
  return grains;
}

std::vector<store::Segment> segments_of(std::span<const Load> loads) {
  std::vector<store::Segment> segments;
  for (const Load& load : loads) {
    for (const Piece& piece : load.pieces) piece.table.append_segments(segments);
  }
  return segments;
}

std::uint64_t Aggregation::rows() const {
  std::uint64_t total = 0;
  for (const Part& part : parts) total += part.rows;
  return total;
}

Partition::Partition(const store::Entry& entry, bool tabular) : is_tabular(tabular) {
  Reader reader{entry};
  signature = read_signature(reader.record);
  transfer(reader, *this);
}

store::Entry Partition::to_entry() const {
  Writer writer;
  write_signature(signature, writer.record);
  transfer(writer, *this);
  writer.entry.bytes = std::move(writer.record.bytes);
  return std::move(writer.entry);
}

std::uint64_t Partition::rows() const {
  std::uint64_t total = 0;
  for (const Load& load : loads) total += load.report.rows;
  return total;
}

const Aggregation* Partition::aggregation(std::span<const Grain> grains) const {
  const auto found = std::ranges::find_if(
      aggregations, [&](const Aggregation& built) { return std::ranges::equal(built.grains, grains); });
  return found == aggregations.end() ? nullptr : &*found;
}

Report Partition::report() const {
  Report total{.processed_at = processed_at, .rows = rows(), .aggregations = aggregations.size()};
  std::set<const store::File*> files;
  total.fingerprint.emplace();
  if (loads.size() == 1) total.stamp = loads.front().report.stamp;
  for (const Load& load : loads) {
    if (!load.report.fingerprint) total.fingerprint.reset();
    if (total.fingerprint && load.report.fingerprint) *total.fingerprint += *load.report.fingerprint;
    total.discarded_rows += load.report.discarded_rows;
    total.unknown_rows += load.report.unknown_rows;
    for (const Piece& piece : load.pieces) {
      files.insert(piece.table.file.get());
      for (const Index& index : piece.indexes) files.insert(index.file.get());
      for (const Calculated& calculated : piece.calculated) files.insert(calculated.table.file.get());
    }
  }
  for (const Aggregation& aggregation : aggregations) {
    for (const Aggregation::Part& part : aggregation.parts) files.insert(part.table.file.get());
  }
  for (const store::File* file : files) total.bytes += file->size();
  return total;
}

}  // namespace ck::data
