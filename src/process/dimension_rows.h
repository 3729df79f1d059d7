#pragma once

#include <optional>

#include "base/column.h"
#include "process/key_errors.h"
#include "process/source_queries.h"
#include "process/workshop.h"
#include "source/changes/tally.h"

namespace ck::process {

bool same_memory(const ColumnView& a, const ColumnView& b);

/// The clean source rows from which one attribute is built. Attributes that share a column share its memory.
struct AttributeRows {
  using Columns = std::vector<ColumnView>;

  std::string table;
  Columns keys;
  std::optional<ColumnView> name;
  std::optional<ColumnView> value;
  std::vector<Columns> related;  ///< By relationship: the keys of its target.
  Columns parent;                ///< For the key attribute of a parent-child dimension.
  /// The keys of the finest attribute in the same table. Where rows disagree, the lowest of these wins.
  Columns precedence;
  std::vector<star::Item> precedence_items;
  /// The name of one of these columns, and a row's value in it as the source has it.
  std::function<std::string(const ColumnView&, std::size_t row)> describe_original;

  std::size_t size() const { return keys.front().size; }
};

/// Reads a dimension's source, with one query for each set of tables that its attributes need.
class DimensionRows {
 public:
  DimensionRows(const star::Schema& schema, star::DimensionId dimension);
  ~DimensionRows();

  std::vector<SourceQuery> queries() const;
  void read(const Workshop& workshop, const Step& step);
  const source::Tally& tally() const { return tally_; }

  /// There are none for a parent attribute.
  const AttributeRows& of(star::AttributeId attribute) const { return attributes_[attribute]; }
  /// Counts the keys of the dimension's table that its joins have dropped.
  void note_lost_keys(KeyErrors& errors) const;

 private:
  class Reading;
  AttributeRows bind_attribute(Reading& reading, std::size_t attribute) const;
  AttributeRows::Columns bind_keys(Reading& reading) const;

  const star::Schema& schema_;
  const star::Dimension& dimension_;
  std::vector<std::unique_ptr<Reading>> readings_;
  std::vector<Reading*> reading_of_;  ///< By attribute.
  Reading* reading_of_keys_ = nullptr;
  std::vector<AttributeRows> attributes_;
  AttributeRows::Columns unjoined_keys_;  ///< Of the key attribute; empty if its rows need no join.
  std::string joined_tables_;
  source::Tally tally_;
};

}  // namespace ck::process
