#include "data/layout.h"

#include <algorithm>

#include "base/error.h"

namespace ck::data {
namespace {

using Function = star::Measure::Function;

template <typename T>
std::size_t find_or_add(std::vector<T>& list, const T& wanted) {
  const std::size_t place = std::ranges::find(list, wanted) - list.begin();
  if (place == list.size()) list.push_back(wanted);
  return place;
}

/// Only text has its collation in the signature, so no other may decide which columns are shared.
star::Item as_stored(star::Item item) {
  if (item.type != DataType::Text) item.collation = {};
  return item;
}

Layout::KeyColumn key_column(const star::Schema& schema, const star::Link& link) {
  const star::Attribute& attribute = schema.dimension_of(link.role).attributes[link.granularity];
  Layout::KeyColumn items = link.keys;
  for (std::size_t i = 0; i < items.size() && i < attribute.keys.size(); ++i) {
    items[i].type = attribute.keys[i].type;
    items[i].collation = attribute.keys[i].collation;
    items[i].invalid_xml = attribute.keys[i].invalid_xml;
    items[i] = as_stored(items[i]);
  }
  return items;
}

}  // namespace

Layout::Layout(const star::Schema& schema, star::FactId fact) {
  const star::Fact& definition = schema.facts[fact];
  for (const star::Link& link : definition.links) {
    std::optional<std::size_t> column;
    if (link.kind == star::Link::Kind::Direct) {
      column = keys.size();
      keys.push_back(key_column(schema, link));
    } else if (link.kind == star::Link::Kind::Reference) {
      column = link_columns.at(link_to(definition, link.via.role));
    }
    link_columns.push_back(column);
  }
  measure_columns.resize(definition.measures.size());
  for (std::size_t m = 0; m < definition.measures.size(); ++m) {
    const star::Measure& measure = definition.measures[m];
    if (measure.function == Function::DistinctCount && measure.column) {
      measure_columns[m] = find_or_add(keys, {as_stored(*measure.column)});
    }
  }
  for (std::size_t m = 0; m < definition.measures.size(); ++m) {
    const star::Measure& measure = definition.measures[m];
    const bool counts = measure.function == Function::Count;
    if (measure.function == Function::DistinctCount || !measure.column) continue;
    if (counts && measure.column->nulls != star::NullProcessing::Preserve) continue;
    measure_columns[m] = keys.size() + find_or_add(values, {as_stored(*measure.column), counts});
  }
}

std::vector<std::size_t> Layout::links_of(std::size_t column) const {
  std::vector<std::size_t> links;
  for (std::size_t link = 0; link < link_columns.size(); ++link) {
    if (link_columns[link] == column) links.push_back(link);
  }
  return links;
}

std::size_t link_to(const star::Fact& fact, star::RoleId role) {
  const star::Link* link = fact.link(role);
  check(link != nullptr, "the fact table is related to the role");
  return link - fact.links.data();
}

}  // namespace ck::data
