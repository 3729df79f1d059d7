#pragma once

// Compares what is stored with what the source has now, by fingerprint.

#include <map>
#include <optional>
#include <span>
#include <string>

#include "refresh/survey.h"
#include "refresh/verdict.h"
#include "store/version.h"

namespace ck::refresh {

/// The last sighting of each part whose source was touched but not changed, so that it is read for that only once.
class Sightings {
 public:
  static constexpr std::string_view kEntry = "refresh/sightings";

  /// Those that the subject's version holds.
  explicit Sightings(const Subject& subject);

  /// With that of its load.
  Question question_for(const Part& part) const;
  void note(const Part& part, const Sighting& sighting);
  /// Nothing unless one was noted.
  std::optional<store::Entry> changed_entry() const;

 private:
  std::map<std::string, Sighting> by_entry_;
  bool has_changed_ = false;
};

/// Decides each of the verdicts that has no reason yet. With `estimates`, it also finds the rows that the other loads
/// would read.
void compare_with_source(std::span<Verdict> verdicts, const Sources& sources, Sightings& sightings, bool estimates);

}  // namespace ck::refresh
