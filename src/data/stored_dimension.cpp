#include "data/stored_dimension.h"

#include "store/file.h"

namespace ck::data {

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

}  // namespace ck::data
