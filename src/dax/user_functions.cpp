#include "dax/user_functions.h"

#include <algorithm>
#include <map>

#include "base/stack.h"
#include "base/text.h"
#include "dax/binder.h"
#include "dax/catalog.h"

namespace ck::dax {
namespace {

using Kind = Syntax::Kind;
using Parameter = FunctionSyntax::Parameter;
using Takes = Parameter::Takes;

constexpr std::size_t kMaxNodes = 200'000;
constexpr int kMaxDepth = 2'000;

struct Known {
  const FunctionSyntax* syntax = nullptr;
  bool is_of_model = false;
};

class Inliner {
 public:
  Inliner(const tabular::Model& model, std::span<const FunctionSyntax> own, const std::string* owner)
      : model_(model), owner_(owner) {
    for (const FunctionSyntax& function : own) {
      const std::string name = ascii_upper(function.name);
      if (find_function(name) != nullptr) refuse(function.position, format("DAX has a function {} already.", name));
      if (!own_.try_emplace(name, &function).second)
        refuse(function.position, format("The query defines the function {} twice.", function.name));
    }
  }

  void expand(Syntax& node, int depth = 0) {
    if (depth > kMaxDepth || stack_is_low())
      refuse(node.position, "The expression, with the functions that it calls, nests too deeply.", ErrorKind::Limit);
    for (Syntax& argument : node.arguments) expand(argument, depth + 1);
    const Known function = node.kind == Kind::Call ? find(node) : Known();
    if (function.syntax == nullptr) return;
    const std::string name = format("the {}function {}", function.is_of_model ? "model's " : "", function.syntax->name);
    if (std::ranges::contains(under_way_, name)) refuse(node.position, describe_circle(under_way_, name));
    node = instance(function, std::move(node));
    under_way_.push_back(name);
    expand(node, depth + 1);
    under_way_.pop_back();
  }

  SortedSet<std::string_view> texts;

 private:
  [[noreturn]] void refuse(Position position, std::string_view cause, ErrorKind kind = ErrorKind::Invalid) const {
    throw PlacedError(kind, cause, position, owner_);
  }

  Known find(const Syntax& call) {
    if (const auto own = own_.find(call.name); own != own_.end() && !call.is_of_model) return {own->second};
    if (model_.functions.empty() || find_function(call.name) != nullptr) return {};
    const auto is_it = [&](const tabular::Function& function) { return is_same_name(function.name, call.name); };
    const auto found = std::ranges::find_if(model_.functions, is_it);
    if (found == model_.functions.end()) return {};
    if (!parsed_.contains(found->name)) {
      try {
        parsed_.emplace(found->name, parse_function(found->name, found->expression));
      } catch (const Error& error) {
        refuse(call.position, format("The function {} is wrong: {} It is called here.", found->name, error.what()));
      }
    }
    texts.insert(found->name);
    texts.insert(found->expression);
    return {&parsed_.at(found->name), true};
  }

  Syntax copy(const Syntax& source, Position call) {
    for_each_node(source, [&](const Syntax&) { ++nodes_; });
    if (nodes_ > kMaxNodes) {
      refuse(call, format("With the bodies of its functions, the text has over {} parts.", kMaxNodes),
             ErrorKind::Limit);
    }
    return source;
  }

  /// A part of the function, whose names no variable of the caller's can stand for.
  Syntax marked(const Syntax& part, const Known& function, std::uint32_t instance, Position call) {
    Syntax result = copy(part, call);
    for_each_node(result, [&](Syntax& node) {
      node.instance = instance;
      node.is_of_model = function.is_of_model;
      // Errors give places in the caller's text.
      if (function.is_of_model) node.position = call;
    });
    return result;
  }

  bool may_be_measure(const Syntax& node) const {
    const std::optional<tabular::TableId> table = model_.find_table(node.table);
    return table ? !model_.find_column(*table, node.name) : node.table.empty();
  }

  /// The argument as its parameter takes it.
  Syntax typed(Syntax argument, const Parameter& parameter, const FunctionSyntax& function) const {
    const Position position = argument.position;
    const auto expect = [&](bool holds, std::string_view what) {
      if (!holds) refuse(position, format("The parameter {} of {} takes {}.", parameter.name, function.name, what));
    };
    const bool is_reference = argument.kind == Kind::Name || argument.kind == Kind::Column;
    switch (parameter.takes) {
      case Takes::Anything: break;
      case Takes::Reference: expect(is_reference, "a table, a column or a measure"); break;
      case Takes::TableReference: expect(argument.kind == Kind::Name, "the name of a table"); break;
      case Takes::ColumnReference:
        expect(argument.kind == Kind::Column && !(may_be_measure(argument) && model_.find_measure(argument.name)),
               "a column");
        break;
      case Takes::MeasureReference:
        expect(argument.kind == Kind::Column && may_be_measure(argument), "a measure");
        break;
      case Takes::Converted:
        return Syntax::call("CONVERT", {std::move(argument), Syntax::named(parameter.type, position)}, position);
      case Takes::Checked:
        if (parameter.is_lazy && is_reference && parameter.type != "NUMERIC") break;
        return {.kind = Kind::Typed, .name = parameter.type, .arguments = {std::move(argument)}, .position = position};
    }
    return argument;
  }

  /// Puts the arguments in the places of the names of their parameters.
  void substitute(Syntax& body, const std::map<const Parameter*, Syntax>& arguments, Position call) {
    std::vector<std::pair<Syntax*, const Syntax*>> places;
    for_each_node(body, [&](Syntax& node) {
      for (const auto& [parameter, argument] : arguments) {
        if (node.is_quoted || !is_same_name(node.name, parameter->name)) continue;
        if (node.kind == Kind::Name) places.emplace_back(&node, &argument);
        if (node.kind == Kind::Definition)
          refuse(node.position, format("The variable {} has the name of a parameter.", node.name));
      }
    });
    for (const auto& [place, argument] : places) *place = copy(*argument, call);
  }

  Syntax instance(const Known& function, Syntax call) {
    const FunctionSyntax& source = *function.syntax;
    if (call.arguments.size() > source.parameters.size()) {
      refuse(call.position, format("{} has {} parameters, and is given {} arguments.", source.name,
                                   source.parameters.size(), call.arguments.size()));
    }
    call.arguments.resize(source.parameters.size(), {.position = call.position});
    const std::uint32_t number = Binder::new_slot();
    Syntax body = marked(source.body, function, number, call.position);
    Syntax block{.kind = Kind::Let, .position = call.position};
    std::map<const Parameter*, Syntax> lazy;
    for (std::size_t i = 0; i < call.arguments.size(); ++i) {
      const Parameter& parameter = source.parameters[i];
      Syntax& given = call.arguments[i];
      if (given.kind == Kind::Omitted) given = marked(parameter.otherwise, function, Binder::new_slot(), call.position);
      if (given.kind == Kind::Omitted)
        refuse(call.position, format("{} needs an argument for its parameter {}.", source.name, parameter.name));
      Syntax argument = typed(std::move(given), parameter, source);
      if (parameter.is_lazy) {
        lazy.emplace(&parameter, std::move(argument));
        continue;
      }
      block.arguments.push_back(
          {.kind = Kind::Definition, .name = parameter.name, .position = call.position, .instance = number});
      block.arguments.back().arguments.push_back(std::move(argument));
    }
    substitute(body, lazy, call.position);
    if (block.arguments.empty()) return body;
    // CALCULATE heeds KEEPFILTERS only if that is outermost.
    Syntax& result = body.is_call("KEEPFILTERS") && body.arguments.size() == 1 ? body.arguments[0] : body;
    block.arguments.push_back(std::move(result));
    result = std::move(block);
    return body;
  }

  const tabular::Model& model_;
  const std::string* owner_;
  std::map<std::string, const FunctionSyntax*> own_;
  std::map<std::string, FunctionSyntax> parsed_;  ///< Of the model's.
  std::vector<std::string> under_way_;
  std::size_t nodes_ = 0;
};

}  // namespace

SortedSet<std::string_view> inline_functions(Syntax& expression, const tabular::Model& model,
                                             const std::string* owner) {
  if (model.functions.empty()) return {};
  Inliner inliner(model, {}, owner);
  inliner.expand(expression);
  return std::move(inliner.texts);
}

void inline_functions(QuerySyntax& query, const tabular::Model& model) {
  if (query.functions.empty() && model.functions.empty()) return;
  Inliner inliner(model, query.functions, nullptr);
  for (QuerySyntax::Definition& definition : query.definitions) inliner.expand(definition.expression);
  for (QuerySyntax::Statement& statement : query.statements) {
    inliner.expand(statement.table);
    for (QuerySyntax::Order& order : statement.order_by) inliner.expand(order.expression);
    for (Syntax& value : statement.start_at) inliner.expand(value);
  }
}

}  // namespace ck::dax
