#pragma once

#include <functional>

#include "base/memo.h"
#include "process/run.h"

namespace ck::process {

/// What all steps of one run share. Safe for any number of threads, but for `refresh`.
class Workshop {
 public:
  Workshop(std::shared_ptr<const data::Snapshot> start, const Environment& surroundings, store::Transaction& changes,
           const Job& caller);

  /// What the transaction held at the last `refresh`.
  const std::shared_ptr<const data::Snapshot>& snapshot() const { return snapshot_; }
  void refresh();
  void put(PartitionRef id, const data::Partition& partition) const;

  /// The schema that says where the step reads from.
  const star::Schema& source_schema(const Step& step) const;
  /// Connects on first use.
  source::Source& source(const Step& step, star::SourceId id) const;
  std::size_t width(std::size_t wanted) const { return environment.width(wanted); }

  /// Runs part of a step. An error gains the step's object, and stops the other steps.
  void attempt(const Step& step, const std::function<void()>& work);
  void attempt(const std::function<std::string()>& object, const std::function<void()>& work);
  /// Throws the error that came first, which is the cause of any others.
  void rethrow_first_error() const;
  /// Attempts `work` for each step, in parallel, and throws the first error.
  void for_each(std::span<const Step> steps, const std::function<void(std::size_t)>& work);

  const model::Database& model;
  const star::Schema& schema;
  const Environment& environment;
  store::Transaction& transaction;
  Job job;

 private:
  std::shared_ptr<const data::Snapshot> snapshot_;
  Memo<std::pair<const star::Overrides*, star::SourceId>, std::unique_ptr<source::Source>> sources_;
  Memo<std::pair<Step::Target, std::size_t>, std::unique_ptr<source::Source>> mined_sources_;
  std::mutex failing_;
  std::exception_ptr first_error_;
};

/// Those with one of the actions.
std::vector<Step> steps_of(const Plan& plan, std::initializer_list<Step::Action> actions);

}  // namespace ck::process
