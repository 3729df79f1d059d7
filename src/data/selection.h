#pragma once

#include <vector>

#include "model/star.h"

namespace ck::data {

/// Builds the source query that gives some items for each row of one table, joining other tables as needed.
class Selection {
 public:
  Selection(const star::Schema& schema, star::TableId root);

  /// Returns the item's place in the query's select list. The key of a joined table is read from the foreign key that
  /// refers to it, with no join, so rows whose foreign key is null or dangling are seen and not lost.
  std::size_t add(const star::Item& item);

  const source::Query& query() const { return query_; }
  /// In the order of `query().tables`.
  const std::vector<star::TableId>& tables() const { return tables_; }
  /// In the order of `query().select`. Where items share a column, text gives way to any other type.
  const std::vector<DataType>& types() const { return types_; }

 private:
  struct Hop {
    const star::Relation* relation;
    bool to_parent;
    star::TableId from() const { return to_parent ? relation->child : relation->parent; }
    star::TableId to() const { return to_parent ? relation->parent : relation->child; }
  };
  std::vector<Hop> path_to(const star::Item& item) const;
  std::size_t place_of(star::TableId table) const;

  const star::Schema* schema_;
  std::vector<star::TableId> tables_;
  source::Query query_;
  std::vector<DataType> types_;
};

}  // namespace ck::data
