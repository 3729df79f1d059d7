#include "dmx/focus.h"
#include "dmx/views.h"

namespace ck::dmx {
namespace {

using mining::Node;

Term distribution_term(const std::shared_ptr<Focus>& focus) {
  using enum DataType;
  std::vector<Field> fields = {{"ATTRIBUTE_NAME", Text}, {"ATTRIBUTE_VALUE", Null}, {"SUPPORT", Double},
                               {"PROBABILITY", Double},  {"VARIANCE", Double},      {"VALUETYPE", Integer}};
  const auto get = [focus] {
    Rows rows;
    for (const mining::Share& share : focus->nodes()[focus->index()].distribution) {
      rows.cells.insert(rows.cells.end(), {{share.attribute},
                                           {share.value},
                                           {share.support},
                                           {share.probability},
                                           {share.variance},
                                           {share.value_type}});
    }
    return rows;
  };
  return table_term(std::move(fields), get, "NODE_DISTRIBUTION");
}

/// The name of the model's column for each attribute's.
std::map<std::string_view, std::string_view> columns_by_attribute(const mining::Trained& model) {
  std::map<std::string_view, std::string_view> names;
  for (const mining::ModelColumn& column : model.model().columns) names.emplace(column.name, column.name);
  for (const mining::Attribute& attribute : model.attributes())
    names.emplace(attribute.name, model.model().columns[attribute.column].name);
  return names;
}

}  // namespace

Relation content_relation(std::shared_ptr<const mining::Trained> model, std::string_view database_name,
                          bool for_dimension, const Job& job) {
  using enum DataType;
  const auto focus = std::make_shared<Focus>(Focus::Kind::Content, std::move(model), job);
  const std::vector<Node>& nodes = focus->nodes();
  const auto listed = std::make_shared<std::vector<std::size_t>>();
  const auto children = std::make_shared<std::vector<std::int64_t>>(nodes.size());
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (for_dimension && i != 0 && !nodes[i].is_member) continue;
    listed->push_back(i);
    if (nodes[i].parent) ++(*children)[*nodes[i].parent];
  }
  Relation relation = relation_at(focus, listed->size());
  relation.seek = [focus, listed](std::size_t row) { focus->seek((*listed)[row]); };

  const auto add = [&](std::string_view name, DataType type, std::function<Value(const Node&)> read) {
    relation.columns.push_back(
        scalar_term(type, [focus, read = std::move(read)] { return read(focus->nodes()[focus->index()]); }, name));
  };
  const auto always = [](Value value) { return [value = std::move(value)](const Node&) { return value; }; };
  if (!for_dimension) {
    add("MODEL_CATALOG", Text, always(database_name));
    add("MODEL_SCHEMA", Text, always({}));
    add("MODEL_NAME", Text, always(focus->model().name));
  }
  add("ATTRIBUTE_NAME", Text, &Node::attribute);
  add("NODE_NAME", Text, &Node::name);
  if (!for_dimension) add("NODE_UNIQUE_NAME", Text, &Node::name);
  add("NODE_TYPE", Integer, &Node::type);
  add("NODE_GUID", Text, always({}));
  add("NODE_CAPTION", Text, &Node::caption);
  add("CHILDREN_CARDINALITY", Integer, [focus, children](const Node&) { return (*children)[focus->index()]; });
  add("PARENT_UNIQUE_NAME", Text,
      [&nodes](const Node& node) { return node.parent ? Value(nodes[*node.parent].name) : Value(); });
  add("NODE_DESCRIPTION", Text, &Node::description);
  add("NODE_RULE", Text, &Node::rule);
  add("MARGINAL_RULE", Text, &Node::marginal_rule);
  add("NODE_PROBABILITY", Double, &Node::probability);
  add("MARGINAL_PROBABILITY", Double, &Node::marginal_probability);
  if (!for_dimension) relation.columns.push_back(distribution_term(focus));
  add("NODE_SUPPORT", Double, &Node::support);
  add("MSOLAP_MODEL_COLUMN", Text, [names = columns_by_attribute(focus->trained())](const Node& node) {
    const auto found = names.find(node.attribute);
    return found == names.end() ? std::string_view() : found->second;
  });
  add("MSOLAP_NODE_SCORE", Double, &Node::score);
  add("MSOLAP_NODE_SHORT_CAPTION", Text, &Node::short_caption);
  if (for_dimension) add("NODE_UNIQUE_NAME", Text, &Node::name);
  return relation;
}

Relation bind_content(const Source& source, const Context& context) {
  Relation relation =
      content_relation(context.host->model(source.name.text, Host::Use::Browse), context.host->database_name(),
                       source.kind == Source::Kind::DimensionContent, context.job);
  qualify(relation.columns, source.name.text);
  qualify(relation.columns, source.alias);
  return relation;
}

}  // namespace ck::dmx
