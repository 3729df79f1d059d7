#include "engine/backup/arrival.h"

#include <algorithm>

#include "base/date.h"
#include "base/text.h"
#include "engine/draft.h"
#include "engine/jobs/settings.h"
#include "engine/read_only.h"
#include "engine/transaction.h"
#include "engine/versions/carry_over.h"
#include "model/webhook.h"
#include "refresh/subject.h"
#include "refresh/totals/check.h"
#include "source/passwords.h"

namespace ck::engine::backup {
namespace {

using Kind = Command::Kind;

struct Label {
  std::string id;
  std::string name;
};

/// Stands for today's definition where there is none.
Definition blank_like(const Definition& definition) {
  if (!definition.tree) return {};
  return {.tree = std::make_shared<const tmsl::Object>(tmsl::Type::Database)};
}

bool is_alike(const Definition& definition, const Definition* today) {
  return today != nullptr && (today->tree != nullptr) == (definition.tree != nullptr);
}

Label label_for(const Work& work, const Definition& arriving) {
  const Command& command = work.command;
  Label label{std::string(assl::id_of(arriving.assl)), std::string(assl::name_of(arriving.assl))};
  if (command.kind == Kind::Restore) {
    if (!command.database_name.empty() && !Collation().equal(command.database_name, label.name)) {
      label = {command.database_name, command.database_name};
    }
    if (!command.database_id.empty()) return {command.database_id, label.name};
  }
  const auto listing = work.listing();
  for (const auto& database : listing->databases) {
    if (Collation().equal(database->model().label.name, label.name)) return {database->model().id, label.name};
  }
  if (const auto other = listing->find(folder_name(label.id)).state; other && command.kind == Kind::Restore) {
    fail(ErrorKind::Invalid,
         "The ID '{}' belongs to the database '{}'. Restore under that name, or give another DatabaseID.", label.id,
         other->model().label.name);
  }
  return label;
}

/// Makes the definition that arrives one for this server.
class Fitting {
 public:
  Fitting(const Work& work, const Arrival& arrival, const Label& label, const Definition* today)
      : work_(work), arrival_(arrival), label_(label), definition_(arrival.manifest.definition) {
    if (is_alike(definition_, today)) today_ = today;
  }

  std::shared_ptr<const Definition> run() && {
    fit_connections();
    fit_automation();
    warn(apply_security(work_.command.security, definition_, today_));
    carry([&](CarryOver& carry) { carry.name(label_.id, label_.name); });
    // Its own backup does not make a database another one, whose earlier runs its administrators could not see.
    const bool is_own = today_ != nullptr && today_->created_at == definition_.created_at;
    if (work_.command.kind == Kind::Restore && !is_own) definition_.created_at = now_utc();
    return lowered(std::move(definition_));
  }

 private:
  void warn(std::span<const std::string> warnings) const {
    for (const std::string& warning : warnings) work_.job().emit({.text = warning});
  }

  void carry(const std::function<void(CarryOver&)>& parts) {
    const Definition blank = blank_like(definition_);
    CarryOver carry(std::move(definition_), today_ != nullptr ? *today_ : blank);
    parts(carry);
    definition_ = carry.finish();
    warn(carry.warnings());
  }

  void fit_connections() {
    if (today_ != nullptr && !arrival_.has_secrets) return carry([](CarryOver& carry) { carry.connections(); });
    // As with a deployment, only one who has the data folder's own rights can grant others.
    if (!work_.context.is_local) definition_.allowed_folders.clear();
    if (work_.command.kind != Kind::Restore) return;
    for (const auto& [source, url] : definition_.redirections) {
      const auto holds_it = [&](const std::string& folder) { return url == folder || url.starts_with(folder + '/'); };
      if (!url.starts_with('/') || !definition_.allowed_folders.empty()) continue;
      if (std::ranges::any_of(work_.options().allowed_folders, holds_it)) continue;
      work_.job().emit({.text = format("The database's right to read '{}' did not come with it. Before the next load, "
                                       "deploy with --source, or serve with --allow-files.",
                                       url)});
    }
    if (arrival_.has_secrets || !arrival_.manifest.lacks_passwords) return;
    work_.job().emit(
        {.text = "The backup is not encrypted, so it has no source passwords. Set them before the next load."});
  }

  /// A copy must not run its original's schedules, which would load twice and might reset a control table.
  void fit_automation() {
    const bool is_original = work_.command.kind == Kind::Restore && today_ == nullptr &&
                             equals_ignoring_case(label_.id, assl::id_of(definition_.assl));
    const refresh::Annotations arriving = refresh::annotations_of(definition_.assl, definition_.tree.get());
    for (const std::string_view name : {jobs::kSchedules, model::kWebhook}) {
      const std::string* text = arriving.find(name);
      if (text != nullptr && is_original && !text->contains(source::kPasswordMask)) {
        work_.job().emit({.text = format("The database has {}, which this server now acts on.", name)});
        continue;
      }
      carry([&](CarryOver& carry) { carry.settings(name); });
      if (text != nullptr && today_ == nullptr) work_.job().emit({.text = format("{} was left behind.", name)});
    }
    // A rollback keeps today's checks, so it could not bring back those that a restore took away.
    if (work_.command.kind == Kind::Restore && today_ != nullptr &&
        refresh::annotations_of(today_->assl, today_->tree.get()).find(refresh::kChecks) != nullptr) {
      carry([](CarryOver& carry) { carry.settings(refresh::kChecks); });
    }
  }

  const Work& work_;
  const Arrival& arrival_;
  const Label& label_;
  Definition definition_;
  const Definition* today_ = nullptr;
};

}  // namespace

std::vector<std::string> apply_security(Security security, Definition& definition, const Definition* today) {
  if (security == Security::CopyAll) return {};
  const Definition blank = blank_like(definition);
  CarryOver carry(std::move(definition), is_alike(blank, today) ? *today : blank);
  security == Security::SkipMembership ? carry.members() : carry.roles();
  definition = carry.finish();
  return carry.warnings();
}

void install(const Work& work, const Arrival& arrival) {
  const Command& command = work.command;
  const Label label = label_for(work, arrival.manifest.definition);
  if (trim(label.name) != label.name) {
    fail(ErrorKind::Invalid, "A database's name cannot begin or end with white space: '{:.200}'.", label.name);
  }
  Draft& draft = work.transaction.claim(database_path(label.id), work.job());
  if (draft.published().damage) {
    fail(ErrorKind::Storage, "The database '{}' is damaged, and cannot be overwritten. Delete it first.", label.name);
  }
  const std::shared_ptr<const Definition> today = draft.definition();
  if (today && command.kind == Kind::Restore && !command.allow_overwrite) {
    fail(ErrorKind::Conflict, "The database '{}' exists. Allow overwriting it, or give another name.",
         today->model->label.name);
  }
  const bool stays_read_only = command.kind == Kind::Synchronize && today && is_read_only(*draft.snapshot().version());
  auto definition = Fitting(work, arrival, label, today.get()).run();
  draft.replace([&](store::Transaction& transaction) {
    arrival.manifest.put(arrival.receive(arrival.manifest, transaction), transaction);
    data::drop_outdated(*definition->model, transaction);
    set_read_only(command.read_only.value_or(stays_read_only), transaction);
    return definition;
  });
  draft.snapshot();  // What cannot be read must fail before the commit.
}

}  // namespace ck::engine::backup
