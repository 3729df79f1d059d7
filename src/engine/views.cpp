#include "engine/views.h"

#include <algorithm>
#include <optional>

#include "base/date.h"
#include "base/locale.h"
#include "base/memory.h"
#include "data/tabular/tables.h"
#include "dax/model_cube.h"
#include "dax/roles.h"
#include "engine/rowsets/models.h"
#include "engine/session_cubes.h"
#include "mdx/roles.h"
#include "mdx/session_cube.h"
#include "mdx/tabular_shape.h"
#include "model/roles.h"
#include "semantic/tabular/cube_tables.h"
#include "semantic/tabular/reader.h"

namespace ck::engine {
namespace {

using Roles = std::vector<const model::Role*>;

/// How long a view lasts whose roles read the clock.
constexpr std::int64_t kClockMicroseconds = 60'000'000;
constexpr std::size_t kBytesPerObject = 4096;

/// The roles through which the viewer reads. None if one of them restricts nothing, or if no role applies.
template <typename Reads, typename Restricts>
Roles restricting_roles(const access::Viewer& viewer, const DatabaseState& database, Reads reads, Restricts restricts) {
  Roles roles;
  if (viewer.unrestricted) return roles;
  for (const std::size_t position : viewer.roles) {
    const model::Role& role = database.definition()->roles->at(position);
    if (reads(role)) roles.push_back(&role);
  }
  if (roles.empty()) {
    fail(ErrorKind::Denied, "No role lets the user '{}' read this data of the database '{}'.", viewer.user,
         database.model().label.name);
  }
  if (!std::ranges::all_of(roles, [&](const model::Role* role) { return restricts(*role); })) roles.clear();
  return roles;
}

Roles tabular_roles(const access::Viewer& viewer, const DatabaseState& database) {
  return restricting_roles(
      viewer, database, [](const model::Role& role) { return role.database.read; },
      [](const model::Role& role) { return role.restricts_data; });
}

/// `build` gets a job without a listener: what the roles' own scans warn of is not the caller's to hear.
template <typename View, typename Build>
std::shared_ptr<const View> find_view(const ServerView& server, const DatabaseState& database,
                                      const access::Viewer& viewer, std::string subject, Build build) {
  for (const std::size_t role : viewer.roles) subject += format(" {}", role);
  const std::string caller =
      format("{} {} {}{}", locale_of(server.properties), viewer.user.size(), viewer.user, viewer.custom_data);
  return std::static_pointer_cast<const View>(database.views().find(subject, caller, [&](semantic::Premises& premises) {
    const Job quiet{Cancellation(&server.job.cancellation)};
    return build(quiet, premises);
  }));
}

/// The members of a column are listed when it is first named, which those of the largest tables seldom are.
std::size_t bytes_as_cube(const data::Tables& tables) {
  constexpr std::size_t kBytesPerRow = 16;
  constexpr std::uint64_t kMostRows = 1'000'000;
  std::size_t bytes = kBytesPerObject * tables.model().columns.size();
  for (std::size_t table = 0; table < tables.model().tables.size(); ++table)
    bytes += kBytesPerRow * std::min(tables.rows(tabular::TableId(table)), kMostRows);
  return bytes;
}

std::shared_ptr<const mdx::PreparedCube> model_cube(const ServerView& server, const DatabaseState& database) {
  const VisibleModel visible = visible_model(server, database);
  const semantic::VisibleTables tables{database.table_scanner(), visible.model, visible_rows(server, database)};
  // The cube holds on to the two views that it is made of, so their addresses tell it from any other.
  const std::string subject = format("cube of {} {}", static_cast<const void*>(tables.model.get()),
                                     static_cast<const void*>(tables.rows.get()));
  return std::static_pointer_cast<const mdx::PreparedCube>(database.views().find(subject, "", [&](semantic::Premises&) {
    auto cube = std::make_shared<const semantic::Cube>(
        database.scanner(), dax::model_cube(visible.program, tables, rowsets::tree_of(database)));
    return Views::Built{std::make_shared<const mdx::PreparedCube>(std::move(cube), server.job),
                        bytes_as_cube(*database.snapshot().tables())};
  }));
}

mdx::QueryOptions caller_of(const access::Viewer& viewer) {
  return {.user_name = viewer.user, .custom_data = viewer.custom_data, .tells_causes = viewer.tells_causes};
}

/// A script may choose a scope or a default member by who asks, or by the date.
std::shared_ptr<const mdx::PreparedCube> whole_cube(const ServerView& server, const DatabaseState& database,
                                                    const access::Viewer& viewer, std::size_t index) {
  auto shared = database.cube(index, server.job);
  if (!shared->premises().caller && !shared->premises().clock) return shared;
  const auto build = [&](const Job& job, semantic::Premises& premises) {
    const auto cube = std::make_shared<const mdx::PreparedCube>(shared->shared_cube(), job, caller_of(viewer));
    premises = cube->premises();
    return Views::Built{cube, kBytesPerObject * (1 + cube->calculated_members().size())};
  };
  return find_view<mdx::PreparedCube>(server, database, viewer, format("script {}:", index), build);
}

}  // namespace

std::size_t estimated_bytes(const semantic::Cube& cube) {
  constexpr std::size_t kBytesPerKey = 32;
  std::size_t bytes = 0;
  for (const auto& dimension : cube.dimensions()) {
    if (dimension->processed() && !dimension->data().is_lazy())
      bytes += kBytesPerKey * dimension->cardinality(dimension->definition().key);
  }
  return bytes;
}

struct Views::Entry {
  std::string subject;
  std::mutex building;
  std::shared_ptr<const void> view;   ///< Under `building`. The rest is under `mutex_`.
  std::optional<std::string> caller;  ///< Nothing once it is known to serve all.
  std::int64_t expires_at = INT64_MAX;
  std::size_t bytes = 0;
};

std::shared_ptr<Views::Entry> Views::entry_for(const std::string& subject, const std::string& caller) const {
  const std::scoped_lock lock(mutex_);
  entries_.remove_if([now = now_utc().microseconds](const auto& entry) { return entry->expires_at <= now; });
  const auto found = std::ranges::find_if(entries_, [&](const auto& entry) {
    return entry->subject == subject && (!entry->caller || *entry->caller == caller);
  });
  if (found != entries_.end()) {
    entries_.splice(entries_.begin(), entries_, found);
    return entries_.front();
  }
  auto entry = std::make_shared<Entry>();
  entry->subject = subject;
  entry->caller = caller;
  entries_.push_front(entry);
  if (entries_.size() > kMaxViews) entries_.pop_back();
  return entry;
}

std::shared_ptr<const void> Views::find(const std::string& subject, const std::string& caller,
                                        const std::function<Built(semantic::Premises&)>& build) const {
  const std::shared_ptr<Entry> entry = entry_for(subject, caller);
  const std::scoped_lock building(entry->building);
  if (entry->view) return entry->view;
  const std::int64_t started = now_utc().microseconds;
  semantic::Premises premises;
  Built built;
  try {
    built = build(premises);
  } catch (...) {
    // Callers who are denied must not crowd out the views of others.
    const std::scoped_lock lock(mutex_);
    entries_.remove(entry);
    throw;
  }
  entry->view = built.view;

  const std::scoped_lock lock(mutex_);
  entry->bytes = built.bytes + caller.size();
  if (!premises.caller) entry->caller.reset();
  if (premises.clock) entry->expires_at = started + kClockMicroseconds;
  std::size_t held = 0;
  for (const auto& kept : entries_) held += kept->bytes;
  for (const std::size_t room = memory::cache_capacity(kMaxBytes, held); held > room && entries_.size() > 1;) {
    held -= entries_.back()->bytes;
    entries_.pop_back();
  }
  return built.view;
}

int locale_of(const Properties& properties) {
  return static_cast<int>(
      read_number(properties.get("LocaleIdentifier"), "LocaleIdentifier", Locale::kEnglishUnitedStates));
}

std::shared_ptr<const mdx::PreparedCube> cube_under_roles(const ServerView& server, const DatabaseState& database,
                                                          const NamedCube& named) {
  const std::size_t index = named.index;
  if (named.own) return named.own->bind(server, database, index)->cube;
  if (database.model().tabular) return model_cube(server, database);
  const access::Viewer viewer = server.rights.viewer(database);
  const Roles roles = restricting_roles(
      viewer, database, [&](const model::Role& role) { return role.cube_rules[index].read; },
      [&](const model::Role& role) { return role.cube_rules[index].restricts(); });
  if (roles.empty()) return whole_cube(server, database, viewer, index);
  const auto build = [&](const Job& job, semantic::Premises& premises) {
    const auto whole = whole_cube(server, database, viewer, index);
    const auto cube = mdx::secured_cube(whole, index, roles, caller_of(viewer), job, premises);
    return Views::Built{cube, estimated_bytes(cube->cube())};
  };
  return find_view<mdx::PreparedCube>(server, database, viewer, format("cube {}:", index), build);
}

std::shared_ptr<const mdx::PreparedCube> visible_cube(const ServerView& server, const DatabaseState& database,
                                                      const NamedCube& named) {
  auto view = cube_under_roles(server, database, named);
  if (server.session_cubes == nullptr) return view;
  return server.session_cubes->extend(server, database, named, std::move(view));
}

std::shared_ptr<const semantic::CubeTables> cube_tables(const ServerView& server, const DatabaseState& database,
                                                        const std::shared_ptr<const mdx::PreparedCube>& cube) {
  // About how many columns of a dimension come to be read.
  constexpr std::size_t kColumns = 4;
  struct Held {
    std::shared_ptr<const mdx::PreparedCube> cube;  ///< So that no other gets its address.
    semantic::CubeTables tables;
    Held(const std::shared_ptr<const mdx::PreparedCube>& of, int locale, const Job& job)
        : cube(of), tables(mdx::tabular_shape(*of, nullptr, job), locale) {}
  };
  const int locale = locale_of(server.properties);
  const std::string subject = format("tables of {} {}", static_cast<const void*>(cube.get()), locale);
  const auto held = std::static_pointer_cast<const Held>(database.views().find(subject, "", [&](semantic::Premises&) {
    const auto made = std::make_shared<const Held>(cube, locale, server.job);
    return Views::Built{
        made, kColumns * estimated_bytes(cube->cube()) + kBytesPerObject * made->tables.shape().grains.size()};
  }));
  return {held, &held->tables};
}

VisibleModel visible_model(const ServerView& server, const DatabaseState& database) {
  const access::Viewer viewer = server.rights.viewer(database);
  const Roles roles = tabular_roles(viewer, database);
  VisibleModel whole{database.model().tabular, database.definition()->program, !roles.empty()};
  if (std::ranges::none_of(roles, [](const model::Role* role) { return role->table_rules.hides_objects(); }))
    return whole;
  return *find_view<VisibleModel>(server, database, viewer, "objects:", [&](const Job&, semantic::Premises&) {
    const auto model = dax::visible_objects(*whole.program, roles);
    if (!model) return Views::Built{std::make_shared<const VisibleModel>(whole)};
    return Views::Built{std::make_shared<const VisibleModel>(model, std::make_shared<const dax::Program>(model), true),
                        kBytesPerObject * (model->columns.size() + model->measures.size())};
  });
}

std::shared_ptr<const semantic::RowSecurity> visible_rows(const ServerView& server, const DatabaseState& database) {
  const access::Viewer viewer = server.rights.viewer(database);
  const Roles roles = tabular_roles(viewer, database);
  if (roles.empty()) return nullptr;
  const auto build = [&](const Job& job, semantic::Premises& premises) {
    const dax::Caller caller{viewer.user, viewer.custom_data, locale_of(server.properties)};
    const auto rows = std::make_shared<const semantic::RowSecurity>(dax::visible_rows(
        *database.definition()->program, roles, caller, viewer.tells_causes, *database.table_scanner(), job, premises));
    return Views::Built{rows, rows->bytes()};
  };
  return find_view<semantic::RowSecurity>(server, database, viewer, "rows:", build);
}

std::uint64_t visible_row_count(const ServerView& server, const DatabaseState& database, tabular::TableId table) {
  const auto rows = visible_rows(server, database);
  if (!rows || !rows->restricts(table)) return database.snapshot().tables()->rows(table);
  semantic::Reader reader(*database.table_scanner(), server.job);
  reader.secure(*database.model().tabular, *rows);
  const auto counted = reader.run({.table = table, .aggregates = {scan::Aggregate()}});
  return counted->rows == 0 ? 0 : static_cast<std::uint64_t>(counted->totals.front().value(0).integer());
}

std::vector<std::string> role_notices(const Definition& definition) {
  std::vector<std::string> notices;
  for (const model::Role& role : *definition.roles) {
    if (!role.unreadable.empty()) notices.push_back(semantic::role_notice(role.name, role.unreadable));
    if (role.administer) continue;
    for (const std::string& flaw : definition.model->tabular ? dax::role_flaws(*definition.program, role)
                                                             : mdx::role_flaws(*definition.model, role)) {
      notices.push_back(semantic::role_notice(role.name, flaw));
    }
  }
  return notices;
}

}  // namespace ck::engine
