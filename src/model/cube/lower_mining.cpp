// Mining structures: their columns, and what those are bound to.

#include <algorithm>

#include "base/text.h"
#include "model/cube/annotations.h"
#include "model/cube/feed.h"
#include "model/cube/lowering.h"

namespace ck::assl {
namespace {

using mining::Content;
using Origin = mining::Structure::Origin;

constexpr std::size_t kMaxColumns = 10'000;
constexpr std::int64_t kMaxBuckets = 10'000;

Content content_of(const Object& column) {
  using enum Content;
  constexpr Content kMeant[] = {Discrete, Discrete, Discrete, Continuous, Discretized, Key, KeyTime, KeySequence};
  if (!column.has("Content")) return column.flag("IsKey", false) ? Key : Discrete;
  return kMeant[column.choice(
      "Content", {"Discrete", "Ordered", "Cyclical", "Continuous", "Discretized", "Key", "Key Time", "Key Sequence"})];
}

class StructureLowering {
 public:
  StructureLowering(const Object& object, Lowering& lowering)
      : object_(object), lowering_(lowering), schema_(lowering.database.schema) {}

  mining::Structure run() && {
    structure_ = {.id = std::string(object_.id()),
                  .name = std::string(object_.name()),
                  .collation = object_.collation(schema_.collation),
                  .keeps_cases = object_.choice("CacheMode", {"KeepTrainingCases", "ClearAfterProcessing"}) == 0,
                  .holdout_cases = object_.integer("HoldoutMaxCases", 0, 0),
                  .holdout_seed = object_.integer("HoldoutSeed", 0, INT64_MIN),
                  .description = std::string(object_.text("Description"))};
    const std::int64_t percent = object_.integer("HoldoutMaxPercent", 0, 0);
    if (percent > 99) object_.reject("HoldoutMaxPercent is {}, and must be from 0 to 99.", percent);
    structure_.holdout_percent = static_cast<int>(percent);
    structure_.errors = lower_load_settings({&object_}, lowering_.gaps, structure_.unsupported).errors;
    read_origin();
    add_columns(object_, std::nullopt);
    if (structure_.origin == Origin::Cube) check_cube_columns();
    for (const Object& model : object_.items("MiningModels", "mining model")) {
      structure_.models.push_back(lower_mining_model(model, structure_));
    }
    return std::move(structure_);
  }

 private:
  void refuse(std::string_view feature) { lowering_.gaps.refuse_processing(feature, object_, structure_.unsupported); }
  const model::Cube& cube() const { return lowering_.database.cubes[structure_.cube]; }

  void read_origin() {
    const std::optional<Object> source = object_.part("Source");
    if (source && source->has("CubeID")) return read_cube(*source);
    if (source && source->has("DataSourceViewID")) {
      structure_.origin = Origin::View;
      view_ = lowering_.bindings.view(*source);
    } else if (object_.has("Source")) {
      refuse("Mining structures on anything but a view or a cube");
    } else if (const xml::Element* feed = find_annotation(object_.element(), kFeed)) {
      structure_.origin = Origin::Feed;
      structure_.feed = read_feed(feed->child_text("Value"));
    }
  }

  void read_cube(const Object& source) {
    if (source.text("DataSourceID", ".") != ".") return refuse("Mining structures on the cubes of another database");
    structure_.origin = Origin::Cube;
    structure_.cube = position(lowering_.database.cubes, source, "CubeID", [](const auto& cube) { return cube.id; });
    if (source.has("Filter")) refuse("Slices of a mining structure's cube");
    const auto is_mined = [&](const model::CubeDimension& use) { return !!schema_.dimension_of(use.role).mined; };
    if (std::ranges::any_of(cube().dimensions, is_mined)) refuse("Mining structures on a cube with mining dimensions");
  }

  template <typename Items>
  static std::size_t position(const Items& items, const Object& referrer, std::string_view property, auto id_of) {
    const std::string_view id = referrer.required(property);
    const auto found =
        std::ranges::find_if(items, [&](const auto& item) { return equals_ignoring_case(id_of(item), id); });
    if (found == items.end()) referrer.reject("nothing in its cube or database has the {} '{}'.", property, id);
    return found - items.begin();
  }

  void add_columns(const Object& holder, std::optional<std::size_t> table) {
    const std::vector<Object> objects = holder.items("Columns", "column");
    const Index unique(objects);
    bool has_key = false;
    for (const Object& object : objects) {
      const std::size_t place = structure_.columns.size();
      if (place == kMaxColumns) fail(ErrorKind::Limit, "The {} has over {} columns.", object_.describe(), kMaxColumns);
      mining::StructureColumn& column = structure_.columns.emplace_back(
          mining::StructureColumn{.id = std::string(object.id()),
                                  .name = std::string(object.name()),
                                  .table = table,
                                  .description = std::string(object.text("Description"))});
      if (object.element().type() != "TableMiningStructureColumn" && !object.has("Columns")) {
        read_scalar(object, column);
        has_key |= column.is_key();
        continue;
      }
      if (table) object.reject("a nested table cannot hold another.");
      read_table(object, column);
      add_columns(object, place);
    }
    if (!has_key) holder.reject("it has no key column.");
  }

  void read_scalar(const Object& object, mining::StructureColumn& column) {
    using enum DataType;
    constexpr DataType kTypes[] = {Text, Integer, Double, DateTime, Boolean};
    column.type = kTypes[object.choice("Type", {"Text", "Long", "Double", "Date", "Boolean"})];
    if (object.has("ClassifiedColumnID")) return refuse("Classified mining columns");
    column.content = content_of(object);
    const bool is_ordered = column.content != Content::Discrete && column.content != Content::Key;
    if (is_ordered && (column.type == Boolean || (column.type == Text && column.content != Content::KeySequence))) {
      object.reject("a {} column needs the Type Long, Double or Date.", to_string(column.content));
    }
    const std::size_t method =
        object.choice("DiscretizationMethod", {"Automatic", "EqualAreas", "Clusters", "Thresholds"});
    if (method == 3) refuse("Mining columns that are discretized by thresholds");
    column.discretization = static_cast<mining::Discretization>(method % 3);
    const std::int64_t buckets = object.integer("DiscretizationBucketCount", 0, 0);
    if (buckets > kMaxBuckets) object.reject("it has {} buckets, and the limit is {}.", buckets, kMaxBuckets);
    column.buckets = static_cast<int>(buckets);
    column.distribution = object.text("Distribution");
    column.not_null = has_modeling_flag(object, "NOT NULL");
    if (structure_.origin == Origin::View) bind_to_view(object, column);
    if (structure_.origin == Origin::Cube) bind_to_cube(object, column);
  }

  void read_table(const Object& object, mining::StructureColumn& column) {
    column.content = Content::Table;
    column.type = DataType::Integer;
    if (structure_.origin == Origin::View) {
      for (const Object& key : object.items("ForeignKeyColumns")) column.items.push_back(item_of(key));
      if (column.items.empty()) object.reject("it has no ForeignKeyColumns.");
    } else if (structure_.origin == Origin::Cube) {
      const std::optional<Object> source = object.part("SourceMeasureGroup");
      if (!source) object.reject("it has no SourceMeasureGroup.");
      const auto id_of = [&](const model::MeasureGroup& group) { return schema_.facts[group.fact].id; };
      column.fact = cube().measure_groups[position(cube().measure_groups, *source, "MeasureGroupID", id_of)].fact;
      if (source->has("Filter")) refuse("Slices of a mining structure's cube");
    }
  }

  /// To mining, a null is a missing value unless the item says otherwise.
  star::Item item_of(const Object& object) {
    star::Item item = lowering_.bindings.column(view_, object, structure_.collation);
    if (object.text("NullProcessing", "Automatic") == "Automatic") item.nulls = star::NullProcessing::Preserve;
    if (item.type == DataType::Null) object.reject("it cannot be Binary.");
    return item;
  }

  void bind_to_view(const Object& object, mining::StructureColumn& column) {
    std::vector<star::Item> keys;
    for (const Object& key : object.items("KeyColumns")) keys.push_back(item_of(key));
    if (keys.empty()) return refuse("Unbound columns of a bound mining structure");
    const bool is_named = object.has("NameColumn") && column.type == DataType::Text;
    if (keys.size() > 1 && !is_named) return refuse("Mining columns with several KeyColumns and no NameColumn");
    column.items = {is_named ? item_of(*object.part("NameColumn")) : keys.front()};
    column.items.front().type = column.type;
    if (column.is_key()) column.items.append_range(keys);
  }

  void bind_to_cube(const Object& object, mining::StructureColumn& column) {
    const std::string_view type = binding_type(object);
    if (type != "CubeAttributeBinding" && type != "MeasureBinding") {
      return refuse("Mining columns that are bound to anything in a cube but an attribute or a stored measure");
    }
    const Object source = *object.part("Source");
    if (type == "MeasureBinding") {
      if (column.is_key()) object.reject("a key cannot be bound to a measure.");
      std::vector<std::pair<star::FactId, star::MeasureId>> all;
      for (const model::MeasureGroup& group : cube().measure_groups) {
        for (std::size_t m = 0; m < schema_.facts[group.fact].measures.size(); ++m)
          all.emplace_back(group.fact, star::MeasureId(m));
      }
      const auto id_of = [&](const auto& one) { return schema_.facts[one.first].measures[one.second].id; };
      column.measure = all[position(all, source, "MeasureID", id_of)];
      return;
    }
    const auto id_of = [&](const model::CubeDimension& use) { return schema_.roles[use.role].id; };
    const star::RoleId role = cube().dimensions[position(cube().dimensions, source, "CubeDimensionID", id_of)].role;
    column.field = {role, resolve_attribute(source, "AttributeID", role, lowering_)};
    if (schema_.dimension_of(role).is_parent(column.field->attribute)) refuse("Mining columns on parent attributes");
    const std::size_t part = source.choice("Type", {"All", "Key", "Name", "Value"});
    column.reads_name = part == 2 || (part == 0 && column.type == DataType::Text);
  }

  /// Each attribute must follow from the one key of its table, and each measure group must reach the keys.
  void check_cube_columns() const {
    if (!structure_.unsupported.empty()) return;
    const auto key_of = [&](std::optional<std::size_t> table) {
      const auto is_key = [&](const mining::StructureColumn& column) {
        return column.table == table && column.is_key();
      };
      if (std::ranges::count_if(structure_.columns, is_key) > 1) object_.reject("on a cube, each table has one key.");
      return *std::ranges::find_if(structure_.columns, is_key)->field;
    };
    for (std::size_t c = 0; c < structure_.columns.size(); ++c) {
      const mining::StructureColumn& column = structure_.columns[c];
      const star::Field key = key_of(column.table);
      if (column.field && (column.field->role != key.role ||
                           schema_.dimension_of(key.role).path(key.attribute, column.field->attribute).empty())) {
        object_.reject("the attribute of column '{}' does not follow from that of its key.", column.name);
      }
      if (column.fact && !(schema_.reaches(*column.fact, key) && schema_.reaches(*column.fact, key_of(c)))) {
        object_.reject("the measure group of table '{}' is not related to both of its keys.", column.name);
      }
    }
  }

  const Object& object_;
  Lowering& lowering_;
  const star::Schema& schema_;
  mining::Structure structure_;
  Bindings::View view_ = 0;
};

}  // namespace

void lower_mining(const Object& database, Lowering& lowering) {
  std::vector<mining::Structure> structures;
  Names model_names;  // DMX knows a model by its name alone.
  for (const Object& object : database.items("MiningStructures", "mining structure")) {
    structures.push_back(StructureLowering(object, lowering).run());
    for (const Object& model : object.items("MiningModels", "mining model")) model_names.add(model);
  }
  if (structures.empty()) return;
  lowering.database.mining_structures = std::make_shared<const std::vector<mining::Structure>>(std::move(structures));
}

}  // namespace ck::assl
