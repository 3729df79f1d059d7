#include "engine/tasks.h"

#include <algorithm>
#include <set>
#include <utility>

#include "engine/bindings.h"
#include "engine/command_syntax.h"
#include "engine/objects.h"
#include "engine/request.h"
#include "model/tabular/tom/rows.h"

namespace ck::engine {
namespace {

bool is_partition(const assl::Path& path) { return path.kind() == assl::Kind::Partition; }

/// Moves edits of partitions ahead of the processing of other partitions, on which they have no bearing. A backfill
/// that creates and loads one day after another then lowers the definition once, rather than once a day.
std::vector<Task> with_edits_gathered(std::vector<Task> tasks) {
  std::vector<Task> ordered;
  std::vector<Task> passed;
  std::set<std::string> processed;  // By those in `passed`.
  const auto flush = [&] {
    std::ranges::move(std::exchange(passed, {}), std::back_inserter(ordered));
    processed.clear();
  };
  for (Task& task : tasks) {
    const auto* parallel = std::get_if<Parallel>(&task.action);
    if (parallel != nullptr && std::ranges::all_of(parallel->commands, is_partition, &Process::object)) {
      for (const Process& command : parallel->commands) processed.insert(key_of(command.object));
      passed.push_back(std::move(task));
      continue;
    }
    const auto* edit = std::get_if<assl::Edit>(&task.action);
    if (edit == nullptr || !is_partition(edit->target) || processed.contains(key_of(edit->target))) flush();
    ordered.push_back(std::move(task));
  }
  flush();
  return ordered;
}

class Reader {
 public:
  explicit Reader(bool allow_repeated_add) : options_{.allow_repeated_add = allow_repeated_add} {}

  Script read(const xml::Element& command) && {
    if (command.name == "Batch") {
      read_batch(command);
    } else {
      script_.tasks.push_back(read_task(command));
    }
    if (script_.transactional) script_.tasks = with_edits_gathered(std::move(script_.tasks));
    return std::move(script_);
  }

 private:
  void read_batch(const xml::Element& batch) {
    require_namespace(batch);
    allow_attributes(batch, {"Transaction", "ProcessAffectedObjects"});
    script_.is_batch = true;
    script_.transactional = read_flag(attribute(batch, "Transaction"), "Transaction", true);
    options_ = read_options(batch, options_);
    assl::read_out_of_line(batch, shared_);
    if (!shared_.empty()) options_.bindings = std::make_shared<Bindings>(shared_, script_.binding_use);
    for (const xml::Element& child : batch.children) {
      if (child.name == "Parallel") {
        read_parallel(child);
      } else if (!is_processing_option(child)) {
        add(read_task(child));
      }
    }

    std::vector<const Process*> commands;
    for (const Task& task : script_.tasks) {
      if (const auto* parallel = std::get_if<Parallel>(&task.action)) {
        for (const Process& command : parallel->commands) commands.push_back(&command);
      }
    }
    script_.binding_use->expect(shared_, commands);
  }

  /// The model need not make sense between two edits of TOM's, so they stand or fall together in any batch.
  void add(Task task) {
    const auto edits_of = [](Task& one) {
      auto* commands = std::get_if<TomCommands>(&one.action);
      return commands != nullptr && commands->kind == TomCommands::Kind::Edits ? commands : nullptr;
    };
    TomCommands* open = script_.tasks.empty() ? nullptr : edits_of(script_.tasks.back());
    const TomCommands* next = edits_of(task);
    if (open != nullptr && next != nullptr && key_of(open->database) == key_of(next->database)) {
      return open->elements.append_range(next->elements);
    }
    script_.tasks.push_back(std::move(task));
  }

  void read_parallel(const xml::Element& parallel) {
    if (!script_.transactional) refuse_child(parallel, "a Batch with Transaction=\"false\"");
    allow_attributes(parallel, {"MaxParallel"});
    const std::int64_t limit = read_number(attribute(parallel, "MaxParallel"), "MaxParallel");
    if (limit < 0) fail(ErrorKind::Invalid, "MaxParallel must be 0, for no limit, or more; not {}.", limit);
    bool follows_process = false;
    for (const xml::Element& child : parallel.children) {
      Task task = read_task(child);
      auto* process = std::get_if<Parallel>(&task.action);
      if (process != nullptr && follows_process) {
        std::get<Parallel>(script_.tasks.back().action).commands.push_back(std::move(process->commands.front()));
        continue;
      }
      follows_process = process != nullptr;
      if (follows_process) process->max_parallel = limit;
      script_.tasks.push_back(std::move(task));
    }
  }

  Task read_task(const xml::Element& command) {
    const std::string& name = command.name;
    if (name == "Discover") refuse_child(command, "this place: it may be in a Batch that holds nothing else");
    if (name == "Parallel" && !script_.is_batch) refuse_child(command, "Command: put it in a Batch");
    if (name == "Parallel" || name == "Batch" || name == "Statement" || name == "Cancel" || name == "Subscribe" ||
        name == "Unsubscribe" || is_processing_option(command)) {
      refuse_child(command, "this place of a Batch");
    }
    if (command.space == tom::kSpace) return {script_.command_count++, read_tom_command(command)};
    require_namespace(command);
    Task task = name == "Process" ? Task{.action = Parallel{{read_bound_process(command)}}} : read_other(command);
    if (const auto* edit = std::get_if<assl::Edit>(&task.action)) script_.binding_use->note_named(edit->target);
    task.position = script_.command_count++;
    return task;
  }

  Process read_bound_process(const xml::Element& command) {
    Process process = read_process(command, options_);
    script_.binding_use->note_named(process.object);
    assl::OutOfLine own;
    assl::read_out_of_line(command, own);
    if (own.empty()) return process;
    script_.binding_use->expect(own, std::array<const Process*, 1>{&process});
    assl::OutOfLine all = shared_;
    assl::read_out_of_line(command, all);
    process.bindings = std::make_shared<Bindings>(std::move(all), script_.binding_use);
    return process;
  }

  // What the batch gives each of its `Process` commands:
  Process options_;
  assl::OutOfLine shared_;
  Script script_{.binding_use = std::make_shared<BindingUse>()};
};

}  // namespace

Script read_script(const xml::Element& command, bool allow_repeated_add) {
  return Reader(allow_repeated_add).read(command);
}

}  // namespace ck::engine
