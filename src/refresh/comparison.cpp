#include "refresh/comparison.h"

#include <algorithm>

#include "base/wording.h"
#include "store/record.h"

namespace ck::refresh {
namespace {

using Action = Verdict::Action;

bool is_dimension(const Part& part) { return part.table->kind == Table::Kind::Dimension; }

/// Whether a fingerprint's rows are those that the part gets. A dimension has members instead, and M may drop rows
/// after the source has sent them.
bool counts_own_rows(const Part& part) {
  if (is_dimension(part)) return false;
  const data::Report report = part.report.value_or(data::Report());
  return !report.fingerprint || report.fingerprint->rows == report.rows + report.discarded_rows;
}

std::string difference(const Part& part, source::Fingerprint now) {
  const std::optional<source::Fingerprint>& loaded = part.report->fingerprint;
  if (!loaded) return "its rows have no fingerprint";
  if (!counts_own_rows(part) || loaded->rows == now.rows) return "rows have changed";
  const std::uint64_t gap = std::max(now.rows, loaded->rows) - std::min(now.rows, loaded->rows);
  return format("the source has {} {}", count_of(gap, "row"), now.rows > loaded->rows ? "more" : "fewer");
}

}  // namespace

Sightings::Sightings(const Subject& subject) {
  const auto entry = subject.snapshot()->version()->find(kEntry);
  if (!entry) return;
  store::RecordReader record(entry->bytes);
  for (auto count = record.number(); count > 0; --count) {
    const std::string_view name = record.text();
    const Sighting sighting{record.number(), {record.number(), record.number()}};
    const Part* part = subject.part_at(name);
    if (part != nullptr && part->report && part->report->fingerprint == sighting.fingerprint)
      by_entry_.emplace(name, sighting);
  }
}

Question Sightings::question_for(const Part& part) const {
  Question question{&part};
  if (part.report && part.report->fingerprint && part.report->stamp != source::kNoStamp)
    question.known.push_back({part.report->stamp, *part.report->fingerprint});
  if (const auto found = by_entry_.find(part.entry); found != by_entry_.end()) question.known.push_back(found->second);
  return question;
}

void Sightings::note(const Part& part, const Sighting& sighting) {
  by_entry_[part.entry] = sighting;
  has_changed_ = true;
}

std::optional<store::Entry> Sightings::changed_entry() const {
  if (!has_changed_) return std::nullopt;
  store::RecordWriter record;
  record.add(by_entry_.size());
  for (const auto& [name, sighting] : by_entry_)
    record.add(name).add(sighting.stamp).add(sighting.fingerprint.rows).add(sighting.fingerprint.sum);
  return store::Entry{std::move(record.bytes)};
}

void compare_with_source(std::span<Verdict> verdicts, const Sources& sources, Sightings& sightings, bool estimates) {
  std::vector<Verdict*> asked;
  std::vector<Question> questions;
  for (Verdict& verdict : verdicts) {
    const bool lacks_estimate = verdict.action == Action::Load && !verdict.expected_rows && !verdict.rows &&
                                !is_dimension(*verdict.part) && !verdict.part->is_live;
    if (!verdict.reason.empty() && !(estimates && lacks_estimate)) continue;
    asked.push_back(&verdict);
    questions.push_back(sightings.question_for(*verdict.part));
  }
  for (std::size_t q = 0; const auto& [sighting, cost] : survey(questions, sources)) {
    const bool is_known = std::ranges::contains(questions[q].known, sighting);
    Verdict& verdict = *asked[q++];
    const Part& part = *verdict.part;
    verdict.cost += cost;
    // It also serves for rows that are about to be loaded, since a load from a server notes no stamp.
    if (!is_known && sighting.stamp != source::kNoStamp) sightings.note(part, sighting);
    if (verdict.reason.empty() && part.report->fingerprint == sighting.fingerprint) {
      verdict.reason = "unchanged";
      continue;
    }
    if (verdict.reason.empty()) verdict.reason = difference(part, sighting.fingerprint);
    verdict.action = Action::Load;
    if (counts_own_rows(part) || sighting.fingerprint.rows == 0) verdict.expected_rows = sighting.fingerprint.rows;
  }
}

}  // namespace ck::refresh
