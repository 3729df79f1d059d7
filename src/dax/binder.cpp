#include "dax/binder.h"

#include <array>
#include <atomic>
#include <utility>

#include "base/nearest.h"
#include "base/stack.h"
#include "base/text.h"
#include "dax/catalog.h"
#include "dax/convert.h"
#include "dax/frame.h"
#include "dax/listing.h"
#include "dax/rule.h"

namespace ck::dax {
namespace {

using Kind = Syntax::Kind;

constexpr std::size_t kMaxArguments = 10'000;
constexpr std::size_t kMaxVariables = 5'000;  ///< In scope at once.

/// Each lane's one value. Rows that are all the same count as one.
Vector only_values(const Batch& batch, const Expression& table) {
  const Tables tables = batch.tables(table);
  const Vector values = tables.columns[0].values(batch.reader());
  std::optional<Indices> classes;
  Indices rows(tables.sets(), kNone);
  std::vector<bool> has_several(tables.sets());
  for (std::size_t lane = 0; lane < batch.lanes(); ++lane) {
    const std::uint32_t set = tables.set(lane);
    if (rows[set] == kNone && tables.size(set) > 0) {
      rows[set] = tables.begin(set);
      for (std::uint32_t row = tables.begin(set) + 1; row < tables.end(set) && !has_several[set]; ++row) {
        if (!classes) classes = group(std::array{values}, values.size(), batch.reader()).class_of;
        has_several[set] = (*classes)[row] != (*classes)[row - 1];
      }
    }
    if (has_several[set] && !batch.excuses(lane))
      fail(ErrorKind::Invalid, "A table of {} rows is used where a single value is expected.", tables.size(set));
  }
  return tables.by_lane(values.pick(rows), batch.lanes());
}

std::string count_arguments(const Function& function) {
  if (function.most == function.least) return format("{}", function.least);
  if (function.most > function.parameters.size()) return format("at least {}", function.least);
  return format("{} to {}", function.least, function.most);
}

/// Functions of Analysis Services that are not implemented.
bool is_missing(std::string_view name) {
  constexpr std::string_view kNames =
      " ALLSELECTEDAPPLY ALLSELECTEDREMOVE ALWAYSAPPLY COLLAPSE COLLAPSEALL DEPENDON EXPAND EXPANDALL EXTERNALMEASURE"
      " FILTERCLUSTER FIRST GROUPCROSSAPPLY GROUPCROSSAPPLYTABLE ISATLEVEL LAST LOOKUP LOOKUPWITHTOTALS MOVINGAVERAGE"
      " NEXT NONFILTER PREVIOUS RANGE RUNNINGSUM SHADOWCLUSTER TOPNPERLEVEL ";
  return name.starts_with("INFO.") || name.ends_with("WEEK") || name.ends_with("WTD") ||
         kNames.contains(ck::format(" {} ", name));
}

bool is_operator(const Syntax& call) { return call.name == "IN" || call.name.find_first_of("+-*/^&|=<>") == 0; }

}  // namespace

bool is_same_name(std::string_view one, std::string_view other) {
  const auto is_ascii = [](std::string_view text) {
    return std::ranges::none_of(text, [](char c) { return (c & 0x80) != 0; });
  };
  return is_ascii(one) || is_ascii(other) ? equals_ignoring_case(one, other) : Collation().equal(one, other);
}

Binder::InRows::InRows(Binder& binder, const Scope& scope, Heading* open) : binder_(binder) {
  binder.rows_.push_back({scope, open});
}

Binder::AfterTransition::AfterTransition(Binder& binder)
    : binder_(binder), before_(std::exchange(binder.first_row_, binder.rows_.size())) {}

Binder::Binder(const Library& library, Setting setting) : library_(library), setting_(std::move(setting)) {
  if (!setting_.owner.empty()) owner_ = std::make_shared<const std::string>(setting_.owner);
  if (!setting_.has_own_row) return;
  library.watch(model().tables[*setting_.home].row_number);
  own_row_ = {new_slot(), std::make_shared<const Heading>(heading_of(model(), *setting_.home))};
  rows_.push_back({own_row_});
}

std::uint32_t Binder::new_slot() {
  static std::atomic<std::uint32_t> last = 0;
  return 1 + last++ % (kNone - 1);
}

void Binder::fail(const Syntax& node, std::string_view message, ErrorKind kind) const {
  throw PlacedError(kind, ck::format("{}{}", message, message.ends_with('.') ? "" : "."), node.position, owner_.get());
}

ExpressionPtr Binder::any(const Syntax& node) {
  if (stack_is_low()) {
    ck::fail(ErrorKind::Limit, "The DAX expression, with the measures and variables that it uses, nests too deeply.");
  }
  switch (node.kind) {
    case Kind::Literal: return literal(node, node.value);
    case Kind::Name: return name(node);
    case Kind::Column: return reference(node);
    case Kind::Call: return call(node);
    case Kind::Let: return let(node);
    case Kind::Typed: return typed(node);
    case Kind::Rows: {
      Call constructor(*this, node);
      return core::bind_constructor(constructor);
    }
    case Kind::Parameter: {
      const Value* value = setting_.definitions != nullptr ? setting_.definitions->find_parameter(node.name) : nullptr;
      if (value == nullptr) fail(node, format("The parameter @{} has no value.", node.name));
      return literal(node, *value);
    }
    case Kind::Row:
      fail(node, "A row of values can stand only before IN, or in a table constructor. A list after IN needs braces.");
    default: fail(node, "An argument is missing.");
  }
}

ExpressionPtr Binder::literal(const Syntax& node, const Value& value) {
  Call call(*this, node);
  return returns_constant(call, value);
}

ExpressionPtr Binder::scalar(const Syntax& node) {
  ExpressionPtr table = any(node);
  if (!table->is_table) return table;
  if (table->heading.size() != 1) {
    fail(node, format("A table of {} columns is used where a single value is expected.", table->heading.size()));
  }
  reads_whole(table->heading);
  Call call(*this, node);
  call.note(table);
  call.traits().function.clear();
  call.traits().support = table->traits->support;
  call.traits().shares_lanes = false;
  return call.returns(table->heading[0].type, [table](const Batch& batch) { return only_values(batch, *table); });
}

ExpressionPtr Binder::table(const Syntax& node) {
  if (node.kind == Kind::Column && find_column(node))
    fail(node, "A column is used where a table is expected. VALUES makes a table of it.");
  ExpressionPtr result = any(node);
  if (!result->is_table) fail(node, "A single value is used where a table is expected.");
  return result;
}

bool Binder::gives_table(const Syntax& node) {
  // Follows results and the variables that they name, which are not bound yet.
  std::vector<const Syntax*> definitions;
  const Syntax* at = &node;
  while (at->kind == Kind::Let || at->kind == Kind::Name) {
    if (at->kind == Kind::Let) {
      for (const Syntax& definition : std::span(at->arguments).first(at->arguments.size() - 1))
        definitions.push_back(&definition);
      at = &at->arguments.back();
      continue;
    }
    while (!definitions.empty() &&
           (definitions.back()->instance != at->instance || !is_same_name(definitions.back()->name, at->name)))
      definitions.pop_back();
    if (definitions.empty()) {
      const std::optional<Variable> variable = find_variable(*at);
      return !variable || variable->definition->is_table;
    }
    at = definitions.back()->arguments.data();
    definitions.pop_back();
  }
  if (at->kind == Kind::Typed) return at->name == "TABLE";
  return at->kind == Kind::Rows || (at->kind == Kind::Call && !is_operator(*at) && function(*at).gives_table);
}

const Function& Binder::function(const Syntax& call) const {
  const Function* found = find_function(call.name);
  if (found == nullptr) {
    if (is_missing(call.name))
      fail(call, format("The function {} is not supported.", call.name), ErrorKind::Unsupported);
    std::vector<std::string_view> names;
    for (const Function& function : all_functions()) names.push_back(function.name);
    const std::string_view close = nearest(call.name, names);
    fail(call, format("The function {} does not exist.{}", call.name,
                      close.empty() ? "" : format(" The nearest is {}.", close)));
  }
  if (call.arguments.size() > kMaxArguments)
    fail(call, format("{} has over {} arguments.", call.name, kMaxArguments), ErrorKind::Limit);
  if (call.arguments.size() < found->least || call.arguments.size() > found->most) {
    fail(call, format("{} takes {} argument{}, not {}: {}.", call.name, count_arguments(*found),
                      found->most == 1 || (found->least == 1 && found->most > found->parameters.size()) ? "" : "s",
                      call.arguments.size(), found->signature.substr(0, found->signature.rfind(" -> "))));
  }
  return *found;
}

ExpressionPtr Binder::typed(const Syntax& node) {
  ExpressionPtr argument = node.name == "TABLE" ? table(node.arguments[0]) : scalar(node.arguments[0]);
  if (node.name != "NUMERIC" || (argument->type >= DataType::Integer && argument->type <= DataType::Decimal))
    return argument;
  Call call(*this, node);
  call.traits().support = call.note(argument)->traits->support;
  return returns_rule(call, DataType::Null, {argument}, [](const Arguments& given) {
    return given[0].is_null() ? Value() : as_number(given[0], given.model.locale);
  });
}

ExpressionPtr Binder::call(const Syntax& node) {
  Call call(*this, node);
  if (is_operator(node)) return core::bind_operator(call);
  const Function& found = function(node);
  return found.rule != nullptr ? bind_scalar_function(call, found) : found.bind(call);
}

ExpressionPtr Binder::let(const Syntax& node) {
  Call call(*this, node);
  const std::uint32_t slot = new_slot();
  const auto definitions = std::make_shared<std::vector<ExpressionPtr>>();
  for (const Syntax& definition : std::span(node.arguments).first(node.arguments.size() - 1)) {
    if (variables_.size() >= kMaxVariables)
      fail(definition, format("There are over {} variables.", kMaxVariables), ErrorKind::Limit);
    const auto is_twin = [&](const Variable& other) {
      return other.use.slot == slot && is_same_name(other.name, definition.name);
    };
    if (std::ranges::any_of(variables_, is_twin))
      fail(definition, format("The variable {} is defined twice.", definition.name));
    const Use use{slot, static_cast<std::uint32_t>(definitions->size()), Use::Kind::Variable};
    definitions->push_back(call.note(any(definition.arguments[0])));
    call.traits().uses.erase_if([&](const Use& used) { return used.slot == slot; });
    variables_.push_back({definition.name, use, definitions->back(), definition.instance});
  }
  ExpressionPtr result = call.note(any(node.arguments.back()));
  if (result->constant) return result;

  Traits& traits = call.traits();
  traits.uses.erase_if([&](const Use& use) { return use.slot == slot; });
  traits.shares_lanes = false;
  traits.support = result->traits->support;
  if (traits.support) {
    for (Source& source : *traits.support) {
      if (source.variable == slot) source.variable = kNone;
      if (source.holder == slot) source.settle(true);
    }
  }
  if (result->is_table) {
    return call.returns(result->heading,
                        [=](const Batch& batch) { return with_variables(batch, slot, definitions).tables(*result); });
  }
  return call.returns(result->type,
                      [=](const Batch& batch) { return with_variables(batch, slot, definitions).values(*result); });
}

std::optional<Binder::Variable> Binder::find_variable(const Syntax& node) {
  for (std::size_t i = variables_.size(); i-- > 0 && !node.is_quoted;) {
    if (variables_[i].instance == node.instance && is_same_name(variables_[i].name, node.name)) return variables_[i];
  }
  return setting_.definitions != nullptr && !node.is_of_model
             ? setting_.definitions->find_variable(node.name, node.is_quoted)
             : std::nullopt;
}

ExpressionPtr Binder::read(const Syntax& node, const Variable& variable) {
  const Expression& definition = *variable.definition;
  if (definition.constant) return variable.definition;
  Call call(*this, node);
  Traits& traits = call.traits();
  traits.uses.insert(variable.use);
  traits.reference = variable.use;
  traits.shares_lanes = false;
  // A query's variables have no name here. What they read is under none of the filters in force.
  if (definition.traits && definition.traits->support && !variable.name.empty()) {
    traits.support = definition.traits->support;
    for (Source& source : *traits.support) source.variable = std::min(source.variable, variable.use.slot);
  }
  if (definition.traits && definition.traits->visibility && !variable.name.empty())
    traits.visibility = std::min(*definition.traits->visibility, variable.use.slot);
  if (definition.is_table) {
    return call.returns(definition.heading,
                        [use = variable.use](const Batch& batch) { return read_tables(batch, use); });
  }
  return call.returns(definition.type, [use = variable.use](const Batch& batch) { return read_values(batch, use); });
}

ExpressionPtr Binder::name(const Syntax& node) {
  if (const std::optional<Variable> variable = find_variable(node)) return read(node, *variable);
  const std::optional<tabular::TableId> table = find_table(node);
  if (!table) {
    std::vector<std::string_view> names;
    for (const tabular::Table& other : model().tables) names.push_back(other.name);
    for (const Variable& variable : variables_) names.push_back(variable.name);
    const std::string_view close = nearest(node.name, names);
    fail(node, format("There is no table or variable named '{}'.{}", node.name,
                      close.empty() ? "" : format(" The nearest is '{}'.", close)));
  }
  Call call(*this, node);
  return returns_listing(call, {.table = *table, .columns = {model().tables[*table].row_number}});
}

}  // namespace ck::dax
