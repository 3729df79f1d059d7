#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/events.h"
#include "mining/trained.h"

namespace ck::dmx {

struct Answer {
  struct Heading {
    std::string name;
    DataType type = DataType::Null;  ///< `Null` if it can differ from row to row.
    std::vector<Heading> nested;  ///< Of a nested table. Its cell is an integer, the position of its rows in `tables`.
  };
  using Row = std::vector<Value>;

  std::vector<Heading> headings;
  std::vector<Row> rows;
  std::vector<std::vector<Row>> tables;
};

/// The database, as the caller may see it. Each call fails with the right error if the caller lacks the right, or the
/// object is missing or unprocessed. Names ignore case.
class Host {
 public:
  enum class Use : std::uint8_t { Predict, Browse, DrillThrough };
  struct SourceRows {
    std::vector<std::string> names;
    std::vector<Column> columns;
    std::size_t count = 0;
    std::vector<std::size_t> undeclared;  ///< The columns of text files, which may really hold numbers or dates.
  };

  virtual ~Host() = default;
  virtual std::string database_name() const = 0;
  virtual std::shared_ptr<const mining::Trained> model(std::string_view name, Use use) const = 0;
  /// For drilling through to the structure itself: its `CASES`, or `StructureColumn`.
  virtual const mining::Structure& structure(std::string_view name) const = 0;
  /// Of a structure that one of those two gave.
  virtual mining::Cases cases(const mining::Structure& structure) const = 0;
  /// `OPENQUERY`.
  virtual SourceRows read(std::string_view data_source, std::string_view query) const = 0;
};

using Parameters = std::map<std::string, Value, std::less<>>;

/// Answers a `SELECT`. It fails once the answer has more than `max_cells` values, unless that is 0.
Answer run_query(std::string_view text, const Host& host, const Parameters& parameters, std::size_t max_cells,
                 const Job& job);

/// All of `SELECT * FROM model.CONTENT`, or of `DIMENSION_CONTENT`.
Answer content_of(const mining::Trained& model, std::string_view database_name, bool for_dimension);

/// What a model trains on: the cases that are not held out and pass its filter, with the nested rows that pass theirs.
mining::Cases training_cases(const mining::Structure& structure, const mining::Model& model, const mining::Cases& cases,
                             const Job& job);
/// Fails if one of the model's filters does not parse, or names what the structure lacks.
void check_filters(const mining::Structure& structure, const mining::Model& model);

}  // namespace ck::dmx
