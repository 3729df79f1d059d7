#include "mdx/prepared_cube.h"

#include <algorithm>

#include "mdx/evaluator.h"
#include "mdx/names.h"
#include "mdx/properties.h"
#include "semantic/role_evaluation.h"

namespace ck::mdx {
namespace {

using Statement = syntax::Statement;

std::string_view script_text(const model::Cube& cube) {
  return cube.script ? std::string_view(*cube.script) : "CALCULATE";
}

/// Why the script keeps the cube from being queried: a sentence for each cause.
std::vector<std::string> obstacles(const model::Cube& cube, const syntax::Script& script) {
  std::vector<std::string> found;
  for (const Statement& statement : script.statements) {
    if (statement.kind != Statement::Kind::Other) continue;
    found.push_back(format(
        "The {} statement at line {} of the script of cube '{}' is not implemented, so the cube cannot be queried.",
        statement.name, statement.position.line, cube.label.name));
  }
  if (!std::ranges::contains(script.statements, Statement::Kind::Calculate, &Statement::kind)) {
    found.push_back(
        format("The script of cube '{}' has no CALCULATE statement. A cube without totals is not implemented, so it "
               "cannot be queried.",
               cube.label.name));
  }
  return found;
}

Error in_script(const model::Cube& cube, const Error& error) {
  return {error.kind(),
          format("The script or a default member of cube '{}' is wrong, so the cube cannot be queried. {}",
                 cube.label.name, error.what())};
}

/// Those of the model, then those of `ALTER CUBE`, then those of roles. Their formulas are evaluated at the All or
/// first members.
Tuple stated_defaults(Binder& binder, const Job& job, const syntax::Script& script, const ScriptSecurity& security) {
  const Scope& scope = binder.scope();
  Evaluator evaluator(binder, job);
  syntax::Arena arena;
  Tuple stated;
  const auto state = [&](const semantic::Hierarchy& hierarchy, const syntax::Expression& source) {
    Member member;
    try {
      member = evaluator.members(*binder.bind(source, Type::Member), evaluator.space().origin())[0];
    } catch (const Error& error) {
      // A default that the caller may not see gives way to All, or to the first member that they may.
      const bool is_restricted = hierarchy.dimension() != nullptr && hierarchy.dimension()->restricted();
      if (error.kind() == ErrorKind::NotFound && (is_restricted || scope.cube().view().of_roles)) return;
      throw;
    }
    if (member.is_null() || scope.hierarchy(member.hierarchy).dimension() != hierarchy.dimension()) {
      fail(ErrorKind::Invalid, "The default of {} is not one of its members.", hierarchy.unique_name());
    }
    std::erase_if(stated, [&](Member other) { return other.hierarchy == member.hierarchy; });
    stated.push_back(member);
  };
  for (const auto& hierarchy : scope.cube().hierarchies()) {
    if (hierarchy->origin() == semantic::Hierarchy::Origin::User) continue;
    const std::string& text =
        hierarchy->id() == kMeasures
            ? scope.cube().model().default_measure
            : hierarchy->dimension()->model().attributes[hierarchy->attributes().front()].default_member;
    if (!text.empty()) state(*hierarchy, *syntax::parse_expression(text, arena));
  }
  for (const Statement& statement : script.statements) {
    if (statement.kind != Statement::Kind::DefaultMember) continue;
    const syntax::Expression name{.kind = syntax::Expression::Kind::Name,
                                  .position = statement.definition.position,
                                  .path = statement.definition.name};
    state(scope.hierarchy(binder.bind(name, Type::Hierarchy)->member.hierarchy), *statement.definition.formula);
  }
  for (const auto& [id, name] : security.defaults) state(scope.hierarchy(id), *syntax::parse_expression(name, arena));
  return stated;
}

/// Drops those that are denied or do not bind under the view, and then those that needed them.
void keep_usable(const semantic::Cube& cube, const ScriptSecurity& security, const Job& job,
                 std::vector<const syntax::Definition*>& definitions) {
  for (std::size_t before = 0; before != definitions.size();) {
    before = definitions.size();
    Scope scope(cube);
    Binder binder(scope, security.options);
    Space(scope, job).settle_defaults();
    const auto defined = binder.define(definitions, Calculation::Origin::Script);
    const auto is_usable = [&](const Binder::Defined& one) {
      if (one.set != nullptr) return !one.set->error;
      if (one.member.is_null()) return false;
      const Calculation& calculation = scope.calculation(one.member.node);
      return !calculation.error &&
             (one.member.hierarchy != kMeasures || !std::ranges::contains(security.denied_measures, calculation.name));
    };
    for (std::size_t i = 0; i < before; ++i) {
      if (!is_usable(defined[i])) definitions[i] = nullptr;
    }
    std::erase(definitions, nullptr);
  }
}

std::vector<CellCondition> bind_conditions(Binder& binder, const ScriptSecurity& security) {
  std::vector<CellCondition> conditions;
  syntax::Arena arena;
  for (const ScriptSecurity::Cells& cells : *security.cells) {
    semantic::evaluate_role(cells.role, security.options.tells_causes, [&] {
      const Expression* test = binder.bind(*syntax::parse_expression(cells.condition, arena), Type::Value);
      conditions.push_back({cells.role, test, cells.is_contingent});
    });
  }
  return conditions;
}

/// Nothing if the text is no name, or names nothing.
std::optional<Named> find_named(const Scope& scope, std::string_view text) {
  syntax::Arena arena;
  try {
    const syntax::Path& path = syntax::parse_expression(text, arena)->path;
    return path.empty() ? std::nullopt : resolve(scope, path).found;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Syntax && error.kind() != ErrorKind::Unprocessed) throw;
    return {};
  }
}

/// By calculated member or named set.
using Presentations = std::map<std::pair<Node, const NamedSet*>, const model::CalculationProperty*>;

Presentations find_presentations(const Scope& scope) {
  Presentations found;
  for (const model::CalculationProperty& stated : scope.cube().model().calculation_properties) {
    if (const auto named = find_named(scope, stated.reference)) found[{named->member.node, named->set}] = &stated;
  }
  return found;
}

ScriptObject describe(const Scope& scope, const syntax::Definition& definition, const Binder::Defined& defined,
                      const Presentations& presentations) {
  ScriptObject object{{definition.name.back().name}, definition.name.back().name, definition.text};
  if (scope.cube().view().of_roles) object.expression.clear();
  object.member = defined.member;
  object.dynamic = definition.dynamic;
  object.label.visible = definition.is_set ? !definition.hidden : scope.calculation(defined.member.node).visible;
  if (definition.is_set && defined.set->formula != nullptr) object.hierarchies = defined.set->formula->hierarchies;

  if (const auto found = presentations.find({defined.member.node, defined.set}); found != presentations.end()) {
    const model::Label& stated = found->second->label;
    object.label = {object.label.name, stated.description, stated.display_folder,
                    object.label.visible && stated.visible};
    object.measure_group = found->second->measure_group;
  }

  const std::map<std::string_view, std::string*> texts{{"CAPTION", &object.caption},
                                                       {"DESCRIPTION", &object.label.description},
                                                       {"DISPLAY_FOLDER", &object.label.display_folder},
                                                       {"ASSOCIATED_MEASURE_GROUP", &object.measure_group},
                                                       {"FORMAT_STRING", &object.format_string}};
  for (const auto& [name, value] : definition.properties) {
    if (texts.contains(name) && value->kind == syntax::Expression::Kind::Literal)
      *texts.at(name) = to_text(value->value);
  }
  return object;
}

}  // namespace

PreparedCube::PreparedCube(std::shared_ptr<const semantic::Cube> cube, const Job& job, const ScriptSecurity* security)
    : cube_(std::move(cube)), script_(std::make_unique<Scope>(*cube_)) {
  const ScriptSecurity none;
  const ScriptSecurity& roles = security != nullptr ? *security : none;
  Binder binder(*script_, roles.options);
  Space space(*script_, job);
  try {
    space.settle_defaults();
    syntax::Script script;
    syntax::parse_script(script_text(cube_->model()), script);
    if (const auto found = obstacles(cube_->model(), script); !found.empty())
      refusal_.emplace(ErrorKind::Unsupported, found.front());

    std::vector<const syntax::Definition*> definitions;
    for (const Statement& statement : script.statements) {
      if (statement.kind == Statement::Kind::Create) definitions.push_back(&statement.definition);
    }
    if (security != nullptr) keep_usable(*cube_, roles, job, definitions);
    const auto defined = binder.define(definitions, Calculation::Origin::Script);
    const Presentations presentations = find_presentations(*script_);
    for (std::size_t i = 0; i < defined.size(); ++i) {
      const ScriptObject object = describe(*script_, *definitions[i], defined[i], presentations);
      if (!definitions[i]->is_set) script_->edit(object.member.node).visible = object.label.visible;
      (definitions[i]->is_set ? named_sets_ : calculated_members_).push_back(object);
    }

    script_->stated_defaults = stated_defaults(binder, job, script, roles);
    space.settle_defaults();
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::Cancelled || error.kind() == ErrorKind::Storage) throw;
    if (!refusal_) refusal_ = in_script(cube_->model(), error);
  }
  if (roles.cells) script_->cell_conditions = bind_conditions(binder, roles);
}

PreparedCube::~PreparedCube() = default;

void PreparedCube::require_queryable() const {
  cube_->require_queryable();
  if (refusal_) throw Error(*refusal_);
}

Member PreparedCube::default_member(HierarchyId hierarchy) const {
  return {hierarchy, script_->default_nodes[hierarchy]};
}

std::optional<Member> PreparedCube::find_member(std::string_view name) const {
  const auto named = find_named(*script_, name);
  return named && named->type == Type::Member ? std::optional(named->member) : std::nullopt;
}

Member PreparedCube::parent(Member member) const { return script_->parent(member); }

Value PreparedCube::property(Member member, std::string_view name) const {
  const auto found = MemberProperty::find(*script_, member.hierarchy, name);
  return found ? found->read(*script_, member) : Value();
}

std::vector<Value> PreparedCube::evaluate(std::string_view measure, const scan::Filter& cells,
                                          const std::vector<scan::Filter>& filters, const Job& job) const {
  require_queryable();
  Scope scope(script_.get());
  const QueryOptions options;
  Binder binder(scope, options);
  const syntax::Expression name{.kind = syntax::Expression::Kind::Name,
                                .path = {{"Measures", true}, {std::string(measure), true}}};
  const Expression* formula = binder.bind(name, Type::Value);
  Evaluator evaluator(binder, job);

  std::vector<const semantic::Dimension*> dimensions;
  for (const star::Field& field : cells.fields) dimensions.push_back(&cube_->dimension(field.role));
  for (const scan::Filter& filter : filters) {
    for (const star::Field& field : filter.fields) dimensions.push_back(&cube_->dimension(field.role));
  }
  Batch batch = evaluator.space().release(evaluator.space().origin(), dimensions);
  for (const scan::Filter& filter : filters) batch = evaluator.space().confine(batch, filter);
  const std::size_t width = cells.fields.size();
  batch.rows = width == 0 ? 1 : cells.members.size() / width;
  if (batch.rows == 0) return {};
  batch.exists = false;
  for (std::size_t i = 0; i < width; ++i) {
    batch.set(Slot::attribute_of(*dimensions[i], cells.fields[i].attribute),
              Column::compute(batch.rows, false, [&](std::size_t row) { return cells.members[row * width + i]; }));
  }
  Values values = evaluator.values(*formula, batch);
  values.items.resize(batch.rows, Value(values.items.front()));
  return std::move(values.items);
}

std::vector<std::string> script_notices(const model::Cube& cube) {
  syntax::Script script;
  try {
    syntax::parse_script(script_text(cube), script);
  } catch (const Error& error) {
    return {in_script(cube, error).what()};
  }
  std::vector<std::string> notices = obstacles(cube, script);
  for (const syntax::Expression& part : script.arena) {
    if (part.kind != syntax::Expression::Kind::Call || !find_functions(part.name, part.form).empty()) continue;
    notices.push_back(format(
        "The function {} at line {} of the script of cube '{}' is not implemented, so queries that need it fail.",
        part.name, part.position.line, cube.label.name));
  }
  return notices;
}

}  // namespace ck::mdx
