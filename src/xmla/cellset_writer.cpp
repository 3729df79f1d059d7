#include <algorithm>

#include "base/date.h"
#include "engine/request.h"
#include "xmla/cellset.h"

namespace ck::xmla {
namespace {

using mdx::CellSet;

/// The cell properties that have a short element name or a fixed type. Any other is named like itself, and a variant.
constexpr PropertyElement kCellElements[] = {
    {"VALUE", "Value", ""},
    {"FORMATTED_VALUE", "FmtValue", "xsd:string"},
    {"CELL_ORDINAL", "CellOrdinal", "xsd:unsignedInt"},
    {"FORMAT_STRING", "FormatString", "xsd:string"},
    {"LANGUAGE", "Language", "xsd:unsignedInt"},
    {"BACK_COLOR", "BackColor", "xsd:unsignedInt"},
    {"FORE_COLOR", "ForeColor", "xsd:unsignedInt"},
    {"FONT_NAME", "FontName", "xsd:string"},
    {"FONT_SIZE", "FontSize", "xsd:unsignedShort"},
    {"FONT_FLAGS", "FontFlags", "xsd:int"},
    {"UPDATEABLE", "Updateable", "xsd:unsignedInt"},
    {"ACTION_TYPE", "ActionType", "xsd:int"},
};

/// Excel wants a schema, but reads the layout from `OlapInfo`.
constexpr std::string_view kSchema =
    R"(<xsd:schema targetNamespace="urn:schemas-microsoft-com:xml-analysis:mddataset" elementFormDefault="qualified">)"
    R"(<xsd:element name="root"><xsd:complexType><xsd:sequence>)"
    R"(<xsd:any processContents="lax" minOccurs="0" maxOccurs="unbounded"/>)"
    R"(</xsd:sequence></xsd:complexType></xsd:element></xsd:schema>)";

void declare(std::string_view element, std::string_view name, std::string_view type, Output& out) {
  out.raw("<", element).attribute("name", name);
  if (!type.empty()) out.attribute("type", type);
  out.raw("/>");
}

void write_property(std::string_view element, bool is_variant, const Value& value, Output& out) {
  is_variant ? out.typed_element(element, value) : out.element(element, value);
}

std::vector<std::string> property_elements(const CellSet::Hierarchy& hierarchy) {
  if (hierarchy.properties.empty()) return {};
  ElementNames names;
  for (const PropertyElement& standard : kMemberElements) names.taken.emplace(standard.element);
  for (const CellSet::MemberProperty& property : hierarchy.properties) names.add(property.name);
  return std::move(names.list);
}

void write_axis_info(const CellSet::Axis& axis, std::string_view name, Output& out) {
  out.raw("<AxisInfo name=\"", name, "\">");
  std::string prefix;
  for (const CellSet::Hierarchy& hierarchy : axis.hierarchies) {
    prefix.clear();
    xml::escape(hierarchy.unique_name, prefix);
    out.raw("<HierarchyInfo name=\"", prefix, "\">");
    for (const auto& [property, element, type] : kMemberElements) {
      out.raw("<", element, " name=\"", prefix, ".[", property, "]\" type=\"", type, "\"/>");
    }
    const std::vector<std::string> elements = property_elements(hierarchy);
    for (std::size_t i = 0; i < elements.size(); ++i) {
      declare(elements[i], hierarchy.properties[i].unique_name, type_name(hierarchy.properties[i].type), out);
    }
    out.raw("</HierarchyInfo>");
  }
  out.raw("</AxisInfo>");
}

/// Writes the members of one hierarchy. A cross join repeats each many times, and then copies what was written first.
class MemberWriter {
 public:
  explicit MemberWriter(const CellSet::Hierarchy& hierarchy)
      : hierarchy_(hierarchy), elements_(property_elements(hierarchy)), written_(hierarchy.members.size()) {}

  void write(std::size_t tuple, Output& out) {
    const CellSet::Member& member = hierarchy_.at(tuple);
    Written& written = written_[hierarchy_.positions[tuple]];
    out.once(written.head, [&] {
      out.raw("<Member").attribute("Hierarchy", hierarchy_.unique_name).raw(">");
      out.text_element("UName", member.unique_name).text_element("Caption", member.caption);
      out.text_element("LName", member.level_name)
          .raw("<LNum>")
          .number(member.level_number)
          .raw("</LNum><DisplayInfo>");
    });
    out.number(hierarchy_.display_info[tuple]);
    out.once(written.tail, [&] {
      out.raw("</DisplayInfo>");
      for (std::size_t i = 0; i < elements_.size(); ++i) {
        write_property(elements_[i], hierarchy_.properties[i].type == DataType::Null, member.properties[i], out);
      }
      out.raw("</Member>");
    });
  }

 private:
  struct Written {
    Output::Piece head, tail;
  };
  const CellSet::Hierarchy& hierarchy_;
  std::vector<std::string> elements_;
  std::vector<Written> written_;
};

void write_axis(const CellSet::Axis& axis, std::string_view name, Output& out) {
  std::vector<MemberWriter> writers(axis.hierarchies.begin(), axis.hierarchies.end());
  out.raw("<Axis name=\"", name, "\"><Tuples>");
  for (std::size_t tuple = 0; tuple < axis.size; ++tuple) {
    out.raw("<Tuple>");  // Never self-closed, which ADOMD.NET cannot read.
    for (MemberWriter& writer : writers) writer.write(tuple, out);
    out.raw("</Tuple>").guard_size();
  }
  out.raw("</Tuples></Axis>");
}

struct CellColumn {
  const CellSet::CellProperty& property;
  std::string element;
  std::string_view type;
  bool shows_errors = false;
};

std::vector<CellColumn> cell_columns(const CellSet& cells) {
  std::vector<CellColumn> columns;
  for (const CellSet::CellProperty& property : cells.cell_properties) {
    if (std::ranges::contains(columns, property.name, [](const CellColumn& column) { return column.property.name; })) {
      continue;
    }
    const auto* known = std::ranges::find(kCellElements, property.name, &PropertyElement::name);
    const bool is_known = known != std::end(kCellElements);
    columns.push_back({property, is_known ? std::string(known->element) : xml::encode_name(property.name),
                       is_known ? known->type : "", property.name == "VALUE" || property.name == "FORMATTED_VALUE"});
  }
  return columns;
}

void write_cells(const CellSet& cells, const std::vector<CellColumn>& columns, Output& out) {
  out.raw("<CellData>");
  for (std::size_t cell = 0; cell < cells.ordinals.size(); ++cell) {
    out.raw("<Cell CellOrdinal=\"").number(static_cast<std::int64_t>(cells.ordinals[cell])).raw("\">");
    const auto error = cells.errors.find(cells.ordinals[cell]);
    for (const CellColumn& column : columns) {
      if (error != cells.errors.end() && column.shows_errors) {
        out.raw("<", column.element, "><Error><ErrorCode>").number(error_code(ErrorKind::Invalid)).raw("</ErrorCode>");
        out.text_element("Description", error->second).raw("</Error></", column.element, ">");
      } else if (!column.property.values.empty()) {
        write_property(column.element, column.type.empty(), column.property.at(cell), out);
      }
    }
    out.raw("</Cell>").guard_size();
  }
  out.raw("</CellData>");
}

}  // namespace

void write_schema(const CellSet& /*cells*/, Output& out) { out.raw(kSchema); }

void write_data(const CellSet& cells, Output& out) {
  const auto for_each_axis = [&](auto write) {
    for (std::size_t i = 0; i < cells.axes.size(); ++i) write(cells.axes[i], format("Axis{}", i), out);
    write(cells.slicer, "SlicerAxis", out);
  };
  const std::vector<CellColumn> columns = cell_columns(cells);
  out.raw("<OlapInfo><CubeInfo><Cube>").text_element("CubeName", cells.cube);
  for (const auto& [name, time] :
       {std::pair("LastDataUpdate", cells.data_updated_at), std::pair("LastSchemaUpdate", cells.schema_updated_at)}) {
    if (time) out.raw("<", name).attribute("xmlns", engine::kCommandSpace).raw(">", to_iso(*time), "</", name, ">");
  }
  out.raw("</Cube></CubeInfo><AxesInfo>");
  for_each_axis(write_axis_info);
  out.raw("</AxesInfo><CellInfo>");
  for (const CellColumn& column : columns) declare(column.element, column.property.name, column.type, out);
  out.raw("</CellInfo></OlapInfo><Axes>");
  for_each_axis(write_axis);
  out.raw("</Axes>");
  write_cells(cells, columns, out);
}

}  // namespace ck::xmla
