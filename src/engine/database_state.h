#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/events.h"
#include "base/settings.h"
#include "base/xml.h"
#include "data/snapshot.h"
#include "model/cube/path.h"

namespace ck::scan {
class QueryLog;
class Remote;
class Scanner;
class TableRemote;
class TableScanner;
}  // namespace ck::scan
namespace ck::mdx {
class PreparedCube;
}

namespace ck::dax {
class Program;
}
namespace ck::model {
struct Role;
}
namespace ck::tmsl {
class Object;
}

namespace ck::engine {

class LiveState;
class Objects;
class TableObjects;
class Views;

/// What was deployed. States share it until a command changes it.
struct Definition {
  /// The `Database` element. It holds source passwords: see model/cube/passwords.h. Beside a `tree` it has only `ID`
  /// and `Name`.
  xml::Element assl;
  std::shared_ptr<const model::Database> model;
  std::map<std::string, std::string> redirections;  ///< URLs by data source ID; "" stands for all the others.
  std::vector<std::string> allowed_folders;         ///< Granted by local deployments.
  DateTime created_at;
  DateTime updated_at;
  std::shared_ptr<const Objects> objects;                 ///< Of `model`.
  std::shared_ptr<const std::vector<model::Role>> roles;  ///< Of `model`. See model/roles.h.
  /// The database object of a tabular model of level 1200 or more, with its passwords. Null for any other.
  std::shared_ptr<const tmsl::Object> tree;
  // Null unless `model` is tabular:
  std::shared_ptr<const dax::Program> program;
  std::shared_ptr<const TableObjects> table_objects;
  /// Absent unless somebody but a server administrator has edited it: see engine/access/servers.h.
  std::optional<std::vector<std::string>> approved_servers;
};

/// The definition with the rest made from its `tree`, or else its `assl`. Fails if that makes no sense, and tells if
/// the cause is that one of the `edited` objects is gone.
std::shared_ptr<const Definition> lowered(Definition definition, std::span<const assl::Path> edited = {});

/// One database at one version. Whoever holds it is undisturbed by later commits. Safe for any number of threads.
class DatabaseState {
 public:
  DatabaseState(std::shared_ptr<const Definition> definition, std::shared_ptr<const data::Snapshot> snapshot,
                const Settings& settings, std::shared_ptr<scan::QueryLog> query_log = nullptr,
                std::shared_ptr<const scan::Remote> live_facts = nullptr,
                const std::shared_ptr<const scan::TableRemote>& live_tables = nullptr);
  ~DatabaseState();

  const std::shared_ptr<const Definition>& definition() const { return definition_; }
  const model::Database& model() const { return *definition_->model; }
  const data::Snapshot& snapshot() const { return *snapshot_; }
  const std::shared_ptr<const data::Snapshot>& shared_snapshot() const { return snapshot_; }
  const std::shared_ptr<const scan::Scanner>& scanner() const { return scanner_; }
  /// Null unless the model is tabular.
  const std::shared_ptr<const scan::TableScanner>& table_scanner() const { return table_scanner_; }
  /// Null unless queries may have to read its sources, which they do as engine/live/reading.h says.
  LiveState* live() const { return live_.get(); }
  /// What callers who are not administrators see of this version.
  const Views& views() const { return *views_; }
  /// The cube at this position in `model().cubes`, as an administrator sees it, made ready for queries on first use.
  std::shared_ptr<const mdx::PreparedCube> cube(std::size_t index, const Job& job) const;

 private:
  struct CubeSlot;
  std::shared_ptr<const Definition> definition_;
  std::shared_ptr<const data::Snapshot> snapshot_;
  std::shared_ptr<const scan::Scanner> scanner_;
  std::shared_ptr<const scan::TableScanner> table_scanner_;
  std::unique_ptr<CubeSlot[]> cubes_;
  std::shared_ptr<const Views> views_;
  std::unique_ptr<LiveState> live_;
};

}  // namespace ck::engine
