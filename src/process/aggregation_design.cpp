#include "process/aggregation_design.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace ck::process {
namespace {

constexpr double kOverheadShare = 0.01;  // Of the fact rows.
// The lattice is far too large to list. A step starts from the aggregations of the queries with most to gain, and
// widens the best of them by an attribute or by one of those queries for as long as that improves it.
constexpr std::size_t kSeeds = 200;
constexpr std::size_t kMerges = 50;
constexpr int kSamples = 400;  // Of pairs, and of triples.

bool covers(const std::vector<char>& coverage, const Lattice::Point& point) {
  return std::ranges::all_of(point, [&](Lattice::Node node) { return coverage[node] != 0; });
}

/// Picks by weight. The multiples of an irrational number spread evenly, and those of two are independent.
class Picker {
 public:
  explicit Picker(double stride) : stride_(stride) {}

  const Interest& pick(std::span<const Interest> interests, std::span<const double> cumulative) {
    position_ = std::fmod(position_ + stride_, 1.0);
    const std::size_t index = std::ranges::lower_bound(cumulative, position_ * cumulative.back()) - cumulative.begin();
    return interests[index];
  }

 private:
  double stride_;
  double position_ = 0;
};

}  // namespace

std::vector<GoalQuery> likely_queries(std::span<const Interest> interests) {
  // A role is as likely as its likeliest attribute, however many it has.
  std::map<star::RoleId, std::pair<double, double>> highest_and_sum;
  GoalQuery total;
  for (const Interest& interest : interests) {
    auto& [highest, sum] = highest_and_sum[interest.field.role];
    highest = std::max(highest, interest.weight);
    sum += interest.weight;
    if (interest.always) total.fields.push_back(interest.field);
  }
  std::vector<double> cumulative;
  for (const Interest& interest : interests) {
    const auto [highest, sum] = highest_and_sum[interest.field.role];
    cumulative.push_back((cumulative.empty() ? 0 : cumulative.back()) + interest.weight * highest / sum);
  }

  std::vector<GoalQuery> queries = {total};
  for (std::size_t i = 0; i < interests.size(); ++i) {
    GoalQuery& query = queries.emplace_back(total);
    query.fields.push_back(interests[i].field);
    query.weight = kSamples * (cumulative[i] - (i == 0 ? 0 : cumulative[i - 1])) / cumulative.back();
  }
  Picker pickers[] = {Picker(std::sqrt(2.0)), Picker(std::sqrt(3.0)), Picker(std::sqrt(5.0))};
  for (int sample = 0; sample < 2 * kSamples && !interests.empty(); ++sample) {
    GoalQuery& query = queries.emplace_back(total);
    for (Picker& picker : std::span(pickers).first(sample < kSamples ? 2 : 3)) {
      query.fields.push_back(picker.pick(interests, cumulative).field);
    }
  }
  return queries;
}

AggregationDesigner::AggregationDesigner(Lattice lattice, std::span<const GoalQuery> queries)
    : lattice_(std::move(lattice)), overhead_(std::max(lattice_.fact_rows() * kOverheadShare, 1.0)) {
  std::map<Point, double> weights;
  for (const GoalQuery& query : queries) weights[lattice_.point(query.fields)] += query.weight;
  for (const auto& [point, weight] : weights) {
    Query& query = queries_.emplace_back(point, weight, lattice_.fact_rows(), lattice_.allowed(point));
    query.own_rows = query.own ? lattice_.rows(*query.own) : query.cost;
  }
}

double AggregationDesigner::saving(const Query& query, double rows) const {
  return 2 * (rows + overhead_) <= query.cost + overhead_ ? query.weight * (query.cost - rows) : 0;
}

std::vector<char> AggregationDesigner::coverage(const Point& point) const {
  std::vector<char> covered(lattice_.node_count());
  for (const Lattice::Node node : point) std::fill(covered.begin() + node, covered.begin() + lattice_.end(node), 1);
  return covered;
}

void AggregationDesigner::consider(std::optional<Point> point, double room, std::span<const Query* const> open,
                                   Candidate& best) const {
  if (!point || (*point == best.point && best.merit > 0)) return;
  const double rows = lattice_.rows(*point);
  if (2 * rows > lattice_.fact_rows() || lattice_.bytes(*point, rows) > room) return;
  const std::vector<char> covered = coverage(*point);
  double saved = 0;
  for (const Query* query : open) saved += covers(covered, query->point) ? saving(*query, rows) : 0;
  if (const double merit = saved / (rows + overhead_); merit > best.merit) best = {std::move(*point), merit};
}

std::optional<std::vector<star::Field>> AggregationDesigner::propose(double storage) const {
  if (aggregations_.size() >= kMaxAggregations) return {};
  const double room = storage - storage_;
  std::vector<const Query*> open;
  for (const Query& query : queries_) {
    if (query.own && saving(query, query.own_rows) > 0 && lattice_.bytes(*query.own, query.own_rows) <= room) {
      open.push_back(&query);
    }
  }
  if (open.empty()) return {};
  std::ranges::stable_sort(open, std::greater(), [&](const Query* query) {
    return saving(*query, query->own_rows) / (query->own_rows + overhead_);
  });
  const auto leading = [&](std::size_t count) { return std::span(open).first(std::min(count, open.size())); };

  Candidate best;
  for (const Query* seed : leading(kSeeds)) consider(seed->own, room, open, best);
  for (double before = 0; best.merit > before;) {
    before = best.merit;
    const Point from = best.point;
    for (Lattice::Node node = 0; node < lattice_.node_count(); ++node) {
      consider(lattice_.allowed(lattice_.join(from, {&node, 1})), room, open, best);
    }
    for (const Query* other : leading(kMerges)) consider(lattice_.join(from, *other->own), room, open, best);
  }
  return lattice_.fields(best.point);
}

void AggregationDesigner::add(std::span<const star::Field> fields) {
  const Point point = lattice_.point(fields);
  const double rows = lattice_.rows(point);
  const std::vector<char> covered = coverage(point);
  for (Query& query : queries_) {
    if (covers(covered, query.point)) query.cost = std::min(query.cost, rows);
  }
  aggregations_.push_back({{fields.begin(), fields.end()}, rows, lattice_.bytes(point, rows), optimization()});
  storage_ += aggregations_.back().bytes;
}

double AggregationDesigner::optimization() const {
  double saved = 0;
  double possible = 0;
  for (const Query& query : queries_) {
    const bool worth_one = 2 * (query.own_rows + overhead_) <= lattice_.fact_rows() + overhead_;
    saved += query.weight * (lattice_.fact_rows() - query.cost);
    possible += query.weight * (lattice_.fact_rows() - (worth_one ? std::min(query.cost, query.own_rows) : query.cost));
  }
  return possible > 0 ? 100 * (saved / possible) : 0;
}

}  // namespace ck::process
