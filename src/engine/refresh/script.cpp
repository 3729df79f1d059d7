// A plan as the XMLA or TMSL that a scheduler could send instead.

#include <algorithm>

#include "engine/objects.h"
#include "engine/refresh/report.h"
#include "engine/request.h"
#include "model/tabular/passwords.h"
#include "refresh/sources.h"

namespace ck::engine {
namespace {

using refresh::Part;
using refresh::Step;
using refresh::Verdict;
using Action = Verdict::Action;

class XmlaWriter {
 public:
  explicit XmlaWriter(const Agenda& agenda) : agenda_(agenda), model_(agenda.subject.model()) {}

  std::string write(std::span<const Step> layout) {
    xml::Element batch = element("Batch");
    batch.attributes.push_back({.name = "ProcessAffectedObjects", .value = "true"});
    for (const Step& step : layout) {
      if (!step.command.empty()) batch.children.push_back(xml::parse(step.command));
    }
    xml::Element dimensions = element("Parallel");
    xml::Element partitions = element("Parallel");
    xml::Element bindings = element("Bindings");
    for (const Verdict& verdict : agenda_.verdicts) {
      if (verdict.action == Action::Keep) continue;
      const char* type = verdict.action == Action::Update   ? "ProcessUpdate"
                         : verdict.action == Action::Append ? "ProcessAdd"
                                                            : "ProcessFull";
      (verdict.action == Action::Update ? dimensions : partitions)
          .children.push_back(process_command(path_of(*verdict.part), type));
      if (verdict.rows) bindings.children.push_back(binding(*verdict.part, *verdict.rows));
    }
    xml::Element closing = element("Parallel");
    for (const Step& step : agenda_.closing_steps) {
      for (const Part* part : step.parts) closing.children.push_back(process_command(path_of(*part), "ProcessIndexes"));
      if (!step.command.empty()) closing.children.push_back(xml::parse(step.command));
      if (model_.tabular) closing.children.push_back(process_command(database_path(model_.id), "ProcessRecalc"));
    }
    for (xml::Element* part : {&dimensions, &partitions, &closing, &bindings}) {
      if (!part->children.empty()) batch.children.push_back(std::move(*part));
    }
    return batch.children.empty() ? "" : xml::to_string(batch, true);
  }

 private:
  static xml::Element element(std::string name) { return {std::string(kCommandSpace), "", std::move(name)}; }

  assl::Path path_of(const Part& part) const {
    using enum assl::Kind;
    const assl::Path database = database_path(model_.id);
    if (part.table->kind == refresh::Table::Kind::Dimension) return database.child(Dimension, part.id);
    return database.child(Cube, part.table->cube_id).child(MeasureGroup, part.table->id).child(Partition, part.id);
  }

  xml::Element binding(const Part& part, const std::string& query) const {
    xml::Element binding = element("Binding");
    binding.children = assl::write_path(path_of(part)).children;
    xml::Element& source = binding.children.emplace_back(element("Source"));
    source.attributes.push_back({std::string(xml::kSchemaInstance), "xsi", "type", "QueryBinding"});
    assl::set_property(source, "DataSourceID", model_.schema.sources[refresh::origin_of(model_, part).source].id);
    assl::set_property(source, "QueryDefinition", query);
    return binding;
  }

  const Agenda& agenda_;
  const model::Database& model_;
};

json::Value refresh_of(const Agenda& agenda, Action action) {
  const model::Database& model = agenda.subject.model();
  json::Value objects = json::array();
  json::Value sources = json::array();
  for (const Verdict& verdict : agenda.verdicts) {
    if (verdict.action != action) continue;
    json::Value& path = objects.children.emplace_back(json::object());
    path.add("database", json::string(model.label.name));
    path.add("table", json::string(verdict.part->table->name));
    path.add("partition", json::string(verdict.part->name));
    if (!verdict.rows) continue;
    const bool is_m = refresh::origin_of(model, *verdict.part).is_m;
    json::Value& entry = sources.children.emplace_back(json::object());
    entry.add("originalObject", path);
    json::Value& source = entry.add("source", json::object());
    source.add("type", json::string(is_m ? "m" : "query"));
    source.add(is_m ? "expression" : "query",
               json::string(is_m ? tmsl::Masker(model.tabular->section).shown_m(*verdict.rows) : *verdict.rows));
  }
  if (objects.children.empty()) return {};
  json::Value refresh = json::object();
  refresh.add("type", json::string(action == Action::Load ? "full" : "add"));
  refresh.add("objects", std::move(objects));
  if (sources.children.empty()) return refresh;
  refresh.add("overrides", json::array()).children.emplace_back(json::object()).add("partitions", std::move(sources));
  return refresh;
}

std::string write_tmsl(const Agenda& agenda, std::span<const Step> layout) {
  json::Value operations = json::array();
  for (const Step& step : layout) {
    if (!step.command.empty()) operations.children.push_back(json::parse_own(step.command));
  }
  const auto add = [&](json::Value refresh) {
    if (refresh.children.empty()) return;
    operations.children.emplace_back(json::object()).add("refresh", std::move(refresh));
  };
  add(refresh_of(agenda, Action::Load));
  add(refresh_of(agenda, Action::Append));
  if (!agenda.closing_steps.empty()) {
    json::Value calculation = json::object();
    calculation.add("type", json::string("calculate"));
    calculation.add("objects", json::array())
        .children.emplace_back(json::object())
        .add("database", json::string(agenda.subject.model().label.name));
    add(std::move(calculation));
  }
  if (operations.children.empty()) return "";
  json::Value command = json::object();
  command.add("sequence", json::object()).add("operations", std::move(operations));
  return json::write(command);
}

}  // namespace

Rowset script_of(const Agenda& agenda, std::span<const Step> layout, bool is_tmsl) {
  Rowset rowset{{{"SCRIPT"}}};
  std::string text = is_tmsl ? write_tmsl(agenda, layout) : XmlaWriter(agenda).write(layout);
  if (!text.empty()) rowset.rows.push_back({std::move(text)});
  return rowset;
}

}  // namespace ck::engine
