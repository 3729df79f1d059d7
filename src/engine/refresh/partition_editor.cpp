#include "engine/refresh/partition_editor.h"

#include <algorithm>
#include <array>

#include <functional>
#include "base/date.h"
#include "engine/refresh/annotate.h"
#include "model/cube/annotations.h"
#include "model/cube/object.h"
#include "model/tabular/bim.h"
#include "model/tabular/passwords.h"

namespace ck::engine {
namespace {

using refresh::Part;
using refresh::policy::Cut;

class AsslEditor final : public PartitionEditor {
 public:
  AsslEditor(Draft& draft, const refresh::Table& table)
      : draft_(draft),
        definition_(draft.definition()),
        path_(assl_path(definition_->model->id, table)),
        group_(assl::find(definition_->assl, path_)),
        partitions_(group_.items("Partitions")) {}

  std::string annotate_table(std::string_view name, const std::string& text) override {
    xml::Element group = group_;
    std::erase_if(group.children, [](const xml::Element& child) {
      return child.name == "Partitions" || child.name == "AggregationDesigns";
    });
    assl::set_annotation(group, name, text);
    return alter(path_, std::move(group));
  }

  std::string create(const Cut& cut, const Part* pattern) override {
    constexpr auto kInherited =
        std::to_array<std::string_view>({"AggregationDesignID", "DirectQueryUsage", "ErrorConfiguration",
                                         "ProcessingMode", "ProcessingPriority", "StorageMode"});
    xml::Element partition = element("Partition");
    assl::set_property(partition, "ID", cut.id);
    define(cut, partition);
    if (pattern != nullptr) {
      for (const xml::Element& setting : partitions_.find(pattern->id)->children) {
        if (std::ranges::contains(kInherited, setting.name)) partition.children.push_back(setting);
      }
    }
    xml::Element command = element("Create");
    command.children.emplace_back(assl::write_path(path_)).name = "ParentObject";
    assl::collection(command, "ObjectDefinition").children.push_back(std::move(partition));
    return run(command);
  }

  std::string alter(const Part& part, const Cut& cut) override {
    xml::Element partition = *partitions_.find(part.id);
    assl::set_property(partition, "ID", part.id);
    define(cut, partition);
    return alter(path_of(part), std::move(partition));
  }

  std::string drop(const Part& part) override {
    xml::Element command = element("Delete");
    command.children.push_back(assl::write_path(path_of(part)));
    return run(command);
  }

  std::string merge(const Part& target, std::span<const Part* const> sources) override {
    xml::Element command = element("MergePartitions");
    for (const Part* source : sources) {
      assl::collection(command, "Sources").children.emplace_back(assl::write_path(path_of(*source))).name = "Source";
      drop(*source);
    }
    command.children.emplace_back(assl::write_path(path_of(target))).name = "Target";
    return xml::to_string(command);
  }

 private:
  static xml::Element element(std::string name) { return {std::string(assl::kSpace), "", std::move(name)}; }

  assl::Path path_of(const Part& part) const { return path_.child(assl::Kind::Partition, part.id); }

  void define(const Cut& cut, xml::Element& partition) const {
    assl::set_property(partition, "Name", cut.name);
    assl::set_annotation(partition, assl::kRange, cut.range);
    if (!cut.rows) return;
    std::erase_if(partition.children, [](const xml::Element& child) { return child.name == "Slice"; });
    xml::Element& source = assl::collection(partition, "Source") = element("Source");
    source.attributes.push_back({std::string(xml::kSchemaInstance), "xsi", "type", "QueryBinding"});
    assl::set_property(source, "DataSourceID", definition_->model->schema.sources[cut.rows->source].id);
    assl::set_property(source, "QueryDefinition", cut.rows->rows.query);
  }

  std::string alter(const assl::Path& path, xml::Element object) {
    xml::Element command = element("Alter");
    command.attributes.push_back({.name = "ObjectExpansion", .value = "ObjectProperties"});
    command.children.push_back(assl::write_path(path));
    assl::collection(command, "ObjectDefinition").children.push_back(std::move(object));
    return run(command);
  }

  std::string run(const xml::Element& command) {
    draft_.edit(assl::read_edit(command));
    return xml::to_string(command);
  }

  Draft& draft_;
  std::shared_ptr<const Definition> definition_;
  assl::Path path_;
  const xml::Element& group_;
  assl::Siblings partitions_;
};

class TmslEditor final : public PartitionEditor {
 public:
  TmslEditor(Draft& draft, const refresh::Table& table)
      : draft_(draft),
        definition_(draft.definition()),
        table_(tmsl::model_of(*definition_->tree).children("tables")[table.index]) {}

  std::string annotate_table(std::string_view name, const std::string& text) override {
    tmsl::Object table = table_;
    for (const tmsl::Property& property : tmsl::info(tmsl::Type::Table).properties) {
      const bool is_minor =
          property.target == tmsl::Type::Annotation || property.target == tmsl::Type::ExtendedProperty;
      if (property.kind == tmsl::Property::Kind::Children && !is_minor) table.erase(property.name);
    }
    set_annotation(table, name, text);
    return run("alter", "object", path_to(""), &table);
  }

  std::string create(const Cut& cut, const Part* pattern) override {
    tmsl::Object partition(tmsl::Type::Partition);
    for (const char* setting : {"mode", "queryGroup"}) {
      if (pattern != nullptr && object_of(*pattern).has(setting))
        partition.set(setting, std::string(object_of(*pattern).text(setting)));
    }
    if (cut.is_live || tmsl::model_of(*definition_->tree).text("defaultMode") == "directQuery")
      partition.set("mode", cut.is_live ? "directQuery" : "import");
    define(cut, partition);
    return run("create", "parentObject", path_to(""), &partition);
  }

  std::string alter(const Part& part, const Cut& cut) override {
    tmsl::Object partition = object_of(part);
    define(cut, partition);
    return run("alter", "object", path_to(part.name), &partition);
  }

  std::string drop(const Part& part) override { return run("delete", "object", path_to(part.name), nullptr); }

  std::string merge(const Part& target, std::span<const Part* const> sources) override {
    json::Value command = json::object();
    json::Value& merge = command.add("mergePartitions", json::object());
    merge.add("target", path_to(target.name));
    json::Value& paths = merge.add("sources", json::array());
    std::vector<std::string> names;
    for (const Part* source : sources) paths.children.push_back(path_to(names.emplace_back(source->name)));
    draft_.remove_partitions(table_.name(), names);
    return json::write(command, false);
  }

 private:
  const tmsl::Object& object_of(const Part& part) const { return table_.children("partitions")[part.index]; }

  json::Value path_to(const std::string& partition) const {
    json::Value path = json::object();
    path.add("database", json::string(std::string(definition_->tree->name())));
    path.add("table", json::string(std::string(table_.name())));
    if (!partition.empty()) path.add("partition", json::string(partition));
    return path;
  }

  static void set_annotation(tmsl::Object& object, std::string_view name, const std::string& text) {
    if (object.find("annotations", name) == nullptr)
      object.add("annotations", tmsl::Object(tmsl::Type::Annotation)).set("name", std::string(name));
    object.edit("annotations", name)->set("value", text);
  }

  void define(const Cut& cut, tmsl::Object& partition) const {
    partition.set("name", cut.name);
    if (!cut.range.empty()) set_annotation(partition, assl::kRange, cut.range);
    if (!cut.rows) return;
    tmsl::Object source(tmsl::Type::PartitionSource);
    if (cut.range.empty()) {
      source.set("type", "policyRange");
      source.set("start", ck::to_iso(cut.span->period().from));
      source.set("end", ck::to_iso(cut.span->period().to));
      source.set("granularity",
                 std::string(to_string(cut.is_live ? refresh::policy::Grain::Day : grain_of(*cut.span).value())));
    } else if (cut.rows->is_m) {
      source.set("type", "m");
      source.set("expression", cut.rows->rows.query);
    } else {
      source.set("type", "query");
      source.set("query", cut.rows->rows.query);
      source.set("dataSource", definition_->model->schema.sources[cut.rows->source].name);
    }
    partition.edit("source") = {std::move(source)};
  }

  std::string run(const char* verb, const char* address, const json::Value& path, const tmsl::Object* object) {
    const auto command_for = [&](const auto& shown) {
      json::Value command = json::object();
      json::Value& body = command.add(verb, json::object());
      body.add(address, path);
      if (object != nullptr)
        body.add(object->type() == tmsl::Type::Table ? "table" : "partition", tmsl::to_json(shown(*object)));
      return command;
    };
    draft_.edit(tmsl::read_edit(command_for(std::identity()).children.front()));
    tmsl::Masker masker(definition_->tree.get());
    return json::write(command_for(std::bind_front(&tmsl::Masker::without_passwords, &masker)), false);
  }

  Draft& draft_;
  std::shared_ptr<const Definition> definition_;
  const tmsl::Object& table_;
};

}  // namespace

std::unique_ptr<PartitionEditor> partition_editor(Draft& draft, const refresh::Table& table) {
  if (draft.definition()->tree) return std::make_unique<TmslEditor>(draft, table);
  return std::make_unique<AsslEditor>(draft, table);
}

}  // namespace ck::engine
