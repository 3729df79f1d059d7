#include "mdx/script/rule_writer.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "mdx/reference.h"

namespace ck::mdx {
namespace {

using semantic::Hierarchy;

bool is_leaves(const syntax::Expression* part) {
  return part->kind == syntax::Expression::Kind::Call && equals_ignoring_case(part->name, "Leaves");
}

bool is_cell_property(std::string_view name) {
  return name != "VALUE" && std::ranges::contains(cell_properties(), name, &PropertyInfo::name);
}

/// Whether each cell that it reads is of a measure that it names.
bool names_its_measures(const Expression* expression) {
  if (expression == nullptr) return true;
  const Dependencies& needs = expression->dependencies;
  return !needs.on_cell ||
         (std::ranges::contains(needs.overwritten, kMeasures) && !std::ranges::contains(needs.current, kMeasures));
}

/// The members of a hierarchy by their member of a companion attribute, apart from those whose text there is blank.
std::map<std::string, std::vector<Node>> by_text(const Hierarchy& hierarchy, star::AttributeId companion) {
  const semantic::Dimension& dimension = *hierarchy.dimension();
  const semantic::MemberMap text_of = dimension.map(hierarchy.attributes().back(), companion);
  std::map<star::Member, std::vector<Node>> by_member;
  for (Node node = hierarchy.top_depth(); node < hierarchy.size(); ++node) {
    if (!hierarchy.is_data_member(node) && !hierarchy.is_unknown(node))
      by_member[text_of(hierarchy.member(node))].push_back(node);
  }
  std::map<std::string, std::vector<Node>> found;
  for (auto& [member, nodes] : by_member) {
    std::string text = dimension.data().name(companion, member);
    if (!trim(text).empty()) found[std::move(text)] = std::move(nodes);
  }
  return found;
}

}  // namespace

RuleWriter::RuleWriter(Binder& binder, Evaluator& geometry)
    : binder_(binder), geometry_(geometry), rules_(std::make_shared<Rules>(*binder.scope().rules)) {
  binder_.scope().rules = rules_;
  if (&geometry_.scope().cube() == &binder_.scope().cube()) geometry_.scope().rules = rules_;
}

std::shared_ptr<const Constraint> RuleWriter::constraint_of(HierarchyId hierarchy, std::vector<Node> nodes) const {
  const Scope& theirs = geometry_.scope();
  const Scope& own = binder_.scope();
  for (Node& node : nodes) {
    node = theirs.plain(node);
    if (&theirs.cube() == &own.cube() || (hierarchy != kMeasures && !is_calculated(node))) continue;
    const std::string name = theirs.name({hierarchy, node});
    std::vector<Node> same =
        is_calculated(node) ? own.find_calculated(name) : own.hierarchy(kMeasures).find_name(0, name);
    std::erase_if(same, [&](Node other) {
      return own.unique_name({hierarchy, other}) != theirs.unique_name({hierarchy, node}) ||
             (is_calculated(other) && own.calculation(other).hierarchy != hierarchy);
    });
    node = same.empty() ? kNoNode : same.front();
  }
  std::erase(nodes, kNoNode);
  return std::make_shared<const Constraint>(theirs.hierarchy(hierarchy), std::move(nodes));
}

std::optional<Constraints> RuleWriter::constraints_of(const syntax::Expression& part, std::uint32_t order) {
  Space& space = geometry_.space();
  Batch context = space.origin();
  const std::vector<Rule>& earlier = geometry_.scope().rules->values;
  context.set({Slot::Kind::Pass}, order == kOrderOfCallers
                                      ? earlier.size()
                                      : std::ranges::lower_bound(earlier, order, {}, &Rule::order) - earlier.begin());
  geometry_.set_context(context);
  const SetPtr set = geometry_.sets(*geometry_.binder().bind(part, Type::Set), context)[0];
  if (set->hierarchies.empty()) return {};

  Constraints constraints;
  for (const SetPtr& factor : factors_of(set)) {
    std::vector<SetPtr> sides;
    for (std::size_t position = 0; position < factor->hierarchies.size(); ++position) {
      constraints.push_back(constraint_of(factor->hierarchies[position], factor->columns[position]));
      if (factor->hierarchies.size() > 1) sides.push_back(space.distinct(factor->project({&position, 1})));
    }
    if (!sides.empty() && space.spell_out(space.cross(sides)).size() != space.distinct(factor)->size()) {
      fail_at(ErrorKind::Invalid, part.position,
              "a subcube cannot have an arbitrary shape: its tuples must be all the combinations of their members.");
    }
  }
  return constraints;
}

std::optional<star::FactId> RuleWriter::group_of(const Subcube& subcube) const {
  const Constraint* measures = subcube.of(kMeasures);
  std::set<star::FactId> facts;
  for (const Node node : measures != nullptr ? measures->stored : std::vector<Node>())
    facts.insert(binder_.scope().cube().model().measures[node].fact);
  return facts.size() == 1 ? std::optional(*facts.begin()) : std::nullopt;
}

std::optional<Constraints> RuleWriter::constraints_of(const syntax::Subcube& scope, std::uint32_t order,
                                                      std::vector<const semantic::Dimension*>& at_leaves) {
  Constraints all;
  for (const syntax::Expression* part : scope) {
    if (!known_.contains(part) || is_leaves(part)) known_[part] = constraints_of(*part, order);
    if (!known_[part]) return {};
    for (const auto& constraint : *known_[part]) {
      all.push_back(constraint);
      if (is_leaves(part)) at_leaves.push_back(constraint->hierarchy.dimension());
    }
  }
  return all;
}

std::optional<Subcube> RuleWriter::subcube_of(const syntax::Statement& statement, std::uint32_t order) {
  // The leaves are those of the measures, wherever these are named.
  std::vector<const semantic::Dimension*> at_leaves;
  Subcube without_leaves;
  for (syntax::Subcube scope : statement.scopes) {
    std::erase_if(scope, is_leaves);
    const std::optional<Constraints> constraints = constraints_of(scope, order, at_leaves);
    if (!constraints) return {};
    for (const auto& constraint : *constraints) without_leaves.constrain(constraint);
  }
  geometry_.binder().leaf_group = group_of(without_leaves);

  Subcube subcube;
  for (const syntax::Subcube& scope : statement.scopes) {
    const std::optional<Constraints> constraints = constraints_of(scope, order, at_leaves);
    if (!constraints) return {};
    // Adventure Works pins the quarters of all years from inside the scope of one.
    if (statement.kind == syntax::Statement::Kind::Freeze && &scope == &statement.scopes.back())
      release(subcube, *constraints);
    nest(subcube, *constraints);
  }
  settle_grain(subcube, at_leaves);
  return subcube;
}

void RuleWriter::bind(Rule& rule, const std::function<const syntax::Expression*()>& formula,
                      const syntax::Expression* condition, bool callers) {
  binder_.pass = rule.pass;
  try {
    if (condition != nullptr) rule.condition = binder_.bind_formula(*condition, rule.mentions);
    rule.formula = binder_.bind_formula(*formula(), rule.mentions);
  } catch (const Error& error) {
    if (callers || error.kind() == ErrorKind::Cancelled || error.kind() == ErrorKind::Storage ||
        error.kind() == ErrorKind::Connection || error.kind() == ErrorKind::Source) {
      throw;
    }
    // The cause may name what the roles hide.
    const bool is_withheld = binder_.scope().cube().view().of_roles;
    rule.error.emplace(is_withheld ? ErrorKind::Invalid : error.kind(),
                       format("The cell needs {}, which cannot be used{}", rule.name,
                              is_withheld ? " under your roles." : format(". {}", error.what())));
  }
  binder_.pass.reset();
  (rule.property.empty() ? rules_->values : rules_->properties).push_back(std::move(rule));
}

void RuleWriter::add(const syntax::Statement& statement, std::uint32_t order, bool callers) {
  if (statement.name == "NON_EMPTY_BEHAVIOR") return;
  if (callers && geometry_.secures_cells())
    fail(ErrorKind::Denied, "A session or query cannot assign to cells under a role that has cell security.");
  std::vector<std::pair<std::string, const syntax::Expression*>> assigned{
      {statement.name, statement.definition.formula}};
  for (const syntax::Definition::Property& property : statement.definition.properties) {
    if (property.name == "DISABLED" && property.value->value == Value(true)) return;
    if (is_cell_property(property.name)) assigned.emplace_back(property.name, property.value);
  }
  const std::optional<Subcube> subcube = subcube_of(statement, order);
  if (!subcube) return;
  Rule rule{
      .subcube = *subcube,
      .name = format("the assignment at line {}{}", statement.position.line, callers ? "" : " of the cube's script"),
      .order = order,
      .pass = rules_->last_pass()};
  if (statement.kind == syntax::Statement::Kind::Freeze) {
    rule.freezes = true;
    rules_->values.push_back(std::move(rule));
    return;
  }
  for (const auto& [property, formula] : assigned) {
    Rule one = rule;
    one.property = property;
    if (property.empty()) ++one.pass;
    bind(one, [&] { return formula; }, statement.condition, callers);
  }
}

// A member's formula stands for that member, and not for those of the attributes beneath it.
void RuleWriter::add_custom_rollups(const Hierarchy& hierarchy) {
  const semantic::Dimension& dimension = *hierarchy.dimension();
  const star::AttributeId attribute = hierarchy.attributes().front();
  const model::Attribute& shown = dimension.model().attributes[attribute];
  Rule rule{.name = format("a custom member formula of {}", hierarchy.unique_name())};
  if (shown.custom_rollup || shown.custom_rollup_properties)
    rule.subcube.constraints = nothing_finer(dimension, {&attribute, 1});
  const auto for_each_text = [&](std::optional<star::AttributeId> companion, const auto& add) {
    if (!companion) return;
    for (auto& [text, nodes] : by_text(hierarchy, *companion)) {
      Rule one = rule;
      one.subcube.constrain(constraint_of(hierarchy.id(), std::move(nodes)));
      add(one, text);
    }
  };
  for_each_text(shown.custom_rollup, [&](Rule& one, const std::string& text) {
    syntax::Arena arena;
    bind(one, [&] { return syntax::parse_expression(text, arena); }, nullptr, false);
  });
  for_each_text(shown.custom_rollup_properties, [&](const Rule& one, const std::string& text) {
    syntax::Script script;
    try {
      syntax::parse_script("CREATE MEMBER m AS NULL, " + text, script);
    } catch (const Error& error) {
      fail(error.kind(), "The properties of {} are wrong. {}", one.name, error.what());
    }
    for (const syntax::Definition::Property& property : script.statements.front().definition.properties) {
      Rule stated = one;
      stated.property = property.name;
      if (is_cell_property(property.name)) bind(stated, [&] { return property.value; }, nullptr, false);
    }
  });
}

void RuleWriter::add_model(bool calculates) {
  const semantic::Cube& cube = binder_.scope().cube();
  rules_->calculates = calculates;
  rules_->rollups = read_rollups(cube);
  for (const auto& hierarchy : geometry_.scope().cube().hierarchies()) {
    if (hierarchy->origin() == Hierarchy::Origin::Attribute || hierarchy->origin() == Hierarchy::Origin::ParentChild)
      add_custom_rollups(*hierarchy);
  }
  syntax::Arena arena;
  for (const model::MeasureGroup& group : cube.model().measure_groups) {
    for (const auto& [role, text] : group.direct_slices) {
      const std::optional<Constraints> constraints = constraints_of(*syntax::parse_expression(text, arena), 0);
      if (!constraints) continue;
      nest(rules_->direct_slices.emplace_back(group.fact, &cube.dimension(role)).subcube, *constraints);
    }
  }
  for (Node node = 0; node < cube.model().measures.size(); ++node) {
    for (const auto& [property, text] : cube.model().measures[node].cell_properties) {
      Rule rule{.subcube = {{std::make_shared<const Constraint>(cube.hierarchy(kMeasures), std::vector{node})}},
                .property = property,
                .name = format("the {} of a measure", property)};
      bind(rule, [&] { return syntax::parse_expression(text, arena); }, nullptr, false);
    }
  }
}

bool RuleWriter::leads_back(const Rule& rule) const {
  const Constraint* measures = rule.subcube.of(kMeasures);
  const auto names_them = [](const Rule& one) {
    return names_its_measures(one.formula) && names_its_measures(one.condition);
  };
  if (measures == nullptr || !names_them(rule)) return true;
  std::set<Node> seen;
  for (std::vector<Member> pending = rule.mentions; !pending.empty();) {
    const Member member = pending.back();
    pending.pop_back();
    if (!seen.insert(member.node).second) continue;
    if (member.hierarchy == kMeasures && measures->has(member.node)) return true;
    if (!member.is_stored()) {
      const Calculation& calculation = binder_.scope().calculation(member.node);
      if (member.hierarchy == kMeasures && !names_its_measures(calculation.formula)) return true;
      pending.append_range(calculation.mentions);
    }
    for (const Rule& other : rules_->values) {
      const Constraint* theirs = other.subcube.of(kMeasures);
      if (member.hierarchy == kMeasures && (theirs == nullptr || theirs->has(member.node)))
        pending.append_range(other.mentions);
    }
  }
  return false;
}

void RuleWriter::finish() {
  for (Rule& rule : rules_->values) {
    geometry_.job().cancellation.poll();
    rule.may_read_itself = leads_back(rule);
  }
  geometry_.binder().leaf_group.reset();
}

}  // namespace ck::mdx
