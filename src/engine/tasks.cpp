#include "engine/tasks.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/parallel.h"
#include "base/text.h"
#include "base/xml_access.h"
#include "engine/objects.h"
#include "engine/request.h"
#include "model/cube/lower.h"

namespace ck::engine {
namespace {

constexpr std::string_view kTabularSpace = "http://schemas.microsoft.com/analysisservices/2014/engine";

constexpr auto kOtherCommands = std::to_array<std::string_view>({"Attach",
                                                                 "Backup",
                                                                 "BeginTransaction",
                                                                 "CloneDatabase",
                                                                 "CommitTransaction",
                                                                 "DBCC",
                                                                 "DesignAggregations",
                                                                 "Detach",
                                                                 "Drop",
                                                                 "ImageLoad",
                                                                 "ImageSave",
                                                                 "Insert",
                                                                 "Lock",
                                                                 "MergePartitions",
                                                                 "NotifyTableChange",
                                                                 "Restore",
                                                                 "RollbackTransaction",
                                                                 "SetAuthContext",
                                                                 "Subscribe",
                                                                 "Synchronize",
                                                                 "Unlock",
                                                                 "Unsubscribe",
                                                                 "Update",
                                                                 "UpdateCells"});

/// Microsoft's own pages spell some attributes in two ways, such as `maxParallel`.
std::string_view attribute(const xml::Element& element, std::string_view name) {
  for (const xml::Attribute& candidate : element.attributes) {
    if (equals_ignoring_case(candidate.name, name)) return candidate.value;
  }
  return {};
}

bool flag(const xml::Element& element, std::string_view name, bool otherwise) {
  return read_flag(attribute(element, name), name, otherwise);
}

/// A misspelt attribute would otherwise mean its default, without a word.
void allow_attributes(const xml::Element& element, std::initializer_list<std::string_view> names) {
  for (const xml::Attribute& given : element.attributes) {
    const auto matches = [&](std::string_view name) { return equals_ignoring_case(given.name, name); };
    if (given.space.empty() && std::ranges::none_of(names, matches)) {
      fail(ErrorKind::Invalid, "{} at line {} has no attribute '{}'.", element.name, element.line, given.name);
    }
  }
}

[[noreturn]] void refuse_child(const xml::Element& child, std::string_view parent) {
  fail(ErrorKind::Invalid, "{} at line {} is not allowed in {}.", child.name, child.line, parent);
}

assl::Path read_object(const xml::Element& command) {
  assl::Path path = assl::read_path(required_child(command, "Object"));
  if (path.kind() == assl::Kind::MiningStructure || path.kind() == assl::Kind::MiningModel) {
    fail(ErrorKind::Unsupported, "{} is not supported on {}: data mining is not implemented.", command.name,
         assl::describe(path));
  }
  if (!holds_data(path.kind())) {
    fail(ErrorKind::Invalid, "{} at line {} must name a database, dimension, cube, measure group or partition.",
         command.name, command.line);
  }
  return path;
}

/// Whether the element is one of the options that `Process` and `Batch` share.
bool is_processing_option(const xml::Element& element) {
  if (element.name != "Bindings" && element.name != "DataSource" && element.name != "DataSourceView") {
    return element.name == "ErrorConfiguration";
  }
  if (element.children.empty()) return true;
  fail(ErrorKind::Unsupported, "Out-of-line bindings are not supported ({} at line {}). Alter the object instead.",
       element.name, element.line);
}

class Reader {
 public:
  Script read(const xml::Element& command) && {
    if (command.name == "Batch") {
      read_batch(command);
    } else {
      script_.tasks.push_back(read_task(command, {}));
    }
    return std::move(script_);
  }

 private:
  static void check_namespace(const xml::Element& command) {
    if (command.space == kTabularSpace) {
      fail(ErrorKind::Unsupported, "The tabular command {} is not supported.", command.name);
    }
    if (command.space != kCommandSpace) {
      fail(ErrorKind::Invalid, "The command {} at line {} must have xmlns=\"{}\".", command.name, command.line,
           kCommandSpace);
    }
  }

  /// The options of this element, over those of the batch around it.
  static Process read_options(const xml::Element& element, Process options) {
    options.affected_objects = flag(element, "ProcessAffectedObjects", options.affected_objects);
    if (element.child("ErrorConfiguration") != nullptr) {
      options.errors = assl::read_error_policy(required_child(element, "ErrorConfiguration"));
    }
    return options;
  }

  void read_batch(const xml::Element& batch) {
    check_namespace(batch);
    allow_attributes(batch, {"Transaction", "ProcessAffectedObjects"});
    script_.is_batch = true;
    script_.transactional = flag(batch, "Transaction", true);
    const Process options = read_options(batch, {});
    for (const xml::Element& child : batch.children) {
      if (child.name == "Parallel") {
        read_parallel(child, options);
      } else if (!is_processing_option(child)) {
        script_.tasks.push_back(read_task(child, options));
      }
    }
  }

  void read_parallel(const xml::Element& parallel, const Process& options) {
    if (!script_.transactional) refuse_child(parallel, "a Batch with Transaction=\"false\"");
    allow_attributes(parallel, {"MaxParallel"});
    const std::int64_t limit = read_number(attribute(parallel, "MaxParallel"), "MaxParallel");
    if (limit > 0 && std::cmp_less(limit, worker_count())) {
      script_.warnings.push_back(
          format("MaxParallel is not supported: up to {} objects are processed at once.", worker_count()));
    }
    bool follows_process = false;
    for (const xml::Element& child : parallel.children) {
      Task task = read_task(child, options);
      const auto* process = std::get_if<Parallel>(&task);
      if (process != nullptr && follows_process) {
        std::get<Parallel>(script_.tasks.back()).push_back(process->front());
      } else {
        follows_process = process != nullptr;
        script_.tasks.push_back(std::move(task));
      }
    }
  }

  Task read_task(const xml::Element& command, const Process& options) {
    const std::string& name = command.name;
    if (name == "Discover") fail(ErrorKind::Unsupported, "Discover inside a command is not supported.");
    if (name == "Parallel" && !script_.is_batch) refuse_child(command, "Command: put it in a Batch");
    if (name == "Parallel" || name == "Batch" || name == "Statement" || name == "Cancel") {
      refuse_child(command, "this place of a Batch");
    }
    check_namespace(command);
    if (assl::is_edit(command)) return assl::read_edit(command);
    if (name == "Process") return Parallel{read_process(command, options)};
    if (name == "ClearCache") return ClearCache{read_object(command)};
    if (std::ranges::contains(kOtherCommands, name)) {
      fail(ErrorKind::Unsupported, "The command {} is not supported.", name);
    }
    fail(ErrorKind::Invalid, "{} at line {} is not a command.", name, command.line);
  }

  static Process read_process(const xml::Element& command, const Process& options) {
    allow_attributes(command, {"ProcessAffectedObjects"});
    Process process = read_options(command, options);
    process.type = process::type_named(trim(required_child(command, "Type").text));
    for (const xml::Element& child : command.children) {
      // WriteBackTableCreation concerns only writeback partitions, and every generated script holds it.
      const bool known = child.name == "Type" || child.name == "Object" || child.name == "WriteBackTableCreation";
      if (!known && !is_processing_option(child)) refuse_child(child, "Process");
    }
    process.object = read_object(command);
    return process;
  }

  Script script_;
};

}  // namespace

Script read_script(const xml::Element& command) { return Reader().read(command); }

}  // namespace ck::engine
