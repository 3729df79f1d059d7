#include "mdx/prepared_cube.h"

#include <algorithm>

#include "mdx/properties.h"
#include "mdx/script/defaults.h"
#include "mdx/script/description.h"
#include "mdx/script/kpis.h"
#include "mdx/script/notices.h"
#include "mdx/script/rule_writer.h"
#include "mdx/workspace.h"
#include "semantic/groups.h"

namespace ck::mdx {
namespace {

using Statement = syntax::Statement;

/// Drops those that are denied or do not bind under the view, and then those that needed them.
void keep_usable(const Scope& script, const ScriptSecurity& security, const QueryOptions& caller, const Job& job,
                 std::vector<const syntax::Definition*>& definitions) {
  for (std::size_t before = 0; before != definitions.size();) {
    before = definitions.size();
    Scope scope(script.cube());
    scope.kpis = script.kpis;
    Binder binder(scope, caller);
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
    semantic::evaluate_role(cells.role, binder.options().tells_causes, [&] {
      const Expression* test = binder.bind(*syntax::parse_expression(cells.condition, arena), Type::Value);
      conditions.push_back({cells.role, test, cells.is_contingent});
    });
  }
  return conditions;
}

bool ends_everything(const Error& error) {
  return error.kind() == ErrorKind::Cancelled || error.kind() == ErrorKind::Storage ||
         error.kind() == ErrorKind::Connection || error.kind() == ErrorKind::Source;
}

/// Null if it does not bind or cannot be evaluated.
Member evaluate_member(Evaluator& evaluator, const std::string& text) {
  try {
    if (text.empty()) return {};
    return evaluator.members(*evaluator.binder().bind_anew(text, Type::Member), evaluator.space().origin())[0];
  } catch (const Error& error) {
    if (ends_everything(error)) throw;
    return {};
  }
}

}  // namespace

PreparedCube::PreparedCube(std::shared_ptr<const semantic::Cube> cube, const Job& job, QueryOptions caller,
                           std::optional<ScriptSecurity> security)
    : cube_(std::move(cube)),
      caller_(std::move(caller)),
      security_(std::move(security)),
      script_(std::make_unique<Scope>(*cube_)) {
  Binder binder(*script_, caller_);
  try {
    Space(*script_, job).settle_defaults();
    syntax::Script script;
    syntax::parse_script(script_text(cube_->model()), script);
    if (const auto found = obstacles(cube_->model(), script); !found.empty())
      refusal_.emplace(ErrorKind::Unsupported, found.front());
    Statements statements;
    for (const Statement& statement : script.statements) statements.push_back(&statement);
    run(statements, binder, job);
  } catch (const Error& error) {
    if (ends_everything(error)) throw;
    if (!refusal_) refusal_ = in_script(cube_->model(), error);
  }
  script_->note_premises(premises_);
  if (security_ && security_->cells) script_->cell_conditions = bind_conditions(binder, *security_);
  script_->sees_groups = true;
}

PreparedCube::PreparedCube(std::shared_ptr<const PreparedCube> base,
                           std::vector<std::shared_ptr<const Statement>> statements, const QueryOptions& options,
                           const Job& job)
    : cube_(base->cube_),
      base_(std::move(base)),
      session_(std::move(statements)),
      script_(std::make_unique<Scope>(base_->script_.get())),
      refusal_(base_->refusal_),
      calculated_members_(base_->calculated_members_),
      named_sets_(base_->named_sets_),
      kpis_(base_->kpis_) {
  Binder binder(*script_, options);
  Statements own;
  for (const auto& statement : session_) own.push_back(statement.get());
  try {
    run(own, binder, job);
  } catch (const Error& error) {
    if (ends_everything(error)) throw;
    if (!refusal_)
      refusal_.emplace(error.kind(), format("A definition of this session cannot be used. {}", error.what()));
  }
}

void PreparedCube::run(const Statements& statements, Binder& binder, const Job& job) {
  define(statements, binder, job);

  DefaultMembers defaults(binder, job);
  if (!base_) defaults.add_model();
  for (const Statement* statement : statements) {
    if (statement->kind == Statement::Kind::DefaultMember) defaults.add(*statement);
    for (std::size_t i = statement->selects.size(); i-- > 0 && base_;)
      script_->subcubes.push_back(&statement->selects[i]);
  }
  syntax::Arena arena;
  if (security_) {
    for (const auto& [id, name] : security_->defaults) defaults.add(id, *syntax::parse_expression(name, arena));
  }
  defaults.settle();

  find_kpi_members(binder, job);
  write_rules(statements, binder, job);
}

void PreparedCube::define(const Statements& statements, Binder& binder, const Job& job) {
  std::vector<const syntax::Definition*> definitions;
  std::map<const syntax::Definition*, std::uint32_t> orders;
  const std::size_t first_kpi = kpis_.size();
  if (!base_ && cube_->model().kpis) {
    for (const model::Kpi& kpi : *cube_->model().kpis) kpis_.push_back({kpi});
  }
  for (std::uint32_t i = 0; i < statements.size(); ++i) {
    const syntax::Definition& definition = statements[i]->definition;
    if (statements[i]->kind == Statement::Kind::Kpi) kpis_.push_back({kpi_of(definition), {}, base_ != nullptr});
    if (statements[i]->kind != Statement::Kind::Create) continue;
    definitions.push_back(&definition);
    orders[&definition] = base_ ? UINT32_MAX : i + 1;
  }
  KpiMeasures measures;
  for (const ScriptKpi& kpi : std::span(kpis_).subspan(first_kpi))
    measures.declare(kpi.definition, *script_, definitions);
  if (security_) keep_usable(*script_, *security_, caller_, job, definitions);

  const auto defined = binder.define(definitions, base_ ? Calculation::Origin::Session : Calculation::Origin::Script);
  const Describer describer(*script_);
  for (std::size_t i = 0; i < defined.size(); ++i) {
    const std::uint32_t order = orders.contains(definitions[i]) ? orders[definitions[i]] : kOrderOfKpis;
    if (definitions[i]->is_set) {
      defined[i].set->order = order;
      named_sets_.push_back(describer.describe(*definitions[i], defined[i]));
    } else if (!defined[i].member.is_null()) {
      Calculation& calculation = script_->edit(defined[i].member.node);
      calculation.order = base_ ? 0 : order;
      const model::Label& label =
          calculated_members_.emplace_back(describer.describe(*definitions[i], defined[i])).label;
      calculation.visible = label.visible;
      calculation.translations = label.translations;
    }
  }
}

void PreparedCube::find_kpi_members(Binder& binder, const Job& job) {
  Evaluator evaluator(binder, job);
  for (std::size_t i = base_ ? base_->kpis_.size() : 0; i < kpis_.size(); ++i) {
    const KpiNames& names = script_->kpis[i];
    for (std::size_t part = 0; part < kKpiParts; ++part)
      kpis_[i].members[part] = evaluate_member(evaluator, names.parts[part]);
  }
  if (!cube_->view().of_roles) return;
  for (std::size_t i = kpis_.size(); i-- > 0;) {
    if (!kpis_[i].members.front().is_null()) continue;
    script_->kpis.erase(script_->kpis.begin() + static_cast<std::ptrdiff_t>(i));
    kpis_.erase(kpis_.begin() + static_cast<std::ptrdiff_t>(i));
  }
}

void PreparedCube::write_rules(const Statements& statements, Binder& binder, const Job& job) {
  std::optional<Workspace> whole;
  std::optional<Evaluator> own;
  if (security_) whole.emplace(security_->whole->script(), caller_, job).scope.sees_groups = false;
  RuleWriter writer(binder, whole ? whole->evaluator : own.emplace(binder, job));
  const auto kind = [](const Statement* statement) { return statement->kind; };
  if (!base_) writer.add_model(std::ranges::contains(statements, Statement::Kind::Calculate, kind));
  for (std::uint32_t i = 0; i < statements.size(); ++i) {
    if (statements[i]->kind != Statement::Kind::Assign && statements[i]->kind != Statement::Kind::Freeze) continue;
    try {
      writer.add(*statements[i], base_ ? kOrderOfCallers : i + 1, base_ != nullptr);
    } catch (const Error& error) {
      if (base_ || ends_everything(error) || !cube_->model().ignores_script_errors) throw;
    }
  }
  writer.finish();
}

PreparedCube::~PreparedCube() = default;

std::shared_ptr<const PreparedCube> PreparedCube::grouped(const std::shared_ptr<const semantic::GroupedCube>& groups,
                                                          const Job& job) const {
  auto cube = std::make_shared<const semantic::Cube>(cube_->shared_scanner(), groups, cube_->view());
  std::optional<ScriptSecurity> security = security_;
  if (security) {
    security->whole = security->whole->grouped(groups->over(security->whole->cube_), job);
    for (auto& [id, name] : security->defaults) {
      if (id != kMeasures)
        id = cube->dimensions()[cube_->hierarchy(id).dimension()->index()]->hierarchies().front()->id();
    }
  }
  return std::make_shared<const PreparedCube>(std::move(cube), job, caller_, std::move(security));
}

void PreparedCube::require_queryable() const {
  cube_->require_queryable();
  if (refusal_) throw Error(*refusal_);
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

}  // namespace ck::mdx
