#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "process/segment_builder.h"
#include "process/workshop.h"

namespace ck::process {

/// Source rows on their way into one load of a partition.
struct Reading {
  std::string object;  ///< For events and errors.
  std::string query;   ///< As in `data::Load`.
  std::size_t key_columns = 0;
  std::size_t value_columns = 0;
  /// Returns the number of rows that it kept. Each stream is read with a copy of its own.
  /// Without it the rows are only fingerprinted.
  std::function<std::size_t(const source::Batch&, SegmentBuilder&)> encode;
  std::function<data::Report(std::uint64_t rows)> report;
  std::size_t concurrency = 0;  ///< As in `source::Source`.
  std::vector<std::unique_ptr<source::Stream>> streams;
};

/// One list of all streams keeps every core busy, whether there is one partition of many files or the reverse. Each
/// thread writes a file of its own for a load, so memory does not grow with the number of rows.
std::vector<data::Load> read_all(Workshop& workshop, std::span<Reading> readings);

}  // namespace ck::process
