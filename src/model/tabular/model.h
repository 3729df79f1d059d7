#pragma once

// A tabular model as processing, scanning and DAX see it. Plain data, fully resolved: defaults are applied and ids are
// valid. Levels 1050 to 1700 all lower to this.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/star.h"

namespace ck::m {
struct Section;
}

namespace ck::tabular {

using TableId = Id<struct TabularTableTag>;         ///< In `Model::tables`.
using ColumnId = Id<struct ColumnTag>;              ///< In `Model::columns`.
using RelationshipId = Id<struct RelationshipTag>;  ///< In `Model::relationships`.
using MeasureId = Id<struct TabularMeasureTag>;     ///< In `Model::measures`.

/// The `ID` of the TMSCHEMA rowsets. An object keeps it through edits and renames, and no other ever gets it.
using ObjectId = std::uint64_t;

/// Stands for one value of a column. Members are not in the order of their values.
using Member = std::uint32_t;
inline constexpr Member kBlank = 0;
inline constexpr Member kNoMember = 0xFFFF'FFFF;

/// With the numbers that clients know.
enum class State : std::uint8_t {
  Ready = 1,
  NoData = 3,
  CalculationNeeded = 4,
  SemanticError = 5,
  EvaluationError = 6,
  DependencyError = 7,
  Incomplete = 8,
  SyntaxError = 9,
};

/// Why an expression cannot be evaluated.
struct Flaw {
  State state = State::SemanticError;
  std::string message;
};

/// The expression of a calculated column or table. `dax::analyze` fills in all but its text.
struct Formula {
  std::string expression;
  std::optional<Flaw> flaw;
  /// Equal while the text, and that of the measures and calculated objects that it uses, are.
  std::uint64_t checksum = 0;
  // What it reads, through measures too.
  std::vector<ColumnId> columns;  ///< All that it names, and those of the tables that it reads whole.
  /// Those of which a row's value can depend on any row. It lacks a column's own table if that is read only at the
  /// column's own row.
  std::vector<TableId> tables;
  std::vector<TableId> related;  ///< Those that are read only by `RELATED` from that row.
  bool moves_filters = false;    ///< It turns rows into filters or sets any, so relationships count as read.
  bool is_volatile = false;      ///< It calls `NOW`, `TODAY`, `RAND` or the like.
};

struct Column {
  enum class Kind : std::uint8_t {
    RowNumber,  ///< Hidden. Its members count the rows from 1, and `kBlank` is the blank row.
    Data,       ///< Read by its table's partitions, of whatever kind.
    Calculated,
  };
  ObjectId id = 0;
  std::string name;
  TableId table;
  Kind kind = Kind::Data;
  /// Currency is `Decimal`. It is `Null` for binary data, which is not read, and until an inferred type is known.
  DataType type = DataType::Text;
  bool is_type_inferred = false;
  /// In a calculated table, the column of its expression: `[Name]` or `Table[Name]`.
  std::string source_column;
  Formula formula;
  bool is_key = false;
  bool is_unique = false;
  bool is_nullable = true;
  bool is_hidden = false;
  bool prefers_codes = false;  ///< `encodingHint` is `hash`.
  std::optional<ColumnId> sort_by;
  std::string format_string;
  /// A checksum of all that decides its values, but for the rows. Stored data goes by it. See `data::name_storage`.
  std::uint64_t storage = 0;
};

struct Partition {
  enum class Kind : std::uint8_t { Query, M, Calculated, CalculationGroup };
  enum class Mode : std::uint8_t {
    Import,
    Dual,         ///< Imported, and also joined to live tables in the source.
    DirectQuery,  ///< Its rows stay in the source.
    Sample,       ///< Beside a DirectQuery one, some of whose rows it repeats for a designer. It is never read.
  };
  ObjectId id = 0;
  std::string name;
  Kind kind = Kind::Query;
  std::string text;         ///< SQL or M.
  star::SourceId source;    ///< Of a query.
  source::Table table;      ///< At levels 1050 to 1103, what it reads if it has no query.
  std::string assl_id;      ///< At those levels, its `ID`.
  std::string unsupported;  ///< If set, the message with which refreshing it is refused.
  Mode mode = Mode::Import;

  bool is_stored() const { return mode <= Mode::Dual; }
};

struct Hierarchy {
  ObjectId id = 0;
  std::string name;
  std::vector<ColumnId> levels;  ///< Top first.
};

struct CalculationItem {
  ObjectId id = 0;
  std::string name;
  int ordinal = -1;
  std::string expression;
  std::string format_expression;
};

struct CalculationGroup {
  int precedence = 0;
  ColumnId name_column;
  std::optional<ColumnId> ordinal_column;
  std::vector<CalculationItem> items;
  std::string no_selection_expression;
  std::string multiple_or_empty_selection_expression;
};

/// A stored roll-up of a table's rows.
struct Aggregation {
  std::string name;
  std::vector<ColumnId> group_by;  ///< Of the table, or of those that its active relationships lead to.
  std::vector<ColumnId> sums;      ///< Numeric columns of the table. Rows are always counted.
};

struct Table {
  ObjectId id = 0;
  std::string name;
  ColumnId row_number;
  std::vector<ColumnId> columns;  ///< In their order, without the row number.
  std::vector<Partition> partitions;
  std::vector<Hierarchy> hierarchies;
  std::vector<Aggregation> aggregations;
  std::optional<Formula> formula;  ///< Of a calculated table, which has one partition.
  std::optional<CalculationGroup> calculation_group;
  bool is_date_table = false;  ///< `dataCategory` is `Time`.
  bool is_hidden = false;
  std::string assl_id;      ///< At levels 1050 to 1103, the `ID` of its dimension.
  std::string unsupported;  ///< If set, the message with which queries that read it are refused.
  bool is_live = false;     ///< It has a DirectQuery partition.
};

struct Relationship {
  enum class Kind : std::uint8_t { ManyToOne, OneToOne, ManyToMany };
  ObjectId id = 0;
  std::string name;
  ColumnId from;  ///< The many side, if there is only one.
  ColumnId to;    ///< Filters flow from here.
  Kind kind = Kind::ManyToOne;
  bool is_active = true;
  bool filters_both_ways = false;  ///< Always so for one to one.
  bool joins_on_date = false;      ///< The time of day is ignored.
  bool assumes_integrity = false;  ///< `relyOnReferentialIntegrity`: in the source, every key has its row.
};

struct Measure {
  ObjectId id = 0;
  std::string name;
  TableId table;
  std::string expression;
  std::string format_string;
  std::string format_expression;
  bool is_hidden = false;
  std::string detail_rows;  ///< Its own expression, or else its table's. Empty for the rows of that table.
  // `dax::analyze` fills these in.
  DataType type = DataType::Null;  ///< `Null` if it can have several.
  std::optional<Flaw> flaw;
};

/// A user-defined function.
struct Function {
  std::string name;
  std::string expression;
};

struct Model {
  std::string name;  ///< Of the one cube that clients see.
  Collation collation;
  int locale = 1033;
  bool merges_value_filters = true;           ///< `valueFilterBehavior` is not `independent`.
  std::vector<star::DataSource> sources;      ///< For queries. An `id` is the name, except at levels 1050 to 1103.
  std::shared_ptr<const m::Section> section;  ///< Never null.
  std::vector<Table> tables;
  std::vector<Column> columns;
  std::vector<Relationship> relationships;
  std::vector<Measure> measures;
  std::vector<Function> functions;
  /// The calculated columns, and the row numbers of the calculated tables, each after those that it reads.
  /// `dax::analyze` fills it in.
  std::vector<ColumnId> calculation_order;

  const Table& table_of(ColumnId column) const { return tables[columns[column].table]; }
  // Names ignore case.
  std::optional<TableId> find_table(std::string_view name) const;
  std::optional<ColumnId> find_column(TableId table, std::string_view name) const;
  std::optional<MeasureId> find_measure(std::string_view name) const;
  /// `'Sales'[Amount]`
  std::string full_name(ColumnId column) const;
};

}  // namespace ck::tabular
