// ProcessUpdate against ProcessFull, of a very large dimension that facts use.

#include <map>

#include "base/error.h"
#include "base/text.h"
#include "bench/judge.h"
#include "bench/rig.h"

namespace ck::bench {
namespace {

struct Change {
  std::string name;
  std::string version;  ///< The source goes back and forth between this and `kBase`.
};
const std::string kBase = "base";
const Change kChanges[] = {{"unchanged", kBase}, {"moved", "moved"}, {"mixed", "mixed"}};

class LargeDimension {
 public:
  LargeDimension(const Trial& trial, const Texts& texts, const std::string& rows, const std::string& order)
      : trial_(trial), texts_(texts), rows_(rows), rig_(trial, order, rows) {
    texts_.set("ORDER", order);
    texts_.set_path("OUT", rows);
    rig_.deploy(tools::Sketch(texts_["model"]));
  }

  Figure measure(const std::string& name, const Change& change) {
    if (version_ != kBase) {
      show(kBase);
      rig_.process("full");
    }
    std::vector<double> updates, fulls;
    for (int run = 0; run < trial_.slow_runs(); ++run) {
      show(version_ == kBase ? change.version : kBase);
      updates.push_back(rig_.process("update dimension Customer"));
      check_answers(name + " by ProcessUpdate");
      fulls.push_back(rig_.process("full dimension Customer"));
      rig_.process("full cube SSB");
      check_answers(name + " by ProcessFull");
    }
    return {name, median(updates), median(fulls)};
  }

 private:
  void show(const std::string& version) {
    version_ = version;
    rig_.offer("customer.parquet", ck::format("{}/{}.parquet", rows_, version));
    texts_.set("VERSION", version);
    judge_.run(texts_["judge"]);
  }

  void check_answers(const std::string& step) {
    for (const Query& query : texts_.queries()) {
      tools::Rows& expected = answers_[version_ + query.name];
      if (expected.empty()) expected = rows_with_values(judge_, query.sql);
      rig_.expect({query.name + " after " + step, query.mdx}, expected);
    }
  }

  const Trial& trial_;
  Texts texts_;
  std::string rows_;
  std::string version_;
  tools::Duck judge_;
  std::map<std::string, tools::Rows> answers_;
  Rig rig_;
};

}  // namespace

void measure_dimension_updates(const Trial& trial) {
  Texts texts = trial.workload.texts("update.txt");
  std::string rows;
  for (const std::string order : {"Key", "Name"}) {
    std::optional<LargeDimension> dimension;
    for (const Change& change : kChanges) {
      const std::string name = ck::format("update-{}-{}", ascii_lower(order), change.name);
      if (!trial.wanted("update") && !trial.wanted(name)) continue;
      if (rows.empty()) {
        tools::Duck duck;
        texts.set_from(duck, "marks");
        rows = trial.workload.generated("update", texts, "@GENERATE@");
        print_heading(texts.filled("A dimension of @MEMBERS@ members (ms)"), {"ProcessUpdate", "ProcessFull"});
      }
      if (!dimension) dimension.emplace(trial, texts, rows, order);
      trial.record(dimension->measure(name, change));
    }
  }
}

}  // namespace ck::bench
