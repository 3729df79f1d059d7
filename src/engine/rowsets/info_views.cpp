#include "engine/rowsets/info_views.h"

#include <algorithm>
#include <map>
#include <span>

#include "base/error.h"
#include "base/text.h"
#include "model/tabular/choices.h"

namespace ck::engine::rowsets {
namespace {

using tmsl::Choice;
using tmsl::Type;
using Reader = std::function<Rowset(std::string_view)>;
namespace choices = tmsl::choices;

class Objects;

/// A row of a TMSCHEMA rowset. One that is absent has only nulls.
struct Item {
  Objects* objects = nullptr;
  const Rowset* rowset = nullptr;
  const Rowset::Row* row = nullptr;

  Value operator[](std::string_view column) const { return row == nullptr ? Value() : (*row)[rowset->column(column)]; }
  /// The first object of that type whose `key` equals this one's `column`.
  Item find(Type type, std::string_view column, std::string_view key = "ID") const;
};

/// Reads each rowset once.
class Objects {
 public:
  explicit Objects(const Reader& read) : read_(read) {}

  const Rowset& all(Type type) {
    const auto [entry, is_new] = rowsets_.try_emplace(type);
    if (is_new) entry->second = read_(tmsl::info(type).rowset);
    return entry->second;
  }

  Item find(Type type, std::string_view key, const Value& id) {
    if (id.is_null()) return {this};
    const Rowset& rowset = all(type);
    const auto [entry, is_new] = indexes_.try_emplace({type, key});
    for (std::size_t row = 0; is_new && row < rowset.rows.size(); ++row)
      entry->second.try_emplace(rowset.at(row, key).integer(), &rowset.rows[row]);
    const auto found = entry->second.find(id.integer());
    return {this, &rowset, found == entry->second.end() ? nullptr : found->second};
  }

 private:
  const Reader& read_;
  std::map<Type, Rowset> rowsets_;
  std::map<std::pair<Type, std::string_view>, std::map<std::int64_t, const Rowset::Row*>> indexes_;
};

Item Item::find(Type type, std::string_view column, std::string_view key) const {
  return objects->find(type, key, (*this)[column]);
}

// clang-format off
constexpr Choice kDataTypes[] = {
    {"Text", 2}, {"Integer", 6}, {"Number", 8}, {"Date", 9}, {"Currency", 10}, {"True/False", 11}, {"Binary", 17},
    {"Unknown", 19}, {"Variant", 20}};
constexpr Choice kStates[] = {
    {"Ready", 1}, {"NoData", 3}, {"CalculationNeeded", 4}, {"SemanticError", 5}, {"EvaluationError", 6},
    {"DependencyError", 7}, {"Incomplete", 8}, {"SyntaxError", 9}};
constexpr Choice kSecurityFlows[] = {{"Single", 1}, {"Both", 2}, {"None", 3}};
// clang-format on

Value word(const Value& number, std::span<const Choice> words) {
  const auto found = std::ranges::find(words, number.is_null() ? -1 : number.integer(), &Choice::number);
  if (found == words.end()) return {};
  return ascii_upper(found->name.substr(0, 1)) + std::string(found->name.substr(1));
}

Value either(const Value& one, const Value& other) { return one.is_null() ? other : one; }
Value nothing(const Item& /*item*/) { return {}; }
Value model_name(const Item& item) { return item.find(Type::Model, "ModelID")["Name"]; }
Value table_name(const Item& item) { return item.find(Type::Table, "TableID")["Name"]; }
Value column_name(const Item& column) { return either(column["ExplicitName"], column["InferredName"]); }

std::string full_name(const Item& column) {
  return quote(to_text(table_name(column)), '\'', '\'') + quote(to_text(column_name(column)), '[', ']');
}

Value storage_mode(const Item& table) {
  const Value own = word(table.find(Type::Partition, "ID", "TableID")["Mode"], choices::kMode);
  return own == "Default" ? word(table.find(Type::Model, "ModelID")["DefaultMode"], choices::kMode) : own;
}

Value table_expression(const Item& table) {
  const Item partition = table.find(Type::Partition, "ID", "TableID");
  return word(partition["Type"], choices::kSourceType) == "Calculated" ? partition["QueryDefinition"] : Value();
}

Value column_category(const Item& column) {
  const Value type = word(column["Type"], choices::kColumnType);
  return type == "RowNumber" ? type : either(column["DataCategory"], "Regular");
}

Value alternate_of(const Item& column) {
  const Item definition = column.find(Type::AlternateOf, "AlternateOfID");
  const Item base = definition.find(Type::Column, "BaseColumnID");
  return base.row != nullptr ? full_name(base) : definition.find(Type::Table, "BaseTableID")["Name"];
}

/// `'Sales'[Key] *[<-]1 'Product'[Key]`
Value diagram(const Item& relationship) {
  const auto end = [&](std::string_view column) {
    return word(relationship[column], choices::kCardinality) == "Many" ? '*' : '1';
  };
  const bool is_both = word(relationship["CrossFilteringBehavior"], choices::kCrossFiltering) == "BothDirections";
  return ck::format("{} {}[{}]{} {}", full_name(relationship.find(Type::Column, "FromColumnID")),
                    end("FromCardinality"), is_both ? "<->" : "<-", end("ToCardinality"),
                    full_name(relationship.find(Type::Column, "ToColumnID")));
}

struct Shown {
  std::string_view name;
  DataType type = DataType::Text;
  Value (*derive)(const Item&) = nullptr;  ///< Without it, the value is that of the rowset's column of the same name.
  std::span<const Choice> words;           ///< For that column's numbers.
};

using enum DataType;
constexpr Shown derived(std::string_view name, Value (*derive)(const Item&)) { return {name, Text, derive}; }
constexpr Shown worded(std::string_view name, std::span<const Choice> words) { return {name, Text, nullptr, words}; }

constexpr Shown kTables[] = {
    {"ID", Integer},
    {"Name"},
    derived("Model", model_name),
    derived("DataCategory", [](const Item& item) { return either(item["DataCategory"], "Regular"); }),
    {"Description"},
    {"IsHidden", Boolean},
    derived("StorageMode", storage_mode),
    derived("TableStorage", nothing),
    derived("Expression", table_expression),
    {"ShowAsVariationOnly", Boolean, [](const Item& item) { return item["ShowAsVariationsOnly"]; }},
    {"IsPrivate", Boolean},
    {"CalculationGroupPrecedence", Integer,
     [](const Item& item) { return item.find(Type::CalculationGroup, "CalculationGroupID")["Precedence"]; }},
    {"LineageTag"},
};

constexpr Shown kColumns[] = {
    {"ID", Integer},
    derived("Name", column_name),
    derived("Table", table_name),
    derived("DataType",
            [](const Item& item) {
              return either(word(item["ExplicitDataType"], kDataTypes), word(item["InferredDataType"], kDataTypes));
            }),
    derived("DataCategory", column_category),
    {"Description"},
    {"IsHidden", Boolean},
    {"IsUnique", Boolean},
    {"IsKey", Boolean},
    {"IsNullable", Boolean},
    worded("Alignment", choices::kAlignment),
    worded("SummarizeBy", choices::kSummarizeBy),
    derived("ColumnStorage", nothing),
    worded("Type", choices::kColumnType),
    {"SourceColumn"},
    {"Expression"},
    {"FormatString"},
    {"IsAvailableInMDX", Boolean},
    derived("SortByColumn", [](const Item& item) { return column_name(item.find(Type::Column, "SortByColumnID")); }),
    derived(
        "GroupingBehavior",
        [](const Item& item) { return Value(item["KeepUniqueRows"] == true ? "GroupOnEntityKey" : "GroupOnValue"); }),
    {"SourceProviderType"},
    {"DisplayFolder"},
    derived("AlternateOf", alternate_of),
    {"LineageTag"},
};

constexpr Shown kMeasures[] = {
    {"ID", Integer},
    {"Name"},
    derived("Table", table_name),
    {"Description"},
    worded("DataType", kDataTypes),
    {"Expression"},
    {"FormatString"},
    {"IsHidden", Boolean},
    derived("State",
            [](const Item& item) { return item["State"] == 1 ? Value("Valid") : word(item["State"], kStates); }),
    {"KPIID", Integer},
    {"IsSimpleMeasure", Boolean},
    {"DisplayFolder"},
    derived(
        "DetailRowsDefinition",
        [](const Item& item) { return item.find(Type::DetailRowsDefinition, "DetailRowsDefinitionID")["Expression"]; }),
    {"DataCategory"},
    derived("FormatStringDefinition",
            [](const Item& item) {
              return item.find(Type::FormatStringDefinition, "FormatStringDefinitionID")["Expression"];
            }),
    {"LineageTag"},
};

constexpr Shown kRelationships[] = {
    {"ID", Integer},
    {"Name"},
    derived("Relationship", diagram),
    derived("Model", model_name),
    {"IsActive", Boolean},
    worded("CrossFilteringBehavior", choices::kCrossFiltering),
    {"RelyOnReferentialIntegrity", Boolean},
    derived("FromTable", [](const Item& item) { return item.find(Type::Table, "FromTableID")["Name"]; }),
    derived("FromColumn", [](const Item& item) { return column_name(item.find(Type::Column, "FromColumnID")); }),
    worded("FromCardinality", choices::kCardinality),
    derived("ToTable", [](const Item& item) { return item.find(Type::Table, "ToTableID")["Name"]; }),
    derived("ToColumn", [](const Item& item) { return column_name(item.find(Type::Column, "ToColumnID")); }),
    worded("ToCardinality", choices::kCardinality),
    worded("State", kStates),
    worded("SecurityFilteringBehavior", kSecurityFlows),
};

struct View {
  std::string_view name;
  Type type;
  std::span<const Shown> columns;
};

const View& find_view(std::string_view name) {
  static constexpr View kViews[] = {{"INFO.VIEW.TABLES", Type::Table, kTables},
                                    {"INFO.VIEW.COLUMNS", Type::Column, kColumns},
                                    {"INFO.VIEW.MEASURES", Type::Measure, kMeasures},
                                    {"INFO.VIEW.RELATIONSHIPS", Type::Relationship, kRelationships}};
  const View* found = std::ranges::find(kViews, name, &View::name);
  check(found != std::end(kViews), "each INFO.VIEW function has a view");
  return *found;
}

}  // namespace

std::vector<dax::Answer::Column> view_columns(std::string_view view) {
  std::vector<dax::Answer::Column> columns;
  for (const Shown& column : find_view(view).columns) columns.emplace_back(std::string(column.name), column.type);
  return columns;
}

std::vector<Rowset::Row> view_rows(std::string_view view, const Reader& read) {
  const View& found = find_view(view);
  Objects objects(read);
  const Rowset& rowset = objects.all(found.type);
  std::vector<Rowset::Row> rows;
  for (const Rowset::Row& source : rowset.rows) {
    const Item item{&objects, &rowset, &source};
    Rowset::Row& row = rows.emplace_back();
    for (const Shown& column : found.columns) {
      const Value value = column.derive != nullptr ? column.derive(item) : item[column.name];
      row.push_back(column.words.empty() ? value : word(value, column.words));
    }
  }
  return rows;
}

}  // namespace ck::engine::rowsets
