#include "engine/database_state.h"

#include <mutex>

#include "data/tabular/tables.h"
#include "engine/live/state.h"
#include "engine/objects.h"
#include "engine/tabular/definition.h"
#include "engine/views.h"
#include "mdx/prepared_cube.h"
#include "model/cube/deletion.h"
#include "model/roles.h"
#include "model/tabular/from_assl.h"
#include "scan/scanner.h"
#include "scan/tabular/log.h"
#include "scan/tabular/remote.h"
#include "scan/tabular/scanner.h"

namespace ck::engine {

std::shared_ptr<const Definition> lowered(Definition definition, std::span<const assl::Path> edited) {
  if (definition.tree || tmsl::is_tabular(definition.assl)) {
    lower_tabular(definition);
  } else {
    definition.model = std::make_shared<const model::Database>(assl::lower_edited(definition.assl, edited));
  }
  definition.roles =
      std::make_shared<const model::Roles>(definition.tree ? model::read_roles(*definition.tree, *definition.model)
                                                           : model::read_roles(definition.assl, *definition.model));
  definition.objects = std::make_shared<const Objects>(*definition.model);
  return std::make_shared<const Definition>(std::move(definition));
}

struct DatabaseState::CubeSlot {
  std::mutex mutex;
  std::shared_ptr<const mdx::PreparedCube> cube;
};

DatabaseState::DatabaseState(std::shared_ptr<const Definition> definition,
                             std::shared_ptr<const data::Snapshot> snapshot, const Settings& settings,
                             std::shared_ptr<scan::QueryLog> query_log, std::shared_ptr<const scan::Remote> live_facts,
                             const std::shared_ptr<const scan::TableRemote>& live_tables)
    : definition_(std::move(definition)),
      snapshot_(std::move(snapshot)),
      scanner_(std::make_shared<const scan::Scanner>(snapshot_, settings, query_log, std::move(live_facts))),
      cubes_(std::make_unique<CubeSlot[]>(model().cubes.size())),
      views_(std::make_shared<const Views>()) {
  if (scanner_->remote() == nullptr && !live_tables && may_be_live(model())) live_ = std::make_unique<LiveState>();
  if (!model().tabular) return;
  scan::TableScanner::Observer observer;
  if (query_log) {
    observer = [log = std::move(query_log)](const tabular::Model& of, const scan::TableRequest& request,
                                            DateTime started) { scan::log_request(*log, of, request, started); };
  }
  auto tables =
      live_tables ? std::make_shared<const data::Tables>(snapshot_->tables(), live_tables) : snapshot_->tables();
  table_scanner_ =
      std::make_shared<const scan::TableScanner>(std::move(tables), settings, std::move(observer), live_tables);
}

DatabaseState::~DatabaseState() = default;

std::shared_ptr<const mdx::PreparedCube> DatabaseState::cube(std::size_t index, const Job& job) const {
  CubeSlot& slot = cubes_[index];
  const std::lock_guard lock(slot.mutex);
  if (!slot.cube) {
    slot.cube = std::make_shared<const mdx::PreparedCube>(std::make_shared<const semantic::Cube>(scanner_, index), job);
  }
  return slot.cube;
}

}  // namespace ck::engine
