// Functions that describe tables: as text, and by the statistics of their columns.

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "base/text_functions.h"
#include "dax/binder.h"
#include "dax/convert.h"
#include "dax/functions/table/families.h"
#include "dax/functions/table/headings.h"
#include "dax/functions/table/lanes.h"
#include "dax/functions/table/ordering.h"
#include "model/tabular/json.h"

namespace ck::dax {
namespace {

constexpr std::int64_t kDefaultRows = 10;
constexpr std::size_t kMostBytes = std::size_t{1} << 28;

/// The first rows of one lane's table, and its other arguments.
struct Excerpt {
  const Heading& heading;
  std::span<const Vector> columns;
  std::uint32_t first = 0;
  std::uint32_t shown = 0;
  std::uint32_t rows = 0;
  std::vector<Value> options;
  int locale = 0;

  std::string header(std::string_view separator, const std::function<std::string(const Value&)>& spell) const {
    std::vector<std::string> names;
    for (const Field& field : heading)
      names.push_back(spell((field.table.empty() ? "" : quote(field.table, '\'', '\'')) + quote(field.name, '[', ']')));
    return join(names, separator);
  }

  std::vector<std::string> lines(std::string_view separator,
                                 const std::function<std::string(const Value&)>& spell) const {
    std::vector<std::string> all;
    std::size_t bytes = 0;
    for (std::uint32_t row = first; row < first + shown; ++row) {
      std::vector<std::string> fields;
      for (const Vector& column : columns) fields.push_back(spell(column[row]));
      bytes += all.emplace_back(join(fields, separator)).size();
      if (bytes > kMostBytes) fail(ErrorKind::Limit, "The text would have over 256 MB.");
    }
    return all;
  }
};

std::string csv_of(const Excerpt& table) {
  const std::string separator = as_text(table.options[0], table.locale);
  const auto spell = [&](const Value& value) {
    const std::string text = as_text(value, table.locale);
    const bool is_plain =
        text.find_first_of("\"\r\n") == std::string::npos && (separator.empty() || !text.contains(separator));
    return is_plain ? text : quote(text, '"', '"');
  };
  std::vector<std::string> lines = table.lines(separator, spell);
  if (as_boolean(table.options[1])) lines.insert(lines.begin(), table.header(separator, spell));
  return join(lines, "\n");
}

std::string json_of(const Excerpt& table) {
  const auto spell = [](const Value& value) -> std::string {
    if (value.is_null()) return "null";
    if (value.type() == DataType::Boolean) return value.boolean() ? "true" : "false";
    const bool is_number = value.is_number() && (value.type() != DataType::Double || std::isfinite(value.real()));
    return is_number ? to_text(value) : json::write(json::string(to_text(value)));
  };
  std::vector<std::string> lines = table.lines(", ", spell);
  for (std::string& line : lines) line = ck::format("\n\t\t[{}]", line);
  return ck::format("{{\n\t\"header\": [{}],\n\t\"rowCount\": {},\n\t\"data\": [{}\n\t]\n}}", table.header(", ", spell),
                    table.rows, join(lines, ","));
}

ExpressionPtr returns_text(Call& call, std::span<const Value> defaults, std::string (*write)(const Excerpt&)) {
  const ExpressionPtr table = call.table(call[0]);
  std::vector<ExpressionPtr> scalars{scalar_or(call, 1, kDefaultRows)};
  for (const Value& otherwise : defaults) scalars.push_back(scalar_or(call, scalars.size() + 1, otherwise));
  return call.returns(DataType::Text, [=](const Batch& batch) {
    const Tables all = batch.tables(*table);
    const std::vector<Vector> columns = values_of(all, batch.reader()), arguments = values_of(batch, scalars);
    const semantic::LaneClasses classes = alike(batch, {&all, 1}, arguments);
    std::vector<Value> texts;
    for (const std::uint32_t lane : classes.firsts) {
      batch.reserve(0);
      const std::uint32_t set = all.set(lane);
      const std::int64_t wanted = as_integer(arguments[0][lane], batch.model().locale);
      const auto shown = static_cast<std::uint32_t>(std::clamp<std::int64_t>(wanted, 0, all.size(set)));
      Excerpt excerpt{table->heading, columns, all.begin(set), shown, all.size(set), {}, batch.model().locale};
      for (const Vector& option : std::span(arguments).subspan(1)) excerpt.options.push_back(option[lane]);
      texts.emplace_back(write(excerpt));
    }
    return Vector(std::move(texts)).pick(classes.class_of);
  });
}

/// Min, Max, Cardinality and Max Length.
std::array<Value, 4> statistics_of(const Batch& batch, const Expression& distinct) {
  const Tables table = batch.tables(distinct);
  const Vector values = table.columns[0].values(batch.reader());
  const auto extreme = [&](bool highest) {
    return values.pick(extreme_rows(table, highest, values, batch.reader()))[0];
  };
  std::int64_t longest = -1;
  for (std::size_t row = 0; values.type() == DataType::Text && row < values.size(); ++row) {
    if (!values.is_blank(row)) longest = std::max<std::int64_t>(longest, vba::len(values[row].text()));
  }
  return {extreme(false), extreme(true), std::int64_t{table.rows()}, longest < 0 ? Value() : Value(longest)};
}

ExpressionPtr column_statistics(Call& call) {
  struct Described {
    std::string table;
    std::string name;
    ExpressionPtr distinct;  ///< Null for binary data.
  };
  const Definitions* query = call.binder().setting().definitions;
  if (query == nullptr) call.fail(call.syntax(), "COLUMNSTATISTICS can be used only in a query.");
  const tabular::Model& model = call.model();
  const Position position = call.syntax().position;
  const auto distinct = [&](Syntax node) { return call.table(Syntax::call("DISTINCT", {std::move(node)}, position)); };
  std::vector<Described> columns;
  for (const tabular::Table& table : model.tables) {
    if (table.name.empty() || (table.formula && table.formula->flaw)) continue;
    for (const tabular::ColumnId id : table.columns) {
      const tabular::Column& column = model.columns[id];
      if (column.formula.flaw) continue;
      columns.emplace_back(table.name, column.name,
                           column.type == DataType::Null ? nullptr : distinct(column_syntax(model, id, position)));
    }
    for (const QuerySyntax::Definition& own : query->all()) {
      if (own.kind != Definitions::Kind::Column || !is_same_name(own.table, table.name)) continue;
      const Syntax rows = table_syntax(model, *model.find_table(table.name), position);
      const Syntax value = Syntax::column(own.table, own.name, position);
      columns.emplace_back(
          table.name, own.name,
          distinct(Syntax::call("SELECTCOLUMNS", {rows, Syntax::literal("Value", position), value}, position)));
    }
  }
  call.traits().reshapes = true;
  using enum DataType;
  const Heading heading{{"", "Table Name", Text},     {"", "Column Name", Text},  {"", "Min"}, {"", "Max"},
                        {"", "Cardinality", Integer}, {"", "Max Length", Integer}};
  return call.returns(heading, [columns](const Batch& batch) {
    if (!batch.filters.filters.empty()) fail(ErrorKind::Invalid, "The statistics of columns cannot be filtered.");
    const Batch one = batch.pick(Indices{0});
    std::array<std::vector<Value>, 6> fields;
    for (const auto& [table, name, values] : columns) {
      fields[0].emplace_back(table);
      fields[1].emplace_back(name);
      const std::array<Value, 4> found = values ? statistics_of(one, *values) : std::array<Value, 4>();
      for (std::size_t i = 0; i < found.size(); ++i) fields[2 + i].push_back(found[i]);
    }
    Tables result{.ends = {static_cast<std::uint32_t>(columns.size())}};
    for (std::vector<Value>& field : fields) result.columns.emplace_back(Vector(std::move(field)));
    return result;
  });
}

constexpr FunctionRecord kRecords[] = {
    {"TOCSV(Table, [MaxRows], [Delimiter], [IncludeHeaders]) -> text", "The first rows, by default 10, as CSV.",
     [](Call& call) { return returns_text(call, std::array{Value(","), Value(true)}, csv_of); }},
    {"TOJSON(Table, [MaxRows]) -> text", "The first rows, by default 10, as JSON.",
     [](Call& call) { return returns_text(call, {}, json_of); }},
    {"COLUMNSTATISTICS() -> table", "The range, cardinality and longest text of each column.", column_statistics},
};

}  // namespace

FunctionFamily inspection_functions() { return {"Information", kRecords}; }

}  // namespace ck::dax
