#include "bench/peer.h"

#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "base/lexer.h"
#include "bench/stopwatch.h"
#include "support/words.h"

namespace ck::bench {
namespace {

constexpr std::string_view kTables[] = {"dates", "customer", "supplier", "part", "lineorder"};

/// Makes the source's columns visible as the schema `files`.
void declare_files(tools::Duck& duck, const Texts& texts) {
  duck.run("CREATE SCHEMA files; SET schema = 'files';" + texts["columns"] + "SET schema = 'main'");
}

}  // namespace

void load_tuned(tools::Duck& duck, const Texts& texts) {
  declare_files(duck, texts);
  const std::vector<std::string> enums = tools::split(texts["enums"], ' ');
  for (const std::string_view table : kTables) {
    std::string columns;
    for (const auto& row : duck.query(ck::format("DESCRIBE files.{}", table))) {
      const std::string& name = row[0].text();
      if (std::ranges::contains(enums, name)) {
        duck.run(
            ck::format("CREATE TYPE {0}_type AS ENUM (SELECT DISTINCT {0} FROM files.{1} ORDER BY 1)", name, table));
        columns += ck::format("{0}::{0}_type AS {0}, ", name);
      } else {
        columns += name + ", ";
      }
    }
    duck.run(ck::format("CREATE TABLE {0} AS SELECT {1} FROM files.{0}", table, columns));
  }
  duck.run(texts["rollups"]);
}

Peer::Peer(const Texts& texts, std::string file) : texts_(texts), file_(std::move(file)) {}

double Peer::load(bool with_rollups) {
  plain_.reset();
  std::filesystem::remove(file_);
  plain_ = std::make_unique<tools::Duck>(file_);
  declare_files(*plain_, texts_);
  std::string sql = "BEGIN;";
  for (const std::string_view table : kTables) sql += ck::format("CREATE TABLE {0} AS FROM files.{0};", table);
  sql += "COMMIT;";
  if (with_rollups) sql += texts_["rollups"];
  sql += "CHECKPOINT";
  return milliseconds_of([&] { plain_->run(sql); });
}

std::uint64_t Peer::file_bytes() const { return std::filesystem::file_size(file_); }

tools::Duck& Peer::tuned() {
  if (!tuned_) {
    tuned_ = std::make_unique<tools::Duck>();
    load_tuned(*tuned_, texts_);
  }
  return *tuned_;
}

std::string Peer::tuned_sql(const std::string& sql) const {
  const std::vector<std::string> enums = tools::split(texts_["enums"], ' ');
  std::string result, column;
  std::size_t copied = 0;
  for (TokenStream tokens(sql, "SQL"); !tokens.at_end();) {
    const Token& token = tokens.next();
    if (std::ranges::contains(enums, token.text)) column = token.text;
    if (token.kind != Token::Kind::Single) continue;
    result += ck::format("{}::{}_type", sql.substr(copied, token.end - copied), column);
    copied = token.end;
  }
  return result + sql.substr(copied);
}

}  // namespace ck::bench
