#include "source/csv/table.h"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdio>
#include <unordered_map>

#include "base/descriptor.h"
#include "base/memory.h"
#include "base/text.h"
#include "source/folder.h"
#include "source/parquet/table.h"
#include "sql/print/printer.h"

namespace ck::source::csv {
namespace {

using sql::text_literal;

sql::Type sql_type(const Declaration& declaration, const std::string& name) {
  const auto declared = declaration.types.find(name_key(name));
  if (declared == declaration.types.end()) return {.kind = sql::Type::Kind::Text, .undeclared = true};
  switch (declared->second) {
    case DataType::Boolean: return sql::kBit;
    case DataType::Integer: return sql::kBigInt;
    case DataType::Double: return sql::kFloat;
    case DataType::Decimal: return sql::kMoney;
    case DataType::DateTime: return sql::kDateTime;
    default: return sql::kText;
  }
}

/// The columns that every file has, and has once.
sql::FixedTable common_columns(std::span<const File> files, const Declaration& declaration) {
  sql::FixedTable common("", {});
  for (const auto& [file, stamp] : files) {
    std::vector<std::string> names = find_layout(file, declaration).names;
    std::unordered_map<std::string, int> counts;
    for (const std::string& name : names) ++counts[name_key(name)];
    std::erase_if(names, [&](const std::string& name) { return trim(name).empty() || counts[name_key(name)] > 1; });
    if (&file == &files.front().path) {
      for (const std::string& name : names)
        common.columns.push_back({std::string(trim(name)), sql_type(declaration, name)});
      common.remark = format("The names that occur once in the header of '{}' are: {:.300}.", file, join(names, ", "));
    }
    keep_columns_of(file, names, common);
  }
  return common;
}

/// The digits that a decimal column's values need.
struct Digits {
  int whole = 1;
  int scale = sql::kMoney.scale;

  void hold(const Column& column) {
    scale = std::max(scale, column.scale);
    for (const Int128 units : column.decimals) {
      while (whole + column.scale < Decimal::kMaxScale &&
             (units < 0 ? -units : units) >= power_of_ten(whole + column.scale))
        ++whole;
    }
  }
  /// A data source view does not tell `money` from `decimal`. A column is the former if its values fit.
  sql::Type seen() const {
    const bool money = scale == sql::kMoney.scale && whole + scale <= sql::kMoney.size;
    return money ? sql::kMoney : stored();
  }
  /// DuckDB parses up to 18 digits many times faster than more.
  sql::Type stored() const { return sql::decimal(std::clamp(whole + scale, 18, sql::Type::kMaxPrecision), scale); }
};

/// The sizes of the rows that were written, by which DuckDB's buffers are fitted to its share of the memory.
struct Sizes {
  std::size_t rows = 0;
  std::size_t bytes = 0;
  std::size_t longest = 0;

  std::size_t read_buffer() const { return std::max<std::size_t>(2 * longest, 512 << 10); }
  std::size_t group_rows(std::size_t columns) const {
    const std::size_t row_bytes = bytes / std::max<std::size_t>(rows, 1) + 16 * (columns + 1);
    return std::clamp<std::size_t>(memory::duckdb_share() / 4 / row_bytes, 2048, 122'880);
  }
};

/// Each row begins with a spare field, so that none is a blank line.
void write_rows(const Batch& batch, const Descriptor& file, Sizes& sizes) {
  std::vector<ColumnView> views;
  views.reserve(batch.columns.size());
  for (const Column& column : batch.columns) views.push_back(column.view());
  std::string text;
  for (std::size_t row = 0; row < batch.rows; ++row) {
    const std::size_t start = text.size();
    text += '0';
    for (const ColumnView& view : views) {
      text += ',';
      if (view.is_null(row)) continue;
      if (view.type == DataType::Integer) {
        std::array<char, 20> digits{};
        text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), view.integers[row]).ptr);
      } else {
        text += view.type == DataType::Text ? quote(view.text(row), '"', '"') : to_text(view.value(row));
      }
    }
    text += '\n';
    sizes.longest = std::max(sizes.longest, text.size() - start);
  }
  sizes.rows += batch.rows;
  sizes.bytes += text.size();
  file.write(text.data(), text.size());
}

}  // namespace

std::shared_ptr<sql::Table> table(DuckDb& database, std::span<const File> files,
                                  const std::shared_ptr<const Declaration>& declaration, const Job& job) {
  sql::FixedTable common = common_columns(files, *declaration);
  std::vector<std::string> names;
  for (const sql::Field& field : common.columns) names.push_back(field.name);
  const std::string clean = database.scratch_file("csv");
  const Descriptor out(clean, O_WRONLY | O_CREAT | O_EXCL);
  std::vector<Digits> digits(names.size());
  Batch batch;
  Sizes sizes;
  for (const auto& [file, stamp] : files) {
    for (const auto stream = read(file, declaration, names, job); stream->next(batch);) {
      for (std::size_t i = 0; i < names.size(); ++i) digits[i].hold(batch.columns[i]);
      write_rows(batch, out, sizes);
    }
  }
  std::string types = "'(spare)': 'INTEGER'";
  for (std::size_t i = 0; i < names.size(); ++i) {
    sql::Type& type = common.columns[i].type;
    const bool decimal = type == sql::kMoney;
    types +=
        format(", {}: {}", text_literal(names[i]), text_literal(sql::type_name(decimal ? digits[i].stored() : type)));
    if (decimal) type = digits[i].seen();
  }
  const std::string converted = database.scratch_file("parquet");
  database.run(
      format(R"sql(COPY (SELECT * EXCLUDE "(spare)" FROM read_csv({0}, auto_detect = false, header = false, )sql"
             R"(delim = ',', quote = '"', escape = '"', new_line = '\n', allow_quoted_nulls = false, )"
             R"(hive_partitioning = false, )"
             "max_line_size = {1}, buffer_size = {1}, columns = {{{2}}})) TO {3} (ROW_GROUP_SIZE {4})",
             file_list({&clean, 1}), sizes.read_buffer(), types, text_literal(converted),
             sizes.group_rows(names.size())),
      job);
  std::remove(clean.c_str());
  auto result = parquet::table(database, std::array{File{converted}}, job);
  result->columns = std::move(common.columns);
  result->remark = std::move(common.remark);
  return result;
}

}  // namespace ck::source::csv
