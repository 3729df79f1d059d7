#pragma once

// Mining structures and their models. Plain data, like model/star.h.

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <span>
#include "model/star.h"

namespace ck::model {
struct Database;
}

namespace ck::mining {

/// `Ordered` and `Cyclical` columns are discrete, as they are to Microsoft's algorithms.
enum class Content : std::uint8_t { Discrete, Continuous, Discretized, Key, KeyTime, KeySequence, Table };
enum class Discretization : std::uint8_t { Automatic, EqualAreas, Clusters };

struct StructureColumn {
  std::string id;
  std::string name;
  Content content = Content::Discrete;
  DataType type = DataType::Text;    ///< Never `Decimal` or `Null`. `Integer` for a table.
  std::optional<std::size_t> table;  ///< The nested table that it is part of, which comes earlier among the columns.
  Discretization discretization = Discretization::Automatic;
  int buckets = 0;  ///< 0 leaves it to the method.
  bool not_null = false;
  std::string distribution;  ///< As declared. Nothing depends on it.
  std::string description;

  // Where its values come from, if the structure is bound.
  std::vector<star::Item> items;     ///< From a view: the value, then what identifies a key; or a table's foreign key.
  std::optional<star::Field> field;  ///< From a cube: an attribute,
  bool reads_name = false;           ///< of which it takes the members' names rather than their keys;
  std::optional<std::pair<star::FactId, star::MeasureId>> measure;  ///< or a measure;
  std::optional<star::FactId> fact;                                 ///< or, for a table, a measure group.

  bool is_key() const { return content >= Content::Key && content <= Content::KeySequence; }
};

/// A nested table's key column has the usage `Key`, and the table's own says what becomes of the rows' presence.
enum class Usage : std::uint8_t { Input, Predict, PredictOnly, Key };

struct ModelColumn {
  std::string id;
  std::string name;
  std::size_t source = 0;  ///< In `Structure::columns`.
  Usage usage = Usage::Input;
  std::optional<std::size_t> table;  ///< In `Model::columns`, where it comes earlier.
  bool regressor = false;
  bool existence_only = false;  ///< Only whether it has a value counts.
  std::string filter;           ///< Of a table: a DMX condition on the structure's rows. Empty for all.
  std::string description;
};

struct Model {
  std::string id;
  std::string name;
  std::string algorithm;  ///< As declared, such as `Microsoft_Naive_Bayes`.
  std::vector<std::pair<std::string, std::string>> parameters;
  std::vector<ModelColumn> columns;  ///< Without those that it ignores.
  std::string filter;                ///< A DMX condition on the structure's cases. Empty for all.
  bool allows_drillthrough = false;
  std::string description;
};

/// The source queries of an `INSERT INTO`.
struct Feed {
  struct Rows {
    std::string source;  ///< A data source's name or ID.
    std::string query;
    std::vector<std::string> targets;  ///< For each column of the query, a structure column's name, or "" to skip it.
    // For a nested table:
    std::string table;
    std::string case_column;  ///< A row belongs to the case whose query has, in this column,
    std::string own_column;   ///< the value that the row has in this one.
  };
  std::vector<Rows> rows;  ///< Those of the cases come first.
};

struct Structure {
  std::string id;
  std::string name;
  Collation collation;
  std::vector<StructureColumn> columns;
  std::vector<Model> models;
  bool keeps_cases = true;
  int holdout_percent = 0;         ///< 0 for no limit of this kind. With neither, nothing is held out.
  std::int64_t holdout_cases = 0;  ///< Likewise.
  std::int64_t holdout_seed = 0;   ///< 0 derives it from the ID.
  std::string description;

  enum class Origin : std::uint8_t { None, View, Cube, Feed };
  Origin origin = Origin::None;
  std::size_t cube = 0;
  Feed feed;
  star::ErrorPolicy errors;
  std::string unsupported;  ///< If set, the message with which processing is refused.
};

std::span<const Structure> structures_of(const model::Database& database);
const Model& model_of(const model::Database& database, star::MiningModelRef model);

/// `Discrete`, `Key Time` and so on, as in ASSL.
std::string_view to_string(Content content);

}  // namespace ck::mining
