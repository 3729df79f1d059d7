#include <algorithm>

#include "base/error.h"
#include "support/assl.h"

namespace ck::tools::assl {
namespace {

constexpr std::string_view kDesignId = "Design";

class CubeWriter {
 public:
  CubeWriter(const Statement& root, Statement cube) : root_(root), cube_(std::move(cube)) {
    if (!cube_.all("dimension").empty()) return;
    for (const Statement* dimension : root.all("dimension")) {
      cube_.children.push_back({.keyword = "dimension", .words = {dimension->name()}});
    }
  }

  xml::Element write() const {
    std::vector<xml::Element> dimensions, groups, scripts;
    for (const Statement* child : cube_.all("dimension")) dimensions.push_back(cube_dimension(*child));
    for (const Statement* child : cube_.all("group")) groups.push_back(group(*child));
    for (const Statement* child : cube_.all("script")) {
      const xml::Element commands = element("Commands", {element("Command", {element("Text", child->text)})});
      scripts.push_back(object("MdxScript", "MdxScript", {commands}));
    }
    const xml::Element source =
        typed("DataSourceViewBinding", element("Source", {element("DataSourceViewID", kViewId)}));
    xml::Element result = object("Cube", cube_.name(), {source});
    result.children.push_back(element("Dimensions", std::move(dimensions)));
    result.children.push_back(element("MeasureGroups", std::move(groups)));
    result.children.push_back(element("MdxScripts", std::move(scripts)));
    return finished(cube_, std::move(result));
  }

 private:
  /// The database dimension behind a cube dimension.
  const Statement& dimension_of(const std::string& role) const {
    return root_.find("dimension", cube_.find("dimension", role).words.back());
  }

  xml::Element cube_dimension(const Statement& role) const {
    const Statement& dimension = dimension_of(role.name());
    const auto list = [&](std::string_view keyword, const std::string& name) {
      std::vector<xml::Element> items;
      for (const Statement* part : dimension.all(keyword)) {
        items.push_back(element(name, {element(name + "ID", part->name())}));
        for (const Statement* own : role.all(keyword)) {
          if (&dimension.find(keyword, own->name()) == part) items.back() = finished(*own, items.back());
        }
      }
      return items;
    };
    return finished(
        role, object("Dimension", role.name(),
                     {element("DimensionID", dimension.name()), element("Attributes", list("attribute", "Attribute")),
                      element("Hierarchies", list("hierarchy", "Hierarchy"))}));
  }

  xml::Element measure(const Statement& statement, const std::string& table) const {
    xml::Element result = object("Measure", statement.name());
    if (statement.words.size() > 1) {
      result.children.push_back(data_items(root_, "Source", table, statement.word(1))[0]);
    } else {
      const xml::Element rows = typed("RowBinding", element("Source", {element("TableID", table)}));
      result.children.push_back(element("AggregateFunction", "Count"));
      result.children.push_back(element("Source", {element("DataType", "Integer"), rows}));
    }
    return finished(statement, std::move(result));
  }

  /// The `Attributes` of a link that is not many-to-many. The link's `KeyColumn.` settings belong to them.
  xml::Element granularity(const Statement& link, const std::string& table) const {
    const Statement& dimension = dimension_of(link.name());
    const std::string at = link.option("at");
    const Statement& attribute = at.empty() ? *dimension.all("attribute").at(0) : dimension.find("attribute", at);
    xml::Element result =
        element("Attribute", {element("AttributeID", attribute.name()), element("Type", "Granularity")});
    if (link.keyword != "reference") {
      const std::string& columns = link.keyword == "fact" ? attribute.word(1) : link.word(1);
      result.children.push_back(element("KeyColumns", data_items(root_, "KeyColumn", table, columns)));
    }
    for (const Word& setting : link.settings) {
      if (is_key_setting(setting)) set(result, setting.name, setting.value);
    }
    return element("Attributes", {result});
  }

  static bool is_key_setting(const Word& setting) { return setting.name.starts_with("KeyColumn."); }

  xml::Element link(Statement statement, std::string_view type, const std::string& table) const {
    xml::Element result = typed(type, element("Dimension", {element("CubeDimensionID", statement.name())}));
    if (statement.keyword == "many") {
      set(result, "MeasureGroupID", statement.option("via"));
    } else if (statement.keyword == "mined") {
      set(result, "CaseCubeDimensionID", statement.option("via"));
    } else {
      result.children.push_back(granularity(statement, table));
    }
    if (statement.keyword == "reference") {
      const auto [role, attribute] = field(statement, statement.option("via"));
      set(result, "IntermediateCubeDimensionID", role);
      set(result, "IntermediateGranularityAttributeID", attribute);
      set(result, "Materialization", "Regular");
    }
    std::erase_if(statement.settings, is_key_setting);
    return finished(statement, std::move(result));
  }

  static std::pair<std::string, std::string> field(const Statement& statement, const std::string& word) {
    const std::vector<std::string> parts = split(word, '.');
    if (parts.size() != 2) statement.refuse(format("'{}' is not DIMENSION.ATTRIBUTE", word));
    return {parts[0], parts[1]};
  }

  static xml::Element aggregation(const Statement& statement) {
    std::vector<xml::Element> roles;
    for (std::size_t i = 1; i < statement.words.size(); ++i) {
      const auto [role, attribute] = field(statement, statement.words[i]);
      auto found =
          std::ranges::find(roles, role, [](const xml::Element& e) { return e.child_text("CubeDimensionID"); });
      if (found == roles.end()) {
        found = roles.insert(found, element("Dimension", {element("CubeDimensionID", role), element("Attributes")}));
      }
      found->child("Attributes")->children.push_back(element("Attribute", {element("AttributeID", attribute)}));
    }
    return finished(statement, object("Aggregation", statement.name(), {element("Dimensions", roles)}));
  }

  xml::Element partition(const Statement& statement, const std::string& table, bool has_design) const {
    const xml::Element source =
        statement.text.empty()
            ? typed("DsvTableBinding",
                    element("Source", {element("DataSourceViewID", kViewId),
                                       element("TableID", statement.words.size() > 1 ? statement.word(1) : table)}))
            : typed("QueryBinding", element("Source", {element("DataSourceID", source_id(root_)),
                                                       element("QueryDefinition", statement.text)}));
    return finished(statement,
                    object("Partition", statement.name(),
                           {source, element("AggregationDesignID", has_design ? kDesignId : std::string_view())}));
  }

  xml::Element group(const Statement& statement) const {
    const std::string& table = statement.word(1);
    std::vector<xml::Element> measures, links, aggregations, designs, partitions;
    for (const Statement& child : statement.children) {
      if (child.keyword == "measure") measures.push_back(measure(child, table));
      if (child.keyword == "link") links.push_back(link(child, "RegularMeasureGroupDimension", table));
      if (child.keyword == "fact") links.push_back(link(child, "DegenerateMeasureGroupDimension", table));
      if (child.keyword == "reference") links.push_back(link(child, "ReferenceMeasureGroupDimension", table));
      if (child.keyword == "many") links.push_back(link(child, "ManyToManyMeasureGroupDimension", table));
      if (child.keyword == "mined") links.push_back(link(child, "DataMiningMeasureGroupDimension", table));
      if (child.keyword == "aggregation") aggregations.push_back(aggregation(child));
    }
    const bool has_design = !aggregations.empty();
    if (has_design) designs.push_back(object("AggregationDesign", kDesignId, {element("Aggregations", aggregations)}));
    for (const Statement* child : statement.all("partition"))
      partitions.push_back(partition(*child, table, has_design));
    const bool is_linked = finished(statement, element("MeasureGroup")).child("Source") != nullptr;
    if (partitions.empty() && !is_linked)
      partitions.push_back(partition({.words = {statement.name()}}, table, has_design));
    return finished(statement, object("MeasureGroup", statement.name(),
                                      {element("Measures", measures), element("Dimensions", links),
                                       element("Partitions", partitions), element("AggregationDesigns", designs)}));
  }

  const Statement& root_;
  Statement cube_;
};

}  // namespace

xml::Element cube(const Statement& root, const Statement& statement) { return CubeWriter(root, statement).write(); }

}  // namespace ck::tools::assl
