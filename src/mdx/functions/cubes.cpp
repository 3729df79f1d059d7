// Functions that read cells by the model's structure: measure groups, unary operators and other cubes.

#include <algorithm>
#include <map>

#include "base/text.h"
#include "mdx/functions/arguments.h"
#include "mdx/functions/binding.h"
#include "mdx/prepared_cube.h"
#include "mdx/script/unary.h"

namespace ck::mdx::functions {
namespace {

SetPtr group_measures(Call& call) {
  std::vector<Node> measures = measures_of_group(call, 0);
  // Under roles a group may have lost all its measures, and must not be told from one that does not exist.
  if (measures.empty() && !call.scope().cube().view().of_roles)
    call.refuse(format("found no measure group '{}'.", call.text(0)));
  return make_set(kMeasures, std::move(measures));
}

/// Takes coordinates to the nearest ones that a measure group has facts for.
class Validator {
 public:
  Validator(Space& space, star::FactId fact) : space_(space), cube_(space.scope().cube()), fact_(fact) {}

  Batch validated(Batch batch) const {
    for (const auto& [slot, column] : std::vector(batch.parts)) {
      if (slot.kind == Slot::Kind::Attribute) raise(slot, column, batch);
      if (slot.kind != Slot::Kind::Restriction) continue;
      std::map<std::uint32_t, std::uint32_t> known{{Column::kUnset, Column::kUnset}};
      batch.set(slot, Column::compute(batch.rows, column.uniform(), [&](std::size_t row) {
                  const auto [entry, is_new] = known.try_emplace(column[row]);
                  return is_new ? entry->second = raised(column[row]) : entry->second;
                }));
    }
    return batch;
  }

 private:
  bool stays(star::Field field) const {
    return cube_.schema().reaches(fact_, field) ||
           !cube_.dimension(field.role).model().attributes[field.attribute].aggregatable;
  }

  /// The finest attributes that the field determines and the measure group reaches.
  std::vector<star::AttributeId> stand_ins(star::Field field) const {
    if (stays(field)) return {field.attribute};
    const semantic::Dimension& dimension = cube_.dimension(field.role);
    std::vector<star::AttributeId> found;
    for (std::size_t index = 0; index < dimension.definition().declared(); ++index) {
      const star::AttributeId above(index);
      if (!dimension.determines(field.attribute, above) || !cube_.schema().reaches(fact_, dimension.field(above)) ||
          std::ranges::any_of(found, [&](star::AttributeId other) { return dimension.determines(other, above); }))
        continue;
      std::erase_if(found, [&](star::AttributeId other) { return dimension.determines(above, other); });
      found.push_back(above);
    }
    return found;
  }

  void raise(Slot slot, const Column& members, Batch& batch) const {
    const star::Field field = space_.field(slot);
    if (stays(field)) return;
    const semantic::Dimension& dimension = cube_.dimension(field.role);
    batch.set(slot, {});
    for (const star::AttributeId above : stand_ins(field)) {
      Slot target = Slot::attribute_of(dimension, above);
      while (!batch.get(target).unset()) ++target.detail;
      const semantic::MemberMap map = dimension.map(field.attribute, above);
      batch.set(target, Column::compute(batch.rows, members.uniform(), [&](std::size_t row) {
                  return members[row] == Column::kUnset ? Column::kUnset : map(members[row]);
                }));
      batch.exists = false;
    }
  }

  std::uint32_t raised(std::uint32_t number) const {
    const Restriction& whole = space_.restriction(number);
    const semantic::Points& points = whole.points;
    if (std::ranges::all_of(points.fields, [&](star::Field field) { return stays(field); })) return number;
    Restriction coarser{whole.kind, {}, {.rows = points.rows}};
    std::vector<std::pair<std::size_t, semantic::MemberMap>> sources;
    for (std::size_t column = 0; column < points.fields.size(); ++column) {
      const semantic::Dimension& dimension = cube_.dimension(points.fields[column].role);
      for (const star::AttributeId above : stand_ins(points.fields[column])) {
        coarser.points.fields.push_back(dimension.field(above));
        sources.emplace_back(column, dimension.map(points.fields[column].attribute, above));
      }
    }
    for (std::size_t row = 0; row < points.rows; ++row) {
      for (const auto& [column, map] : sources) {
        const star::Member member = points.row(row)[column];
        coarser.points.members.push_back(member == star::kAll ? member : map(member));
      }
    }
    return space_.add_restriction(std::move(coarser));
  }

  Space& space_;
  const semantic::Cube& cube_;
  star::FactId fact_;
};

Values valid_measure(Call& call) {
  return call.evaluator.at(call.batch(), call.tuples(0), [&](RowSpan, const Batch& moved) {
    const Column stored = moved.get({Slot::Kind::Measure});
    const Column calculated = moved.get(Slot::calculation(kMeasures));
    const Column facts = Column::compute(moved.rows, stored.uniform() && calculated.uniform(), [&](std::size_t row) {
      if (is_calculated(calculated[row]) || stored[row] == Column::kUnset) return Column::kUnset;
      return static_cast<std::uint32_t>(call.scope().cube().model().measures[stored[row]].fact);
    });
    return split_by<Value>(moved, facts, [&](std::uint32_t fact, RowSpan, const Batch& part) {
      if (fact == Column::kUnset) return call.evaluator.cells(part);
      return call.evaluator.cells(Validator(call.space(), star::FactId(fact)).validated(part));
    });
  });
}

void bind_rollup_children(Binder& binder, Expression& call) {
  const Expression* children = binder.call("Children", syntax::Form::Property, {call.arguments[0]}, call.position);
  call = *binder.call("_Rollup", syntax::Form::Function, {children, call.arguments[1]}, call.position);
}

Values rollup(Call& call) {
  const Expression* source = call.expression.arguments[0];
  std::vector<std::vector<Value>> operators(call.batch().rows);
  call.evaluator.each(call.batch(), call.sets(0), source, call.expression.arguments[1],
                      [&](std::uint32_t row, std::vector<Value>& texts) { operators[row] = std::move(texts); });
  Values result{std::vector<Value>(operators.size())};
  call.evaluator.each(call.batch(), call.sets(0), source, nullptr, [&](std::uint32_t row, std::vector<Value>& values) {
    for (std::size_t child = 0; child < values.size(); ++child) {
      const std::string text = to_text(operators[row][child]);
      const auto unary = UnaryOperator::parse(text);
      if (!unary) {
        fail_at(ErrorKind::Invalid, call.expression.position,
                format("RollupChildren needs one of + - * / % ~ or a number, not '{:.200}'.", text));
      }
      result.items[row] = unary->apply(result.items[row], values[child]);
    }
  });
  return result;
}

/// One query, with a measure for each text. They travel as parameters, so none can be more than an expression.
std::vector<Value> look_up(Call& call, const std::string& cube_name, const std::map<std::string, Rows>& texts) {
  QueryOptions options = call.options();
  if (!options.find_cube) {
    fail_at(ErrorKind::Unsupported, call.expression.position,
            "LookupCube is not implemented in default members, in roles, or in what cell security vouches for.");
  }
  const std::shared_ptr<const PreparedCube> cube = options.find_cube(cube_name);
  options.parameters.clear();
  options.perspective = nullptr;
  options.secured_cells = SecuredCellValue::Error;
  std::string members;
  std::vector<std::string> names;
  for (const auto& [text, rows] : texts) {
    const std::string parameter = format("Lookup{}", names.size());
    names.push_back(format("[Measures].[LookupCube {}]", names.size()));
    members += format("MEMBER {} AS StrToValue(@{}) ", names.back(), parameter);
    options.parameters.emplace_back(parameter, text);
  }
  const Query query(format("WITH {} SELECT {{{}}} ON 0 FROM {} CELL PROPERTIES VALUE", members, join(names, ","),
                           quote(cube->cube().model().label.name, '[', ']')));
  const CellSet cells = execute(*cube, query, options, call.evaluator.job());
  if (!cells.errors.empty()) call.refuse(format("failed: {:.2000}", cells.errors.begin()->second));
  std::vector<Value> values;
  for (std::size_t i = 0; i < texts.size(); ++i) values.push_back(cells.cell(i));
  return values;
}

Values lookup_cube(Call& call) {
  const std::size_t rows = call.values(0).uniform() && call.values(1).uniform() ? 1 : call.batch().rows;
  std::map<std::string, std::map<std::string, Rows>> wanted;
  for (call.row = 0; call.row < rows; ++call.row) wanted[call.text(0)][call.text(1)].push_back(call.row);
  Values result{std::vector<Value>(rows)};
  for (const auto& [cube, texts] : wanted) {
    const std::vector<Value> values = look_up(call, cube, texts);
    for (auto value = values.begin(); const auto& [text, places] : texts)
      Values::of(*value++).scatter(places, result.items);
  }
  return result;
}

/// Several sets are one, in which the first varies fastest.
void bind_array(Binder& binder, Expression& call) {
  Binder::Arguments sets(call.arguments.rbegin(), call.arguments.rend());
  const Expression* each = sets.front()->type == Type::Value ? sets.front() : nullptr;
  if (each != nullptr) sets.erase(sets.begin());
  Binder::Arguments arguments{binder.call("Crossjoin", syntax::Form::Function, sets, call.position)};
  if (each != nullptr) arguments.push_back(each);
  call = *binder.call("SetToArray", syntax::Form::Function, arguments, call.position);
}

Value array(Call& call) { call.refuse("gives an array, which only a function such as IRR or Percentile can take."); }

constexpr const char* kArray = "The values over sets, as an array for functions such as IRR, NPV and Percentile.";

constexpr FunctionRecord kFunctions[] = {
    {"MeasureGroupMeasures(value MeasureGroup) -> set", "The stored measures of a measure group.", group_measures,
     +[](Binder&, Expression& call) { call.hierarchies = {kMeasures}; }},
    {"ValidMeasure(tuple) -> value",
     "The cell at a tuple, apart from the attributes that its measure is not related to.", valid_measure, read_cells},
    {"RollupChildren(member, value Operator) -> value",
     "The cells of a member's children, combined by a unary operator that is taken at each.", rollup,
     bind_rollup_children},
    {"_Rollup(set, each Operator) -> value", "", rollup, read_cells},
    {"LookupCube(value Cube, value Text) -> value", "The value of an MDX text at the default members of a cube.",
     lookup_cube},
    {"SetToArray(set, [each Value]) -> value", kArray, array},
    {"SetToArray(set, set, [each Value]) -> value", kArray, array, bind_array},
    {"SetToArray(set, set, set, [each Value]) -> value", kArray, array, bind_array},
    {"Predict(value Model, value Text) -> value", "Not implemented. DMX has the predictions.", array,
     +[](Binder&, Expression& call) {
       fail_at(ErrorKind::Unsupported, call.position,
               "Predict is not implemented in MDX. Query the mining model with DMX.");
     }},
};

}  // namespace

Table cubes() { return kFunctions; }

}  // namespace ck::mdx::functions
