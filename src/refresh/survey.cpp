#include "refresh/survey.h"

#include <algorithm>
#include <chrono>
#include <mutex>

#include "base/parallel.h"
#include "source/changes/tally.h"

namespace ck::refresh {
namespace {

/// Finds the answer to one question. Its streams may be examined in parallel.
class Inquiry {
 public:
  /// Looks at no rows.
  void open(const Question& question, const Sources& sources) {
    part_ = question.part;
    attempt([&](Cost&) {
      if (recognise(sources.stamp(*part_), question)) return;
      queries_ = sources.open(*part_);
      for (const Sources::Rows& query : queries_) tallies_.emplace_back(query.streams.size());
    });
  }

  /// A server has to be asked for a stamp, which is in vain if none is known.
  void compare_stamps(const Question& question) {
    if (known_ || question.known.empty()) return;
    attempt([&](Cost& cost) {
      for (std::size_t q = 0; q < queries_.size(); ++q) {
        for (std::size_t s = 0; s < tallies_[q].size(); ++s) {
          tallies_[q][s].stamp = queries_[q].streams[s]->stamp();
          if (tallies_[q][s].stamp == source::kNoStamp) return;
          if (queries_[q].concurrency > 0) ++cost.queries;
        }
      }
      if (!recognise(total().stamp, question)) return;
      if (cost.queries > 0) cost.rows_scanned = known_->fingerprint.rows;
      queries_.clear();
    });
  }

  /// Those that must still be examined.
  std::span<const Sources::Rows> queries() const { return queries_; }

  void examine(std::size_t query, std::size_t position, const Job& job) {
    attempt([&](Cost& cost) {
      const std::unique_ptr<source::Stream> stream = std::move(queries_[query].streams[position]);
      const std::optional<source::Fingerprint> probed = stream->probe();
      const source::Tally tally = probed ? source::Tally{*probed, stream->stamp()} : source::read_through(*stream, job);
      tallies_[query][position] = tally;
      cost.queries = position == 0 ? 1 : 0;
      cost.rows_scanned = tally.fingerprint.rows;
      cost.rows_transferred = probed ? 0 : tally.fingerprint.rows;
    });
  }

  Finding finding() const {
    if (known_) return {*known_, cost_};
    const source::Tally tally = total();
    return {{tally.stamp, tally.fingerprint}, cost_};
  }

 private:
  bool recognise(source::Stamp stamp, const Question& question) {
    const auto known = std::ranges::find(question.known, stamp, &Sighting::stamp);
    if (stamp != source::kNoStamp && known != question.known.end()) known_ = *known;
    return known_.has_value();
  }

  source::Tally total() const {
    std::vector<source::Tally> totals;
    for (const auto& tallies : tallies_) totals.push_back(source::tally_of_streams(tallies));
    return source::tally_of_queries(totals);
  }

  void attempt(const std::function<void(Cost&)>& work) {
    const auto began = std::chrono::steady_clock::now();
    Cost cost;
    try {
      work(cost);
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::Cancelled) throw;
      fail(error.kind(), "Cannot look for changes to {}. {}", part_->describe(), error.what());
    }
    cost.microseconds = (std::chrono::steady_clock::now() - began) / std::chrono::microseconds(1);
    const std::scoped_lock lock(mutex_);
    cost_ += cost;
  }

  const Part* part_ = nullptr;
  std::vector<Sources::Rows> queries_;
  std::vector<std::vector<source::Tally>> tallies_;  ///< By query and stream.
  std::optional<Sighting> known_;
  std::mutex mutex_;
  Cost cost_;
};

}  // namespace

std::vector<Finding> survey(std::span<const Question> questions, const Sources& sources) {
  std::vector<Inquiry> inquiries(questions.size());
  parallel_for(questions.size(), sources.environment.width(0), [&](std::size_t, std::size_t q) {
    sources.job.cancellation.poll();
    inquiries[q].open(questions[q], sources);
  });

  std::size_t width = 1;
  for (const Inquiry& inquiry : inquiries) {
    for (const Sources::Rows& query : inquiry.queries())
      width = std::max(width, sources.environment.width(query.concurrency));
  }
  parallel_for(questions.size(), width, [&](std::size_t, std::size_t q) { inquiries[q].compare_stamps(questions[q]); });

  std::vector<std::function<void()>> tasks;
  for (Inquiry& inquiry : inquiries) {
    for (std::size_t q = 0; q < inquiry.queries().size(); ++q) {
      for (std::size_t s = 0; s < inquiry.queries()[q].streams.size(); ++s)
        tasks.emplace_back([&inquiry, &sources, q, s] { inquiry.examine(q, s, sources.job); });
    }
  }
  parallel_for(tasks.size(), width, [&](std::size_t, std::size_t t) { tasks[t](); });

  std::vector<Finding> findings;
  for (const Inquiry& inquiry : inquiries) findings.push_back(inquiry.finding());
  return findings;
}

}  // namespace ck::refresh
