#include "engine/tabular/tmsl.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <utility>

#include "base/nearest.h"
#include "base/spelled_date.h"
#include "base/text.h"

namespace ck::engine {
namespace {

using Type = process::Refresh::Type;

constexpr auto kCommands =
    std::to_array<std::string_view>({"create", "createOrReplace", "alter", "delete", "refresh", "sequence",
                                     "mergePartitions", "backup", "restore", "attach", "detach", "synchronize"});

bool same_name(std::string_view left, std::string_view right) { return Collation().equal(left, right); }

/// Equal for the same partition.
std::string key_of(const tmsl::Path& path) {
  return Collation().fold(path.table) + '\0' + Collation().fold(path.partition);
}

/// The member that holds the command.
const json::Value& only_command(const json::Value& outer) {
  const std::vector<json::Value>& members = outer.members();
  if (outer.find("model") != nullptr || outer.find("compatibilityLevel") != nullptr) {
    outer.reject("this is a model, not a command. Put it in createOrReplace, or pass its file to `cubekiln deploy`.");
  }
  if (members.empty()) outer.reject("the object holds no command.");
  if (members.size() > 1) {
    members[1].reject("'{:.100}' follows '{:.100}', but an object holds one command. Put several in a sequence.",
                      members[1].name, members[0].name);
  }
  return members.front();
}

[[noreturn]] void refuse(const json::Value& command) {
  if (equals_ignoring_case(command.name, "export")) {
    fail(ErrorKind::Unsupported, "The TMSL command {} is not supported.", command.name);
  }
  if (const std::string_view meant = nearest(command.name, kCommands); !meant.empty()) {
    command.reject("'{:.100}' is not a TMSL command. Write {}.", command.name, meant);
  }
  command.reject("'{:.100}' is not a TMSL command. The commands are {}.", command.name,
                 join(std::vector<std::string>(kCommands.begin(), kCommands.end()), ", "));
}

Reference read_reference(const json::Value& value) {
  Reference reference{tmsl::read_path(value), value.position};
  if (reference.path.database.empty()) value.reject("the object needs a \"database\".");
  return reference;
}

Type read_type(const json::Value& value) {
  constexpr std::array kTypes = {Type::Full,      Type::ClearValues, Type::Calculate, Type::DataOnly,
                                 Type::Automatic, Type::Add,         Type::Defragment};
  return kTypes[value.choice({"full", "clearValues", "calculate", "dataOnly", "automatic", "add", "defragment"})];
}

std::optional<DateTime> read_date(const json::Value* value) {
  if (value == nullptr) return std::nullopt;
  if (auto date = parse_spelled_date(trim(value->string()), DateOrder::MonthFirst)) return date;
  value->reject("'{:.100}' is no date. Write it as in 2024-12-31 or 12/31/2024.", value->string());
}

Reference read_refreshed(const json::Value& value, Type type) {
  Reference object = read_reference(value);
  const tmsl::Type kind = object.path.type();
  if (kind != tmsl::Type::Database && kind != tmsl::Type::Table && kind != tmsl::Type::Partition) {
    value.reject("a refresh takes a database, a table or a partition, not the {}.", object.path.describe());
  }
  if (type == Type::Add && kind != tmsl::Type::Partition) {
    value.reject("the type add does not apply to the {}. Name the partition that gets the rows.",
                 object.path.describe());
  }
  if (type == Type::Defragment && kind == tmsl::Type::Partition) {
    value.reject("the type defragment does not apply to the {}. Name its table.", object.path.describe());
  }
  return object;
}

/// An override that was passed over would leave the command reading the stored query, and an `add` doubling the rows.
void require_used(const json::Value& overrides, std::span<const Refresh> parts) {
  std::set<std::string> refreshed;
  for (const Refresh& part : parts) {
    for (const Reference& object : part.objects) {
      const std::string key = key_of(object.path);
      refreshed.insert({key, Collation().fold(object.path.database) + key});
    }
  }
  const auto require_database = [&](const json::Value& value) {
    tmsl::Path path = tmsl::read_path(value);
    const auto is_its = [&](const Refresh& part) { return same_name(part.objects[0].path.database, path.database); };
    if (!path.database.empty() && std::ranges::none_of(parts, is_its)) {
      value.reject("the override is for database '{:.200}', which the command does not refresh.", path.database);
    }
    return path;
  };
  for (const json::Value& collection : overrides.items()) {
    if (const json::Value* scope = collection.find("scope")) require_database(*scope);
    for (const json::Value& list : collection.members()) {
      if (list.kind != json::Value::Kind::Array) continue;
      for (const json::Value& entry : list.items()) {
        const json::Value& original = entry.required("originalObject");
        const tmsl::Path path = require_database(original);
        const auto is_refreshed = [&](const tmsl::Path& holder) {
          return refreshed.contains(Collation().fold(path.database) + key_of(holder));
        };
        if (path.partition.empty() || is_refreshed(path) || is_refreshed({.table = path.table}) || is_refreshed({}))
          continue;
        original.reject("the override is for the {}, which the command does not refresh.", path.describe());
      }
    }
  }
}

/// One for each database that it names.
std::vector<Refresh> read_refresh(const json::Value& command, bool allow_repeated_add) {
  command.allow_only({"type", "objects", "overrides", "applyRefreshPolicy", "effectiveDate"});
  const json::Value* policy = command.find("applyRefreshPolicy");
  const Refresh common{.type = read_type(command.required("type")),
                       .overrides = command.find("overrides"),
                       .applies_policy = policy == nullptr || policy->boolean(),
                       .effective_date = read_date(command.find("effectiveDate")),
                       .allow_repeated_add = allow_repeated_add};
  const json::Value& objects = command.required("objects");
  if (objects.items().empty()) objects.reject("\"objects\" must name a database, a table or a partition.");
  std::vector<Refresh> parts;
  std::map<std::string, std::size_t> positions;
  for (const json::Value& value : objects.items()) {
    Reference object = read_refreshed(value, common.type);
    const auto [entry, is_new] = positions.try_emplace(Collation().fold(object.path.database), parts.size());
    if (is_new) parts.push_back(common);
    parts[entry->second].objects.push_back(std::move(object));
  }
  if (common.overrides != nullptr) require_used(*common.overrides, parts);
  return parts;
}

Reference read_partition(const json::Value& value) {
  Reference partition = read_reference(value);
  if (partition.path.type() != tmsl::Type::Partition) {
    value.reject("a merge takes partitions, not the {}.", partition.path.describe());
  }
  return partition;
}

TmslMerge read_merge(const json::Value& command) {
  command.allow_only({"target", "sources"});
  TmslMerge merge{.target = read_partition(command.required("target"))};
  const tmsl::Path& target = merge.target.path;
  const json::Value& sources = command.required("sources");
  if (sources.items().empty()) sources.reject("\"sources\" must name a partition.");
  std::set<std::string> seen{key_of(target)};
  for (const json::Value& value : sources.items()) {
    // Microsoft's manual gives whole paths, and Management Studio writes names alone.
    const Reference source =
        value.kind == json::Value::Kind::String && !value.text.empty()
            ? Reference{{.database = target.database, .table = target.table, .partition = value.text}, value.position}
            : read_partition(value);
    if (!same_name(source.path.database, target.database) || !same_name(source.path.table, target.table)) {
      value.reject("the {} is not in the table of the target, '{}'. Only partitions of one table can be merged.",
                   source.path.describe(), target.table);
    }
    if (!seen.insert(key_of(source.path)).second) {
      value.reject("partition '{}' is named twice. The sources and the target must be distinct.",
                   source.path.partition);
    }
    merge.sources.push_back(source);
  }
  return merge;
}

class Reader {
 public:
  explicit Reader(bool allow_repeated_add) : allow_repeated_add_(allow_repeated_add) {}

  Script read(const json::Value& outer) && {
    const json::Value& command = only_command(outer);
    if (equals_ignoring_case(command.name, "sequence")) {
      read_sequence(command);
    } else {
      read_operation(command);
    }
    close_refreshes();
    return {.tasks = std::move(tasks_), .command_count = 1};
  }

 private:
  void read_sequence(const json::Value& command) {
    command.allow_only({"maxParallelism", "operations"});
    if (const json::Value* limit = command.find("maxParallelism")) {
      if (limit->integer() < 0) limit->reject("maxParallelism must be 0, for no limit, or more.");
      max_parallel_ = limit->integer();
    }
    for (const json::Value& operation : command.required("operations").items()) read_operation(only_command(operation));
  }

  void read_operation(const json::Value& command) {
    if (tmsl::is_edit(command)) {
      TmslEdit edit{tmsl::read_edit(command), command.position};
      if (!may_pass_refreshes(edit.edit)) close_refreshes();
      tasks_.push_back({.action = std::move(edit)});
    } else if (equals_ignoring_case(command.name, "refresh")) {
      for (Refresh& part : read_refresh(command, allow_repeated_add_)) add(std::move(part));
    } else if (equals_ignoring_case(command.name, "mergePartitions")) {
      close_refreshes();
      tasks_.push_back({.action = read_merge(command)});
    } else if (auto moves = backup::read_command(command)) {
      close_refreshes();
      tasks_.push_back({.action = *std::move(moves)});
    } else if (equals_ignoring_case(command.name, "sequence")) {
      command.reject("a sequence cannot hold another.");
    } else {
      refuse(command);
    }
  }

  void add(Refresh refresh) {
    if (!open_.empty() && !same_name(open_[0].objects[0].path.database, refresh.objects[0].path.database)) {
      close_refreshes();
    }
    for (const Reference& object : refresh.objects) {
      only_partitions_ &= object.path.type() == tmsl::Type::Partition;
      refreshed_.insert(key_of(object.path));
    }
    open_.push_back(std::move(refresh));
  }

  /// A new partition has no bearing on refreshes of others. A backfill that creates and loads one day after another
  /// then lowers the definition once, rather than once a day.
  bool may_pass_refreshes(const tmsl::Edit& edit) const {
    using enum tmsl::Edit::Action;
    if (!only_partitions_ || (edit.action != Create && edit.action != CreateOrReplace)) return false;
    return edit.target.type() == tmsl::Type::Partition && edit.definition->name() == edit.target.partition &&
           !refreshed_.contains(key_of(edit.target));
  }

  void close_refreshes() {
    if (!open_.empty()) tasks_.push_back({.action = Refreshes{std::exchange(open_, {}), max_parallel_}});
    refreshed_.clear();
    only_partitions_ = true;
  }

  bool allow_repeated_add_;
  std::size_t max_parallel_ = 0;
  std::vector<Task> tasks_;
  // The refreshes that follow those tasks, and what they name:
  std::vector<Refresh> open_;
  std::set<std::string> refreshed_;
  bool only_partitions_ = true;
};

}  // namespace

Script read_script(const json::Value& command, bool allow_repeated_add) {
  return Reader(allow_repeated_add).read(command);
}

}  // namespace ck::engine
