// MDX, DAX, M, T-SQL and DMV queries.

#include "base/files.h"
#include "base/text.h"
#include "dax/catalog.h"
#include "fuzz/targets/seeds.h"
#include "fuzz/targets/target.h"
#include "mdx/function.h"
#include "model/tabular/passwords.h"
#include "source/m/library.h"
#include "source/m/query.h"
#include "sql/bind.h"
#include "sql/embedding.h"
#include "sql/functions.h"
#include "sql/print/printer.h"
#include "sql/transact/reader.h"
#include "support/words.h"
#include "xmla/response.h"
#include "xmla/strict.h"

namespace ck::fuzz {
namespace {

/// Evaluates a query, and writes its answer as XMLA. Commands are left out, as they could name any server.
void ask(runner::Player& player, std::string_view text, const Job& job) {
  const engine::Statement statement{std::string(text)};
  if (statement.is_command()) fail(ErrorKind::Invalid, "This is a command.");
  const engine::Request request{statement};
  const engine::Response response = player.world().engine().execute(request, {.user = "admin", .local = true}, job);
  // The error of a cell is only text by then.
  const std::string answer = xmla::write_response(request, response.checked(), std::size_t{1} << 20);
  if (const std::size_t at = answer.find("Internal error: "); at != std::string::npos)
    fail(ErrorKind::Internal, "{}", answer.substr(at, answer.find_first_of("<\"", at) - at));
  const std::vector<std::string> faults = test::strict_faults(request, answer);
  if (!faults.empty()) fail(ErrorKind::Internal, "A strict client {}.", faults.front());
}

template <typename Functions>
std::vector<std::string> names_of(const Functions& functions) {
  std::vector<std::string> names;
  for (const auto& function : functions) names.emplace_back(function.name);
  return names;
}

void translate(std::string_view text) {
  static const auto table =
      std::make_shared<const sql::FixedTable>("t", std::vector<sql::Field>{{"n", sql::kInt},
                                                                           {"id", sql::kBigInt},
                                                                           {"tiny", sql::kTinyInt},
                                                                           {"flag", sql::kBit},
                                                                           {"price", sql::kMoney},
                                                                           {"share", sql::decimal(2, 2)},
                                                                           {"weight", sql::kFloat},
                                                                           {"day", sql::kDate},
                                                                           {"moment", sql::kDateTime},
                                                                           {"name", sql::kText},
                                                                           {"city", sql::kText},
                                                                           {"digits", sql::kText}});
  sql::Query query = sql::transact::read_query(text);
  sql::bind(query, [](const std::string&, const std::string&) { return table; });
  for (const auto kind : {sql::Engine::Kind::DuckDb, sql::Engine::Kind::PostgreSql}) sql::print(query, {kind});
}

void embed(std::string_view text, sql::Lexis lexis) {
  try_each({[&] { sql::embed_query(text, lexis); }, [&] { sql::embed_expression(text, lexis); },
            [&] { sql::split_filter(text, lexis); },
            [&] { sql::with_parameters(text, lexis, [](std::string_view) { return "1"; }); }});
}

}  // namespace

Target mdx_target() {
  Target target{.functions = names_of(mdx::all_functions())};
  for (const tools::Step& step : steps_of("mdx")) {
    if (!ascii_upper(step.text()).contains("$SYSTEM")) target.seeds.push_back(step.text());
  }
  for (const tools::Step& step : steps_of("set"))
    target.seeds.push_back(ck::format("SELECT {{Measures.Amount}} ON 0, ({}) ON 1 FROM Retail", step.text()));
  for (const tools::Step& step : steps_of("value")) {
    target.seeds.push_back(
        ck::format("WITH MEMBER Measures.X AS ({}) SELECT {{X}} ON 0, {{Product.Category.Members}} ON 1 FROM Retail",
                   step.text()));
  }
  target.run = [player = played("retail")](std::string_view input, const Job& job) { ask(*player, input, job); };
  return target;
}

Target dax_target() {
  Target target{.functions = names_of(dax::all_functions())};
  for (const tools::Step& step : steps_of("dax")) target.seeds.push_back(step.text());
  for (const tools::Step& step : steps_of("daxvalue"))
    target.seeds.push_back(ck::format("EVALUATE {{ {} }}", step.text()));
  target.run = [player = played("shop")](std::string_view input, const Job& job) { ask(*player, input, job); };
  return target;
}

Target m_target() {
  Target target;
  for (const auto& [name, function] : m::Library::standard().functions()) target.functions.push_back(name);
  std::vector<std::string> texts = literals_in({"tests/source/m_language_test.cpp", "tests/source/m_library_test.cpp"});
  target.seeds = literals_in({"tests/model/m_secrets_test.cpp"});
  for (const std::string& path : files_in("tests/source/m_library")) texts.push_back(read_file(path));
  for (const std::string& text : texts) {
    for (const std::string& line : tools::split(text, '\n')) {
      const std::size_t mark = std::min(line.find(" ==> "), line.find(" !!> "));
      if (mark != std::string::npos) target.seeds.push_back(ck::format("({})", line.substr(0, mark)));
    }
  }
  // No folder, host or server is allowed.
  target.run = [scratch = std::make_shared<tools::TemporaryFolder>()](std::string_view input, const Job& job) {
    m::free_names(input);
    tmsl::Masker(nullptr).shown_m(input);
    const source::Access nothing{.scratch_folder = scratch->path(), .approved_servers = std::vector<std::string>()};
    m::Evaluator({}, {}, nothing, job).show(std::string(input));
  };
  return target;
}

Target sql_target() {
  Target target{.functions = names_of(sql::functions())};
  for (const std::string& text : literals_in({"tests/source/translation_test.cpp", "tests/sql/reader_test.cpp",
                                              "tests/source/select_test.cpp", "tests/rowsets/dmv_test.cpp"})) {
    target.seeds.push_back(ascii_upper(text).contains("SELECT") ? text : ck::format("SELECT ({}) AS x FROM One", text));
  }
  for (const tools::Step& step : steps_of("mdx")) {
    if (ascii_upper(step.text()).contains("$SYSTEM")) target.seeds.push_back(step.text());
  }
  target.run = [player = played("retail")](std::string_view input, const Job& job) {
    if (ascii_upper(input).contains("SYSTEM")) return ask(*player, input, job);
    try_each({[&] { translate(input); }, [&] { embed(input, sql::Lexis::TransactSql); },
              [&] { embed(input, sql::Lexis::PostgreSql); }, [&] { embed(input, sql::Lexis::Standard); }});
  };
  return target;
}

}  // namespace ck::fuzz
