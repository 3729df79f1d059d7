// CSDL with the annotations of [MS-CSDLBI]. Elements are in the order of its schema.

#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/xml.h"
#include "engine/csdl/names.h"
#include "engine/csdl/schema.h"
#include "model/cube/object.h"
#include "model/translation.h"

namespace ck::engine::csdl {
namespace {

using xml::Element;

constexpr std::string_view kEdm = "http://schemas.microsoft.com/ado/2008/09/edm";
constexpr std::string_view kBi = "http://schemas.microsoft.com/sqlbi/2010/10/edm/extensions";
/// What Analysis Services calls every model.
constexpr const char* kNamespace = "Sandbox";
/// Deeper folders are shown at this depth.
constexpr std::size_t kMaxFolderDepth = 32;

void set(Element& element, const Settings& attributes) {
  for (const auto& [name, value] : attributes) {
    if (!value.empty()) element.attributes.push_back({.name = std::string(name), .value = value});
  }
}

/// The name may begin with `bi:`. The result lasts until the parent gets another child.
Element& add(Element& parent, std::string_view name, const Settings& attributes = {}) {
  const bool is_annotation = name.starts_with("bi:");
  Element& child = parent.children.emplace_back(std::string(is_annotation ? kBi : kEdm), is_annotation ? "bi" : "",
                                                std::string(name.substr(is_annotation ? 3 : 0)));
  set(child, attributes);
  return child;
}

void add_texts(Element& parent, const Settings& texts) {
  for (const auto& [name, text] : texts) {
    if (!text.empty()) add(parent, ck::format("bi:{}", name)).text = text;
  }
}

std::string qualified(const std::string& name) { return ck::format("{}.{}", kNamespace, name); }
std::string when(bool holds, std::string_view text = "true") { return std::string(holds ? text : ""); }

Settings facets(const Property& property) {
  switch (property.type) {
    case DataType::Boolean: return {{"Type", "Boolean"}};
    case DataType::Integer: return {{"Type", "Int64"}};
    case DataType::Double: return {{"Type", "Double"}};
    case DataType::Decimal: return {{"Type", "Decimal"}, {"Precision", "19"}, {"Scale", "4"}};
    case DataType::DateTime: return {{"Type", "DateTime"}};
    case DataType::Text:
      return {{"Type", "String"}, {"MaxLength", "Max"}, {"Unicode", "true"}, {"FixedLength", "false"}};
    case DataType::Null: break;
  }
  if (property.is_measure) return {{"Type", "Double"}};
  return {{"Type", "Binary"}, {"MaxLength", "Max"}, {"FixedLength", "false"}};
}

/// Identifiers, by the names that they stand for.
class Identifiers {
 public:
  void add(std::string_view name, std::string identifier) { by_name_[Collation().fold(name)] = std::move(identifier); }
  /// Empty if there is none.
  std::string of(std::string_view name) const {
    const auto found = by_name_.find(Collation().fold(name));
    return found == by_name_.end() ? "" : found->second;
  }

 private:
  std::unordered_map<std::string, std::string> by_name_;
};

struct NamedEntity {
  const Entity* entity = nullptr;
  std::string name;
  Scope members;
  std::string row_number;
  Identifiers properties;
  Identifiers hierarchies;
};

struct NamedAssociation {
  const Association* association = nullptr;
  const NamedEntity* from = nullptr;
  const NamedEntity* to = nullptr;
  std::string name;
  std::string from_role;
  std::string to_role;
  std::string navigation;
};

struct Folder {
  std::string caption;
  Names properties;
  Names hierarchies;
  std::map<std::string, Folder> folders;  ///< By folded caption.

  /// `paths` is as in `Sales\Net;Favorites`.
  void file(std::string_view paths, Names Folder::* list, const std::string& identifier) {
    for (const std::string_view path : assl::split(paths, ';')) {
      Folder* folder = this;
      for (std::size_t depth = 0; const std::string_view part : assl::split(path, '\\')) {
        if (trim(part).empty() || ++depth > kMaxFolderDepth) continue;
        folder = &folder->folders.try_emplace(Collation().fold(trim(part)), std::string(trim(part))).first->second;
      }
      if (folder != this) (folder->*list).push_back(identifier);
    }
  }

  void write_inner(Element& parent) const {
    Scope scope;
    for (const auto& [key, folder] : folders) {
      const std::string name = scope.add(folder.caption);
      Element& element =
          add(parent, "bi:DisplayFolder", {{"Name", name}, {"Caption", when(name != folder.caption, folder.caption)}});
      for (const std::string& one : folder.properties) add(element, "bi:PropertyRef", {{"Name", one}});
      for (const std::string& one : folder.hierarchies) add(element, "bi:HierarchyRef", {{"Name", one}});
      folder.write_inner(element);
    }
  }
};

class Writer {
 public:
  Writer(const Schema& schema, Version version, int locale) : schema_(schema), version_(version), locale_(locale) {
    types_.add(kNamespace);
    entities_.reserve(schema.entities.size());
    for (const Entity& entity : schema.entities) name(entity);
    for (const Association& association : schema.associations) name(association);
  }

  std::string run() const {
    Element root{.space = std::string(kEdm), .name = "Schema"};
    const int tenths = std::to_underlying(version_);
    root.attributes.push_back({std::string(kBi), "bi", "Version", ck::format("{}.{}", tenths / 10, tenths % 10)});
    set(root, {{"Namespace", kNamespace}});
    write_container(add(root, "EntityContainer", {{"Name", kNamespace}}));
    for (const NamedEntity& entity : entities_) write_entity(entity, add(root, "EntityType", {{"Name", entity.name}}));
    for (const NamedAssociation& one : associations_)
      write_association(one, add(root, "Association", {{"Name", one.name}}));
    return xml::to_string(root);
  }

 private:
  void name(const Entity& entity) {
    NamedEntity& named = entities_.emplace_back(&entity, types_.add(entity.label.name));
    // No member may have the name of its type.
    named.members.add(named.name);
    for (const Property& one : entity.properties)
      named.properties.add(one.label.name, named.members.add(one.label.name));
    named.row_number = named.members.add(entity.row_number);
    for (const Hierarchy& hierarchy : entity.hierarchies) {
      const auto is_missing = [&](const Level& level) { return named.properties.of(level.column).empty(); };
      if (version_ < Version::WithHierarchies || hierarchy.levels.empty()) continue;
      if (std::ranges::none_of(hierarchy.levels, is_missing))
        named.hierarchies.add(hierarchy.label.name, named.members.add(hierarchy.label.name));
    }
    by_name_[entity.label.name] = &named;
  }

  void name(const Association& association) {
    const auto from = by_name_.find(association.from.entity);
    const auto to = by_name_.find(association.to.entity);
    if (from == by_name_.end() || to == by_name_.end()) return;
    const auto role = [](const Association::End& end) { return end.entity + '_' + end.column; };
    Scope roles;
    associations_.push_back({&association, from->second, to->second,
                             types_.add(association.from.entity + '_' + role(association.to)),
                             roles.add(role(association.from)), roles.add(role(association.to)),
                             from->second->members.add(role(association.to))});
  }

  model::Translation texts(const model::Label& label) const { return model::translated(label, locale_); }

  void set_label(Element& element, const model::Label& label, const std::string& identifier,
                 const std::optional<model::Label>& captioned_as = {}) const {
    const std::string caption = texts(captioned_as ? *captioned_as : label).caption;
    set(element, {{"Caption", when(caption != identifier || label.name != identifier, caption)},
                  {"Hidden", when(!label.visible)},
                  {"ReferenceName", when(label.name != identifier, label.name)}});
  }

  void document(Element& element, const model::Label& label, const std::string& prefix = "") const {
    std::string text = texts(label).description;
    if (!text.empty()) add(add(element, prefix + "Documentation"), prefix + "Summary").text = std::move(text);
  }

  static void refer(Element& parent, std::string_view list, const Names& names, const NamedEntity& entity,
                    std::string_view item = "bi:PropertyRef") {
    Element* element = nullptr;
    for (const std::string& name : names) {
      const std::string identifier = entity.properties.of(name);
      if (identifier.empty()) continue;
      if (element == nullptr) element = &add(parent, list);
      add(*element, item, {{"Name", identifier}});
    }
  }

  void write_container(Element& container) const {
    document(container, schema_.label);
    for (const NamedEntity& named : entities_) {
      Element& element = add(container, "EntitySet", {{"Name", named.name}, {"EntityType", qualified(named.name)}});
      document(element, named.entity->label);
      Element& annotation = add(element, "bi:EntitySet");
      set_label(annotation, named.entity->label, named.name);
      set(annotation, named.entity->settings);
    }
    const bool has_roles = version_ >= Version::WithConstraints;
    for (const NamedAssociation& one : associations_) {
      Element& element = add(container, "AssociationSet", {{"Name", one.name}, {"Association", qualified(one.name)}});
      add(element, "End", {{"EntitySet", one.from->name}, {"Role", when(has_roles, one.from_role)}});
      add(element, "End", {{"EntitySet", one.to->name}, {"Role", when(has_roles, one.to_role)}});
      add(element, "bi:AssociationSet",
          {{"State", when(!one.association->is_active, "Inactive")},
           {"CrossFilterDirection", when(one.association->filters_both_ways, "Both")}});
    }
    Element& annotation =
        add(container, "bi:EntityContainer",
            {{"Caption", texts(schema_.label).caption}, {"Culture", culture_of_locale(schema_.locale)}});
    const Collation& collation = schema_.collation;
    // Hiragana A and katakana A; Latin A and its full-width form.
    add(annotation, "bi:CompareOptions",
        {{"IgnoreCase", when(collation.equal("a", "A"))},
         {"IgnoreNonSpace", when(collation.equal("e", "\u00E9"))},
         {"IgnoreKanaType", when(collation.equal("\u3042", "\u30A2"))},
         {"IgnoreWidth", when(collation.equal("A", "\uFF21"))}});
    if (version_ < Version::WithCapabilities) return;
    Element& capabilities = add(annotation, "bi:ModelCapabilities");
    add_texts(capabilities, schema_.capabilities);
    add_texts(add(capabilities, "bi:DAXFunctions"), schema_.functions);
  }

  void write_entity(const NamedEntity& named, Element& type) const {
    const Entity& entity = *named.entity;
    Names key;
    for (const std::string& name : entity.key) key.push_back(named.properties.of(name));
    if (key.empty() || std::ranges::contains(key, "")) key = {named.row_number};
    Element& keys = add(type, "Key");
    for (const std::string& name : key) add(keys, "PropertyRef", {{"Name", name}});

    Element& number = add(add(type, "Property", {{"Name", named.row_number}, {"Type", "Int64"}, {"Nullable", "false"}}),
                          "bi:Property");
    set_label(number, {.name = entity.row_number, .visible = false}, named.row_number);
    set(number, {{"Contents", "RowNumber"}, {"Stability", "RowNumber"}});

    Folder folders;
    for (const Property& property : entity.properties) {
      const std::string name = named.properties.of(property.label.name);
      Element& element = add(type, "Property", {{"Name", name}});
      set(element, facets(property));
      set(element, {{"Nullable", when(!property.is_nullable || std::ranges::contains(key, name), "false")}});
      document(element, property.label);
      write_property(property, named, add(element, property.is_measure ? "bi:Measure" : "bi:Property"));
      folders.file(texts(property.label).display_folder, &Folder::properties, name);
    }
    for (const NamedAssociation& one : associations_) {
      if (one.from != &named) continue;
      Element& element = add(type, "NavigationProperty",
                             {{"Name", one.navigation},
                              {"Relationship", qualified(one.name)},
                              {"FromRole", one.from_role},
                              {"ToRole", one.to_role}});
      add(element, "bi:NavigationProperty");
    }

    Element& annotation = add(type, "bi:EntityType", {{"Contents", entity.contents}});
    refer(annotation, "bi:DisplayKey", entity.display_key, named, "bi:MemberRef");
    refer(annotation, "bi:DefaultDetails", entity.default_details, named, "bi:MemberRef");
    refer(annotation, "bi:DefaultImage", entity.default_image, named, "bi:MemberRef");
    for (const Hierarchy& hierarchy : entity.hierarchies) {
      const std::string name = named.hierarchies.of(hierarchy.label.name);
      if (name.empty()) continue;
      write_hierarchy(hierarchy, named, add(annotation, "bi:Hierarchy", {{"Name", name}}));
      folders.file(texts(hierarchy.label).display_folder, &Folder::hierarchies, name);
    }
    if (!folders.folders.empty()) folders.write_inner(add(annotation, "bi:DisplayFolders"));
  }

  void write_property(const Property& property, const NamedEntity& entity, Element& element) const {
    set_label(element, property.label, entity.properties.of(property.label.name), property.captioned_as);
    set(element, property.settings);
    set(element, {{"ActualType", when(property.is_measure && property.type == DataType::Null, "Any")}});
    if (property.kpi) write_kpi(*property.kpi, entity, element);
    add_texts(element, {{"DefaultValue", property.default_value}});
    refer(element, "bi:FormatBy", {property.format_by}, entity);
    refer(element, "bi:ApplyCulture", {property.culture_by}, entity);
    refer(element, "bi:GroupBy", property.group_by, entity);
    refer(element, "bi:FilterNullsBy", property.filter_nulls_by, entity);
    refer(element, "bi:OrderBy", property.order_by, entity);
    refer(element, "bi:RelatedTo", property.related_to, entity);
    if (version_ < Version::WithCapabilities) return;
    write_variations(property, element);
    for (const ExtendedProperty& one : property.extended) {
      Element& extended =
          add(element, "bi:ExtendedProperty", {{"Name", one.name}, {"Type", one.is_json ? "Json" : "String"}});
      add(extended, "bi:Value").text = one.value;
    }
  }

  void write_kpi(const Kpi& kpi, const NamedEntity& entity, Element& measure) const {
    Element& element =
        add(measure, "bi:Kpi", {{"StatusGraphic", kpi.status_graphic}, {"TrendGraphic", kpi.trend_graphic}});
    document(element, kpi.label, "bi:");
    refer(element, "bi:KpiGoal", {kpi.goal}, entity);
    refer(element, "bi:KpiStatus", {kpi.status}, entity);
    refer(element, "bi:KpiTrend", {kpi.trend}, entity);
  }

  void write_variations(const Property& property, Element& column) const {
    Element* list = nullptr;
    for (const Variation& variation : property.variations) {
      const auto way = std::ranges::find(associations_, variation.association,
                                         [](const NamedAssociation& one) { return one.association->name; });
      if (way == associations_.end()) continue;
      if (list == nullptr) list = &add(column, "bi:Variations");
      Element& element =
          add(*list, "bi:Variation", {{"Name", variation.name}, {"Default", when(variation.is_default)}});
      add(element, "bi:NavigationPropertyRef", {{"Name", way->navigation}});
      if (const std::string name = way->to->hierarchies.of(variation.hierarchy); !name.empty())
        add(element, "bi:DefaultHierarchyRef", {{"Name", name}});
      if (const std::string name = way->to->properties.of(variation.column); !name.empty())
        add(element, "bi:DefaultPropertyRef", {{"Name", name}});
    }
  }

  void write_hierarchy(const Hierarchy& hierarchy, const NamedEntity& entity, Element& element) const {
    const std::string own = entity.hierarchies.of(hierarchy.label.name);
    set_label(element, hierarchy.label, own);
    set(element, hierarchy.settings);
    document(element, hierarchy.label, "bi:");
    Scope levels;
    levels.add(own);
    for (const Level& level : hierarchy.levels) {
      const std::string name = levels.add(level.label.name);
      Element& written = add(element, "bi:Level", {{"Name", name}});
      set_label(written, level.label, name);
      set(written, level.settings);
      document(written, level.label, "bi:");
      refer(written, "bi:Source", {level.column}, entity);
      if (!level.hides_members.empty())
        add_texts(add(written, "bi:ContainsHiddenMembers"), {{"HideMembers", level.hides_members}});
    }
  }

  void write_association(const NamedAssociation& one, Element& element) const {
    const Association& association = *one.association;
    const auto add_end = [&](const std::string& role, const NamedEntity& entity, bool is_many) {
      add(element, "End", {{"Role", role}, {"Type", qualified(entity.name)}, {"Multiplicity", is_many ? "*" : "0..1"}});
    };
    add_end(one.from_role, *one.from, association.from.is_many);
    add_end(one.to_role, *one.to, association.to.is_many);
    const std::string from = one.from->properties.of(association.from.column);
    const std::string to = one.to->properties.of(association.to.column);
    if (version_ < Version::WithConstraints || from.empty() || to.empty()) return;
    Element& constraint = add(element, "ReferentialConstraint");
    add(add(constraint, "Principal", {{"Role", one.to_role}}), "PropertyRef", {{"Name", to}});
    add(add(constraint, "Dependent", {{"Role", one.from_role}}), "PropertyRef", {{"Name", from}});
  }

  const Schema& schema_;
  Version version_;
  int locale_;
  Scope types_;
  std::vector<NamedEntity> entities_;
  std::unordered_map<std::string_view, NamedEntity*> by_name_;
  std::vector<NamedAssociation> associations_;
};

}  // namespace

std::string write(const Schema& schema, Version version, int locale) { return Writer(schema, version, locale).run(); }

}  // namespace ck::engine::csdl
