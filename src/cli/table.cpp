#include "cli/table.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "cli/terminal.h"
#include "engine/rowset.h"

namespace ck::cli {
namespace {

constexpr std::size_t kFlushBytes = std::size_t{1} << 16;
/// A wider cell pushes its own line out, and does not pad every other.
constexpr std::size_t kMaxPadding = 100;

void end_line(std::string& out) {
  out += '\n';
  if (out.size() < kFlushBytes) return;
  print(out);
  out.clear();
}

/// The terminal columns that the text fills, which fmt reveals by how it pads.
std::size_t width_of(const std::string& text) {
  return 2 * text.size() - ck::format("{:<{}}", text, text.size()).size();
}

void write_grid(const Table& table, std::string& out) {
  std::size_t title_lines = 0;
  for (const Table::Column& column : table.columns) title_lines = std::max(title_lines, column.title.size());
  const auto text_at = [&](std::size_t line, std::size_t column) {
    if (line >= title_lines) return printable(to_text(table.rows[line - title_lines][column]));
    const std::vector<std::string>& title = table.columns[column].title;
    return line + title.size() < title_lines ? "" : printable(title[line + title.size() - title_lines]);
  };
  const std::size_t lines = title_lines + table.rows.size();
  std::vector<std::size_t> widths(table.columns.size());
  for (std::size_t line = 0; line < lines; ++line) {
    for (std::size_t column = 0; column < widths.size(); ++column) {
      widths[column] = std::clamp(width_of(text_at(line, column)), widths[column], kMaxPadding);
    }
  }
  const auto write_line = [&](const auto& text_of) {
    std::string line;
    for (std::size_t column = 0; column < widths.size(); ++column) {
      line += table.columns[column].right_aligned ? ck::format("{:>{}}  ", text_of(column), widths[column])
                                                  : ck::format("{:<{}}  ", text_of(column), widths[column]);
    }
    out.append(line, 0, line.find_last_not_of(' ') + 1);
    end_line(out);
  };
  for (std::size_t line = 0; line < lines; ++line) {
    write_line([&](std::size_t column) { return text_at(line, column); });
    if (line + 1 == title_lines) write_line([&](std::size_t column) { return std::string(widths[column], '-'); });
  }
}

std::string csv_field(const Value& value) {
  std::string text = to_text(value);
  if (value.type() != DataType::Text) return text;
  // A spreadsheet would run such text as a formula.
  if (text.find_first_of("=+-@\t\r") == 0) text.insert(0, "'");
  return text.empty() || text.find_first_of(",;\"\t\r\n") != std::string::npos ? quote(text, '"', '"') : text;
}

void write_csv_row(const std::vector<Value>& row, std::string& out) {
  for (const Value& value : row) out += (&value == row.data() ? "" : ",") + csv_field(value);
  end_line(out);
}

void write_csv(const Table& table, std::string& out) {
  std::vector<Value> titles;
  titles.reserve(table.columns.size());
  for (const Table::Column& column : table.columns) titles.emplace_back(join(column.title, ", "));
  write_csv_row(titles, out);
  for (const std::vector<Value>& row : table.rows) write_csv_row(row, out);
}

/// Numbers are written as they are, as the library would round decimals to doubles.
std::string json_value(const Value& value) {
  if (value.is_null()) return "null";
  const bool finite = value.type() != DataType::Double || std::isfinite(value.real());
  if ((value.is_number() && finite) || value.type() == DataType::Boolean) return to_text(value);
  return nlohmann::json(to_text(value)).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::vector<std::string> json_keys(const Table& table) {
  std::vector<std::string> keys;
  keys.reserve(table.columns.size());
  for (const Table::Column& column : table.columns) keys.push_back(json_value(join(column.title, ", ")) + ": ");
  return keys;
}

void write_json_row(const std::vector<std::string>& keys, const std::vector<Value>& row, std::string& out) {
  out += '{';
  for (std::size_t column = 0; column < keys.size(); ++column) {
    out += (column == 0 ? "" : ", ") + keys[column] + json_value(row[column]);
  }
  out += '}';
}

void write_json(const Table& table, std::string& out) {
  const std::vector<std::string> keys = json_keys(table);
  out += '[';
  for (const std::vector<Value>& row : table.rows) {
    if (&row != table.rows.data()) out += ',';
    end_line(out);
    out += "  ";
    write_json_row(keys, row, out);
  }
  out += table.rows.empty() ? "]\n" : "\n]\n";
}

std::string list_text(const std::vector<engine::Rowset::Row>& items) {
  std::vector<std::string> parts;
  for (const engine::Rowset::Row& item : items) {
    std::vector<std::string> fields;
    for (const Value& field : item) fields.push_back(to_text(field));
    parts.push_back(join(fields, " "));
  }
  return join(parts, ", ");
}

/// `(a, b), (c, d)`
std::string nested_text(const engine::Rowset& rowset, const engine::Rowset::Column& column, const Value& cell) {
  if (column.nested.empty() || cell.is_null()) return to_text(cell);
  std::vector<std::string> rows;
  for (const engine::Rowset::Row& row : rowset.lists[cell.integer()]) {
    std::vector<std::string> cells;
    for (std::size_t i = 0; i < row.size(); ++i) cells.push_back(nested_text(rowset, column.nested[i], row[i]));
    rows.push_back(row.size() == 1 ? cells.front() : ck::format("({})", join(cells, ", ")));
  }
  return join(rows, ", ");
}

}  // namespace

Table table_of(const engine::Rowset& rowset) {
  Table table{.rows = rowset.rows};
  for (std::size_t index = 0; index < rowset.columns.size(); ++index) {
    Table::Column& column = table.columns.emplace_back(std::vector{rowset.columns[index].name});
    for (std::vector<Value>& row : table.rows) {
      Value& value = row[index];
      if (rowset.columns[index].type == engine::Rowset::Type::List && !value.is_null()) {
        value = list_text(rowset.lists[value.integer()]);
      }
      if (rowset.columns[index].type == engine::Rowset::Type::Table)
        value = nested_text(rowset, rowset.columns[index], value);
      column.right_aligned |= value.is_number();
    }
  }
  return table;
}

void print(const Table& table, Format format) {
  std::string out;
  switch (format) {
    case Format::Table: write_grid(table, out); break;
    case Format::Csv: write_csv(table, out); break;
    case Format::Json: write_json(table, out); break;
  }
  print(out);
}

void print_lines(const Table& table, Format format) {
  const std::vector<std::string> keys = json_keys(table);
  std::string out;
  for (const std::vector<Value>& row : table.rows) {
    if (format == Format::Json) {
      write_json_row(keys, row, out);
      end_line(out);
    } else {
      write_csv_row(row, out);
    }
  }
  print(out);
}

}  // namespace ck::cli
