#include "engine/mining/queries.h"

#include "data/mining.h"
#include "dmx/statement.h"
#include "engine/objects.h"
#include "engine/rowsets/discover.h"
#include "engine/source_environment.h"
#include "model/roles.h"
#include "process/source_queries.h"
#include "refresh/sources.h"

namespace ck::engine {
namespace {

using model::Permission;

class DatabaseHost final : public dmx::Host {
 public:
  DatabaseHost(const ServerView& server, const DatabaseState& database)
      : server_(server),
        database_(database),
        structures_(mining::structures_of(database.model())),
        objects_(*database.definition()->objects) {}

  std::string database_name() const override { return database_.model().label.name; }

  std::shared_ptr<const mining::Trained> model(std::string_view name, Use use) const override {
    const star::MiningModelRef id = find_model(name);
    const mining::Model& defined = mining::model_of(database_.model(), id);
    if (use == Use::Browse) require(objects_.path(id), &Permission::browse, "AllowBrowsing");
    if (use == Use::DrillThrough) {
      require(objects_.path(id), &Permission::drillthrough, "AllowDrillThrough");
      if (!defined.allows_drillthrough) {
        fail(ErrorKind::Denied,
             "The mining model '{}' does not allow drillthrough to its cases. Set AllowDrillThrough, or create it WITH "
             "DRILLTHROUGH.",
             defined.name);
      }
    }
    const auto& stored = database_.snapshot().mining()->model(id);
    if (!stored)
      fail(ErrorKind::Unprocessed, "The mining model '{}' is not trained. Use ProcessDefault on it, or INSERT INTO.",
           defined.name);
    return {stored, &stored->trained()};
  }

  const mining::Structure& structure(std::string_view name) const override {
    for (std::size_t s = 0; s < structures_.size(); ++s) {
      if (!Collation().equal(structures_[s].name, name) || !may(objects_.structure_path(s), &Permission::read))
        continue;
      require(objects_.structure_path(s), &Permission::drillthrough, "AllowDrillThrough");
      return structures_[s];
    }
    refuse_name("structure", name);
  }

  mining::Cases cases(const mining::Structure& structure) const override {
    const auto& stored = database_.snapshot().mining()->structure(&structure - structures_.data());
    if (stored && stored->has_cases) return stored->cases();
    fail(ErrorKind::Unprocessed, "The mining structure '{}' {}. Use ProcessFull on it{}.", structure.name,
         stored ? "has dropped its cases" : "is not processed",
         structure.keeps_cases ? "" : ", with the CacheMode KeepTrainingCases");
  }

  SourceRows read(std::string_view data_source, std::string_view sql) const override {
    const star::Schema& schema = database_.model().schema;
    const refresh::Sources sources(database_.model(), source_environment(*server_.options, *database_.definition()),
                                   server_.job);
    const star::SourceId id = readable_source(data_source);
    source::Query query{
        schema.sources[id].dialect, schema.collation, {{.name = "OPENQUERY", .query = std::string(sql)}}};
    SourceRows rows;
    for (const source::Heading& heading : sources.source(id).headings(query, server_.job)) {
      if (heading.field.type.undeclared) rows.undeclared.push_back(rows.names.size());
      query.select.push_back({0, rows.names.emplace_back(heading.field.name)});
    }
    for (const DataType type : sources.source(id).describe(query, server_.job))
      rows.columns.push_back({.type = type == DataType::Null ? DataType::Text : type});
    const std::size_t limit = server_.options->queries.live_rows;
    for (const auto& stream : sources.source(id).read(query, server_.job)) {
      for (source::Batch batch; stream->next(batch); rows.count += batch.rows) {
        if (rows.count + batch.rows > limit)
          fail(ErrorKind::Limit, "OPENQUERY gives over {} rows. Ask for fewer, or raise the server's --max-live-rows.",
               limit);
        for (std::size_t c = 0; c < rows.columns.size(); ++c) {
          if (rows.count == 0) rows.columns[c].reset(batch.columns[c].type, batch.columns[c].scale);
          rows.columns[c].append(batch.columns[c].view());
        }
      }
    }
    return rows;
  }

 private:
  bool may(const assl::Path& object, bool Permission::* right) const {
    return server_.rights.may_use(database_, object, right);
  }

  void require(const assl::Path& object, bool Permission::* right, std::string_view permission) const {
    if (may(object, right)) return;
    fail(ErrorKind::Denied, "This needs the permission {} on the {}, which the user '{}' lacks.", permission,
         assl::describe_within(object), server_.rights.user());
  }

  [[noreturn]] void refuse_name(std::string_view noun, std::string_view name) const {
    fail(ErrorKind::NotFound, "The database '{}' has no mining {} '{:.200}' that the user '{}' may read.",
         database_name(), noun, name, server_.rights.user());
  }

  star::MiningModelRef find_model(std::string_view name) const {
    for (star::MiningModelRef id; id.structure < structures_.size(); id = {id.structure + 1}) {
      for (const mining::Model& defined : structures_[id.structure].models) {
        if (Collation().equal(defined.name, name) && may(objects_.path(id), &Permission::read)) return id;
        ++id.index;
      }
    }
    refuse_name("model", name);
  }

  /// Any SQL can be sent this way, so no right on a model or cube implies it.
  star::SourceId readable_source(std::string_view name) const {
    const star::Schema& schema = database_.model().schema;
    if (server_.rights.has(access::Need::Administer, database_)) return process::source_named(schema, name);
    for (std::size_t s = 0; s < schema.sources.size(); ++s) {
      const assl::Path path = database_path(database_.model().id).child(assl::Kind::DataSource, schema.sources[s].id);
      if (Collation().equal(schema.sources[s].name, name) && may(path, &Permission::read)) return star::SourceId(s);
    }
    fail(ErrorKind::Denied,
         "OPENQUERY needs the permission Read on a data source '{:.200}', which the user '{}' lacks.", name,
         server_.rights.user());
  }

  const ServerView& server_;
  const DatabaseState& database_;
  std::span<const mining::Structure> structures_;
  const Objects& objects_;
};

std::vector<Rowset::Column> columns_of(std::span<const dmx::Answer::Heading> headings) {
  std::vector<Rowset::Column> columns;
  for (const auto& [name, type, nested] : headings) {
    columns.push_back({.name = name,
                       .type = nested.empty() ? rowsets::column_type(type) : Rowset::Type::Table,
                       .nested = columns_of(nested)});
  }
  return columns;
}

}  // namespace

std::span<const mining::Structure> current_structures(const ServerView& server) {
  try {
    return mining::structures_of(server.current()->model());
  } catch (const Error&) {
    return {};  // Whatever runs the statement says so.
  }
}

std::optional<Rowset> run_mining_query(const Statement& statement, const ServerView& server) {
  if (dmx::classify(statement.text, current_structures(server)) != dmx::Kind::Query) return std::nullopt;
  const DatabaseHost host(server, *server.current());
  return to_rowset(
      dmx::run_query(statement.text, host, statement.parameters, server.options->queries.cells, server.job));
}

Rowset to_rowset(dmx::Answer answer) {
  return {columns_of(answer.headings), std::move(answer.rows), std::move(answer.tables)};
}

}  // namespace ck::engine
