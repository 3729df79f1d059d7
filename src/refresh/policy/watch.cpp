#include "refresh/policy/watch.h"

#include <algorithm>
#include <utility>

#include "base/parallel.h"
#include "base/text.h"
#include "base/time_zone.h"
#include "base/wording.h"
#include "data/partition.h"
#include "model/tabular/policies.h"
#include "refresh/survey.h"
#include "source/changes/tally.h"
#include "sql/embedding.h"

namespace ck::refresh::policy {
namespace {

using Action = Verdict::Action;
using Method = Policy::Method;

/// A longer polled value is kept as its digest.
constexpr std::size_t kLongestValue = 200;

/// The policy's polling query for one period. Nothing if it asks for a period and there is none.
std::optional<Origin> poll_for(const Policy& policy, const Origin& rows, const std::optional<Period>& period,
                               const model::Database& model) {
  Origin poll{rows.source, rows.is_m, {.name = "poll", .query = policy.witness}};
  bool is_ranged = false;
  if (rows.is_m) {
    const tmsl::RangedExpression expression(*model.tabular->section, policy.witness);
    is_ranged = expression.uses_start() || expression.uses_end();
    if (is_ranged && period) poll.rows.query = expression.over(period->from, period->to);
  } else {
    const sql::Dialect dialect = model.schema.sources[rows.source].dialect;
    const auto lexis = dialect == sql::Dialect::TransactSql ? sql::Lexis::TransactSql : sql::Lexis::PostgreSql;
    poll.rows.query = sql::with_parameters(policy.witness, lexis, [&](std::string_view given) {
      const std::string name = ascii_lower(given);
      if (name != "from" && name != "to" && name != "fromkey" && name != "tokey") return std::string();
      is_ranged = true;
      const Day day = period ? day_of(name.starts_with("from") ? period->from : period->to) : 0;
      return name.ends_with("key") ? std::to_string(key_of(day)) : day_literal(day, dialect);
    });
  }
  return is_ranged && !period ? std::nullopt : std::optional(std::move(poll));
}

std::string answer_to(const Origin& poll, const Sources& sources) {
  std::string answer;
  if (poll.is_m) {
    answer = sources.evaluator().show(poll.rows.query);
  } else {
    std::vector<std::string> lines;
    for (const std::vector<Value>& row : sources.fetch(poll.source, poll.rows)) {
      std::vector<std::string> fields;
      for (const Value& value : row) fields.push_back(value.is_null() ? "null" : quote(to_text(value), '"', '"'));
      lines.push_back(join(fields, ","));
    }
    std::ranges::sort(lines);
    answer = format("({})", join(lines, ";"));
  }
  return answer.size() > kLongestValue ? digest_of(answer) : answer;
}

class Watch {
 public:
  Watch(const Policy& policy, Day today, const Sources& sources)
      : policy_(policy),
        today_(today),
        sources_(sources),
        method_(digest_of(format("{} {}", std::to_underlying(policy.method), policy.witness))) {}

  void judge(Verdict& verdict) const {
    const Part& part = *verdict.part;
    const std::optional<Bookmark> old = bookmark_of(part, sources_.model);
    const bool is_loaded = verdict.action == Action::Load;
    Bookmark next{.is_closed = is_past(part, today_)};
    // A partition that has left the window is examined one last time, so that days with no refresh lose no rows.
    if (next.is_closed && !is_loaded && (old ? old->is_closed : was_loaded_when_past(part))) {
      verdict.reason = policy_.is_rolling ? "before the incremental range" : "before the look-back window";
      verdict.is_history = true;
      return;
    }
    const Origin rows = origin_of(sources_.model, part);
    const Bookmark* known = old && old->method == method_ && !is_loaded ? &*old : nullptr;
    const bool appends = policy_.method == Method::Watermark;
    // The source need not have these rows any more, so whatever reloads them may not shrink the partition.
    verdict.is_history |= next.is_closed || (old && old->gone > 0) || (appends && known == nullptr);
    if (appends) {
      follow_watermark(Filter(*part.table, rows, policy_.witness, sources_), known, verdict, next);
      if (is_loaded && old) reveal_loss(old->gone, verdict);
    } else if (next.is_closed && !is_loaded && is_purged(rows, verdict)) {
      verdict.reason = "it has left the window, and the source has been purged of it";
    } else if (policy_.method != Method::Fingerprint && !(next.is_closed && known == nullptr)) {
      compare_value(rows, known, verdict, next);
    }
    if (!policy_.look_back && next.method.empty()) return;
    std::string text = next.write(part.entry, rows);
    // A load that a fingerprint may yet call for would come without one.
    const bool is_kept = verdict.action == Action::Keep && !verdict.reason.empty();
    if (!is_kept || !old || text != part.stored->loads.back().bookmark) verdict.bookmark = std::move(text);
  }

 private:
  bool is_past(const Part& part, Day day) const {
    const std::optional<Day> start = policy_.window_start(day);
    return start && part.period && part.period->to.microseconds <= moment_of(*start).microseconds;
  }

  bool was_loaded_when_past(const Part& part) const {
    const std::vector<data::Load>& loads = part.stored->loads;
    return loads.size() == 1 && is_past(part, day_of(to_local(loads.front().report.processed_at)));
  }

  /// Whether the source has fewer of the partition's rows than were read.
  bool is_purged(const Origin& rows, Verdict& verdict) const {
    const Part& part = *verdict.part;
    const std::uint64_t read = part.rows() + part.report->discarded_rows;
    const std::uint64_t left = read > 0 ? Relation(*part.table, rows, sources_).count("", verdict.cost) : 0;
    if (left > 0 && left < read) {
      sources_.job.emit(
          {.text = format("The {} has left its policy's window, and keeps its {} although the source has only {}. "
                          "To follow the source, reload it by naming it: {}",
                          part.describe(), count_of(read, "row"), with_commas(static_cast<std::int64_t>(left)),
                          part.path())});
    }
    return left < read;
  }

  /// The value is taken before any row is read, so a change in between shows the next time.
  void compare_value(const Origin& rows, const Bookmark* known, Verdict& verdict, Bookmark& next) const {
    const bool polls = policy_.method == Method::Poll;
    if (polls) {
      const std::optional<Origin> poll = poll_for(policy_, rows, verdict.part->period, sources_.model);
      if (!poll) return;
      next.value = answers_.get({poll->source, poll->rows.query}, [&] {
        ++verdict.cost.queries;
        return answer_to(*poll, sources_);
      });
    } else {
      const source::Fingerprint versions =
          Filter(*verdict.part->table, rows, policy_.witness, sources_).fingerprint(verdict.cost);
      next.value = format("{} {:016x}", versions.rows, versions.sum);
      if (verdict.action == Action::Load || (known != nullptr && known->value != next.value))
        verdict.expected_rows = versions.rows;
    }
    next.method = method_;
    if (known == nullptr) return;
    if (known->value != next.value) verdict.action = Action::Load;
    verdict.reason = format("{} {}", polls ? "the polled value is" : "the row versions are",
                            verdict.action == Action::Load ? "different" : "the same");
  }

  /// The highest mark that the source has now bounds all that is read, so rows that arrive meanwhile wait for the next
  /// refresh. Counting the rows up to the old mark finds those that an append would pass over.
  void follow_watermark(const Filter& marks, const Bookmark* known, Verdict& verdict, Bookmark& next) const {
    marks.require_ordered("a watermark");
    const Census before = known != nullptr ? known->census : Census();
    const Census now = marks.census(before.highest, verdict.cost);
    const bool advances = rank_of(now.highest) > rank_of(before.highest);
    next.method = method_;
    next.census = {now.below, now.at, now.unmarked, 0, before.highest};
    if (advances) {
      const Census recount = marks.census(now.highest, verdict.cost);
      const std::uint64_t marked = std::min(now.below + now.at + now.above, recount.below + recount.at);
      const std::uint64_t at = std::min(recount.at, marked);
      next.census = {marked - at, at, now.unmarked, 0, now.highest};
    }
    std::uint64_t late = 0;
    for (const auto count : {&Census::below, &Census::at, &Census::unmarked}) {
      late += now.*count - std::min(now.*count, before.*count);
      next.gone += before.*count - std::min(now.*count, before.*count);
    }
    if (next.gone > 0) {
      sources_.job.emit(
          {.text =
               format("The source has {} fewer up to the watermark of {}, which keeps them. If they were edited and "
                      "given new marks, they count twice: use a row version for rows that change.",
                      count_of(next.gone, "row"), verdict.part->describe())});
    }
    if (known != nullptr) next.gone += known->gone;
    // A source that was seen half filled may have just the loaded rows again.
    if (late > 0 && late == next.gone && holds(*verdict.part, marks.where(marks.up_to(before.highest))))
      late = next.gone = 0;
    verdict.is_history |= next.gone > 0;
    if (known != nullptr && late == 0) {
      verdict.reason =
          advances ? format("{} above the watermark", count_of(now.above, "row")) : "no row is above the watermark";
      if (!advances) return;
      verdict.action = Action::Append;
      verdict.rows = marks.where(marks.between(before.highest, now.highest)).rows.query;
      verdict.expected_rows = verdict.part->rows() + now.above;
      return;
    }
    if (known != nullptr) {
      verdict.action = Action::Load;
      verdict.reason = format("{} arrived at or below the watermark, or with no mark", count_of(late, "row"));
    }
    verdict.rows = marks.where(marks.up_to(next.census.highest)).rows.query;
    if (verdict.action == Action::Load)
      verdict.expected_rows = next.census.below + next.census.at + next.census.unmarked;
    reveal_loss(next.gone, verdict);
    next.gone = 0;
  }

  /// Whether the partition has exactly these rows.
  bool holds(const Part& part, const Origin& rows) const {
    source::Fingerprint total;
    for (auto& owner : sources_.open(*part.table, rows).streams) {
      const auto stream = std::move(owner);
      const std::optional<source::Fingerprint> probed = stream->probe();
      total += probed ? *probed : source::read_through(*stream, sources_.job).fingerprint;
    }
    return part.report->fingerprint == total;
  }

  /// New rows must not hide from the guards that a reload loses old ones.
  static void reveal_loss(std::uint64_t gone, Verdict& verdict) {
    const std::uint64_t rows = verdict.part->rows();
    if (gone > 0 && verdict.expected_rows >= rows) verdict.expected_rows = rows - std::min(rows, gone);
  }

  const Policy& policy_;
  Day today_;
  const Sources& sources_;
  std::string method_;
  Memo<std::pair<star::SourceId, std::string>, std::string> answers_;
};

}  // namespace

void judge(const Policy& policy, std::span<Verdict> verdicts, Day today, const Sources& sources) {
  if (policy.method == Method::Fingerprint && !policy.look_back) return;
  const Watch watch(policy, today, sources);
  const std::size_t width = policy.method == Method::Fingerprint ? 1 : sources.environment.width(0);
  parallel_for(verdicts.size(), width, [&](std::size_t, std::size_t v) {
    sources.job.cancellation.poll();
    try {
      watch.judge(verdicts[v]);
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::Cancelled) throw;
      fail(error.kind(), "Cannot look for changes to {}. {}", verdicts[v].part->describe(), error.what());
    }
  });
}

std::optional<std::vector<Bookmark>> bookmarks_if_current(const Policy& policy, std::span<const Part* const> parts,
                                                          Day today, const Sources& sources, Cost& cost) {
  std::vector<Verdict> verdicts;
  for (const Part* part : parts) verdicts.push_back({part});
  judge(policy, verdicts, today, sources);
  std::vector<Question> questions;
  std::vector<Bookmark> bookmarks;
  for (const Verdict& verdict : verdicts) {
    const Part& part = *verdict.part;
    cost += verdict.cost;
    if (verdict.action != Action::Keep) return std::nullopt;
    if (verdict.reason.empty()) questions.push_back({&part});
    if (verdict.reason.empty() && part.report->fingerprint && part.report->stamp != source::kNoStamp)
      questions.back().known.push_back({part.report->stamp, *part.report->fingerprint});
    const auto bookmark = verdict.bookmark ? read_bookmark(*verdict.bookmark, part, origin_of(sources.model, part))
                                           : bookmark_of(part, sources.model);
    bookmarks.push_back(bookmark.value_or(Bookmark()));
  }
  for (std::size_t q = 0; const Finding& finding : survey(questions, sources)) {
    cost += finding.cost;
    if (questions[q++].part->report->fingerprint != finding.sighting.fingerprint) return std::nullopt;
  }
  return bookmarks;
}

void check_method(const Policy& policy, const Table& table, const Origin& rows, Day today, const Sources& sources) {
  if (policy.method == Method::Fingerprint) return;
  if (policy.method == Method::Poll) {
    answer_to(poll_for(policy, rows, period_of(today, Grain::Day).period(), sources.model).value(), sources);
    return;
  }
  const Filter column(table, rows, policy.witness, sources);
  if (policy.method == Method::Watermark) column.require_ordered("a watermark");
}

}  // namespace ck::refresh::policy
