#include "model/cube/retain.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <set>
#include <utility>

#include "base/text.h"
#include "model/cube/annotations.h"
#include "model/cube/object.h"
#include "model/cube/passwords.h"
#include "model/tabular/from_assl.h"

namespace ck::assl {
namespace {

/// The elements of a collection, without adding one that is missing.
std::span<xml::Element> items(xml::Element& object, std::string_view name) {
  xml::Element* found = object.child(name);
  return found == nullptr ? std::span<xml::Element>() : found->children;
}

/// Puts the objects that the server has in its order, and the new ones after them.
void follow_order(const std::vector<xml::Element>& live, std::vector<xml::Element>& objects) {
  const Siblings old(live);
  std::multimap<std::size_t, xml::Element> placed;
  for (xml::Element& object : objects) {
    const xml::Element* twin = old.find(id_of(object));
    placed.emplace(twin == nullptr ? live.size() : twin - live.data(), std::move(object));
  }
  objects.clear();
  for (auto& [place, object] : placed) objects.push_back(std::move(object));
}

bool is_cut(const xml::Element& partition) { return find_annotation(partition, kRange) != nullptr; }

bool is_fact_table(std::string_view id, const xml::Element& group) {
  return std::ranges::any_of(group.items("Measures"), [&](const xml::Element& measure) {
    const xml::Element* item = measure.child("Source");
    const xml::Element* binding = item != nullptr ? item->child("Source") : nullptr;
    return binding != nullptr && equals_ignoring_case(binding->child_text("TableID"), id);
  });
}

class Retention {
 public:
  Retention(const xml::Element& live, xml::Element& database)
      : live_(live), database_(database), root_(NamedPath().child(Kind::Database, database)) {}

  std::vector<Retained> run() && {
    keep_annotations(live_, database_, root_);
    pair_up(live_, database_, root_, Kind::Cube,
            [&](const xml::Element& live, xml::Element& cube, const NamedPath& path) {
              pair_up(live, cube, path, Kind::MeasureGroup,
                      [&](const xml::Element& old, xml::Element& group, const NamedPath& at) {
                        keep_partitions(old, group, at, cube);
                      });
            });
    pair_up(live_, database_, root_, Kind::DataSource,
            [&](const xml::Element& old, xml::Element& source, const NamedPath& path) {
              keep_connection(old, source, path);
            });
    keep_missing(live_, database_, root_, Kind::DataSource,
                 [&](const xml::Element& source) { return used_sources_.contains(ascii_lower(id_of(source))); });
    pair_up(live_, database_, root_, Kind::Role,
            [&](const xml::Element& old, xml::Element& role, const NamedPath& path) { keep_members(old, role, path); });
    keep_missing(live_, database_, root_, Kind::Role,
                 [](const xml::Element& role) { return !role.items("Members").empty(); });
    // The database's own account is part of every connection that inherits it.
    keep_property(live_, database_, "DataSourceImpersonationInfo");
    return std::move(retained_);
  }

 private:
  /// Visits the objects of a kind that both parents have.
  static void pair_up(const xml::Element& live, xml::Element& parent, const NamedPath& path, Kind kind,
                      const auto& visit) {
    const Siblings old(live.items(info(kind).collection));
    for (xml::Element& object : items(parent, info(kind).collection)) {
      if (const xml::Element* twin = old.find(id_of(object))) visit(*twin, object, path.child(kind, object));
    }
  }

  /// Copies the wanted objects that only the live parent has, and gives the copies.
  std::span<xml::Element> keep_missing(const xml::Element& live, xml::Element& parent, const NamedPath& path, Kind kind,
                                       const auto& wanted) {
    const std::string_view name = info(kind).collection;
    const Siblings listed(parent.items(name));
    std::set<std::string> names;
    for (const xml::Element& object : parent.items(name)) names.insert(Collation().fold(name_of(object)));
    std::vector<xml::Element> kept;
    for (const xml::Element& object : live.items(name)) {
      if (listed.find(id_of(object)) != nullptr || !wanted(object)) continue;
      const NamedPath& at = retained_.emplace_back(path.child(kind, object)).object;
      if (names.contains(Collation().fold(name_of(object)))) {
        fail(
            ErrorKind::Invalid,
            "The server's {} has the name '{}', which the model gives to one with another ID. Rename the model's, give "
            "it that ID, or delete the server's.",
            describe_within(at.ids), name_of(object));
      }
      kept.push_back(object);
    }
    if (kept.empty()) return {};
    std::vector<xml::Element>& all = collection(parent, name).children;
    std::ranges::move(kept, std::back_inserter(all));
    return std::span(all).last(kept.size());
  }

  /// Of the object and of the major objects in it.
  void keep_annotations(const xml::Element& live, xml::Element& object, const NamedPath& path) {
    for (const xml::Element& annotation : live.items("Annotations")) {
      const std::string_view name = annotation.child_text("Name");
      if (!is_own_annotation(name) || find_annotation(object, name) != nullptr || name == kRange) continue;
      collection(object, "Annotations").children.push_back(annotation);
      retained_.push_back({path, format("annotation {} of ", name)});
    }
    for (const KindInfo& kind : kinds()) {
      if (kind.parent != path.kind()) continue;
      pair_up(live, object, path, kind.kind, [&](const xml::Element& old, xml::Element& child, const NamedPath& at) {
        keep_annotations(old, child, at);
      });
    }
  }

  void keep_partitions(const xml::Element& live, xml::Element& group, const NamedPath& path, const xml::Element& cube) {
    std::set<std::string> designs;
    // A policy's partitions hold all rows between them, so either they stay or the model's do.
    const bool has_policy = find_annotation(group, kPolicy) != nullptr;
    std::vector<xml::Element> replaced;
    if (has_policy && std::ranges::any_of(live.items("Partitions"), is_cut))
      replaced = std::exchange(collection(group, "Partitions").children, {});
    const std::size_t told = retained_.size();
    const bool yields = !has_policy && !group.items("Partitions").empty();
    const auto kept = keep_missing(live, group, path, Kind::Partition,
                                   [&](const xml::Element& partition) { return !yields || !is_cut(partition); });
    if (!replaced.empty()) retained_.resize(told);
    if (!replaced.empty() && !follow_model(std::move(replaced), group))
      retained_.push_back({path, std::string(kPolicyPartitions)});
    if (kept.empty()) return;
    for (const xml::Element& partition : kept) {
      designs.insert(ascii_lower(partition.child_text("AggregationDesignID")));
      const xml::Element* binding = partition.child("Source");
      if (binding != nullptr) used_sources_.insert(ascii_lower(binding->child_text("DataSourceID")));
    }
    follow_order(live.items("Partitions"), group.child("Partitions")->children);
    const auto used = [&](const xml::Element& design) { return designs.contains(ascii_lower(id_of(design))); };
    for (xml::Element& design : keep_missing(live, group, path, Kind::AggregationDesign, used))
      trim_design(design, cube);
  }

  /// Gives a policy the rows and settings of the model's one partition, if it took them from one before.
  bool follow_model(std::vector<xml::Element> listed, xml::Element& group) const {
    const Siblings live(group.items("Partitions"));
    std::erase_if(listed, [&](const xml::Element& partition) {
      const xml::Element* twin = live.find(id_of(partition));
      return is_cut(partition) || (twin != nullptr && annotation_flag(*twin, kFrozen));
    });
    if (listed.empty()) return true;
    const xml::Element* noted = find_annotation(group, kRows);
    const xml::Element* source = listed.front().child("Source");
    if (listed.size() > 1 || source == nullptr || noted == nullptr ||
        SharedRows::read(noted->child_text("Value")).partition.empty())
      return false;
    if (source->type() == "DsvTableBinding" &&
        (tmsl::is_tabular(database_) || !is_fact_table(source->child_text("TableID"), group)))
      return false;
    for (xml::Element& partition : items(group, "Partitions")) {
      for (const char* setting : {"AggregationDesignID", "ErrorConfiguration", "ProcessingMode"}) {
        if (!annotation_flag(partition, kFrozen)) keep_property(listed.front(), partition, setting);
      }
    }
    const auto text = [&](std::string_view name) { return std::string(source->child_text(name)); };
    set_annotation(group, kRows,
                   SharedRows{std::string(id_of(listed.front())), "", text("DataSourceID"), text("QueryDefinition"),
                              text("DbSchemaName"), text("DbTableName")}
                       .write());
    return true;
  }

  /// Takes out of a design, or of one of its aggregations, the dimensions and attributes that the model has no more.
  void trim_design(xml::Element& design, const xml::Element& cube) const {
    for (xml::Element& aggregation : items(design, "Aggregations")) trim_design(aggregation, cube);
    if (design.child("Dimensions") == nullptr) return;
    const Siblings roles(cube.items("Dimensions"));
    const Siblings dimensions(database_.items("Dimensions"));
    const auto dimension_of = [&](const xml::Element& use) {
      const xml::Element* role = roles.find(use.child_text("CubeDimensionID"));
      return role == nullptr ? nullptr : dimensions.find(role->child_text("DimensionID"));
    };
    std::erase_if(design.child("Dimensions")->children, [&](const xml::Element& use) { return !dimension_of(use); });
    for (xml::Element& use : items(design, "Dimensions")) {
      if (use.child("Attributes") == nullptr) continue;
      const Siblings attributes(dimension_of(use)->items("Attributes"));
      std::erase_if(use.child("Attributes")->children, [&](const xml::Element& attribute) {
        return !attributes.find(attribute.child_text("AttributeID"));
      });
    }
  }

  static void keep_property(const xml::Element& live, xml::Element& object, std::string_view name) {
    if (const xml::Element* property = live.child(name)) collection(object, name) = *property;
  }

  void keep_connection(const xml::Element& live, xml::Element& source, const NamedPath& path) {
    const std::string_view stored = live.child_text("ConnectionString");
    if (stored.empty()) return;
    const std::string_view given = source.child_text("ConnectionString");
    if (!same_connection(stored, given) || (has_password(given) && given != stored)) {
      retained_.push_back({path, "connection for "});
    }
    // A connection string means nothing under another provider.
    std::erase_if(source.children, [&](const xml::Element& property) {
      return property.name == "ManagedProvider" && live.child(property.name) == nullptr;
    });
    for (const auto* name : {"ManagedProvider", "ConnectionString", "ImpersonationInfo"}) {
      keep_property(live, source, name);
    }
  }

  void keep_members(const xml::Element& live, xml::Element& role, const NamedPath& path) {
    const auto who = [](const xml::Element& member) {
      return ascii_lower(member.child_text(member.child_text("Name").empty() ? "Sid" : "Name"));
    };
    std::set<std::string> listed;
    for (const xml::Element& member : role.items("Members")) listed.insert(who(member));
    const std::size_t before = listed.size();
    for (const xml::Element& member : live.items("Members")) {
      if (listed.insert(who(member)).second) collection(role, "Members").children.push_back(member);
    }
    if (listed.size() > before) retained_.push_back({path, "members of "});
  }

  const xml::Element& live_;
  xml::Element& database_;
  NamedPath root_;
  std::set<std::string> used_sources_;
  std::vector<Retained> retained_;
};

}  // namespace

std::vector<Retained> retain(const xml::Element& live, xml::Element& database) {
  return Retention(live, database).run();
}

}  // namespace ck::assl
