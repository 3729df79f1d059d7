#include "engine/jobs/crew.h"

#include <chrono>
#include <condition_variable>
#include <list>
#include <mutex>
#include <thread>
#include <utility>

#include "engine/response.h"

namespace ck::engine::jobs {
namespace {

thread_local const Crew* employer = nullptr;

}  // namespace

struct Crew::State {
  /// The caller has the mutex.
  void announce() {
    ++wakes;
    idle = 0;
    changed.notify_all();
  }

  std::function<DateTime()> clock;
  std::function<void(const Error&)> on_failure;
  std::mutex mutex;
  std::condition_variable changed;
  std::uint64_t wakes = 0;
  std::size_t idle = 0;  ///< Threads that have asked since the last wake, and wait on.
  std::list<std::jthread> working;
  std::list<std::jthread> ended;
};

Crew::Crew(std::function<DateTime()> clock, std::function<void(const Error&)> on_failure)
    : state_(std::make_unique<State>(std::move(clock), std::move(on_failure))) {}

Crew::~Crew() {
  std::unique_lock lock(state_->mutex);
  state_->changed.wait(lock, [&] { return state_->working.empty(); });
}

DateTime Crew::now() const { return state_->clock(); }

void Crew::spawn(std::function<void()> work) {
  State& state = *state_;
  const std::lock_guard lock(state.mutex);
  state.ended.clear();
  std::list<std::jthread> fresh(1);
  fresh.front() = std::jthread([this, &state, self = fresh.begin(), work = std::move(work)] mutable {
    employer = this;
    try {
      std::exchange(work, nullptr)();
    } catch (const std::exception&) {
      state.on_failure(current_error());
    }
    const std::lock_guard ending(state.mutex);
    state.ended.splice(state.ended.end(), state.working, self);
    state.announce();
  });
  state.working.splice(state.working.end(), fresh);
}

bool Crew::is_own_thread() const { return employer == this; }

void Crew::wait(const std::function<bool()>& until) {
  State& state = *state_;
  const std::size_t weight = is_own_thread() ? 1 : 0;
  for (std::unique_lock lock(state.mutex);;) {
    const std::uint64_t seen = state.wakes;
    lock.unlock();
    if (until()) return;
    lock.lock();
    if (state.wakes != seen) continue;
    state.idle += weight;
    state.changed.notify_all();
    if (!state.changed.wait_for(lock, std::chrono::milliseconds(500), [&] { return state.wakes != seen; })) {
      state.idle -= weight;
    }
  }
}

bool Crew::sleep(std::int64_t seconds, const Cancellation& cancellation) {
  const DateTime end = seconds_after(now(), seconds);
  wait([&] { return cancellation.cancelled() || has_come(end); });
  return !cancellation.cancelled();
}

void Crew::wake() {
  const std::lock_guard lock(state_->mutex);
  state_->announce();
}

void Crew::settle() {
  std::unique_lock lock(state_->mutex);
  state_->announce();
  state_->changed.wait(lock, [&] { return state_->idle == state_->working.size(); });
}

}  // namespace ck::engine::jobs
