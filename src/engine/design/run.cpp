// Carries out `DesignAggregations`: finds the design and its goals, steps the designer, and writes what it chose.

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "base/date.h"
#include "base/text.h"
#include "engine/design/command.h"
#include "engine/design/estimates.h"
#include "scan/query_log.h"

namespace ck::engine::design {
namespace {

using assl::Kind;
using process::AggregationDesigner;

/// The usual advice for a design that knows no queries.
constexpr double kDefaultOptimization = 30;

xml::Element& append(xml::Element& parent, std::string_view name) {
  return parent.children.emplace_back(
      xml::Element{.space = parent.space, .prefix = parent.prefix, .name = std::string(name)});
}

/// Gives out IDs, which are also names, that no item of a collection has.
class Namer {
 public:
  Namer(const xml::Element* owner, std::string_view collection, std::string_view stem) : stem_(stem) {
    if (owner == nullptr) return;
    for (const xml::Element& item : owner->items(collection)) {
      taken_.insert({ascii_lower(assl::id_of(item)), ascii_lower(assl::name_of(item))});
    }
  }

  std::string next() {
    for (;;) {
      std::string name = format("{} {}", stem_, number_++);
      if (!taken_.contains(ascii_lower(name))) return name;
    }
  }

 private:
  std::string_view stem_;
  std::set<std::string> taken_;
  std::size_t number_ = 0;
};

/// The design that a command works on.
struct Target {
  Target(const Group& group, const assl::Path& object) {
    const star::Fact& fact = group.fact();
    const bool named = object.kind() == Kind::AggregationDesign;
    const std::vector<xml::Element>& designs = group.element.items("AggregationDesigns");
    if (named) position = &assl::find(group.database, object) - designs.data();
    for (std::size_t i = 0; i < fact.partitions.size(); ++i) {
      const std::optional<std::size_t> used = fact.partitions[i].design;
      if (!named && used && position && used != position) {
        fail(
            ErrorKind::Invalid,
            "The partitions of measure group '{}' use several aggregation designs, such as '{}' and '{}'. Name the one "
            "to add to.",
            fact.name, fact.designs[*position].id, fact.designs[*used].id);
      }
      if (!named && used) position = used;
      if (!named && !used) unassigned.push_back(i);
      if (!named || used == position) partitions.push_back(i);
    }
    // A design that is not in use yet could be meant for any of them.
    if (partitions.empty()) {
      for (std::size_t i = 0; i < fact.partitions.size(); ++i) partitions.push_back(i);
    }
    element = position ? &designs[*position] : nullptr;
    id = position ? fact.designs[*position].id : Namer(&group.element, "AggregationDesigns", "Design").next();
  }

  std::optional<std::size_t> position;  ///< Absent, and `element` null, for a new one.
  const xml::Element* element = nullptr;
  std::string id;
  std::vector<std::size_t> partitions;
  std::vector<std::size_t> unassigned;  ///< Those that are to get it.
};

/// What an aggregation must have for a dataset, which may name many-to-many and parent attributes.
std::vector<star::Field> needed_fields(const Group& group, std::string_view dataset) {
  scan::Request request{group.id, group.read_dataset(dataset)};
  // A query by an attribute below the granularity reads the facts by those above it, which have their own bits.
  std::erase_if(request.group_by, [&](star::Field field) { return !group.schema.reaches(group.id, field); });
  return scan::stored_fields(group.schema, request);
}

process::GoalQuery read_query(const Group& group, std::string_view text) {
  const std::size_t comma = std::min(text.find(','), text.size());
  const auto frequency = try_convert(trim(text.substr(0, comma)), DataType::Integer);
  if (!frequency || frequency->integer() < 0) {
    fail(ErrorKind::Invalid, "The Query '{:.200}' must begin with its frequency, as in '5,{}'.", text,
         group.to_dataset({}));
  }
  return {needed_fields(group, text.substr(std::min(comma + 1, text.size()))),
          static_cast<double>(frequency->integer())};
}

/// Turns the log into `Queries`, so that the goals of a design stay as they were when it began.
void add_logged_queries(const Group& group, const scan::QueryLog* log, std::vector<std::string>& queries) {
  const auto entries = log == nullptr ? std::vector<scan::QueryLog::Entry>() : log->entries(group.schema, group.id);
  if (entries.empty() && queries.empty()) {
    fail(ErrorKind::Invalid,
         "No query on measure group '{}' has been logged yet. Run its reports first, or design without queries.",
         group.fact().name);
  }
  for (const auto& [fields, usage] : entries) queries.push_back(format("{},{}", usage.count, group.to_dataset(fields)));
}

Progress resume(const Command& command, const std::optional<Progress>& earlier, const Group& group,
                const scan::QueryLog* log) {
  // Analysis Services refuses new queries in the middle of a design. In the forms that it lacks, they begin another.
  const bool afresh =
      command.from_query_log || (command.object.kind() == Kind::MeasureGroup && !command.queries.empty());
  if (!earlier || afresh ||
      !equals_ignoring_case(assl::describe(earlier->goals.object), assl::describe(command.object))) {
    Progress progress{command};
    if (command.from_query_log) add_logged_queries(group, log, progress.goals.queries);
    return progress;
  }
  if (!command.queries.empty()) {
    fail(ErrorKind::Invalid,
         "This session has begun a design for {}, and only its first command may give queries. Finish it with "
         "Materialize, or use another session.",
         assl::describe(command.object));
  }
  Progress progress = *earlier;
  if (command.optimization) progress.goals.optimization = command.optimization;
  if (command.storage) progress.goals.storage = command.storage;
  return progress;
}

xml::Element alter_command(const assl::Path& path, xml::Element definition) {
  xml::Element command{.space = std::string(assl::kSpace),
                       .name = "Alter",
                       .attributes = {{.name = "ObjectExpansion", .value = "ObjectProperties"},
                                      {.name = "AllowCreate", .value = "true"}}};
  command.children.push_back(assl::write_path(path));
  append(command, "ObjectDefinition").children.push_back(std::move(definition));
  return command;
}

class Run {
 public:
  Run(const Command& command, const Group& group, Progress& progress, const data::Snapshot& snapshot, const Job& job)
      : command_(command),
        group_(group),
        progress_(progress),
        target_(group, command.object),
        designer_(process::Lattice(group.schema, group.id,
                                   estimate(group, target_.element, target_.partitions, snapshot, job)),
                  goal_queries()) {
    if (target_.position) {
      for (const star::Aggregation& aggregation : group.fact().designs[*target_.position].aggregations) {
        designer_.add(aggregation.fields);
        names_.push_back(aggregation.name);
      }
    }
    saved_ = names_.size();
    storage_ = storage_goal(job);
    replay();
    step(job);
    Namer namer(target_.element, "Aggregations", "Aggregation");
    while (names_.size() < designer_.aggregations().size()) names_.push_back(namer.next());
  }

  Rowset statistics() const {
    using enum Rowset::Type;
    return {.columns = {{"Steps", Int},
                        {"Time", Long},
                        {"Optimization", Double},
                        {"Storage", Long},
                        {"Aggregations", Long},
                        {"LastStep", Boolean}},
            .rows = {{steps_, elapsed(), designer_.optimization(), whole(designer_.storage()),
                      static_cast<std::int64_t>(names_.size()), finished_ || command_.materialize}}};
  }

  Rowset listing() const {
    using enum Rowset::Type;
    Rowset rowset{.columns = {{"DESIGN_ID"},
                              {"AGGREGATION_NAME"},
                              {"IS_NEW", Boolean},
                              {"ATTRIBUTES"},
                              {"ESTIMATED_ROWS", Long},
                              {"ESTIMATED_BYTES", Long},
                              {"OPTIMIZATION", Double}}};
    for (std::size_t i = 0; const auto& [fields, rows, bytes, optimization] : designer_.aggregations()) {
      rowset.rows.push_back(
          {target_.id, names_[i], i >= saved_, group_.describe(fields), whole(rows), whole(bytes), optimization});
      ++i;
    }
    return rowset;
  }

  std::vector<xml::Element> edits() const {
    std::vector<xml::Element> edits;
    if (names_.empty()) return edits;
    if (names_.size() > saved_) {
      edits.push_back(alter_command(group_.path.child(Kind::AggregationDesign, target_.id), extended_design()));
    }
    for (const std::size_t position : target_.unassigned) {
      xml::Element partition = group_.element.items("Partitions")[position];
      assl::set_property(partition, "AggregationDesignID", target_.id);
      const assl::Path path = group_.path.child(Kind::Partition, assl::id_of(partition));
      edits.push_back(alter_command(path, std::move(partition)));
    }
    return edits;
  }

 private:
  static std::int64_t whole(double number) { return std::llround(std::min(number, 1e18)); }
  std::int64_t elapsed() const { return (now_utc().microseconds - started_.microseconds) / 1000; }

  std::vector<process::GoalQuery> goal_queries() const {
    if (progress_.goals.queries.empty()) return process::likely_queries(interests(group_));
    std::vector<process::GoalQuery> queries;
    for (const std::string& text : progress_.goals.queries) queries.push_back(read_query(group_, text));
    return queries;
  }

  /// Asked while the designer holds just the saved aggregations.
  double storage_goal(const Job& job) const {
    const std::optional<std::int64_t> given = progress_.goals.storage;
    if (!given) return designer_.storage() + designer_.lattice().fact_bytes();
    if (designer_.storage() > static_cast<double>(*given)) {
      job.emit({.text = format("The design '{}' already takes about {} bytes, and the Storage of {} is for all of it.",
                               target_.id, whole(designer_.storage()), *given)});
    }
    return static_cast<double>(*given);
  }

  bool reached_goal() const {
    const Command& goals = progress_.goals;
    const double usual = goals.storage || !goals.queries.empty() ? 100 : kDefaultOptimization;
    return designer_.optimization() >= goals.optimization.value_or(usual);
  }

  /// Takes the steps of earlier commands, as far as the goals, which may have been lowered since, still allow.
  void replay() {
    for (std::string& dataset : std::exchange(progress_.chosen, {})) {
      const std::vector<star::Field> fields = needed_fields(group_, dataset);
      const process::Lattice& lattice = designer_.lattice();
      const process::Lattice::Point point = lattice.point(fields);
      if (reached_goal() || designer_.storage() + lattice.bytes(point, lattice.rows(point)) > storage_) return;
      designer_.add(fields);
      progress_.chosen.push_back(std::move(dataset));
    }
  }

  void step(const Job& job) {
    for (;; ++steps_) {
      job.cancellation.poll();
      const auto next = reached_goal() ? std::nullopt : designer_.propose(storage_);
      finished_ = !next;
      // However short the time, a step is taken, so that a client that iterates comes to an end.
      const bool late = command_.milliseconds && steps_ > 0 && elapsed() >= *command_.milliseconds;
      if (finished_ || late || steps_ == command_.steps) return;
      designer_.add(*next);
      progress_.chosen.push_back(group_.to_dataset(*next));
    }
  }

  xml::Element extended_design() const {
    xml::Element design{.space = std::string(assl::kSpace), .name = "AggregationDesign"};
    if (target_.element != nullptr) {
      design = *target_.element;
    } else {
      for (const char* property : {"ID", "Name"}) assl::set_property(design, property, target_.id);
    }
    for (std::size_t i = saved_; i < names_.size(); ++i) {
      xml::Element& aggregation = append(assl::collection(design, "Aggregations"), "Aggregation");
      for (const char* property : {"ID", "Name"}) assl::set_property(aggregation, property, names_[i]);
      for (const star::RoleId role : group_.roles) {
        xml::Element& dimension = append(assl::collection(aggregation, "Dimensions"), "Dimension");
        assl::set_property(dimension, "CubeDimensionID", group_.schema.roles[role].id);
        for (const star::Field field : designer_.aggregations()[i].fields) {
          if (field.role != role) continue;
          assl::set_property(append(assl::collection(dimension, "Attributes"), "Attribute"), "AttributeID",
                             group_.schema.dimension_of(role).attributes[field.attribute].id);
        }
      }
    }
    assl::set_property(design, "EstimatedPerformanceGain", std::to_string(whole(designer_.optimization())));
    return design;
  }

  const DateTime started_ = now_utc();
  const Command& command_;
  const Group& group_;
  Progress& progress_;
  Target target_;
  AggregationDesigner designer_;
  std::vector<std::string> names_;  ///< Of the designer's aggregations.
  std::size_t saved_ = 0;           ///< How many of those the design had already.
  double storage_ = 0;              ///< The most that the design may take.
  std::int64_t steps_ = 0;
  bool finished_ = false;
};

}  // namespace

Outcome run(const Command& command, const xml::Element& database, const data::Snapshot& snapshot,
            const scan::QueryLog* log, std::optional<Progress>& progress, const Job& job) {
  const assl::Path& object = command.object;
  const Group group(database, *snapshot.model(), object.kind() == Kind::MeasureGroup ? object : object.parent());
  if (!group.fact().unsupported.empty()) fail(ErrorKind::Unsupported, "{}", group.fact().unsupported);
  Progress next = resume(command, progress, group, log);
  const Run design(command, group, next, snapshot, job);
  Outcome outcome{command.list ? design.listing() : design.statistics()};
  if (command.materialize) outcome.edits = design.edits();
  progress = command.materialize ? std::nullopt : std::optional(std::move(next));
  return outcome;
}

}  // namespace ck::engine::design
