#include "xmla/rowset.h"

#include <algorithm>

#include "base/xml_access.h"

namespace ck::xmla {
namespace {

using engine::Rowset;

constexpr std::string_view kSchemaStart =
    R"(<xsd:schema targetNamespace="urn:schemas-microsoft-com:xml-analysis:rowset")"
    R"( xmlns:sql="urn:schemas-microsoft-com:xml-sql" elementFormDefault="qualified">)"
    R"(<xsd:element name="root"><xsd:complexType><xsd:sequence minOccurs="0" maxOccurs="unbounded">)"
    R"(<xsd:element name="row" type="row"/></xsd:sequence></xsd:complexType></xsd:element>)"
    R"(<xsd:simpleType name="uuid"><xsd:restriction base="xsd:string">)"
    R"(<xsd:pattern value="[0-9a-zA-Z]{8}(-[0-9a-zA-Z]{4}){3}-[0-9a-zA-Z]{12}"/></xsd:restriction></xsd:simpleType>)"
    R"(<xsd:complexType name="xmlDocument"><xsd:sequence><xsd:any/></xsd:sequence></xsd:complexType>)"
    R"(<xsd:complexType name="row"><xsd:sequence>)";

std::vector<std::string> element_names(std::span<const Rowset::Column> columns) {
  ElementNames names;
  for (const Rowset::Column& column : columns) names.add(column.name);
  return std::move(names.list);
}

/// Leaves the tag open.
void declare(std::string_view name, std::string_view element, std::string_view type, Output& out) {
  out.raw("<xsd:element").attribute("sql:field", name).attribute("name", element);
  if (!type.empty()) out.attribute("type", type);
  out.raw(" minOccurs=\"0\"");
}

void write_list(const Rowset::Column& column, std::string_view element, const std::vector<Rowset::Row>& items,
                Output& out) {
  for (const Rowset::Row& item : items) {
    out.raw("<", element, ">");
    if (column.fields.empty()) out.value(item.at(0));
    for (std::size_t i = 0; i < column.fields.size(); ++i) out.element(xml::encode_name(column.fields[i]), item.at(i));
    out.raw("</", element, ">");
  }
}

/// A field of a list has the type of its values, which the first item shows.
std::string_view field_type(const Rowset& rowset, std::size_t column, std::size_t field) {
  for (const Rowset::Row& row : rowset.rows) {
    if (row[column].is_null() || rowset.lists.at(row[column].integer()).empty()) continue;
    const DataType type = rowset.lists[row[column].integer()].front().at(field).type();
    return type == DataType::Boolean ? "xsd:boolean" : type == DataType::Integer ? "xsd:int" : "xsd:string";
  }
  return "xsd:string";
}

const std::vector<xml::Element>& declared_columns(const xml::Element& root) {
  for (const xml::Element& part : root.items("schema")) {
    if (part.name == "complexType" && attribute_text(part, "name") == "row") return part.items("sequence");
  }
  return root.items("");
}

Rowset::Column read_column(const xml::Element& declaration) {
  Rowset::Column column{std::string(attribute_text(declaration, "field")),
                        column_type(attribute_text(declaration, "type"))};
  if (attribute_text(declaration, "maxOccurs") == "unbounded") column.type = Rowset::Type::List;
  if (declaration.attribute("relation") != nullptr) column.type = Rowset::Type::Table;
  if (const xml::Element* inner = declaration.child("complexType")) {
    for (const xml::Element& field : inner->items("sequence")) {
      if (column.type == Rowset::Type::Table) {
        column.nested.push_back(read_column(field));
      } else {
        column.fields.emplace_back(attribute_text(field, "field"));
      }
    }
  }
  return column;
}

Rowset::Row read_list_item(const Rowset::Column& column, const xml::Element& element) {
  if (column.fields.empty()) return {element.text};
  Rowset::Row item;
  for (const std::string& name : column.fields) {
    const xml::Element* field = element.child(xml::encode_name(name));
    item.push_back(field != nullptr ? Value(field->text) : Value());
  }
  return item;
}

void read_cell(const xml::Element& cell, const Rowset::Column& column, Value& value, Rowset& rowset) {
  if (column.type < Rowset::Type::List) {
    value = read_value(cell, column.type);
    return;
  }
  Rowset::Row item(column.nested.size());
  if (column.type == Rowset::Type::List) item = read_list_item(column, cell);
  const std::vector<std::string> elements = element_names(column.nested);
  for (const xml::Element& inner : cell.children) {
    const std::size_t i = std::ranges::find(elements, inner.name) - elements.begin();
    if (i < elements.size()) read_cell(inner, column.nested[i], item[i], rowset);
  }
  if (value.is_null()) {
    value = static_cast<std::int64_t>(rowset.lists.size());
    rowset.lists.emplace_back();
  }
  rowset.lists[value.integer()].push_back(std::move(item));
}

void declare_columns(const Rowset& rowset, std::span<const Rowset::Column> columns, Output& out) {
  const std::vector<std::string> elements = element_names(columns);
  for (std::size_t i = 0; i < elements.size(); ++i) {
    const Rowset::Column& column = columns[i];
    const bool is_list = column.type == Rowset::Type::List;
    declare(column.name, elements[i], is_list && column.fields.empty() ? "xsd:string" : type_name(column.type), out);
    if (column.type >= Rowset::Type::List) out.raw(" maxOccurs=\"unbounded\"");
    if (column.type == Rowset::Type::Table) out.attribute("sql:relation", column.name);
    if (column.fields.empty() && column.nested.empty()) {
      out.raw("/>");
      continue;
    }
    out.raw("><xsd:complexType><xsd:sequence>");
    declare_columns(rowset, column.nested, out);
    for (std::size_t place = 0; const std::string& field : column.fields) {
      declare(field, xml::encode_name(field), field_type(rowset, i, place++), out);
      out.raw("/>");
    }
    out.raw("</xsd:sequence></xsd:complexType></xsd:element>");
  }
}

/// Writes the rows of the rowset itself, or of one of its nested tables.
class RowWriter {
 public:
  RowWriter(const Rowset& rowset, std::span<const Rowset::Column> columns, const std::string& element)
      : rowset_(rowset), columns_(columns), elements_(element_names(columns)), own_(tags_of(element)) {
    for (std::size_t i = 0; i < columns.size(); ++i) {
      tags_.push_back(tags_of(elements_[i]));
      nested_.emplace_back(rowset, columns[i].nested, elements_[i]);
    }
  }

  void write(std::span<const Rowset::Row> rows, Output& out) const {
    for (const Rowset::Row& row : rows) {
      check(row.size() == columns_.size(), "a row has a value for each column");
      out.raw(own_.first);
      for (std::size_t i = 0; i < row.size(); ++i) {
        if (row[i].is_null()) continue;
        switch (const Rowset::Column& column = columns_[i]; column.type) {
          case Rowset::Type::Variant: out.typed_element(elements_[i], row[i]); break;
          case Rowset::Type::Xml: out.raw(tags_[i].first, row[i].text(), tags_[i].second); break;
          case Rowset::Type::List: write_list(column, elements_[i], rowset_.lists.at(row[i].integer()), out); break;
          case Rowset::Type::Table: nested_[i].write(rowset_.lists.at(row[i].integer()), out); break;
          default: out.raw(tags_[i].first).value(row[i]).raw(tags_[i].second);
        }
      }
      out.raw(own_.second).guard_size();
    }
  }

 private:
  using Tags = std::pair<std::string, std::string>;
  static Tags tags_of(const std::string& element) { return {'<' + element + '>', "</" + element + '>'}; }

  const Rowset& rowset_;
  std::span<const Rowset::Column> columns_;
  std::vector<std::string> elements_;
  Tags own_;
  std::vector<Tags> tags_;
  std::vector<RowWriter> nested_;
};

}  // namespace

void write_schema(const Rowset& rowset, Output& out) {
  out.raw(kSchemaStart);
  declare_columns(rowset, rowset.columns, out);
  out.raw("</xsd:sequence></xsd:complexType></xsd:schema>");
}

void write_data(const Rowset& rowset, Output& out) { RowWriter(rowset, rowset.columns, "row").write(rowset.rows, out); }

RowsetReader::RowsetReader(const xml::Element& root) {
  for (const xml::Element& declaration : declared_columns(root)) {
    positions_[std::string(attribute_text(declaration, "name"))] = rowset_.columns.size();
    rowset_.columns.push_back(read_column(declaration));
  }
}

void RowsetReader::add(const xml::Element& row) {
  Rowset::Row& values = rowset_.rows.emplace_back();
  for (const xml::Element& cell : row.children) {
    const auto [found, is_new] = positions_.try_emplace(cell.name, rowset_.columns.size());
    if (is_new) rowset_.columns.push_back({xml::decode_name(cell.name), Rowset::Type::Variant});
    values.resize(rowset_.columns.size());
    read_cell(cell, rowset_.columns[found->second], values[found->second], rowset_);
  }
}

Rowset RowsetReader::finish() {
  for (Rowset::Row& row : rowset_.rows) row.resize(rowset_.columns.size());
  return std::move(rowset_);
}

}  // namespace ck::xmla
