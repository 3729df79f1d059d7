#pragma once

// The store entries that hold processed data. Each begins with the signature of the definition that it was built from.

#include <cstdint>
#include <string>

#include "data/snapshot.h"
#include "store/record.h"

namespace ck::data {

std::string dimension_entry(const star::Dimension& dimension);
std::string cube_entry(const model::Cube& cube);
std::string keys_entry(const star::Fact& fact, std::size_t column);
std::string partition_entry(const star::Fact& fact, const star::Partition& partition);

/// Checksums of all that decides an object's stored data and nothing else, so a rename leaves them the same.
struct Signature {
  std::uint64_t structure = 0;  ///< What is stored. If it changes, the data is dropped.
  std::uint64_t binding = 0;    ///< Where it is read from. If that changes, `ProcessDefault` loads it again.
  bool operator==(const Signature&) const = default;
};

Signature signature(const star::Schema& schema, star::DimensionId dimension);
Signature signature(const star::Schema& schema, star::FactId fact);
Signature signature(Signature of_fact, const star::Schema& schema, const star::Partition& partition);

void write_signature(Signature signature, store::RecordWriter& record);
Signature read_signature(store::RecordReader& record);
void write_report(const Report& report, store::RecordWriter& record);
Report read_report(store::RecordReader& record);

}  // namespace ck::data
