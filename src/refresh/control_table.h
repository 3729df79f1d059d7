#pragma once

#include <string>
#include <vector>

#include "refresh/selection.h"
#include "refresh/sources.h"

namespace ck::refresh {

/// A table in the source in which the load job flags the partitions that it has changed.
class ControlTable {
 public:
  /// Reads the flagged rows that are for the subject, and picks their partitions. Unless it is only for a plan, it
  /// fails now if the flags could not be reset later.
  ControlTable(const Subject& subject, const Options& options, const Sources& sources, bool is_plan,
               Selection& selection);

  /// After the commit, which gave `committed`. A partition whose source has changed again meanwhile keeps its flag.
  void reset(const Subject& committed, const Sources& sources) const;

 private:
  struct Flagged {
    std::vector<Value> key;
    std::string entry;  ///< Of its partition, if that is reloaded.
  };
  void set_flags(source::Flagging flagging, const Sources& sources) const;

  star::SourceId source_;
  source::Flagging flagging_;  ///< With no keys.
  std::vector<Flagged> flagged_;
};

}  // namespace ck::refresh
