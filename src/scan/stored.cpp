#include "scan/stored.h"

#include <algorithm>

#include "data/dimension.h"
#include "data/keys.h"
#include "data/partition.h"
#include "scan/relation.h"
#include "scan/remote.h"
#include "scan/zone_finder.h"

namespace ck::scan {
namespace {

using Function = star::Measure::Function;

/// The tables with one shape of columns: the facts, or the aggregations of one design.
class Shape {
 public:
  Shape(const data::Snapshot& snapshot, const Request& request, const data::Aggregation* aggregation)
      : snapshot_(snapshot),
        request_(request),
        fact_(snapshot.schema().facts[request.fact]),
        keys_(*snapshot.keys(request.fact)),
        aggregation_(aggregation),
        can_answer_(aggregation == nullptr || has_the_detail()) {}

  bool can_answer() const { return can_answer_; }

  bool is_of(const data::Aggregation* other) const {
    if (aggregation_ == nullptr || other == nullptr) return aggregation_ == other;
    return aggregation_->grains == other->grains && aggregation_->key_columns == other->key_columns;
  }

  /// Pruned. With `with_codes`, each distinct count is a last grouping in place of an aggregate.
  Pass plan(bool with_codes) {
    Pass pass{std::move(segments)};
    add_conditions(pass);
    for (const star::Field& field : request_.group_by) {
      const std::size_t column = *column_of({&field, 1});
      const data::Runs& map = map_of(column, field);
      pass.groupings.push_back({column, map.code_count(), &map});
    }
    for (const star::MeasureId measure : request_.measures) {
      const Pass::Aggregate aggregate = aggregate_of(measure);
      if (with_codes && aggregate.function == Function::DistinctCount) {
        pass.groupings.push_back({aggregate.column, aggregate.code_count, nullptr});
      } else {
        pass.aggregates.push_back(aggregate);
      }
    }
    ZoneFinder finder(snapshot_, request_, pass.conditions, indexed);
    rows_ = prune(pass, [&](const store::Segment& segment, std::size_t place) { return finder.find(segment, place); });
    return pass;
  }

  Result scan(Reading& reading, bool with_codes) {
    const Pass pass = plan(with_codes);
    reading.rows_read += rows_;
    if (aggregation_ != nullptr) {
      reading.job.emit({Event::Kind::ScanAggregation, fact_.name, aggregation_->name, rows_});
    } else {
      reading.job.emit({Event::Kind::ScanFacts, fact_.name, "", rows_});
    }
    Result result = run_pass(pass, reading.job);
    for (std::size_t m = 0; with_codes && m < request_.measures.size(); ++m) {
      const star::Measure& measure = fact_.measures[request_.measures[m]];
      if (measure.function == Function::DistinctCount)
        result.totals.insert(result.totals.begin() + static_cast<std::ptrdiff_t>(m), {measure.type});
    }
    return result;
  }

  std::vector<store::Segment> segments;
  std::vector<IndexedPiece> indexed;
  bool chosen = false;

 private:
  const data::Dimension& dimension_of(star::RoleId role) const {
    return *snapshot_.dimension(snapshot_.schema().roles[role].dimension);
  }

  /// The column from which all the fields, which are of one role, can be told.
  std::optional<std::size_t> column_of(std::span<const star::Field> fields) const {
    const std::size_t link = data::link_to(fact_, fields.front().role);
    if (aggregation_ == nullptr) return keys_.layout().link_columns[link];
    for (std::size_t column = 0; column < aggregation_->grains.size(); ++column) {
      const data::Grain& stored = aggregation_->grains[column];
      const auto leads_to = [&](star::Field field) {
        return rolls_up(snapshot_.schema(), fact_.links[link], stored.attribute, field.attribute);
      };
      if (stored.link == link && std::ranges::all_of(fields, leads_to)) return column;
    }
    return {};
  }

  const data::Runs& map_of(std::size_t column, star::Field field) const {
    if (aggregation_ == nullptr) return keys_.runs(data::link_to(fact_, field.role), field.attribute);
    return dimension_of(field.role).runs(aggregation_->grains[column].attribute, field.attribute);
  }

  bool has_the_detail() const {
    const auto has_measure = [&](star::MeasureId id) {
      return fact_.measures[id].function != Function::DistinctCount ||
             std::ranges::contains(aggregation_->key_columns, *keys_.layout().measure_columns[id]);
    };
    return std::ranges::all_of(request_.measures, has_measure) &&
           std::ranges::all_of(request_.group_by,
                               [&](star::Field field) { return column_of({&field, 1}).has_value(); }) &&
           std::ranges::all_of(request_.filters,
                               [&](const Filter& filter) { return column_of(filter.fields).has_value(); });
  }

  void add_conditions(Pass& pass) const {
    for (const Filter& filter : request_.filters) {
      const std::size_t column = *column_of(filter.fields);
      std::vector<const data::Runs*> maps;
      for (const star::Field field : filter.fields) maps.push_back(&map_of(column, field));
      auto condition = std::ranges::find(pass.conditions, column, &Pass::Condition::column);
      if (condition == pass.conditions.end()) {
        condition = pass.conditions.insert(condition, {column, CodeSet(maps.front()->code_count())});
      }
      condition->codes.restrict(filter, maps);
    }
    std::erase_if(pass.conditions, [](const Pass::Condition& condition) { return condition.codes.is_everything(); });
  }

  Pass::Aggregate aggregate_of(star::MeasureId id) const {
    const star::Measure& measure = fact_.measures[id];
    std::optional<std::size_t> column = keys_.layout().measure_columns[id];
    if (measure.function == Function::DistinctCount) {
      const std::uint32_t codes = keys_.code_count(*column);
      if (aggregation_ != nullptr) {
        const auto& stored = aggregation_->key_columns;
        column = aggregation_->grains.size() + (std::ranges::find(stored, *column) - stored.begin());
      }
      return {measure.function, measure.type, *column, codes};
    }
    if (aggregation_ != nullptr) column = aggregation_->grains.size() + aggregation_->key_columns.size() + id;
    if (!column) return {Function::Count, measure.type};
    return {measure.function == Function::Count ? Function::Sum : measure.function, measure.type, *column};
  }

  const data::Snapshot& snapshot_;
  const Request& request_;
  const star::Fact& fact_;
  const data::Keys& keys_;
  const data::Aggregation* aggregation_;
  bool can_answer_;
  std::uint64_t rows_ = 0;  ///< Left to read by `plan`.
};

/// What a request reads.
struct Choice {
  std::vector<Shape> shapes;
  std::vector<const star::Partition*> live;
};

/// Gives each partition's segments to the shape that will read them.
Choice choose_tables(const Reading& reading, const Request& request) {
  Choice choice;
  std::vector<Shape> shapes;
  const auto shape_of = [&](const data::Aggregation* aggregation) -> Shape& {
    const auto found = std::ranges::find_if(shapes, [&](const Shape& shape) { return shape.is_of(aggregation); });
    return found != shapes.end() ? *found : shapes.emplace_back(reading.snapshot, request, aggregation);
  };
  for (std::size_t p = 0; p < reading.partitions.size(); ++p) {
    const data::Partition* partition = reading.partitions[p].get();
    if (partition == nullptr) continue;
    const data::Aggregation* best = nullptr;
    for (const data::Aggregation& aggregation : partition->aggregations) {
      if (!reading.use_aggregations || (best != nullptr && best->rows() <= aggregation.rows())) continue;
      if (shape_of(&aggregation).can_answer()) best = &aggregation;
    }
    if (best == nullptr && p < reading.live.size() && reading.live[p] != nullptr) {
      choice.live.push_back(reading.live[p]);
      continue;
    }
    Shape& shape = shape_of(best);
    shape.chosen = true;
    if (best != nullptr) {
      for (const data::Aggregation::Part& part : best->parts) part.table.append_segments(shape.segments);
      continue;
    }
    for (const data::Load& load : partition->loads) {
      for (const data::Piece& piece : load.pieces) {
        const std::size_t first = shape.segments.size();
        piece.table.append_segments(shape.segments);
        if (reading.use_indexes && !request.filters.empty() && !piece.indexes.empty()) {
          shape.indexed.push_back({&piece, first, shape.segments.size()});
        }
      }
    }
  }
  for (Shape& shape : shapes) {
    if (shape.chosen) choice.shapes.push_back(std::move(shape));
  }
  return choice;
}

Result scan_live(Reading& reading, const Request& request, const Choice& choice, bool with_codes) {
  // Regrouping a result of any size beats asking a source again.
  reading.rows_read += std::uint64_t{1} << 40;
  return reading.remote->scan(choice.live, request, with_codes, reading.job);
}

Result scan_all(Reading& reading, const Request& request, Choice choice) {
  if (choice.shapes.empty() && choice.live.empty()) {
    Result nothing{0, std::vector<std::vector<star::Member>>(request.group_by.size())};
    for (const star::MeasureId id : request.measures) {
      nothing.totals.push_back({reading.snapshot.schema().facts[request.fact].measures[id].type});
    }
    return nothing;
  }
  std::vector<Result> results;
  for (Shape& shape : choice.shapes) results.push_back(shape.scan(reading, true));
  if (!choice.live.empty()) results.push_back(scan_live(reading, request, choice, true));
  return results.size() == 1 ? std::move(results.front()) : concatenate(results);
}

}  // namespace

bool rolls_up(const star::Schema& schema, const star::Link& link, star::AttributeId from, star::AttributeId to) {
  return from == to || std::ranges::contains(schema.dimension_of(link.role).path(link.granularity, to), from);
}

Pass pass_over_facts(const Reading& reading, const Request& request) {
  Reading facts = reading;
  facts.use_aggregations = false;
  std::vector<Shape> shapes = choose_tables(facts, request).shapes;
  return shapes.empty() ? Pass() : shapes.front().plan(false);
}

Result scan_with_codes(Reading& reading, const Request& request) {
  return scan_all(reading, request, choose_tables(reading, request));
}

Result scan_stored(Reading& reading, const Request& request) {
  Choice choice = choose_tables(reading, request);
  if (choice.shapes.size() == 1 && choice.live.empty()) return choice.shapes.front().scan(reading, false);
  if (choice.shapes.empty() && !choice.live.empty()) return scan_live(reading, request, choice, false);
  const Result parts = scan_all(reading, request, std::move(choice));
  return Relation(reading.snapshot.schema(), request, parts).group(request.group_by, request.measures);
}

}  // namespace ck::scan
