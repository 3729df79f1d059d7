#include "semantic/cell_reader.h"

#include <algorithm>
#include <deque>
#include <map>
#include <ranges>
#include <unordered_map>

#include "base/error.h"
#include "semantic/cube_source.h"
#include "semantic/finishing.h"
#include "semantic/reach.h"
#include "semantic/tuple_index.h"

namespace ck::semantic {
namespace {

using star::Field;
using star::Member;
using Members = std::vector<Member>;

/// After this many scans of one shape, further ones stop filtering on the fields that keep changing.
constexpr std::size_t kExactScans = 3;
constexpr std::uint32_t kMissing = TupleIndex::kMissing;

/// What scans must share for one to stand in for another.
struct Shape {
  star::FactId fact;
  Node distinct_count = kNoNode;  ///< Such a measure is scanned alone, because it is dear and never rolls up.
  Finishing finishing;
  bool is_direct = false;
  std::vector<Field> fields;
  std::vector<FilterId> filters;
  auto operator<=>(const Shape&) const = default;
};

Finishing finishing_of(const model::Measure& measure, bool is_direct) {
  Finishing finishing{.aggregation = measure.aggregation};
  if (const auto& expression = measure.expression; expression && !is_direct)
    finishing.scale = {expression->fact, expression->operand, expression->divides};
  return finishing;
}

/// For each field of a shape, sorted members. An empty list stands for all.
using Coverage = std::vector<Members>;

bool covers(const Members& held, const Members& needed) {
  if (held.empty() || needed.empty()) return held.empty();
  if (needed.size() * 16 > held.size()) return std::ranges::includes(held, needed);
  return std::ranges::all_of(needed, [&](Member member) { return std::ranges::binary_search(held, member); });
}

/// The result of one scan, with a way to find its rows.
class Block {
 public:
  std::vector<star::MeasureId> measures;
  Coverage coverage;
  std::vector<std::size_t> grouped;        ///< The fields that the result has.
  std::vector<std::size_t> cardinalities;  ///< By `grouped`.
  std::shared_ptr<const scan::Result> result;

  bool answers(star::MeasureId measure, const Coverage& needed) const {
    for (std::size_t i = 0; i < needed.size(); ++i) {
      if (!covers(coverage[i], needed[i])) return false;
    }
    return std::ranges::contains(measures, measure);
  }

  void include(star::MeasureId measure) {
    if (!std::ranges::contains(measures, measure)) measures.push_back(measure);
  }

  void build_index() {
    if (indexed_) return;
    indexed_ = true;
    double cells = 1;
    for (const std::size_t cardinality : cardinalities) cells *= static_cast<double>(cardinality);
    if (cells <= static_cast<double>(16 * result->rows + 4096)) {
      dense_.assign(static_cast<std::size_t>(cells), kMissing);
    } else {
      sparse_ = TupleIndex(grouped.size(), result->rows);
    }
    Members key(grouped.size());
    for (std::uint32_t row = 0; row < result->rows; ++row) {
      for (std::size_t i = 0; i < key.size(); ++i) key[i] = result->members[i][row];
      if (dense_.empty()) {
        sparse_.add(key.data());
      } else {
        dense_[offset(key.data())] = row;
      }
    }
  }

  std::uint32_t find(const Member* key) const { return dense_.empty() ? sparse_.find(key) : dense_[offset(key)]; }

 private:
  std::size_t offset(const Member* key) const {
    std::size_t sum = 0;
    for (const std::size_t cardinality : cardinalities) sum = sum * cardinality + *key++;
    return sum;
  }

  bool indexed_ = false;
  Rows dense_;
  TupleIndex sparse_;
};

/// One `Cells` in the terms of its measure group. With no block, all its cells are empty.
struct Read {
  star::MeasureId measure;
  std::vector<Term> terms;
  Block* block = nullptr;
};

Members distinct_members(const Term& term, std::span<const Member> column, const std::span<const std::uint32_t>* rows,
                         std::size_t cardinality) {
  if (column.size() == 1) return {term.map(column.front())};
  const std::size_t count = rows != nullptr ? rows->size() : column.size();
  const auto member = [&](std::size_t i) { return term.map(column[rows != nullptr ? (*rows)[i] : i]); };
  Members members;
  if (count * 64 < cardinality) {
    for (std::size_t i = 0; i < count; ++i) members.push_back(member(i));
    std::ranges::sort(members);
    members.erase(std::unique(members.begin(), members.end()), members.end());
    return members;
  }
  std::vector<std::uint8_t> seen(cardinality);
  for (std::size_t i = 0; i < count; ++i) seen[member(i)] = 1;
  // A filter that keeps everything, or most of a large attribute, costs more than it saves. So does one for a very
  // large batch, which is mostly the first of several.
  const auto wanted = static_cast<std::size_t>(std::ranges::count(seen, 1));
  const std::size_t share = wanted > 500'000 ? 16 : wanted > 10'000 ? 2 : 0;
  if (wanted + 1 >= cardinality || wanted * share > cardinality) return {};
  for (Member candidate = 0; candidate < cardinality; ++candidate) {
    if (seen[candidate] != 0) members.push_back(candidate);
  }
  return members;
}

}  // namespace

class CellReader::State {
 public:
  State(const Cube& cube, const Job& job) : cube(cube), expected(cube.model().measures.size()), job_(job) {}

  /// Finds or scans a block for each. Unless they are read `by_row`, it only has to show where there are facts.
  std::vector<Read> prepare(std::span<const Cells> all_cells, bool by_row) {
    std::vector<Read> reads(all_cells.size());
    std::map<Shape, Block*> pending;
    std::vector<std::pair<const Shape*, std::unique_ptr<Block>>> made;
    for (std::size_t i = 0; i < all_cells.size(); ++i) {
      const Cells& cells = all_cells[i];
      Read& read = reads[i];
      const auto shape = shape_of(cells, by_row, read);
      if (!shape) continue;
      Coverage needed;
      for (const Term& term : read.terms) {
        needed.push_back(distinct_members(term, cells.members[term.source], by_row ? &cells.rows : nullptr,
                                          cardinality(term.field)));
      }
      for (const auto& block : blocks_[*shape]) {
        if (block->answers(read.measure, needed)) read.block = block.get();
      }
      if (read.block != nullptr) continue;

      const auto [entry, is_new] = pending.try_emplace(*shape);
      if (is_new) {
        entry->second = made.emplace_back(&entry->first, std::make_unique<Block>()).second.get();
        entry->second->coverage = std::move(needed);
      } else {
        merge(needed, entry->second->coverage);
      }
      read.block = entry->second;
      read.block->include(read.measure);
      expected[cells.measure] = true;
    }
    if (made.empty()) return reads;

    std::vector<scan::Request> requests;
    std::vector<Finisher> finishers;
    for (const auto& [shape, block] : made)
      finishers.push_back(plan_finishing(cube, plan(*shape, *block), shape->finishing, requests));
    const auto results = cube.scanner().run(requests, job_);
    for (std::size_t i = 0; i < made.size(); ++i) {
      made[i].second->result = finishers[i](results, job_);
      blocks_[*made[i].first].push_back(std::move(made[i].second));
    }
    return reads;
  }

  const Cube& cube;
  std::vector<bool> expected;
  std::deque<scan::Filter> filters;
  std::unordered_multimap<std::size_t, FilterId> filters_by_hash;

 private:
  std::size_t cardinality(Field field) const { return cube.dimension(field.role).cardinality(field.attribute); }

  bool is_distinct_count(Node measure) const {
    return cube.stored(measure).function == star::Measure::Function::DistinctCount;
  }

  const std::optional<scan::Filter>& reached(star::FactId fact, FilterId id) {
    const auto [entry, is_new] = reached_.try_emplace({fact, id});
    if (is_new) entry->second = reach(cube, fact, filters[id]);
    return entry->second;
  }

  /// Nothing if the cells are empty whatever the facts.
  std::optional<Shape> shape_of(const Cells& cells, bool finished, Read& read) {
    const model::Measure& measure = cube.model().measures[cells.measure];
    if (!measure.unsupported.empty()) fail(ErrorKind::Unsupported, "{}", measure.unsupported);
    auto terms = reach(cube, measure.fact, cells.fields);
    if (!terms) return {};
    read.measure = measure.stored;
    read.terms = *std::move(terms);
    Shape shape{measure.fact, is_distinct_count(cells.measure) ? cells.measure : kNoNode};
    shape.is_direct = cells.is_direct;
    if (finished) shape.finishing = finishing_of(measure, cells.is_direct);
    if (finished && cells.leaves_only) shape.finishing.aggregation = model::Aggregation::None;
    for (const Term& term : read.terms) shape.fields.push_back(term.field);
    for (const FilterId id : cells.filters) {
      const auto& filter = reached(measure.fact, id);
      if (filter && filter->members.empty()) return {};
      if (filter) shape.filters.push_back(id);
    }
    std::ranges::sort(shape.filters);
    return shape;
  }

  static void merge(const Coverage& more, Coverage& coverage) {
    for (std::size_t i = 0; i < more.size(); ++i) {
      if (covers(coverage[i], more[i])) continue;
      Members both;
      if (!more[i].empty()) std::ranges::set_union(coverage[i], more[i], std::back_inserter(both));
      coverage[i] = std::move(both);
    }
  }

  /// Whether the cells are at a member of this dimension that stands for the facts as they are stored. A dimension
  /// that has All members may be at those instead, where its visual totals must hold.
  bool is_sliced_away(const Shape& shape, star::RoleId role) const {
    return shape.is_direct && !std::ranges::contains(shape.fields, role, &Field::role) &&
           std::ranges::contains(measure_group(cube, shape.fact).direct_slices | std::views::keys, role) &&
           std::ranges::contains(cube.dimension(role).model().attributes, false, &model::Attribute::aggregatable);
  }

  scan::Request plan(const Shape& shape, Block& block) {
    const bool is_plain = shape.finishing == Finishing();
    scan::Request request{shape.fact, {}, visual_totals(cube, shape.fact)};
    std::erase_if(request.filters,
                  [&](const scan::Filter& filter) { return is_sliced_away(shape, filter.fields.front().role); });
    for (const FilterId id : shape.filters) request.filters.push_back(*reached(shape.fact, id));

    const auto& earlier = blocks_[shape];
    for (std::size_t i = 0; i < shape.fields.size(); ++i) {
      Members& members = block.coverage[i];
      if (earlier.size() >= kExactScans) {
        const Members& last = earlier.back()->coverage[i];
        members = covers(last, members) ? last : Members();
      }
      if (!members.empty()) request.filters.push_back({{shape.fields[i]}, members});
      if (members.size() == 1 && is_plain) continue;
      request.group_by.push_back(shape.fields[i]);
      block.grouped.push_back(i);
      block.cardinalities.push_back(cardinality(shape.fields[i]));
    }

    for (Node node = 0; node < expected.size(); ++node) {
      const model::Measure& measure = cube.model().measures[node];
      if (!expected[node] || measure.fact != shape.fact || !measure.unsupported.empty()) continue;
      if (shape.distinct_count != (is_distinct_count(node) ? node : kNoNode)) continue;
      if (is_plain || finishing_of(measure, shape.is_direct) == shape.finishing) block.include(measure.stored);
    }
    std::ranges::sort(block.measures);
    request.measures = block.measures;
    return request;
  }

  const Job& job_;
  std::map<Shape, std::vector<std::unique_ptr<Block>>> blocks_;
  std::map<std::pair<star::FactId, FilterId>, std::optional<scan::Filter>> reached_;
};

CellReader::CellReader(const Cube& cube, const Job& job) : state_(std::make_unique<State>(cube, job)) {
  if (cube.source() != nullptr) source_ = cube.source()->cells(cube, job);
}

CellReader::~CellReader() = default;

void CellReader::expect(Node measure) {
  if (source_) return source_->expect(measure);
  state_->expected[measure] = true;
}

void CellReader::select(const Cells& context) {
  if (source_) source_->select(context, state_->filters);
}

FilterId CellReader::add_filter(scan::Filter filter) {
  std::size_t hash = 0;
  for (const Member member : filter.members) hash = hash * 1'000'003 + member;
  for (auto [same, end] = state_->filters_by_hash.equal_range(hash); same != end; ++same) {
    if (state_->filters[same->second] == filter) return same->second;
  }
  const FilterId id(state_->filters.size());
  state_->filters.push_back(std::move(filter));
  state_->filters_by_hash.emplace(hash, id);
  return id;
}

void CellReader::read(std::span<const Cells> reads, std::span<Value> out) {
  if (source_) return source_->read(reads, state_->filters, out);
  const std::vector<Read> prepared = state_->prepare(reads, true);
  for (std::size_t i = 0; i < reads.size(); ++i) {
    const auto& [measure, terms, block] = prepared[i];
    if (block == nullptr || block->result->rows == 0) continue;
    block->build_index();
    const scan::Totals& totals =
        block->result->totals[std::ranges::find(block->measures, measure) - block->measures.begin()];
    Members key(block->grouped.size());
    for (const std::uint32_t row : reads[i].rows) {
      for (std::size_t k = 0; k < key.size(); ++k) {
        const Term& term = terms[block->grouped[k]];
        const auto column = reads[i].members[term.source];
        key[k] = term.map(column[column.size() == 1 ? 0 : row]);
      }
      if (const std::uint32_t found = block->find(key.data()); found != kMissing) out[row] = totals.value(found);
    }
  }
}

std::vector<Occupied> CellReader::occupied(std::span<const Cells> boxes) {
  if (source_) return source_->occupied(boxes, state_->filters);
  const std::vector<Read> prepared = state_->prepare(boxes, false);
  std::vector<Occupied> answers(boxes.size());
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    const Block* block = prepared[i].block;
    const std::vector<Term>& terms = prepared[i].terms;
    if (block == nullptr) continue;
    answers[i].rows = block->result->rows;
    for (const Field& field : boxes[i].fields) {
      Members& column = answers[i].members.emplace_back();
      const Dimension& dimension = state_->cube.dimension(field.role);
      const auto term = std::ranges::find_if(terms, [&](const Term& candidate) {
        return candidate.field.role == field.role && dimension.determines(candidate.field.attribute, field.attribute);
      });
      if (term == terms.end()) continue;
      const std::size_t place = term - terms.begin();
      const auto grouped = std::ranges::find(block->grouped, place);
      column = grouped == block->grouped.end() ? Members(answers[i].rows, block->coverage[place].front())
                                               : block->result->members[grouped - block->grouped.begin()];
      const MemberMap map = dimension.map(term->field.attribute, field.attribute);
      for (Member& member : column) member = map(member);
    }
  }
  return answers;
}

}  // namespace ck::semantic
