// The worksheet functions that formulas borrow from Excel. `Excel!` finds those of VBA too, so only what differs is
// here.

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/arithmetic.h"
#include "base/characters.h"
#include "base/format_string.h"
#include "base/number_functions.h"
#include "base/periods.h"
#include "base/polling.h"
#include "base/text_functions.h"
#include "mdx/functions/arguments.h"

namespace ck::mdx::functions {
namespace {

using numbers::Rounding;

template <Rounding rounding>
Value rounded(Call& call) {
  const Value& value = call.value(0);
  return value.is_null() ? value
                         : numbers::round(value.is_number() ? value : call.number(0), call.integer(1), rounding);
}

template <Rounding rounding>
Value to_multiple(Call& call) {
  const double step = call.number(1, 1);
  if (call.number(0) > 0 && step < 0) call.refuse("needs a positive step for a positive number.");
  return step == 0 ? 0.0 : numbers::round_to_multiple(call.number(0), step, rounding);
}

/// It has the sign of the divisor.
Value remainder(Call& call) {
  const double divisor = call.number(1);
  const double rest = finite(call, std::fmod(call.number(0), divisor));
  return rest != 0 && (rest < 0) != (divisor < 0) ? rest + divisor : rest;
}

Value chosen(Call& call, double (*ways)(double, double), std::size_t index) {
  const double count = std::trunc(call.number(0));
  const double taken = std::trunc(call.number(index));
  if (!(taken >= 0 && taken <= count))
    call.refuse("needs numbers that are not negative, the first being the greatest.");
  return finite(call, ways(count, taken));
}

void sort(std::vector<double>& numbers) {
  std::ranges::sort(numbers, [](double left, double right) {
    pace();
    return arithmetic::compare(left, right) < 0;
  });
}

Value percentile(const Call& call, std::vector<double>& numbers, double share) {
  if (!(share >= 0 && share <= 1)) call.refuse("has a second argument that is out of range.");
  sort(numbers);
  const double place = share * static_cast<double>(numbers.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  return std::lerp(numbers[below], numbers[std::min(below + 1, numbers.size() - 1)], place - std::floor(place));
}

template <bool from_top>
Value ranked(Call& call, std::vector<double>& numbers) {
  const std::int64_t rank = call.integer(1);
  if (rank < 1 || rank > std::ssize(numbers)) call.refuse(format("needs a rank from 1 to {}.", numbers.size()));
  sort(numbers);
  return numbers[from_top ? numbers.size() - rank : rank - 1];
}

/// Of one array, or else of the arguments that are not empty.
template <Value (*reduce)(Call&, std::vector<double>&)>
Values over_numbers(Call& call) {
  if (call.count() == 1 && call.expression.arguments[0]->calls("SetToArray")) return over_array(call, 0, reduce);
  Values result;
  for (call.row = 0; call.row < call.batch().rows; ++call.row) {
    std::vector<double> numbers;
    for (std::size_t i = 0; i < call.count(); ++i) {
      if (!call.value(i).is_null()) numbers.push_back(call.number(i));
    }
    result.items.push_back(numbers.empty() ? Value() : reduce(call, numbers));
  }
  return result;
}

Value sum(Call&, std::vector<double>& numbers) { return std::ranges::fold_left(numbers, 0.0, std::plus()); }
Value product(Call&, std::vector<double>& numbers) { return std::ranges::fold_left(numbers, 1.0, std::multiplies()); }
Value least(Call&, std::vector<double>& numbers) { return std::ranges::min(numbers); }
Value greatest(Call&, std::vector<double>& numbers) { return std::ranges::max(numbers); }
Value median(Call& call, std::vector<double>& numbers) { return percentile(call, numbers, 0.5); }
Value average(Call& call, std::vector<double>& numbers) {
  return sum(call, numbers).real() / static_cast<double>(numbers.size());
}

Value position(Call& call) {
  const std::int64_t found = vba::instr(call.text(1), call.text(0), call.integer(2, 1));
  if (found == 0) call.refuse("did not find the text.");
  return found;
}

Value trimmed(Call& call) { return vba::squeeze(call.text(0)); }

DateTime months_later(Call& call) {
  return midnight_of(vba::date_add(vba::Interval::Month, call.integer(1), date(call, 0)));
}

constexpr FunctionRecord kFunctions[] = {
    {"Round(value Number, [value Places]) -> value", "Rounds, halves away from zero.",
     rounded<Rounding::HalfAwayFromZero>},
    {"RoundUp(value Number, [value Places]) -> value", "Rounds away from zero.", rounded<Rounding::AwayFromZero>},
    {"RoundDown(value Number, [value Places]) -> value", "Rounds towards zero.", rounded<Rounding::TowardZero>},
    {"Trunc(value Number, [value Places]) -> value", "Rounds towards zero.", rounded<Rounding::TowardZero>},
    {"Ceiling(value Number, [value Step]) -> value", "Rounds up to a multiple.", to_multiple<Rounding::Ceiling>},
    {"Floor(value Number, [value Step]) -> value", "Rounds down to a multiple.", to_multiple<Rounding::Floor>},
    {"Mod(value Number, value Divisor) -> value", "The remainder, with the divisor's sign.", remainder},
    {"Sign(value Number) -> value", "-1, 0 or 1.",
     +[](Call& call) { return Value(arithmetic::compare(call.number(0), 0.0)); }},
    {"Power(value Number, value Exponent) -> value", "Raises to a power.",
     +[](Call& call) { return Value(finite(call, std::pow(call.number(0), call.number(1)))); }},
    {"Sqrt(value Number) -> value", "The square root.",
     +[](Call& call) { return Value(finite(call, std::sqrt(call.number(0)))); }},
    {"Ln(value Number) -> value", "The natural logarithm.",
     +[](Call& call) { return Value(finite(call, std::log(call.number(0)))); }},
    {"Log10(value Number) -> value", "The logarithm to base 10.",
     +[](Call& call) { return Value(finite(call, std::log10(call.number(0)))); }},
    {"Log(value Number, [value Base]) -> value", "The logarithm to a base, by default 10.",
     +[](Call& call) { return Value(finite(call, std::log10(call.number(0)) / std::log10(call.number(1, 10)))); }},
    {"Pi() -> value", "The ratio of a circle's circumference to its diameter.",
     +[](Call&) { return Value(std::numbers::pi); }},
    {"Fact(value Number) -> value", "The factorial.",
     +[](Call& call) { return chosen(call, numbers::permutations, 0); }},
    {"Permut(value Count, value Chosen) -> value", "The number of ordered choices.",
     +[](Call& call) { return chosen(call, numbers::permutations, 1); }},
    {"Combin(value Count, value Chosen) -> value", "The number of unordered choices.",
     +[](Call& call) { return chosen(call, numbers::combinations, 1); }},
    {"NormSDist(value Z) -> value", "The standard normal distribution function.",
     +[](Call& call) { return Value(std::erfc(-call.number(0) / std::numbers::sqrt2) / 2); }},

    {"Sum(value Numbers...) -> value", "The sum of numbers or of an array.", over_numbers<sum>},
    {"Product(value Numbers...) -> value", "The product of numbers or of an array.", over_numbers<product>},
    {"Average(value Numbers...) -> value", "The mean of numbers or of an array.", over_numbers<average>},
    {"Median(value Numbers...) -> value", "The middle of numbers or of an array.", over_numbers<median>},
    {"Min(value Numbers...) -> value", "The least of numbers or of an array.", over_numbers<least>},
    {"Max(value Numbers...) -> value", "The greatest of numbers or of an array.", over_numbers<greatest>},
    {"Large(value Array, value Rank) -> value", "The number of that rank from the top.",
     +[](Call& call) { return over_array(call, 0, ranked<true>); }},
    {"Small(value Array, value Rank) -> value", "The number of that rank from the bottom.",
     +[](Call& call) { return over_array(call, 0, ranked<false>); }},
    {"Percentile(value Array, value Share) -> value", "The number below which a share of an array lies, interpolated.",
     +[](Call& call) {
       return over_array(call, 0, [](Call& at, std::vector<double>& all) { return percentile(at, all, at.number(1)); });
     }},
    {"Quartile(value Array, value Quarters) -> value", "The percentile at 0 to 4 quarters.",
     +[](Call& call) {
       return over_array(call, 0, [](Call& at, std::vector<double>& all) {
         return percentile(at, all, std::trunc(at.number(1)) / 4);
       });
     }},

    {"Upper(value Text) -> value", "Upper case.", +[](Call& call) { return Value(vba::ucase(call.text(0))); }},
    {"Lower(value Text) -> value", "Lower case.", +[](Call& call) { return Value(vba::lcase(call.text(0))); }},
    {"Trim(value Text) -> value", "Leaves only single spaces between words.", trimmed},
    {"Rept(value Text, value Count) -> value", "A text that many times.",
     +[](Call& call) {
       if (call.integer(1) < 0) call.refuse("needs a count that is not negative.");
       return Value(repeat(call.text(0), call.integer(1)));
     }},
    {"Substitute(value Text, value Sought, value Replacement) -> value", "Replaces each occurrence of a text.",
     +[](Call& call) { return Value(vba::replace(call.text(0), call.text(1), call.text(2))); }},
    {"Replace(value Text, value Start, value Length, value Replacement) -> value",
     "Replaces the characters at a place.",
     +[](Call& call) {
       const std::string text = call.text(0);
       return Value(format("{}{}{}", vba::left(text, call.integer(1) - 1), call.text(3),
                           vba::mid(text, call.integer(1) + call.integer(2))));
     }},
    {"Find(value Sought, value Text, [value Start]) -> value", "Where one text first occurs in another, minding case.",
     position},
    {"Text(value, value Format) -> value", "A value as a format string shows it.",
     +[](Call& call) { return Value(FormatString(call.text(1), locale(call)).apply(call.value(0))); }},

    {"Date(value Year, value Month, value Day) -> value", "A date from its parts.",
     +[](Call& call) { return Value(vba::date_serial(call.integer(0), call.integer(1), call.integer(2))); }},
    {"EDate(value Date, value Months) -> value", "The day some months later.",
     +[](Call& call) { return Value(months_later(call)); }},
    {"EoMonth(value Date, value Months) -> value", "The last day of the month some months later.",
     +[](Call& call) { return Value(midnight_of(end_of(vba::Interval::Month, months_later(call)))); }},
};

}  // namespace

Table excel() { return kFunctions; }

}  // namespace ck::mdx::functions
