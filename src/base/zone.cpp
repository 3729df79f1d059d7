#include "base/zone.h"

#include <unicode/basictz.h>
#include <unicode/tzrule.h>
#include <unicode/tztrans.h>

#include <limits>

#include "base/error.h"

namespace ck {
namespace {

std::int64_t microseconds(double milliseconds) { return static_cast<std::int64_t>(milliseconds) * 1000; }

std::int64_t offset_of(const icu::TimeZoneRule& rule) {
  return microseconds(rule.getRawOffset() + rule.getDSTSavings());
}

}  // namespace

struct Zone::Rules {
  std::unique_ptr<const icu::BasicTimeZone> zone;
};

Zone::Zone(std::string_view name) : name_(name) {
  icu::UnicodeString id = icu::UnicodeString::fromUTF8(name);
  UErrorCode status = U_ZERO_ERROR;
  if (icu::UnicodeString known; !icu::TimeZone::getIDForWindowsID(id, nullptr, known, status).isEmpty()) id = known;
  std::unique_ptr<icu::TimeZone> zone(icu::TimeZone::createTimeZone(id));
  if (*zone == icu::TimeZone::getUnknown()) {
    fail(ErrorKind::Invalid, "'{:.100}' is no time zone. Write one as in Europe/Berlin, America/New_York or UTC.",
         name);
  }
  rules_ = std::make_shared<Rules>(std::unique_ptr<const icu::BasicTimeZone>(
      static_cast<icu::BasicTimeZone*>(zone.release())));  // All of ICU's own zones are of that kind.
}

Zone Zone::of_server() {
  const std::unique_ptr<icu::TimeZone> zone(icu::TimeZone::createDefault());
  icu::UnicodeString id;
  std::string name;
  return Zone(zone->getID(id).toUTF8String(name));
}

Zone::Span Zone::span_at(DateTime utc) const {
  const icu::BasicTimeZone& zone = *rules_->zone;
  const std::int64_t milliseconds = utc.microseconds / 1000;
  const auto moment = static_cast<UDate>(milliseconds);
  std::int32_t standard = 0;
  std::int32_t saving = 0;
  UErrorCode status = U_ZERO_ERROR;
  zone.getOffset(moment, false, standard, saving, status);
  // The ends of time leave room to add an offset.
  constexpr std::int64_t kFar = std::numeric_limits<std::int64_t>::max() / 2;
  Span span{{-kFar}, {kFar}, microseconds(standard + saving), microseconds(standard + saving)};
  icu::TimeZoneTransition change;
  if (zone.getPreviousTransition(moment, true, change)) {
    span.from = {microseconds(change.getTime())};
    span.offset_before = offset_of(*change.getFrom());
  }
  if (zone.getNextTransition(moment, false, change)) span.to = {microseconds(change.getTime())};
  return span;
}

}  // namespace ck
