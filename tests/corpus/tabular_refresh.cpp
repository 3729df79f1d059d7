#include "corpus/tabular_refresh.h"

#include "base/text.h"
#include "model/cube/load.h"
#include "model/tabular/bim.h"
#include "model/tabular/load.h"

namespace ck::corpus {

void RealModel::SetUp() {
  if (data_.empty() || test::corpus_path("corpus").empty()) GTEST_SKIP() << "The corpus is absent.";
  for (const auto& entry : std::filesystem::directory_iterator(data_)) {
    if (entry.path().extension() != ".parquet") continue;
    duck_.run(
        ck::format("CREATE VIEW {} AS FROM {}", entry.path().stem().string(), tools::sql_text(entry.path().string())));
  }
  restart();
}

std::string RealModel::text_of(const std::string& file) {
  return tmsl::read_text_file(test::corpus_path("corpus/" + file));
}

void RealModel::deploy(const std::string& model) {
  const std::string path = test::corpus_path("corpus/" + model);
  if (tmsl::is_tabular_path(path)) return deploy_json(json::write(tmsl::to_json(tmsl::load(path))));
  const xml::Element database = assl::load(path);
  tmsl_.database = database.child_text("Name");
  send({engine::Deploy{database, {{"", data_}}}}).checked();
}

void RealModel::deploy_json(const std::string& bim) {
  tmsl_.database = json::parse(bim).required("name").string();
  send({engine::Deploy{.sources = {{"", data_}}, .allow_data_loss = true, .bim = bim}}).checked();
}

void RealModel::restart(const std::vector<std::string>& allowed_hosts) {
  engine_.reset();
  engine_ = std::make_unique<engine::Engine>(engine::Options{.folder = folder_.path("data"),
                                                             .allowed_folders = {folder_.path("other")},
                                                             .file_system = &files_,
                                                             .allowed_hosts = allowed_hosts});
}

engine::Response RealModel::send(engine::Request request) {
  if (!std::holds_alternative<engine::Deploy>(request.body)) request.properties.set("Catalog", tmsl_.database);
  if (!cube_name_.empty()) request.properties.set("Cube", cube_name_);
  return engine_->execute(request, {"admin", true}, {});
}

engine::Response RealModel::run(const std::string& statement) {
  return send({engine::Statement{tmsl_.expand(statement)}}).checked();
}

void RealModel::expect_answer(const std::string& dax, const std::string& sql) {
  const tools::Rows expected = duck_.query(sql);
  ASSERT_FALSE(expected.empty()) << sql;
  std::string fault;
  const std::string error =
      test::error_of([&] { fault = tools::difference(expected, rows_of("EVALUATE " + dax), {.ordered = false}); });
  if (!(error + fault).empty()) ADD_FAILURE() << dax << "\n" << error << fault;
}

void RealModel::expect_measures_evaluate(std::size_t count, const std::string& column,
                                         const std::string& other_column) {
  tools::Rows measures = rows_of("SELECT MEASURE_NAME FROM $system.MDSCHEMA_MEASURES");
  std::erase_if(measures, [](const auto& row) { return row[0].text().starts_with("__"); });
  EXPECT_GE(measures.size(), count);
  for (const auto& row : measures) {
    const std::string measure = quote(row[0].text(), '[', ']');
    EXPECT_EQ(test::error_of([&] {
                run(ck::format(R"(EVALUATE ROW("x", {0}) EVALUATE SUMMARIZECOLUMNS({1}, "x", {0})
                                  EVALUATE SUMMARIZECOLUMNS({1}, {2}, "x", {0}))",
                               measure, column, other_column));
              }),
              "")
        << measure;
  }
}

}  // namespace ck::corpus
