#include "mdx/cell_properties.h"

#include <algorithm>
#include <numeric>

#include "base/format_string.h"
#include "base/text.h"
#include "mdx/limits.h"
#include "mdx/reference.h"
#include "mdx/script/ruled_cells.h"

namespace ck::mdx {
namespace {

using CellProperty = CellSet::CellProperty;

constexpr std::string_view kFormatString = "FORMAT_STRING";

/// The measure that a formula merely reads at some tuple, or null.
Member measure_read_by(const Calculation& calculation) {
  const Expression* formula = calculation.formula;
  if (formula == nullptr || !formula->calls("_Cell")) return {};
  for (const Expression* part : formula->arguments.front()->tuple_parts()) {
    if (part->is_constant() && part->member.hierarchy == kMeasures) return part->member;
  }
  return {};
}

/// The measure whose format a measure has: its own, or else that of the measure that it reads. Null if there is none.
Member format_owner(const Scope& scope, Member measure) {
  constexpr int kMostSteps = 32;
  for (int step = 0; step < kMostSteps; ++step) {
    if (!is_calculated(measure.node) || scope.calculation(measure.node).property(kFormatString) != nullptr)
      return measure;
    measure = measure_read_by(scope.calculation(measure.node));
  }
  return {};
}

bool formats_empty(const std::string& format) {
  return format.contains(';') && !FormatString(format).apply({}).empty();
}

/// Whether some text in an assigned format does.
bool formats_empty(const Expression* format) {
  guard_stack();
  if (format == nullptr || format->is_constant()) return format != nullptr && formats_empty(to_text(format->value));
  return std::ranges::any_of(format->arguments, [](const Expression* part) { return formats_empty(part); });
}

/// Whether a member's format might show something for an empty cell.
bool may_format_empty(const Scope& scope, Member member) {
  if (member.hierarchy == kMeasures) member = format_owner(scope, member);
  if (member.is_null()) return false;
  const Expression* stated = member.is_stored() ? nullptr : scope.calculation(member.node).property(kFormatString);
  if (stated != nullptr && !stated->is_constant()) return true;
  const std::string text = member.is_stored()  ? scope.cube().model().measures[member.node].format_string
                           : stated != nullptr ? to_text(stated->value)
                                               : "";
  return formats_empty(text);
}

bool may_format_empty(const Selection& selection) {
  const Scope& scope = selection.scope();
  std::unordered_set<Node> seen;
  const auto shows = [&](Member member) {
    return (member.hierarchy == kMeasures || is_calculated(member.node)) && seen.insert(member.node).second &&
           may_format_empty(scope, member);
  };
  for (const SetPtr& axis : selection.axes) {
    for (std::size_t position = 0; position < axis->columns.size(); ++position) {
      if (std::ranges::any_of(axis->columns[position],
                              [&](Node node) { return shows({axis->hierarchies[position], node}); }))
        return true;
    }
  }
  if (std::ranges::any_of(selection.slicer, shows) || std::ranges::any_of(scope.stated_defaults, shows)) return true;
  const auto may_be_shown = [&](const auto& constraint) {
    const auto is_seen = [&](Node node) { return seen.contains(node); };
    const bool of_measures = constraint->hierarchy.id() == kMeasures;
    return std::ranges::any_of(constraint->calculated, is_seen) ||
           (of_measures ? std::ranges::any_of(constraint->stored, is_seen) : !constraint->stored.empty());
  };
  return std::ranges::any_of(scope.rules->properties, [&](const Rule& rule) {
    return rule.property == kFormatString && std::ranges::all_of(rule.subcube.constraints, may_be_shown) &&
           formats_empty(rule.formula);
  });
}

/// Evaluates one property other than the value. Of the calculated members that state it, the foremost decides, unless
/// it is the script's and a later assignment sets the property.
class PropertyBuilder {
 public:
  PropertyBuilder(Evaluator& evaluator, const std::string& name) : evaluator_(evaluator), property_{name} {
    type_ = std::ranges::find(cell_properties(), name, &PropertyInfo::name)->type;
  }

  void add(const Batch& batch) {
    const Scope& scope = evaluator_.scope();
    const Column stating =
        evaluator_.foremost(batch, [&](const Calculation& one) { return one.property(property_.name) != nullptr; });
    const Column orders = Column::compute(batch.rows, stating.uniform(), [&](std::size_t row) {
      if (stating[row] == Column::kUnset) return 0U;
      return scope.is_callers(stating[row]) ? Column::kUnset : scope.calculation(stating[row]).order + 1;
    });
    const Column rules = evaluator_.ruled().property_rules(batch, property_.name, orders);
    const auto positions =
        split_by<std::uint32_t>(batch, rules, [&](std::uint32_t rule, RowSpan rows, const Batch& part) {
          if (rule != Column::kUnset) return evaluate(*scope.rules->properties[rule].formula, part);
          return of_members(part, rows.empty() ? stating : stating.select(rows));
        });
    for (std::size_t row = 0; row < batch.rows; ++row) property_.positions.push_back(positions[row]);
  }

  CellProperty& property() { return property_; }

 private:
  using Positions = Vector<std::uint32_t>;

  Positions of_members(const Batch& batch, const Column& stating) {
    const Scope& scope = evaluator_.scope();
    const Members measures =
        property_.name == kFormatString ? evaluator_.space().current(batch, kMeasures) : Members::of({});
    const Column owners = Column::compute(batch.rows, stating.uniform() && measures.uniform(), [&](std::size_t row) {
      return stating[row] != Column::kUnset ? stating[row] : measures[row].node;
    });
    return split_by<std::uint32_t>(batch, owners, [&](Node node, RowSpan, const Batch& part) {
      const Member owner =
          property_.name == kFormatString ? format_owner(scope, {kMeasures, node}) : Member{kMeasures, node};
      if (is_calculated(owner.node)) return evaluate(*scope.calculation(owner.node).property(property_.name), part);
      return Positions::of(
          position_of(owner.is_null() ? Value() : Value(scope.cube().model().measures[owner.node].format_string)));
    });
  }

  Positions evaluate(const Expression& formula, const Batch& batch) {
    if (formula.is_constant()) return Positions::of(position_of(formula.value));
    const Outcomes outcomes =
        evaluator_.isolate(batch, [&](const Batch& some) { return evaluator_.values(formula, some); });
    Positions found;
    for (std::size_t row = 0; row < batch.rows; ++row) {
      const bool repeats = row > 0 && outcomes.values[row] == outcomes.values[row - 1];
      found.items.push_back(repeats ? found.items.back() : position_of(outcomes.values[row]));
    }
    return found;
  }

  std::uint32_t position_of(const Value& given) {
    Value value = try_convert(given, type_).value_or(Value());
    const auto [entry, is_new] = positions_.try_emplace(to_text(value), property_.values.size());
    if (is_new) property_.values.push_back(entry->first.empty() ? Value() : std::move(value));
    return entry->second;
  }

  Evaluator& evaluator_;
  CellProperty property_;
  DataType type_;
  std::unordered_map<std::string, std::uint32_t> positions_;
};

CellProperty formatted_values(const Selection& selection, const CellProperty& formats, const CellProperty& languages,
                              int locale) {
  CellProperty formatted{"FORMATTED_VALUE"};
  formatted.values.reserve(selection.values.size());
  std::map<std::pair<std::uint32_t, std::uint32_t>, FormatString> parsed;
  for (std::size_t cell = 0; cell < selection.values.size(); ++cell) {
    const std::pair key(formats.positions[cell], languages.positions[cell]);
    auto format = parsed.find(key);
    if (format == parsed.end()) {
      const Value& language = languages.at(cell);
      format = parsed
                   .try_emplace(key, to_text(formats.at(cell)),
                                Locale::of(language.is_null() ? locale : static_cast<int>(language.integer())))
                   .first;
    }
    formatted.values.emplace_back(format->second.apply(selection.values[cell]));
  }
  return formatted;
}

/// Gives every cell a place, so that the empty ones can be formatted too.
void include_empty_cells(Selection& selection) {
  guard_answer_size(selection.cell_count());
  std::vector<Value> all(selection.cell_count());
  for (std::size_t cell = 0; cell < selection.ordinals.size(); ++cell)
    all[selection.ordinals[cell]] = std::move(selection.values[cell]);
  selection.values = std::move(all);
  selection.ordinals.resize(selection.values.size());
  std::iota(selection.ordinals.begin(), selection.ordinals.end(), 0U);
}

}  // namespace

std::vector<std::string> wanted_cell_properties(const syntax::Query& query) {
  if (query.cell_properties.empty()) return {"VALUE", "FORMATTED_VALUE", "CELL_ORDINAL"};
  std::vector<std::string> names;
  for (const auto& [path, position] : query.cell_properties) {
    std::string name = ascii_upper(path.front().name);
    if (name == "FORMAT") name = kFormatString;
    if (path.size() > 1 || !std::ranges::contains(cell_properties(), name, &PropertyInfo::name)) {
      fail_at(ErrorKind::NotFound, position, format("there is no cell property {}.", to_string(path)));
    }
    if (!std::ranges::contains(names, name)) names.push_back(std::move(name));
  }
  return names;
}

Values stated_property(Evaluator& evaluator, const Batch& batch, const std::string& name) {
  PropertyBuilder builder(evaluator, name);
  builder.add(batch);
  Values stated;
  for (std::size_t row = 0; row < batch.rows; ++row) stated.items.push_back(builder.property().at(row));
  return stated;
}

void add_cells(Selection& selection, const std::vector<std::string>& wanted, int locale, CellSet& cells) {
  const bool formats = std::ranges::contains(wanted, "FORMATTED_VALUE");
  if (formats && may_format_empty(selection)) include_empty_cells(selection);

  std::map<std::string, PropertyBuilder> builders;
  for (const std::string& name : wanted) {
    if (name != "VALUE" && name != "FORMATTED_VALUE" && name != "CELL_ORDINAL")
      builders.try_emplace(name, selection.evaluator(), name);
  }
  for (const std::string name : {"FORMAT_STRING", "LANGUAGE"}) {
    if (formats) builders.try_emplace(name, selection.evaluator(), name);
  }
  const std::span<const std::uint64_t> ordinals = selection.ordinals;
  for (std::size_t begin = 0; begin < ordinals.size() && !builders.empty(); begin += kBatchRows) {
    const Batch batch =
        selection.grid().coordinates(ordinals.subspan(begin, std::min(kBatchRows, ordinals.size() - begin)));
    for (auto& [name, builder] : builders) builder.add(batch);
  }

  CellProperty formatted;
  if (formats)
    formatted = formatted_values(selection, builders.at("FORMAT_STRING").property(), builders.at("LANGUAGE").property(),
                                 locale);
  for (std::size_t i = 0; formats && i < selection.unavailable.size(); ++i)
    formatted.values[std::ranges::lower_bound(ordinals, selection.unavailable[i]) - ordinals.begin()] = "#N/A";
  for (const std::string& name : wanted) {
    CellProperty& property = cells.cell_properties.emplace_back(name);
    if (name == "VALUE") property.values.swap(selection.values);
    if (name == "FORMATTED_VALUE") property.values.swap(formatted.values);
    if (builders.contains(name)) property = std::move(builders.at(name).property());
  }
  cells.ordinals = std::move(selection.ordinals);
  cells.errors = std::move(selection.errors);
}

}  // namespace ck::mdx
