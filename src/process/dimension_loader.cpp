#include "process/dimension_loader.h"

#include <algorithm>

#include "base/parallel.h"
#include "data/entries.h"
#include "process/attribute_builder.h"
#include "process/ordering.h"
#include "process/parent_child.h"
#include "scan/accumulator.h"
#include "store/store.h"

namespace ck::process {
namespace {

using Order = star::Attribute::Order;
using star::AttributeId;

void reorder(data::Members& members, std::span<const std::uint32_t> order) {
  for (Column& key : members.keys) key = data::gather(key.view(), order);
  if (members.names) members.names = data::gather(members.names->view(), order);
  if (members.values) members.values = data::gather(members.values->view(), order);
  for (auto& related : members.related) related = scan::pick(related, order);
}

class DimensionLoader {
 public:
  DimensionLoader(const Workshop& workshop, const Step& step, const std::string& object)
      : job_(workshop.job),
        dimension_(workshop.source_schema(step).dimensions[step.dimension]),
        earlier_(workshop.snapshot()->dimension(step.dimension).get()),
        extended_(step.action == Step::Action::ExtendDimension ? earlier_ : nullptr),
        rows_(workshop.source_schema(step), step.dimension),
        errors_(step.errors, workshop.job, workshop.environment.log_folder, object),
        builders_(dimension_.attributes.size()),
        built_(builders_.size()),
        successors_(builders_.size()) {
    rows_.read(workshop, step);
  }

  data::DimensionContents load() {
    rows_.note_lost_keys(errors_);
    contents_.attributes.resize(builders_.size());
    parallel_for(builders_.size(), [&](std::size_t, std::size_t a) {
      const AttributeId id(a);
      if (dimension_.is_parent(id)) return;
      builders_[a] = std::make_unique<AttributeBuilder>(dimension_, id, rows_.of(id), extended_);
    });
    for (std::size_t a = 0; a < builders_.size(); ++a) build(AttributeId(a));
    if (dimension_.parent_child) {
      contents_.parents =
          find_parents(dimension_, rows_.of(dimension_.key), *builders_[dimension_.key], extended_, errors_);
      contents_.sibling_order = order_of(dimension_.key, dimension_.attributes[dimension_.parent_child->attribute]);
    }
    contents_.report = errors_.finish(contents_.attributes[dimension_.key].count());
    return std::move(contents_);
  }

  Successors take_successors() { return std::move(successors_); }

 private:
  /// Builds the attributes that this one leads to first.
  void build(AttributeId id) {
    if (built_[id] || !builders_[id]) return;
    built_[id] = true;
    const star::Attribute& attribute = dimension_.attributes[id];
    std::vector<const AttributeBuilder*> targets;
    for (const auto& relationship : attribute.relationships) {
      build(relationship.to);
      targets.push_back(builders_[relationship.to].get());
    }
    job_.cancellation.poll();
    data::Members& members = contents_.attributes[id] = builders_[id]->choose(targets, errors_);
    if (extended_ != nullptr) keep_earlier_members(id, members);
    if (const std::vector<std::uint32_t> order = order_of(id, attribute); !std::ranges::is_sorted(order)) {
      reorder(members, order);
      builders_[id]->number(order);
    }
    for (std::size_t r = 0; r < targets.size(); ++r) {
      members.related[r].push_back(contents_.attributes[attribute.relationships[r].to].count());
    }
    if (earlier_ == nullptr) return;
    successors_[id] = builders_[id]->successors(*earlier_);
    successors_[id].push_back(members.count());
    members.by_id = assign_ids(earlier_->members_by_id(id), successors_[id]);
  }

  /// `ProcessAdd` deletes and moves nothing: it takes only names and values from the rows of earlier members.
  void keep_earlier_members(AttributeId id, data::Members& members) {
    const std::vector<star::Member> adopted = builders_[id]->adopt_the_rest();
    const auto append = [&](Column& column, const ColumnView& earlier) {
      column.append(data::gather(earlier, adopted).view());
    };
    const std::vector<ColumnView> keys = extended_->key_columns(id);
    const auto names = extended_->names(id);
    if (names && !members.names) members.names = members.keys.back();
    if (members.names) append(*members.names, names.value_or(keys.back()));
    if (members.values) append(*members.values, extended_->values(id).value());
    for (std::size_t k = 0; k < keys.size(); ++k) append(members.keys[k], keys[k]);

    const std::vector<star::Member> kept = builders_[id]->successors(*extended_);
    for (std::size_t r = 0; r < members.related.size(); ++r) {
      const AttributeId target = dimension_.attributes[id].relationships[r].to;
      const auto earlier = extended_->related(id, target);
      members.related[r].resize(members.count());
      for (std::size_t m = 0; m < kept.size(); ++m) members.related[r][kept[m]] = successors_[target][earlier[m]];
    }
  }

  std::vector<Ranks> key_ranks(AttributeId id) const {
    std::vector<Ranks> criteria;
    const auto& keys = contents_.attributes[id].keys;
    for (std::size_t i = 0; i < keys.size(); ++i) {
      criteria.push_back(ranks_of(keys[i].view(), dimension_.attributes[id].keys[i].collation));
    }
    return criteria;
  }

  /// Names sort as text, even where they are a key's digits. Buckets keep their own order.
  std::vector<Ranks> name_ranks(AttributeId id) const {
    const star::Attribute& attribute = dimension_.attributes[id];
    if (attribute.discretization != star::Attribute::Discretization::None) return key_ranks(id);
    const data::Members& members = contents_.attributes[id];
    const ColumnView names = (members.names ? *members.names : members.keys.back()).view();
    const Collation collation = attribute.name_column.value_or(attribute.keys.back()).collation;
    if (names.type == DataType::Text) return {ranks_of(names, collation)};
    Column texts{DataType::Text};
    for (std::size_t row = 0; row < names.size; ++row) texts.append_text(data::display_text(names.value(row)));
    return {ranks_of(texts.view(), collation)};
  }

  /// Each member's member of an attribute that it determines.
  std::vector<star::Member> follow(AttributeId from, AttributeId to) const {
    std::vector<star::Member> members = scan::sequence(contents_.attributes[from].count());
    const std::vector<AttributeId> path = dimension_.path(from, to);
    check(!path.empty(), "an attribute is ordered by one that it determines");
    for (std::size_t step = 1; step < path.size(); ++step) {
      const auto& relationships = dimension_.attributes[path[step - 1]].relationships;
      const auto found = std::ranges::find(relationships, path[step], &star::Attribute::Relationship::to);
      members = scan::pick(contents_.attributes[path[step - 1]].related[found - relationships.begin()], members);
    }
    return members;
  }

  /// The members of an attribute in the order that `rule` gives. Ties go by key.
  std::vector<std::uint32_t> order_of(AttributeId id, const star::Attribute& rule) const {
    std::vector<Ranks> criteria;
    if (rule.order == Order::Name) criteria = name_ranks(id);
    if (rule.order == Order::RelatedKey || rule.order == Order::RelatedName) {
      criteria = rule.order == Order::RelatedKey ? key_ranks(rule.order_by) : name_ranks(rule.order_by);
      const std::vector<star::Member> related = follow(id, rule.order_by);
      for (Ranks& ranks : criteria) {
        ranks.push_back(UINT64_MAX);  // For the unknown member.
        ranks = scan::pick(ranks, related);
      }
    }
    for (Ranks& ranks : key_ranks(id)) criteria.push_back(std::move(ranks));
    return sorted_rows(criteria, contents_.attributes[id].count());
  }

  const Job& job_;
  const star::Dimension& dimension_;
  const data::Dimension* earlier_;   ///< Null for a full load.
  const data::Dimension* extended_;  ///< The same, for `ProcessAdd` only.
  DimensionRows rows_;
  KeyErrors errors_;
  std::vector<std::unique_ptr<AttributeBuilder>> builders_;
  std::vector<bool> built_;
  Successors successors_;
  data::DimensionContents contents_;
};

}  // namespace

Successors load_dimension(const Workshop& workshop, const Step& step) {
  const std::string object = describe_object(step, workshop.model);
  workshop.job.emit({Event::Kind::StepBegin, object});
  auto loader = std::make_unique<DimensionLoader>(workshop, step, object);
  const data::DimensionContents contents = loader->load();
  Successors successors = loader->take_successors();
  loader.reset();

  const data::Dimension* earlier = workshop.snapshot()->dimension(step.dimension).get();
  const bool reads_all = step.action != Step::Action::ExtendDimension;
  const data::Signature signature = reads_all ? workshop.snapshot()->signature(step.dimension) : earlier->signature();
  workshop.transaction.put(data::dimension_entry(workshop.schema.dimensions[step.dimension]),
                           data::write_dimension(contents, signature, earlier, workshop.transaction));
  workshop.job.emit({Event::Kind::StepEnd, object, "", contents.report.rows});
  return successors;
}

}  // namespace ck::process
