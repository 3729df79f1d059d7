#include "engine/slice.h"

#include <algorithm>
#include <map>
#include <mutex>

#include "mdx/binder.h"
#include "mdx/limits.h"

namespace ck::engine {
namespace {

using Kind = mdx::syntax::Expression::Kind;
using Tuple = std::map<star::Field, star::Member>;  ///< Attributes at All are left out.
using Tuples = std::vector<Tuple>;

constexpr std::size_t kMaxTuples = 1'000'000;

/// Expands braces and parentheses, and leaves the names between them to the MDX binder.
class SliceBinder {
 public:
  SliceBinder(const semantic::Cube& cube, star::FactId fact, const Job& job)
      : cube_(cube), fact_(fact), job_(job), scope_(cube), binder_(scope_, options_) {}

  Tuples tuples_of(const mdx::syntax::Expression& source) {
    mdx::guard_stack();
    job_.cancellation.poll();
    if (source.kind == Kind::Name) return {tuple_of(source)};
    if (source.kind == Kind::Call) {
      const bool is_operator = source.form == mdx::syntax::Form::Infix || source.form == mdx::syntax::Form::Prefix;
      fail(ErrorKind::Invalid, "It uses the {} '{}'.", is_operator ? "operator" : "function", source.name);
    }
    if (source.kind != Kind::Braces && source.kind != Kind::Parentheses) {
      mdx::fail_at(ErrorKind::Invalid, source.position, "a member is needed here.");
    }
    Tuples all(source.kind == Kind::Braces ? 0 : 1);
    for (const mdx::syntax::Expression* argument : source.arguments) {
      Tuples part = tuples_of(*argument);
      const std::size_t count = source.kind == Kind::Braces ? all.size() + part.size() : all.size() * part.size();
      if (count > kMaxTuples) fail(ErrorKind::Limit, "It has over {} tuples.", kMaxTuples);
      if (source.kind == Kind::Braces) {
        std::ranges::move(part, std::back_inserter(all));
      } else {
        all = crossed(all, part);
      }
    }
    return all;
  }

 private:
  Tuples crossed(const Tuples& left, const Tuples& right) const {
    Tuples both;
    for (const Tuple& first : left) {
      job_.cancellation.poll();
      for (const Tuple& second : right) {
        Tuple& tuple = both.emplace_back(first);
        for (const auto& [field, member] : second) {
          if (tuple.emplace(field, member).first->second == member) continue;
          fail(ErrorKind::Invalid, "One of its tuples has two members of the attribute '{}'.",
               cube_.schema().dimension_of(field.role).attributes[field.attribute].name);
        }
      }
    }
    return both;
  }

  Tuple tuple_of(const mdx::syntax::Expression& source) {
    const std::string name = to_string(source.path);
    const mdx::Expression& bound = *binder_.bind(source, mdx::Type::Member);
    if (!bound.is_constant()) fail(ErrorKind::Invalid, "{} is not a member.", name);
    if (bound.member.hierarchy == mdx::kMeasures) fail(ErrorKind::Invalid, "{} is a measure.", name);
    const semantic::Hierarchy& hierarchy = cube_.hierarchy(bound.member.hierarchy);
    const auto members = hierarchy.locate({&bound.member.node, 1});
    Tuple tuple;
    for (std::size_t a = 0; a < members.size(); ++a) {
      if (members[a].empty()) continue;
      const star::Field field = hierarchy.dimension()->field(hierarchy.attributes()[a]);
      require_reach(field, name);
      tuple.emplace(field, members[a].front());
    }
    return tuple;
  }

  void require_reach(star::Field field, const std::string& name) const {
    const star::Link* link = cube_.schema().facts[fact_].link(field.role);
    if (link == nullptr)
      fail(ErrorKind::Invalid, "{} is of a dimension that the measure group is not related to.", name);
    if (link->kind == star::Link::Kind::Bridge) fail(ErrorKind::Invalid, "{} is of a many-to-many dimension.", name);
    if (link->kind == star::Link::Kind::Reference && !link->materialized) {
      fail(ErrorKind::Invalid, "{} is of a reference dimension that is not materialized.", name);
    }
    if (!cube_.schema().reaches(fact_, field)) {
      fail(ErrorKind::Invalid, "{} is below the granularity of the measure group.", name);
    }
  }

  const semantic::Cube& cube_;
  star::FactId fact_;
  const Job& job_;
  mdx::Scope scope_;  ///< Without the script, whose calculated members and sets are therefore not found.
  mdx::QueryOptions options_;
  mdx::Binder binder_;
};

std::vector<scan::Filter> filters_of(const Tuples& tuples) {
  scan::Filter filter;
  for (const Tuple& tuple : tuples) {
    if (tuple.empty()) return {};
    for (const auto& [field, member] : tuple) {
      if (!std::ranges::contains(filter.fields, field)) filter.fields.push_back(field);
    }
  }
  if (tuples.empty()) fail(ErrorKind::Invalid, "It names no member.");
  for (const Tuple& tuple : tuples) {
    for (const star::Field field : filter.fields)
      filter.members.push_back(tuple.contains(field) ? tuple.at(field) : star::kAll);
  }
  return {filter};
}

}  // namespace

class SliceReader::Cubes {
 public:
  std::shared_ptr<const semantic::Cube> get(const std::shared_ptr<const data::Snapshot>& snapshot,
                                            const std::string& id) {
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<const semantic::Cube>& cube = by_id_[id];
    if (!cube || &cube->scanner().snapshot() != snapshot.get()) {
      const auto& cubes = snapshot->model()->cubes;
      cube = std::make_shared<semantic::Cube>(std::make_shared<scan::Scanner>(snapshot, Settings()),
                                              std::ranges::find(cubes, id, &model::Cube::id) - cubes.begin());
    }
    return cube;
  }

 private:
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<const semantic::Cube>> by_id_;
};

SliceReader::SliceReader() : cubes_(std::make_shared<Cubes>()) {}

std::vector<scan::Filter> SliceReader::operator()(const std::shared_ptr<const data::Snapshot>& snapshot,
                                                  process::PartitionRef partition, const Job& job) const {
  const star::Fact& fact = snapshot->schema().facts[partition.fact];
  const std::string& slice = fact.partitions[partition.index].slice;
  const auto cube = cubes_->get(snapshot, fact.cube_id);
  try {
    mdx::syntax::Arena arena;
    return filters_of(SliceBinder(*cube, partition.fact, job).tuples_of(*mdx::syntax::parse_expression(slice, arena)));
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::Cancelled || error.kind() == ErrorKind::Storage) throw;
    fail(error.kind(),
         "The slice {:.300} cannot be used. {:.1000} A slice is a member, a tuple or a set that lists stored members, "
         "with no function, range, named set or calculated member.",
         slice, error.what());
  }
}

}  // namespace ck::engine
