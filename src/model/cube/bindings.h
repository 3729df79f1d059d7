#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "model/cube/object.h"
#include "model/overrides.h"
#include "model/star.h"

namespace ck::assl {

/// Reads a `DataType` property. Nothing if it is absent or `Inherited`.
std::optional<DataType> read_data_type(const Object& object);

/// Lowers the data sources and views of a database, and resolves what other objects bind to in them.
class Bindings {
 public:
  /// A position among the database's views.
  using View = std::size_t;

  /// Adds the sources, tables and relations to the schema, which must outlive this.
  Bindings(const Object& database, star::Schema& schema);

  star::SourceId source(const Object& binding) const;
  /// The view that a binding's `DataSourceViewID` names.
  View view(const Object& binding) const;
  /// The view of a dimension or cube: that of its `Source`, or else the only one.
  View view_of(const Object& object) const;
  /// The table that a binding's `TableID` names.
  star::TableId table(View view, const Object& binding);
  /// A data item whose source is a `ColumnBinding`.
  star::Item column(View view, const Object& item, const Collation& inherited);
  /// What the `Source` of a partition, or of a `Binding` for one, names.
  star::Overrides::Rows rows(const Object& partition, const Object& cube, star::TableId fact_table,
                             const std::string& name);
  /// A table with no columns, for objects that cannot be processed and so have no real one.
  star::TableId no_table();

  /// Lays a command's view over the stored one with its ID. Tables and columns that it leaves out stay as they are.
  void override_view(const Object& view);
  /// Fails if nothing was bound to a table after the first `stored`: its name is then a mistake.
  void reject_unused_tables(std::size_t stored) const;

 private:
  using Positions = std::unordered_map<std::string, std::size_t>;

  star::SourceId own_database();
  void read_view(const Object& view, View position);
  star::TableId add_table(star::Table table);
  void read_table(const Object& view, const xml::Element& element, star::TableId id);
  void add_constraints(const Object& view, View position, const xml::Element& data_set);
  void add_relationships(const Object& view, View position, const xml::Element& element);
  star::TableId find_table(View view, std::string_view id, const Object& referrer) const;
  const source::DeclaredColumn& find_column(star::TableId table, std::string_view id, const Object& referrer) const;

  star::Schema& schema_;
  Index sources_;
  Index views_;
  std::vector<Positions> tables_;      ///< By view.
  std::vector<star::SourceId> homes_;  ///< By view.
  std::vector<Positions> columns_;     ///< By table.
  std::vector<bool> bound_;            ///< By table.
  std::optional<star::SourceId> own_database_;
  std::optional<star::TableId> no_table_;
};

/// The `xsi:type` of an object's `Source`; empty if it has none.
std::string_view binding_type(const Object& object);

}  // namespace ck::assl
