// The common functions of Visual Basic for Applications. Null gives null, except in `IIf` and `IsNull`.

#include <cmath>

#include "base/arithmetic.h"
#include "base/date_functions.h"
#include "base/format_string.h"
#include "base/number_functions.h"
#include "base/polling.h"
#include "base/text_functions.h"
#include "dmx/call.h"
#include "dmx/values.h"

namespace ck::dmx {
namespace {

using numbers::Rounding;
using vba::Interval;

struct Arguments {
  std::vector<Value> values;
  const Collation& collation;

  std::size_t size() const { return values.size(); }
  double number(std::size_t i) const { return arithmetic::to_double(values[i]); }
  std::int64_t integer(std::size_t i) const { return convert(values[i], DataType::Integer).integer(); }
  std::string text(std::size_t i) const { return to_display_text(values[i]); }
  DateTime date(std::size_t i) const {
    const std::optional<Value> read = coerce(values[i], DataType::DateTime);
    return (read ? *read : convert(values[i], DataType::DateTime)).date_time();
  }
  Value rounded(std::int64_t places, Rounding rounding) const { return numbers::round(number(0), places, rounding); }
};

Term bind_rule(const Call& call, DataType type, Value (*rule)(const Arguments&)) {
  std::vector<Term> terms;
  for (std::size_t i = 0; i < call.size(); ++i) terms.push_back(call.scalar(i));
  return scalar_term(type, [rule, terms = std::move(terms), collation = call.scope().collation] {
    pace();
    Arguments arguments{.collation = collation};
    for (const Term& term : terms) {
      if (arguments.values.emplace_back(term.value()).is_null()) return Value();
    }
    return rule(arguments);
  });
}

template <DataType kType, typename Rule>
constexpr Function rule(std::string_view signature, std::size_t least, std::size_t most, Rule) {
  return {
      .name = signature.substr(0, signature.find('(')),
      .signature = signature,
      .least = least,
      .most = most,
      .bind = [](Call& call) { return bind_rule(call, kType, [](const Arguments& a) { return Value(Rule()(a)); }); }};
}

template <Interval kInterval>
constexpr Function date_field(std::string_view signature) {
  return rule<DataType::Integer>(signature, 1, 1,
                                 [](const Arguments& a) { return vba::date_part(kInterval, a.date(0)); });
}

Term choose(Call& call) {
  Term yes = call.scalar(1);
  Term no = call.scalar(2);
  const DataType type = yes.field.type == no.field.type ? yes.field.type : DataType::Null;
  return scalar_term(type, [holds = bind_condition(call[0], call.scope()), yes = std::move(yes), no = std::move(no)] {
    return (holds() ? yes : no).value();
  });
}

Term is_null(Call& call) {
  return scalar_term(DataType::Boolean, [term = call.scalar(0)] { return term.value().is_null(); });
}

std::int64_t find_text(const Arguments& a) {
  const std::size_t first = a.size() - 2;
  return vba::instr(a.text(first), a.text(first + 1), first == 0 ? 1 : a.integer(0), &a.collation);
}

constexpr DataType kDouble = DataType::Double;
constexpr DataType kInteger = DataType::Integer;
constexpr DataType kText = DataType::Text;
constexpr DataType kDate = DataType::DateTime;
using A = const Arguments&;

constexpr auto kFunctions = std::to_array<Function>({
    {.name = "IIf", .signature = "IIf(condition, yes, no)", .least = 3, .most = 3, .bind = choose},
    {.name = "IsNull", .signature = "IsNull(value)", .least = 1, .most = 1, .bind = is_null},
    rule<kDouble>("Abs(number)", 1, 1, [](A a) { return std::abs(a.number(0)); }),
    rule<kDouble>("Exp(number)", 1, 1, [](A a) { return std::exp(a.number(0)); }),
    rule<kDouble>("Log(number)", 1, 1, [](A a) { return std::log(a.number(0)); }),
    rule<kDouble>("Sqr(number)", 1, 1, [](A a) { return std::sqrt(a.number(0)); }),
    rule<kInteger>("Sgn(number)", 1, 1, [](A a) { return a.number(0) > 0   ? 1
                                                         : a.number(0) < 0 ? -1
                                                                           : 0; }),
    rule<kDouble>("Int(number)", 1, 1, [](A a) { return a.rounded(0, Rounding::Floor); }),
    rule<kDouble>("Fix(number)", 1, 1, [](A a) { return a.rounded(0, Rounding::TowardZero); }),
    rule<kDouble>("Round(number [, places])", 1, 2,
                  [](A a) { return a.rounded(a.size() > 1 ? a.integer(1) : 0, Rounding::HalfEven); }),
    rule<kDouble>("CDbl(value)", 1, 1, [](A a) { return a.number(0); }),
    rule<kInteger>("CInt(value)", 1, 1, [](A a) { return convert(a.rounded(0, Rounding::HalfEven), kInteger); }),
    rule<kInteger>("CLng(value)", 1, 1, [](A a) { return convert(a.rounded(0, Rounding::HalfEven), kInteger); }),
    rule<kText>("CStr(value)", 1, 1, [](A a) { return a.text(0); }),
    rule<kDate>("CDate(value)", 1, 1, [](A a) { return a.date(0); }),
    rule<kDouble>("Val(text)", 1, 1, [](A a) { return vba::val(a.text(0)); }),
    rule<kText>("Format(value, format)", 2, 2, [](A a) { return FormatString(a.text(1)).apply(a.values[0]); }),
    rule<kInteger>("Len(text)", 1, 1, [](A a) { return vba::len(a.text(0)); }),
    rule<kText>("Left(text, length)", 2, 2, [](A a) { return Value(vba::left(a.text(0), a.integer(1))); }),
    rule<kText>("Right(text, length)", 2, 2, [](A a) { return Value(vba::right(a.text(0), a.integer(1))); }),
    rule<kText>("Mid(text, start [, length])", 2, 3,
                [](A a) { return Value(vba::mid(a.text(0), a.integer(1), a.size() > 2 ? a.integer(2) : INT64_MAX)); }),
    rule<kText>("Trim(text)", 1, 1, [](A a) { return Value(vba::trim(a.text(0))); }),
    rule<kText>("LTrim(text)", 1, 1, [](A a) { return Value(vba::ltrim(a.text(0))); }),
    rule<kText>("RTrim(text)", 1, 1, [](A a) { return Value(vba::rtrim(a.text(0))); }),
    rule<kText>("UCase(text)", 1, 1, [](A a) { return vba::ucase(a.text(0)); }),
    rule<kText>("LCase(text)", 1, 1, [](A a) { return vba::lcase(a.text(0)); }),
    rule<kInteger>("InStr([start,] text, sought)", 2, 3, [](A a) { return find_text(a); }),
    rule<kText>("Replace(text, sought, replacement)", 3, 3,
                [](A a) { return vba::replace(a.text(0), a.text(1), a.text(2), 1, -1, &a.collation); }),
    date_field<Interval::Year>("Year(date)"),
    date_field<Interval::Month>("Month(date)"),
    date_field<Interval::Day>("Day(date)"),
    date_field<Interval::Weekday>("Weekday(date)"),
    date_field<Interval::Hour>("Hour(date)"),
    date_field<Interval::Minute>("Minute(date)"),
    date_field<Interval::Second>("Second(date)"),
    rule<kDate>("DateSerial(year, month, day)", 3, 3,
                [](A a) { return vba::date_serial(a.integer(0), a.integer(1), a.integer(2)); }),
    rule<kDate>("DateAdd(interval, count, date)", 3, 3,
                [](A a) { return vba::date_add(vba::parse_interval(a.text(0)), a.integer(1), a.date(2)); }),
    rule<kInteger>("DateDiff(interval, from, to)", 3, 3,
                   [](A a) { return vba::date_diff(vba::parse_interval(a.text(0)), a.date(1), a.date(2)); }),
    rule<kInteger>("DatePart(interval, date)", 2, 2,
                   [](A a) { return vba::date_part(vba::parse_interval(a.text(0)), a.date(1)); }),
});

}  // namespace

std::span<const Function> vba_functions() { return kFunctions; }

}  // namespace ck::dmx
