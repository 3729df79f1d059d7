#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/engine.h"
#include "support/duck.h"
#include "support/fixtures.h"
#include "support/tmsl.h"
#include "support/unsynced_files.h"

namespace ck::corpus {

/// An engine for other people's tabular models, whose sources are all redirected to AdventureWorksDW. DuckDB has a view
/// of each of its tables.
class RealModel : public testing::Test {
 protected:
  void SetUp() override;

  /// The text of a file in the corpus.
  static std::string text_of(const std::string& file);
  /// A file or folder in the corpus. Later requests go to its database.
  void deploy(const std::string& model);
  void deploy_json(const std::string& bim);
  /// Any database may read the files in the sub-folder `other`.
  void restart(const std::vector<std::string>& allowed_hosts = {});

  engine::Response send(engine::Request request);
  /// DAX, or TMSL with the macros of the scripts. An error is thrown.
  engine::Response run(const std::string& statement);
  tools::Rows rows_of(const std::string& query) { return run(query).rowset().rows; }

  /// The answers, in any order. It must not be empty.
  void expect_answer(const std::string& dax, const std::string& sql);
  /// In total, by the first column, and by both. The model defines `count` of them, and the parts of its KPIs add more.
  void expect_measures_evaluate(std::size_t count, const std::string& column, const std::string& other_column);

  const std::string data_ = test::corpus_path("data/adventureworks");
  test::Scratch folder_;
  test::UnsyncedFiles files_;
  std::unique_ptr<engine::Engine> engine_;
  tools::TmslWriter tmsl_;
  std::string cube_name_;  ///< The property `Cube`.
  tools::Duck duck_;
};

}  // namespace ck::corpus
