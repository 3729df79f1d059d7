#include "bench/live_contest.h"

#include "base/error.h"
#include "bench/stopwatch.h"
#include "support/words.h"

namespace ck::bench {
namespace {

constexpr std::size_t kModels = 2;
constexpr const char* kGrowth = "growth";
/// Below this, what every request costs decides the ratio.
constexpr double kLongMilliseconds = 100;

std::string label(const std::string& source, std::size_t model, const std::string& name) {
  return ck::format("{}-{}{}", source, model == 0 ? "" : "dax-", name);
}

void print_long_ones(std::vector<Figure> figures) {
  std::erase_if(figures, [](const Figure& figure) { return figure.subject <= kLongMilliseconds; });
  if (figures.empty()) return;
  print_line(ck::format("  Where the SQL takes over {} ms:", kLongMilliseconds));
  print_mean(figures, Worst::Highest);
}

}  // namespace

bool LiveContest::is_wanted(const Trial& trial, const std::string& name) {
  std::vector<Query> queries = trial.workload.texts("queries.txt").queries();
  queries.push_back({.name = kGrowth});
  return std::ranges::any_of(queries, [&](const Query& query) {
    return trial.wanted(label(name, 0, query.name)) || trial.wanted(label(name, 1, query.name));
  });
}

LiveContest::LiveContest(const Trial& trial, LiveSource source, tools::Duck& judge)
    : trial_(trial),
      source_(std::move(source)),
      judge_(judge),
      texts_(trial.workload.texts("live.txt")),
      rigs_{Rig(trial, source_.name + "-cube", trial.workload.source_folder()),
            Rig(trial, source_.name + "-tabular", trial.workload.source_folder())} {
  tools::Sketch cube = trial.workload.sketch(false);
  cube.merge(texts_["rolap"]);
  rigs_[0].deploy(cube, source_.url);
  rigs_[0].process("full");
  tools::TabularSketch model = trial.workload.tabular_sketch(false);
  model.merge(texts_["direct-query"]);
  rigs_[1].deploy(model, source_.url);
  rigs_[1].refresh("full");
}

void LiveContest::run() {
  const std::vector<Query> queries = trial_.workload.texts("queries.txt").queries();
  print_heading("Statements of live queries",
                {"rows", "statements", source_.statements_received ? "received" : "", false});
  for (std::size_t model = 0; model < kModels; ++model) {
    for (const Query& query : queries) {
      if (const std::string name = label(source_.name, model, query.name); trial_.wanted(name))
        count(rigs_[model], name, query);
    }
    if (const std::string name = label(source_.name, model, kGrowth); trial_.wanted(name))
      check_growth(rigs_[model], name);
  }
  if (trial_.method.runs == 0) return;

  std::array<std::vector<Figure>, kModels> figures;
  for (const Query& query : queries) time(query, figures);
  for (std::size_t model = 0; model < kModels; ++model) {
    if (figures[model].empty()) continue;
    print_heading(model == 0 ? "ROLAP, in MDX (ms)" : "DirectQuery, in DAX (ms)", {"direct SQL", "Cubekiln"});
    for (const Figure& figure : figures[model]) trial_.record(figure);
    print_long_ones(figures[model]);
  }
}

std::size_t LiveContest::count(Rig& rig, const std::string& name, const Query& query) {
  const auto received = [&] { return source_.statements_received ? source_.statements_received() : 0; };
  const tools::Rows expected = rig.expected(query, judge_);
  const std::size_t before = received();
  const std::size_t sent = rig.statements_during([&] { rig.expect(query, expected); });
  if (sent == 0) fail(ErrorKind::Invalid, "{} was answered without the source.", name);
  trial_.record({.name = name,
                 .subject = static_cast<double>(expected.size()),
                 .rival = static_cast<double>(sent),
                 .other_rival = static_cast<double>(received() - before),
                 .are_counts = true});
  return sent;
}

void LiveContest::check_growth(Rig& rig, const std::string& name) {
  std::optional<std::size_t> first;
  for (const std::string& day : tools::split(texts_["last-days"], ' ')) {
    texts_.set("LAST-DAY", day);
    const std::size_t sent = count(rig, ck::format("{}, to {}", name, day), texts_.queries().front());
    if (!first) first = sent;
    if (sent > *first)
      fail(ErrorKind::Invalid, "With more cells, {} went from {} statements to {}.", name, *first, sent);
  }
}

void LiveContest::time(const Query& query, std::array<std::vector<Figure>, kModels>& figures) {
  std::vector<std::size_t> sides;  // The models, and last the SQL.
  for (std::size_t model = 0; model < kModels; ++model) {
    if (trial_.wanted(label(source_.name, model, query.name))) sides.push_back(model);
  }
  if (sides.empty()) return;
  sides.push_back(kModels);
  source_.run(query.sql);  // Our statements have run once too.
  std::array<std::vector<double>, kModels + 1> times;
  for (int run = 0; run < trial_.method.runs; ++run) {
    for (const std::size_t side : sides)
      times[side].push_back(side < kModels ? rigs_[side].time(query)
                                           : milliseconds_of([&] { source_.run(query.sql); }));
    // No side is always the one that finds the source warmest.
    std::ranges::rotate(sides, sides.begin() + 1);
  }
  for (std::size_t model = 0; model < kModels; ++model) {
    if (!times[model].empty())
      figures[model].push_back({label(source_.name, model, query.name), median(times.back()), median(times[model])});
  }
}

}  // namespace ck::bench
