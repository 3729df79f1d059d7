#include "source/changes/deferred.h"

#include <mutex>
#include <optional>

namespace ck::source {
namespace {

using Streams = std::vector<std::unique_ptr<Stream>>;

class Opener {
 public:
  Opener(std::size_t shares, std::function<Streams()> open) : shares_(shares), open_(std::move(open)) {}

  std::span<std::unique_ptr<Stream>> share(std::size_t position) {
    const std::scoped_lock lock(mutex_);
    if (!streams_) streams_ = open_();
    const auto start = [&](std::size_t share) { return streams_->data() + share * streams_->size() / shares_; };
    return {start(position), start(position + 1)};
  }

 private:
  std::size_t shares_;
  std::function<Streams()> open_;
  std::mutex mutex_;
  std::optional<Streams> streams_;
};

class DeferredStream final : public Stream {
 public:
  DeferredStream(std::shared_ptr<Opener> opener, std::size_t position)
      : opener_(std::move(opener)), position_(position) {}

  bool next(Batch& batch) override { return advance(batch, nullptr); }
  bool next_into(Batch& batch, Fingerprint& fingerprint) override { return advance(batch, &fingerprint); }

 private:
  bool advance(Batch& batch, Fingerprint* fingerprint) {
    if (!rest_) rest_ = opener_->share(position_);
    for (; !rest_->empty(); rest_ = rest_->subspan(1)) {
      Stream& stream = *rest_->front();
      if (fingerprint != nullptr ? stream.next_into(batch, *fingerprint) : stream.next(batch)) return true;
      rest_->front().reset();
    }
    batch.rows = 0;
    return false;
  }

  std::shared_ptr<Opener> opener_;
  std::size_t position_;
  std::optional<std::span<std::unique_ptr<Stream>>> rest_;
};

}  // namespace

Streams defer(std::size_t count, std::function<Streams()> open) {
  const auto opener = std::make_shared<Opener>(count, std::move(open));
  Streams streams;
  while (streams.size() < count) streams.push_back(std::make_unique<DeferredStream>(opener, streams.size()));
  return streams;
}

}  // namespace ck::source
