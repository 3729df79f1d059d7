#include "refresh/mining.h"

#include <algorithm>

#include "base/date.h"
#include "base/wording.h"
#include "data/mining.h"
#include "process/mining/case_rows.h"
#include "process/mining/plan.h"
#include "refresh/guards.h"
#include "refresh/survey.h"

namespace ck::refresh {
namespace {

using Origin = mining::Structure::Origin;
using Type = process::Command::Type;

class Judge {
 public:
  Judge(const Subject& subject, const Options& options, std::span<const Verdict> verdicts, const Sources& sources)
      : subject_(subject),
        options_(options),
        verdicts_(verdicts),
        sources_(sources),
        stored_(*subject.snapshot()->mining()) {}

  /// Options that pick partitions leave mining alone, and one cube brings only the structures that are built on it.
  bool is_in_scope(const mining::Structure& structure) const {
    if (structure.origin == Origin::None || !options_.objects.empty() || !options_.control_table.empty()) return false;
    return options_.cube.empty() ||
           (structure.origin == Origin::Cube && structure.cube == subject_.find_cube(options_.cube));
  }

  MiningVerdict verdict_on(std::size_t index, const mining::Structure& structure) const {
    const Table table{Table::Kind::MiningStructure, index, structure.id, structure.name};
    MiningVerdict verdict{index, Type::Full, {"Load", table.describe()}};
    Step& step = verdict.step;
    const auto& stored = stored_.structure(index);
    if (stored) step.rows_before = stored->report.rows;
    step.reason = !stored ? "it has no cases" : reason_to_load(table, structure, *stored, step.cost);
    if (!step.reason.empty()) return verdict;
    step.rows_after = step.rows_before;
    for (star::MiningModelRef id{index}; id.index < structure.models.size(); ++id.index) {
      if (stored_.model(id) ? !stored_.is_stale(id) : !process::flaw_of(structure, id.index).empty()) continue;
      verdict.type = Type::Default;
      step.action = "Train";
      step.reason = format("model '{}' is not trained on its cases", structure.models[id.index].name);
      return verdict;
    }
    verdict.type.reset();
    step.action = "Keep";
    step.reason = options_.goes_by_object() ? "already processed" : "unchanged";
    return verdict;
  }

 private:
  std::string reason_to_load(const Table& table, const mining::Structure& structure,
                             const data::StoredStructure& stored, Cost& cost) const {
    const data::Report& report = stored.report;
    if (options_.goes_by_object()) {
      const std::int64_t age = (now_utc().microseconds - report.processed_at.microseconds) / 1'000'000;
      if (!options_.older_than_seconds || age < *options_.older_than_seconds) return "";
      return format("it was loaded at {:.19} UTC", to_iso(report.processed_at));
    }
    if (options_.full) return "everything was asked for";
    if (stored_.is_rebound(table.index)) return "its definition has changed";
    if (structure.origin == Origin::Cube && reads_live_rows(structure)) return "rows of its cube stay in the source";
    if (structure.origin == Origin::Cube) return has_new_cube(structure, report) ? "its cube has changed" : "";
    const Part part{.table = &table};
    Question question{&part};
    if (report.stamp != source::kNoStamp) question.known = {{report.stamp, report.fingerprint.value()}};
    const Finding finding = survey({&question, 1}, sources_).front();
    cost = finding.cost;
    refuse_loss(table, report.fingerprint.value().rows, finding.sighting.fingerprint.rows);
    return finding.sighting.fingerprint != report.fingerprint ? "rows have changed" : "";
  }

  void refuse_loss(const Table& table, std::uint64_t before, std::uint64_t after) const {
    if (options_.allow_data_loss || after >= before || !is_too_much(before - after, before)) return;
    fail(ErrorKind::Refused,
         "The source of {} has {}, where it had {}. The refresh is refused. Complete the source, or refresh with "
         "--allow-data-loss if the rows are meant to go.",
         table.describe(), count_of(after, "row"), with_commas(before));
  }

  bool reads_live_rows(const mining::Structure& structure) const {
    return std::ranges::any_of(process::facts_read(subject_.model(), structure), [&](star::FactId fact) {
      return std::ranges::contains(subject_.model().schema.facts[fact].partitions, star::Storage::Rolap,
                                   &star::Partition::storage);
    });
  }

  bool has_new_cube(const mining::Structure& structure, const data::Report& report) const {
    const std::set<star::DimensionId> dimensions = process::dimensions_read(subject_.model(), structure);
    const std::set<star::FactId> facts = process::facts_read(subject_.model(), structure);
    const auto changes_it = [&](const Verdict& verdict) {
      const Table& table = *verdict.part->table;
      if (verdict.action == Verdict::Action::Keep) return false;
      return table.kind == Table::Kind::Dimension ? dimensions.contains(star::DimensionId(table.index))
                                                  : facts.contains(star::FactId(table.index));
    };
    return std::ranges::any_of(verdicts_, changes_it) ||
           process::cube_fingerprint(*subject_.snapshot(), structure) != report.fingerprint;
  }

  const Subject& subject_;
  const Options& options_;
  std::span<const Verdict> verdicts_;
  const Sources& sources_;
  const data::Mining& stored_;
};

}  // namespace

std::vector<MiningVerdict> judge_mining(const Subject& subject, const Options& options,
                                        std::span<const Verdict> verdicts, const Sources& sources) {
  std::vector<MiningVerdict> all;
  const std::span<const mining::Structure> structures = mining::structures_of(subject.model());
  for (std::size_t s = 0; s < structures.size(); ++s) {
    const Judge judge(subject, options, verdicts, sources);
    if (judge.is_in_scope(structures[s])) all.push_back(judge.verdict_on(s, structures[s]));
  }
  return all;
}

}  // namespace ck::refresh
