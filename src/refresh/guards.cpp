#include "refresh/guards.h"

#include <algorithm>

#include "base/wording.h"
#include "data/partition.h"

namespace ck::refresh {
namespace {

using Action = Verdict::Action;

bool holds_foreign_rows(const Part& part) {
  const auto is_foreign = [](const data::Load& load) {
    return load.origin != data::Load::Origin::Own && load.report.rows > 0;
  };
  return part.stored != nullptr && std::ranges::any_of(part.stored->loads, is_foreign);
}

bool gives_a_row(const Part& part, const Sources& sources) {
  source::Batch batch;
  for (Sources::Rows& rows : sources.open(part)) {
    for (auto& owner : rows.streams) {
      for (const auto stream = std::move(owner); stream->next(batch);) {
        if (batch.rows > 0) return true;
      }
    }
  }
  return false;
}

/// The judgement of one table.
class Guard {
 public:
  Guard(const Prospect& prospect, const Table& table, std::vector<const Verdict*> verdicts)
      : prospect_(prospect),
        table_(table),
        verdicts_(std::move(verdicts)),
        noun_(table.kind == Table::Kind::Dimension ? "member" : "row") {
    const auto expired = prospect.expired_rows.find(table.path());
    expired_ = expired != prospect.expired_rows.end() ? expired->second : 0;
    before_ = prospect.start.twin_of(table)->rows() - expired_;
    for (const Part& part : table.parts) {
      const std::optional<std::uint64_t> rows = is_changed(part) ? verdicts_[part.index]->expected_rows : part.rows();
      after_ = after_ && rows ? std::optional(*after_ + *rows) : std::nullopt;
    }
  }

  void judge(const Sources& sources, std::vector<std::string>& losses) const {
    if (before_ > 0 && has_become_empty(sources)) {
      return losses.push_back(
          format("The source of {} has become empty, and it has {}.", table_.describe(), count_of(before_, noun_)));
    }
    const std::size_t known = losses.size();
    for (const Part& part : table_.parts) {
      if (is_changed(part) && verdicts_[part.index]->expected_rows && !is_recut(part, prospect_.start))
        judge(*verdicts_[part.index], losses);
    }
    if (!after_ || *after_ >= before_ || losses.size() > known) return;
    const std::uint64_t lost = before_ - *after_;
    // Many small partitions can lose most of a table, each within its own allowance.
    if (!is_too_much(lost, before_)) return judge_recut_parts(lost, losses);
    losses.push_back(
        format("The {} would lose {} of its {}.", table_.describe(), with_commas(lost), count_of(before_, noun_)));
  }

 private:
  bool is_changed(const Part& part) const {
    return verdicts_[part.index] != nullptr && verdicts_[part.index]->action != Action::Keep;
  }

  bool has_become_empty(const Sources& sources) const {
    if (after_ == 0U) return true;
    bool has_emptied_one = false;
    for (const Part& part : table_.parts) {
      if (!is_changed(part)) continue;
      if (verdicts_[part.index]->expected_rows != 0U) return false;
      has_emptied_one |= part.rows() > 0;
    }
    // The newest partitions are the likeliest to have rows.
    return has_emptied_one && std::none_of(table_.parts.rbegin(), table_.parts.rend(), [&](const Part& part) {
             return !is_changed(part) && part.rows() > 0 && gives_a_row(part, sources);
           });
  }

  void judge(const Verdict& verdict, std::vector<std::string>& losses) const {
    const Part& part = *verdict.part;
    if (*verdict.expected_rows >= part.rows()) return;
    const std::uint64_t lost = part.rows() - *verdict.expected_rows;
    const std::string loss = format("would lose {} of its {}", with_commas(lost), count_of(part.rows(), noun_));
    if (holds_foreign_rows(part)) {
      losses.push_back(format(
          "The {} {}, and holds some that were merged in or loaded by another query, which its own may not cover.",
          part.describe(), loss));
    } else if (verdict.is_history) {
      losses.push_back(
          format("The {} {}, and lies outside its policy's window or below its watermark.", part.describe(), loss));
    } else if (is_too_much(lost, part.rows())) {
      losses.push_back(format("The {} {}.", part.describe(), loss));
    }
  }

  /// Partitions that a policy has replaced are judged as one.
  void judge_recut_parts(std::uint64_t lost, std::vector<std::string>& losses) const {
    std::uint64_t rows = 0;
    bool has_foreign_rows = false;
    for (const Part& earlier : prospect_.start.twin_of(table_)->parts) {
      const Part* now = prospect_.laid_out.part_at(earlier.entry);
      if (now != nullptr && !is_recut(*now, prospect_.start)) continue;
      rows += earlier.rows();
      has_foreign_rows |= holds_foreign_rows(earlier);
    }
    rows -= std::min(rows, expired_);
    if (rows == 0 || !(has_foreign_rows || is_too_much(lost, rows))) return;
    losses.push_back(format("The {} would have {} fewer in the partitions that its policy makes than in the old ones.",
                            table_.describe(), count_of(lost, noun_)));
  }

  const Prospect& prospect_;
  const Table& table_;
  std::vector<const Verdict*> verdicts_;  ///< By part. Null where there is none.
  std::string_view noun_;
  std::uint64_t expired_ = 0;
  std::uint64_t before_ = 0;  ///< Without those that expired.
  std::optional<std::uint64_t> after_ = 0;
};

}  // namespace

bool is_recut(const Part& part, const Subject& start) {
  const Part* earlier = start.part_at(part.entry);
  if (earlier == nullptr) return !part.report || part.is_rebound;
  return earlier->report && (!part.report || (part.is_rebound && !earlier->is_rebound));
}

bool replaces_foreign_rows(const Verdict& verdict) {
  return verdict.action == Action::Load && holds_foreign_rows(*verdict.part);
}

std::vector<std::string> find_losses(const Prospect& prospect, const Sources& sources) {
  std::map<const Table*, std::vector<const Verdict*>> by_table;
  for (const Verdict& verdict : prospect.verdicts) {
    std::vector<const Verdict*>& own = by_table[verdict.part->table];
    own.resize(verdict.part->table->parts.size());
    own[verdict.part->index] = &verdict;
  }
  std::vector<std::string> losses;
  for (auto& [table, verdicts] : by_table) Guard(prospect, *table, std::move(verdicts)).judge(sources, losses);
  return losses;
}

}  // namespace ck::refresh
