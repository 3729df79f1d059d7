#include "dax/info.h"

#include <algorithm>
#include <deque>

#include "dax/binder.h"
#include "dax/functions/table/lanes.h"

namespace ck::dax {
namespace {

struct Info {
  std::string_view name;    ///< After `INFO.`
  std::string_view rowset;  ///< Empty for a view.
};

constexpr Info kInfos[] = {
    {"ALTERNATEOFDEFINITIONS", "TMSCHEMA_ALTERNATE_OF_DEFINITIONS"},
    {"ANNOTATIONS", "TMSCHEMA_ANNOTATIONS"},
    {"ATTRIBUTEHIERARCHIES", "TMSCHEMA_ATTRIBUTE_HIERARCHIES"},
    {"CALCDEPENDENCY", "DISCOVER_CALC_DEPENDENCY"},
    {"CALCULATIONGROUPS", "TMSCHEMA_CALCULATION_GROUPS"},
    {"CALCULATIONITEMS", "TMSCHEMA_CALCULATION_ITEMS"},
    {"CALENDARS", "TMSCHEMA_CALENDARS"},
    {"CATALOGS", "DBSCHEMA_CATALOGS"},
    {"CHANGEDPROPERTIES", "TMSCHEMA_CHANGED_PROPERTIES"},
    {"COLUMNPERMISSIONS", "TMSCHEMA_COLUMN_PERMISSIONS"},
    {"COLUMNS", "TMSCHEMA_COLUMNS"},
    {"CSDLMETADATA", "DISCOVER_CSDL_METADATA"},
    {"CULTURES", "TMSCHEMA_CULTURES"},
    {"DATACOVERAGEDEFINITIONS", "TMSCHEMA_DATA_COVERAGE_DEFINITIONS"},
    {"DATASOURCES", "TMSCHEMA_DATA_SOURCES"},
    {"DEPENDENCIES", "DISCOVER_CALC_DEPENDENCY"},
    {"DETAILROWSDEFINITIONS", "TMSCHEMA_DETAIL_ROWS_DEFINITIONS"},
    {"EXCLUDEDARTIFACTS", "TMSCHEMA_EXCLUDED_ARTIFACTS"},
    {"EXPRESSIONS", "TMSCHEMA_EXPRESSIONS"},
    {"EXTENDEDPROPERTIES", "TMSCHEMA_EXTENDED_PROPERTIES"},
    {"FORMATSTRINGDEFINITIONS", "TMSCHEMA_FORMAT_STRING_DEFINITIONS"},
    {"FUNCTIONS", "MDSCHEMA_FUNCTIONS"},
    {"GROUPBYCOLUMNS", "TMSCHEMA_GROUP_BY_COLUMNS"},
    {"HIERARCHIES", "TMSCHEMA_HIERARCHIES"},
    {"KPIS", "TMSCHEMA_KPIS"},
    {"LEVELS", "TMSCHEMA_LEVELS"},
    {"LINGUISTICMETADATA", "TMSCHEMA_LINGUISTIC_METADATA"},
    {"MEASURES", "TMSCHEMA_MEASURES"},
    {"MODEL", "TMSCHEMA_MODEL"},
    {"OBJECTTRANSLATIONS", "TMSCHEMA_OBJECT_TRANSLATIONS"},
    {"PARTITIONS", "TMSCHEMA_PARTITIONS"},
    {"PERSPECTIVECOLUMNS", "TMSCHEMA_PERSPECTIVE_COLUMNS"},
    {"PERSPECTIVEHIERARCHIES", "TMSCHEMA_PERSPECTIVE_HIERARCHIES"},
    {"PERSPECTIVEMEASURES", "TMSCHEMA_PERSPECTIVE_MEASURES"},
    {"PERSPECTIVES", "TMSCHEMA_PERSPECTIVES"},
    {"PERSPECTIVETABLES", "TMSCHEMA_PERSPECTIVE_TABLES"},
    {"PROPERTIES", "DISCOVER_PROPERTIES"},
    {"QUERYGROUPS", "TMSCHEMA_QUERY_GROUPS"},
    {"REFRESHPOLICIES", "TMSCHEMA_REFRESH_POLICIES"},
    {"RELATEDCOLUMNDETAILS", "TMSCHEMA_RELATED_COLUMN_DETAILS"},
    {"RELATIONSHIPS", "TMSCHEMA_RELATIONSHIPS"},
    {"ROLEMEMBERSHIPS", "TMSCHEMA_ROLE_MEMBERSHIPS"},
    {"ROLES", "TMSCHEMA_ROLES"},
    {"STORAGETABLECOLUMNS", "DISCOVER_STORAGE_TABLE_COLUMNS"},
    {"STORAGETABLECOLUMNSEGMENTS", "DISCOVER_STORAGE_TABLE_COLUMN_SEGMENTS"},
    {"STORAGETABLES", "DISCOVER_STORAGE_TABLES"},
    {"TABLEPERMISSIONS", "TMSCHEMA_TABLE_PERMISSIONS"},
    {"TABLES", "TMSCHEMA_TABLES"},
    {"USERDEFINEDFUNCTIONS", "TMSCHEMA_FUNCTIONS"},
    {"VARIATIONS", "TMSCHEMA_VARIATIONS"},
    {"VIEW.COLUMNS", ""},
    {"VIEW.MEASURES", ""},
    {"VIEW.RELATIONSHIPS", ""},
    {"VIEW.TABLES", ""},
};
constexpr std::string_view kPrefix = "INFO.";

Tables read(const Batch& batch, const Rowsets& rowsets, std::string_view rowset, std::size_t width,
            const std::vector<Vector>& arguments) {
  semantic::LaneClasses classes = alike(batch, {}, arguments);
  Tables result{.set_of = share(std::move(classes.class_of))};
  std::vector<std::vector<Value>> columns(width);
  for (const std::uint32_t lane : classes.firsts) {
    Rowsets::Restrictions restrictions;
    for (std::size_t i = 0; i < arguments.size(); i += 2)
      restrictions.emplace_back(to_text(arguments[i][lane]), to_text(arguments[i + 1][lane]));
    std::vector<std::vector<Value>> rows = rowsets.rows(rowset, restrictions);
    batch.reserve(result.rows() + rows.size());
    for (std::vector<Value>& row : rows) {
      for (std::size_t i = 0; i < width; ++i) columns[i].push_back(std::move(row[i]));
    }
    result.ends.push_back(static_cast<std::uint32_t>(columns.front().size()));
  }
  for (std::vector<Value>& values : columns) result.columns.emplace_back(Vector(std::move(values)));
  return result;
}

ExpressionPtr bind_info(Call& call) {
  const std::string& name = call.syntax().name;
  const Definitions* query = call.binder().setting().definitions;
  if (query == nullptr || query->rowsets == nullptr)
    call.binder().fail(call.syntax(), name + " can be used only in a query that is run.", ErrorKind::Unsupported);
  if (call.size() % 2 != 0) call.fail(call[call.size() - 1], "Expected a value after the name of the restriction.");
  const Info& info = *std::ranges::find(kInfos, std::string_view(name).substr(kPrefix.size()), &Info::name);
  const std::string rowset = info.rowset.empty() ? name : std::string(info.rowset);
  const Rowsets& rowsets = *query->rowsets;

  Heading heading;
  for (const auto& [column, type] : rowsets.columns(rowset)) heading.push_back({.name = column, .type = type});
  std::vector<ExpressionPtr> arguments;
  for (const Syntax& argument : call.syntax().arguments) arguments.push_back(call.scalar(argument));
  return call.returns(heading, [&rowsets, rowset, arguments, width = heading.size()](const Batch& batch) {
    return read(batch, rowsets, rowset, width, values_of(batch, arguments));
  });
}

}  // namespace

FunctionFamily info_functions() {
  static std::deque<std::string> texts;
  static const std::vector<FunctionRecord> records = [] {
    std::vector<FunctionRecord> all;
    for (const auto& [name, rowset] : kInfos) {
      const bool is_view = rowset.empty();
      texts.push_back(ck::format("{}{}({}) -> table", kPrefix, name, is_view ? "" : "[Restriction, Value]..."));
      const char* signature = texts.back().c_str();
      texts.push_back(
          is_view ? ck::format("Like {}{}, with names in place of numbers.", kPrefix, name.substr(name.find('.') + 1))
                  : ck::format("The rows of {}.", rowset));
      all.push_back({signature, texts.back().c_str(), bind_info});
    }
    return all;
  }();
  return {"Information", records};
}

}  // namespace ck::dax
