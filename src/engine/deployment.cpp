#include "engine/deployment.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "data/partition.h"
#include "engine/data_changes.h"
#include "engine/objects.h"
#include "engine/tabular/definition.h"
#include "engine/tabular/deployment.h"
#include "model/cube/annotations.h"
#include "model/cube/compare.h"
#include "model/tabular/from_assl.h"
#include "model/tabular/retain.h"
#include "process/source_queries.h"
#include "source/database/address.h"

namespace ck::engine {
namespace {

using assl::Kind;
using Change = assl::Difference::Change;
using Effect = DataChange::Effect;

/// The ID of the data source with this ID or name.
std::string source_id(const xml::Element& database, const std::string& key) {
  std::vector<std::string> names;
  for (const auto label : {assl::id_of, assl::name_of}) {
    names.clear();
    for (const xml::Element& source : database.items("DataSources")) {
      if (equals_ignoring_case(label(source), key)) return std::string(assl::id_of(source));
      names.push_back(quote(label(source), '\'', '\''));
    }
  }
  fail(ErrorKind::NotFound, "The model has no data source '{}'. It has: {}.", key, join(names, ", "));
}

/// Empty if the data source is read through its own connection.
std::string_view url_for(const std::map<std::string, std::string>& redirections, const std::string& id) {
  const auto found = redirections.find(redirections.contains(id) ? id : "");
  return found == redirections.end() ? std::string_view() : found->second;
}

/// Jobs make partitions that no project file lists, so even an empty one is a loss.
bool is_loss(const DataChange& change) {
  return change.effect == Effect::Dropped ||
         (change.effect == Effect::Deleted && (change.rows || change.object.kind() == Kind::Partition));
}

std::string_view verb_for(Change change) {
  return change == Change::Created ? "Create " : change == Change::Altered ? "Change " : "Delete ";
}

void warn_of_connection(std::string_view source, const Job& job) {
  job.emit({.text = format("The model's connection for {} is not the server's, which was kept. Change it with "
                           "--source, or with Alter.",
                           source)});
}

void warn_of_partitions(std::span<const std::string> partitions, bool may_overlap, const Job& job) {
  if (partitions.empty()) return;
  job.emit({.text = format(
                "Kept {} that the model lacks: {}.{}", count_of(partitions.size(), "partition"), some_of(partitions),
                may_overlap ? " The model adds or changes partitions beside them, and rows that two partitions "
                              "read count twice. Use Delete on any that the model has replaced."
                            : "")});
}

void warn_of_policy(std::string_view table, const Job& job) {
  job.emit({.text = format("The model's partitions of {} were left out, since those of its policy hold their rows. To "
                           "have it read other rows, give the policy a query.",
                           table)});
}

void refuse_merged(std::string_view holder, std::span<const std::string> pairs) {
  if (pairs.empty()) return;
  fail(ErrorKind::Conflict,
       "The model brings partitions to {} whose rows are already in others: {}. Loading them would count those rows "
       "twice, so nothing was changed. Take them out of the model, or first reload the others in full.",
       holder, some_of(pairs));
}

/// The rows of each dimension, partition and measure group that has data.
struct Holdings {
  explicit Holdings(const data::Snapshot& snapshot) {
    const star::Schema& schema = snapshot.schema();
    for (const model::Cube& cube : snapshot.model()->cubes) {
      if (snapshot.state(cube) == data::State::Unprocessed) continue;
      const assl::Path database = path_of(*snapshot.model()).ids;
      answering.insert({key_of(database), key_of(database.child(Kind::Cube, cube.id))});
    }
    for (std::size_t id = 0; id < schema.dimensions.size(); ++id) {
      const auto report = snapshot.report(star::DimensionId(id));
      if (report) add(path_of(*snapshot.model(), star::DimensionId(id)), count_of(report->rows, "member"));
    }
    for (std::size_t id = 0; id < schema.facts.size(); ++id) {
      const star::Fact& fact = schema.facts[id];
      if (fact.mined) continue;
      const assl::NamedPath group = path_of(*snapshot.model(), star::FactId(id));
      std::uint64_t rows = 0;
      std::size_t partitions = 0;
      for (std::size_t i = 0; i < fact.partitions.size(); ++i) {
        const auto report = snapshot.report(star::FactId(id), i);
        if (!report) continue;
        sizes[key_of(group.ids.child(Kind::Partition, fact.partitions[i].id))] = count_of(report->rows, "row");
        rows += report->rows;
        ++partitions;
      }
      if (partitions > 0) add(group, format("{} in {}", count_of(rows, "row"), count_of(partitions, "partition")));
    }
  }

  void add(const assl::NamedPath& path, std::string size) {
    summary.push_back(path);
    sizes[key_of(path.ids)] = std::move(size);
  }

  bool is_processed(const assl::Path& path) const {
    return sizes.contains(key_of(path)) || answering.contains(key_of(path));
  }

  Impact impact(std::string_view verb, const assl::NamedPath& path) const {
    const auto size = sizes.find(key_of(path.ids));
    const bool has_data = size != sizes.end();
    return {path.ids, has_data, format("{}{}{}", verb, path.describe(), has_data ? " (" + size->second + ")" : "")};
  }

  std::vector<assl::NamedPath> summary;  ///< The dimensions and measure groups.
  std::map<std::string, std::string> sizes;
  std::set<std::string> answering;  ///< Cubes, and the database.
};

/// A project file still lists a partition that the server has merged into another, and the next `ProcessDefault`
/// would load its rows a second time. One that is going to be reloaded holds no merged rows for long.
void refuse_merged(const data::Snapshot& snapshot, const std::vector<assl::Difference>& differences) {
  std::set<std::string> created;
  for (const auto& [change, path] : differences) {
    if (change == Change::Created) created.insert(key_of(path.ids));
  }
  for (std::size_t id = 0; id < snapshot.schema().facts.size(); ++id) {
    const star::Fact& fact = snapshot.schema().facts[id];
    const auto& stored = snapshot.partitions(star::FactId(id));
    std::map<std::string_view, std::string_view> holders;  // The partition's name, by the origin of a load in it.
    for (std::size_t i = 0; i < stored.size(); ++i) {
      if (!stored[i] || snapshot.is_rebound(star::FactId(id), i)) continue;
      const std::string own = process::origin_of(fact.partitions[i].rows);
      for (const data::Load& load : stored[i]->loads) {
        if (load.report.rows > 0 && load.query != own) holders.emplace(load.query, fact.partitions[i].name);
      }
    }
    const assl::NamedPath group = path_of(*snapshot.model(), star::FactId(id));
    std::vector<std::string> pairs;
    for (const star::Partition& partition : fact.partitions) {
      const auto holder = holders.find(process::origin_of(partition.rows));
      if (holder == holders.end() || !created.contains(key_of(group.ids.child(Kind::Partition, partition.id))))
        continue;
      pairs.push_back(format("'{}' in '{}'", partition.name, holder->second));
    }
    refuse_merged(group.describe(), pairs);
  }
}

}  // namespace

Deployment::Deployment(const Deploy& request, const tmsl::Object* file, const Caller& caller, const Definition* live)
    : request_(request), file_(file), live_(live), database_(request.database) {
  if (file != nullptr) tree_ = *file;
  if (live != nullptr) {
    require_same_kind(*live->model, file != nullptr || tmsl::is_tabular(database_));
    if (tree_.has_value() != (live->tree != nullptr)) {
      fail(ErrorKind::Invalid,
           "The database '{}' is at compatibility level {}, and a deployment cannot move it across 1200. Delete it "
           "first, or use another name.",
           live->model->label.name, live->model->compatibility_level);
    }
    if (tree_) {
      retained_in_tree_ = tmsl::retain(*live->tree, *tree_);
    } else {
      retained_ = assl::retain(live->assl, database_);
    }
    redirections_ = live->redirections;
    allowed_folders_ = live->allowed_folders;
  }
  redirect(caller);
}

std::variant<assl::Edit, tmsl::Edit> Deployment::edit() const {
  if (tree_) return tmsl::Edit{tmsl::Edit::Action::CreateOrReplace, {std::string(tree_->name())}, tree_};
  return assl::Edit{
      .action = assl::Edit::Action::Alter, .target = database_path(assl::id_of(database_)), .definition = &database_};
}

void Deployment::redirect(const Caller& caller) {
  // The URL for all sources also replaces those that earlier deployments gave by name.
  if (request_.sources.contains("")) redirections_.clear();
  for (const auto& [key, url] : request_.sources) {
    source::check_url(url);
    redirections_[key.empty() ? key : tree_ ? source_key(*tree_, key) : source_id(database_, key)] = url;
    const std::string path = caller.local ? source::local_path(url) : "";
    if (!path.empty() && !std::ranges::contains(allowed_folders_, path)) allowed_folders_.push_back(path);
  }
  std::erase_if(allowed_folders_, [&](const std::string& path) {
    return std::ranges::none_of(redirections_,
                                [&](const auto& entry) { return source::local_path(entry.second) == path; });
  });
}

void Deployment::review(const data::Snapshot* before, const Definition& deployed, const data::Snapshot& after,
                        const Job& job, std::vector<Impact>* impacts) const {
  const assl::NamedPath database = path_of(*after.model());
  if (live_ == nullptr) {
    if (impacts != nullptr) impacts->push_back({database.ids, false, "Create " + database.describe()});
    return;
  }
  const std::vector<DataChange> changes = data_changes(*before, &after);
  std::vector<std::string> losses;
  for (const DataChange& change : changes) {
    if (is_loss(change)) losses.push_back((change.effect == Effect::Dropped ? "the data of " : "") + change.subject());
  }
  const bool refused = !losses.empty() && !request_.allow_data_loss;
  if (refused && impacts == nullptr) {
    fail(ErrorKind::Invalid,
         "The deployment would drop {}. Nothing was changed. --plan lists it all. Pass --allow-data-loss to go ahead, "
         "then process again.",
         some_of(losses));
  }
  if (after.tables()) {
    const auto [table, pairs] = merged_partitions(*before->tables(), *after.tables());
    refuse_merged(format("table '{}'", table), pairs);
  }
  const std::vector<Impact> plan = tree_ ? review_tree(deployed, job) : review_assl(after, job);
  if (impacts == nullptr) return;
  if (refused) job.emit({.text = "This deployment drops data, so it needs --allow-data-loss."});

  impacts->append_range(plan);
  if (after.tables()) {
    for (const std::string& table : holdings_of(*after.tables()))
      impacts->push_back({database.ids, true, "Keep the data of " + table});
  }
  for (const DataChange& change : changes) impacts->push_back(change.impact());
}

std::vector<Impact> Deployment::review_assl(const data::Snapshot& after, const Job& job) const {
  const std::vector<assl::Difference> differences = assl::differences(live_->assl, database_);
  refuse_merged(after, differences);
  warn_of_retained(differences, job);

  std::vector<Impact> plan;
  const Holdings holdings(after);
  for (const auto& [change, path] : differences) {
    // The data changes have these, with their rows.
    if (change == Change::Deleted && (path.kind() == Kind::Dimension || path.kind() == Kind::Partition)) continue;
    plan.push_back({path.ids, holdings.is_processed(path.ids), format("{}{}", verb_for(change), path.describe())});
  }
  for (const star::DataSource& source : after.schema().sources) {
    if (url_for(redirections_, source.id) == url_for(live_->redirections, source.id)) continue;
    plan.push_back({database_path(assl::id_of(database_)).child(Kind::DataSource, source.id), false,
                    format("Redirect data source '{}' to its new --source", source.name)});
  }
  for (const auto& [path, part] : retained_)
    plan.push_back(holdings.impact(format("Keep the server's {}", part), path));
  for (const assl::NamedPath& path : holdings.summary) plan.push_back(holdings.impact("Keep the data of ", path));
  return plan;
}

std::vector<Impact> Deployment::review_tree(const Definition& deployed, const Job& job) const {
  const std::vector<TreeDifference> found = differences(*live_->tree, *deployed.tree);
  std::vector<std::string> partitions;
  for (const std::string& part : retained_in_tree_) {
    if (part.starts_with("partition ")) partitions.push_back(part);
    if (part.starts_with(assl::kPolicyPartitions)) warn_of_policy(part.substr(assl::kPolicyPartitions.size()), job);
  }
  warn_of_partitions(partitions, may_overlap(*file_, *deployed.tree, found), job);
  for (const tmsl::Object& source : tmsl::model_of(*file_).children("dataSources")) {
    const std::string words = format("data source '{}'", source.name());
    if (std::ranges::contains(retained_in_tree_, "connection for " + words) &&
        !is_redirected(std::string(source.name())))
      warn_of_connection(words, job);
  }

  std::vector<Impact> plan;
  const auto add = [&](std::string line) {
    plan.push_back({database_path(deployed.model->id), false, std::move(line)});
  };
  for (const TreeDifference& difference : found) {
    if (difference.change == Change::Deleted && difference.type == tmsl::Type::Partition) continue;
    add(format("{}{}", verb_for(difference.change), difference.object));
  }
  for (const auto& [key, url] : redirections_) {
    if (url == url_for(live_->redirections, key)) continue;
    add(format("Redirect {} to its new --source", key.empty() ? "every source" : quote(key, '\'', '\'')));
  }
  for (const std::string& part : retained_in_tree_) add("Keep the server's " + part);
  return plan;
}

void Deployment::warn_of_retained(const std::vector<assl::Difference>& differences, const Job& job) const {
  std::set<std::string> widened;  // Measure groups in which the model adds or changes a partition.
  for (const auto& [change, path] : differences) {
    if (path.kind() == Kind::Partition) widened.insert(key_of(path.ids.parent()));
  }
  std::vector<std::string> partitions;
  bool overlaps = false;
  for (const auto& [path, part] : retained_) {
    const std::string id(path.ids.id(Kind::DataSource));
    if (!id.empty() && part.starts_with("connection") && !is_redirected(id)) warn_of_connection(path.describe(), job);
    if (part == assl::kPolicyPartitions) warn_of_policy(path.describe(), job);
    if (path.kind() != Kind::Partition || !part.empty()) continue;
    partitions.push_back(path.describe());
    overlaps |= widened.contains(key_of(path.ids.parent()));
  }
  warn_of_partitions(partitions, overlaps, job);
}

}  // namespace ck::engine
