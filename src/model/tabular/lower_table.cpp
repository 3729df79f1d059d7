#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>

#include "base/text.h"
#include "model/tabular/lowering.h"
#include "model/tabular/spelling.h"

namespace ck::tmsl {
namespace {

using tabular::ColumnId;
using ColumnKind = tabular::Column::Kind;
using PartitionKind = tabular::Partition::Kind;
using Mode = tabular::Partition::Mode;

std::string expression_of(const Object* object) {
  return object == nullptr ? "" : std::string(object->text("expression"));
}

class TableLowering {
 public:
  TableLowering(const Place& place, const Object& definition, tabular::Model& model, assl::Gaps& gaps)
      : place_(place),
        object_(place.object),
        definition_(definition),
        model_(model),
        gaps_(gaps),
        id_(model.tables.size()),
        table_(model.tables.emplace_back()) {}

  void run() {
    table_.id = object_.id();
    table_.name = object_.name();
    table_.is_date_table = equals_ignoring_case(object_.text("dataCategory"), "Time");
    table_.is_hidden = object_.flag("isHidden");
    table_.assl_id = object_.text("asslId");
    table_.is_live =
        std::ranges::any_of(object_.children("partitions"), [&](const Object& one) { return is_direct(one); });
    table_.partitions.reserve(object_.children("partitions").size());
    for (const Object& partition : object_.children("partitions")) add_partition({partition, &place_});
    for (const Object& column : object_.children("columns")) add_column({column, &place_});
    check(has_row_number_, "a table has its row number");
    link_sort_columns();
    for (const Object& hierarchy : object_.children("hierarchies")) add_hierarchy({hierarchy, &place_});
    for (const Object& measure : object_.children("measures")) add_measure({measure, &place_});
    if (const Object* group = object_.child("calculationGroup")) add_calculation_group(*group);
  }

 private:
  void add_partition(const Place& place) {
    const Object& object = place.object;
    tabular::Partition& partition = table_.partitions.emplace_back(object.id(), std::string(object.name()));
    partition.assl_id = object.text("asslId");
    lower_partition_source(place, object.child("source"), model_, partition, gaps_);
    if ((partition.kind == PartitionKind::CalculationGroup) != (object_.child("calculationGroup") != nullptr)) {
      place.reject("a source is of type calculationGroup exactly when its table has a calculationGroup.");
    }
    if (partition.kind == PartitionKind::Query || partition.kind == PartitionKind::M) {
      return lower_mode(place, partition);
    }
    if (object_.children("partitions").size() > 1) {
      place.reject("a calculated table or a calculation group has only one partition.");
    }
    if (partition.kind == PartitionKind::Calculated) table_.formula = {.expression = partition.text};
  }

  std::string_view mode_of(const Object& partition) const {
    return partition.text("mode") == "default" ? definition_.text("defaultMode") : partition.text("mode");
  }

  bool is_direct(const Object& partition) const {
    const Object* source = partition.child("source");
    const bool is_calculated = source != nullptr && source->text("type").starts_with("calculat");
    return mode_of(partition) == "directQuery" && partition.text("dataView") != "sample" && !is_calculated;
  }

  /// The feature, if any, by which a partition's rows do not come from a query.
  std::string_view foreign_kind(const Object& partition) const {
    constexpr std::pair<std::string_view, std::string_view> kFeatures[] = {{"push", "Push partitions"},
                                                                           {"directLake", "Direct Lake partitions"},
                                                                           {"entity", "Entity partitions"},
                                                                           {"inferred", "Inferred partitions"}};
    const std::string_view mode = mode_of(partition);
    const Object* source = partition.child("source");
    for (const auto& [name, feature] : kFeatures) {
      if (name == mode || (source != nullptr && name == source->text("type"))) return feature;
    }
    return "";
  }

  void lower_mode(const Place& place, tabular::Partition& partition) {
    if (const std::string_view feature = foreign_kind(place.object); !feature.empty()) {
      partition.unsupported.clear();
      gaps_.refuse_processing(feature, place, partition.unsupported);
      if (table_.unsupported.empty()) gaps_.refuse_queries(feature, place_, table_.unsupported);
    } else if (is_direct(place.object)) {
      partition.mode = Mode::DirectQuery;
    } else if (place.object.text("dataView") != "sample") {
      partition.mode = mode_of(place.object) == "dual" ? Mode::Dual : Mode::Import;
    } else if (table_.is_live) {
      partition.mode = Mode::Sample;
    } else {
      // Its rows repeat some of those of the other partitions.
      gaps_.refuse_processing("Sample partitions", place, partition.unsupported);
    }
  }

  void add_column(const Place& place) {
    const Object& object = place.object;
    const std::string_view type = object.text("type");
    if (object.identity().is_implied && type != "rowNumber") return;
    const ColumnId id(model_.columns.size());
    tabular::Column& column = model_.columns.emplace_back(object.id(), std::string(object.name()), id_);
    column.type = data_type(object.text("dataType"));
    column.is_hidden = object.flag("isHidden");
    if (type == "rowNumber") {
      if (std::exchange(has_row_number_, true)) place.reject("the table has another column of type rowNumber.");
      column.kind = ColumnKind::RowNumber;
      column.type = DataType::Integer;
      column.is_hidden = true;
      table_.row_number = id;
      return;
    }
    column.is_key = object.flag("isKey");
    column.is_unique = object.flag("isUnique");
    column.is_nullable = object.flag("isNullable");
    column.prefers_codes = object.text("encodingHint") == "hash";
    column.format_string = object.text("formatString");
    if (column.is_key && std::exchange(has_key_, true)) place.reject("the table has another column with isKey.");
    lower_values(place, column);
    table_.columns.push_back(id);
    columns_.emplace(fold_name(column.name), id);
  }

  /// Where a column's values come from, and their type.
  void lower_values(const Place& place, tabular::Column& column) {
    const Object& object = place.object;
    const std::string_view type = object.text("type");
    const bool is_binary = object.text("dataType") == "binary";
    if (type != "calculated" && object.has("expression")) {
      place.reject("it has an expression, so its type must be calculated.");
    }
    if (type == "calculatedTableColumn" && !table_.formula) {
      place.reject("its type is calculatedTableColumn, but the table has no calculated partition.");
    }
    if (type == "calculated") {
      column.kind = ColumnKind::Calculated;
      column.formula.expression = object.text("expression");
    } else {
      column.source_column = object.text("sourceColumn");
      if (column.source_column.empty())
        column.source_column = table_.formula ? quote(column.name, '[', ']') : column.name;
    }
    if (type == "calculated" || table_.formula) {
      column.is_type_inferred = column.type == DataType::Null || object.flag("isDataTypeInferred");
    } else if (is_binary) {
      gaps_.note("Binary columns", place);
    } else if (column.type == DataType::Null) {
      place.reject("it needs a dataType: string, int64, double, decimal, dateTime, boolean or binary.");
    }
  }

  ColumnId column_named(const Place& place, std::string_view property) const {
    if (!place.object.has(property)) place.reject("it lacks '{}'.", property);
    const auto found = columns_.find(fold_name(place.object.text(property)));
    if (found != columns_.end()) return found->second;
    place.reject("'{}' is '{}', which the table does not list among its columns.", property,
                 place.object.text(property));
  }

  void link_sort_columns() {
    for (const Object& object : object_.children("columns")) {
      if (!object.has("sortByColumn")) continue;
      const Place place{object, &place_};
      const ColumnId id = column_named(place, "name");
      model_.columns[id].sort_by = column_named(place, "sortByColumn");
      // There was no cycle before this link, so any that there is now leads back here.
      std::optional<ColumnId> next = model_.columns[id].sort_by;
      while (next && *next != id) next = model_.columns[*next].sort_by;
      if (!next) continue;
      std::string chain = model_.full_name(id);
      do {
        next = model_.columns[*next].sort_by;
        chain += " by " + model_.full_name(*next);
      } while (*next != id);
      place.reject("columns are sorted by each other: {}.", chain);
    }
  }

  void reject_column_name(const Place& place) const {
    if (columns_.contains(fold_name(place.object.name()))) place.reject("a column of the table has the same name.");
  }

  void add_hierarchy(const Place& place) {
    reject_column_name(place);
    std::map<std::int64_t, ColumnId> levels;
    for (const Object& level : place.object.children("levels")) {
      const Place inner{level, &place};
      const std::int64_t ordinal = level.has("ordinal") ? level.integer("ordinal") : std::ssize(levels);
      if (!levels.emplace(ordinal, column_named(inner, "column")).second) {
        inner.reject("another level has the ordinal {}.", ordinal);
      }
    }
    if (levels.empty()) place.reject("it has no levels.");
    tabular::Hierarchy& hierarchy =
        table_.hierarchies.emplace_back(place.object.id(), std::string(place.object.name()));
    for (const auto& [ordinal, column] : levels) hierarchy.levels.push_back(column);
  }

  void add_measure(const Place& place) {
    const Object& object = place.object;
    reject_column_name(place);
    const Object* rows = object.child("detailRowsDefinition");
    if (rows == nullptr) rows = object_.child("defaultDetailRowsDefinition");
    model_.measures.push_back(
        {object.id(), std::string(object.name()), id_, expression_of(&object), std::string(object.text("formatString")),
         expression_of(object.child("formatStringDefinition")), object.flag("isHidden"), expression_of(rows)});
  }

  void add_calculation_group(const Object& object) {
    tabular::CalculationGroup group{.precedence = static_cast<int>(object.integer("precedence"))};
    std::optional<ColumnId> names;
    for (const ColumnId id : table_.columns) {
      const tabular::Column& column = model_.columns[id];
      if (column.kind != ColumnKind::Data) continue;
      const bool is_ordinal = column.type == DataType::Integer;
      std::optional<ColumnId>& role = is_ordinal ? group.ordinal_column : names;
      if (role || (!is_ordinal && column.type != DataType::Text)) {
        place_.reject(
            "a calculation group has one string column for its items and at most one int64 column for their "
            "ordinals, so '{}' does not fit.",
            column.name);
      }
      role = id;
    }
    if (!names) place_.reject("a calculation group needs a string column for the names of its items.");
    group.name_column = *names;
    for (const Object& item : object.children("calculationItems")) {
      group.items.push_back({item.id(), std::string(item.name()), static_cast<int>(item.integer("ordinal")),
                             expression_of(&item), expression_of(item.child("formatStringDefinition"))});
    }
    group.no_selection_expression = expression_of(object.child("noSelectionExpression"));
    group.multiple_or_empty_selection_expression = expression_of(object.child("multipleOrEmptySelectionExpression"));
    table_.calculation_group = std::move(group);
  }

  const Place& place_;
  const Object& object_;
  const Object& definition_;
  tabular::Model& model_;
  assl::Gaps& gaps_;
  tabular::TableId id_;
  tabular::Table& table_;
  std::unordered_map<std::string, ColumnId> columns_;  ///< By folded name.
  bool has_row_number_ = false;
  bool has_key_ = false;
};

}  // namespace

void lower_table(const Place& table, const Object& definition, tabular::Model& model, assl::Gaps& gaps) {
  TableLowering(table, definition, model, gaps).run();
}

}  // namespace ck::tmsl
