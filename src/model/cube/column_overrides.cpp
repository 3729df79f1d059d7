#include "model/cube/column_overrides.h"

#include <algorithm>

#include "base/text.h"
#include "model/cube/path.h"

namespace ck::assl {
namespace {

template <typename Things>
auto& with_id(Things& things, const Object& binding, std::string_view property, std::string_view noun) {
  const std::string_view id = binding.required(property);
  const auto found =
      std::ranges::find_if(things, [&](const auto& thing) { return equals_ignoring_case(thing.id, id); });
  if (found == things.end()) binding.reject("{} is '{}', but no {} has that ID.", property, id, noun);
  return *found;
}

/// The data items of a binding's key. A key of one column may be given as a bare `Source`.
std::vector<Object> key_items(const Object& binding, std::size_t count) {
  std::vector<Object> items = binding.has("KeyColumns") ? binding.items("KeyColumns") : std::vector{binding};
  if (items.size() != count) {
    binding.reject("it gives {} key columns, but the attribute has {}. List them all, in order.", items.size(), count);
  }
  return items;
}

const star::Link& link_named(const Object& binding, const star::Schema& schema, const star::Fact& fact) {
  const std::string_view role = binding.text("CubeDimensionID");
  const std::string_view attribute = binding.text("GranularityAttributeID", binding.text("AttributeID"));
  if (role.empty() && attribute.empty()) {
    binding.reject("it needs a PartitionID, a MeasureID, or a CubeDimensionID and an AttributeID.");
  }
  const auto matches = [&](const star::Link& link) {
    if (link.kind != star::Link::Kind::Direct) return false;
    const std::string& granularity = schema.dimension_of(link.role).attributes[link.granularity].id;
    return (role.empty() || equals_ignoring_case(schema.roles[link.role].id, role)) &&
           (attribute.empty() || equals_ignoring_case(granularity, attribute));
  };
  const auto count = std::ranges::count_if(fact.links, matches);
  if (count > 1) binding.reject("several dimensions join on the attribute '{}'. Add a CubeDimensionID.", attribute);
  if (count == 0) {
    binding.reject("the measure group has no regular dimension{}{}.", role.empty() ? "" : ck::format(" '{}'", role),
                   attribute.empty() ? "" : ck::format(" whose granularity attribute is '{}'", attribute));
  }
  return *std::ranges::find_if(fact.links, matches);
}

/// The items that are read from the fact table, each with its owner's name.
template <typename Fact>
auto items_of(Fact& fact, const star::Schema& schema) {
  std::vector<std::pair<decltype(fact.links[0].keys.data()), std::string>> items;
  for (auto& link : fact.links) {
    if (link.kind != star::Link::Kind::Direct) continue;
    for (auto& key : link.keys) items.emplace_back(&key, ck::format("dimension '{}'", schema.roles[link.role].name));
  }
  for (auto& measure : fact.measures) {
    if (measure.column) items.emplace_back(&*measure.column, ck::format("measure '{}'", measure.name));
  }
  return items;
}

/// Declares a column again under another name.
void add_alias(source::Table& table, const std::string& column, const std::string& alias) {
  if (table.columns.empty()) return;
  const auto original = std::ranges::find(table.columns, column, &source::DeclaredColumn::name);
  source::DeclaredColumn copy = original != table.columns.end() ? *original : source::DeclaredColumn{column};
  if (copy.expression.empty() && copy.stored_name.empty()) copy.stored_name = column;
  copy.name = alias;
  table.columns.push_back(std::move(copy));
}

}  // namespace

void expect_only(const Object& binding, std::initializer_list<std::string_view> properties) {
  for (const xml::Element& child : binding.element().children) {
    const auto is_its_id = [&](const KindInfo& kind) { return child.name == ck::format("{}ID", kind.element); };
    if (std::ranges::contains(properties, child.name) || !binding.has(child.name)) continue;
    if (std::ranges::any_of(kinds(), is_its_id)) continue;
    fail(ErrorKind::Unsupported, "In {}: <{}> is not supported there. It can hold {}.", binding.describe(), child.name,
         join(std::vector<std::string>(properties.begin(), properties.end()), ", "));
  }
}

void bind_attribute(const Object& binding, Bindings& bindings, const Object& stored, star::Dimension& dimension) {
  if (!dimension.unsupported.empty()) throw Error(ErrorKind::Unsupported, dimension.unsupported);
  const Bindings::View view = bindings.view_of(stored);
  if (!binding.has("AttributeID")) {
    if (binding_type(binding) == "DataSourceViewBinding" && bindings.view_of(binding) == view) return;
    binding.reject(
        "a dimension cannot be bound to a query, a table or another view. Give the command a DataSourceView in which "
        "its table has a QueryDefinition, or bind an attribute's columns.");
  }
  expect_only(binding, {"AttributeID", "KeyColumns", "NameColumn", "ValueColumn"});
  star::Attribute& attribute = with_id(dimension.attributes, binding, "AttributeID", "attribute of the dimension");
  const auto rebind = [&](const Object& given, star::Item& item) {
    const star::Item column = bindings.column(view, given, item.collation);
    item.table = column.table;
    item.column = column.column;
  };
  if (binding.has("KeyColumns")) {
    const std::vector<Object> keys = key_items(binding, attribute.keys.size());
    for (std::size_t i = 0; i < keys.size(); ++i) rebind(keys[i], attribute.keys[i]);
  }
  for (auto [property, item] :
       {std::pair("NameColumn", &attribute.name_column), std::pair("ValueColumn", &attribute.value_column)}) {
    if (!binding.has(property)) continue;
    if (!*item) binding.reject("attribute '{}' has no {} to replace. Add one with Alter.", attribute.name, property);
    rebind(*binding.part(property), **item);
  }
}

void FactColumns::bind(const Object& binding, Bindings& bindings, const Object& cube, const star::Schema& stored,
                       star::FactId id) {
  stored_ = &stored.facts[id];
  const auto rebind = [&](const Object& given, const star::Item& item) {
    const star::Item column = bindings.column(bindings.view_of(cube), given, item.collation);
    if (column.table != stored_->table) {
      binding.reject("the column '{}' is not in the fact table, '{}'. To read another table, bind the partition.",
                     column.column, stored.tables[stored_->table].id);
    }
    columns_[&item] = column.column;
  };
  if (binding.has("MeasureID")) {
    expect_only(binding, {"MeasureID", "Source"});
    const star::Measure& measure = with_id(stored_->measures, binding, "MeasureID", "measure of the group");
    if (!measure.column) binding.reject("measure '{}' reads no column.", measure.name);
    return rebind(binding, *measure.column);
  }
  expect_only(binding, {"CubeDimensionID", "AttributeID", "GranularityAttributeID", "KeyColumns", "Source"});
  const star::Link& link = link_named(binding, stored, *stored_);
  const std::vector<Object> keys = key_items(binding, link.keys.size());
  for (std::size_t i = 0; i < keys.size(); ++i) rebind(keys[i], link.keys[i]);
}

void FactColumns::apply(star::Schema& schema, star::FactId id, star::Overrides& overrides) const {
  star::Fact& fact = schema.facts[id];
  const auto stored = items_of(*stored_, schema);
  std::map<std::string, std::pair<std::string, std::string_view>> replacements;  // With the first owner, by column.
  for (const auto& [item, owner] : stored) {
    const std::string& column = columns_.contains(item) ? columns_.at(item) : item->column;
    const auto& [agreed, first] = replacements.try_emplace(item->column, column, owner).first->second;
    if (agreed == column) continue;
    fail(ErrorKind::Invalid,
         "In measure group '{}', {} and {} both read the column '{}', so bind both to the same one.", fact.name, first,
         owner, item->column);
  }
  std::map<std::string, std::size_t> readers;
  for (const auto& [old, replacement] : replacements) ++readers[replacement.first];
  for (auto& [old, replacement] : replacements) {
    std::string& column = replacement.first;
    if (column == old || readers[column] == 1) continue;
    const std::string alias = ck::format("{} for {}", column, old);
    add_alias(schema.tables[fact.table].definition, column, alias);
    for (star::Partition& partition : fact.partitions) add_alias(partition.rows, column, alias);
    for (auto& [partition, bound] : overrides.partitions) {
      if (partition.first == id) add_alias(bound.rows, column, alias);
    }
    column = alias;
  }
  for (const auto& [item, owner] : items_of(fact, schema)) item->column = replacements.at(item->column).first;
}

}  // namespace ck::assl
