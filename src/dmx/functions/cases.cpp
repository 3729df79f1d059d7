// The functions that say where a case, a node or a value lies.

#include "dmx/call.h"
#include "dmx/estimates.h"
#include "dmx/filter.h"
#include "dmx/names.h"
#include "mining/columns.h"

namespace ck::dmx {
namespace {

using Kind = Focus::Kind;

enum class Point : std::uint8_t { Min, Mid, Max };

Term range(Call& call, Point point) {
  Term term = call.scalar(0);
  const mining::Attribute* attribute = term.field.buckets;
  if (attribute == nullptr || attribute->edges.empty())
    call.refuse("needs a model's discretized column, or in SELECT DISTINCT a continuous one");
  const DataType type = term.field.type == DataType::DateTime ? DataType::DateTime : DataType::Double;
  return scalar_term(type, [=, term = std::move(term)] {
    const Value value = term.value();
    if (value.is_null()) return Value();
    const auto state = term.field.is_state ? std::ranges::find(attribute->states, value) : attribute->states.end();
    const std::size_t bucket =
        state != attribute->states.end() ? state - attribute->states.begin() : bucket_of(*attribute, value) - 1;
    const double low = attribute->edges[bucket];
    const double high = attribute->edges[bucket + 1];
    return mining::value_from(point == Point::Min ? low : point == Point::Max ? high : low / 2 + high / 2, type);
  });
}

template <Point kPoint>
Term range(Call& call) {
  return range(call, kPoint);
}

Term is_descendant(Call& call) {
  return scalar_term(DataType::Boolean,
                     [focus = call.focus({Kind::Content}, "a model's CONTENT"), name = call.scalar(0)] {
                       const std::size_t ancestor = focus->node_named(to_text(name.value()));
                       return focus->index() != ancestor && focus->is_within(focus->index(), ancestor);
                     });
}

Term is_in_node(Call& call) {
  const std::shared_ptr<Focus> focus =
      call.focus({Kind::ModelCases, Kind::Prediction}, "a model's CASES or predictions");
  return scalar_term(DataType::Boolean, [focus, name = call.scalar(0)] {
    const std::size_t ancestor = focus->node_named(to_text(name.value()));
    return ancestor == 0 || std::ranges::any_of(focus->predictor().nodes(focus->index()),
                                                [&](std::size_t node) { return focus->is_within(node, ancestor); });
  });
}

std::vector<bool> cases_of_model(const Call& call) {
  const Focus& focus = *call.focus({Kind::StructureCases}, "a structure's CASES when it names a model");
  const Context& context = call.scope().context;
  const auto trained = context.host->model(call.text(0), Host::Use::Predict);
  if (trained->structure().id != focus.structure().id)
    call.refuse(
        format("needs a model of the structure '{}', and '{}' is not one", focus.structure().name, call.text(0)));
  return passing_cases(focus.structure(), trained->model(), focus.cases(), context.job);
}

template <bool kIsTest>
Term is_case(Call& call) {
  const std::shared_ptr<Focus> focus = call.focus({Kind::ModelCases, Kind::StructureCases}, "CASES");
  return scalar_term(
      DataType::Boolean, [focus, passing = call.size() > 0 ? cases_of_model(call) : std::vector<bool>()] {
        return focus->cases().is_test(focus->index()) == kIsTest && (passing.empty() || passing[focus->index()]);
      });
}

Term structure_column(Call& call) {
  const Focus& focus = *call.focus({Kind::ModelCases}, "a model's CASES");
  // Asked first, so that no error tells of the structure's columns either.
  call.scope().context.host->structure(focus.structure().name);
  const std::string name = call.text(0);
  std::vector<std::string_view> names;
  for (const Scope* scope = &call.scope(); scope != nullptr; scope = scope->outer) {
    for (const Term& column : scope->columns) {
      if (column.field.access != Field::Access::Withheld) continue;
      if (same_name(column.field.name, name)) return column;
      names.emplace_back(column.field.name);
    }
  }
  unknown(format("the mining structure '{}' has no column", focus.structure().name), {name, call[0].position}, names);
}

constexpr auto kFunctions = std::to_array<Function>({
    {"RangeMin", "RangeMin(column)", "The lower end of the bucket that a discretized column's value lies in.", 1, 1,
     range<Point::Min>},
    {"RangeMid", "RangeMid(column)", "The middle of the bucket that a discretized column's value lies in.", 1, 1,
     range<Point::Mid>},
    {"RangeMax", "RangeMax(column)", "The upper end of the bucket that a discretized column's value lies in.", 1, 1,
     range<Point::Max>},
    {"IsDescendant", "IsDescendant(node)", "Whether a node of the content lies below the one with that unique name.", 1,
     1, is_descendant},
    {"IsInNode", "IsInNode(node)", "Whether the case falls in the node with that unique name.", 1, 1, is_in_node, false,
     Function::Needs::Cases},
    {"IsTrainingCase", "IsTrainingCase([model])", "Whether the case is for training, and passes that model's filter.",
     0, 1, is_case<false>},
    {"IsTestCase", "IsTestCase([model])", "Whether the case is held out, and passes that model's filter.", 0, 1,
     is_case<true>},
    {"StructureColumn", "StructureColumn(name)", "The case's value in a column of the structure, in the model or not.",
     1, 1, structure_column, true},
});

}  // namespace

std::span<const Function> case_functions() { return kFunctions; }

}  // namespace ck::dmx
