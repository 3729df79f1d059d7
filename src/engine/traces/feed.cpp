#include "engine/traces/feed.h"

#include <chrono>
#include <utility>

#include "base/error.h"

namespace ck::engine::traces {
namespace {

/// Readers look this often, so that no thread that works has to wake one.
constexpr std::chrono::milliseconds kInterval(50);

std::size_t bytes_of(const Record& record) {
  std::size_t bytes = sizeof record;
  for (const Value& value : record.values) bytes += value.type() == DataType::Text ? value.text().size() : 0;
  return bytes;
}

Record notice_of_missed(std::int64_t count) {
  Record notice = new_record(EventClass::Notification);
  notice[Column::Severity] = 2;
  notice[Column::IntegerData] = count;
  notice[Column::TextData] =
      ck::format("{} events were missed here, because they came faster than they were read.", count);
  return notice;
}

}  // namespace

void Hub::publish(Record record) {
  const std::size_t bytes = bytes_of(record);
  const auto shared = std::make_shared<const Record>(std::move(record));
  const std::shared_lock lock(mutex_);
  for (Feed* feed : feeds_) {
    const Trace& trace = feed->trace();
    if (trace.events.contains(shared->event()) && !trace.has_stopped() && trace.filter.passes(*shared)) {
      feed->offer(shared, bytes);
    }
  }
}

void Hub::close(const std::function<bool(const Feed&)>& chosen) {
  const std::shared_lock lock(mutex_);
  for (Feed* feed : feeds_) {
    if (chosen(*feed)) feed->close();
  }
}

std::size_t Hub::feeds() const {
  const std::shared_lock lock(mutex_);
  return feeds_.size();
}

void Hub::set_attached(Feed& feed, bool attached) {
  const std::unique_lock lock(mutex_);
  std::erase(feeds_, &feed);
  if (attached) feeds_.push_back(&feed);
  Set wanted = 0;
  for (const Feed* each : feeds_) {
    for (const auto& [event, columns] : each->trace().events) wanted |= set_of(event);
  }
  wanted_ = wanted;
}

Feed::Feed(Hub& hub, std::shared_ptr<const Trace> trace, std::string subscription)
    : hub_(hub), trace_(std::move(trace)), subscription_(std::move(subscription)) {
  hub_.set_attached(*this, true);
}

void Feed::offer(const std::shared_ptr<const Record>& record, std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  if (closed_) return;
  // After one loss even a small event is dropped, so that the notice stands where the gap is.
  if (missed_ > 0 || bytes_ + bytes > kMaxBytes) {
    ++missed_;
    ++hub_.missed_;
    return;
  }
  records_.push_back(record);
  bytes_ += bytes;
}

std::optional<Feed::Records> Feed::take() {
  std::unique_lock lock(mutex_);
  closing_.wait_for(lock, kInterval, [&] { return closed_; });
  Records records = std::exchange(records_, {});
  const std::int64_t missed = std::exchange(missed_, 0);
  const bool has_ended = closed_ || trace_->has_stopped();
  bytes_ = 0;
  lock.unlock();
  if (missed > 0) records.push_back(std::make_shared<const Record>(notice_of_missed(missed)));
  if (records.empty() && has_ended) return std::nullopt;
  return records;
}

void Feed::close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  closing_.notify_all();
}

}  // namespace ck::engine::traces
