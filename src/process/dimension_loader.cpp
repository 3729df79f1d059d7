#include "process/dimension_loader.h"

#include <algorithm>

#include "base/parallel.h"
#include "data/dimension_writer.h"
#include "data/stored_members.h"
#include "process/attribute_builder.h"
#include "process/member_order.h"
#include "process/parent_child.h"
#include "scan/accumulator.h"
#include "store/store.h"

namespace ck::process {
namespace {

using star::AttributeId;

void reorder(data::Members& members, std::span<const std::uint32_t> order) {
  for (Column& key : members.keys) key = data::gather(key.view(), order);
  if (members.names) members.names = data::gather(members.names->view(), order);
  if (members.values) members.values = data::gather(members.values->view(), order);
  for (auto& related : members.related) related = scan::pick(related, order);
  if (!members.origins.empty()) members.origins = scan::pick(members.origins, order);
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
      contents_.sibling_order = member_order(dimension_, contents_, dimension_.key,
                                             dimension_.attributes[dimension_.parent_child->attribute]);
    }
    contents_.report = errors_.finish(contents_.attributes[dimension_.key].count());
    // An extended dimension also has members that these rows lack.
    if (extended_ == nullptr) {
      contents_.report.fingerprint = rows_.tally().fingerprint;
      contents_.report.stamp = rows_.tally().stamp;
    }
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
    std::vector<star::Member>& successors = successors_[id];
    if (earlier_ != nullptr) {
      successors = builders_[id]->successors(*earlier_);
      members.origins = earlier_->stored(id).find_origins(members, successors);
    }
    const std::vector<std::uint32_t> order = member_order(dimension_, contents_, id, attribute);
    if (!std::ranges::is_sorted(order)) {
      reorder(members, order);
      builders_[id]->number(order, successors);
    }
    for (std::size_t r = 0; r < targets.size(); ++r) {
      members.related[r].push_back(contents_.attributes[attribute.relationships[r].to].count());
    }
    if (earlier_ == nullptr) return;
    successors.push_back(members.count());
    members.by_id = assign_ids(earlier_->members_by_id(id), successors);
  }

  /// `ProcessAdd` deletes and moves nothing: it takes only names and values from the rows of earlier members.
  void keep_earlier_members(AttributeId id, data::Members& members) {
    const std::vector<star::Member> adopted = builders_[id]->adopt_the_rest();
    const data::StoredMembers& stored = extended_->stored(id);
    const auto append = [&](Column& column, std::size_t from) { column.append(stored.gather(from, adopted).view()); };
    if (stored.name_column() == stored.key_count() && !members.names) members.names = members.keys.back();
    if (members.names) append(*members.names, stored.name_column());
    if (members.values) append(*members.values, stored.value_column().value());
    for (std::size_t k = 0; k < members.keys.size(); ++k) append(members.keys[k], k);

    const std::vector<star::Member> kept = builders_[id]->successors(*extended_);
    for (std::size_t r = 0; r < members.related.size(); ++r) {
      const AttributeId target = dimension_.attributes[id].relationships[r].to;
      const auto earlier = extended_->related(id, target);
      members.related[r].resize(members.count());
      for (std::size_t m = 0; m < kept.size(); ++m) members.related[r][kept[m]] = successors_[target][earlier[m]];
    }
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
