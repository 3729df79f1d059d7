#include "base/text.h"

#include <algorithm>
#include <array>
#include <vector>

#include "base/characters.h"
#include "base/culture.h"
#include "base/format_cache.h"
#include "base/number_functions.h"
#include "base/text_functions.h"
#include "dax/functions/scalar/families.h"
#include "dax/functions/scalar/wildcards.h"

namespace ck::dax::scalar {
namespace {

std::int64_t at_least(std::int64_t least, std::int64_t given, std::string_view argument) {
  if (given < least) fail(ErrorKind::Invalid, "The {} must be {} or more, not {}.", argument, least, given);
  return given;
}

std::int64_t start_of(const Arguments& arguments, std::size_t index) {
  return at_least(1, integer(arguments, index, 1), "start");
}
std::int64_t count_of(const Arguments& arguments, std::size_t index) {
  return at_least(0, integer(arguments, index, 1), "number of characters");
}

std::int64_t position_of(std::string_view within, std::string_view sought, std::int64_t start, bool exact) {
  if (sought.empty() && start == 1) return 1;
  return exact ? vba::instr(within, sought, start) : search_with_wildcards(within, sought, start);
}

template <bool exact>
Value find(const Arguments& arguments) {
  const std::string sought = text(arguments, 0);
  const std::string within = text(arguments, 1);
  if (const std::int64_t position = position_of(within, sought, start_of(arguments, 2), exact)) return position;
  if (!arguments.has(3)) {
    fail(ErrorKind::Invalid,
         "The text '{:.200}' is not in '{:.200}'. A fourth argument gives the result for that case.", sought, within);
  }
  return as_type(arguments[3], DataType::Integer, arguments.model.locale);
}

template <bool exact>
Value contains(const Arguments& arguments) {
  return position_of(text(arguments, 0), text(arguments, 1), 1, exact) > 0;
}

Value joined(const Arguments& arguments, std::size_t first, std::string_view separator) {
  std::string result = text(arguments, first);
  for (std::size_t i = first + 1; i < arguments.size(); ++i) {
    result.append(separator).append(text(arguments, i));
    require_text_fits(result.size());
  }
  return result;
}

Value replace(const Arguments& arguments) {
  const std::string old = text(arguments, 0);
  const std::string_view before = vba::left(old, start_of(arguments, 1) - 1);
  const std::string_view removed = vba::left(std::string_view(old).substr(before.size()), count_of(arguments, 2));
  const std::string added = text(arguments, 3);
  require_text_fits(old.size() + added.size());
  return std::string(old).replace(before.size(), removed.size(), added);
}

Value substitute(const Arguments& arguments) {
  const std::string within = text(arguments, 0);
  const std::string sought = text(arguments, 1);
  if (!arguments.has(3)) return vba::replace(within, sought, text(arguments, 2));
  std::string_view rest = within;
  for (std::int64_t left = at_least(1, integer(arguments, 3), "instance"); !sought.empty(); --left) {
    const std::size_t at = find_bytes(rest, sought);
    if (at == std::string_view::npos) break;
    if (left == 1)
      return std::string(within).replace(within.size() - rest.size() + at, sought.size(), text(arguments, 2));
    rest.remove_prefix(at + sought.size());
  }
  return within;
}

Value trimmed(const Arguments& arguments) { return vba::squeeze(text(arguments, 0)); }

Value formatted(const Arguments& arguments) {
  const Locale& locale =
      arguments[2].is_null() ? locale_of(arguments.model.locale) : Culture::named(text(arguments, 2)).locale;
  return cached_format(text(arguments, 1), locale).apply(arguments[0]);
}

Value fixed(const Arguments& arguments) {
  constexpr std::int64_t kMostPlaces = 127;
  const std::int64_t places = integer(arguments, 1, 2);
  if (places > kMostPlaces)
    fail(ErrorKind::Invalid, "There can be at most {} decimal places, not {}.", kMostPlaces, places);
  const std::string format =
      (as_boolean(arguments[2]) ? "0" : "#,##0") + (places > 0 ? "." + std::string(places, '0') : "");
  const Value rounded = numbers::round(number(arguments, 0), places, numbers::Rounding::HalfAwayFromZero);
  return cached_format(format, locale_of(arguments.model.locale)).apply(rounded);
}

Value character(const Arguments& arguments) {
  const std::int64_t code = truncated(arguments, 0);
  const bool is_in_xml = code >= ' ' ? code != 0xFFFE && code != 0xFFFF : code == '\t' || code == '\n' || code == '\r';
  if (!is_character(code) || !is_in_xml)
    fail(ErrorKind::Invalid, "No character that XML allows has the number {}.", code);
  return to_utf8(code);
}

Value code_of(const Arguments& arguments) {
  const std::string given = text(arguments, 0);
  std::string_view rest = given;
  return rest.empty() ? Value() : Value(std::int64_t{take_character(rest)});
}

std::vector<std::string> path_items(const Arguments& arguments) {
  std::vector<std::string> items(1);
  for (const char c : text(arguments, 0)) {
    if (c == '|') {
      items.emplace_back();
    } else {
      items.back() += c;
    }
  }
  return items;
}

/// `TEXT` or 0, or `INTEGER` or 1.
DataType item_type(const Value& given) {
  const std::string name = to_text(given);
  if (name.empty() || name == "TEXT" || name == "0") return DataType::Text;
  return name == "INTEGER" || name == "1" ? DataType::Integer : DataType::Null;
}

DataType path_item_type(std::span<const DataType> types, std::span<const Value> constants) {
  if (types.size() < 3) return DataType::Text;
  return constants[2].is_null() ? DataType::Null : item_type(constants[2]);
}

template <bool from_end>
Value path_item(const Arguments& arguments) {
  const DataType type = item_type(arguments[2]);
  require(type != DataType::Null, "The type must be TEXT, INTEGER, 0 or 1.");
  const std::vector<std::string> items = path_items(arguments);
  const std::int64_t position = integer(arguments, 1);
  if (position < 1 || position > std::ssize(items)) return {};
  const std::string& item = items[from_end ? items.size() - position : position - 1];
  return item.empty() ? Value() : as_type(item, type, arguments.model.locale);
}

Value path_contains(const Arguments& arguments) {
  const std::string sought = text(arguments, 1);
  const auto is_sought = [&](const std::string& item) { return arguments.model.collation.equal(item, sought); };
  return !arguments[0].is_null() && std::ranges::any_of(path_items(arguments), is_sought);
}

constexpr auto kRecords = std::to_array<ScalarRecord>({
    keeping_blank({"LEN(Text) -> integer", "The number of characters.",
                   [](const Arguments& a) -> Value { return vba::len(text(a, 0)); }}),
    keeping_blank({"LEFT(Text, [Count]) -> text", "The first character, or so many.",
                   [](const Arguments& a) -> Value { return vba::left(text(a, 0), count_of(a, 1)); }}),
    keeping_blank({"RIGHT(Text, [Count]) -> text", "The last character, or so many.",
                   [](const Arguments& a) -> Value { return vba::right(text(a, 0), count_of(a, 1)); }}),
    keeping_blank({"MID(Text, Start, Count) -> text", "So many characters from a position, which counts from 1.",
                   [](const Arguments& a) -> Value { return vba::mid(text(a, 0), start_of(a, 1), count_of(a, 2)); }}),
    keeping_blank({"LOWER(Text) -> text", "The text in lower case.",
                   [](const Arguments& a) -> Value { return vba::lcase(text(a, 0)); }}),
    keeping_blank({"UPPER(Text) -> text", "The text in upper case.",
                   [](const Arguments& a) -> Value { return vba::ucase(text(a, 0)); }}),
    keeping_blank({"TRIM(Text) -> text", "The text with no spaces but single ones between words.", trimmed}),
    {"CONCATENATE(Text1, Text2) -> text", "One text after the other.",
     [](const Arguments& a) { return a[0].is_null() && a[1].is_null() ? Value() : joined(a, 0, ""); }},
    {"COMBINEVALUES(Delimiter, Value1, Value2, [Value]...) -> text",
     "The values as text, with the delimiter between them.",
     [](const Arguments& a) { return joined(a, 1, text(a, 0)); }},
    keeping_blank(
        {"REPT(Text, Count) -> text", "The text so many times over.",
         [](const Arguments& a) -> Value { return repeat(text(a, 0), at_least(0, truncated(a, 1), "count")); }}),
    {"REPLACE(OldText, Start, Count, NewText) -> text", "The text with so many characters from a position replaced.",
     replace},
    keeping_blank({"SUBSTITUTE(Text, OldText, NewText, [Instance]) -> text",
                   "The text with each occurrence of another replaced, or only the one of that number. Case matters.",
                   substitute}),

    {"FIND(FindText, WithinText, [Start], [NotFound]) -> integer", "The position of one text in another. Case matters.",
     find<true>},
    {"SEARCH(FindText, WithinText, [Start], [NotFound]) -> integer",
     "The position of one text in another, whatever the case. ? and * are wildcards, and ~ escapes them.", find<false>},
    {"CONTAINSSTRING(WithinText, FindText) -> boolean", "Whether SEARCH finds the second text in the first.",
     contains<false>},
    {"CONTAINSSTRINGEXACT(WithinText, FindText) -> boolean", "Whether FIND finds the second text in the first.",
     contains<true>},
    {"EXACT(Text1, Text2) -> boolean", "Whether the texts are the same, in case too.",
     [](const Arguments& a) -> Value { return text(a, 0) == text(a, 1); }},

    {"FORMAT(Value, Format, [Locale]) -> text",
     "The value as a format string shows it, in the model's locale or the one named.", formatted},
    keeping_blank({"FIXED(Number, [Places], [NoCommas]) -> text",
                   "The number as text with two decimal places, or so many.", fixed}),
    keeping_blank({"VALUE(Text) -> double", "The number, or the serial number of the date, that a text spells.",
                   [](const Arguments& a) -> Value { return real(a, 0); }}),
    keeping_blank({"UNICHAR(Number) -> text", "The character with this Unicode number.", character}),
    keeping_blank({"UNICODE(Text) -> integer", "The Unicode number of the first character.", code_of}),

    keeping_blank({"PATHLENGTH(Path) -> integer", "The number of items in a result of PATH.",
                   [](const Arguments& a) -> Value { return std::ssize(path_items(a)); }}),
    keeping_blank({"PATHITEM(Path, Position, [TEXT|INTEGER]) -> any", "The item of a path at a position from its root.",
                   path_item<false>, path_item_type}),
    keeping_blank({"PATHITEMREVERSE(Path, Position, [TEXT|INTEGER]) -> any",
                   "The item of a path at a position from its end.", path_item<true>, path_item_type}),
    {"PATHCONTAINS(Path, Item) -> boolean", "Whether a path has the item.", path_contains},
});

}  // namespace

Records text_functions() { return kRecords; }

}  // namespace ck::dax::scalar
