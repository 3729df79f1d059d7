#include "engine/jobs/batches.h"

#include <algorithm>
#include <set>

#include "base/memo.h"
#include "data/tabular/entries.h"
#include "data/tabular/tables.h"
#include "engine/objects.h"
#include "engine/operations.h"
#include "engine/refresh/annotate.h"
#include "engine/tabular/objects.h"
#include "engine/tabular/tmsl.h"
#include "engine/unplaced.h"
#include "model/mining.h"
#include "model/tabular/object.h"
#include "refresh/selection.h"

namespace ck::engine::jobs {
namespace {

using Type = Order::Type;
using assl::Kind;

bool loads(Type type) { return type == Type::Full || type == Type::DataOnly || type == Type::Automatic; }

json::Value with_member(std::string name, json::Value value) {
  json::Value object = json::object();
  object.add(std::move(name), std::move(value));
  return object;
}

/// Calls `add` with each run of as many items as may be loaded at once.
template <typename Item, typename Add>
void in_runs(std::span<const Item> items, const Order& order, const Add& add) {
  const std::size_t size = order.max_parallel > 0 ? order.max_parallel : Order().max_parallel;
  for (std::size_t first = 0; first < items.size(); first += size) {
    add(items.subspan(first, std::min(size, items.size() - first)));
  }
}

[[noreturn]] void refuse_name(const model::Database& model, const ObjectName& object) {
  if (object.partition.empty()) {
    fail(ErrorKind::Invalid, "Database '{}' has no table '{:.200}'.", model.label.name, object.table);
  }
  fail(ErrorKind::Invalid, "Database '{}' has no partition '{:.200}' in a table '{:.200}'.", model.label.name,
       object.partition, object.table);
}

/// For tabular models of level 1200 and up.
class TmslBatches {
 public:
  TmslBatches(const Order& order, const DatabaseState& database)
      : order_(order), definition_(*database.definition()), stored_(*database.snapshot().tables()) {
    const std::vector<ObjectName> named = order.objects.empty() ? std::vector<ObjectName>(1) : order.objects;
    std::vector<ObjectName> imported;
    std::vector<ObjectName> calculated;
    for (const auto [table, index] : partitions_of(named)) {
      const tabular::Table& own = definition_.model->tabular->tables[table];
      if (!is_laid_out(table)) {
        (data::is_calculated(own) ? calculated : imported).push_back({"", own.name, own.partitions[index].name});
      } else if (imported.empty() || imported.back().table != own.name) {
        imported.push_back({"", own.name});
      }
    }
    if (!order.in_batches || !loads(order.type) || imported.empty()) {
      imported.append_range(calculated);
      batches.push_back({request(named), std::move(imported)});
      return;
    }
    const auto add = [&](std::span<const ObjectName> run) {
      batches.push_back({request(run), {run.begin(), run.end()}});
    };
    in_runs<ObjectName>(imported, order, add);
    if (!calculated.empty()) add(calculated);
  }

  std::vector<Batch> batches;

 private:
  const tmsl::Object& object_of(tabular::TableId table) const {
    return tmsl::model_of(*definition_.tree).children("tables")[table];
  }

  /// Whether a policy may give it other partitions than it has now.
  bool is_laid_out(tabular::TableId table) const {
    return order_.applies_policy && loads(order_.type) && object_of(table).child("refreshPolicy") != nullptr;
  }

  std::set<process::Refresh::Partition> partitions_of(std::span<const ObjectName> named) const {
    std::set<process::Refresh::Partition> partitions;
    std::set<std::string> whole_tables;
    for (const ObjectName& object : named) {
      if (object.partition.empty() && !whole_tables.insert(Collation().fold(object.table)).second) continue;
      const auto found = definition_.table_objects->find({.table = object.table, .partition = object.partition});
      if (!found) refuse_name(*definition_.model, object);
      for (const process::Refresh::Partition partition : *found) {
        const bool is_spared = object.table.empty() && loads(order_.type) &&
                               object_of(partition.table).flag("excludeFromModelRefresh") &&
                               stored_.state(partition.table, partition.index) == tabular::State::Ready;
        if (!is_spared) partitions.insert(partition);
      }
    }
    return partitions;
  }

  Request request(std::span<const ObjectName> objects) const {
    json::Value refresh = with_member("type", json::string(std::string(name_of(order_.type))));
    refresh.add("applyRefreshPolicy", json::boolean(order_.applies_policy));
    if (!order_.effective_date.empty()) refresh.add("effectiveDate", json::string(order_.effective_date));
    json::Value& paths = refresh.add("objects", json::array());
    for (const ObjectName& object : objects) {
      json::Value& path =
          paths.children.emplace_back(with_member("database", json::string(definition_.model->label.name)));
      if (!object.table.empty()) path.add("table", json::string(object.table));
      if (!object.partition.empty()) path.add("partition", json::string(object.partition));
    }
    json::Value sequence = with_member("maxParallelism", json::number(order_.max_parallel));
    sequence.add("operations", json::array()).children.push_back(with_member("refresh", std::move(refresh)));
    const json::Value command = with_member("sequence", std::move(sequence));
    try {
      read_script(command, false);  // What would only fail the job later is better refused at once.
    } catch (const Error& error) {
      throw without_place(error);
    }
    return {Statement{json::write(command, false)}};
  }

  const Order& order_;
  const Definition& definition_;
  const data::Tables& stored_;
};

/// For cubes, and for tabular models of levels 1050 to 1103.
class AsslBatches {
 public:
  AsslBatches(const Order& order, const DatabaseState& database)
      : order_(order), subject_(subject_of(database)), database_(database_path(database.model().id)) {
    if (order.type == Type::Defragment && !is_tabular()) {
      fail(ErrorKind::Invalid, "The type defragment is for tabular models, and '{}' is multidimensional.",
           database.model().label.name);
    }
    order.objects.empty() ? take_all() : take_named();
    if (!order.in_batches || !loads(order.type) || parts_.empty()) {
      batches.push_back({request(named_), names_of(parts_)});
      return;
    }
    const auto add = [&](std::span<const Part* const> run) {
      std::vector<assl::Path> paths;
      for (const Part* part : run) paths.push_back(path_of(*part));
      batches.push_back({request(paths), names_of(run)});
    };
    const std::span<const Part* const> facts = std::ranges::stable_partition(parts_, is_dimension);
    in_runs<const Part*>(std::span(parts_).first(parts_.size() - facts.size()), order, add);
    in_runs<const Part*>(facts, order, add);
    if (order.objects.empty() && order.type != Type::DataOnly) add_mining();
  }

  std::vector<Batch> batches;

 private:
  using Part = refresh::Part;
  using Table = refresh::Table;

  static bool is_dimension(const Part* part) { return part->table->kind == Table::Kind::Dimension; }
  bool is_tabular() const { return subject_.model().tabular != nullptr; }

  /// It comes last, since a structure may read the cubes.
  void add_mining() {
    std::vector<assl::Path> paths;
    for (const mining::Structure& structure : mining::structures_of(subject_.model())) {
      if (structure.origin != mining::Structure::Origin::None)
        paths.push_back(database_.child(Kind::MiningStructure, structure.id));
    }
    if (!paths.empty()) batches.push_back({request(paths)});
  }

  void take(const Part& part) {
    if (taken_.insert(&part).second) parts_.push_back(&part);
  }

  void take(const Table& table) {
    if (!taken_tables_.insert(&table).second) return;
    named_.push_back(assl_path(subject_.model().id, table));
    for (const Part& part : table.parts) take(part);
  }

  void take_all() {
    for (const Table& table : subject_.tables()) take(table);
    // ProcessData and ProcessIndexes do not apply to a database.
    if (is_tabular() || (order_.type != Type::DataOnly && order_.type != Type::Calculate) || named_.empty()) {
      named_ = {database_};
    }
  }

  void take_named() {
    for (const ObjectName& object : order_.objects) {
      const std::vector<const Table*>& tables = tables_named(object);
      if (object.partition.empty()) {
        for (const Table* table : tables) take(*table);
        continue;
      }
      const Part* part = tables.size() == 1 ? partition_named(*tables.front(), object.partition) : nullptr;
      if (part == nullptr) refuse_name(subject_.model(), object);
      if (!taken_.contains(part)) named_.push_back(path_of(*part));
      take(*part);
    }
  }

  const std::vector<const Table*>& tables_named(const ObjectName& object) const {
    std::string reference = object.table;
    if (!object.cube.empty()) {
      reference = object.table.empty() ? "cube:" + object.cube : ck::format("group:{}/{}", object.cube, object.table);
    } else if (!object.partition.empty() && !is_tabular()) {
      reference = "group:" + object.table;
    }
    const auto& tables = tables_.get(reference, [&] {
      const auto found = subject_.try_find(reference);
      return found ? found->tables : std::vector<const Table*>();
    });
    if (tables.empty()) {
      if (object.table.empty()) subject_.find_cube(object.cube);
      refuse_name(subject_.model(), object);
    }
    return tables;
  }

  const Part* partition_named(const Table& table, std::string_view name) const {
    const auto& by_name = partitions_.get(&table, [&] {
      std::map<std::string, const Part*> index;
      for (const Part& part : table.parts) index[Collation().fold(part.id)] = &part;
      for (const Part& part : table.parts) index[Collation().fold(part.name)] = &part;
      return index;
    });
    const auto found = by_name.find(Collation().fold(name));
    return found != by_name.end() ? found->second : nullptr;
  }

  assl::Path path_of(const Part& part) const {
    const assl::Path table = assl_path(subject_.model().id, *part.table);
    return is_dimension(&part) ? table : table.child(Kind::Partition, part.id);
  }

  static std::vector<ObjectName> names_of(std::span<const Part* const> parts) {
    std::vector<ObjectName> names;
    for (const Part* part : parts) names.push_back({part->table->cube_name, part->table->name, part->name});
    return names;
  }

  std::string_view type_for(const assl::Path& object) const {
    // Loading a dimension anew drops the facts of its cubes, which a later batch may never bring back.
    const bool must_update = object.kind() == Kind::Dimension && !is_tabular();
    switch (order_.type) {
      case Type::Full: return must_update && order_.in_batches ? "ProcessUpdate" : "ProcessFull";
      case Type::DataOnly: return must_update ? "ProcessUpdate" : "ProcessData";
      case Type::ClearValues: return "ProcessClear";
      case Type::Calculate: return is_tabular() ? "ProcessRecalc" : "ProcessIndexes";
      case Type::Defragment: return "ProcessDefrag";
      default: return "ProcessDefault";
    }
  }

  Request request(std::span<const assl::Path> objects) const {
    const auto element = [](const char* name) {
      return xml::Element{.space = std::string(assl::kSpace), .name = name};
    };
    xml::Element parallel = element("Parallel");
    parallel.attributes.push_back({.name = "MaxParallel", .value = std::to_string(order_.max_parallel)});
    for (const assl::Path& object : objects) parallel.children.push_back(process_command(object, type_for(object)));
    xml::Element batch = element("Batch");
    if (loads(order_.type)) batch.attributes.push_back({.name = "ProcessAffectedObjects", .value = "true"});
    batch.children.push_back(std::move(parallel));
    return {Command{std::move(batch)}};
  }

  const Order& order_;
  const refresh::Subject subject_;
  const assl::Path database_;
  Memo<std::string, std::vector<const Table*>> tables_;
  Memo<const Table*, std::map<std::string, const Part*>> partitions_;

  std::vector<assl::Path> named_;
  std::vector<const Part*> parts_;  ///< All that those hold, each once.
  std::set<const Part*> taken_;
  std::set<const Table*> taken_tables_;
};

}  // namespace

std::vector<Batch> batches_for(const Order& order, const DatabaseState& database) {
  const model::Database& model = database.model();
  if (order.type == Type::Changes) {
    // A name that stands for nothing is better found now than by a job at night.
    const refresh::Subject subject = subject_of(database);
    const refresh::Selection selection(subject, refresh::read_options(order.options));
    json::Value arguments = order.options;
    arguments.add("database", json::string(model.label.name));
    return {{{Statement{json::write(with_member("refreshChanges", std::move(arguments)), false)}}}};
  }
  if (model.tabular && !std::ranges::all_of(order.objects, &std::string::empty, &ObjectName::cube)) {
    fail(ErrorKind::Invalid, "Database '{}' is tabular, so its objects have no \"cube\".", model.label.name);
  }
  if (database.definition()->tree) return TmslBatches(order, database).batches;
  if (!order.effective_date.empty()) {
    fail(ErrorKind::Invalid, "In database '{}', only the type refreshChanges applies policies and takes effectiveDate.",
         model.label.name);
  }
  return AsslBatches(order, database).batches;
}

}  // namespace ck::engine::jobs
