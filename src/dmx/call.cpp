#include "dmx/call.h"

#include "base/text.h"
#include "dmx/names.h"
#include "mining/algorithm.h"

namespace ck::dmx {
namespace {

constexpr int kClusteringService = 2;

const Function& function_of(const Expression& call) {
  const Name name{call.words[0], call.position};
  std::vector<std::string_view> names;
  for (const std::span<const Function> family : {functions(), vba_functions()}) {
    for (const Function& function : family) {
      if (equals_ignoring_case(function.name, name.text)) return function;
      names.push_back(function.name);
    }
  }
  if (equals_ignoring_case(name.text, "Lag")) unsupported(name.position, "Lag", "Compare the time key itself.");
  unknown("there is no function", name, names);
}

}  // namespace

bool Function::applies_to(const mining::Algorithm& algorithm) const {
  const auto takes = [&](mining::Content content) { return std::ranges::contains(algorithm.inputs, content); };
  switch (needs) {
    case Needs::Nothing: return true;
    case Needs::Cases: return !takes(mining::Content::KeyTime);
    case Needs::Clusters: return (algorithm.service_type & kClusteringService) != 0;
    case Needs::Rows:
      return !takes(mining::Content::KeyTime) && std::ranges::contains(algorithm.predicted, mining::Content::Table);
    case Needs::Sequences: return takes(mining::Content::KeySequence);
    case Needs::Series: return takes(mining::Content::KeyTime);
  }
  std::unreachable();
}

std::span<const Function> functions() {
  static const std::vector<Function> all = [] {
    std::vector<Function> listed;
    for (const auto family : {prediction_functions(), cluster_functions(), table_functions(), case_functions()})
      listed.insert(listed.end(), family.begin(), family.end());
    std::ranges::sort(listed, {}, &Function::name);
    return listed;
  }();
  return all;
}

Call::Call(const Function& function, const Expression& syntax, const Scope& scope)
    : function_(function), syntax_(syntax), scope_(scope) {
  for (const Expression& operand : syntax.operands) {
    const bool may_be_flag = operand.kind == Expression::Kind::Path && operand.words.size() == 1 &&
                             arguments_.size() >= function.least && !function.flags.empty();
    const std::string word = may_be_flag ? ascii_upper(operand.words[0]) : "";
    if (!std::ranges::contains(function.flags, word)) {
      arguments_.push_back(&operand);
    } else if (word.ends_with("_MODEL_CASES")) {
      unsupported(operand.position, word, "Process the model with the new data.");
    } else {
      flags_.push_back(word);
    }
  }
  if (size() < function.least || size() > function.most) refuse(format("is written {}", function.signature));
}

std::string Call::text(std::size_t index) const {
  const Expression::Kind kind = (*this)[index].kind;
  if (kind != Expression::Kind::Literal && kind != Expression::Kind::Parameter) refuse("needs a name in quotes");
  return to_text(scalar(index).value());
}

std::optional<std::size_t> Call::choose(std::initializer_list<std::string_view> flags) {
  const std::span<const std::string_view> names = flags;
  std::optional<std::size_t> chosen;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (std::erase(flags_, names[i]) == 0) continue;
    if (chosen) refuse(format("cannot have both {} and {}", names[*chosen], names[i]));
    chosen = i;
  }
  return chosen;
}

const std::shared_ptr<Focus>& Call::focus(std::initializer_list<Focus::Kind> kinds, std::string_view place) const {
  const std::shared_ptr<Focus>& found = scope_.focus;
  if (!found || !std::ranges::contains(kinds, found->kind())) refuse(format("is only for a query on {}", place));
  if (function_.needs == Function::Needs::Nothing) return found;
  const mining::Algorithm& algorithm = mining::algorithm_named(found->model().algorithm);
  if (!function_.applies_to(algorithm))
    refuse(format("does not apply to the mining model '{}', which uses {}", found->model().name, algorithm.name));
  return found;
}

const std::shared_ptr<Focus>& Call::predicting() const {
  return focus({Focus::Kind::Prediction, Focus::Kind::Series}, "a model itself, or its PREDICTION JOIN");
}

void Call::refuse(std::string_view message) const {
  dmx::refuse(ErrorKind::Invalid, syntax_.position, format("{} {}", function_.name, message));
}

Term bind_call(const Expression& syntax, const Scope& scope) {
  const Function& function = function_of(syntax);
  Call call(function, syntax, scope);
  Term term = function.bind(call);
  if (!call.flags_.empty()) call.refuse(format("cannot have {} for this column", call.flags_[0]));
  return term;
}

}  // namespace ck::dmx
