#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/value.h"

namespace ck {

/// A time zone of the IANA database. Copies are cheap, and any thread may use one.
class Zone {
 public:
  /// The time between two changes of the clocks. Offsets are microseconds ahead of UTC.
  struct Span {
    DateTime from;
    DateTime to;
    std::int64_t offset = 0;
    std::int64_t offset_before = 0;
  };

  /// `Europe/Berlin`, `UTC`, or a name that Windows uses. Fails if there is no such zone.
  explicit Zone(std::string_view name);
  /// The one that `TZ` or the system sets.
  static Zone of_server();

  const std::string& name() const { return name_; }
  Span span_at(DateTime utc) const;
  DateTime to_local(DateTime utc) const { return {utc.microseconds + span_at(utc).offset}; }

 private:
  struct Rules;
  std::string name_;
  std::shared_ptr<const Rules> rules_;
};

}  // namespace ck
