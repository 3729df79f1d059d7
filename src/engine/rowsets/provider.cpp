// The rowsets that describe the server itself.

#include <array>

#include "engine/rowsets/answer.h"

namespace ck::engine::rowsets {
namespace {

using enum Rowset::Type;

constexpr Field kDataSourceColumns[] = {
    {"DataSourceName"}, {"DataSourceDescription"}, {"URL"}, {"DataSourceInfo"}, {"ProviderName"},
    {"ProviderType"},   {"AuthenticationMode"},
};
constexpr Restriction kDataSourceRestrictions[] = {
    {"DataSourceName"}, {"URL"}, {"ProviderName"}, {"ProviderType"}, {"AuthenticationMode"}};

void list_data_sources(Answer& answer) {
  answer.add({{"DataSourceName", kServerName},
              {"DataSourceDescription", ""},
              {"DataSourceInfo", ""},
              {"ProviderName", kServerName},
              {"ProviderType", "MDP"},
              {"AuthenticationMode", "Authenticated"}});
}

constexpr Field kPropertyColumns[] = {
    {"PropertyName"},       {"PropertyDescription"}, {"PropertyType"},
    {"PropertyAccessType"}, {"IsRequired", Boolean}, {"Value"},
};
constexpr Restriction kPropertyRestrictions[] = {{"PropertyName"}};

struct Property {
  std::string_view name;
  std::string_view type;
  std::string_view value;
  std::string_view access = "ReadWrite";
};

/// Those that a request may set, with their defaults.
constexpr Property kSettings[] = {
    {"Timeout", "int", "0"},
    {"Content", "string", "SchemaData", "Write"},
    {"Format", "string", "Native", "Write"},
    {"AxisFormat", "string", "TupleFormat", "Write"},
    {"ShowHiddenCubes", "boolean", "false"},
    {"ImpactAnalysis", "boolean", "0", "Write"},
    {"AllowRepeatedAdd", "boolean", "0", "Write"},
    {"LocaleIdentifier", "int", "1033"},
    {"MdxMissingMemberMode", "string", "Default", "Write"},
    {"DataSourceInfo", "string"},
    {"Dialect", "string"},
    {"SafetyOptions", "int"},
    {"SspropInitAppName", "string"},
    {"ClientProcessID", "int"},
    {"DbpropMsmdMDXCompatibility", "int", "0"},
    {"DbpropMsmdOptimizeResponse", "long", "0"},
    {"DbpropMsmdSubqueries", "int", "0"},
    {"SecuredCellValue", "int", "0"},
    {"DbpropMsmdActivityID", "string"},
    {"DbpropMsmdCurrentActivityID", "string"},
    {"DbpropMsmdRequestID", "string"},
    // A client may drop what is not listed, and these must reach the engine even if it then refuses them.
    {"Cube", "string", "", "Write"},
    {"Roles", "string"},
    {"EffectiveUserName", "string", "", "Write"},
    {"CustomData", "string", "", "Write"},
    {"BeginRange", "int", "-1", "Write"},
    {"EndRange", "int", "-1", "Write"},
    {"VisualMode", "int", "0", "Write"},
    {"ExecutionMode", "string", "Execute", "Write"},
    {"ReturnAffectedObjects", "int", "", "Write"},
    {"DbpropMsmdFlattened2", "boolean", "false"},
    {"ReturnCellProperties", "boolean", "false"},
};

/// Excel chooses the shape of its queries by the `Mdprop` masks, so they are those of Analysis Services.
constexpr Property kFacts[] = {
    {"ServerName", "string", kServerName},
    {"ProviderName", "string", kServerName},
    {"ProviderVersion", "string", kServerVersion},
    {"DBMSVersion", "string", kServerVersion},
    {"ProviderType", "int", "6"},
    {"StateSupport", "string", "Sessions"},
    {"MDXSupport", "string", "Core"},
    {"CatalogLocation", "int", "1"},
    {"DbpropCatalogTerm", "string", "Database"},
    {"DbpropTableTerm", "string", "Cube"},
    {"DbpropIdentifierCase", "int", "8"},
    {"DbpropQuotedIdentifierCase", "int", "8"},
    {"MdpropAxes", "int", "2147483647"},
    {"MdpropFlatteningSupport", "int", "1"},
    {"MdpropNamedLevels", "int", "3"},
    {"MdpropMdxCaseSupport", "int", "3"},
    {"MdpropMdxDdlExtensions", "int", "31"},
    {"MdpropMdxDescFlags", "int", "7"},
    {"MdpropMdxDrillFunctions", "int", "7"},
    {"MdpropMdxFormulas", "int", "63"},
    {"MdpropMdxJoinCubes", "int", "1"},
    {"MdpropMdxMemberFunctions", "int", "15"},
    {"MdpropMdxNamedSets", "int", "15"},
    {"MdpropMdxNonMeasureExpressions", "int", "0"},
    {"MdpropMdxNumericFunctions", "int", "2047"},
    {"MdpropMdxObjQualification", "int", "496"},
    {"MdpropMdxOuterReference", "int", "0"},
    {"MdpropMdxQueryByProperty", "boolean", "true"},
    {"MdpropMdxSetFunctions", "int", "524287"},
    {"MdpropMdxSlicer", "int", "2"},
    {"MdpropMdxStringCompop", "int", "15"},
    {"MdpropMdxSubqueries", "int", "63"},
};

void list_properties(Answer& answer) {
  const ServerView& server = answer.server();
  const auto add = [&](const Property& property) {
    const std::string_view sent = property.access == "Read" ? "" : server.properties.get(property.name);
    answer.add({{"PropertyName", property.name},
                {"PropertyDescription", property.name},
                {"PropertyType", property.type},
                {"PropertyAccessType", property.access},
                {"IsRequired", false},
                {"Value", optional_text(sent.empty() ? property.value : sent)}});
  };
  if (answer.allows("PropertyName", "Catalog")) {
    // Clients change database by asking for this property, so one that does not exist must fail here.
    const bool none = server.databases.empty() && server.properties.get("Catalog").empty();
    add({"Catalog", "string", none ? std::string() : server.current()->model().label.name});
  }
  for (const Property& setting : kSettings) add(setting);
  add({"UserName", "string", server.rights.user(), "Read"});
  for (const Property& fact : kFacts) add({fact.name, fact.type, fact.value, "Read"});
}

constexpr std::string_view kRestrictionFields[] = {"Name", "Type"};
constexpr Field kSchemaColumns[] = {
    {"SchemaName"},
    {"SchemaGuid", Uuid},
    {"Restrictions", List, kRestrictionFields},
    {"Description"},
    {"RestrictionsMask", UnsignedLong},
};
constexpr Restriction kSchemaRestrictions[] = {{"SchemaName"}};

std::string_view type_name(Type type) {
  switch (type) {
    case Boolean: return "xsd:boolean";
    case Type::DateTime: return "xsd:dateTime";
    case Short: return "xsd:short";
    case UnsignedShort: return "xsd:unsignedShort";
    case Int: return "xsd:int";
    case UnsignedInt: return "xsd:unsignedInt";
    case Long: return "xsd:long";
    case UnsignedLong: return "xsd:unsignedLong";
    default: return "xsd:string";
  }
}

void list_schemas(Answer& answer) {
  for (const Schema* schema : schemas()) {
    std::vector<Rowset::Row> restrictions;
    for (const Restriction& restriction : schema->restrictions) {
      restrictions.push_back({restriction.name, type_name(restriction.type)});
    }
    answer.add({{"SchemaName", schema->name},
                {"SchemaGuid", schema->guid},
                {"Restrictions", answer.list(std::move(restrictions))},
                {"Description", schema->description},
                {"RestrictionsMask", (std::uint64_t{1} << schema->restrictions.size()) - 1}});
  }
}

constexpr Field kEnumeratorColumns[] = {
    {"EnumName"}, {"EnumDescription"}, {"EnumType"}, {"ElementName"}, {"ElementDescription"}, {"ElementValue"},
};
constexpr Restriction kEnumeratorRestrictions[] = {{"EnumName"}};

void list_enumerators(Answer& answer) {
  constexpr std::string_view kEnums[][4] = {
      {"AuthenticationMode", "Unauthenticated", "Authenticated", "Integrated"},
      {"PropertyAccessType", "Read", "Write", "ReadWrite"},
      {"ProviderType", "TDP", "MDP", "DMP"},
  };
  for (const auto& names : kEnums) {
    for (const std::string_view element : std::span(names).subspan(1)) {
      answer.add({{"EnumName", names[0]}, {"EnumType", "string"}, {"ElementName", element}});
    }
  }
}

constexpr Field kLiteralColumns[] = {
    {"LiteralName"},           {"LiteralValue"},
    {"LiteralInvalidChars"},   {"LiteralInvalidStartingChars"},
    {"LiteralMaxLength", Int}, {"LiteralNameEnumValue", Int},
};
constexpr Restriction kLiteralRestrictions[] = {{"LiteralName"}};

void list_literals(Answer& answer) {
  struct Literal {
    std::string_view name;
    int number;
    int length;
    std::string_view invalid = ".";
    std::string_view value;
  };
  constexpr Literal kAll[] = {
      {"CATALOG_NAME", 2, 24},
      {"CATALOG_SEPARATOR", 3, 1, "", "."},
      {"COLUMN_ALIAS", 5, 255, "'\"[]"},
      {"COLUMN_NAME", 6, 14},
      {"CORRELATION_NAME", 7, 255, "'\"[]"},
      {"PROCEDURE_NAME", 14, 255},
      {"QUOTE_PREFIX", 15, 1, "", "["},
      {"SCHEMA_NAME", 16, 24},
      {"TABLE_NAME", 17, 24},
      {"TEXT_COMMAND", 18, 0, ""},
      {"USER_NAME", 19, 0, ""},
      {"CUBE_NAME", 21, 24},
      {"DIMENSION_NAME", 22, 14},
      {"HIERARCHY_NAME", 23, 10},
      {"LEVEL_NAME", 24, 255},
      {"MEMBER_NAME", 25, 255},
      {"PROPERTY_NAME", 26, 255},
      {"SCHEMA_SEPARATOR", 27, 1, "", "."},
      {"QUOTE_SUFFIX", 28, 1, "", "]"},
  };
  for (const Literal& literal : kAll) {
    answer.add({{"LiteralName", format("DBLITERAL_{}", literal.name)},
                {"LiteralValue", literal.value},
                {"LiteralInvalidChars", literal.invalid},
                {"LiteralInvalidStartingChars", literal.invalid.empty() ? "" : "0123456789 "},
                {"LiteralMaxLength", literal.length},
                {"LiteralNameEnumValue", literal.number}});
  }
}

}  // namespace

const Schema kDataSources{"DISCOVER_DATASOURCES",  "06C03D41-F66D-49F3-B1B8-987F7AF4CF18",
                          "This server.",          kDataSourceColumns,
                          kDataSourceRestrictions, list_data_sources};
const Schema kProperties{"DISCOVER_PROPERTIES",
                         "4B40ADFB-8B09-4758-97BB-636E8AE97BCF",
                         "The properties of requests and of the server.",
                         kPropertyColumns,
                         kPropertyRestrictions,
                         list_properties};
const Schema kSchemaRowsets{"DISCOVER_SCHEMA_ROWSETS",
                            "EEA0302B-7922-4992-8991-0E605D0E5593",
                            "The rowsets and their restrictions.",
                            kSchemaColumns,
                            kSchemaRestrictions,
                            list_schemas};
const Schema kEnumerators{"DISCOVER_ENUMERATORS",
                          "55A9E78B-ACCB-45B4-95A6-94C5065617A7",
                          "The enumerations of other rowsets.",
                          kEnumeratorColumns,
                          kEnumeratorRestrictions,
                          list_enumerators};
const Schema kLiterals{"DISCOVER_LITERALS",
                       "C3EF5ECB-0A07-4665-A140-B075722DBDC2",
                       "How names are written and quoted.",
                       kLiteralColumns,
                       kLiteralRestrictions,
                       list_literals};

}  // namespace ck::engine::rowsets
