#include "mdx/outside_cells.h"

#include <algorithm>
#include <list>
#include <map>

#include "base/unicode.h"
#include "mdx/cell_guard.h"
#include "mdx/cell_properties.h"
#include "mdx/limits.h"
#include "mdx/perspective.h"
#include "mdx/script/rules.h"
#include "mdx/thinning.h"

namespace ck::mdx {
namespace {

using semantic::Coordinates;
using semantic::NodeSets;
using Lifts = Space::Lifts;

/// How a set places a cell.
enum Way : std::uint32_t { Nowhere, AtTuple, Restricted, Totalled };

SetPtr set_of(const NodeSets& sets, std::uint32_t set) {
  SetPtr result = make_set(sets.hierarchies);
  for (std::size_t position = 0; position < sets.nodes.size(); ++position) {
    result->columns[position].assign(sets.nodes[position].begin() + sets.begin(set),
                                     sets.nodes[position].begin() + sets.ends[set]);
  }
  return result;
}

bool has_calculated(const NodeSets& sets, std::uint32_t set) {
  return std::ranges::any_of(sets.nodes, [&](const std::vector<Node>& nodes) {
    return std::ranges::any_of(std::span(nodes).subspan(sets.begin(set), sets.size(set)), is_calculated);
  });
}

/// Named sets are evaluated once, so each slicer has an evaluator of its own.
struct Work {
  Work(const PreparedCube& cube, const QueryOptions& options, const Job& job)
      : scope(&cube.script()), binder(scope, options, &job), evaluator(binder, job) {
    enter_perspective(evaluator);
    evaluator.set_context(evaluator.space().origin());
  }

  Scope scope;
  Binder binder;
  Evaluator evaluator;
  Coordinates slicer;
};

/// Cells that are yet to move to their members, all at once so that none overwrites another.
struct Placed {
  Batch batch;
  Moves moves;
};

class OutsideCells final : public semantic::CellEvaluator {
 public:
  OutsideCells(const PreparedCube& cube, const QueryOptions& options, const Job& job)
      : cube_(cube), options_(options), job_(job) {
    cube.require_queryable();
    works_.emplace_back(cube, options, job);
  }

  bool has_operators(HierarchyId hierarchy) const override {
    return cube_.script().rules->has_operators(cube_.cube().hierarchy(hierarchy));
  }

  bool has_dynamic_sets() const override { return std::ranges::any_of(cube_.named_sets(), &ScriptObject::dynamic); }

  void expect(Node measure) override {
    const auto [entry, is_new] = stored_of_.try_emplace(measure);
    if (!is_new) return;
    Scope scope(&cube_.script());
    Binder binder(scope, options_);
    binder.bind_anew(scope.unique_name({kMeasures, measure}), Type::Member);
    entry->second = binder.mentioned_measures();
    for (Work& work : works_) expect_in(work, entry->second);
  }

  void slice(const Coordinates& slicer) override {
    constexpr std::size_t kMostWorks = 8;
    if (const auto known = std::ranges::find(works_, slicer, &Work::slicer); known != works_.end()) {
      works_.splice(works_.begin(), works_, known);
      return;
    }
    if (works_.size() == kMostWorks) works_.pop_back();
    works_.emplace_front(cube_, options_, job_).slicer = slicer;
    for (const auto& [measure, stored] : stored_of_) expect_in(works_.front(), stored);
    for (const Coordinates::Part& part : slicer.parts) {
      if (!has_calculated(part.sets, part.set_of[0]))
        space().query_constraints.push_back(space().points(*set_of(part.sets, part.set_of[0])));
    }
    visit(kNoNode, slicer, [&](RowSpan, Placed placed) {
      Batch context = space().move(std::move(placed.batch), placed.moves, Lifts::None);
      context.prunes = true;
      evaluator().set_context(std::move(context));
    });
  }

  std::vector<Value> values(Node measure, const Coordinates& cells) override {
    return at_cells(measure, cells, [&](const Batch& batch) {
      return evaluator().secures_cells() ? permitted_cells(batch) : evaluator().cells(batch);
    });
  }

  std::vector<Value> format_strings(Node measure, const Coordinates& cells) override {
    return at_cells(measure, cells,
                    [&](const Batch& batch) { return stated_property(evaluator(), batch, "FORMAT_STRING"); });
  }

  std::vector<Value> cultures(Node measure, const Coordinates& cells) override {
    std::vector<Value> found =
        at_cells(measure, cells, [&](const Batch& batch) { return stated_property(evaluator(), batch, "LANGUAGE"); });
    std::map<int, std::string> names;
    for (Value& language : found) {
      const auto [entry, is_new] =
          names.try_emplace(language.is_null() ? options_.locale : static_cast<int>(language.integer()));
      if (is_new) entry->second = culture_of_locale(entry->first);
      language = entry->second.empty() ? Value() : Value(entry->second);
    }
    return found;
  }

  std::optional<std::vector<Rows>> occupied(std::span<const Node> measures, const Coordinates& slicer,
                                            std::span<const NodeSets> axes) override {
    const auto may_total = [](const Coordinates::Part& part) {
      return part.is_whole && part.sets.size(part.set_of[0]) > 1;
    };
    if (std::ranges::any_of(slicer.parts, may_total)) return {};
    std::vector<SetPtr> sets;
    for (const NodeSets& axis : axes) sets.push_back(set_of(axis, 0));
    sets.push_back(make_set(kMeasures, {measures.begin(), measures.end()}));
    std::optional<std::vector<Rows>> found(std::in_place, axes.size());
    visit(kNoNode, slicer, [&](RowSpan, Placed placed) {
      Frame frame{evaluator(), std::move(placed.batch)};
      for (const Move& move : placed.moves) frame.fixed.push_back({move.hierarchy, move.nodes[0]});
      found = find_occupied(frame, sets, axes.size());
    });
    return found;
  }

 private:
  Evaluator& evaluator() { return works_.front().evaluator; }
  Space& space() { return evaluator().space(); }

  static void expect_in(Work& work, const std::vector<Node>& stored) {
    for (const Node measure : stored) work.evaluator.space().reader().expect(measure);
  }

  /// Facts that do not tell a set's tuples apart repeat at each of them, and would be counted as often.
  bool tells_apart(Node measure, const NodeSets& sets) const {
    const auto stored = stored_of_.find(measure);
    if (stored == stored_of_.end() || stored->second.empty()) return false;
    const semantic::Cube& cube = cube_.cube();
    return std::ranges::all_of(stored->second, [&](Node one) {
      return std::ranges::all_of(sets.hierarchies, [&](HierarchyId id) {
        const semantic::Hierarchy& hierarchy = cube.hierarchy(id);
        return cube.schema().reaches(cube.model().measures[one].fact,
                                     hierarchy.dimension()->field(hierarchy.attributes().front()));
      });
    });
  }

  /// By set. Each restriction costs a scan of its own, where the tuples of all totals are read together.
  std::vector<Way> ways_of(Node measure, const Coordinates::Part& part) const {
    const bool totals_all =
        std::ranges::any_of(part.sets.hierarchies, [&](HierarchyId id) { return has_operators(id); }) ||
        (part.is_whole && tells_apart(measure, part.sets));
    std::vector<Way> ways;
    for (std::uint32_t set = 0; set < part.sets.ends.size(); ++set) {
      if (part.sets.size(set) <= 1) {
        ways.push_back(part.sets.size(set) == 0 ? Nowhere : AtTuple);
      } else {
        ways.push_back(totals_all || has_calculated(part.sets, set) ? Totalled : Restricted);
      }
    }
    return ways;
  }

  void restrict(const Coordinates::Part& part, RowSpan rows, Placed& placed) {
    std::map<std::uint32_t, SetPtr> known;
    Sets sets;
    for (const std::uint32_t row : rows) {
      SetPtr& set = known[part.set_of[row]];
      if (!set) set = set_of(part.sets, part.set_of[row]);
      sets.items.push_back(set);
    }
    if (known.size() == 1) sets = Sets::of(without_fixed_members(sets[0], placed.moves));
    placed.batch = space().confine(std::move(placed.batch), sets, Restriction::Kind::Slicer, Lifts::None);
  }

  /// As in a WHERE clause, a member that all tuples have is the current one.
  static SetPtr without_fixed_members(const SetPtr& set, Moves& moves) {
    std::vector<std::size_t> varying;
    for (std::size_t position = 0; position < set->columns.size(); ++position) {
      if (const Column nodes(set->columns[position]); nodes.uniform()) {
        moves.push_back({set->hierarchies[position], nodes});
      } else {
        varying.push_back(position);
      }
    }
    return set->project(varying);
  }

  Move total(const Coordinates::Part& part, RowSpan rows) {
    Scope& scope = evaluator().scope();
    const HierarchyId first = part.sets.hierarchies.front();
    std::map<std::uint32_t, Node> totals;
    return {first, Column::compute(rows.size(), false, [&](std::size_t i) {
              const auto [entry, is_new] = totals.try_emplace(part.set_of[rows[i]]);
              if (is_new)
                entry->second = scope.add_total({first, scope.default_nodes[first]}, set_of(part.sets, entry->first));
              return entry->second;
            })};
  }

  Placed place(const Coordinates& cells, const std::uint32_t* ways, RowSpan rows) {
    Placed placed{space().origin()};
    placed.batch.rows = rows.size();
    for (const Coordinates::Part& part : cells.parts) {
      const std::uint32_t way = *ways++;
      if (way == Restricted) restrict(part, rows, placed);
      if (way == Totalled) placed.moves.push_back(total(part, rows));
      for (std::size_t position = 0; position < part.sets.nodes.size() && way == AtTuple; ++position) {
        placed.moves.push_back(
            {part.sets.hierarchies[position], Column::compute(rows.size(), false, [&](std::size_t i) {
               return part.sets.nodes[position][part.sets.begin(part.set_of[rows[i]])];
             })});
      }
    }
    return placed;
  }

  /// Passes on the cells that are somewhere, in batches whose sets place them in the same ways.
  void visit(Node measure, const Coordinates& cells, const std::function<void(RowSpan, Placed)>& take) {
    std::vector<std::vector<Way>> ways;
    for (const Coordinates::Part& part : cells.parts) ways.push_back(ways_of(measure, part));
    const semantic::Grouping patterns(cells.cells, ways.size(), [&](std::uint32_t row, std::uint32_t* key) {
      for (std::size_t part = 0; part < ways.size(); ++part) key[part] = ways[part][cells.parts[part].set_of[row]];
    });
    const semantic::RowsByGroup groups(patterns);
    for (std::uint32_t group = 0; group < patterns.size(); ++group) {
      const std::uint32_t* pattern = patterns.keys.tuple(group);
      if (std::ranges::contains(std::span(pattern, ways.size()), Nowhere)) continue;
      for (RowSpan rest = groups[group]; !rest.empty();) {
        const RowSpan rows = rest.first(std::min(kBatchRows, rest.size()));
        take(rows, place(cells, pattern, rows));
        rest = rest.subspan(rows.size());
      }
    }
  }

  std::vector<Value> at_cells(Node measure, const Coordinates& cells,
                              const std::function<Values(const Batch&)>& evaluate) {
    std::vector<Value> found(cells.cells);
    visit(measure, cells, [&](RowSpan rows, Placed placed) {
      placed.moves.push_back({kMeasures, measure});
      evaluate(space().move(std::move(placed.batch), placed.moves, Lifts::None)).scatter(rows, found);
    });
    return found;
  }

  Values permitted_cells(const Batch& batch) {
    Outcomes outcomes = evaluator().shown_cells(batch);
    if (!outcomes.errors.empty()) throw Error(ErrorKind::Invalid, outcomes.errors.begin()->second);
    for (const std::uint32_t row : outcomes.secured) {
      switch (options_.secured_cells) {
        case SecuredCellValue::Null: break;
        case SecuredCellValue::Zero: outcomes.values[row] = 0; break;
        case SecuredCellValue::Secured: outcomes.values[row] = "#SEC"; break;
        default:
          fail(ErrorKind::Denied, "{} Filter it out, or set the property SecuredCellValue to 3 to get a blank for it.",
               SecuredCell::kMessage);
      }
    }
    return {std::move(outcomes.values)};
  }

  const PreparedCube& cube_;
  const QueryOptions& options_;
  const Job& job_;
  std::list<Work> works_;                        ///< The one in use first.
  std::map<Node, std::vector<Node>> stored_of_;  ///< By expected measure: the stored ones that it names.
};

}  // namespace

std::unique_ptr<semantic::CellEvaluator> outside_cells(const PreparedCube& cube, const QueryOptions& options,
                                                       const Job& job) {
  return std::make_unique<OutsideCells>(cube, options, job);
}

}  // namespace ck::mdx
