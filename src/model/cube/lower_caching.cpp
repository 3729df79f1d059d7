#include "model/caching.h"
#include "model/cube/lowering.h"

namespace ck::assl {
namespace {

/// A negative duration means never.
std::optional<std::int64_t> interval(const Object& caching, std::string_view property) {
  if (!caching.has(property) || caching.text(property).starts_with('-')) return {};
  return caching.seconds(property);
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
    if (source->choice("NotificationTechnique", {"Client", "Server"}) == 1) {
      gaps.refuse_processing("Proactive caches that SQL Server notifies", object, unsupported);
    }
    for (const Object& one : source->items("TableNotifications"))
      caching.tables.push_back({std::string(one.text("DbSchemaName")), std::string(one.required("DbTableName"))});
    read_polls(*source, caching);
  }
  return std::make_shared<const star::Caching>(std::move(caching));
}

}  // namespace ck::assl
