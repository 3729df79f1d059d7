#pragma once

// A database as refreshing sees it, whichever kind it is: tables, each made of parts that are loaded one at a time.

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "data/snapshot.h"
#include "model/cube/annotations.h"
#include "process/command.h"
#include "process/tabular/refresh.h"
#include "refresh/period.h"

namespace ck::xml {
struct Element;
}
namespace ck::tmsl {
class Object;
}

namespace ck::refresh {

using assl::kFrozen;

/// An object's annotations whose names begin with `Cubekiln.`
class Annotations {
 public:
  void add_from(const xml::Element& object);
  void add_from(const tmsl::Object& object);
  /// Names ignore case. Null if there is none.
  const std::string* find(std::string_view name) const;

 private:
  void add(std::string_view name, std::string_view text);
  std::map<std::string, std::string> texts_;
};

/// Those of a database and, if it has a `tree`, of its model.
Annotations annotations_of(const xml::Element& database, const tmsl::Object* tree);

struct Table;

/// A partition, or the whole of a cube's dimension.
struct Part {
  const Table* table = nullptr;
  std::size_t index = 0;
  std::string id;  ///< In ASSL; for TMSL its name.
  std::string name;
  std::string entry;  ///< The store entry that holds its data. It is the same in every version.
  Annotations annotations;
  std::optional<Period> period;  ///< That its rows belong to, where that is known.
  bool is_frozen = false;
  bool is_live = false;          ///< Its rows stay in the source.
  bool is_holap = false;         ///< It is live, but has stored aggregations, and the fingerprint of their rows.
  bool is_mined = false;         ///< A mining dimension, which follows its model and has no source.
  bool is_policy_range = false;  ///< A `refreshPolicy` gives it its rows.

  std::optional<data::Report> report;       ///< Absent while it is unprocessed.
  const data::Partition* stored = nullptr;  ///< Null then too, and for a dimension.
  bool is_rebound = false;
  bool is_incomplete = false;  ///< Its rows lack a column.

  std::uint64_t rows() const { return report ? report->rows : 0; }
  /// "partition 'P' of measure group 'G'", as events name it.
  std::string describe() const;
  /// `Cube/Group/Partition`, `Table/Partition` or `Dimension`.
  std::string path() const;

  // Each is for its kind of table.
  process::PartitionRef in_cube() const;
  process::Refresh::Partition in_table() const;
};

/// Calculated tables are none of these, since they have no source, nor are DirectQuery tables that store nothing.
struct Table {
  /// A mining structure is a table only to be surveyed, and is not among those of a `Subject`.
  enum class Kind : std::uint8_t { Dimension, MeasureGroup, Tabular, MiningStructure };

  Kind kind = Kind::Tabular;
  std::size_t index = 0;  ///< Its `star::DimensionId`, `star::FactId` or `tabular::TableId`.
  std::string id;         ///< In ASSL, where that of a tabular table is its measure group's; for TMSL its name.
  std::string name;
  std::size_t cube = 0;  ///< That holds a measure group.
  std::string cube_id;   ///< Set wherever `id` is a measure group's.
  std::string cube_name;
  Annotations annotations;
  bool is_excluded = false;                            ///< `excludeFromModelRefresh`
  std::shared_ptr<const tmsl::Object> refresh_policy;  ///< Null if it has none.
  std::vector<Part> parts;
  std::vector<const Table*> targets;  ///< The dimensions or one sides that its keys lead to, directly or not.

  std::uint64_t rows() const;
  /// "measure group 'G'"
  std::string describe() const;
  std::string path() const;
};

/// Some parts of one table, and at least one: "3 partitions of table 'T'".
std::string describe(const std::vector<const Part*>& parts);

/// One version of a database. It keeps that version's files.
class Subject {
 public:
  /// `database` and `tree` are the definition that the snapshot's model was made from; `tree` may be null.
  Subject(std::shared_ptr<const data::Snapshot> snapshot, const xml::Element& database, const tmsl::Object* tree);
  Subject(Subject&&) = default;
  Subject& operator=(Subject&&) = default;

  const std::shared_ptr<const data::Snapshot>& snapshot() const { return snapshot_; }
  const model::Database& model() const { return *snapshot_->model(); }
  const Annotations& annotations() const { return annotations_; }
  /// Dimensions come first.
  const std::vector<Table>& tables() const { return tables_; }

  /// By `Part::entry`. Null if there is none.
  const Part* part_at(std::string_view entry) const;
  /// The same table in this version. Null if there is none.
  const Table* twin_of(const Table& other) const;

  /// What a reference such as `Sales/Orders/2024` or `dimension:Date` stands for.
  struct Named {
    std::vector<const Table*> tables;  ///< Those that it names whole.
    std::vector<const Part*> parts;    ///< All that it holds.
  };
  /// Nothing if no object has that name. Fails if several have.
  std::optional<Named> try_find(std::string_view reference) const;
  /// Fails if none has.
  Named find(std::string_view reference) const;
  /// The position of the cube with this name or ID. Fails if there is none.
  std::size_t find_cube(std::string_view name) const;

 private:
  void add_dimensions(const xml::Element& database);
  void add_measure_groups(const xml::Element& database);
  void add_tables(const xml::Element& database, const tmsl::Object* tree);

  std::shared_ptr<const data::Snapshot> snapshot_;
  Annotations annotations_;
  std::vector<Table> tables_;
  std::map<std::string_view, const Part*> by_entry_;
};

}  // namespace ck::refresh
