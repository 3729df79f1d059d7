#include "scan/joins.h"

#include <algorithm>
#include <map>

#include "data/dimension.h"
#include "scan/accumulator.h"
#include "scan/relation.h"

namespace ck::scan {
namespace {

using star::Field;

void add_once(std::vector<Field>& fields, Field field) {
  if (!std::ranges::contains(fields, field)) fields.push_back(field);
}

/// The way across one intermediate measure group.
struct Bridge {
  std::vector<Field> inputs;
  std::vector<Field> outputs;
  std::vector<Filter> filters;
  bool outer = true;  ///< Facts with no row in it survive unless it is grouped by or filtered on its own.
  bool planned = false;

  Request pairs(star::FactId fact) const {
    Request request{fact, inputs, filters};
    request.group_by.append_range(outputs);
    return request;
  }
};

class JoinPlan {
 public:
  JoinPlan(const star::Schema& schema, const Request& request)
      : inner{request.fact, {}, {}, request.measures}, schema_(schema), fact_(schema.facts[request.fact]) {
    for (const Field field : request.group_by) {
      need(field);
      if (Bridge* bridge = bridge_of(field.role)) bridge->outer = false;
    }
    for (const Filter& filter : request.filters) place(filter);
  }

  bool needs_no_join() const { return order.empty() && parent_fields.empty() && later_filters.empty(); }

  Request inner;
  std::map<star::FactId, Bridge> bridges;
  std::vector<star::FactId> order;  ///< A bridge follows those that give its inputs.
  std::vector<Field> parent_fields;
  std::vector<Filter> later_filters;

 private:
  void need(Field field) {
    const star::Dimension& dimension = schema_.dimension_of(field.role);
    if (Bridge* bridge = bridge_of(field.role)) {
      add_once(bridge->outputs, field);
    } else if (dimension.is_parent(field.attribute)) {
      add_once(parent_fields, field);
      add_once(inner.group_by, {field.role, dimension.key});
    } else {
      add_once(inner.group_by, field);
    }
  }

  void place(const Filter& filter) {
    const star::RoleId role = filter.fields.front().role;
    if (!std::ranges::all_of(filter.fields, [&](Field field) { return field.role == role; })) {
      later_filters.push_back(filter);
      for (std::size_t place = 0; place < filter.fields.size(); ++place) narrow_and_need(filter, place);
    } else if (Bridge* bridge = bridge_of(role)) {
      bridge->filters.push_back(filter);
      bridge->outer = false;
    } else {
      inner.filters.push_back(filter);
    }
  }

  /// The members that a filter across roles names in one field already rule out most facts.
  void narrow_and_need(const Filter& filter, std::size_t place) {
    Filter alone{{filter.fields[place]}};
    for (std::size_t i = place; i < filter.members.size(); i += filter.fields.size()) {
      alone.members.push_back(filter.members[i]);
    }
    if (!std::ranges::contains(alone.members, star::kAll)) this->place(alone);
    need(filter.fields[place]);
  }

  Bridge* bridge_of(star::RoleId role) {
    const star::Link& link = *fact_.link(role);
    if (link.kind != star::Link::Kind::Bridge) return nullptr;
    const auto [found, added] = bridges.try_emplace(link.bridge);
    if (added) connect(link.bridge, found->second);
    return &found->second;
  }

  /// Joins on every role that the two tables share, at the finest attribute that both have.
  void connect(star::FactId id, Bridge& bridge) {
    for (const star::Link& theirs : schema_.facts[id].links) {
      const star::Link* ours = fact_.link(theirs.role);
      if (ours == nullptr || theirs.kind == star::Link::Kind::Bridge) continue;
      if (ours->kind == star::Link::Kind::Bridge && bridges.contains(ours->bridge) && !bridges[ours->bridge].planned)
        continue;
      const star::Dimension& dimension = schema_.dimension_of(theirs.role);
      std::optional<Field> finest;
      std::size_t shortest = SIZE_MAX;
      for (std::size_t a = 0; a < dimension.attributes.size(); ++a) {
        const Field field{theirs.role, star::AttributeId(a)};
        const std::size_t length = dimension.path(theirs.granularity, field.attribute).size();
        if (length == 0 || length >= shortest || !schema_.reaches(inner.fact, field)) continue;
        finest = field;
        shortest = length;
      }
      if (!finest) continue;
      bridge.inputs.push_back(*finest);
      need(*finest);
    }
    bridge.planned = true;
    order.push_back(id);
  }

  const star::Schema& schema_;
  const star::Fact& fact_;
};

/// Pairs each of the keys with itself and with each of its ancestors.
Result ancestry(std::span<const star::Member> keys, std::span<const star::Member> parents) {
  Result pairs{0, {{}, {}}};
  std::vector<bool> done(parents.size());
  for (const star::Member key : keys) {
    if (done[key]) continue;
    done[key] = true;
    for (star::Member above = key; above != star::kAll; above = parents[above]) {
      pairs.members[0].push_back(key);
      pairs.members[1].push_back(above);
    }
  }
  pairs.rows = pairs.members[0].size();
  return pairs;
}

}  // namespace

struct FactJoiner::State {
  const star::Schema& schema;
  const Request& request;
  JoinPlan plan;
  std::map<star::FactId, std::shared_ptr<const Result>> pairs;
};

FactJoiner::FactJoiner(const star::Schema& schema, const Request& request, const Ask& ask)
    : state_(std::make_unique<State>(schema, request, JoinPlan(schema, request))) {
  Request& inner = state_->plan.inner;
  for (const auto& [id, bridge] : state_->plan.bridges) {
    const Result& pairs = *(state_->pairs[id] = ask(bridge.pairs(id)));
    // Only facts that the bridge has can pass its filters, so the others need not be read.
    for (std::size_t i = 0; i < bridge.inputs.size() && !bridge.filters.empty(); ++i) {
      if (!std::ranges::contains(inner.group_by, bridge.inputs[i])) continue;
      inner.filters.push_back({{bridge.inputs[i]}, pairs.members[i]});
    }
  }
}

FactJoiner::~FactJoiner() = default;

const Request& FactJoiner::stored() const { return state_->plan.inner; }

Result FactJoiner::join(Result facts) const {
  const JoinPlan& plan = state_->plan;
  const Field place{star::RoleId(state_->schema.roles.size())};
  Request numbered{plan.inner.fact, plan.inner.group_by};
  numbered.group_by.push_back(place);
  facts.members.push_back(sequence(facts.rows));
  Relation relation(state_->schema, numbered, facts);
  for (const star::FactId id : plan.order) {
    const Bridge& bridge = plan.bridges.at(id);
    relation.join(bridge.inputs, bridge.outputs, *state_->pairs.at(id), bridge.filters.empty());
  }
  for (const Filter& filter : plan.later_filters) relation.keep(filter);
  std::vector<Field> fields = state_->request.group_by;
  fields.push_back(place);
  Result joined = relation.group(fields, {});
  for (auto& members : joined.members) std::ranges::replace(members, Relation::kNone, star::kAll);
  return joined;
}

Request stored_request(const star::Schema& schema, const Request& request) { return JoinPlan(schema, request).inner; }

std::vector<Request> bridge_requests(const star::Schema& schema, const Request& request) {
  std::vector<Request> requests;
  const auto is_bridge = [](const star::Link& link) { return link.kind == star::Link::Kind::Bridge; };
  if (std::ranges::none_of(schema.facts[request.fact].links, is_bridge)) return requests;
  const JoinPlan plan(schema, request);
  for (const auto& [id, bridge] : plan.bridges) requests.push_back(bridge.pairs(id));
  return requests;
}

Request as_held(const star::Schema& schema, Request request) {
  const std::shared_ptr<const star::Linkage>& linkage = schema.facts[request.fact].linkage;
  if (!linkage) return request;
  const auto translate = [&](std::vector<Field>& fields) {
    for (Field& field : fields)
      field.role = std::ranges::find(linkage->roles, field.role, &std::pair<star::RoleId, star::RoleId>::first)->second;
  };
  request.fact = linkage->fact;
  translate(request.group_by);
  for (Filter& filter : request.filters) translate(filter.fields);
  for (star::MeasureId& measure : request.measures) measure = linkage->measures[measure];
  return request;
}

Result scan_joined(Reading& reading, const Request& request, const Ask& ask) {
  const star::Schema& schema = reading.snapshot.schema();
  const JoinPlan plan(schema, request);
  if (plan.needs_no_join())
    return schema.facts[request.fact].linkage ? scan_stored(reading, as_held(schema, request))
                                              : scan_stored(reading, request);

  const Result groups = scan_with_codes(reading, as_held(schema, plan.inner));
  Relation relation(schema, plan.inner, groups);
  for (const star::FactId id : plan.order) {
    const Bridge& bridge = plan.bridges.at(id);
    relation.join(bridge.inputs, bridge.outputs, *ask(bridge.pairs(id)), bridge.outer);
    reading.job.cancellation.poll();
  }
  for (const Filter& filter : plan.later_filters) relation.keep(filter);
  for (const Field parent : plan.parent_fields) {
    const data::Dimension& dimension = *reading.snapshot.dimension(schema.roles[parent.role].dimension);
    const Field key{parent.role, dimension.definition().key};
    relation.join({&key, 1}, {&parent, 1}, ancestry(relation.column(key), dimension.parents()), false);
  }
  return relation.group(request.group_by, request.measures);
}

}  // namespace ck::scan
