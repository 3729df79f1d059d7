// How long a small query takes while its database is loaded in full, or while many clients ask, against the same at
// rest.

#include <future>
#include <thread>

#include "base/error.h"
#include "bench/judge.h"
#include "bench/rig.h"

namespace ck::bench {
namespace {

using namespace std::chrono_literals;

constexpr int kSamples = 1000;
constexpr int kUntimedSamples = 20;
/// From an answer to the next query. Without it, the queries would take a core from the load.
constexpr auto kPause = 10ms;

struct Question {
  Query query;
  tools::Rows answer;
};

std::vector<Question> questions_for(const Trial& trial) {
  Texts texts = trial.workload.texts("busy.txt");
  texts.set("SAMPLES", std::to_string(trial.method.runs > 0 ? kSamples : kUntimedSamples));
  tools::Duck judge;
  judge.run(texts["columns"]);
  std::map<std::string, tools::Rows> answers;
  for (const auto& row : rows_with_values(judge, texts["answers"])) {
    answers[to_text(row[0])].emplace_back(row.begin() + 1, row.end());
  }
  std::vector<Question> questions;
  for (const auto& row : judge.query(texts["days"])) {
    const std::string day = to_text(row[0]);
    texts.set("DAY", day);
    questions.push_back({texts.queries().at(0), answers[day]});
  }
  return questions;
}

/// The time of each question. The answers are read afterwards, so that this process rests between queries.
std::vector<double> sample(Rig& rig, const std::vector<Question>& questions, std::chrono::milliseconds pause) {
  rig.clear_cache();
  const double scans = rig.fact_scans();
  std::vector<Server::Answer> answers;
  for (const Question& question : questions) {
    std::this_thread::sleep_for(pause);
    answers.push_back(rig.ask(question.query));
  }
  check(rig.fact_scans() - scans >= static_cast<double>(questions.size()), "each query reads facts");
  std::vector<double> times;
  for (std::size_t i = 0; i < questions.size(); ++i) {
    rig.expect(questions[i].query, answers[i], questions[i].answer);
    times.push_back(answers[i].milliseconds);
  }
  return times;
}

void measure(const Trial& trial, const std::string& name, bool tabular, const std::vector<Question>& questions) {
  Rig rig(trial, name, trial.workload.source_folder());
  tabular ? rig.deploy(trial.workload.tabular_sketch(true)) : rig.deploy(trial.workload.sketch(true));
  rig.load_aside();
  const double load_alone = rig.load_aside();  // Like those below, it replaces data.
  sample(rig, questions, 0ms);                 // At rest, each block has been verified and its pages are mapped.
  const std::vector<double> at_rest = sample(rig, questions, kPause);

  std::future<std::vector<double>> queries =
      std::async(std::launch::async, [&] { return sample(rig, questions, kPause); });
  std::vector<double> loads;
  do {
    loads.push_back(rig.load_aside());
  } while (queries.wait_for(0s) != std::future_status::ready);
  const std::vector<double> busy = queries.get();

  trial.record({name + ": median (ms)", median(at_rest), median(busy)});
  for (const int percent : {90, 99}) {
    trial.record({ck::format("{}: {}th percentile (ms)", name, percent), percentile(at_rest, percent),
                  percentile(busy, percent)});
  }
  trial.record({name + ": slowest (ms)", percentile(at_rest, 100), percentile(busy, 100)});
  trial.record({name + ": the load itself (ms)", load_alone, median(loads)});
}

void measure_clients(const Trial& trial, const std::string& name, bool tabular,
                     const std::vector<Question>& questions) {
  Rig rig(trial, name, trial.workload.source_folder());
  tabular ? rig.deploy(trial.workload.tabular_sketch(false)) : rig.deploy(trial.workload.sketch(false));
  rig.load_aside();
  std::vector<Query> queries;
  for (const Question& question : questions) queries.push_back(question.query);
  const auto time_of = [&](int clients) {
    std::vector<double> times;
    for (int run = 0; run < trial.quick_runs(); ++run) {
      rig.clear_cache();
      const auto [milliseconds, answers] = rig.ask_together(queries, clients);
      for (std::size_t i = 0; i < queries.size(); ++i) rig.expect(queries[i], answers[i], questions[i].answer);
      times.push_back(milliseconds);
    }
    return median_when_warm(times);
  };
  const double alone = time_of(1);
  for (const int clients : {4, 32, 256}) trial.record({ck::format("{}: {}", name, clients), time_of(clients), alone});
}

}  // namespace

void measure_many_clients(const Trial& trial) {
  if (!trial.wanted("clients") && !trial.wanted("tabular-clients")) return;
  const std::vector<Question> questions = questions_for(trial);
  print_heading(ck::format("{} small queries in all (ms)", questions.size()), {"Many clients", "One"});
  if (trial.wanted("clients")) measure_clients(trial, "clients", false, questions);
  if (trial.wanted("tabular-clients")) measure_clients(trial, "tabular-clients", true, questions);
}

void measure_queries_during_loads(const Trial& trial) {
  if (!trial.wanted("busy") && !trial.wanted("tabular-busy")) return;
  const std::vector<Question> questions = questions_for(trial);
  print_heading(ck::format("{} small queries, and full loads", questions.size()), {"Alone", "Together"});
  if (trial.wanted("busy")) measure(trial, "busy", false, questions);
  if (trial.wanted("tabular-busy")) measure(trial, "tabular-busy", true, questions);
}

}  // namespace ck::bench
