#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/xml.h"
#include "engine/traces/vocabulary.h"

namespace ck::engine::traces {

/// Which events a trace keeps. The default keeps all.
class Filter {
 public:
  static constexpr std::size_t kMaxConditions = 1000;
  static constexpr std::size_t kMaxValueBytes = 1000;

  Filter() = default;
  /// Reads a `Filter` element.
  static Filter read(const xml::Element& filter);
  static Filter equal(Column column, std::string_view text);

  /// A condition on a column that events of this class never have is left out of account.
  bool passes(const Record& record) const { return judge(record).value_or(true); }

 private:
  enum class Test : std::uint8_t {
    And,
    Or,
    Not,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Like,
    NotLike
  };

  static Filter read_condition(const xml::Element& element, std::size_t& count);
  std::optional<bool> judge(const Record& record) const;
  bool holds_for(const Value& value) const;

  Test test_ = Test::And;
  std::vector<Filter> parts_;
  Column column_ = Column::EventClass;
  Value value_;  ///< Of the column's type. Text is folded.
};

/// The column that a `ColumnID` element names.
Column read_column(const xml::Element& id);
/// Reads an element that holds a date, perhaps with a time and an offset. Without one, it is in UTC.
DateTime read_time(const xml::Element& element);

}  // namespace ck::engine::traces
