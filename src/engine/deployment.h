#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/database_state.h"
#include "engine/impact.h"
#include "engine/request.h"
#include "model/cube/compare.h"
#include "model/cube/edit.h"
#include "model/cube/retain.h"

namespace ck::engine {

/// A model from a file, joined with what only the live database knows: the partitions that jobs have made, role members
/// and connections. Apply `edit()`, take the redirections and folders, lower, and then call `review`.
class Deployment {
 public:
  /// `live` is null if the database does not exist yet. It and the request must outlive this.
  Deployment(const Deploy& request, const Caller& caller, const Definition* live);

  /// An `Alter` of the whole database, which points into this.
  assl::Edit edit() const;
  const std::map<std::string, std::string>& redirections() const { return redirections_; }
  const std::vector<std::string>& allowed_folders() const { return allowed_folders_; }

  /// Warns of what was kept, and fails if data would be lost without leave. With `impacts` it never fails, and adds the
  /// plan to them. `before` is null without a live database.
  void review(const data::Snapshot* before, const data::Snapshot& after, const Job& job,
              std::vector<Impact>* impacts) const;

 private:
  void redirect(const Caller& caller);
  void warn_of_retained(const std::vector<assl::Difference>& differences, const Job& job) const;

  const Deploy& request_;
  const Definition* live_;
  xml::Element database_;
  std::vector<assl::Retained> retained_;
  std::map<std::string, std::string> redirections_;
  std::vector<std::string> allowed_folders_;
};

}  // namespace ck::engine
