#include "process/workshop.h"

#include <algorithm>

#include "base/memory.h"
#include "base/parallel.h"
#include "base/text.h"
#include "data/partition.h"
#include "model/overrides.h"
#include "process/mining/mined_source.h"
#include "process/mining/plan.h"
#include "store/store.h"

namespace ck::process {

source::Location Environment::locate(const star::Schema& schema, star::SourceId id,
                                     const star::Overrides* overrides) const {
  const star::DataSource& source = schema.sources[id];
  source::Location location{source.connection_string, {}, source.properties, source.id, source.name};
  for (const star::Table& table : schema.tables) {
    if (table.source == id) location.declared_tables.push_back(table.definition);
  }
  if (overrides != nullptr && std::ranges::contains(overrides->given_sources, id)) return location;
  for (const auto& [key, url] : redirections) {  // The key for all sources comes first.
    if (key.empty() || equals_ignoring_case(key, source.id)) location.url = url;
  }
  return location;
}

Workshop::Workshop(std::shared_ptr<const data::Snapshot> start, const Environment& surroundings,
                   store::Transaction& changes, const Job& caller)
    : model(*start->model()),
      schema(model.schema),
      environment(surroundings),
      transaction(changes),
      job{Cancellation(&caller.cancellation), caller.listener},
      snapshot_(std::move(start)) {}

void Workshop::refresh() {
  snapshot_ = std::make_shared<const data::Snapshot>(snapshot_->model(), transaction.preview(), snapshot_.get());
}

void Workshop::put(PartitionRef id, const data::Partition& partition) const {
  const star::Fact& fact = schema.facts[id.fact];
  transaction.put(data::partition_entry(fact, fact.partitions[id.index]), partition.to_entry());
}

const star::Schema& Workshop::source_schema(const Step& step) const {
  return step.overrides && step.overrides->schema ? *step.overrides->schema : schema;
}

source::Source& Workshop::source(const Step& step, star::SourceId id) const {
  if (follows_training(step, schema)) {
    const std::size_t object =
        step.target() == Step::Target::Dimension ? std::size_t{step.dimension} : step.partition.fact;
    return *mined_sources_.get({step.target(), object}, [&] { return mined_source(*snapshot_, step); });
  }
  const star::Overrides* overrides = step.overrides && step.overrides->schema ? step.overrides.get() : nullptr;
  return *sources_.get({overrides, id}, [&] {
    return source::connect(environment.locate(source_schema(step), id, overrides), environment.access);
  });
}

std::size_t Environment::width(std::size_t wanted) const {
  wanted = memory::affordable_streams(wanted == 0 ? worker_count() : wanted);
  return max_parallel > 0 ? std::min(wanted, max_parallel) : wanted;
}

void Workshop::attempt(const Step& step, const std::function<void()>& work) {
  attempt([&] { return describe_object(step, model); }, work);
}

void Workshop::attempt(const std::function<std::string()>& object, const std::function<void()>& work) {
  std::exception_ptr failure;
  try {
    job.cancellation.poll();
    return work();
  } catch (const Error& error) {
    const std::string_view cause = error.what();
    const bool is_sentence = cause.ends_with('.') || cause.ends_with('?') || cause.ends_with(".)");
    failure = std::make_exception_ptr(Error(
        error.kind(), format("{}{} This stopped the processing of {}.", cause, is_sentence ? "" : ".", object())));
  } catch (...) {
    failure = std::current_exception();
  }
  const std::scoped_lock lock(failing_);
  if (!first_error_) first_error_ = failure;
  job.cancellation.cancel();
}

void Workshop::rethrow_first_error() const {
  if (first_error_) std::rethrow_exception(first_error_);
}

void Workshop::for_each(std::span<const Step> steps, const std::function<void(std::size_t)>& work) {
  parallel_for(steps.size(), width(0), [&](std::size_t, std::size_t s) { attempt(steps[s], [&] { work(s); }); });
  rethrow_first_error();
}

std::vector<Step> steps_of(const Plan& plan, std::initializer_list<Step::Action> actions) {
  std::vector<Step> steps;
  std::ranges::copy_if(plan, std::back_inserter(steps),
                       [&](const Step& step) { return std::ranges::contains(actions, step.action); });
  return steps;
}

}  // namespace ck::process
