#include "model/caching.h"
#include "model/cube/lowering.h"
#include "sql/embedding.h"

namespace ck::assl {
namespace {

/// A negative duration means never.
std::optional<std::int64_t> interval(const Object& caching, std::string_view property) {
  if (!caching.has(property)) return {};
  const std::int64_t seconds = caching.seconds(property);
  return caching.text(property).starts_with('-') ? std::nullopt : std::optional(seconds);
}

/// The dialect is not known yet, so either may say what is quoted.
bool has_two_parameters(std::string_view query) {
  for (const sql::Lexis lexis : {sql::Lexis::TransactSql, sql::Lexis::PostgreSql}) {
    int count = 0;
    try {
      sql::with_parameters(query, lexis, [&](std::string_view name) {
        count += name.empty() ? 1 : 0;
        return std::string();
      });
    } catch (const Error&) {
      continue;
    }
    if (count == 2) return true;
  }
  return false;
}

void read_polls(const Object& source, star::Caching& caching) {
  for (const Object& one : source.items("QueryNotifications"))
    caching.polls.push_back({std::string(one.required("Query"))});
  for (const Object& one : source.items("IncrementalProcessingNotifications"))
    caching.polls.push_back({std::string(one.required("Query")), std::string(one.required("ProcessingQuery"))});
  if (caching.polls.empty()) return;
  caching.poll_every = source.seconds("RefreshInterval");
  if (caching.poll_every == 0) source.reject("its proactive caching polls, so it needs a RefreshInterval above zero.");
}

}  // namespace

std::shared_ptr<const star::Caching> lower_caching(const Object& object, Gaps& gaps, std::string& unsupported) {
  const std::optional<Object> settings = object.part("ProactiveCaching");
  if (!settings) return nullptr;
  star::Caching caching{.latency = interval(*settings, "Latency")};
  if (settings->flag("Enabled", false)) {
    caching.silence = interval(*settings, "SilenceInterval");
    caching.silence_override = interval(*settings, "SilenceOverrideInterval");
    caching.rebuild_every = interval(*settings, "ForceRebuildInterval");
    if (caching.rebuild_every == 0) caching.rebuild_every.reset();
  } else if (!caching.latency) {
    return nullptr;
  }
  if (const std::optional<Object> source = settings->part("Source")) {
    // The designer writes `Server` also for an object that is only rebuilt by the clock.
    const bool heeds_notices = caching.silence || caching.silence_override || caching.latency;
    if (source->choice("NotificationTechnique", {"Client", "Server"}) == 1 && heeds_notices) {
      gaps.refuse_processing("Proactive caches that SQL Server notifies", object, unsupported);
    }
    for (const Object& one : source->items("TableNotifications"))
      caching.tables.push_back({std::string(one.text("DbSchemaName")), std::string(one.required("DbTableName"))});
    read_polls(*source, caching);
    const bool appends = object.element().name == "Partition" && caching.is_incremental() && caching.polls.size() == 1;
    if (appends && !has_two_parameters(caching.polls.front().new_rows))
      source->reject("its ProcessingQuery must have two ?, for the earlier polled value and the present one.");
  }
  return std::make_shared<const star::Caching>(std::move(caching));
}

}  // namespace ck::assl
