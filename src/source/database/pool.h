#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "source/database/line.h"

namespace ck::source {

/// The connections of one data source. They are opened as they are needed, up to its limit, and used again.
class Pool {
 public:
  /// `subject` is what errors call the data source.
  Pool(Address address, const Properties& properties, std::string subject);

  std::size_t limit() const { return limit_; }

  /// One connection, for one thread at a time. Unless it is released, it is closed at the end, which stops its query.
  class Lease {
   public:
    /// Waits for a free connection.
    Lease(Pool& pool, const Job& job);
    ~Lease();
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;

    /// As `Line::begin`.
    void begin(std::function<void(Session&)> call) { line_->begin(std::move(call)); }
    /// Fails on cancellation, and after the data source's time-out.
    void await();
    /// Says that the session is free and sound.
    void release() { sound_ = true; }

   private:
    Pool& pool_;
    const Job& job_;
    std::unique_ptr<Line> line_;
    bool sound_ = false;
  };

 private:
  struct Idle {
    std::unique_ptr<Line> line;
    std::chrono::steady_clock::time_point since;
  };

  std::unique_ptr<Line> take(const Job& job);
  std::unique_ptr<Line> open(const Job& job) const;
  /// Null frees the place of a connection that was closed.
  void give_back(std::unique_ptr<Line> line);

  Address address_;
  bool snapshot_;
  std::size_t limit_;
  int query_seconds_;
  std::string subject_;
  std::mutex mutex_;
  std::condition_variable freed_;
  std::size_t leased_ = 0;
  std::vector<Idle> idle_;
};

}  // namespace ck::source
