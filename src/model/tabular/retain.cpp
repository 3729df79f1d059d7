#include "model/tabular/retain.h"

#include <algorithm>
#include <cctype>
#include <unordered_map>
#include <unordered_set>

#include "base/error.h"
#include "base/text.h"
#include "model/cube/annotations.h"
#include "model/tabular/identity.h"
#include "model/tabular/passwords.h"
#include "model/tabular/policies.h"

namespace ck::tmsl {
namespace {

bool reads_source(const Object& table) { return source_type(table) != "calculated" && !table.has("calculationGroup"); }

/// The server's table that this one replaces.
const Object* twin_of(const Object& table, const Object& live) {
  const Object* namesake = live.find("tables", table.name());
  if (table.text("lineageTag").empty() ||
      (namesake != nullptr && namesake->text("lineageTag") == table.text("lineageTag"))) {
    return namesake;
  }
  for (const Object& old : live.children("tables")) {
    if (old.text("lineageTag") == table.text("lineageTag")) return &old;
  }
  return namesake;
}

/// Whether M text may refer to the name: it is there as a word of its own.
bool mentions(std::string_view text, std::string_view name) {
  const auto is_word = [&](std::size_t at) {
    return at < text.size() && (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
  };
  for (std::size_t at = text.find(name); at != std::string_view::npos; at = text.find(name, at + 1)) {
    if (!is_word(at - 1) && !is_word(at + name.size())) return true;
  }
  return false;
}

bool is_cut(const Object& partition) { return partition.annotation(assl::kRange) != nullptr; }

/// Gives a policy the rows of the model's one partition, if it took them from one before.
bool follow_model(const Object& live, Object& table) {
  std::vector<Object> listed;
  for (const Object& partition : table.children("partitions")) {
    if (is_cut(partition)) continue;
    const Object* twin = live.find("partitions", partition.name());
    const std::string* frozen = twin != nullptr ? twin->annotation(assl::kFrozen) : nullptr;
    if (frozen == nullptr || !assl::read_annotation_flag(assl::kFrozen, *frozen)) listed.push_back(partition);
  }
  if (listed.empty()) return true;
  const std::string* noted = table.annotation(assl::kRows);
  const Object* source = listed.front().child("source");
  if (listed.size() > 1 || source == nullptr || noted == nullptr || assl::SharedRows::read(*noted).partition.empty())
    return false;
  const auto text = [&](std::string_view name) { return std::string(source->text(name)); };
  if (text("expression").empty() && text("query").empty()) return false;
  const assl::SharedRows rows{std::string(listed.front().name()), text("expression"), text("dataSource"),
                              text("query")};
  table.edit("annotations", assl::kRows)->set("value", rows.write());
  return true;
}

class Retention {
 public:
  Retention(const Object& live, Object& database)
      : live_database_(live), live_(model_of(live)), database_(database), model_(database.edit("model").front()) {}

  std::vector<std::string> run() && {
    for (Object& table : edit("tables")) {
      const Object* old = twin_of(table, live_);
      if (old == nullptr) continue;
      keep_annotations(*old, table, describe(table));
      if (reads_source(*old) && reads_source(table)) keep_partitions(*old, table);
    }
    // The database and its model share their settings.
    for (const Object* old : {&live_, &live_database_}) keep_annotations(*old, model_, "the model", &database_);
    for (Object& source : edit("dataSources")) {
      if (const Object* old = live_.find("dataSources", source.name())) keep_connection(*old, source);
    }
    // A shared expression that is kept may use others.
    while (keep_missing("expressions", [&](const Object& shared) { return is_used(shared); })) {
    }
    keep_missing("dataSources", [&](const Object& source) { return is_used(source); });
    keep_missing("queryGroups", [&](const Object& group) { return is_used(group); });
    for (Object& role : edit("roles")) {
      if (const Object* old = live_.find("roles", role.name())) keep_members(*old, role);
    }
    keep_missing("roles", [](const Object& role) { return !role.children("members").empty(); });
    return std::move(retained_);
  }

 private:
  /// Without adding a collection that is missing.
  std::span<Object> edit(std::string_view collection) {
    return model_.has(collection) ? model_.edit(collection) : std::span<Object>();
  }

  /// Ours, unless the object or its `partner` has its own.
  void keep_annotations(const Object& live, Object& object, std::string_view words, const Object* partner = nullptr) {
    for (const Object& annotation : live.children("annotations")) {
      const auto is_in = [&](const Object* holder) {
        return holder != nullptr && holder->find("annotations", annotation.name()) != nullptr;
      };
      if (!assl::is_own_annotation(annotation.name()) || is_in(&object) || is_in(partner)) continue;
      if (annotation.name() == assl::kRange) continue;
      object.add("annotations", annotation);
      retained_.push_back(ck::format("annotation {} of {}", annotation.name(), words));
    }
  }

  void note_uses(const Object& object) {
    for (const Property& property : info(object.type()).properties) {
      const std::string* value = object.given(property);
      if (value != nullptr && property.kind == Property::Kind::Reference) used_.insert(fold_name(*value));
      if (value != nullptr && property.name == "expression") m_text_ += *value + '\n';
      for (const Object& child : object.children(property)) note_uses(child);
    }
  }

  bool is_used(const Object& object) const {
    return used_.contains(fold_name(object.name())) || mentions(m_text_, object.name());
  }

  /// Copies the wanted objects that only the server has, and says whether there were any.
  bool keep_missing(std::string_view collection, const auto& wanted) {
    const std::size_t before = retained_.size();
    for (const Object& object : live_.children(collection)) {
      if (model_.find(collection, object.name()) != nullptr || !wanted(object)) continue;
      retained_.push_back(describe(object));
      note_uses(model_.add(collection, object));
    }
    return retained_.size() > before;
  }

  /// The server's partitions stay in its order, which is that of the rows, and the new ones come after them.
  void keep_partitions(const Object& live, Object& table) {
    // A policy's partitions hold all rows between them, so either they stay or the model's do.
    const bool is_rolling = table.has("refreshPolicy");
    const auto stays = [&](const Object& partition) {
      return is_policy_range(partition) ? is_rolling
                                        : is_cut(partition) && (is_rolling || table.annotation(assl::kPolicy));
    };
    if (std::ranges::any_of(live.children("partitions"), stays)) {
      if (!is_rolling && !follow_model(live, table))
        retained_.push_back(std::string(assl::kPolicyPartitions) + describe(table));
      table.edit("partitions").assign_range(live.children("partitions"));
      for (const Object& partition : live.children("partitions")) note_uses(partition);
      return;
    }
    const std::span<const Object> listed = table.children("partitions");
    std::unordered_map<std::string, const Object*> unplaced;
    for (const Object& partition : listed) unplaced.emplace(fold_name(partition.name()), &partition);
    const std::size_t before = retained_.size();
    std::vector<Object> all;
    for (const Object& partition : live.children("partitions")) {
      if (const auto own = unplaced.extract(fold_name(partition.name()))) {
        keep_annotations(partition, all.emplace_back(*own.mapped()),
                         ck::format("{} of {}", describe(partition), describe(table)));
        continue;
      }
      if (!listed.empty() && (is_cut(partition) || is_policy_range(partition))) continue;
      retained_.push_back(ck::format("{} of {}", describe(partition), describe(table)));
      note_uses(all.emplace_back(partition));
    }
    if (retained_.size() == before) return;
    for (const Object& partition : listed) {
      if (unplaced.contains(fold_name(partition.name()))) all.push_back(partition);
    }
    table.edit("partitions") = std::move(all);
  }

  void keep_connection(const Object& live, Object& source) {
    if (live.text("type") != source.text("type") || (!live.has("connectionString") && !live.has("connectionDetails"))) {
      return;
    }
    const Object given = source;
    for (const char* property : {"connectionString", "provider", "impersonationMode", "account", "password",
                                 "connectionDetails", "credential"}) {
      source.erase(property);
      if (live.has(property)) source.set(property, std::string(live.text(property)));
    }
    const bool gives_password = !same_properties(given, without_passwords(given));
    if (!same_connection(given, source) || (gives_password && !same_properties(given, source))) {
      retained_.push_back("connection for " + describe(source));
    }
  }

  void keep_members(const Object& live, Object& role) {
    const auto who = [](const Object& member) {
      return fold_name(member.name().empty() ? member.text("memberId") : member.name());
    };
    std::unordered_set<std::string> listed;
    for (const Object& member : role.children("members")) listed.insert(who(member));
    const std::size_t before = listed.size();
    for (const Object& member : live.children("members")) {
      if (listed.insert(who(member)).second) role.add("members", member);
    }
    if (listed.size() > before) retained_.push_back("members of " + describe(role));
  }

  const Object& live_database_;
  const Object& live_;  ///< Its model.
  Object& database_;
  Object& model_;
  std::unordered_set<std::string> used_;  ///< The names that kept objects refer to.
  std::string m_text_;                    ///< Theirs.
  std::vector<std::string> retained_;
};

}  // namespace

std::vector<std::string> retain(const Object& live, Object& database) {
  if (database.child("model") == nullptr) database.add("model", Object(Type::Model));
  return Retention(live, database).run();
}

}  // namespace ck::tmsl
