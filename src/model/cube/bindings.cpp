#include "model/cube/bindings.h"

#include <algorithm>
#include <array>
#include <unordered_set>
#include <utility>

#include "base/text.h"
#include "model/cube/data_source.h"

namespace ck::assl {
namespace {

struct TypeName {
  std::string_view name;
  DataType type;
};

using enum DataType;
constexpr std::array kAsslTypes = std::to_array<TypeName>({
    {"WChar", Text},
    {"Integer", Integer},
    {"BigInt", Integer},
    {"SmallInt", Integer},
    {"TinyInt", Integer},
    {"UnsignedBigInt", Integer},
    {"UnsignedInt", Integer},
    {"UnsignedSmallInt", Integer},
    {"UnsignedTinyInt", Integer},
    {"Double", Double},
    {"Single", Double},
    {"Currency", Decimal},
    {"Date", DateTime},
    {"Boolean", Boolean},
    {"Bool", Boolean},
    {"Binary", Null},
});

/// The other types of XML Schema are read as text.
constexpr std::array kSchemaTypes = std::to_array<TypeName>({
    {"int", Integer},
    {"long", Integer},
    {"short", Integer},
    {"byte", Integer},
    {"integer", Integer},
    {"unsignedInt", Integer},
    {"unsignedLong", Integer},
    {"unsignedShort", Integer},
    {"unsignedByte", Integer},
    {"double", Double},
    {"float", Double},
    {"decimal", Decimal},
    {"dateTime", DateTime},
    {"date", DateTime},
    {"boolean", Boolean},
    {"base64Binary", Null},
    {"hexBinary", Null},
});

std::string_view attribute(const xml::Element& element, std::string_view name, std::string_view otherwise = "") {
  const std::string* value = element.attribute(name);
  return value == nullptr || trim(*value).empty() ? otherwise : *value;
}

const xml::Element* descend(const xml::Element* element, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) element = element == nullptr ? nullptr : element->child(name);
  return element;
}

/// What follows the last prefix or step: `int` of `xs:int`, `Sales` of `.//mstns:Sales`.
std::string_view last_name(std::string_view text) { return text.substr(text.find_last_of(":/@") + 1); }

/// Bindings spell a name with or without `_x0020_` escapes, and in any case.
std::string lookup_key(std::string_view name) { return ascii_lower(xml::decode_name(name)); }

source::DeclaredColumn read_column(const xml::Element& element) {
  source::DeclaredColumn column{.name = xml::decode_name(attribute(element, "name")),
                                .expression = std::string(attribute(element, "ComputedColumnExpression"))};
  const xml::Element* restriction = descend(&element, {"simpleType", "restriction"});
  const std::string_view type = restriction != nullptr ? attribute(*restriction, "base") : attribute(element, "type");
  const auto* known = std::ranges::find(kSchemaTypes, last_name(type), &TypeName::name);
  if (known != kSchemaTypes.end()) column.type = known->type;
  const std::string_view stored = attribute(element, "DbColumnName", column.name);
  if (column.expression.empty() && stored != column.name) column.stored_name = stored;
  return column;
}

void add_relation(const Object& view, star::Relation relation, star::Schema& schema) {
  if (relation.child_columns.empty() || relation.child_columns.size() != relation.parent_columns.size()) {
    view.reject("the relationship from table '{}' to '{}' has {} columns on one side and {} on the other.",
                schema.tables[relation.child].id, schema.tables[relation.parent].id, relation.child_columns.size(),
                relation.parent_columns.size());
  }
  schema.relations.push_back(std::move(relation));
}

}  // namespace

std::optional<DataType> read_data_type(const Object& object) {
  const std::string_view name = object.text("DataType", "Inherited");
  if (name == "Inherited") return std::nullopt;
  for (const TypeName& known : kAsslTypes) {
    if (equals_ignoring_case(known.name, name)) return known.type;
  }
  object.reject("'{}' is not a DataType. Use WChar, Integer, BigInt, Double, Currency, Date, Boolean or the like.",
                name);
}

std::string_view binding_type(const Object& object) {
  const xml::Element* source = object.element().child("Source");
  if (source == nullptr) return "";
  if (source->type().empty() && source->child("ColumnID") != nullptr) return "ColumnBinding";
  return source->type();
}

Bindings::Bindings(const Object& database, star::Schema& schema) : schema_(schema) {
  const std::vector<Object> sources = database.items("DataSources", "data source");
  sources_ = Index(sources);
  for (const Object& source : sources) schema_.sources.push_back(read_data_source(source, database));
  const std::vector<Object> views = database.items("DataSourceViews", "data source view");
  views_ = Index(views);
  for (const Object& view : views) {
    // The views of mining dimensions read from the database itself, which they call ".".
    homes_.push_back(view.text("DataSourceID") == "." ? own_database() : source(view));
    tables_.emplace_back();
    read_view(view, tables_.size() - 1);
  }
}

void Bindings::override_view(const Object& view) {
  const std::optional<View> position = views_.find(view.id());
  if (!position) fail(ErrorKind::NotFound, "There is no data source view with the ID '{}' to override.", view.id());
  if (view.has("DataSourceID")) {
    const star::SourceId old_home = std::exchange(homes_[*position], source(view));
    for (const auto& [name, table] : tables_[*position]) {
      if (schema_.tables[table].source == old_home) schema_.tables[table].source = homes_[*position];
    }
  }
  read_view(view, *position);
}

void Bindings::reject_unused_tables(std::size_t stored) const {
  for (std::size_t table = stored; table < schema_.tables.size(); ++table) {
    if (bound_[table]) continue;
    std::vector<std::string> meant;
    for (std::size_t other = 0; other < stored; ++other) {
      const star::Table& candidate = schema_.tables[other];
      if (equals_ignoring_case(candidate.definition.name, schema_.tables[table].definition.name)) {
        meant.push_back(
            ck::format(" The one that reads '{}' has the ID '{}'.", candidate.definition.name, candidate.id));
      }
    }
    fail(ErrorKind::NotFound, "The stored data source view has no table with the ID '{}' to override.{}",
         schema_.tables[table].id, meant.empty() ? "" : meant.front());
  }
}

void Bindings::read_view(const Object& view, View position) {
  const xml::Element* schema = descend(&view.element(), {"Schema", "schema"});
  const xml::Element* data_set = descend(schema, {"element"});
  if (data_set == nullptr) return;
  const xml::Element* tables = descend(data_set, {"complexType", "choice"});
  if (tables == nullptr) tables = descend(data_set, {"complexType", "sequence"});
  if (tables == nullptr) return;
  std::unordered_set<std::size_t> seen;
  for (const xml::Element& table : tables->children) {
    if (table.name != "element") continue;
    const std::string name = xml::decode_name(attribute(table, "name"));
    const auto [entry, is_new] = tables_[position].emplace(ascii_lower(name), schema_.tables.size());
    if (!seen.insert(entry->second).second) view.reject("two tables have the ID '{}'.", name);
    if (is_new) add_table({.id = name, .source = homes_[position], .definition = {.name = name}});
    read_table(view, table, star::TableId(entry->second));
  }
  add_constraints(view, position, *data_set);
  add_relationships(view, position, *schema);
}

star::TableId Bindings::add_table(star::Table table) {
  schema_.tables.push_back(std::move(table));
  columns_.emplace_back();
  bound_.push_back(false);
  return star::TableId(schema_.tables.size() - 1);
}

void Bindings::read_table(const Object& view, const xml::Element& element, star::TableId id) {
  star::Table& table = schema_.tables[id];
  if (const std::string_view other = attribute(element, "DataSourceID"); !other.empty()) {
    const auto position = sources_.find(other);
    if (!position) view.reject("table '{}' is in the data source '{}', which does not exist.", table.id, other);
    table.source = star::SourceId(*position);
  }
  source::Table& definition = table.definition;
  const std::string_view query = attribute(element, "QueryDefinition");
  if (!query.empty() || !attribute(element, "DbTableName").empty() || !attribute(element, "DbSchemaName").empty()) {
    definition.query = query;
    definition.name = std::string(attribute(element, "DbTableName", definition.name));
    definition.schema = query.empty() ? attribute(element, "DbSchemaName") : "";
  }

  const xml::Element* columns = descend(&element, {"complexType", "sequence"});
  if (columns == nullptr) return;
  std::unordered_set<std::size_t> seen;
  for (const xml::Element& child : columns->children) {
    if (child.name != "element") continue;
    source::DeclaredColumn column = read_column(child);
    const auto [entry, is_new] = columns_[id].emplace(ascii_lower(column.name), definition.columns.size());
    if (!seen.insert(entry->second).second)
      view.reject("table '{}' has two columns named '{}'.", table.id, column.name);
    if (is_new) {
      definition.columns.push_back(std::move(column));
    } else {
      definition.columns[entry->second].expression = std::move(column.expression);
      definition.columns[entry->second].stored_name = std::move(column.stored_name);
    }
  }
}

void Bindings::add_constraints(const Object& view, View position, const xml::Element& data_set) {
  struct Key {
    star::TableId table;
    std::vector<std::string> columns;
  };
  const auto read_key = [&](const xml::Element& constraint) {
    const xml::Element* selector = constraint.child("selector");
    if (selector == nullptr) view.reject("the constraint '{}' has no selector.", attribute(constraint, "name"));
    Key key{find_table(position, last_name(attribute(*selector, "xpath")), view)};
    for (const xml::Element& field : constraint.children) {
      if (field.name != "field") continue;
      key.columns.push_back(find_column(key.table, last_name(attribute(field, "xpath")), view).name);
    }
    return key;
  };

  std::unordered_map<std::string_view, Key> keys;
  for (const xml::Element& constraint : data_set.children) {
    if (constraint.name != "unique" && constraint.name != "key") continue;
    const Key& key = keys[attribute(constraint, "name")] = read_key(constraint);
    if (parse_flag(attribute(constraint, "PrimaryKey")) == true) schema_.tables[key.table].primary_key = key.columns;
  }
  for (const xml::Element& constraint : data_set.children) {
    if (constraint.name != "keyref") continue;
    const auto parent = keys.find(last_name(attribute(constraint, "refer")));
    if (parent == keys.end()) {
      view.reject("the relationship '{}' refers to the key '{}', which does not exist.", attribute(constraint, "name"),
                  attribute(constraint, "refer"));
    }
    Key child = read_key(constraint);
    add_relation(view, {child.table, std::move(child.columns), parent->second.table, parent->second.columns}, schema_);
  }
}

void Bindings::add_relationships(const Object& view, View position, const xml::Element& element) {
  if (element.name != "Relationship") {
    for (const xml::Element& child : element.children) add_relationships(view, position, child);
    return;
  }
  const auto read_side = [&](std::string_view side, star::TableId& table, std::vector<std::string>& columns) {
    table = find_table(position, attribute(element, side), view);
    for (const std::string_view column : split(attribute(element, ck::format("{}key", side)), ' ')) {
      columns.push_back(find_column(table, column, view).name);
    }
  };
  star::Relation relation;
  read_side("child", relation.child, relation.child_columns);
  read_side("parent", relation.parent, relation.parent_columns);
  add_relation(view, std::move(relation), schema_);
}

star::SourceId Bindings::own_database() {
  if (!own_database_) {
    own_database_ = star::SourceId(schema_.sources.size());
    schema_.sources.push_back({".", "."});
  }
  return *own_database_;
}

star::TableId Bindings::no_table() {
  if (!no_table_) no_table_ = add_table({.source = own_database()});
  return *no_table_;
}

star::SourceId Bindings::source(const Object& binding) const {
  return star::SourceId(sources_.resolve(binding, "DataSourceID", "data source"));
}

Bindings::View Bindings::view(const Object& binding) const {
  return views_.resolve(binding, "DataSourceViewID", "data source view");
}

Bindings::View Bindings::view_of(const Object& object) const {
  if (object.has("Source")) return view(*object.part("Source"));
  if (tables_.size() != 1) object.reject("it needs a Source with a DataSourceViewID.");
  return 0;
}

star::TableId Bindings::find_table(View view, std::string_view id, const Object& referrer) const {
  const auto table = tables_[view].find(lookup_key(id));
  if (table == tables_[view].end()) referrer.reject("the data source view has no table with the ID '{}'.", id);
  return star::TableId(table->second);
}

const source::DeclaredColumn& Bindings::find_column(star::TableId table, std::string_view id,
                                                    const Object& referrer) const {
  const auto column = columns_[table].find(lookup_key(id));
  if (column == columns_[table].end()) {
    referrer.reject("table '{}' of the data source view has no column '{}'.", schema_.tables[table].id, id);
  }
  return schema_.tables[table].definition.columns[column->second];
}

star::TableId Bindings::table(View view, const Object& binding) {
  const star::TableId id = find_table(view, binding.required("TableID"), binding);
  bound_[id] = true;
  return id;
}

star::Overrides::Rows Bindings::rows(const Object& partition, const Object& cube, star::TableId fact_table,
                                     const std::string& name) {
  const std::string_view type = binding_type(partition);
  if (type != "DsvTableBinding" && type != "TableBinding" && type != "QueryBinding") {
    partition.reject("it needs a Source whose xsi:type is DsvTableBinding, TableBinding or QueryBinding.");
  }
  const Object binding = *partition.part("Source");
  if (type == "DsvTableBinding") {
    const star::TableId id = table(binding.has("DataSourceViewID") ? view(binding) : view_of(cube), binding);
    const source::Table& found = schema_.tables[id].definition;
    return {schema_.tables[id].source, id == fact_table ? source::Table{found.schema, found.name, found.query} : found};
  }
  const star::SourceId from = binding.has("DataSourceID") ? source(binding) : schema_.tables[fact_table].source;
  if (type == "QueryBinding") return {from, {"", name, std::string(binding.required("QueryDefinition"))}};
  return {from, {std::string(binding.text("DbSchemaName")), std::string(binding.required("DbTableName"))}};
}

star::Item Bindings::column(View view, const Object& item, const Collation& inherited) {
  if (binding_type(item) != "ColumnBinding")
    item.reject("{} needs a ColumnBinding as its Source.", item.element().name);
  const Object binding = *item.part("Source");
  const star::TableId id = table(view, binding);
  const source::DeclaredColumn& declared = find_column(id, binding.required("ColumnID"), binding);
  // `Automatic` is `ZeroOrBlank`. The other choices are in the order of their enumerations.
  const std::size_t nulls =
      item.choice("NullProcessing", {"Automatic", "ZeroOrBlank", "Preserve", "Error", "UnknownMember"});
  return {.table = id,
          .column = declared.name,
          .type = read_data_type(item).value_or(declared.type),
          .nulls = static_cast<star::NullProcessing>(std::max<std::size_t>(nulls, 1) - 1),
          .trimming = static_cast<star::Trimming>(item.choice("Trimming", {"Right", "Left", "LeftRight", "None"})),
          .invalid_xml =
              static_cast<star::InvalidXml>(item.choice("InvalidXmlCharacters", {"Preserve", "Remove", "Replace"})),
          .collation = item.collation(inherited)};
}

}  // namespace ck::assl
