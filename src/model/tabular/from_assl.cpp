#include "model/tabular/from_assl.h"

#include <xxhash.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/text.h"
#include "base/unicode.h"
#include "model/cube/bindings.h"
#include "model/cube/column_overrides.h"
#include "model/cube/lower.h"
#include "model/cube/path.h"
#include "model/tabular/assl_script.h"
#include "model/tabular/identity.h"
#include "model/tabular/lower.h"
#include "model/tabular/spelling.h"

namespace ck::tmsl {
namespace {

using Element = assl::Object;

/// Few enough bits for a client to hold it in a double.
std::uint64_t checksum_id(std::uint64_t parent, Type type, std::string_view id) {
  const std::string text = ck::format("{}/{}", info(type).name, fold_name(id));
  return (XXH3_64bits_withSeed(text.data(), text.size(), parent) >> 12) + 2;
}

Object make(Type type, const Element& element, std::uint64_t parent = 0) {
  Object object(type);
  object.set_identity({.id = checksum_id(parent, type, element.id())});
  object.set("name", std::string(element.name()));
  if (element.has("Description") && info(type).find("description") != nullptr) {
    object.set("description", std::string(element.text("Description")));
  }
  return object;
}

void copy_annotations(const Element& element, Object& object) {
  for (const Element& annotation : element.items("Annotations")) {
    if (annotation.name().empty() || object.find("annotations", annotation.name()) != nullptr) continue;
    object.add("annotations", make(Type::Annotation, annotation, object.id()))
        .set("value", std::string(annotation.text("Value")));
  }
}

std::optional<Element> cube_of(const Element& database) {
  const std::vector<Element> cubes = database.items("Cubes", "cube");
  if (cubes.size() > 1) cubes[1].reject("a tabular database has only one cube.");
  return cubes.empty() ? std::nullopt : std::optional(cubes.front());
}

/// The ID of the dimension whose rows a measure group holds.
std::string_view dimension_of(const xml::Element& group, const xml::Element& cube) {
  for (const xml::Element& use : group.items("Dimensions")) {
    if (use.type() != "DegenerateMeasureGroupDimension") continue;
    const xml::Element* role = assl::Siblings(cube.items("Dimensions")).find(use.child_text("CubeDimensionID"));
    if (role != nullptr) return role->child_text("DimensionID");
  }
  return assl::id_of(group);
}

class Conversion {
 public:
  /// `given` is what one command overrides.
  Conversion(const xml::Element& database, const assl::OutOfLine& given)
      : database_(database, "database"),
        bindings_(database_, schema_),
        dimensions_(database_.items("Dimensions", "dimension")),
        dimension_ids_(dimensions_),
        cube_(cube_of(database_)),
        fact_tables_(dimensions_.size()) {
    for (const xml::Element* view : given.views)
      bindings_.override_view(Element(*view, "the command's data source view"));
    for (const assl::OutOfLine::Binding& binding : given.bindings) {
      if (!equals_ignoring_case(binding.object.id(assl::Kind::Database), database_.id())) continue;
      const xml::Element& target = assl::find(database, binding.object);
      if (binding.object.kind() != assl::Kind::Partition) {
        fail(ErrorKind::Unsupported, "A Binding of {} is not implemented in a tabular model. Bind a partition.",
             assl::describe(binding.object));
      }
      bound_[&target] = binding.element;
    }
  }

  Object run() && {
    Object database = make(Type::Database, database_);
    database.set("id", std::string(database_.id()));
    database.set("asslId", std::string(database_.id()));
    database.set("compatibilityLevel", std::to_string(database_.integer("CompatibilityLevel", 1100, 0)));
    copy_annotations(database_, database);
    model_.set_identity({.id = 1});
    if (database_.has("Collation")) model_.set("collation", std::string(database_.text("Collation")));
    model_.set("culture", culture_of_locale(static_cast<int>(database_.integer("Language", 1033, 0))));
    if (!equals_ignoring_case(database_.text("DirectQueryMode", "InMemory"), "InMemory") &&
        !equals_ignoring_case(database_.text("DirectQueryMode"), "InMemoryWithDirectQuery")) {
      model_.set("defaultMode", "directQuery");
    }
    for (const Element& source : database_.items("DataSources", "data source")) add_source(source);
    for (const Element& dimension : dimensions_) add_table(dimension);
    if (cube_) read_cube(*cube_);
    for (const Element& dimension : dimensions_) {
      for (const Element& relationship : dimension.items("Relationships", "relationship"))
        add_relationship(relationship);
    }
    for (const Element& role : database_.items("Roles", "role")) model_.add("roles", make(Type::Role, role));
    database.add("model", std::move(model_));
    return database;
  }

 private:
  void add_source(const Element& element) {
    const star::DataSource& lowered = schema_.sources[model_.children("dataSources").size()];
    Object& source = model_.add("dataSources", make(Type::DataSource, element));
    source.set("asslId", lowered.id);
    source.set("connectionString", lowered.connection_string);
    source.set("provider", lowered.properties.managed_provider);
    source.set("maxConnections", std::to_string(lowered.properties.max_connections));
    source.set("timeout", std::to_string(lowered.properties.query_seconds));
    if (lowered.properties.snapshot_isolation) source.set("isolation", "snapshot");
    if (lowered.properties.account.empty()) return;
    source.set("impersonationMode", "impersonateAccount");
    source.set("account", lowered.properties.account);
    source.set("password", lowered.properties.password);
  }

  void add_table(const Element& dimension) {
    Object table = make(Type::Table, dimension);
    table.set("asslId", std::string(dimension.id()));
    if (dimension.text("Type") == "Time") table.set("dataCategory", "Time");
    copy_annotations(dimension, table);
    table.add("columns", row_number_column())
        .set_identity({.id = checksum_id(table.id(), Type::Table, ""), .is_implied = true});
    const std::vector<Element> attributes = dimension.items("Attributes", "attribute");
    const assl::Index ids(attributes);
    const auto name_at = [&](const Element& referrer, std::string_view property) {
      return std::string(attributes[ids.resolve(referrer, property, "attribute of the dimension")].name());
    };
    std::vector<std::string> unique;
    for (const Element& attribute : attributes) {
      if (attribute.text("Type") == "RowNumber") {
        for (const Element& link : attribute.items("AttributeRelationships")) {
          if (link.text("Cardinality") == "One") unique.push_back(name_at(link, "AttributeID"));
        }
        continue;
      }
      Object& column = table.add("columns", read_column(attribute, dimension, table.id()));
      if (attribute.has("OrderByAttributeID")) column.set("sortByColumn", name_at(attribute, "OrderByAttributeID"));
    }
    for (const std::string& name : unique) {
      if (Object* column = table.edit("columns", name)) column->set("isUnique", "true");
    }
    for (const Element& element : dimension.items("Hierarchies", "hierarchy")) {
      Object hierarchy = make(Type::Hierarchy, element, table.id());
      for (const Element& level : element.items("Levels", "level")) {
        hierarchy.add("levels", make(Type::Level, level, hierarchy.id()))
            .set("column", name_at(level, "SourceAttributeID"));
      }
      table.add("hierarchies", std::move(hierarchy));
    }
    model_.add("tables", std::move(table));
  }

  Object read_column(const Element& attribute, const Element& dimension, std::uint64_t table) {
    Object column = make(Type::Column, attribute, table);
    const std::vector<Element> keys = attribute.items("KeyColumns");
    if (keys.size() != 1) attribute.reject("a column of a tabular model has one KeyColumn.");
    const Element& key = keys.front();
    if (assl::binding_type(key) == "ExpressionBinding") {
      column.set("type", "calculated");
      column.set("expression", std::string(key.part("Source")->text("Expression")));
      if (key.text("DataType") != "Empty") {
        column.set("dataType", std::string(type_name(assl::read_data_type(key).value_or(DataType::Null))));
      }
    } else {
      read_source_column(key, dimension, column);
    }
    if (attribute.text("Usage") == "Key") column.set("isKey", "true");
    if (key.text("NullProcessing") == "Error") column.set("isNullable", "false");
    if (!attribute.flag("AttributeHierarchyVisible", true)) column.set("isHidden", "true");
    column.set("formatString", std::string(attribute.text("FormatString")));
    column.set("displayFolder", std::string(attribute.text("AttributeHierarchyDisplayFolder")));
    return column;
  }

  void read_source_column(const Element& key, const Element& dimension, Object& column) {
    const star::Item item = bindings_.column(bindings_.view_of(dimension), key, {});
    fact_tables_[&dimension - dimensions_.data()] = item.table;
    const source::DeclaredColumn& declared =
        *std::ranges::find(schema_.tables[item.table].definition.columns, item.column, &source::DeclaredColumn::name);
    if (!declared.expression.empty()) {
      fail(ErrorKind::Unsupported,
           "The {} is bound to a named calculation, which is not implemented in tabular models. Put the expression in "
           "the partitions' queries.",
           key.describe());
    }
    column.set("dataType", item.type == DataType::Null ? "binary" : std::string(type_name(item.type)));
    column.set("sourceColumn", declared.stored_name.empty() ? declared.name : declared.stored_name);
  }

  void read_cube(const Element& cube) {
    model_.set("name", std::string(cube.name()));
    for (const Element& role : cube.items("Dimensions", "dimension")) {
      if (role.flag("Visible", true)) continue;
      model_.edit("tables")[dimension_ids_.resolve(role, "DimensionID", "dimension")].set("isHidden", "true");
    }
    for (const Element& group : cube.items("MeasureGroups", "measure group")) {
      const std::optional<std::size_t> table = dimension_ids_.find(dimension_of(group.element(), cube.element()));
      if (!table) group.reject("it needs a DegenerateMeasureGroupDimension, which says whose rows it holds.");
      const std::vector<Element> partitions = group.items("Partitions", "partition");
      const assl::Index unique(partitions);
      for (const Element& partition : partitions) add_partition(partition, *table);
      for (const Element& use : group.items("Dimensions")) active_.insert(ascii_lower(use.text("RelationshipID")));
    }
    read_script_measures(cube, model_);
    for (Object& table : model_.edit("tables")) {
      for (Object& measure : table.edit("measures")) {
        measure.set_identity({.id = checksum_id(table.id(), Type::Measure, measure.name())});
      }
    }
    for (const Element& perspective : cube.items("Perspectives", "perspective"))
      read_perspective(perspective.element(), cube.element(),
                       model_.add("perspectives", make(Type::Perspective, perspective)));
  }

  /// What it names and the model lacks is passed over.
  void read_perspective(const xml::Element& element, const xml::Element& cube, Object& perspective) const {
    const auto listed = [](Object& owner, std::string_view property, Type type, std::string_view name) -> Object& {
      if (Object* known = owner.edit(property, name)) return *known;
      Object object(type);
      object.set_identity({.id = checksum_id(owner.id(), type, name)});
      object.set("name", std::string(name));
      return owner.add(property, std::move(object));
    };
    const std::span<const Object> tables = model_.children("tables");
    const assl::Siblings roles(cube.items("Dimensions"));
    for (const xml::Element& use : element.items("Dimensions")) {
      const xml::Element* role = roles.find(use.child_text("CubeDimensionID"));
      const auto position = role != nullptr ? dimension_ids_.find(role->child_text("DimensionID")) : std::nullopt;
      if (!position) continue;
      Object& table = listed(perspective, "tables", Type::PerspectiveTable, tables[*position].name());
      const auto add_all = [&](std::string_view items, std::string_view id, std::string_view property, Type type) {
        const assl::Siblings known(dimensions_[*position].element().items(items));
        for (const xml::Element& item : use.items(items)) {
          const xml::Element* found = known.find(item.child_text(id));
          const Object* object =
              found != nullptr ? tables[*position].find(property, found->child_text("Name")) : nullptr;
          if (object != nullptr) listed(table, property, type, object->name());
        }
      };
      add_all("Attributes", "AttributeID", "columns", Type::PerspectiveColumn);
      add_all("Hierarchies", "HierarchyID", "hierarchies", Type::PerspectiveHierarchy);
    }
    std::unordered_set<std::string> calculations;
    for (const xml::Element& one : element.items("Calculations"))
      calculations.insert(fold_name(one.child_text("Name")));
    for (const Object& table : tables) {
      for (const Object& measure : table.children("measures")) {
        const std::string name = quote(measure.name(), '[', ']');
        if (!calculations.contains(fold_name(name)) && !calculations.contains(fold_name("[Measures]." + name)))
          continue;
        listed(listed(perspective, "tables", Type::PerspectiveTable, table.name()), "measures",
               Type::PerspectiveMeasure, measure.name());
      }
    }
  }

  void add_partition(const Element& element, std::size_t position) {
    const star::TableId fact_table = fact_tables_[position] ? *fact_tables_[position] : bindings_.no_table();
    const auto rows_of = [&](const Element& bound) {
      return bindings_.rows(bound, *cube_, fact_table, std::string(element.name()));
    };
    star::Overrides::Rows rows = rows_of(element);
    if (const auto found = bound_.find(&element.element()); found != bound_.end()) {
      const Element binding(*found->second, "the Binding", &element);
      assl::expect_only(binding, {"Source"});
      const star::SourceId own = std::exchange(rows, rows_of(binding)).source;
      if (assl::binding_type(binding) != "DsvTableBinding" && !binding.part("Source")->has("DataSourceID")) {
        rows.source = own;
      }
    }
    Object& table = model_.edit("tables")[position];
    Object partition = make(Type::Partition, element, table.id());
    partition.set("asslId", std::string(element.id()));
    Object& source = partition.add("source", Object(Type::PartitionSource));
    if (rows.source >= schema_.sources.size()) element.reject("its Source needs a DataSourceID.");
    source.set("dataSource", schema_.sources[rows.source].name);
    if (rows.rows.query.empty()) {
      source.set("dbSchema", rows.rows.schema);
      source.set("dbTable", rows.rows.name);
    } else {
      source.set("query", rows.rows.query);
    }
    if (model_.text("defaultMode") == "directQuery" && element.text("DirectQueryUsage") == "InMemoryOnly")
      partition.set("dataView", "sample");
    table.add("partitions", std::move(partition));
  }

  void add_relationship(const Element& element) {
    Object relationship = make(Type::Relationship, element);
    // The measure groups list only the active ones.
    if (!active_.contains(ascii_lower(element.id()))) relationship.set("isActive", "false");
    const auto read_end = [&](std::string_view part, const std::string& side) {
      const std::optional<Element> end = element.part(part);
      if (!end || end->items("Attributes").size() != 1) element.reject("it needs a {} with one attribute.", part);
      const Element& dimension = dimensions_[dimension_ids_.resolve(*end, "DimensionID", "dimension")];
      const std::vector<Element> attributes = dimension.items("Attributes", "attribute");
      const std::size_t column =
          assl::Index(attributes)
              .resolve(end->items("Attributes").front(), "AttributeID", "attribute of the dimension");
      relationship.set(side + "Table", std::string(dimension.name()));
      relationship.set(side + "Column", std::string(attributes[column].name()));
      if (end->has("Multiplicity")) {
        relationship.set(side + "Cardinality", end->choice("Multiplicity", {"One", "Many"}) == 0 ? "one" : "many");
      }
    };
    read_end("FromRelationshipEnd", "from");
    read_end("ToRelationshipEnd", "to");
    model_.add("relationships", std::move(relationship));
  }

  Element database_;
  star::Schema schema_;
  assl::Bindings bindings_;
  std::vector<Element> dimensions_;
  assl::Index dimension_ids_;
  std::optional<Element> cube_;
  std::vector<std::optional<star::TableId>> fact_tables_;     ///< By dimension: its table in the view.
  std::map<const xml::Element*, const xml::Element*> bound_;  ///< The command's bindings, by partition.
  std::set<std::string> active_;
  Object model_{Type::Model};
};

}  // namespace

bool is_tabular(const xml::Element& database) {
  return equals_ignoring_case(database.child_text("StorageEngineUsed"), "InMemory");
}

Object from_assl(const xml::Element& database) {
  assl::check_ids(database);
  return Conversion(database, {}).run();
}

std::optional<tabular::TableId> table_of_measure_group(std::string_view id, const xml::Element& database,
                                                       const tabular::Model& model) {
  for (const xml::Element& cube : database.items("Cubes")) {
    const xml::Element* group = assl::Siblings(cube.items("MeasureGroups")).find(id);
    if (group == nullptr) continue;
    const std::string_view dimension = dimension_of(*group, cube);
    for (std::size_t t = 0; t < model.tables.size(); ++t) {
      if (equals_ignoring_case(model.tables[t].assl_id, dimension)) return tabular::TableId(t);
    }
  }
  return {};
}

Overridden lower_overrides(const assl::OutOfLine& given, const xml::Element& database, const tabular::Model& model) {
  if (given.empty()) return {};
  Overridden result;
  const auto overridden = std::make_shared<tabular::Model>(model);
  tabular::Model bound = lower(Conversion(database, given).run()).model;
  bool reads_elsewhere = false;
  for (std::size_t t = 0; t < bound.tables.size(); ++t) {
    reads_elsewhere |= !std::ranges::equal(
        bound.tables[t].partitions, model.tables[t].partitions, [](const auto& left, const auto& right) {
          return left.text == right.text && left.table == right.table && left.source == right.source;
        });
    overridden->tables[t].partitions = std::move(bound.tables[t].partitions);
  }
  for (std::size_t c = 0; c < bound.columns.size(); ++c) {
    reads_elsewhere |= bound.columns[c].source_column != model.columns[c].source_column;
    overridden->columns[c].source_column = bound.columns[c].source_column;
  }
  if (!given.views.empty() && !reads_elsewhere) {
    fail(ErrorKind::Invalid,
         "The command's DataSourceView changes nothing that is read: the partitions of a tabular model have queries of "
         "their own. Give a Binding for the partition.");
  }
  for (const xml::Element* element : given.data_sources) {
    auto [id, source, is_elsewhere] = assl::read_given_source(*element, Element(database, "database"), model.sources);
    overridden->sources[id] = std::move(source);
    std::erase(result.given_sources, id);
    if (is_elsewhere) result.given_sources.push_back(id);
  }
  result.model = overridden;
  return result;
}

}  // namespace ck::tmsl
