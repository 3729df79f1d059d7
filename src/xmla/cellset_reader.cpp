#include <map>
#include <span>

#include "base/date.h"
#include "base/xml_access.h"
#include "engine/request.h"
#include "xmla/cellset.h"

namespace ck::xmla {
namespace {

using mdx::CellSet;

/// The value that a `Member` or `Cell` has for the property declared in `OlapInfo`.
Value read_property(const xml::Element& holder, const xml::Element& declaration) {
  const xml::Element* given = holder.child(declaration.name);
  if (given == nullptr || !given->children.empty()) return {};
  return read_value(*given, column_type(attribute_text(declaration, "type")));
}

std::int64_t number(const xml::Element& member, std::string_view name) {
  return engine::read_number(member.child_text(name), name);
}

CellSet::Hierarchy read_hierarchy(const xml::Element& info, const std::vector<xml::Element>& tuples,
                                  std::size_t place) {
  CellSet::Hierarchy hierarchy{std::string(attribute_text(info, "name"))};
  const auto declarations =
      std::span(info.children).subspan(std::min(std::size(kMemberElements), info.children.size()));
  for (const xml::Element& declaration : declarations) {
    hierarchy.properties.push_back({xml::decode_name(declaration.name),
                                    std::string(attribute_text(declaration, "name")),
                                    data_type(column_type(attribute_text(declaration, "type")))});
  }
  std::map<std::pair<std::string_view, std::string_view>, std::size_t> known;
  for (const xml::Element& tuple : tuples) {
    if (place >= tuple.children.size()) fail(ErrorKind::Invalid, "The tuple at line {} lacks a member.", tuple.line);
    const xml::Element& element = tuple.children[place];
    const std::string& name = required_child(element, "UName").text;
    const auto [found, is_new] = known.try_emplace({name, element.child_text("Caption")}, hierarchy.members.size());
    hierarchy.positions.push_back(found->second);
    hierarchy.display_info.push_back(number(element, "DisplayInfo"));
    if (!is_new) continue;
    CellSet::Member& member = hierarchy.members.emplace_back(
        name, required_child(element, "Caption").text, required_child(element, "LName").text, number(element, "LNum"));
    for (const xml::Element& declaration : declarations)
      member.properties.push_back(read_property(element, declaration));
  }
  return hierarchy;
}

void read_cells(const xml::Element& root, const std::vector<xml::Element>& declarations, CellSet& cells) {
  for (const xml::Element& declaration : declarations) {
    cells.cell_properties.push_back({std::string(attribute_text(declaration, "name"))});
  }
  for (const xml::Element& cell : root.items("CellData")) {
    cells.ordinals.push_back(engine::read_number(attribute_text(cell, "CellOrdinal"), "CellOrdinal"));
    for (std::size_t i = 0; i < declarations.size(); ++i) {
      CellSet::CellProperty& property = cells.cell_properties[i];
      if (property.name != "CELL_ORDINAL") property.values.push_back(read_property(cell, declarations[i]));
    }
    for (const xml::Element& property : cell.children) {
      if (const xml::Element* error = property.child("Error")) {
        cells.errors[cells.ordinals.back()] = error->child_text("Description");
      }
    }
  }
}

}  // namespace

std::shared_ptr<const CellSet> read_cellset(const xml::Element& root) {
  auto cells = std::make_shared<CellSet>();
  const xml::Element* info = root.child("OlapInfo");
  if (info == nullptr) return cells;  // Only the schema was asked for.
  for (const xml::Element& cube : info->items("CubeInfo")) {
    cells->cube = cube.child_text("CubeName");
    cells->data_updated_at = parse_iso(cube.child_text("LastDataUpdate"));
    cells->schema_updated_at = parse_iso(cube.child_text("LastSchemaUpdate"));
  }
  const std::vector<xml::Element>& declared = info->items("AxesInfo");
  const std::vector<xml::Element>& axes = root.items("Axes");
  if (declared.size() != axes.size()) fail(ErrorKind::Invalid, "The cellset's axes are not those that it declares.");
  for (std::size_t i = 0; i < axes.size(); ++i) {
    CellSet::Axis& axis = attribute_text(axes[i], "name") == "SlicerAxis" ? cells->slicer : cells->axes.emplace_back();
    const std::vector<xml::Element>& tuples = axes[i].items("Tuples");
    axis.size = tuples.size();
    for (const xml::Element& hierarchy : declared[i].children) {
      axis.hierarchies.push_back(read_hierarchy(hierarchy, tuples, axis.hierarchies.size()));
    }
  }
  read_cells(root, info->items("CellInfo"), *cells);
  return cells;
}

}  // namespace ck::xmla
