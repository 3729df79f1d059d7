#include "refresh/control_table.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"
#include "refresh/comparison.h"

namespace ck::refresh {
namespace {

/// Those that name a partition come first.
enum Field : std::uint8_t { kDatabase, kCube, kGroup, kPartition, kType, kFlag, kTime };
constexpr std::array<std::string_view, 7> kNames = {"DatabaseID",           "CubeID",      "MeasureGroupID",
                                                    "PartitionID",          "ProcessType", "RequiresProcessFlag",
                                                    "LastProcessedDateTime"};

source::Table table_named(std::string_view name) {
  const auto bare = [](std::string_view word) {
    const bool is_quoted = word.size() > 2 && (word.front() == '[' || word.front() == '"');
    return std::string(is_quoted ? word.substr(1, word.size() - 2) : word);
  };
  const std::size_t dot = name.find('.');
  if (dot == std::string_view::npos) return {.name = bare(name)};
  return {bare(name.substr(0, dot)), bare(name.substr(dot + 1))};
}

bool is_set(const Value& flag, const source::Table& table) {
  const std::string text = ascii_lower(trim(to_text(flag)));
  if (text == "1" || text == "true") return true;
  if (text.empty() || text == "0" || text == "false") return false;
  fail(ErrorKind::Source, "The column {} of '{}' holds '{:.100}'. It must be 1, 0 or NULL.", kNames[kFlag], table.name,
       to_text(flag));
}

Choice choice_for(std::string_view type, const Part& part) {
  using enum process::Command::Type;
  const process::Command::Type known = type.empty() ? Full : process::type_named(type);
  if (known == Full || known == Data) return {Choice::Extent::Reload, "the control table flags it"};
  if (known == Default || known == Indexes)
    return {Choice::Extent::Complete, "it has data, and is flagged only for that"};
  fail(ErrorKind::Unsupported,
       "The control table asks for {} on the {}. A refresh takes ProcessFull, ProcessData, ProcessDefault and "
       "ProcessIndexes.",
       type, part.describe());
}

/// Partitions by their IDs, which are names only in TMSL.
class Directory {
 public:
  explicit Directory(const Subject& subject) {
    for (const Table& table : subject.tables()) {
      if (table.kind == Table::Kind::Dimension) continue;
      for (const Part& part : table.parts) by_id_.emplace(ascii_lower(part.id), &part);
    }
  }

  /// `cube` and `group` may be empty.
  const Part& find(std::string_view cube, std::string_view group, std::string_view partition) const {
    const auto fits = [](std::string_view given, std::string_view id) {
      return given.empty() || id.empty() || equals_ignoring_case(given, id);
    };
    const Part* found = nullptr;
    for (auto [one, end] = by_id_.equal_range(ascii_lower(partition)); one != end; ++one) {
      if (!fits(cube, one->second->table->cube_id) || !fits(group, one->second->table->id)) continue;
      if (std::exchange(found, one->second) == nullptr) continue;
      fail(ErrorKind::Invalid, "The control table flags the partition '{}', and several have that ID. Fill in its {}.",
           partition, kNames[kGroup]);
    }
    if (found != nullptr) return *found;
    fail(ErrorKind::NotFound, "The control table flags a partition with the ID '{:.200}'{}, and there is none.",
         partition, group.empty() ? "" : format(" in '{:.200}'", group));
  }

 private:
  std::multimap<std::string, const Part*> by_id_;
};

}  // namespace

ControlTable::ControlTable(const Subject& subject, const Options& options, const Sources& sources, bool is_plan,
                           Selection& selection)
    : source_(sources.find(options.control_source)), flagging_{table_named(options.control_table)} {
  const source::Table& table = flagging_.table;
  const auto headings = sources.source(source_).headings({.tables = {table}}, sources.job);
  std::vector<std::string> columns;
  std::array<std::optional<std::size_t>, kNames.size()> places;
  for (std::size_t field = 0; field < kNames.size(); ++field) {
    const auto found = std::ranges::find_if(
        headings, [&](const source::Heading& one) { return equals_ignoring_case(one.field.name, kNames[field]); });
    if (found == headings.end() && (field == kPartition || field == kFlag))
      fail(ErrorKind::Source, "The control table '{}' has no column {}.", table.name, kNames[field]);
    if (found == headings.end()) continue;
    if (field <= kPartition) flagging_.key_columns.push_back(found->field.name);
    if (field >= kFlag) (field == kFlag ? flagging_.flag_column : flagging_.time_column) = found->field.name;
    places[field] = columns.size();
    columns.push_back(found->field.name);
  }

  const Directory directory(subject);
  const model::Database& model = subject.model();
  const std::string cube = options.cube.empty() ? "" : model.cubes[subject.find_cube(options.cube)].id;
  bool knows_database = false;
  for (const std::vector<Value>& row : sources.fetch(source_, table, columns)) {
    const auto text = [&](Field field) { return places[field] ? std::string(trim(to_text(row[*places[field]]))) : ""; };
    if (!text(kDatabase).empty() && !equals_ignoring_case(text(kDatabase), model.id)) continue;
    knows_database = true;
    if (!is_set(row[*places[kFlag]], table)) continue;
    if (!cube.empty() && !text(kCube).empty() && !equals_ignoring_case(text(kCube), cube)) continue;
    const Part& part = directory.find(text(kCube), text(kGroup), text(kPartition));
    if (!cube.empty() && part.table->cube_id != cube) continue;
    const Choice choice = choice_for(text(kType), part);
    flagged_.push_back({{row.begin(), row.begin() + std::ssize(flagging_.key_columns)},
                        choice.extent == Choice::Extent::Reload ? part.entry : ""});
    selection.name(part, choice);
  }
  if (!knows_database) {
    fail(ErrorKind::NotFound, "The control table '{}' has no row for the database ID '{}'.", table.name, model.id);
  }
  if (!is_plan && !flagged_.empty()) set_flags(flagging_, sources);
}

void ControlTable::set_flags(source::Flagging flagging, const Sources& sources) const {
  constexpr std::ptrdiff_t kRowsAtOnce = 200;
  source::Location location = sources.environment.locate(sources.model.schema, source_, nullptr);
  location.properties.snapshot_isolation = false;
  const auto source = source::connect(location, sources.environment.access);
  const std::vector<std::vector<Value>> keys = std::move(flagging.keys);
  auto next = keys.begin();
  do {
    const auto end = std::ranges::next(next, kRowsAtOnce, keys.end());
    flagging.keys.assign(std::exchange(next, end), end);
    source->set_flags(flagging, sources.job);
  } while (next != keys.end());
}

// Setting a flag that is already set leaves no trace, so only the rows can tell that the load job came by during the
// run. Looking at them after the reset leaves it no moment in which to do so unseen.
void ControlTable::reset(const Subject& committed, const Sources& sources) const {
  if (flagged_.empty()) return;
  source::Flagging done = flagging_;
  std::vector<Verdict> verdicts;
  std::vector<const Flagged*> reloaded;
  for (const Flagged& one : flagged_) {
    done.keys.push_back(one.key);
    if (one.entry.empty()) continue;
    verdicts.push_back({committed.part_at(one.entry)});
    reloaded.push_back(&one);
  }
  set_flags(done, sources);

  source::Flagging again = flagging_;
  again.flag = true;
  again.time_column.clear();
  std::exception_ptr failure;
  try {
    Sightings sightings(committed);
    compare_with_source(verdicts, sources, sightings, false);
  } catch (const Error&) {
    failure = std::current_exception();
  }
  for (std::size_t i = 0; i < verdicts.size(); ++i) {
    if (failure || verdicts[i].action != Verdict::Action::Keep) again.keys.push_back(reloaded[i]->key);
  }
  if (!again.keys.empty()) set_flags(again, sources);
  if (failure) std::rethrow_exception(failure);
}

}  // namespace ck::refresh
