#include "source/database/pool.h"

#include <algorithm>

namespace ck::source {
namespace {

using namespace std::chrono_literals;

constexpr int kDefaultQuerySeconds = 3600;
/// Servers and firewalls drop connections that are idle for long, without a word.
constexpr auto kMaxIdleTime = 30s;
/// The driver's own time-out is for each of a server's addresses. It comes first, because it has the better words.
constexpr std::int64_t kConnectAttempts = 3;

std::string without(std::string text, std::string_view password) {
  constexpr std::string_view kMask = "********";
  for (std::size_t at = 0; !password.empty() && (at = text.find(password, at)) != std::string::npos;
       at += kMask.size()) {
    text.replace(at, password.size(), kMask);
  }
  return text;
}

}  // namespace

// As in Analysis Services, one snapshot means one transaction on one connection.
Pool::Pool(Address address, const Properties& properties, std::string subject)
    : address_(std::move(address)),
      snapshot_(properties.snapshot_isolation),
      limit_(snapshot_ ? 1 : std::max(properties.max_connections, 1)),
      query_seconds_(properties.query_seconds > 0 ? properties.query_seconds : kDefaultQuerySeconds),
      subject_(std::move(subject)) {}

std::unique_ptr<Line> Pool::open(const Job& job) const {
  auto line = std::make_unique<Line>([address = address_, snapshot = snapshot_] {
    if (address.driver == Address::Driver::Trino) return open_trino(address, snapshot);
    return address.driver == Address::Driver::Libpq ? open_postgres(address, snapshot) : open_odbc(address, snapshot);
  });
  const std::int64_t seconds = address_.connect_seconds * kConnectAttempts;
  std::string cause = ck::format("It did not answer in {} seconds.", seconds);
  try {
    if (line->await(job.cancellation, seconds)) return line;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Source) throw;
    cause = without(error.what(), address_.password);
  }
  fail(ErrorKind::Connection, "Cannot connect to {}: {}{}{}", subject_, cause, address_.advice.empty() ? "" : " ",
       address_.advice);
}

std::unique_ptr<Line> Pool::take(const Job& job) {
  Idle idle;
  {
    std::unique_lock lock(mutex_);
    do {
      job.cancellation.poll();
    } while (!freed_.wait_for(lock, 20ms, [&] { return leased_ < limit_; }));
    ++leased_;
    if (!idle_.empty()) {
      idle = std::move(idle_.back());
      idle_.pop_back();
    }
  }
  if (idle.line && (snapshot_ || std::chrono::steady_clock::now() - idle.since < kMaxIdleTime))
    return std::move(idle.line);
  idle.line.reset();
  try {
    return open(job);
  } catch (...) {
    give_back(nullptr);
    throw;
  }
}

void Pool::give_back(std::unique_ptr<Line> line) {
  const std::scoped_lock lock(mutex_);
  if (line) idle_.push_back({std::move(line), std::chrono::steady_clock::now()});
  --leased_;
  freed_.notify_one();
}

Pool::Lease::Lease(Pool& pool, const Job& job) : pool_(pool), job_(job), line_(pool.take(job)) {}

Pool::Lease::~Lease() {
  if (!sound_) line_.reset();
  pool_.give_back(std::move(line_));
}

void Pool::Lease::await() {
  if (line_->await(job_.cancellation, pool_.query_seconds_)) return;
  fail(ErrorKind::Source, "Query timeout expired: waited {} s for rows from {}. Its Timeout property sets that limit.",
       pool_.query_seconds_, pool_.subject_);
}

}  // namespace ck::source
