#include "engine/commands.h"

#include <algorithm>

#include "engine/backup/run.h"
#include "engine/bindings.h"
#include "engine/draft.h"
#include "engine/tabular/tmsl.h"
#include "engine/transaction.h"
#include "model/tabular/bim.h"
#include "model/tabular/check.h"
#include "model/tabular/tom/commands.h"

namespace ck::engine {
namespace {

bool is_control(const Task& task) { return std::holds_alternative<Control>(task.action); }

/// Runs the commands of one request, and gives each its result.
class Runner {
 public:
  Runner(const CommandContext& context, std::size_t command_count) : context_(context), job_(context.job) {
    results_.resize(std::max<std::size_t>(command_count, 1));
    if (context.dry_run) {
      rehearsal_.emplace(context.catalog, context.session.listing(context.catalog), impacts_)
          .delegate(context.session.marks.delegated);
    } else {
      turn_.emplace(context.session, context.catalog, job_);
    }
  }

  void run(const Script& script) {
    const std::span<const Task> tasks = script.tasks;
    has_one_task_ = tasks.size() == 1;
    // In a dry run no command commits, so only a shared transaction lets each see the ones before it.
    if (script.transactional || context_.dry_run) {
      if (attempt([&] { run_together(tasks, script.binding_use.get()); })) return;
      for (std::size_t i = position_ + 1; i < results_.size(); ++i) results_[i].abandoned = true;
      return;
    }
    // After a failure, a binding may be unused only because it was for the command that failed.
    for (bool all_succeeded = true; const Task& task : tasks) {
      const BindingUse* bindings = all_succeeded && &task == &tasks.back() ? script.binding_use.get() : nullptr;
      all_succeeded = attempt([&] { run_together({&task, 1}, bindings); }) && all_succeeded;
      const std::size_t end = &task == &tasks.back() ? results_.size() : (&task + 1)->position;
      for (std::size_t i = position_ + 1; i < end; ++i) results_[i].abandoned = results_[position_].error.has_value();
    }
  }

  void deploy(const Deploy& deployment, const tmsl::Object* tree, const Caller& caller) {
    attempt([&] {
      transaction().deploy(deployment, tree, caller, job_);
      conclude();
    });
  }

  Response finish(Response::Shape shape) && {
    Response response{.shape = shape, .results = std::move(results_)};
    if (!context_.dry_run) return response;
    if (const Error* error = response.error()) return Response::fault(*error);
    // AMO asks for this before every Process, and insists on all five columns in this order.
    Result plan{
        .rowset = Rowset{
            .columns = {{"Object", Rowset::Type::Xml}, {"Impact"}, {"Severity"}, {"Faultcode"}, {"Description"}}}};
    for (const Impact& impact : impacts_) {
      plan.rowset->rows.push_back({xml::to_string(assl::write_path(impact.object)),
                                   impact.processed ? "Processed" : "Unprocessed", "", "", impact.description});
    }
    for (const Result& result : response.results) plan.warnings.append_range(result.warnings);
    return {.results = {std::move(plan)}};
  }

 private:
  Transaction& transaction() { return rehearsal_ ? *rehearsal_ : turn_->transaction(); }

  /// Makes the command at this position the one that gets warnings and errors.
  void move_to(std::size_t position) {
    results_[position_].warnings.append_range(context_.warnings.take());
    position_ = position;
  }

  bool attempt(const std::function<void()>& work) {
    try {
      work();
    } catch (const std::exception&) {
      const Error error = current_error();
      results_[position_].rowset.reset();
      results_[position_].error = error;
      if (turn_) turn_->abort(error.what());
    }
    move_to(position_);
    return !results_[position_].error;
  }

  /// A failure in what is left for the end, such as the commit, counts as that of the last command to run.
  void run_together(std::span<const Task> tasks, const BindingUse* bindings) {
    bool is_locked = false;
    for (auto task = tasks.begin(); task != tasks.end(); ++task) {
      move_to(task->position);
      job_.cancellation.poll();
      if (!is_locked && !is_control(*task)) {
        transaction().lock_for({task, std::find_if(task, tasks.end(), is_control)}, job_);
      }
      is_locked = !is_control(*task);
      carry_out(*task);
    }
    if (is_locked) transaction().settle(job_);
    if (bindings != nullptr) bindings->require_all_used();
    conclude();
  }

  void conclude() { rehearsal_ ? rehearsal_->settle(job_) : turn_->conclude(); }

  void carry_out(const Task& task) {
    std::visit([this](const auto& action) { carry_out(action); }, task.action);
  }

  void carry_out(const assl::Edit& edit) { transaction().edit(edit, job_); }
  void carry_out(const Merge& merge) { transaction().merge(merge, job_); }
  void carry_out(const TmslEdit& edit) { transaction().edit(edit, job_); }
  void carry_out(const Refreshes& refreshes) { transaction().refresh(refreshes, job_); }
  void carry_out(const TmslMerge& merge) { transaction().merge(merge, job_); }
  void carry_out(const ClearCache& command) { transaction().clear_cache(command.object); }
  void carry_out(const NotifyTableChange& command) { transaction().notify(command); }
  void carry_out(const Unlock& unlock) { transaction().unlock(unlock); }

  void carry_out(const TomCommands& commands) {
    Draft& draft = transaction().take(commands.database, job_);  // That is all that a sequence point asks for.
    draft.expect_tmsl(draft.name());
    if (commands.kind == TomCommands::Kind::SequencePoint) return;
    if (commands.kind == TomCommands::Kind::Edits) return draft.edit(commands.elements);
    const json::Value tmsl = tom::as_tmsl(*commands.elements.front(), *draft.definition()->tree);
    for (const Script script = read_script(tmsl, context_.allow_repeated_add); const Task& task : script.tasks) {
      carry_out(task);
    }
  }

  void carry_out(const backup::Command& command) {
    backup::run({command, context_, transaction(), has_one_task_ && !(turn_ && turn_->is_explicit())});
  }

  void carry_out(const Lock& lock) {
    transaction().lock(lock, job_);
    if (!turn_ || turn_->is_explicit() || results_.size() > 1) return;
    job_.emit({.text = "The lock was released at once, as it ends with its transaction. Send BeginTransaction first."});
  }

  /// What goes wrong in the plan that the commands share counts as the first one's.
  void carry_out(const Parallel& parallel) {
    const std::size_t first = position_;
    for (std::size_t i = 0; parallel.commands.size() > 1 && i < parallel.commands.size(); ++i) {
      move_to(first + i);
      transaction().expect(parallel.commands[i], job_);
    }
    move_to(first);
    transaction().process(parallel, job_);
  }

  void carry_out(const design::Command& command) {
    std::optional<design::Progress> progress = context_.session.design_progress();
    results_[position_].rowset = transaction().design(command, progress, job_);
    if (turn_) context_.session.set_design_progress(std::move(progress));
  }

  void carry_out(Control control) {
    if (!turn_) return;
    switch (control) {
      case Control::Begin: return turn_->begin();
      case Control::Commit: return turn_->commit();
      case Control::Rollback: return turn_->rollback();
    }
  }

  const CommandContext& context_;
  const Job& job_;
  std::vector<Result> results_;
  std::size_t position_ = 0;
  bool has_one_task_ = false;
  std::optional<SessionWork::Turn> turn_;
  std::vector<Impact> impacts_;
  std::optional<Transaction> rehearsal_;
};

/// Without this, the work would be rolled back with the request, after an answer that looks like success.
void require_closed(const Script& script) {
  std::size_t depth = 0;
  for (const Task& task : script.tasks) {
    const auto* control = std::get_if<Control>(&task.action);
    if (control == nullptr) continue;
    if (*control == Control::Begin) {
      ++depth;
    } else if (depth > 0) {
      depth = *control == Control::Commit ? depth - 1 : 0;
    }
  }
  if (depth == 0) return;
  fail(ErrorKind::Invalid,
       "BeginTransaction needs a session that outlasts the request. Begin one, or send the commands in one Batch.");
}

Response run_script(const Script& script, const CommandContext& context) {
  if (!context.session_lasts) require_closed(script);
  Runner runner(context, script.command_count);
  runner.run(script);
  return std::move(runner).finish(script.is_batch ? Response::Shape::Batch : Response::Shape::Single);
}

}  // namespace

Response run_command(const xml::Element& command, const CommandContext& context) {
  return run_script(read_script(command, context.allow_repeated_add), context);
}

Response run_command(const json::Value& command, const CommandContext& context) {
  return run_script(read_script(command, context.allow_repeated_add), context);
}

Response run_deployment(const Deploy& deployment, const Caller& caller, const CommandContext& context) {
  const xml::Element& database = deployment.database;
  std::optional<tmsl::Object> tree;
  if (!deployment.bim.empty()) {
    tree = tmsl::read_object(json::parse(deployment.bim), tmsl::Type::Database);
    if (tree->name().empty()) fail(ErrorKind::Invalid, "The model gives its database no name. Pass --database.");
    tmsl::check_definition(*tree);
  } else if (database.name != "Database" || database.space != kCommandSpace || assl::id_of(database).empty()) {
    fail(ErrorKind::Invalid, "A deployment needs a Database element that has xmlns=\"{}\" and an ID.", kCommandSpace);
  }
  Runner runner(context, 1);
  runner.deploy(deployment, tree ? &*tree : nullptr, caller);
  return std::move(runner).finish(Response::Shape::Single);
}

}  // namespace ck::engine
