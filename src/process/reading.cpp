#include "process/reading.h"

#include <atomic>
#include <deque>

#include "base/parallel.h"
#include "source/changes/tally.h"

namespace ck::process {
namespace {

class Progress {
 public:
  Progress(const Workshop& workshop, Reading& reading, data::Load& load)
      : workshop_(workshop),
        reading_(reading),
        load_(load),
        tallies_(reading.streams.size()),
        unfinished_(task_count()) {}

  /// A table with no files has no streams, yet its load must begin and end.
  std::size_t task_count() const { return std::max<std::size_t>(reading_.streams.size(), 1); }
  void expect_workers(std::size_t count) { builders_.resize(count); }

  void run(std::size_t task, std::size_t worker) {
    if (!begun_.test_and_set()) workshop_.job.emit({Event::Kind::StepBegin, reading_.object});
    if (task < reading_.streams.size()) tallies_[task] = read(*reading_.streams[task], builders_[worker]);
    if (--unfinished_ == 0) finish();
  }

 private:
  source::Tally read(source::Stream& stream, std::unique_ptr<SegmentBuilder>& builder) {
    if (!reading_.encode) {
      const std::optional<source::Fingerprint> probed = stream.probe();
      return probed ? source::Tally{*probed, stream.stamp()} : source::read_through(stream, workshop_.job);
    }
    if (!builder) {
      builder = std::make_unique<SegmentBuilder>(reading_.key_columns, reading_.value_columns,
                                                 workshop_.environment.settings.segment_rows, workshop_.transaction);
    }
    const auto encode =
        reading_.encode;  // NOLINT(performance-unnecessary-copy-initialization): it holds scratch memory.
    const source::Tally tally = source::read_through(
        stream, workshop_.job, [&](const source::Batch& batch) { rows_ += encode(batch, *builder); });
    builder->mark_gap();
    return tally;
  }

  void finish() {
    reading_.streams.clear();
    for (auto& builder : builders_) {
      if (auto piece = builder ? builder->finish() : std::nullopt) load_.pieces.push_back(*std::move(piece));
      builder.reset();
    }
    load_.query = reading_.query;
    load_.report = reading_.report(rows_);
    const source::Tally tally = source::tally_of_streams(tallies_);
    load_.report.fingerprint = tally.fingerprint;
    load_.report.stamp = tally.stamp;
    workshop_.job.emit({Event::Kind::StepEnd, reading_.object, "", rows_});
  }

  const Workshop& workshop_;
  Reading& reading_;
  data::Load& load_;
  std::vector<std::unique_ptr<SegmentBuilder>> builders_;  ///< By worker.
  std::vector<source::Tally> tallies_;                     ///< By stream.
  std::atomic_flag begun_;
  std::atomic<std::size_t> unfinished_;
  std::atomic<std::uint64_t> rows_ = 0;
};

}  // namespace

std::vector<data::Load> read_all(Workshop& workshop, std::span<Reading> readings) {
  std::vector<data::Load> loads(readings.size());
  std::deque<Progress> progress;
  std::vector<std::pair<std::size_t, std::size_t>> tasks;
  std::size_t width = 1;
  for (std::size_t r = 0; r < readings.size(); ++r) {
    width = std::max(width, workshop.width(readings[r].concurrency));
    const std::size_t count = progress.emplace_back(workshop, readings[r], loads[r]).task_count();
    for (std::size_t task = 0; task < count; ++task) tasks.emplace_back(r, task);
  }
  for (Progress& one : progress) one.expect_workers(std::min(width, tasks.size()));
  parallel_for(tasks.size(), width, [&](std::size_t worker, std::size_t t) {
    const auto [r, task] = tasks[t];
    workshop.attempt([&] { return readings[r].object; }, [&] { progress[r].run(task, worker); });
  });
  workshop.rethrow_first_error();
  return loads;
}

}  // namespace ck::process
