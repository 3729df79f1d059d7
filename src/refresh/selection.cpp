#include "refresh/selection.h"

#include <algorithm>

#include "base/date.h"
#include "base/periods.h"

namespace ck::refresh {
namespace {

using Extent = Choice::Extent;
using Kind = Table::Kind;

std::vector<const Table*> dimensions_of(std::size_t cube, const Subject& subject) {
  std::vector<const Table*> tables;
  for (const model::CubeDimension& use : subject.model().cubes[cube].dimensions)
    tables.push_back(&subject.tables()[subject.model().schema.roles[use.role].dimension]);
  return tables;
}

/// The measure group that holds the rows of a linked one. Null for any other table.
const Table* holder_of(const Table& table, const Subject& subject) {
  if (table.kind != Kind::MeasureGroup) return nullptr;
  const star::FactId holder = subject.model().schema.holder(star::FactId(table.index));
  const auto is_it = [&](const Table& other) { return other.kind == table.kind && other.index == holder; };
  return holder != table.index ? &*std::ranges::find_if(subject.tables(), is_it) : nullptr;
}

std::vector<const Table*> tables_in_scope(const Subject& subject, const Options& options) {
  const std::optional<std::size_t> cube =
      options.cube.empty() ? std::nullopt : std::optional(subject.find_cube(options.cube));
  std::vector<const Table*> used = cube ? dimensions_of(*cube, subject) : std::vector<const Table*>();
  for (const Table& table : subject.tables()) {
    const Table* holder = table.cube == cube ? holder_of(table, subject) : nullptr;
    if (holder == nullptr) continue;
    used.push_back(holder);
    used.append_range(holder->targets);
  }
  std::vector<const Table*> tables;
  for (const Table& table : subject.tables()) {
    if (!cube || std::ranges::contains(used, &table) || (table.kind != Kind::Dimension && table.cube == *cube))
      tables.push_back(&table);
  }
  return tables;
}

/// The current month, and so many less one before it.
DateTime start_of_last(std::int64_t months, DateTime today) {
  return vba::date_add(vba::Interval::Month, 1 - months, start_of(vba::Interval::Month, today));
}

}  // namespace

std::vector<const Table*> tables_to_lay_out(const Subject& subject, const Options& options) {
  std::vector<const Table*> tables = tables_in_scope(subject, options);
  std::vector<const Table*> named;
  // A name may be that of a partition which is only about to be made.
  for (const std::string& reference : options.objects) {
    if (const auto found = subject.try_find(reference)) named.append_range(found->tables);
  }
  std::erase_if(tables, [&](const Table* table) {
    if (table->kind == Kind::Dimension) return true;
    const bool is_passed_over = table->is_excluded || (options.goes_by_object() && !options.goes_by_period());
    return is_passed_over && !std::ranges::contains(named, table);
  });
  return tables;
}

Selection::Selection(const Subject& subject, const Options& options)
    : subject_(subject), cubes_(subject.model().cubes.size()) {
  const std::vector<const Table*> scope = tables_in_scope(subject, options);
  for (const Table* table : scope) {
    for (const Part& part : table->parts) {
      if (table->is_excluded && part.report && !part.is_incomplete) {
        raise(part, {Extent::Leave, "the table is excluded from refreshes of the model"});
      } else if (options.goes_by_period() || options.goes_by_object()) {
        pick_by_period(part, options);
        pick_by_age(part, options);
      } else {
        raise(part, options.full ? Choice{Extent::Reload, "everything was asked for"} : Choice{Extent::Examine});
      }
    }
  }
  for (const std::string& reference : options.objects) {
    Subject::Named named = subject.find(reference);
    for (const Table* table : named.tables) {
      const Table* holder = holder_of(*table, subject);
      for (const Part& part : holder != nullptr ? holder->parts : std::span<const Part>()) named.parts.push_back(&part);
    }
    for (const Part* part : named.parts) {
      if (!std::ranges::contains(scope, part->table))
        fail(ErrorKind::Invalid, "The {} is no part of cube '{}'.", part->describe(), options.cube);
      const Choice choice =
          options.only_if_changed ? Choice{Extent::Examine} : Choice{Extent::Reload, "it was asked for"};
      named.parts.size() == 1 ? name(*part, choice) : pick(*part, choice);
    }
  }
}

void Selection::pick_by_period(const Part& part, const Options& options) {
  if (!options.goes_by_period()) return;
  if (!part.period) return raise(part, {Extent::Examine});
  if (options.restated && part.period->overlaps(*options.restated))
    return pick(part, {Extent::Reload, "its period is restated"});
  if (!options.last_months) return raise(part, {Extent::Leave, "outside the restated period"});
  const std::string window =
      *options.last_months == 1 ? "this month" : format("the last {} months", *options.last_months);
  if (part.period->to.microseconds > start_of_last(*options.last_months, options.today).microseconds)
    return pick(part, {Extent::Reload, "it lies in " + window});
  raise(part, {Extent::Complete, "before " + window});
}

// These pick dimensions by the same rule as partitions, and not on their behalf.
void Selection::pick_by_age(const Part& part, const Options& options) {
  if (!options.unprocessed && !options.older_than_seconds) return;
  const std::int64_t age =
      part.report ? (now_utc().microseconds - part.report->processed_at.microseconds) / 1'000'000 : 0;
  if (part.report && options.older_than_seconds && age >= *options.older_than_seconds)
    return raise(part, {Extent::Reload, format("it was loaded at {:.19} UTC", to_iso(part.report->processed_at))});
  raise(part, {Extent::Complete, options.older_than_seconds ? "loaded recently enough" : "already processed"});
}

void Selection::raise(const Part& part, Choice choice) {
  const Table& table = *part.table;
  if (choice.extent != Extent::Leave && table.kind == Kind::MeasureGroup && !cubes_[table.cube]) {
    cubes_[table.cube] = true;
    complete_dimensions_of(table.cube);
  }
  const auto place = choices_.try_emplace(&part, choice).first;
  if (choice.extent > place->second.extent || (choice.extent == place->second.extent && !choice.reason.empty()))
    place->second = std::move(choice);
}

// A cube answers only when all its dimensions have data.
void Selection::complete_dimensions_of(std::size_t cube) {
  for (const Table* dimension : dimensions_of(cube, subject_)) {
    if (!dimension->parts.front().report) raise(dimension->parts.front(), {Extent::Complete});
  }
}

void Selection::pick(const Part& part, Choice choice) {
  raise(part, std::move(choice));
  if (!followed_.insert(part.table).second) return;
  for (const Table* target : part.table->targets) {
    for (const Part& one : target->parts) {
      if (!target->is_excluded && !one.period) raise(one, {Extent::Examine});
    }
  }
}

void Selection::name(const Part& part, Choice choice) {
  if (part.is_frozen && choice.extent == Extent::Reload) {
    fail(ErrorKind::Refused, "The {} is frozen. Thaw it with `cubekiln policy thaw` to reload it.", part.describe());
  }
  pick(part, std::move(choice));
}

const Choice* Selection::find(const Part& part) const {
  const auto found = choices_.find(&part);
  return found != choices_.end() ? &found->second : nullptr;
}

std::vector<std::size_t> Selection::cubes() const {
  std::vector<std::size_t> picked;
  for (std::size_t cube = 0; cube < cubes_.size(); ++cube) {
    if (cubes_[cube]) picked.push_back(cube);
  }
  return picked;
}

}  // namespace ck::refresh
