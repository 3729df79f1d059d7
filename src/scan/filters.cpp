#include "scan/filters.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "base/error.h"
#include "data/dimension.h"
#include "data/keys.h"
#include "scan/accumulator.h"

namespace ck::scan {
namespace {

using star::kAll;
using star::Member;

std::size_t tuple_count(const Filter& filter) { return filter.members.size() / filter.fields.size(); }

std::span<const Member> tuple_at(const Filter& filter, std::size_t index) {
  return std::span(filter.members).subspan(index * filter.fields.size(), filter.fields.size());
}

/// The filter over only some of its fields, with its tuples sorted and distinct.
Filter project(const Filter& filter, std::span<const std::uint32_t> places) {
  Filter projected{pick(filter.fields, places)};
  projected.members.reserve(tuple_count(filter) * places.size());
  for (std::size_t t = 0; t < tuple_count(filter); ++t) {
    for (const std::uint32_t place : places) projected.members.push_back(tuple_at(filter, t)[place]);
  }
  if (places.size() == 1) {
    if (!std::ranges::is_sorted(projected.members)) std::ranges::sort(projected.members);
    projected.members.erase(std::ranges::unique(projected.members).begin(), projected.members.end());
    return projected;
  }
  std::vector<std::uint32_t> order = sequence(tuple_count(filter));
  std::ranges::sort(order, [&](std::uint32_t a, std::uint32_t b) {
    return std::ranges::lexicographical_compare(tuple_at(projected, a), tuple_at(projected, b));
  });
  Filter sorted{projected.fields};
  for (std::size_t i = 0; i < order.size(); ++i) {
    const auto tuple = tuple_at(projected, order[i]);
    if (i == 0 || !std::ranges::equal(tuple, tuple_at(projected, order[i - 1]))) sorted.members.append_range(tuple);
  }
  return sorted;
}

/// Replaces the parent attribute at `place` by the key attribute, and each of its members by the keys of its subtree.
void expand_subtrees(const data::Dimension& dimension, std::size_t place, Filter& filter) {
  const auto parents = dimension.parents();
  const std::size_t width = filter.fields.size();
  std::multimap<Member, std::size_t> tuples_by_member;
  for (std::size_t t = 0; t < tuple_count(filter); ++t) tuples_by_member.emplace(tuple_at(filter, t)[place], t);
  std::vector<Member> expanded;
  const auto add_tuples = [&](Member named, Member key) {
    for (auto [at, end] = tuples_by_member.equal_range(named); at != end; ++at) {
      expanded.append_range(tuple_at(filter, at->second));
      expanded[expanded.size() - width + place] = key;
    }
  };
  add_tuples(kAll, kAll);
  for (Member key = 0; key < parents.size(); ++key) {
    for (Member above = key; above != kAll; above = parents[above]) add_tuples(above, key);
  }
  filter.members = std::move(expanded);
  filter.fields[place].attribute = dimension.definition().key;
}

bool has_open_tuple(const Filter& filter) {
  for (std::size_t t = 0; t < tuple_count(filter); ++t) {
    if (std::ranges::all_of(tuple_at(filter, t), [](Member member) { return member == kAll; })) return true;
  }
  return false;
}

/// Whether a sorted filter on one field names every member that a fact could have.
bool names_every_member(const data::Snapshot& snapshot, star::FactId fact, const Filter& filter) {
  const star::Field field = filter.fields.front();
  const star::Fact& definition = snapshot.schema().facts[fact];
  const std::size_t link = data::link_to(definition, field.role);
  if (definition.links[link].kind == star::Link::Kind::Bridge || !snapshot.keys(fact)) return false;
  const Member unknown = snapshot.dimension(snapshot.schema().roles[field.role].dimension)->unknown(field.attribute);
  if (unknown == 0 || filter.members.size() < unknown || filter.members[unknown - 1] != unknown - 1) return false;
  if (std::ranges::binary_search(filter.members, unknown)) return true;
  return !definition.may_be_live &&
         !std::ranges::contains(snapshot.keys(fact)->runs(link, field.attribute).members, unknown);
}

/// A field is a factor when each of its members occurs with each combination of the other fields.
std::vector<Filter> factors_of(const Filter& whole) {
  std::vector<Filter> factors;
  std::vector<std::uint32_t> places = sequence(whole.fields.size());
  std::ranges::stable_sort(places, {}, [&](std::uint32_t place) { return whole.fields[place]; });
  Filter rest = project(whole, places);
  for (std::uint32_t place = 0; place < rest.fields.size() && rest.fields.size() > 1;) {
    std::vector<std::uint32_t> others = sequence(rest.fields.size());
    std::erase(others, place);
    Filter alone = project(rest, std::span(&place, 1));
    Filter without = project(rest, others);
    if (tuple_count(alone) * tuple_count(without) == tuple_count(rest)) {
      factors.push_back(std::move(alone));
      rest = std::move(without);
    } else {
      ++place;
    }
  }
  factors.push_back(std::move(rest));
  return factors;
}

}  // namespace

Request simplified(const data::Snapshot& snapshot, Request request) {
  std::vector<Filter> filters;
  for (Filter& filter : request.filters) {
    check(!filter.fields.empty(), "a filter has a field");
    for (std::size_t place = 0; place < filter.fields.size(); ++place) {
      const star::Field field = filter.fields[place];
      if (!snapshot.schema().dimension_of(field.role).is_parent(field.attribute)) continue;
      expand_subtrees(*snapshot.dimension(snapshot.schema().roles[field.role].dimension), place, filter);
    }
    for (Filter& factor : factors_of(filter)) {
      if (has_open_tuple(factor)) continue;
      if (factor.fields.size() == 1 && names_every_member(snapshot, request.fact, factor)) continue;
      filters.push_back(std::move(factor));
    }
  }
  std::ranges::sort(filters, [](const Filter& a, const Filter& b) {
    return a.fields != b.fields ? a.fields < b.fields : a.members < b.members;
  });
  filters.erase(std::ranges::unique(filters).begin(), filters.end());
  request.filters = std::move(filters);
  return request;
}

std::vector<std::uint32_t> passing_rows(const Filter& filter, const MemberColumns& columns) {
  const std::size_t rows = columns.front().size();
  std::vector<std::uint32_t> passing;
  if (filter.fields.size() == 1 && !has_open_tuple(filter)) {
    if (filter.members.empty()) return passing;
    const auto [lowest, highest] = std::ranges::minmax(filter.members);
    // A last flag stands for all other members, so that no branch depends on whether a member is in the range.
    const Member beyond = highest - lowest + 1;
    std::vector<std::uint8_t> named(beyond + std::size_t{1});
    for (const Member member : filter.members) named[member - lowest] = 1;
    const std::span<const Member> members = columns.front();
    for (std::uint32_t row = 0; row < rows; ++row) {
      if (named[std::min(members[row] - lowest, beyond)] != 0) passing.push_back(row);
    }
    return passing;
  }

  // Tuples that constrain the same fields share a hash table.
  std::map<std::vector<std::uint32_t>, std::vector<std::vector<Member>>> patterns;
  std::vector<std::uint32_t> places;
  for (std::size_t t = 0; t < tuple_count(filter); ++t) {
    const auto tuple = tuple_at(filter, t);
    places.clear();
    for (std::uint32_t place = 0; place < tuple.size(); ++place) {
      if (tuple[place] != kAll) places.push_back(place);
    }
    if (places.empty()) return sequence(rows);
    auto& members = patterns.try_emplace(places, places.size()).first->second;
    for (std::size_t i = 0; i < places.size(); ++i) members[i].push_back(tuple[places[i]]);
  }
  std::vector<bool> passes(rows);
  for (const auto& [constrained, members] : patterns) {
    GroupTable table = GroupTable::for_columns(constrained.size());
    table.add({members.begin(), members.end()}, members.front().size());
    const std::vector<std::uint32_t> found = table.find(pick(columns, constrained), rows);
    for (std::size_t row = 0; row < rows; ++row) passes[row] = passes[row] || found[row] != GroupTable::kMissing;
  }
  for (std::uint32_t row = 0; row < rows; ++row) {
    if (passes[row]) passing.push_back(row);
  }
  return passing;
}

}  // namespace ck::scan
