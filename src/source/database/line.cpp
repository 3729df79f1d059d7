#include "source/database/line.h"

#include <condition_variable>
#include <future>
#include <mutex>
#include <thread>
#include <utility>

namespace ck::source {

using namespace std::chrono_literals;

/// The last thread to let go of it closes the session.
struct Line::State {
  void work() {
    std::unique_lock lock(mutex);
    while (changed.wait(lock, [&] { return call || closing; }), call) {
      std::exception_ptr thrown;
      lock.unlock();
      try {
        call();
      } catch (...) {
        thrown = std::current_exception();
      }
      lock.lock();
      failure = thrown;
      call = nullptr;
      changed.notify_all();
    }
  }

  /// A server forgets an interruption that comes before the query, so it is repeated.
  void stop() {
    for (bool idle = false; !idle;) {
      session->interrupt();
      std::unique_lock lock(mutex);
      idle = changed.wait_for(lock, 100ms, [&] { return !call; });
    }
  }

  std::promise<void> closed;  ///< Destroyed last, which wakes whoever waits for it.
  std::mutex mutex;
  std::condition_variable changed;
  std::function<void()> call;  ///< Set until it has returned.
  std::exception_ptr failure;
  bool closing = false;
  std::unique_ptr<Session> session;
};

Line::Line(std::function<std::unique_ptr<Session>()> open) : state_(std::make_shared<State>()) {
  state_->call = [state = state_.get(), open = std::move(open)] {
    std::unique_ptr<Session> session = open();
    const std::scoped_lock lock(state->mutex);
    state->session = std::move(session);
  };
  std::thread([state = state_] { state->work(); }).detach();
}

Line::~Line() {
  {
    const std::scoped_lock lock(state_->mutex);
    state_->closing = true;
    state_->changed.notify_all();
    if (!state_->session) return;
  }
  const std::future<void> closed = state_->closed.get_future();
  try {
    std::thread([state = std::move(state_)] { state->stop(); }).detach();
  } catch (const std::system_error&) {
    // With no thread to spare, the query ends only when the server finds the connection closed.
    return;
  }
  closed.wait_for(2s);
}

void Line::begin(std::function<void(Session&)> call) {
  const std::scoped_lock lock(state_->mutex);
  check(!state_->call && state_->session, "a line is free before it is used");
  state_->call = [session = state_->session.get(), call = std::move(call)] { call(*session); };
  state_->changed.notify_all();
}

bool Line::await(const Cancellation& cancellation, std::int64_t seconds) {
  const auto start = std::chrono::steady_clock::now();
  std::unique_lock lock(state_->mutex);
  while (!state_->changed.wait_for(lock, 20ms, [&] { return !state_->call; })) {
    cancellation.poll();
    if (seconds > 0 && std::chrono::steady_clock::now() - start > std::chrono::seconds(seconds)) return false;
  }
  if (state_->failure) std::rethrow_exception(state_->failure);
  return true;
}

}  // namespace ck::source
