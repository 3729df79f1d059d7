// The TMSCHEMA rowsets. model/tabular/schema_rows.h gives their columns and what the definition decides of their rows;
// this adds the state of the data.

#include <algorithm>
#include <deque>
#include <unordered_map>

#include "base/text.h"
#include "data/partition.h"
#include "engine/rowsets/cubes.h"
#include "engine/rowsets/models.h"
#include "model/tabular/schema_rows.h"
#include "refresh/policy/bookmark.h"
#include "store/version.h"

namespace ck::engine::rowsets {
namespace {

using tabular::State;
using Test = Restriction::Test;

constexpr std::string_view kDatabaseName = "DatabaseName";

/// What the server knows of an object beyond its definition.
struct Live {
  State state = State::Ready;
  std::string error;
  std::optional<DateTime> refreshed_at;
  std::optional<int> data_type;  ///< One that was inferred.
  std::string bookmark;          ///< Of a partition: the value that its policy last polled.
};

/// With TOM's numbers.
int data_type_number(DataType type, int otherwise) {
  constexpr int kByDataType[] = {0, 11, 6, 8, 10, 9, 2};
  return type == DataType::Null ? otherwise : kByDataType[static_cast<std::size_t>(type)];
}
constexpr int kUnknownType = 19;
constexpr int kVariantType = 20;

/// The objects of one type, by ID. An attribute hierarchy goes by its column's. A table is looked at when it comes up.
class LiveObjects {
 public:
  LiveObjects(const data::Tables& tables, const tmsl::Object& database, tmsl::Type type)
      : tables_(tables), model_(tables.model()), definitions_(model_of(database).children("tables")), type_(type) {
    if (type == tmsl::Type::Relationship) add_relationships();
    if (type == tmsl::Type::Measure) add_measures();
  }

  /// An object that holds no data and is not analyzed is ready.
  Live find(const tmsl::SchemaRow& row) {
    if (row.table != nullptr && std::exchange(last_table_, row.table) != row.table) {
      const tabular::TableId table(row.table - definitions_.data());
      if (type_ == tmsl::Type::Column || type_ == tmsl::Type::AttributeHierarchy) add_columns(table);
      if (type_ == tmsl::Type::Partition) add_partitions(table);
      if (type_ == tmsl::Type::Hierarchy) add_hierarchies(table);
    }
    const auto found = by_id_.find((type_ == tmsl::Type::AttributeHierarchy ? row.parent : row.object)->id());
    return found == by_id_.end() ? Live() : found->second;
  }

 private:
  void add_columns(tabular::TableId id) {
    const tabular::Table& table = model_.tables[id];
    const std::optional<DateTime> refreshed_at = tables_.refreshed_at(id);
    const auto add = [&](tabular::ColumnId place) {
      const tabular::Column& column = model_.columns[place];
      const bool inferred =
          column.is_type_inferred || column.kind == tabular::Column::Kind::Calculated || table.formula;
      by_id_[column.id] = {type_ == tmsl::Type::Column ? tables_.state(place) : tables_.hierarchy_state(place),
                           tables_.error(place), refreshed_at,
                           inferred ? data_type_number(column.type, kUnknownType) : kUnknownType};
    };
    add(table.row_number);
    std::ranges::for_each(table.columns, add);
  }

  void add_partitions(tabular::TableId id) {
    const tabular::Table& table = model_.tables[id];
    for (std::size_t p = 0; p < table.partitions.size(); ++p) {
      Live& live = by_id_[table.partitions[p].id] = {tables_.state(id, p), tables_.error(table.row_number)};
      const auto& stored = tables_.partitions(id)[p];
      if (stored) live.refreshed_at = stored->processed_at;
      if (stored && !stored->loads.empty())
        live.bookmark = refresh::policy::polled_value(stored->loads.back().bookmark);
    }
  }

  void add_relationships() {
    for (std::size_t i = 0; const tabular::Relationship& relationship : model_.relationships) {
      const auto time = [&](tabular::ColumnId column) { return tables_.refreshed_at(model_.columns[column].table); };
      Live& live = by_id_[relationship.id] = {tables_.state(tabular::RelationshipId(i++))};
      live.refreshed_at = later(time(relationship.from), time(relationship.to));
    }
  }

  void add_hierarchies(tabular::TableId id) {
    for (const tabular::Hierarchy& hierarchy : model_.tables[id].hierarchies) {
      by_id_[hierarchy.id] = {.state = tables_.state(id, hierarchy), .refreshed_at = tables_.refreshed_at(id)};
    }
  }

  void add_measures() {
    // Those that stand for the parts of KPIs come last, and their IDs may be those of other objects.
    for (const tabular::Measure& measure : model_.measures) {
      by_id_.try_emplace(measure.id,
                         Live{.state = measure.flaw ? measure.flaw->state : State::Ready,
                              .error = measure.flaw ? measure.flaw->message : "",
                              .data_type = data_type_number(measure.type, measure.flaw ? kUnknownType : kVariantType)});
    }
  }

  static std::optional<DateTime> later(std::optional<DateTime> one, std::optional<DateTime> other) {
    return !one || (other && other->microseconds > one->microseconds) ? other : one;
  }

  const data::Tables& tables_;
  const tabular::Model& model_;
  std::span<const tmsl::Object> definitions_;  ///< Of the tables.
  tmsl::Type type_;
  const tmsl::Object* last_table_ = nullptr;
  std::unordered_map<tabular::ObjectId, Live> by_id_;
};

/// A restriction on a time asks for later ones, or with the operator 1 for earlier ones.
struct TimeLimit {
  std::size_t column = 0;
  DateTime time;
  bool earlier = false;

  bool admits(const Value& cell) const {
    if (cell.is_null()) return earlier;
    const std::int64_t microseconds = cell.date_time().microseconds;
    return earlier ? microseconds < time.microseconds : microseconds > time.microseconds;
  }
};

std::vector<TimeLimit> time_limits(const Answer& answer) {
  std::vector<TimeLimit> limits;
  for (std::size_t i = 0; i < answer.schema().columns.size(); ++i) {
    const Field& field = answer.schema().columns[i];
    const Value time = field.type == Type::DateTime ? answer.single(field.name) : Value();
    if (!time.is_null()) limits.emplace_back(i, time.date_time(), answer.single(format("{}Op", field.name)) == 1);
  }
  return limits;
}

/// Tells from its ID, owner and name whether an object could have a row, which costs far more to make.
std::function<bool(const tmsl::SchemaRow&)> sought_objects(const Answer& answer, const tmsl::TypeInfo& type) {
  const auto if_sought = [&](std::string_view column) { return answer.sought(column).empty() ? "" : column; };
  const tmsl::Property& first = type.properties.front();
  const tmsl::Property* key = type.find(type.key);
  return
      [&answer, id = if_sought("ID"), owner = first.kind == tmsl::Property::Kind::Id ? if_sought(first.column) : "",
       name = key != nullptr && key->column == "Name" ? if_sought("Name") : "",
       last_parent = static_cast<const tmsl::Object*>(nullptr), is_owned = true](const tmsl::SchemaRow& row) mutable {
        if (!owner.empty() && std::exchange(last_parent, row.parent) != row.parent) {
          is_owned = answer.allows(owner, static_cast<std::int64_t>(row.parent->id()));
        }
        return is_owned && (id.empty() || answer.allows(id, static_cast<std::int64_t>(row.object->id()))) &&
               (name.empty() || answer.allows(name, Value(row.object->name())));
      };
}

void list_rows(Answer& answer) {
  const Schema& schema = answer.schema();
  const tmsl::Type type = std::ranges::find(tmsl::types(), schema.name, &tmsl::TypeInfo::rowset)->type;
  const auto database = chosen_model(answer, kDatabaseName);
  const tmsl::Object tree = tree_of(*database);
  LiveObjects objects(tables_of(*database), tree, type);
  const std::vector<TimeLimit> limits = time_limits(answer);
  const auto add = [&](tmsl::SchemaRow& row) {
    const Live live = objects.find(row);
    const auto set = [&](std::string_view name, Value value) {
      const auto column = std::ranges::find(schema.columns, name, &Field::name);
      if (column != schema.columns.end()) row.cells[column - schema.columns.begin()] = std::move(value);
    };
    set("State", static_cast<int>(live.state));
    set("ErrorMessage", optional_text(live.error));
    set("RefreshedTime", optional_time(live.refreshed_at));
    if (!live.bookmark.empty()) set("RefreshBookmark", live.bookmark);
    if (live.data_type) set(type == tmsl::Type::Measure ? "DataType" : "InferredDataType", *live.data_type);
    if (type == tmsl::Type::Model) set("Version", static_cast<std::int64_t>(database->snapshot().version()->number));
    if (std::ranges::all_of(limits, [&](const TimeLimit& limit) { return limit.admits(row.cells[limit.column]); })) {
      answer.add_row(std::move(row.cells));
    }
  };
  tmsl::for_each_row(tree, type, add, sought_objects(answer, info(type)));
}

/// The last two digits of the first part of each GUID that Analysis Services is known to give.
constexpr NamedNumber kGuids[] = {
    {"Model", 0x49},
    {"DataSource", 0x4A},
    {"Table", 0x4B},
    {"Column", 0x4C},
    {"AttributeHierarchy", 0x4D},
    {"Partition", 0x4E},
    {"Relationship", 0x4F},
    {"Measure", 0x50},
    {"Hierarchy", 0x51},
    {"Level", 0x52},
    {"Annotation", 0x53},
    {"DetailRowsDefinition", 0x54},
    {"KPI", 0x5F},
    {"Culture", 0x63},
    {"ObjectTranslation", 0x64},
    {"LinguisticMetadata", 0x65},
    {"Perspective", 0x66},
    {"PerspectiveTable", 0x67},
    {"PerspectiveColumn", 0x68},
    {"PerspectiveHierarchy", 0x69},
    {"PerspectiveMeasure", 0x6A},
    {"Role", 0x6B},
    {"RoleMembership", 0x6C},
    {"TablePermission", 0x6D},
    {"Variation", 0x6E},
    {"Expression", 0x72},
    {"CalculationGroup", 0x76},
    {"CalculationItem", 0x77},
};

/// A `Schema` with all that it refers to.
struct Generated {
  explicit Generated(const tmsl::TypeInfo& type) : description(format("A tabular model's {} objects.", type.noun)) {
    constexpr Type kByKind[] = {Type::UnsignedLong, Type::Long, Type::Int, Type::Boolean, Type::String, Type::DateTime};
    restrictions.push_back({.name = kDatabaseName, .test = Test::Argument});
    for (const tmsl::SchemaColumn& column : tmsl::schema_columns(type.type)) {
      const Type cells = kByKind[static_cast<std::size_t>(column.kind)];
      columns.push_back({column.name, cells});
      restrictions.push_back({column.name, cells, cells == Type::DateTime ? Test::Argument : Test::Equals});
      if (cells != Type::DateTime) continue;
      restrictions.push_back({operators.emplace_back(format("{}Op", column.name)), Type::Int, Test::Argument});
    }
    // Clients expect a GUID of every rowset, so the others get one of ours.
    const int known = number_of(kGuids, type.name, 0);
    guid = known != 0 ? format("A07CCD{:02X}-8148-11D0-87BB-00C04FC33942", known)
                      : format("7B0E3C52-9A41-4F6D-8C27-5D1E64B8AA{:02X}", static_cast<int>(type.type));
    schema = {type.rowset, guid, description, columns, restrictions, list_rows};
  }

  std::string description;
  std::string guid;
  std::deque<std::string> operators;
  std::vector<Field> columns;
  std::vector<Restriction> restrictions;
  Schema schema;
};

}  // namespace

std::vector<const Schema*> tabular_schemas() {
  static const auto generated = [] {
    std::deque<Generated> all;
    for (const tmsl::TypeInfo& type : tmsl::types()) {
      if (!type.rowset.empty()) all.emplace_back(type);
    }
    return all;
  }();
  std::vector<const Schema*> all;
  for (const Generated& one : generated) all.push_back(&one.schema);
  return all;
}

}  // namespace ck::engine::rowsets
