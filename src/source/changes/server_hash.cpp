#include "source/changes/server_hash.h"

#include "base/text.h"
#include "source/compose.h"
#include "source/database/values.h"

namespace ck::source {

const ServerHash* ServerHash::of(Target::Kind kind) {
  if (kind == Target::Kind::PostgreSql) return &postgres_hash();
  if (kind == Target::Kind::Trino) return &trino_hash();
  return kind == Target::Kind::SqlServer ? &sql_server_hash() : nullptr;
}

std::string ServerHash::probe(const Select& rows, std::span<const sql::Field> fields,
                              std::string_view more_items) const {
  const std::string sum = sum_sql(fields);
  if (sum.empty()) return "";
  std::vector<std::string> aliases = {column_alias(0)};
  while (aliases.size() < fields.size()) aliases.push_back(column_alias(aliases.size()));
  const std::string_view sql = rows.sql;
  const std::size_t end = sql.size() - rows.hints;
  return format("{}SELECT {}, COALESCE({}, 0){} FROM ({}\n) q ({}){}", sql.substr(0, rows.with), count_sql(), sum,
                more_items, sql.substr(rows.with, end - rows.with), join(aliases, ", "), sql.substr(end));
}

Fingerprint ServerHash::fingerprint_in(std::span<const std::string> row) {
  const auto word = [&](std::size_t column) {
    const auto number = column < row.size() ? Decimal::parse(row[column]) : std::nullopt;
    if (!number || number->scale != 0) fail(ErrorKind::Source, "The server's sum of hashes is no whole number.");
    return static_cast<std::uint64_t>(number->units);
  };
  return {word(0), word(1)};
}

Fingerprint ServerHash::fingerprint(const Batch& batch) const { return {batch.rows, sum(batch)}; }

ServerHash::Trial ServerHash::trial() const {
  std::vector<std::string> items;
  std::vector<sql::Field> fields;
  Batch batch{.rows = 1};
  for (const Sample& sample : samples()) {
    items.push_back(sample.sql);
    fields.push_back({"", sample.type});
    batch.columns.emplace_back(arrival_type(sample.type)).append(sample.value);
  }
  return {probe({"SELECT " + join(items, ", ")}, fields), fingerprint(batch)};
}

}  // namespace ck::source
