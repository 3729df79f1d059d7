#include "live/arithmetic.h"

namespace ck::live {
namespace {

using Kind = scan::Term::Kind;

constexpr std::size_t kLongest = std::size_t{1} << 20;

/// A sum is null only where all its parts are. Keeping that apart from its value keeps a long one short.
struct Spelled {
  Operand value;
  std::string filled;    ///< With zero for null.
  std::string presence;  ///< The condition that it is not null.
};

class Speller {
 public:
  Speller(const Speech& speech, const std::function<Operand(std::size_t, std::size_t)>& column)
      : speech_(speech), column_(column) {}

  Spelled spell(const Number& number) const {
    if (number.kind == Kind::Constant) {
      const std::string literal = format("({})", speech_.literal(convert(number.constant, number.type)));
      return {{literal, type_of(number.type)}, literal, "1 = 1"};
    }
    if (number.kind == Kind::Column) {
      const Operand raw = column_(number.table, number.column);
      const std::string sql = speech_.converted(raw, number.type).sql;
      // Narrow integers would overflow where those of a model do not.
      return nullable(number.type == DataType::Integer ? format("CAST({} AS BIGINT)", sql) : sql, number.type,
                      raw.sql + " IS NOT NULL");
    }
    Spelled result = combine(number, spell(number.operands[0]), spell(number.operands[1]));
    if (result.value.sql.size() > kLongest)
      fail(ErrorKind::Limit, "An expression on the rows of a DirectQuery table needs over 1 MB of SQL.");
    return result;
  }

 private:
  static sql::Type type_of(DataType type) {
    return type == DataType::Integer ? sql::kBigInt : type == DataType::Decimal ? sql::kMoney : sql::kFloat;
  }

  static Spelled nullable(const std::string& sql, DataType type, std::string presence) {
    return {{sql, type_of(type)}, format("COALESCE({}, 0)", sql), std::move(presence)};
  }

  Spelled combine(const Number& number, const Spelled& left, const Spelled& right) const {
    const DataType first = number.operands[0].type;
    const DataType second = number.operands[1].type;
    const bool is_sum = number.kind == Kind::Add || number.kind == Kind::Subtract;
    const bool one_is_currency = (first == DataType::Decimal) != (second == DataType::Decimal);
    const bool is_exact =
        number.type != DataType::Double && first != DataType::Double && second != DataType::Double &&
        (is_sum || number.type == DataType::Integer || (number.kind == Kind::Multiply && one_is_currency));
    const bool rounds = number.type == DataType::Decimal && !is_exact;
    const bool keeps_units =
        rounds && !is_sum && one_is_currency && (number.kind == Kind::Multiply || first == DataType::Decimal);
    const auto operand = [&](const Spelled& one, DataType type) {
      const std::string& sql = is_sum ? one.filled : one.value.sql;
      if (is_exact || type == DataType::Double) return sql;
      return format("CAST({}{} AS DOUBLE PRECISION)", sql, keeps_units && type == DataType::Decimal ? " * 10000" : "");
    };
    const std::string a = operand(left, first);
    const std::string b = operand(right, second);
    std::string sql = number.kind == Kind::Divide
                          ? format("COALESCE({0} / NULLIF({1}, 0), {0} * CAST('Infinity' AS DOUBLE PRECISION))", a, b)
                          : format("({} {} {})", a,
                                   number.kind == Kind::Add        ? '+'
                                   : number.kind == Kind::Subtract ? '-'
                                                                   : '*',
                                   b);
    if (rounds) sql = format("(CAST({}{} AS DECIMAL(30,0)) * 0.0001)", sql, keeps_units ? "" : " * 10000");
    if (number.kind == Kind::Divide) return nullable(sql, number.type, left.presence);
    const std::string presence = format("({} {} {})", left.presence, is_sum ? "OR" : "AND", right.presence);
    if (!is_sum) return nullable(sql, number.type, presence);
    return {{format("CASE WHEN {} THEN {} END", presence, sql), type_of(number.type)}, sql, presence};
  }

  const Speech& speech_;
  const std::function<Operand(std::size_t, std::size_t)>& column_;
};

}  // namespace

Operand spell(const Number& number, const Speech& speech,
              const std::function<Operand(std::size_t table, std::size_t column)>& column) {
  if (number.kind != Kind::Column) return Speller(speech, column).spell(number).value;
  const Operand raw = column(number.table, number.column);
  // As in a load, exact numbers stay so where the model says Double.
  if (number.type != DataType::Double || !raw.type.is_exact()) return speech.converted(raw, number.type);
  return speech.delivered(raw);
}

}  // namespace ck::live
