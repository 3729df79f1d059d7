#include "engine/history/summary.h"

#include <algorithm>

#include "base/text.h"
#include "engine/operations.h"
#include "model/cube/path.h"
#include "model/tabular/tom/rows.h"
#include "source/passwords.h"

namespace ck::engine::history {
namespace {

constexpr std::size_t kShownActions = 3;
constexpr std::size_t kMaxDatabases = 100;

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::any_of(names, [&](std::string_view other) { return equals_ignoring_case(name, other); });
}

// A command that makes no sense is summed up too, so these give null or nothing where the kind is wrong.
const json::Value* member_of(const json::Value& holder, std::string_view member) {
  return holder.kind == json::Value::Kind::Object ? holder.find(member) : nullptr;
}

std::span<const json::Value> items_in(const json::Value& holder, std::string_view member) {
  const json::Value* found = member_of(holder, member);
  return found != nullptr ? std::span(found->children) : std::span<const json::Value>();
}

const std::string* text_in(const json::Value& holder, std::string_view member) {
  const json::Value* found = member_of(holder, member);
  return found != nullptr && found->kind == json::Value::Kind::String ? &found->text : nullptr;
}

class Summarizer {
 public:
  explicit Summarizer(std::string via) : summary_{std::move(via)} {}

  Summary finish() && {
    summary_.words = join(actions_, ", ");
    if (count_ > actions_.size()) summary_.words += format(" and {} more", count_ - actions_.size());
    return std::move(summary_);
  }

  void add(const xml::Element& command) {
    const std::string& name = command.name;
    if (is_one_of(name, {"Batch", "Parallel"})) {
      for (const xml::Element& child : command.children) add(child);
    } else if (command.space == tom::kSpace) {
      add_database(command.child_text("DatabaseID"));
      summary_.processes |= name == "Refresh";
      for (const xml::Element& rowset : command.children) {
        if (rowset.child("row") != nullptr) add_action(name, {{rowset.name}});
      }
    } else if (is_one_of(name, {"CommitTransaction", "RollbackTransaction"})) {
      summary_.ends_transaction = true;
      add_action(name, {});
    } else if (is_one_of(name, {"Process", "Create", "Alter", "Delete", "MergePartitions", "Backup", "Detach",
                                "Synchronize"})) {
      add_addressed(command);
    } else if (is_one_of(name, {"Restore", "Attach"})) {
      add_action(name, {{std::string(command.child_text(name == "Attach" ? "Folder" : "File"))}});
      add_database(command.child_text(command.child("DatabaseID") != nullptr ? "DatabaseID" : "DatabaseName"), true);
    } else if (name == "DesignAggregations") {
      add_action(name, {});
    }
  }

  void add(const json::Value& command) {
    if (is_one_of(command.name, {"sequence"})) {
      for (const json::Value& operation : items_in(command, "operations")) {
        for (const json::Value& inner : operation.children) add(inner);
      }
    } else if (is_one_of(command.name, {"refresh"})) {
      summary_.processes = true;
      const std::string* type = text_in(command, "type");
      for (const json::Value& object : items_in(command, "objects")) {
        add_action(type != nullptr ? "refresh " + *type : "refresh", path_in(object));
      }
    } else if (is_one_of(command.name, {"create", "createOrReplace", "alter", "delete", "mergePartitions"})) {
      add_edit(command);
    } else if (is_one_of(command.name, {"backup", "restore", "attach", "detach", "synchronize"})) {
      const std::string* database = text_in(command, "database");
      const std::string* file = text_in(command, is_one_of(command.name, {"attach"}) ? "folder" : "file");
      add_action(command.name, std::span(file, file != nullptr ? 1 : 0));
      add_database(database != nullptr ? *database : "", true);
    }
  }

  /// The arguments of any other might hold a secret, and it is a run only if it comes to change something.
  void add_operation(const json::Value& operation) {
    summary_.processes = is_one_of(operation.name, {"refreshChanges"});
    if (!summary_.processes && !is_one_of(operation.name, {"rollback"})) return add_action(operation.name, {});
    std::string words = operation.name;
    for (const json::Value& member : operation.children) {
      if (equals_ignoring_case(member.name, "database")) {
        add_database(member.text);
      } else if (member.children.empty()) {
        words += format(" {}={}", member.name, member.text);
      } else {
        for (const json::Value& item : member.children) words += ' ' + item.text;
      }
    }
    add_action(source::without_passwords(words), {});  // In case it was given a member that it does not take.
  }

 private:
  void add_action(std::string words, std::span<const std::string> path) {
    if (++count_ > kShownActions) return;
    actions_.push_back(path.empty() ? std::move(words) : format("{} {}", words, join(path, "/")));
  }

  void add_database(std::string_view name, bool may_be_unknown = false) {
    std::vector<std::string>& all = summary_.databases;
    if ((may_be_unknown || !name.empty()) && all.size() < kMaxDatabases && !std::ranges::contains(all, name)) {
      all.emplace_back(name);
    }
  }

  void add_addressed(const xml::Element& command) {
    std::vector<std::string> path;
    const xml::Element* holder = command.name == "Synchronize" ? command.child("Source") : &command;
    for (const char* role : {"Object", "ParentObject", "Target"}) {
      for (const xml::Element& id : (holder != nullptr ? *holder : command).items(role)) {
        id.name == "DatabaseID" ? add_database(trim(id.text)) : void(path.emplace_back(trim(id.text)));
      }
    }
    for (const xml::Element& object : command.items("ObjectDefinition")) {
      if (object.name == "Database") {
        if (command.items("Object").empty()) add_database(assl::id_of(object));
      } else if (command.name == "Create") {
        path.emplace_back(assl::id_of(object));
      }
    }
    if (command.name == "Backup") path.emplace_back(command.child_text("File"));
    const std::string_view type = command.name == "Process" ? command.child_text("Type") : "";
    summary_.processes |= command.name == "Process";
    add_action(type.empty() ? command.name : std::string(type), path);
  }

  std::vector<std::string> path_in(const json::Value& reference) {
    if (const std::string* database = text_in(reference, "database")) add_database(*database);
    std::vector<std::string> path;
    for (const char* part : {"dataSource", "role", "table", "partition"}) {
      if (const std::string* name = text_in(reference, part)) path.push_back(*name);
    }
    return path;
  }

  void add_edit(const json::Value& command) {
    std::vector<std::string> path;
    for (const char* role : {"object", "parentObject", "target"}) {
      if (const json::Value* reference = member_of(command, role)) path = path_in(*reference);
    }
    for (const json::Value& member : command.children) {
      const std::string* name = is_one_of(command.name, {"create"}) ? text_in(member, "name") : nullptr;
      if (name != nullptr) is_one_of(member.name, {"database"}) ? add_database(*name) : path.push_back(*name);
    }
    add_action(command.name, path);
  }

  Summary summary_;
  std::vector<std::string> actions_;
  std::size_t count_ = 0;
};

}  // namespace

Summary summary_of(const xml::Element& command) {
  Summarizer summarizer("XMLA");
  summarizer.add(command);
  return std::move(summarizer).finish();
}

Summary summary_of(const json::Value& command) {
  const bool is_own = is_operation(command);
  Summarizer summarizer(is_own ? "operation" : "TMSL");
  for (const json::Value& inner : command.children) is_own ? summarizer.add_operation(inner) : summarizer.add(inner);
  return std::move(summarizer).finish();
}

Summary summary_of(const Deploy& deployment) {
  // The name of a tabular one is known once its file has been read.
  return {"deploy", "deploy", {std::string(deployment.bim.empty() ? assl::id_of(deployment.database) : "")}};
}

}  // namespace ck::engine::history
