// A sketch's tables as a data source view, and its columns as bindings to that view.

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "support/assl.h"

namespace ck::tools::assl {
namespace {

struct Type {
  std::string_view sketch;
  std::string_view schema;
  std::string_view item;
};
constexpr Type kTypes[] = {
    {"bool", "boolean", "Boolean"},       {"byte", "unsignedByte", "UnsignedTinyInt"},
    {"short", "short", "SmallInt"},       {"int", "int", "Integer"},
    {"long", "long", "BigInt"},           {"float", "float", "Single"},
    {"double", "double", "Double"},       {"decimal", "decimal", "Currency"},
    {"date", "dateTime", "Date"},         {"text", "string", "WChar"},
    {"binary", "base64Binary", "Binary"},
};

struct Column {
  std::string name;
  const Type* type = nullptr;
  std::string expression;
};

std::vector<Column> columns_of(const Statement& table) {
  std::vector<Column> columns;
  const auto add = [&](const std::string& word, const std::string& expression) {
    const std::size_t colon = word.rfind(':');
    const Type* type = std::ranges::find(kTypes, word.substr(colon + 1), &Type::sketch);
    if (colon == std::string::npos || type == std::end(kTypes)) table.refuse(format("'{}' is not NAME:TYPE", word));
    columns.push_back({word.substr(0, colon), type, expression});
  };
  for (std::size_t i = 1; i < table.words.size(); ++i) add(table.words[i], "");
  for (const Statement* calculation : table.all("calculation")) add(calculation->name(), calculation->text);
  return columns;
}

bool is_table(const Statement& statement) { return statement.keyword == "table" || statement.keyword == "query"; }

std::string attribute(std::string_view name, std::string_view value) {
  std::string text = format(" {}=\"", name);
  xml::escape(value, text);
  return text + '"';
}

std::string table_schema(const Statement& table) {
  std::string text = "<xs:element" + attribute("name", xml::encode_name(table.name())) +
                     attribute("msprop:FriendlyName", table.name()) + attribute("msprop:DbTableName", table.name());
  text += table.keyword == "table"
              ? R"( msprop:DbSchemaName="dbo" msprop:TableType="Table")"
              : R"( msprop:IsLogical="True" msprop:TableType="View")" + attribute("msprop:QueryDefinition", table.text);
  text += "><xs:complexType><xs:sequence>";
  for (const Column& column : columns_of(table)) {
    text += "<xs:element" + attribute("name", xml::encode_name(column.name)) +
            attribute("msprop:DbColumnName", column.name);
    if (!column.expression.empty()) {
      text += R"( msprop:IsLogical="True")" + attribute("msprop:ComputedColumnExpression", column.expression);
    }
    text += format(R"( type="xs:{}" minOccurs="0"/>)", column.type->schema);
  }
  return text + "</xs:sequence></xs:complexType></xs:element>";
}

std::vector<std::string> encoded_names(const std::string& list) {
  std::vector<std::string> names = split(list, ',');
  for (std::string& name : names) name = xml::encode_name(name);
  return names;
}

std::string primary_key_schema(const Statement& table) {
  if (table.option("key").empty()) return "";
  std::string text = format(R"(<xs:unique name="{0}_Key" msdata:PrimaryKey="true"><xs:selector xpath=".//{0}"/>)",
                            xml::encode_name(table.name()));
  for (const std::string& name : encoded_names(table.option("key"))) text += format(R"(<xs:field xpath="{}"/>)", name);
  return text + "</xs:unique>";
}

std::string relation_schema(const Statement& relation, std::size_t number) {
  std::string text = format(R"(<msdata:Relationship name="Relation{}" msprop:IsLogical="True")", number);
  for (const std::string side : {"child", "parent"}) {
    const std::vector<std::string> parts = split(relation.word(side == "parent" ? 1 : 0), '.');
    if (parts.size() != 2) relation.refuse("each side must be TABLE.COLUMNS");
    text += attribute("msdata:" + side, xml::encode_name(parts[0])) +
            attribute("msdata:" + side + "key", join(encoded_names(parts[1]), " "));
  }
  return text + "/>";
}

}  // namespace

xml::Element view(const Statement& root) {
  std::string tables, keys, relations;
  for (std::size_t i = 0; const Statement& statement : root.children) {
    if (statement.keyword == "relation") relations += relation_schema(statement, ++i);
    if (!is_table(statement)) continue;
    tables += table_schema(statement);
    keys += primary_key_schema(statement);
  }
  const std::string schema = format(
      R"(<xs:schema id="{0}" xmlns="" xmlns:xs="http://www.w3.org/2001/XMLSchema"
             xmlns:msdata="urn:schemas-microsoft-com:xml-msdata" xmlns:msprop="urn:schemas-microsoft-com:xml-msprop">
           <xs:element name="{0}" msdata:IsDataSet="true">
             <xs:complexType><xs:choice minOccurs="0" maxOccurs="unbounded">{1}</xs:choice></xs:complexType>{2}
           </xs:element>
           <xs:annotation><xs:appinfo>{3}</xs:appinfo></xs:annotation>
         </xs:schema>)",
      kViewId, tables, keys, relations);
  return object("DataSourceView", kViewId,
                {element("DataSourceID", source_id(root)), element("Schema", {xml::parse(schema)})});
}

std::vector<xml::Element> data_items(const Statement& root, std::string_view name, const std::string& default_table,
                                     const std::string& columns) {
  const std::vector<std::string> parts = split(columns, '.');
  const std::string& table_name = parts.size() > 1 ? parts[0] : default_table;
  const auto table = std::ranges::find_if(
      root.children, [&](const Statement& statement) { return is_table(statement) && statement.name() == table_name; });
  if (table == root.children.end()) root.refuse(format("there is no table '{}'", table_name));
  const std::vector<Column> declared = columns_of(*table);
  std::vector<xml::Element> items;
  for (const std::string& column_name : split(parts.back(), ',')) {
    const auto column = std::ranges::find(declared, column_name, &Column::name);
    if (column == declared.end()) root.refuse(format("the table '{}' has no column '{}'", table_name, column_name));
    const xml::Element binding = element("Source", {element("TableID", table_name), element("ColumnID", column_name)});
    items.push_back(element(name, {element("DataType", column->type->item), typed("ColumnBinding", binding)}));
  }
  return items;
}

}  // namespace ck::tools::assl
