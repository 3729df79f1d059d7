#include "source/changes/row_set.h"

#include <algorithm>
#include <mutex>
#include <numeric>

#include "source/changes/row_hashes.h"

namespace ck::source {
namespace {

using Hashes = std::vector<std::uint64_t>;

struct RowSet {
  std::size_t unfinished = 0;
  std::mutex mutex;
  Hashes rows;
};

class SetStream final : public Stream {
 public:
  SetStream(std::unique_ptr<Stream> stream, std::shared_ptr<RowSet> set)
      : stream_(std::move(stream)), set_(std::move(set)) {}

  bool next(Batch& batch) override { return stream_->next(batch); }

  bool next_into(Batch& batch, Fingerprint& fingerprint) override {
    const bool more = next(batch);
    const Hashes added = more ? row_hashes(batch) : Hashes();
    const std::scoped_lock lock(set_->mutex);
    set_->rows.append_range(added);
    if (more || --set_->unfinished > 0) return more;
    Hashes rows = std::move(set_->rows);
    std::ranges::sort(rows);
    rows.erase(std::ranges::unique(rows).begin(), rows.end());
    fingerprint += {rows.size(), std::reduce(rows.begin(), rows.end())};
    return false;
  }

 private:
  std::unique_ptr<Stream> stream_;
  std::shared_ptr<RowSet> set_;
};

}  // namespace

void fingerprint_as_set(std::span<std::unique_ptr<Stream>> streams) {
  if (streams.size() < 2) return;
  const auto set = std::make_shared<RowSet>(streams.size());
  for (auto& stream : streams) stream = std::make_unique<SetStream>(std::move(stream), set);
}

}  // namespace ck::source
