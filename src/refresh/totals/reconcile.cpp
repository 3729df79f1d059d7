#include "refresh/totals/reconcile.h"

#include <algorithm>
#include <mutex>

#include "base/text.h"
#include "base/wording.h"
#include "refresh/doubts.h"
#include "refresh/survey.h"
#include "refresh/totals/recount.h"
#include "refresh/totals/streams.h"
#include "source/changes/tally.h"

namespace ck::refresh {
namespace {

using Status = Remark::Status;

constexpr std::size_t kShownDifferences = 3;

/// What the source gives for one part.
struct Reading {
  Recount recount;
  source::Fingerprint fingerprint;  ///< For M, it may be of rows that later steps drop.
  std::string error;

  std::uint64_t rows() const { return recount.rows + recount.discarded_rows; }
};

/// Runs `work`, and returns the message of an error that concerns only its query.
std::string attempt(const std::function<void()>& work) {
  try {
    work();
    return "";
  } catch (const Error& error) {
    if (!concerns_one_query(error)) throw;
    return error.what();
  }
}

/// Fails as processing would, where it does so before it asks the source.
void require_supported(const model::Database& model, const Part& part) {
  const auto refuse = [](const std::string& cause) {
    if (!cause.empty()) fail(ErrorKind::Unsupported, "{}", cause);
  };
  const std::size_t table = part.table->index;
  if (model.tabular) return refuse(model.tabular->tables[table].partitions[part.index].unsupported);
  if (part.table->kind == Table::Kind::Dimension) return refuse(model.schema.dimensions[table].unsupported);
  refuse(model.schema.facts[table].unsupported);
  refuse(model.schema.facts[table].partitions[part.index].unsupported);
}

class Reconciler {
 public:
  Reconciler(const Subject& subject, std::span<const Part* const> parts, const Sources& sources)
      : subject_(subject),
        table_(*parts.front()->table),
        parts_(parts),
        sources_(sources),
        quantities_(quantities_of(subject, table_)) {
    std::erase_if(quantities_, [](const Quantity& one) { return one.function == Quantity::Function::DistinctCount; });
    // Only the first few that differ are named, and a table's whole numbers are often codes.
    const auto is_amount = [](const Quantity& one) { return one.type != DataType::Integer; };
    if (table_.kind == Table::Kind::Tabular) std::ranges::stable_partition(quantities_, is_amount);
    readings_.assign(parts.size(), {Recount(quantities_)});
  }

  Reconciliation run() {
    if (is_dimension()) {
      survey_dimension();
    } else {
      read_partitions();
    }
    Reconciliation result{.returned = source::Fingerprint()};
    for (std::size_t p = 0; p < parts_.size(); ++p) {
      Remark& remark = result.remarks.emplace_back(judge(*parts_[p], readings_[p]));
      excuse(*parts_[p], remark);
      if (!readings_[p].error.empty()) result.returned.reset();
      if (result.returned) *result.returned += {readings_[p].rows(), readings_[p].fingerprint.sum};
    }
    return result;
  }

 private:
  bool is_dimension() const { return table_.kind == Table::Kind::Dimension; }

  void survey_dimension() {
    if (parts_.front()->is_mined) return;
    const Question question{parts_.front()};
    Reading& reading = readings_.front();
    reading.error = attempt([&] {
      require_supported(subject_.model(), *question.part);
      reading.fingerprint = survey({&question, 1}, sources_).front().sighting.fingerprint;
    });
  }

  void read_partitions() {
    std::vector<Sources::Rows> queries(parts_.size());
    for (std::size_t p = 0; p < parts_.size(); ++p) {
      sources_.job.cancellation.poll();
      readings_[p].error = attempt([&] {
        require_supported(subject_.model(), *parts_[p]);
        queries[p] = sources_.open(table_, origin_of(subject_.model(), *parts_[p]));
      });
    }
    const bool has_data = std::ranges::any_of(parts_, [](const Part* part) { return part->stored != nullptr; });
    const std::unique_ptr<Recounter> recounter = has_data ? make_recounter(subject_, table_, quantities_) : nullptr;
    std::mutex mutex;
    for_each_stream(queries, sources_, [&](std::size_t p, source::Stream& stream) {
      Reading own{Recount(quantities_)};
      own.error = attempt([&] { read(stream, *parts_[p], recounter.get(), own); });
      const std::scoped_lock lock(mutex);
      readings_[p].recount.add(own.recount);
      readings_[p].fingerprint += own.fingerprint;
      if (readings_[p].error.empty()) readings_[p].error = own.error;
    });
  }

  void read(source::Stream& stream, const Part& part, const Recounter* recounter, Reading& reading) const {
    if (!part.report || part.is_live) {
      const auto count = [&](const source::Batch& batch) { reading.recount.rows += batch.rows; };
      reading.fingerprint = source::read_through(stream, sources_.job, count).fingerprint;
      return;
    }
    // A command can bring its own error configuration, so what the loads did counts, not what the model says.
    const bool discards = part.report->discarded_rows > 0;
    const auto add = [&](const source::Batch& batch) { recounter->add(batch, discards, reading.recount); };
    reading.fingerprint = source::read_through(stream, sources_.job, add).fingerprint;
  }

  Remark judge(const Part& part, const Reading& reading) const {
    Remark remark{.object = part.path()};
    if (part.report && !part.is_live) remark.stored_rows = is_dimension() ? part.rows() : stored_rows(part);
    if (!is_dimension() && reading.error.empty()) remark.source_rows = reading.rows();
    const auto conclude = [&](Status status, std::string detail) {
      remark.status = status;
      remark.detail = std::move(detail);
      return remark;
    };
    if (!reading.error.empty()) return conclude(Status::Error, reading.error);
    if (part.is_live && (part.report || table_.kind == Table::Kind::Tabular)) {
      const bool is_stale = part.is_holap && part.report->fingerprint != reading.fingerprint;
      return is_stale ? conclude(Status::Stale, "its source rows have changed since they were aggregated")
                      : conclude(Status::Ok, "its rows stay in the source");
    }
    if (!part.report) return conclude(Status::Unprocessed, "it has no data");
    if (part.is_mined) return conclude(Status::Ok, "it follows its mining model");
    if (part.is_incomplete) return conclude(Status::Stale, "its rows lack a column that the model has gained");
    const std::optional<source::Fingerprint>& loaded = part.report->fingerprint;
    if (is_dimension()) {
      if (!loaded) return conclude(Status::Unchecked, "members were added to it, so it has no fingerprint to compare");
      return loaded == reading.fingerprint ? remark : conclude(Status::Stale, "its source rows have changed");
    }
    if (std::string found = differences(part, *remark.stored_rows, reading); !found.empty())
      return conclude(Status::Stale, std::move(found));
    if (loaded && loaded != reading.fingerprint)
      return conclude(Status::Stale, "its totals agree, but the source rows are not those that were loaded");
    if (part.table->kind == Table::Kind::MeasureGroup) {
      const star::Partition& own = sources_.model.schema.facts[part.table->index].partitions[part.index];
      if (std::string doubt = doubt_about(*part.stored, own.errors); !doubt.empty())
        return conclude(Status::Stale, std::move(doubt));
    }
    const std::uint64_t discarded = reading.recount.discarded_rows;
    return conclude(Status::Ok,
                    discarded == 0 ? "" : format("{} discarded for key errors", count_of(discarded, "row")));
  }

  std::string differences(const Part& part, std::uint64_t rows, const Reading& reading) const {
    const Recount& recount = reading.recount;
    std::vector<std::string> found;
    if (rows != recount.rows) {
      found.push_back(format("a load would store {} {}",
                             count_of(std::max(rows, recount.rows) - std::min(rows, recount.rows), "row"),
                             recount.rows > rows ? "more" : "fewer"));
    }
    std::size_t count = 0;
    for (std::size_t q = 0; q < quantities_.size(); ++q) {
      const Value stored = stored_total(subject_, part, quantities_[q], sources_.job);
      if (recount.totals[q].agrees_with(stored) || ++count > kShownDifferences) continue;
      found.push_back(format("{} is {} but {} in the source", quantities_[q].name, total_text(stored),
                             total_text(recount.totals[q].value())));
    }
    if (count > kShownDifferences) found.push_back(count_of(count - kShownDifferences, "more total"));
    if (!found.empty() && part.is_rebound) found.emplace_back("its query has changed since it was loaded");
    return join(found, "; ");
  }

  /// A refresh would not mend these, so they would fail every night.
  void excuse(const Part& part, Remark& remark) const {
    if (!remark.is_failure() || !(part.is_frozen || table_.is_excluded)) return;
    remark.is_excused = true;
    remark.detail = format("{}: {}", part.is_frozen ? "frozen" : "excluded from refresh", remark.detail);
  }

  const Subject& subject_;
  const Table& table_;
  std::span<const Part* const> parts_;
  const Sources& sources_;
  std::vector<Quantity> quantities_;
  std::vector<Reading> readings_;  ///< By part.
};

}  // namespace

Reconciliation reconcile(const Subject& subject, std::span<const Part* const> parts, const Sources& sources) {
  if (parts.empty()) return {.returned = source::Fingerprint()};
  return Reconciler(subject, parts, sources).run();
}

}  // namespace ck::refresh
