#include "refresh/doubts.h"

#include "process/orphans.h"

namespace ck::refresh {

std::string doubt_about(const data::Partition& partition, const star::ErrorPolicy& errors) {
  using Doubt = data::Load::Doubt;
  const bool takes_orphans = process::takes_orphans(errors);
  for (const data::Load& load : partition.loads) {
    if (load.doubt == Doubt::RowsDiscarded) return "rows that it discarded may now have a member";
    if (load.report.discarded_rows > 0 && takes_orphans) return "it discarded rows that its error configuration keeps";
    if (load.doubt == Doubt::MemberDeleted && !takes_orphans) return "it has rows whose member is missing";
  }
  return "";
}

}  // namespace ck::refresh
