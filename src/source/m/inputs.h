#pragma once

// What the rows of an M text depend on, as far as that shows without evaluating it.

#include <optional>
#include <unordered_map>

#include "base/memo.h"
#include "source/folder.h"
#include "source/m/syntax.h"

namespace ck::m {

class Context;
struct DataSource;

/// Safe for any number of threads.
class Inputs {
 public:
  explicit Inputs(const Context& context);

  struct Known {
    /// It is one table or query of a database, with steps that each make a row from one row and constants.
    bool is_row_wise = false;
    /// Present if it reads nothing but these files and folders: no database, web page, clock or chance.
    std::optional<std::vector<source::File>> files;
  };
  Known of(std::string_view expression, std::span<const source::DeclaredColumn> columns) const;

 private:
  class Walk;
  std::unique_ptr<Document> parse_bound(std::string_view text) const;
  /// The text of the variable or shared expression that the node names. Null if it names neither.
  const Node* definition(const Node& node) const;
  /// Null unless the node names one.
  const DataSource* data_source(const Node& node) const;
  std::optional<std::string> constant_text(const Node& node, int& budget) const;
  bool is_row_wise(const Node& root) const;

  const Context& context_;
  std::unordered_map<std::string_view, std::size_t> positions_;
  Memo<std::size_t, std::unique_ptr<Document>> shared_;
  Memo<std::string, std::optional<std::vector<source::File>>> folders_;
};

}  // namespace ck::m
