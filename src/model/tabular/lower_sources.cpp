#include <algorithm>
#include <unordered_set>

#include "base/text.h"
#include "model/cube/data_source.h"
#include "model/tabular/json.h"
#include "model/tabular/lowering.h"
#include "model/tabular/policies.h"

namespace ck::tmsl {
namespace {

using PartitionKind = tabular::Partition::Kind;

void flatten(const json::Value& value, const std::string& prefix, std::map<std::string, std::string>& out) {
  for (const json::Value& member : value.members()) {
    if (member.kind == json::Value::Kind::Object) {
      flatten(member, prefix + member.name + '.', out);
    } else if (member.kind != json::Value::Kind::Null) {
      out[prefix + member.name] = member.kind == json::Value::Kind::Array ? json::write(member, false) : member.text;
    }
  }
}

std::map<std::string, std::string> settings_of(const Place& source, std::string_view property) {
  std::map<std::string, std::string> settings;
  if (!source.object.has(property)) return settings;
  const json::Value value = json::parse(source.object.text(property));
  if (value.kind != json::Value::Kind::Object) source.reject("'{}' must be an object.", property);
  flatten(value, "", settings);
  return settings;
}

void lower_query(const Place& partition, const Object& source, const tabular::Model& model,
                 tabular::Partition& lowered) {
  if (source.has("expression")) partition.reject("its source has an expression, so its type must be m or calculated.");
  if (!source.has("dataSource")) partition.reject("its source has no dataSource.");
  lowered.text = source.text("query");
  lowered.table = {std::string(source.text("dbSchema")), std::string(source.text("dbTable"))};
  if (trim(lowered.text).empty() && lowered.table.name.empty()) {
    lowered.unsupported = ck::format("The {} has no query, so it cannot be refreshed.", partition.describe());
  }
  const std::string wanted = fold_name(source.text("dataSource"));
  const auto is_named = [&](const auto& candidate) { return fold_name(candidate.name) == wanted; };
  if (const auto found = std::ranges::find_if(model.sources, is_named); found != model.sources.end()) {
    lowered.source = star::SourceId(found - model.sources.begin());
    return;
  }
  const auto structured = std::ranges::find_if(model.section->sources, is_named);
  if (structured == model.section->sources.end()) {
    partition.reject("'dataSource' is '{}', but the model has no such data source.", source.text("dataSource"));
  }
  // Only M knows how to connect to a structured source.
  lowered.kind = PartitionKind::M;
  lowered.text = native_query(structured->name, lowered.text);
}

}  // namespace

star::DataSource lower_provider_source(const Object& source) {
  source::Properties properties{.managed_provider = std::string(source.text("provider")),
                                .max_connections = assl::connection_limit(source.integer("maxConnections")),
                                .query_seconds = static_cast<int>(std::max<std::int64_t>(source.integer("timeout"), 0)),
                                .snapshot_isolation = source.text("isolation") == "snapshot"};
  if (source.text("impersonationMode") == "impersonateAccount") {
    properties.account = source.text("account");
    properties.password = source.text("password");
  }
  return {std::string(source.has("asslId") ? source.text("asslId") : source.name()), std::string(source.name()),
          std::string(source.text("connectionString")),
          assl::dialect_of(source.text("provider"), source.text("connectionString")), std::move(properties)};
}

m::DataSource lower_structured_source(const Place& source, const Object& model) {
  m::DataSource lowered{.name = std::string(source.object.name()),
                        .options = settings_of(source, "options"),
                        .credential = settings_of(source, "credential")};
  constexpr std::string_view kAddress = "address.";
  for (const auto& [name, value] : settings_of(source, "connectionDetails")) {
    if (name == "protocol") lowered.protocol = value;
    if (name == "query") lowered.query = value;
    if (name.starts_with(kAddress)) lowered.address[name.substr(kAddress.size())] = value;
  }
  lowered.properties.max_connections =
      assl::connection_limit(source.object.has("maxConnections") ? source.object.integer("maxConnections")
                                                                 : model.integer("dataSourceDefaultMaxConnections"));
  return lowered;
}

void lower_partition_source(const Place& partition, const Object* source, const tabular::Model& model,
                            tabular::Partition& lowered, assl::Gaps& gaps) {
  const std::string_view type = source == nullptr ? "none" : source->text("type");
  lowered.kind = PartitionKind::Query;
  if (type == "query") return lower_query(partition, *source, model, lowered);
  lowered.kind = PartitionKind::M;
  if (type == "calculationGroup") {
    lowered.kind = PartitionKind::CalculationGroup;
  } else if (type == "m" || type == "calculated") {
    if (source->has("query"))
      partition.reject("its source is of type {}, which takes an expression, not a query.", type);
    lowered.text = source->text("expression");
    if (type == "calculated") lowered.kind = PartitionKind::Calculated;
    if (type == "m" && trim(lowered.text).empty()) {
      lowered.unsupported = ck::format("The {} has no expression, so it cannot be refreshed.", partition.describe());
    }
    if (source->flag("retainDataTillForceCalculate")) gaps.note("Settings of retainDataTillForceCalculate", partition);
  } else if (type == "none") {
    lowered.unsupported = ck::format("The {} has no source, so it cannot be refreshed.", partition.describe());
  }
}

void share_tables(const Object& definition, const tabular::Model& model, m::Section& section) {
  // Names in M heed case.
  std::unordered_set<std::string> taken;
  for (const m::Section::Shared& shared : section.expressions) taken.insert(shared.name);
  for (const m::DataSource& source : section.sources) taken.insert(source.name);
  for (std::size_t t = 0; const tabular::Table& table : model.tables) {
    std::string text = expression_under_policy(definition.children("tables")[t++]);
    if (text.empty() && table.partitions.size() == 1 && table.partitions.front().kind == PartitionKind::M)
      text = table.partitions.front().text;
    if (!text.empty() && !taken.contains(table.name)) section.expressions.push_back({table.name, std::move(text)});
  }
}

}  // namespace ck::tmsl
