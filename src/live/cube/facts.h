#pragma once

#include <set>

#include "base/memo.h"
#include "data/key_index.h"
#include "data/snapshot.h"
#include "live/cube/links.h"
#include "scan/remote.h"

namespace ck::live {

/// The ROLAP and HOLAP partitions of one snapshot.
class Facts final : public scan::Remote {
 public:
  Facts(std::shared_ptr<const data::Snapshot> snapshot, std::shared_ptr<Connections> connections,
        std::set<const star::Partition*> overdue = {}, std::set<star::DimensionId> unread = {});

  scan::Result scan(Partitions partitions, const scan::Request& request, bool with_codes,
                    const Job& job) const override;
  Cursor fetch(Partitions partitions, const scan::Request& request, const Job& job) const override;
  bool is_overdue(const star::Partition& partition) const override { return overdue_.contains(&partition); }
  bool is_unread(star::DimensionId dimension) const override { return unread_.contains(dimension); }

 private:
  void require_members(const scan::Request& request) const;
  /// With `shares_codes`, a distinct count's are those of the stored partitions.
  std::vector<Total> totals(const scan::Request& request, std::span<const std::size_t> places, bool shares_codes) const;
  /// `has_orphans` is set if an answer shows a key that would have stopped a load.
  std::vector<Question> questions(Partitions partitions, const scan::Request& request, bool shares_codes,
                                  const Conversation& conversation, bool* has_orphans) const;

  std::shared_ptr<const data::Snapshot> snapshot_;
  std::shared_ptr<Connections> connections_;
  std::set<const star::Partition*> overdue_;
  std::set<star::DimensionId> unread_;
  Memo<std::pair<star::FactId, std::size_t>, std::unique_ptr<Links>> links_;  ///< By key column, as is the next.
  Memo<std::pair<star::FactId, std::size_t>, data::KeyIndex> stored_codes_;
};

}  // namespace ck::live
