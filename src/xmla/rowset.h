#pragma once

#include <map>

#include "base/xml.h"
#include "engine/rowset.h"
#include "xmla/output.h"

namespace ck::xmla {

// The contents of a rowset's `root` element.
void write_schema(const engine::Rowset& rowset, Output& out);
void write_data(const engine::Rowset& rowset, Output& out);

/// Without a schema, the columns are those that the rows show, as variants.
class RowsetReader {
 public:
  /// The root need hold no more than its schema.
  explicit RowsetReader(const xml::Element& root);

  void add(const xml::Element& row);
  engine::Rowset finish();

 private:
  engine::Rowset rowset_;
  std::map<std::string, std::size_t, std::less<>> positions_;  ///< By the name of a column's elements.
};

}  // namespace ck::xmla
