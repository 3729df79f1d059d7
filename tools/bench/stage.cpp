#include "bench/stage.h"

#include <fnmatch.h>

#include <filesystem>

#include "base/error.h"
#include "base/text.h"
#include "bench/durable_copy.h"
#include "bench/judge.h"
#include "bench/stopwatch.h"
#include "support/words.h"

namespace ck::bench {

std::vector<Query> queries_named(const Texts& texts, const std::vector<std::string>& patterns) {
  std::vector<Query> queries = texts.queries();
  std::erase_if(queries, [&](const Query& query) {
    return std::ranges::none_of(
        patterns, [&](const std::string& pattern) { return ::fnmatch(pattern.c_str(), query.name.c_str(), 0) == 0; });
  });
  if (queries.empty()) fail(ErrorKind::Internal, "The benchmark has no query '{}'.", join(patterns, " "));
  return queries;
}

Stage::Stage(const Trial& trial, const tools::Step& model, Texts& texts)
    : trial_(trial),
      model_(model),
      texts_(texts),
      folder_(trial.folder + "/" + model.rest),
      rig_(trial, model.rest, trial.workload.source_folder()) {
  duck_.run(ck::format("{} ATTACH {} AS peer", texts["columns"], tools::sql_text(folder_ + "/peer.duckdb")));
  deploy("");
}

double Stage::perform(std::string_view action) {
  const std::string verb = tools::take_word(action).value, text(trim(action));
  megabytes_ = 0;
  if (verb == "ask") return ask(text);
  if (verb == "cli-ask") return ask_by_command(text);
  if (verb == "duck") return milliseconds_of([&] { duck_.run(text); });
  if (verb == "start") {
    rig_.stop();
    return milliseconds_of([&] {
      rig_.restart();
      rig_.clear_cache();
    });
  }
  if (verb == "copy") {
    std::filesystem::remove_all(folder_ + "/copy");
    return milliseconds_of([&] { copy_durably(rig_.data_folder() + "/databases", folder_ + "/copy"); });
  }
  if (verb == "export") {
    texts_.set_path("EXPORTED", trial_.workload.generated(text, texts_, "@COLUMNS@ @" + text + "@"));
  } else if (verb == "source") {
    url_ = text;
  } else if (verb == "deploy") {
    deploy(text);
  } else {
    double milliseconds = 0;
    megabytes_ = rig_.peak_megabytes_during([&] { milliseconds = timed(verb, text); });
    return milliseconds;
  }
  return 0;
}

double Stage::timed(const std::string& verb, const std::string& text) {
  if (verb == "process") return rig_.process(text);
  if (verb == "refresh") return rig_.refresh(text);
  if (verb == "xmla") return rig_.execute(text);
  if (verb == "tmsl") return rig_.tmsl(text);
  if (verb == "rest") return rig_.run_job(text);
  if (verb == "cli") return rig_.run_command(tools::split(text, ' ')).first;
  fail(ErrorKind::Internal, "The benchmark has no action '{}'.", verb);
}

void Stage::deploy(const std::string& additions) {
  const auto deploy_with_additions = [&](auto sketch) {
    sketch.merge(texts_.filled(model_.body));
    sketch.merge(additions);
    rig_.deploy(sketch, url_);
  };
  if (model_.has("tabular")) {
    deploy_with_additions(trial_.workload.tabular_sketch(model_.has("aggregated")));
  } else {
    deploy_with_additions(trial_.workload.sketch(model_.has("aggregated")));
  }
}

double Stage::ask(std::string_view words) {
  std::vector<std::string> patterns;
  std::map<std::string, std::string> properties;
  int clients = 1;
  for (const tools::Word& word : tools::words_of(words)) {
    if (word.name.empty()) {
      patterns.push_back(word.value);
    } else if (word.name == "clients") {
      clients = std::stoi(word.value);
    } else {
      properties[word.name] = word.value;
    }
  }
  std::vector<Query> queries = queries_named(texts_, patterns);
  for (Query& query : queries) query.properties = properties;

  rig_.clear_cache();
  double milliseconds = 0;
  std::vector<Server::Answer> answers;
  megabytes_ = rig_.peak_megabytes_during([&] {
    if (clients > 1) {
      std::tie(milliseconds, answers) = rig_.ask_together(queries, clients);
    } else {
      for (const Query& query : queries) milliseconds += answers.emplace_back(rig_.ask(query)).milliseconds;
    }
  });
  for (std::size_t i = 0; i < queries.size(); ++i) rig_.expect(queries[i], answers[i], expected(queries[i]));
  return milliseconds;
}

double Stage::ask_by_command(const std::string& name) {
  const Query query = queries_named(texts_, {name}).front();
  rig_.clear_cache();
  const auto [milliseconds, output] = rig_.run_command({"exec", "--format", "csv", "-c", rig_.text(query)});
  expect_equal("The command line's answer to " + name, expected(query),
               duck_.query(ck::format("FROM read_csv({}, header = true, all_varchar = true)", tools::sql_text(output))),
               query.ordered);
  return milliseconds;
}

const tools::Rows& Stage::expected(const Query& query) {
  const auto role = query.properties.find("Roles");
  const std::string schemas = role != query.properties.end() ? role->second + ",main" : "main";
  const auto [answer, is_new] = answers_.try_emplace(schemas + query.sql);
  if (is_new) {
    duck_.run("SET search_path = " + tools::sql_text(schemas));
    answer->second = rig_.expected(query, duck_);
    duck_.run("RESET search_path");
  }
  return answer->second;
}

}  // namespace ck::bench
