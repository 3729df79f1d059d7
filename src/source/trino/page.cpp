#include "source/trino/page.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/error.h"
#include "source/trino/json_cursor.h"

namespace ck::source::trino {
namespace {

using Kind = sql::Type::Kind;

std::string read_error(JsonCursor& json) {
  std::string message = "The statement failed";
  std::string name = "UNKNOWN";
  json.members([&](std::string_view member) {
    const std::string_view value = json.text();
    if (member == "message") message = value;
    if (member == "errorName") name = value;
  });
  return format("{:.1500} (Trino error {:.100})", message, name);
}

/// The number after the mark in a name such as `decimal(10, 2)`, or else 0.
int number_after(std::string_view name, char mark) {
  const std::size_t at = name.find_first_not_of(' ', std::min(name.find(mark), name.size() - 1) + 1);
  int number = 0;
  if (at != std::string_view::npos) std::from_chars(&name[at], &name.back(), number);
  return number;
}

sql::Type type_named(std::string_view name) {
  static constexpr auto kPlain = std::to_array<std::pair<std::string_view, sql::Type>>({
      {"boolean", sql::kBit},
      {"tinyint", sql::kSmallInt},  // It has a sign.
      {"smallint", sql::kSmallInt},
      {"integer", sql::kInt},
      {"bigint", sql::kBigInt},
      {"real", sql::kReal},
      {"double", sql::kFloat},
      {"date", sql::kDate},
      {"varbinary", sql::kBinary},
      {"uuid", {.kind = Kind::Text, .size = 36, .padded = true}},
      {"unknown", {Kind::Null}},
  });
  if (name.empty()) fail_malformed();
  const auto* plain = std::ranges::find(kPlain, name, &decltype(kPlain)::value_type::first);
  if (plain != kPlain.end()) return plain->second;
  const std::string_view family = name.substr(0, name.find_first_of("( "));
  const int size = number_after(name, '(');
  const bool zoned = name.ends_with(" with time zone");
  if (family == "varchar" || family == "char") return {.kind = Kind::Text, .size = size, .padded = family == "char"};
  if (family == "timestamp") return zoned || size > 6 ? sql::Type{Kind::DateTime2, size} : sql::kDateTime;
  if (family == "time" && !zoned) return sql::kTime;
  if (family != "decimal") return {Kind::Other};
  const int scale = number_after(name, ',');
  if (scale < 0 || scale > size || size > sql::Type::kMaxPrecision) fail_malformed();
  return size == sql::kMoney.size && scale == sql::kMoney.scale ? sql::kMoney : sql::decimal(size, scale);
}

}  // namespace

Page::Page(std::string_view body) {
  JsonCursor json(body);
  json.members([&](std::string_view member) {
    if (member == "id") {
      id = json.text();
    } else if (member == "nextUri") {
      next = json.text();
    } else if (member == "columns") {
      columns = json.skip();
    } else if (member == "data") {
      data = json.skip();
    } else if (member == "error") {
      error = read_error(json);
    } else if (member == "stats") {
      json.members([&](std::string_view figure) {
        const std::string_view value = json.text();
        if (figure == "state") state = value;
      });
    } else {
      json.skip();
    }
  });
  if (id.empty() || json.peek() != '\0') fail_malformed();
}

std::vector<sql::Field> read_columns(std::string_view columns) {
  JsonCursor json(columns);
  std::vector<sql::Field> fields;
  json.expect('[');
  do {
    std::string name;
    std::string type;
    json.members([&](std::string_view member) {
      const std::string_view value = json.text();
      if (member == "name") name = value;
      if (member == "type") type = value;
    });
    fields.push_back({std::move(name), type_named(type)});
  } while (json.accept(','));
  json.expect(']');
  return fields;
}

}  // namespace ck::source::trino
