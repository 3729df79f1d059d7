#pragma once

// DAX, as the engine uses it.

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/column.h"
#include "base/events.h"
#include "model/tabular/model.h"

namespace ck::scan {
class TableScanner;
struct Term;
}  // namespace ck::scan

namespace ck::semantic {
class RowSecurity;
}

namespace ck::dax {

class Library;
class Rowsets;

/// Completes a lowered model: the types and flaws of its expressions, what they read, the order of calculation, and the
/// columns of calculated tables that the definition does not list, which are added with the `id` 0. An expression that
/// is wrong is a flaw of its object. A circular dependency of calculated columns or tables is an error that names its
/// chain.
void analyze(tabular::Model& model);

/// The result of one `EVALUATE`.
struct Answer {
  struct Column {
    std::string name;  ///< `Sales[Amount]` or `[Total]`.
    DataType type;     ///< `Null` if its values can have several.
  };
  std::vector<Column> columns;
  std::vector<std::vector<Value>> rows;
};

/// Who asks, as `USERNAME` and its relatives tell it.
struct Caller {
  std::string user;
  std::string custom_data;  ///< Empty if the connection has none.
  int locale = 1033;
  /// The rows that their roles show. Null if none restricts them, which needs the program of the whole model.
  const semantic::RowSecurity* rows = nullptr;
  const Rowsets* rowsets = nullptr;  ///< For the INFO functions.
};

/// Whether the text begins as a DAX query does.
bool is_query(std::string_view text);

/// An analyzed model's expressions, each bound when it is first used. It depends on no data, so versions with the same
/// model share it. Safe for any number of threads.
class Program {
 public:
  explicit Program(std::shared_ptr<const tabular::Model> model);
  ~Program();

  const Library& library() const;

  // The scanner's tables have this model, or for a query the one of which it is the visible part.
  std::vector<Answer> query(std::string_view text, const std::map<std::string, Value, std::less<>>& parameters,
                            const Caller& caller, const scan::TableScanner& scanner, const Job& job) const;
  /// As `process::Calculator`.
  Column column(tabular::ColumnId column, tabular::Member first, std::uint32_t count, const scan::TableScanner& scanner,
                const Job& job) const;
  std::vector<Column> table(tabular::TableId table, const scan::TableScanner& scanner, const Job& job) const;
  /// A calculated column that is only arithmetic on its row, or a related column. The term's columns lack their paths.
  std::optional<scan::Term> term(tabular::ColumnId column) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace ck::dax
