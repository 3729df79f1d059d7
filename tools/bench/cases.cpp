// The measurements that are written wholly as text, in the notation of docs/testing.md.

#include <optional>

#include "base/error.h"
#include "base/text.h"
#include "bench/stage.h"
#include "support/words.h"

namespace ck::bench {
namespace {

using Steps = std::span<const tools::Step>;

constexpr const char* kFiles[] = {"process_types.txt", "sources.txt", "formulas.txt",
                                  "operations.txt",    "answers.txt", "growth.txt"};

bool is_action(const tools::Step& step) {
  return step.keyword == "do" || step.keyword == "ours" || step.keyword == "rival";
}

/// The steps after this one, up to the next that begins something.
Steps steps_under(Steps steps) {
  const auto end = std::ranges::find_if(steps.subspan(1), [](const tools::Step& step) {
    return step.keyword == "model" || step.keyword == "case" || step.keyword == "heading" || step.keyword == "query";
  });
  return {steps.begin() + 1, end};
}

class Cases {
 public:
  Cases(const Trial& trial, const std::string& file)
      : trial_(trial), texts_(trial.workload.texts("queries.txt", file)) {}

  void run() {
    for (Steps rest = texts_.steps(); !rest.empty(); rest = rest.subspan(1)) {
      const tools::Step& step = rest.front();
      if (step.keyword == "heading") heading_ = tools::split(step.rest, '|');
      if (step.keyword == "case") run_case(step.rest, steps_under(rest));
      if (step.keyword != "model") continue;
      stage_.reset();
      model_ = rest;
    }
  }

 private:
  void run_case(const std::string& name, Steps steps) {
    if (std::ranges::any_of(steps, is_action)) actions_ = steps;
    for (const tools::Step& step : steps) {
      if (!is_action(step)) marks_[ascii_upper(step.keyword)] = step.text();
    }
    const auto each = std::ranges::find(steps, "each", &tools::Step::keyword);
    if (each == steps.end()) {
      measure(name);
      return;
    }
    for (const Query& query : queries_named(texts_, tools::split(each->rest, ' '))) {
      texts_.set("QUERY", query.name);
      measure(name + "-" + query.name);
    }
  }

  void prepare() {
    if (!stage_) {
      stage_.emplace(trial_, model_.front(), texts_);
      for (const tools::Step& step : steps_under(model_)) {
        if (is_action(step)) stage_->perform(texts_.filled(step.text()));
      }
    }
    for (const auto& [mark, text] : marks_) texts_.set(mark, texts_.filled(text));
    if (heading_.empty()) return;
    print_heading(
        trim(heading_[0]),
        {.subject = std::string(trim(heading_.at(1))), .rival = std::string(trim(heading_.at(2))), .has_memory = true});
    heading_.clear();
  }

  void measure(const std::string& name) {
    if (!trial_.wanted(name)) return;
    prepare();
    if (trial_.method.runs > 0) stage_->perform("start");  // The allocator would still hold pages of earlier cases.
    std::map<std::string, std::vector<double>> times;
    double megabytes = 0;
    for (int run = 0; run < trial_.slow_runs(); ++run) {
      for (const tools::Step& step : actions_) {
        if (!is_action(step) || (step.keyword == "rival" && trial_.method.runs == 0)) continue;
        times[step.keyword].push_back(stage_->perform(texts_.filled(step.text())));
        if (step.keyword == "ours") megabytes = std::max(megabytes, stage_->peak_megabytes());
      }
    }
    trial_.record({name, median(times["ours"]), median(times["rival"]), 0, false, megabytes});
  }

  const Trial& trial_;
  Texts texts_;
  std::vector<std::string> heading_;  ///< Until it is printed.
  Steps model_;                       ///< From its step on.
  Steps actions_;
  std::map<std::string, std::string> marks_;  ///< Each holds until a later case sets it.
  std::optional<Stage> stage_;
};

}  // namespace

void measure_cases(const Trial& trial) {
  for (const char* file : kFiles) Cases(trial, file).run();
}

}  // namespace ck::bench
