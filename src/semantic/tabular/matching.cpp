#include "semantic/tabular/matching.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/error.h"
#include "data/ordering.h"
#include "scan/accumulator.h"
#include "scan/group_table.h"
#include "semantic/tabular/propagation.h"

namespace ck::semantic {
namespace {

using tabular::Member;
using Groups = std::span<const std::uint32_t>;

constexpr std::uint32_t kMissing = scan::GroupTable::kMissing;

void sort_distinct(Indices& numbers) {
  if (!std::ranges::is_sorted(numbers)) {
    const std::uint32_t highest = std::ranges::max(numbers);
    if (highest / 16 > numbers.size()) {
      std::ranges::sort(numbers);
    } else {
      std::vector<std::uint8_t> seen(highest + std::size_t{1});
      for (const std::uint32_t number : numbers) seen[number] = 1;
      numbers.clear();
      for (std::uint32_t number = 0; number <= highest; ++number) {
        if (seen[number] != 0) numbers.push_back(number);
      }
    }
  }
  numbers.erase(std::ranges::unique(numbers).begin(), numbers.end());
}

/// The rows in the order of their members.
Indices sorted_rows(const scan::MemberColumns& columns, std::size_t rows) {
  std::vector<data::Ranks> criteria;
  for (const auto& members : columns) criteria.emplace_back(members.begin(), members.end());
  return data::sorted_rows(criteria, rows);
}

bool are_equal(const scan::MemberColumns& columns, std::uint32_t one, std::uint32_t other) {
  return std::ranges::all_of(columns, [&](Groups members) { return members[one] == members[other]; });
}

/// Members that are in the same sets need not be told apart. The years to date of all months, say, are made of whole
/// months, and the scan need not group by day. Null if that saves little. `wanted` has all members of the sets.
std::shared_ptr<const Indices> stand_ins_for(const Restriction& restriction, const Indices& wanted) {
  if (restriction.ends.empty() || restriction.columns.size() != 1 || wanted.empty()) return nullptr;
  Indices class_of(wanted.back() + std::size_t{2});
  // Each set splits each class that it meets. By class: the last such set, and the class of the part inside it.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> splits{{kMissing, 0}};
  for (std::uint32_t set = 0, tuple = 0; set < restriction.ends.size(); ++set) {
    for (; tuple < restriction.ends[set]; ++tuple) {
      std::uint32_t& own = class_of[restriction.members[0][tuple]];
      if (splits[own].first != set) {
        splits[own] = {set, splits.size()};
        splits.emplace_back(set, splits.size());
      }
      own = splits[own].second;
    }
  }
  Indices firsts(splits.size(), kMissing);
  std::size_t classes = 0;
  for (Member member = 0; member < class_of.size(); ++member) {
    std::uint32_t& first = firsts[class_of[member]];
    classes += first == kMissing ? 1 : 0;
    class_of[member] = first = std::min(first, member);
  }
  return classes * 2 <= wanted.size() ? std::make_shared<const Indices>(std::move(class_of)) : nullptr;
}

/// A request for what all cases need together.
class Question {
 public:
  Question(tabular::TableId table, const Propagated& propagated) : request{table} {
    for (const Restriction& restriction : propagated.restrictions) {
      if (restriction.set_count() == 1 && filter_by(restriction)) continue;
      Varying& added = varying.emplace_back(&restriction);
      for (std::size_t c = 0; c < restriction.columns.size(); ++c) {
        Indices wanted = restriction.members[c];
        sort_distinct(wanted);
        auto stand_ins = stand_ins_for(restriction, wanted);
        added.places.push_back(group_by(
            {restriction.columns[c], std::make_shared<const Indices>(std::move(wanted)), std::move(stand_ins)}));
      }
    }
  }

  std::size_t group_by(scan::TableRequest::Grouping grouping) {
    auto& groupings = request.group_by;
    const std::size_t place =
        std::ranges::find(groupings, grouping.column, &scan::TableRequest::Grouping::column) - groupings.begin();
    if (place == groupings.size()) {
      groupings.push_back(std::move(grouping));
    } else {
      groupings[place].stand_ins = nullptr;
    }
    return place;
  }

  struct Varying {
    const Restriction* restriction;
    std::vector<std::size_t> places;  ///< In the request's groupings.
  };
  scan::TableRequest request;
  std::vector<Varying> varying;

 private:
  /// Tells whether the scan can apply the restriction's one set by itself.
  bool filter_by(const Restriction& restriction) {
    const auto& columns = restriction.columns;
    const std::size_t tuples = restriction.members.front().size();
    if (columns.size() == 1 || tuples <= 1) {
      for (std::size_t c = 0; c < columns.size(); ++c) {
        sort_distinct(request.filters.emplace_back(std::vector{columns[c]}, restriction.members[c]).members);
      }
      return true;
    }
    const auto starts_alike = [&](const scan::Reach& column) {
      return !column.path.empty() && column.path.front() == columns.front().path.front();
    };
    if (!std::ranges::all_of(columns, starts_alike)) return false;
    const scan::MemberColumns members(restriction.members.begin(), restriction.members.end());
    const Indices order = sorted_rows(members, tuples);
    scan::TableRequest::Filter& filter = request.filters.emplace_back(columns);
    for (std::size_t i = 0; i < tuples; ++i) {
      if (i > 0 && are_equal(members, order[i - 1], order[i])) continue;
      for (const Groups column : members) filter.members.push_back(column[order[i]]);
    }
    return true;
  }
};

/// Finds each class's groups in a scan's result.
class Matcher {
 public:
  Matcher(const Propagated& propagated, const Question& question, const scan::Result& result)
      : propagated_(propagated) {
    std::vector<Indices> single;  // By column: the groups' members, then the cases'.
    for (const auto& [restriction, places] : question.varying) {
      if (!restriction->ends.empty()) {
        sets_.emplace_back(*restriction, places, result);
        continue;
      }
      for (std::size_t c = 0; c < places.size(); ++c)
        single.emplace_back(result.members[places[c]])
            .append_range(scan::pick(restriction->members[c], restriction->set_of));
    }
    // Restrictions of one tuple each pick a bucket of groups. Within it, groups are in the order of the first set's
    // keys.
    Indices bucket_of = scan::number_rows({single.begin(), single.end()}, result.rows + propagated.cases);
    starts_.resize(bucket_of.empty() ? 1 : std::ranges::max(bucket_of) + std::size_t{2});
    bucket_by_case_.assign_range(std::span(bucket_of).subspan(result.rows));
    bucket_of.resize(result.rows);
    for (const std::uint32_t bucket : bucket_of) ++starts_[bucket + 1];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    scan::MemberColumns order{bucket_of};
    if (!sets_.empty()) order.emplace_back(sets_.front().key_of_group);
    groups_ = sets_.empty() && std::ranges::is_sorted(bucket_of) ? scan::sequence(result.rows)
                                                                 : sorted_rows(order, result.rows);
    if (!sets_.empty()) keys_ = scan::pick(sets_.front().key_of_group, groups_);
  }

  /// Valid until the next call.
  Groups groups_of(std::uint32_t lane_class) {
    const Indices& ends = propagated_.case_ends;
    if (ends.empty()) return groups_of_case(lane_class);
    united_.clear();
    for (std::uint32_t one = lane_class == 0 ? 0 : ends[lane_class - 1]; one < ends[lane_class]; ++one) {
      united_.append_range(groups_of_case(one));
    }
    sort_distinct(united_);
    return united_;
  }

 private:
  /// A restriction with sets of any size. Its keys number the tuples that the result has.
  struct Sets {
    Sets(const Restriction& of, std::span<const std::size_t> places, const scan::Result& result) : restriction(&of) {
      scan::MemberColumns found;
      for (const std::size_t place : places) found.emplace_back(result.members[place]);
      Indices key_of_tuple;
      if (places.size() == 1) {
        key_of_group = result.members[places[0]];
        key_of_tuple = of.members[0];
        std::vector<bool> is_found(result.rows == 0 ? 0 : std::ranges::max(key_of_group) + std::size_t{1});
        for (const Member member : key_of_group) is_found[member] = true;
        std::ranges::replace_if(
            key_of_tuple, [&](Member member) { return member >= is_found.size() || !is_found[member]; }, kMissing);
      } else {
        scan::GroupTable table = scan::GroupTable::for_columns(found.size());
        key_of_group = table.add(found, result.rows);
        key_of_tuple = table.find({of.members.begin(), of.members.end()}, of.members.front().size());
      }
      for (std::uint32_t begin = 0; const std::uint32_t end : of.ends) {
        Indices& own = keys.emplace_back(key_of_tuple.begin() + begin, key_of_tuple.begin() + end);
        std::erase(own, kMissing);
        sort_distinct(own);
        begin = end;
      }
    }
    const Indices& keys_of(std::uint32_t one) const {
      return keys[restriction->set_of.empty() ? 0 : restriction->set_of[one]];
    }

    const Restriction* restriction;
    Indices key_of_group;
    std::vector<Indices> keys;  ///< By set, in order.
  };

  Groups groups_of_case(std::uint32_t one) {
    const std::uint32_t bucket = bucket_by_case_[one];
    if (sets_.empty()) return Groups(groups_).subspan(starts_[bucket], starts_[bucket + 1] - starts_[bucket]);
    matched_.clear();
    const Indices& wanted = sets_.front().keys_of(one);
    auto key = wanted.begin();
    // Each side skips ahead to the other, so the cost follows the shorter.
    for (auto at = keys_.begin() + starts_[bucket], end = keys_.begin() + starts_[bucket + 1];
         at != end && key != wanted.end();) {
      if (*at < *key) {
        at = std::lower_bound(at + 1, end, *key);
      } else if (*key < *at) {
        ++key;
        if (key != wanted.end() && *key < *at) key = std::lower_bound(key, wanted.end(), *at);
      } else {
        matched_.push_back(groups_[at++ - keys_.begin()]);
      }
    }
    for (const Sets& other : std::span(sets_).subspan(1)) {
      const Indices& keys = other.keys_of(one);
      std::erase_if(matched_,
                    [&](std::uint32_t group) { return !std::ranges::binary_search(keys, other.key_of_group[group]); });
    }
    return matched_;
  }

  const Propagated& propagated_;
  std::vector<Sets> sets_;
  Indices bucket_by_case_;
  Indices starts_;  ///< By bucket, and once more for the end: places in the next two.
  Indices groups_;
  Indices keys_;
  Indices matched_;
  Indices united_;
};

LaneSets list_propagated(const Reader& reader, const Reader::Listing& listing, const tabular::Graph& graph,
                         const Propagated& propagated) {
  Question question(listing.table, propagated);
  std::vector<std::size_t> places;
  for (const tabular::ColumnId column : listing.columns) {
    const auto path = graph.path(listing.table, reader.model().columns[column].table);
    check(path.has_value(), "listed columns are of the expanded table");
    places.push_back(question.group_by({{*path, column}}));
  }
  question.request.aggregates = listing.along;
  question.request.with_blank_row = listing.with_blank_row;
  const auto result = reader.run(std::move(question.request));

  scan::MemberColumns columns;
  for (const std::size_t place : places) columns.emplace_back(result->members[place]);
  const bool is_in_order = columns.size() == 1 && std::ranges::is_sorted(columns[0]);
  Indices listed = is_in_order ? scan::sequence(result->rows) : sorted_rows(columns, result->rows);
  TupleSets sets{listing.columns};
  if (question.varying.empty() && propagated.case_ends.empty()) {
    sets.ends.push_back(static_cast<std::uint32_t>(listed.size()));
    if (listing.totals != nullptr) {
      for (const scan::Totals& totals : result->totals) listing.totals->push_back(scan::pick(totals, listed));
    }
  } else {
    // Each group gets the place, in that order, of the first group with its tuple.
    const Indices order = std::exchange(listed, {});
    Indices place_of(order.size());
    for (std::uint32_t i = 0; i < order.size(); ++i) {
      place_of[order[i]] = i > 0 && are_equal(columns, order[i - 1], order[i]) ? place_of[order[i - 1]] : i;
    }
    Matcher matcher(propagated, question, *result);
    Indices own;
    for (std::uint32_t lane_class = 0; lane_class < propagated.classes.firsts.size(); ++lane_class) {
      reader.job().cancellation.poll();
      own.clear();
      for (const std::uint32_t group : matcher.groups_of(lane_class)) own.push_back(place_of[group]);
      sort_distinct(own);
      for (const std::uint32_t place : own) listed.push_back(order[place]);
      if (listed.size() >= kMissing)
        fail(ErrorKind::Limit, "An expression's tables have over {} rows in all.", kMissing);
      sets.ends.push_back(static_cast<std::uint32_t>(listed.size()));
    }
  }
  for (const std::size_t place : places) sets.members.push_back(scan::pick(result->members[place], listed));
  auto set_of = sets.ends.size() > 1 ? std::make_shared<const Indices>(propagated.classes.class_of) : nullptr;
  return {std::make_shared<const TupleSets>(std::move(sets)), std::move(set_of)};
}

scan::Totals sizes_of(const LaneSets& listed, std::size_t lanes) {
  scan::Totals totals;
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    const std::uint32_t size = listed.end(listed.set(lane)) - listed.begin(listed.set(lane));
    totals.numbers.push_back({size});
    totals.present.push_back(size > 0 ? 1 : 0);
  }
  return totals;
}

/// By aggregate, then by class.
std::vector<scan::Totals> add_up(const Reader& reader, const Propagated& propagated, const Question& question) {
  constexpr std::size_t kBatch = std::size_t{1} << 14;
  const auto result = reader.run(question.request);
  const std::size_t classes = propagated.classes.firsts.size();
  std::vector<scan::Accumulator> accumulators;
  for (std::size_t a = 0; a < result->totals.size(); ++a) {
    scan::NumberFormat format = scan::NumberFormat::of(result->totals[a]);
    format.has_nulls = true;
    accumulators.emplace_back(scan::combining(question.request.aggregates[a].function), result->totals[a].type, format)
        .resize(classes);
  }
  Matcher matcher(propagated, question, *result);
  Indices targets;
  Indices groups;
  for (std::uint32_t lane_class = 0; lane_class < classes; ++lane_class) {
    groups.append_range(matcher.groups_of(lane_class));
    targets.resize(groups.size(), lane_class);
    if (groups.size() < kBatch && lane_class + 1 < classes) continue;
    reader.job().cancellation.poll();
    for (std::size_t a = 0; a < accumulators.size(); ++a) accumulators[a].merge(targets, result->totals[a], groups);
    targets.clear();
    groups.clear();
  }
  std::vector<scan::Totals> totals;
  for (scan::Accumulator& accumulator : accumulators) totals.push_back(std::move(accumulator.totals));
  return totals;
}

}  // namespace

LaneSets list_tuples(const Reader& reader, const Reader::Listing& listing, const Context& context,
                     std::span<const tabular::TableId> behind) {
  if (context.lanes > 0) {
    return list_propagated(reader, listing, *context.graph, propagate(reader, listing.table, context, behind));
  }
  return {std::make_shared<const TupleSets>(listing.columns, std::vector<Indices>(listing.columns.size()), Indices{0})};
}

std::vector<scan::Totals> aggregate_lanes(const Reader& reader, tabular::TableId table,
                                          std::span<const scan::Aggregate> aggregates, const Context& context) {
  std::vector<scan::Totals> totals(aggregates.size());
  if (context.lanes == 0) return totals;
  const Propagated propagated = propagate(reader, table, context, {});
  Question question(table, propagated);
  // Distinct counts of groups cannot be added, so where a lane may match several, its values are listed.
  const auto has_sets = [](const Question::Varying& one) { return !one.restriction->ends.empty(); };
  const bool joins_groups = !propagated.case_ends.empty() || std::ranges::any_of(question.varying, has_sets);
  std::vector<std::size_t> scanned;
  for (std::size_t a = 0; a < aggregates.size(); ++a) {
    if (joins_groups && aggregates[a].function == scan::Aggregate::Function::DistinctCount) {
      const Reader::Listing values{table, {aggregates[a].term.column.column}};
      totals[a] = sizes_of(list_propagated(reader, values, *context.graph, propagated), context.lanes);
    } else {
      scanned.push_back(a);
      question.request.aggregates.push_back(aggregates[a]);
    }
  }
  if (scanned.empty()) return totals;
  for (std::size_t i = 0; const scan::Totals& by_class : add_up(reader, propagated, question)) {
    totals[scanned[i++]] = scan::pick(by_class, propagated.classes.class_of);
  }
  return totals;
}

}  // namespace ck::semantic
