// The operation `rollback`.

#include "data/mining.h"
#include "engine/draft.h"
#include "engine/read_only.h"
#include "engine/stored_definition.h"
#include "engine/tabular/deployment.h"
#include "engine/versions/carry_over.h"
#include "engine/versions/kept.h"
#include "engine/versions/operations.h"
#include "model/cube/annotations.h"

namespace ck::engine {
namespace {

std::shared_ptr<const Definition> definition_for(const store::Version& version, const DatabaseState& today,
                                                 const Job& job) {
  if (same_definition(version, *today.snapshot().version())) return today.definition();
  Definition earlier = load_definition(version);
  if ((earlier.tree != nullptr) != (today.definition()->tree != nullptr)) {
    fail(ErrorKind::Invalid,
         "Version {} is of another kind of database, which '{}' replaced, so today's connections and roles do not fit "
         "it. Deploy that model again instead.",
         version.number, today.model().label.name);
  }
  CarryOver carry(std::move(earlier), *today.definition());
  carry.name(today.model().id, today.model().label.name);
  carry.connections();
  carry.members();
  carry.settings();
  for (const std::string& warning : carry.warnings()) job.emit({.text = warning});
  return lowered(carry.finish());
}

/// What a rollback changes, as its answer.
class Changes {
 public:
  Changes(std::uint64_t from, std::uint64_t to, const Job& job) : from_(from), to_(to), job_(job) {
    using enum Rowset::Type;
    rowset_.columns = {
        {"ACTION"},           {"OBJECT"},           {"ROWS_BEFORE", Long}, {"ROWS_AFTER", Long}, {"FROM_VERSION", Long},
        {"TO_VERSION", Long}, {"NEW_VERSION", Long}};
  }

  Rowset of(const DatabaseState& before, Draft& draft) && {
    add("Return", format("database '{}'", before.model().label.name));
    const refresh::Subject old = subject_of(before), now = subject_of(draft);
    for (const refresh::Table& table : now.tables()) {
      warn_of_policy(old.twin_of(table), table);
      for (const refresh::Part& part : table.parts) compare(old, now, part);
    }
    for (const refresh::Table& table : old.tables()) {
      for (const refresh::Part& part : table.parts) {
        if (now.part_at(part.entry) == nullptr) add("Delete", part.describe(), &part);
      }
    }
    compare_mining(before.snapshot(), draft.snapshot());
    if (before.definition() != draft.definition()) add_edits(*before.definition(), *draft.definition());
    return std::move(rowset_);
  }

 private:
  void add(std::string_view action, const std::string& object, const refresh::Part* before = nullptr,
           const refresh::Part* after = nullptr) {
    const auto number = [](std::uint64_t value) { return Value(static_cast<std::int64_t>(value)); };
    const auto rows = [&](const refresh::Part* part) { return part && part->report ? number(part->rows()) : Value(); };
    rowset_.rows.push_back(
        {std::string(action), object, rows(before), rows(after), number(from_), number(to_), number(from_ + 1)});
    job_.emit({Event::Kind::Decision, object, format("{}: as in version {}", action, to_), after ? after->rows() : 0});
  }

  void compare(const refresh::Subject& old, const refresh::Subject& now, const refresh::Part& part) {
    const refresh::Part* twin = old.part_at(part.entry);
    if (twin == nullptr) return add("Create", part.describe(), nullptr, &part);
    if (twin->is_frozen && !part.is_frozen) {
      job_.emit({.text = format("The {} was not frozen in version {}, and so is not now.", part.describe(), to_)});
    }
    if (old.snapshot()->version()->find(part.entry) == now.snapshot()->version()->find(part.entry)) return;
    add(part.report ? "Put back" : "Clear", part.describe(), twin, &part);
  }

  void compare_mining(const data::Snapshot& old, const data::Snapshot& now) {
    const auto compare_entry = [&](const std::string& name, const std::string& object) {
      const auto entry = now.version()->find(name);
      if (entry != old.version()->find(name)) add(entry ? "Put back" : "Clear", object);
    };
    for (const mining::Structure& structure : mining::structures_of(*now.model())) {
      compare_entry(data::structure_entry(structure), format("mining structure '{}'", structure.name));
      for (const mining::Model& model : structure.models)
        compare_entry(data::model_entry(structure, model), format("mining model '{}'", model.name));
    }
  }

  void warn_of_policy(const refresh::Table* twin, const refresh::Table& table) const {
    const auto policy_of = [](const refresh::Table& holder) {
      const std::string* text = holder.annotations.find(assl::kPolicy);
      return text != nullptr ? std::string_view(*text) : "";
    };
    if (twin == nullptr || policy_of(*twin) == policy_of(table)) return;
    job_.emit({.text = format("The {} has {}, as in version {}.", table.describe(),
                              policy_of(table).empty() ? "no policy" : "its earlier policy", to_)});
  }

  /// Partitions and dimensions that come or go are listed with their rows.
  void add_edits(const Definition& before, const Definition& after) {
    using Change = assl::Difference::Change;
    const auto add_edit = [&](Change change, bool is_part, const std::string& object) {
      if (change == Change::Altered) return add("Change", object);
      if (!is_part) add(change == Change::Created ? "Create" : "Delete", object);
    };
    if (after.tree) {
      for (const TreeDifference& one : differences(*before.tree, *after.tree)) {
        add_edit(one.change, one.type == tmsl::Type::Partition, one.object);
      }
      return;
    }
    for (const auto& [change, path] : assl::differences(before.assl, after.assl)) {
      add_edit(change, path.kind() == assl::Kind::Partition || path.kind() == assl::Kind::Dimension, path.describe());
    }
  }

  std::uint64_t from_;
  std::uint64_t to_;
  const Job& job_;
  Rowset rowset_;
};

}  // namespace

Result roll_back(const Operation& operation) {
  operation.arguments.allow_only({"database", "version"});
  const json::Value* given = operation.arguments.find("version");
  if (given != nullptr && given->integer() < 1) given->reject("versions count from 1.");
  Result result;
  operation.change_database([&](Draft& draft) {
    const KeptVersions kept(operation.context.catalog, draft.definition()->model->id);
    require_writable(*kept.current());
    const std::uint64_t from = kept.current_number();
    const std::uint64_t to = given != nullptr ? given->integer() : kept.before(from);
    const DatabaseState& today = *kept.current();
    if (to == from) fail(ErrorKind::Invalid, "The database '{}' is at version {}.", today.model().label.name, from);
    const auto version = kept.stored(to);
    auto definition = definition_for(*version, today, operation.job());
    if (definition == today.definition() && version->changes_since(*today.snapshot().version()).empty()) {
      fail(ErrorKind::Invalid, "The database '{}' is at version {}, which equals version {}.", today.model().label.name,
           from, to);
    }
    draft.replace([&](store::Transaction& transaction) {
      transaction.become(*version);
      set_read_only(false, transaction);
      if (definition != today.definition()) data::drop_outdated(*definition->model, transaction);
      return definition;
    });
    result.rowset = Changes(from, to, operation.job()).of(today, draft);
  });
  return result;
}

}  // namespace ck::engine
