#include <algorithm>
#include <limits>
#include <ranges>

#include "base/text.h"
#include "model/cube/lowering.h"

namespace ck::assl {
namespace {

using star::AttributeId;
using Order = star::Attribute::Order;

/// The feature, if any, by which the members come from somewhere other than a data source view.
std::string_view foreign_origin(const Object& dimension) {
  const std::string_view binding = binding_type(dimension);
  if (binding == "TimeBinding") return "Server time dimensions";
  if (binding == "DimensionBinding" || binding == "CubeDimensionBinding") return "Linked dimensions";
  return "";
}

model::Attribute show_attribute(const Object& attribute) {
  model::Attribute shown{
      .label = attribute.label(),
      .has_hierarchy = attribute.flag("AttributeHierarchyEnabled", true),
      .aggregatable = attribute.flag("IsAggregatable", true),
      .type = std::string(attribute.text("Type", "Regular")),
      .default_member = std::string(attribute.text("DefaultMember")),
      .naming_template = std::string(attribute.text("NamingTemplate")),
      .data_member_caption = std::string(attribute.text("MembersWithDataCaption")),
      .data_members_visible = attribute.choice("MembersWithData", {"NonLeafDataVisible", "NonLeafDataHidden"}) == 0};
  shown.label.display_folder = attribute.text("AttributeHierarchyDisplayFolder");
  shown.label.visible = attribute.flag("AttributeHierarchyVisible", true);
  return shown;
}

class DimensionLowering {
 public:
  DimensionLowering(const Object& object, Lowering& lowering)
      : object_(object),
        lowering_(lowering),
        dimension_(lowering.database.schema.dimensions.emplace_back()),
        facts_(lowering.dimensions.emplace_back()),
        attributes_(object.items("Attributes", "attribute")) {
    dimension_.id = object.id();
    dimension_.name = object.name();
  }

  void run() {
    if (attributes_.size() > kMaxAttributes) {
      fail(ErrorKind::Limit, "The {} has {} attributes, and the limit is {}.", object_.describe(), attributes_.size(),
           kMaxAttributes);
    }
    facts_.attributes = Index(attributes_);
    collation_ = object_.collation(lowering_.database.schema.collation);
    if (const std::string_view origin = foreign_origin(object_); origin.empty()) {
      view_ = lowering_.bindings.view_of(object_);
    } else {
      lowering_.gaps.refuse_processing(origin, object_, dimension_.unsupported);
    }
    dimension_.unknown_name = object_.text("UnknownMemberName", "Unknown");
    LoadSettings settings = lower_load_settings({&object_}, lowering_.gaps, dimension_.unsupported);
    dimension_.errors = std::move(settings.errors);
    dimension_.is_live = settings.storage != star::Storage::Molap;
    dimension_.caching = std::move(settings.caching);
    if (object_.flag("WriteEnabled", false)) lowering_.gaps.note("Write-enabled dimensions", object_);
    facts_.shown = {.label = object_.label(),
                    .type = std::string(object_.text("Type", "Regular")),
                    .all_member_name = std::string(object_.text("AttributeAllMemberName", "All")),
                    .unknown_visible = object_.choice("UnknownMember", {"None", "Visible", "Hidden"}) == 1,
                    .missing_members = static_cast<model::MissingMembers>(
                        object_.choice("MdxMissingMemberMode", {"Default", "Ignore", "Error"})),
                    .all_member_translations = object_.translations("AttributeAllMemberTranslations"),
                    .unknown_member_translations = object_.translations("UnknownMemberTranslations")};

    for (const Object& attribute : attributes_) add_attribute(attribute);
    find_key_and_parent();
    add_relationships();
    reject_cycles();
    for (std::size_t id = 0; id < attributes_.size(); ++id) set_order(AttributeId(id));
    add_hierarchies();
    for (std::size_t id = 0; id < attributes_.size(); ++id) add_companions(AttributeId(id));
    if (object_.has("MiningModelID")) bind_to_mining_model();
  }

 private:
  /// Its rows are then the model's `DIMENSION_CONTENT`, so its view may ask for nothing else.
  void bind_to_mining_model() {
    dimension_.mined = find_mining_model(object_, lowering_.definition);
    dimension_.is_live = false;
    const std::vector<star::Item>& keys = dimension_.attributes[dimension_.key].keys;
    const std::string query = ascii_upper(trim(lowering_.database.schema.tables[keys.front().table].definition.query));
    if (keys.size() > 1 || keys.front().column != "NODE_UNIQUE_NAME" || !query.ends_with("DIMENSION_CONTENT")) {
      lowering_.gaps.refuse_processing("Mining dimensions that are not all of DIMENSION_CONTENT by NODE_UNIQUE_NAME",
                                       object_, dimension_.unsupported);
    }
  }

  star::Item column(const Object& item) {
    if (view_) return lowering_.bindings.column(*view_, item, collation_);
    return {.table = lowering_.bindings.no_table(), .type = read_data_type(item).value_or(DataType::Text)};
  }

  void add_attribute(const Object& object) {
    star::Attribute& attribute = dimension_.attributes.emplace_back();
    attribute.id = object.id();
    attribute.name = object.name();
    for (const Object& key : object.items("KeyColumns")) {
      if (attribute.keys.emplace_back(column(key)).type == DataType::Null) object.reject("a key cannot be Binary.");
    }
    if (attribute.keys.empty()) {
      if (view_) object.reject("it has no KeyColumns.");
      attribute.keys.push_back({lowering_.bindings.no_table()});
    }
    if (object.has("NameColumn")) {
      attribute.name_column = column(*object.part("NameColumn"));
      attribute.name_column->type = DataType::Text;
    }
    if (object.has("ValueColumn")) attribute.value_column = column(*object.part("ValueColumn"));
    discretize(object, attribute);

    if (object.has("SkippedLevelsColumn")) lowering_.gaps.note("Skipped levels", object);
    if (attribute.value_column && attribute.value_column->type == DataType::Null) {
      lowering_.gaps.note("Binary member values", object);
    }
    facts_.shown.attributes.push_back(show_attribute(object));
    facts_.not_optimized.push_back(is_not_optimized(object));
  }

  /// Stores the column's text for each member of `owner`.
  AttributeId add_companion(AttributeId owner, std::string_view purpose, const Object& item) {
    const AttributeId id(dimension_.attributes.size());
    star::Item text = column(item);
    text.type = DataType::Text;
    text.nulls = star::NullProcessing::ZeroOrBlank;
    text.collation = Collation::named("Latin1_General_BIN2");
    const std::string name = ck::format("{} ({})", dimension_.attributes[owner].name, purpose);
    dimension_.attributes.push_back({.id = ck::format("{}/{}", dimension_.attributes[owner].id, purpose),
                                     .name = name,
                                     .keys = {text},
                                     .is_companion = true});
    dimension_.attributes[dimension_.is_parent(owner) ? dimension_.key : owner].relationships.push_back({id});
    facts_.shown.attributes.push_back({.label = {.name = name, .visible = false}, .has_hierarchy = false});
    facts_.not_optimized.push_back(true);
    return id;
  }

  void add_companions(AttributeId owner) {
    for (const auto& [property, companion] :
         {std::pair("UnaryOperatorColumn", &model::Attribute::unary_operator),
          std::pair("CustomRollupColumn", &model::Attribute::custom_rollup),
          std::pair("CustomRollupPropertiesColumn", &model::Attribute::custom_rollup_properties)}) {
      if (!attributes_[owner].has(property)) continue;
      const AttributeId id = add_companion(owner, property, *attributes_[owner].part(property));
      facts_.shown.attributes[owner].*companion = id;
    }
    add_captions(owner);
  }

  void add_captions(AttributeId owner) {
    const Object& object = attributes_[owner];
    if (object.has("NamingTemplateTranslations")) lowering_.gaps.note("Translations of naming templates", object);
    for (const Object& translation : object.items("Translations")) {
      if (translation.has("MembersWithDataCaption")) lowering_.gaps.note("Translations of naming templates", object);
      const int language = translation.language();
      const auto& known = facts_.shown.attributes[owner].member_captions;
      if (!translation.has("CaptionColumn") || language == 0) continue;
      if (std::ranges::contains(known | std::views::keys, language))
        object.reject("it has two CaptionColumns for the language {}.", language);
      if (dimension_.attributes[owner].discretization != star::Attribute::Discretization::None) {
        lowering_.gaps.note("Translations of buckets", object);
        continue;
      }
      const AttributeId id =
          add_companion(owner, ck::format("Caption {}", language), *translation.part("CaptionColumn"));
      facts_.shown.attributes[owner].member_captions.emplace_back(language, id);
    }
  }

  void discretize(const Object& object, star::Attribute& attribute) {
    using Method = star::Attribute::Discretization;
    const std::size_t method = object.choice(
        "DiscretizationMethod", {"None", "Automatic", "EqualAreas", "Clusters", "Thresholds", "UserDefined"});
    if (method == 0) return;
    if (attribute.keys.size() != 1) object.reject("a discretized attribute must have exactly one key column.");
    if (object.text("Usage", "Regular") != "Regular") object.reject("a key or parent attribute cannot be discretized.");
    if (method > 3) {
      lowering_.gaps.refuse_processing("Thresholds and user-defined groups", object_, dimension_.unsupported);
    }
    if (object.has("NamingTemplate")) lowering_.gaps.note("Naming templates for buckets", object);
    attribute.discretization = method == 3 ? Method::Clusters : Method::EqualAreas;
    attribute.buckets = static_cast<int>(
        std::min<std::int64_t>(object.integer("DiscretizationBucketCount", 0, 0), std::numeric_limits<int>::max()));
  }

  void find_key_and_parent() {
    std::optional<AttributeId> key;
    std::optional<AttributeId> parent;
    for (std::size_t id = 0; id < attributes_.size(); ++id) {
      const std::size_t usage = attributes_[id].choice("Usage", {"Regular", "Key", "Parent"});
      if (usage == 0) continue;
      std::optional<AttributeId>& slot = usage == 1 ? key : parent;
      if (slot) {
        object_.reject("both '{}' and '{}' have the Usage {}, but only one attribute can.", attributes_[*slot].name(),
                       attributes_[id].name(), attributes_[id].text("Usage"));
      }
      slot = AttributeId(id);
    }
    if (!key) object_.reject("no attribute has the Usage Key.");
    dimension_.key = *key;
    if (!parent) return;

    const Object& object = attributes_[*parent];
    const std::size_t columns = dimension_.attributes[*parent].keys.size();
    if (columns != dimension_.attributes[*key].keys.size()) {
      object.reject("it has {} key columns, but the key attribute has {}.", columns,
                    dimension_.attributes[*key].keys.size());
    }
    const std::size_t root = object.choice(
        "RootMemberIf", {"ParentIsBlankSelfOrMissing", "ParentIsBlank", "ParentIsSelf", "ParentIsMissing"});
    dimension_.parent_child = {*parent, root == 0 || root == 1, root == 0 || root == 2, root == 0 || root == 3};
  }

  bool related(AttributeId from, AttributeId to) const {
    return std::ranges::contains(dimension_.attributes[from].relationships, to, &star::Attribute::Relationship::to);
  }

  void add_relationships() {
    std::vector<bool> reached(attributes_.size());
    for (std::size_t position = 0; position < attributes_.size(); ++position) {
      // A parent attribute's members are the key's, so what it determines, the key does.
      const AttributeId from = dimension_.is_parent(AttributeId(position)) ? dimension_.key : AttributeId(position);
      for (const Object& relationship : attributes_[position].items("AttributeRelationships")) {
        const AttributeId to(facts_.attributes.resolve(relationship, "AttributeID", "attribute of the dimension"));
        if (to == dimension_.key) relationship.reject("a relationship cannot lead to the key attribute.");
        const bool rigid = relationship.choice("RelationshipType", {"Flexible", "Rigid"}) == 1 && !dimension_.is_live;
        if (dimension_.is_parent(to)) dimension_.parent_child->rigid |= rigid;
        if (dimension_.is_parent(to) || related(from, to)) continue;
        dimension_.attributes[from].relationships.push_back({to, rigid});
        if (!relationship.flag("Visible", true)) facts_.shown.attributes[from].hidden_properties.push_back(to);
        reached[to] = true;
      }
    }
    for (std::size_t position = 0; position < attributes_.size(); ++position) {
      const AttributeId id(position);
      if (reached[id] || id == dimension_.key || dimension_.is_parent(id)) continue;
      dimension_.attributes[dimension_.key].relationships.push_back({id});
    }
  }

  enum class Visit : std::uint8_t { NotYet, Open, Done };

  void reject_cycles() const {
    std::vector<Visit> visits(attributes_.size());
    for (std::size_t id = 0; id < attributes_.size(); ++id) visit(AttributeId(id), visits);
  }

  void visit(AttributeId id, std::vector<Visit>& visits) const {
    if (visits[id] == Visit::Done) return;
    if (visits[id] == Visit::Open) attributes_[id].reject("its relationships lead back to it in a cycle.");
    visits[id] = Visit::Open;
    for (const auto& relationship : dimension_.attributes[id].relationships) visit(relationship.to, visits);
    visits[id] = Visit::Done;
  }

  void set_order(AttributeId id) {
    constexpr Order kOrders[] = {Order::Name, Order::Key, Order::RelatedKey, Order::RelatedName};
    const Object& object = attributes_[id];
    star::Attribute& attribute = dimension_.attributes[id];
    attribute.order = kOrders[object.choice("OrderBy", {"Name", "Key", "AttributeKey", "AttributeName"})];
    if (attribute.order == Order::Name || attribute.order == Order::Key) return;

    const AttributeId by(facts_.attributes.resolve(object, "OrderByAttributeID", "attribute of the dimension"));
    const AttributeId from = dimension_.is_parent(id) ? dimension_.key : id;
    if (by == from || by == id) {
      attribute.order = attribute.order == Order::RelatedKey ? Order::Key : Order::Name;
      return;
    }
    attribute.order_by = by;
    if (related(from, by)) return;
    if (dimension_.path(from, by).empty()) {
      object.reject("it is ordered by '{}', but no relationship leads from it to that.", attributes_[by].name());
    }
    dimension_.attributes[from].relationships.push_back({by});
    facts_.shown.attributes[from].hidden_properties.push_back(by);
  }

  void add_hierarchies() {
    const std::vector<Object> hierarchies = object_.items("Hierarchies", "hierarchy");
    facts_.hierarchies = Index(hierarchies);
    Names names;
    for (std::size_t id = 0; id < attributes_.size(); ++id) {
      if (facts_.shown.attributes[id].has_hierarchy) names.add(attributes_[id]);
    }
    for (const Object& object : hierarchies) {
      names.add(object);
      const std::vector<Object> levels = object.items("Levels", "level");
      if (levels.empty()) object.reject("it has no levels.");
      const Index unique(levels);
      model::Hierarchy hierarchy{object.label(), std::string(object.text("AllMemberName", "All"))};
      hierarchy.all_member_translations = object.translations("AllMemberTranslations");
      std::vector<AttributeId>& used = dimension_.hierarchies.emplace_back();
      for (const Object& level : levels) {
        hierarchy.levels.push_back(read_level(level));
        const AttributeId attribute = hierarchy.levels.back().attribute;
        if (std::ranges::contains(used, attribute)) level.reject("an earlier level has the same attribute.");
        used.push_back(attribute);
      }
      facts_.shown.hierarchies.push_back(std::move(hierarchy));
    }
  }

  model::Level read_level(const Object& level) const {
    const AttributeId id(facts_.attributes.resolve(level, "SourceAttributeID", "attribute of the dimension"));
    if (dimension_.is_parent(id)) level.reject("a parent attribute cannot be a level.");
    if (!facts_.shown.attributes[id].has_hierarchy) {
      level.reject("its attribute '{}' has AttributeHierarchyEnabled set to false.", attributes_[id].name());
    }
    const bool hides = level.choice("HideMemberIf", {"Never", "OnlyChildWithNoName", "OnlyChildWithParentName",
                                                     "NoName", "ParentName"}) != 0;
    return {level.label(), id, std::string(hides ? level.text("HideMemberIf") : "")};
  }

  const Object& object_;
  Lowering& lowering_;
  star::Dimension& dimension_;
  DimensionFacts& facts_;
  std::vector<Object> attributes_;
  Collation collation_;
  std::optional<Bindings::View> view_;  ///< Absent if the members come from elsewhere.
};

}  // namespace

bool is_not_optimized(const Object& attribute) {
  return attribute.choice("AttributeHierarchyOptimizedState", {"FullyOptimized", "NotOptimized"}) == 1;
}

void lower_dimension(const Object& dimension, Lowering& lowering) { DimensionLowering(dimension, lowering).run(); }

}  // namespace ck::assl
