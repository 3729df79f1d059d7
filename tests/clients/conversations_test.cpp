// What Excel, Power BI and Management Studio rely on that the scripts in tests/scripts/clients cannot say.

#include "clients/office.h"

namespace ck::test {
namespace {

using testing::Not;

constexpr std::string_view kVersion =
    R"(<Version xmlns="http://schemas.microsoft.com/analysisservices/2008/engine/100" Sequence="922"/>)";
constexpr std::string_view kInShop = "<PropertyList><Catalog>Shop</Catalog></PropertyList>";

/// Excel reads by position. These are the columns of Analysis Services 2016; one without a type is text.
constexpr std::pair<std::string_view, std::string_view> kLayouts[] = {
    {"DBSCHEMA_CATALOGS",
     "CATALOG_NAME DESCRIPTION ROLES DATE_MODIFIED:dateTime COMPATIBILITY_LEVEL:int TYPE:int VERSION:long "
     "DATABASE_ID DATE_QUERIED:dateTime CURRENTLY_USED:boolean "},
    {"DBSCHEMA_TABLES",
     "TABLE_CATALOG TABLE_SCHEMA TABLE_NAME TABLE_TYPE TABLE_GUID:uuid DESCRIPTION TABLE_PROPID:unsignedInt "
     "DATE_CREATED:dateTime DATE_MODIFIED:dateTime TABLE_OLAP_TYPE "},
    {"MDSCHEMA_CUBES",
     "CATALOG_NAME SCHEMA_NAME CUBE_NAME CUBE_TYPE CUBE_GUID:uuid CREATED_ON:dateTime LAST_SCHEMA_UPDATE:dateTime "
     "SCHEMA_UPDATED_BY LAST_DATA_UPDATE:dateTime DATA_UPDATED_BY DESCRIPTION IS_DRILLTHROUGH_ENABLED:boolean "
     "IS_LINKABLE:boolean IS_WRITE_ENABLED:boolean IS_SQL_ENABLED:boolean CUBE_CAPTION BASE_CUBE_NAME "
     "CUBE_SOURCE:unsignedShort PREFERRED_QUERY_PATTERNS:unsignedShort "},
    {"MDSCHEMA_DIMENSIONS",
     "CATALOG_NAME SCHEMA_NAME CUBE_NAME DIMENSION_NAME DIMENSION_UNIQUE_NAME DIMENSION_GUID:uuid "
     "DIMENSION_CAPTION DIMENSION_ORDINAL:unsignedInt DIMENSION_TYPE:short DIMENSION_CARDINALITY:unsignedInt "
     "DEFAULT_HIERARCHY DESCRIPTION IS_VIRTUAL:boolean IS_READWRITE:boolean DIMENSION_UNIQUE_SETTINGS:int "
     "DIMENSION_MASTER_NAME DIMENSION_IS_VISIBLE:boolean "},
    {"MDSCHEMA_HIERARCHIES",
     "CATALOG_NAME SCHEMA_NAME CUBE_NAME DIMENSION_UNIQUE_NAME HIERARCHY_NAME HIERARCHY_UNIQUE_NAME "
     "HIERARCHY_GUID:uuid HIERARCHY_CAPTION DIMENSION_TYPE:short HIERARCHY_CARDINALITY:unsignedInt DEFAULT_MEMBER "
     "ALL_MEMBER DESCRIPTION STRUCTURE:short IS_VIRTUAL:boolean IS_READWRITE:boolean DIMENSION_UNIQUE_SETTINGS:int "
     "DIMENSION_MASTER_UNIQUE_NAME DIMENSION_IS_VISIBLE:boolean HIERARCHY_ORDINAL:unsignedInt "
     "DIMENSION_IS_SHARED:boolean HIERARCHY_IS_VISIBLE:boolean HIERARCHY_ORIGIN:unsignedShort "
     "HIERARCHY_DISPLAY_FOLDER INSTANCE_SELECTION:unsignedShort GROUPING_BEHAVIOR:unsignedShort STRUCTURE_TYPE "},
    {"MDSCHEMA_LEVELS",
     "CATALOG_NAME SCHEMA_NAME CUBE_NAME DIMENSION_UNIQUE_NAME HIERARCHY_UNIQUE_NAME LEVEL_NAME LEVEL_UNIQUE_NAME "
     "LEVEL_GUID:uuid LEVEL_CAPTION LEVEL_NUMBER:unsignedInt LEVEL_CARDINALITY:unsignedInt LEVEL_TYPE:int "
     "DESCRIPTION CUSTOM_ROLLUP_SETTINGS:int LEVEL_UNIQUE_SETTINGS:int LEVEL_IS_VISIBLE:boolean "
     "LEVEL_ORDERING_PROPERTY LEVEL_DBTYPE:int LEVEL_MASTER_UNIQUE_NAME LEVEL_NAME_SQL_COLUMN_NAME "
     "LEVEL_KEY_SQL_COLUMN_NAME LEVEL_UNIQUE_NAME_SQL_COLUMN_NAME LEVEL_ATTRIBUTE_HIERARCHY_NAME "
     "LEVEL_KEY_CARDINALITY:unsignedShort LEVEL_ORIGIN:unsignedShort "},
    {"MDSCHEMA_MEASURES",
     "CATALOG_NAME SCHEMA_NAME CUBE_NAME MEASURE_NAME MEASURE_UNIQUE_NAME MEASURE_CAPTION MEASURE_GUID:uuid "
     "MEASURE_AGGREGATOR:int DATA_TYPE:unsignedShort NUMERIC_PRECISION:unsignedShort NUMERIC_SCALE:short "
     "MEASURE_UNITS DESCRIPTION EXPRESSION MEASURE_IS_VISIBLE:boolean LEVELS_LIST MEASURE_NAME_SQL_COLUMN_NAME "
     "MEASURE_UNQUALIFIED_CAPTION MEASUREGROUP_NAME MEASURE_DISPLAY_FOLDER DEFAULT_FORMAT_STRING "},
    {"MDSCHEMA_PROPERTIES",
     "CATALOG_NAME SCHEMA_NAME CUBE_NAME DIMENSION_UNIQUE_NAME HIERARCHY_UNIQUE_NAME LEVEL_UNIQUE_NAME "
     "MEMBER_UNIQUE_NAME PROPERTY_TYPE:short PROPERTY_NAME PROPERTY_CAPTION DATA_TYPE:unsignedShort "
     "CHARACTER_MAXIMUM_LENGTH:unsignedInt CHARACTER_OCTET_LENGTH:unsignedInt NUMERIC_PRECISION:unsignedShort "
     "NUMERIC_SCALE:short DESCRIPTION PROPERTY_CONTENT_TYPE:short SQL_COLUMN_NAME LANGUAGE:unsignedShort "
     "PROPERTY_ORIGIN:unsignedShort PROPERTY_ATTRIBUTE_HIERARCHY_NAME PROPERTY_CARDINALITY MIME_TYPE "
     "PROPERTY_IS_VISIBLE:boolean "},
    {"MDSCHEMA_SETS",
     "CATALOG_NAME SCHEMA_NAME CUBE_NAME SET_NAME SCOPE:int DESCRIPTION EXPRESSION DIMENSIONS SET_CAPTION "
     "SET_DISPLAY_FOLDER SET_EVALUATION_CONTEXT:int "},
    {"MDSCHEMA_KPIS",
     "CATALOG_NAME SCHEMA_NAME CUBE_NAME MEASUREGROUP_NAME KPI_NAME KPI_CAPTION KPI_DESCRIPTION KPI_DISPLAY_FOLDER "
     "KPI_VALUE KPI_GOAL KPI_STATUS KPI_TREND KPI_STATUS_GRAPHIC KPI_TREND_GRAPHIC KPI_WEIGHT "
     "KPI_CURRENT_TIME_MEMBER KPI_PARENT_KPI_NAME ANNOTATIONS SCOPE:int "},
    {"MDSCHEMA_MEASUREGROUPS",
     "CATALOG_NAME SCHEMA_NAME CUBE_NAME MEASUREGROUP_NAME DESCRIPTION IS_WRITE_ENABLED:boolean "
     "MEASUREGROUP_CAPTION "},
    {"MDSCHEMA_MEASUREGROUP_DIMENSIONS",
     "CATALOG_NAME SCHEMA_NAME CUBE_NAME MEASUREGROUP_NAME MEASUREGROUP_CARDINALITY DIMENSION_UNIQUE_NAME "
     "DIMENSION_CARDINALITY DIMENSION_IS_VISIBLE:boolean DIMENSION_IS_FACT_DIMENSION:boolean DIMENSION_PATH:nested "
     "MeasureGroupDimension DIMENSION_GRANULARITY "},
    {"DISCOVER_SCHEMA_ROWSETS",
     "SchemaName SchemaGuid:uuid Restrictions:nested Name Type Description RestrictionsMask:unsignedLong "},
    {"DISCOVER_LITERALS",
     "LiteralName LiteralValue LiteralInvalidChars LiteralInvalidStartingChars LiteralMaxLength:int "
     "LiteralNameEnumValue:int "},
    {"DISCOVER_PROPERTIES",
     "PropertyName PropertyDescription PropertyType PropertyAccessType IsRequired:boolean Value "},
};

std::string layout_of(std::string_view body) {
  const auto after = [](std::string_view text, std::string_view start) {
    const std::size_t at = text.find(start);
    if (at == std::string_view::npos) return std::string_view("nested");
    text.remove_prefix(at + start.size());
    return text.substr(0, text.find('"'));
  };
  std::string layout;
  for (std::size_t at = 0; (at = body.find("sql:field=", at)) != std::string_view::npos; ++at) {
    const std::string_view tag = body.substr(at, body.find('>', at) - at);
    std::string_view type = after(tag, " type=\"");
    if (type.starts_with("xsd:")) type.remove_prefix(4);
    layout += after(tag, "sql:field=\"");
    layout += type == "string" ? " " : ck::format(":{} ", type);
  }
  return layout;
}

std::string session_header(std::string_view name, std::string_view id) {
  return ck::format(R"(<XA:{} xmlns:XA="urn:schemas-microsoft-com:xml-analysis" SessionId="{}"/>)", name, id);
}

class Conversations : public Office {
 protected:
  std::string post(std::string_view header, std::string_view method, std::string_view inside,
                   std::string_view properties) {
    const std::string envelope = ck::format(
        R"(<Envelope xmlns="http://schemas.xmlsoap.org/soap/envelope/"><Header>{0}</Header><Body>)"
        R"(<{1} xmlns="urn:schemas-microsoft-com:xml-analysis">{2}<Properties>{3}</Properties></{1}></Body></Envelope>)",
        header, method, inside, properties);
    const RawClient::Reply reply = client.post(envelope);
    EXPECT_EQ(reply.status, 200);
    EXPECT_THAT(strict_faults(xmla::read_request(envelope), reply.body), IsEmpty());
    return reply.body;
  }

  std::string discover(std::string_view header, std::string_view rowset, std::string_view restrictions,
                       std::string_view properties = kInShop) {
    return post(
        header, "Discover",
        ck::format("<RequestType>{}</RequestType><Restrictions><RestrictionList>{}</RestrictionList></Restrictions>",
                   rowset, restrictions),
        properties);
  }

  std::string execute(std::string_view header, std::string_view command) {
    return post(header, "Execute", ck::format("<Command>{}</Command>", command), kInShop);
  }

  std::string begin_session() {
    const std::string header =
        ck::format(R"(<BeginSession xmlns="urn:schemas-microsoft-com:xml-analysis"/>{})", kVersion);
    return xmla::read_response(execute(header, "<Statement/>")).session_id;
  }

  RawClient client{server.url()};
};

TEST_F(Conversations, ExcelConnectsAndReadsRowsetsByPosition) {
  const std::string known =
      discover(kVersion, "DISCOVER_PROPERTIES",
               "<PropertyName><Value>DbpropMsmdSubqueries</Value><Value>DbpropMsmdOptimizeResponse</Value>"
               "<Value>NoSuchProperty</Value></PropertyName>",
               "<PropertyList/>");
  EXPECT_EQ(xmla::read_response(known).rowset().rows.size(), 2);

  const std::string token = execute(ck::format("<BeginGetSessionToken/>{}", kVersion), "<Statement/>");
  EXPECT_THAT(token, HasSubstr("xml-analysis:empty"));
  EXPECT_THAT(token, Not(HasSubstr("Header")));

  const std::string id = begin_session();
  ASSERT_NE(id, "");
  for (const auto& [rowset, layout] : kLayouts) {
    EXPECT_THAT(layout_of(discover(session_header("Session", id), rowset, "")),
                testing::StartsWith(std::string(layout)))
        << rowset;
  }
}

TEST_F(Conversations, PowerBiCancelsAfterEachStatementAndGoesOn) {
  const std::string id = begin_session();
  const std::string session = session_header("Session", id);
  const std::string total = "<Statement>SELECT FROM Retail</Statement>";
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(cell_text(xmla::read_response(execute(session, total))), "1111");
    const std::string cancelled = execute(session, ck::format("<Cancel xmlns='{}'/>", engine::kCommandSpace));
    EXPECT_EQ(error_text(xmla::read_response(cancelled)), "");
  }
  EXPECT_EQ(error_text(xmla::read_response(execute(session_header("EndSession", id), "<Statement/>"))), "");
  EXPECT_THAT(error_text(xmla::read_response(execute(session, total))), HasSubstr(id));
}

TEST_F(Conversations, PowerBiAsksLiveForTheMeasuresThatTheDescriptionNames) {
  const std::string session = session_header("Session", begin_session());
  const std::string description =
      discover(session, "DISCOVER_CSDL_METADATA", "<PERSPECTIVE_NAME>Retail</PERSPECTIVE_NAME><VERSION>2.5</VERSION>");
  EXPECT_THAT(description, HasSubstr(R"(ReferenceName="Amount.FormatString")"));
  EXPECT_THAT(description, HasSubstr(R"(ReferenceName="Amount.ApplyCulture")"));

  const std::string card = post(session, "Execute",
                                R"(<Command><Statement>EVALUATE ROW("Amount", 'Sales'[Amount], )"
                                R"("Amount_FormatString", 'Sales'[Amount.FormatString], )"
                                R"("Amount_ApplyCulture", 'Sales'[Amount.ApplyCulture])</Statement></Command>)",
                                "<PropertyList><Catalog>Shop</Catalog><Cube>Retail</Cube><Format>Native</Format>"
                                "<LocaleIdentifier>1033</LocaleIdentifier></PropertyList>");
  const engine::Rowset answer = xmla::read_response(card).rowset();
  EXPECT_EQ(to_text(answer.at(0, "[Amount]")), "1111");
  EXPECT_EQ(to_text(answer.at(0, "[Amount_ApplyCulture]")), "en-US");
  EXPECT_THAT(card, HasSubstr(R"(name="_x005B_Amount_x005D_" minOccurs)"));
  EXPECT_THAT(card, HasSubstr(R"(name="_x005B_Amount_FormatString_x005D_" type="xsd:string")"));
}

TEST_F(Conversations, ManagementStudioSendsNoPropertiesAndRepeatsWithoutASchema) {
  const std::string explorer =
      discover(kVersion, "DISCOVER_XML_METADATA", "<ObjectExpansion>ExpandObject</ObjectExpansion>", "");
  EXPECT_THAT(explorer, HasSubstr("<Name>Shop</Name>"));
  EXPECT_THAT(explorer, Not(HasSubstr("SessionId")));

  const std::string cubes =
      discover(session_header("Session", begin_session()), "MDSCHEMA_CUBES", "<CUBE_SOURCE>3</CUBE_SOURCE>",
               "<PropertyList><Catalog>Shop</Catalog><Content>Data</Content></PropertyList>");
  EXPECT_THAT(cubes, HasSubstr("<CUBE_NAME>Finance</CUBE_NAME>"));
  EXPECT_THAT(cubes, HasSubstr("<CUBE_NAME>$Product</CUBE_NAME>"));
  EXPECT_THAT(cubes, Not(HasSubstr("xsd:schema")));
}

}  // namespace
}  // namespace ck::test
