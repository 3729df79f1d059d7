#pragma once

// Which parts the options of a refresh are about. No source is asked.

#include <map>
#include <set>
#include <string>
#include <vector>

#include "refresh/options.h"
#include "refresh/subject.h"

namespace ck::refresh {

struct Choice {
  /// Each does more than the one before.
  enum class Extent : std::uint8_t {
    Leave,     ///< Nothing happens to it, and the plan says why.
    Complete,  ///< It is loaded if it has no data, and gets what it lacks of its indexes.
    Examine,   ///< It is loaded if its source has changed.
    Reload,
  };
  Extent extent = Extent::Leave;
  std::string reason;  ///< For `Leave` and `Reload`.
};

class Selection {
 public:
  /// The subject outlives this.
  Selection(const Subject& subject, const Options& options);

  /// Raises what is done with a part. The parts that its keys lead to are then examined, so that its new rows find
  /// them.
  void pick(const Part& part, Choice choice);
  /// Likewise for a part that was asked for by name. Fails if it is frozen.
  void name(const Part& part, Choice choice);

  /// Null if the refresh is not about the part.
  const Choice* find(const Part& part) const;
  /// Those in which any part is more than left alone.
  std::vector<std::size_t> cubes() const;

 private:
  void raise(const Part& part, Choice choice);
  void pick_by_period(const Part& part, const Options& options);
  void pick_by_age(const Part& part, const Options& options);
  void complete_dimensions_of(std::size_t cube);

  const Subject& subject_;
  std::map<const Part*, Choice> choices_;
  std::set<const Table*> followed_;  ///< Those whose targets are examined.
  std::vector<bool> cubes_;
};

/// Those whose policies a refresh with these options applies.
std::vector<const Table*> tables_to_lay_out(const Subject& subject, const Options& options);

}  // namespace ck::refresh
