#include "engine/session_work.h"

#include <chrono>
#include <utility>

#include "engine/transaction.h"

namespace ck::engine {

SessionWork::SessionWork(std::int64_t spid) : spid_(spid) {}
SessionWork::~SessionWork() = default;

std::shared_ptr<const Listing> SessionWork::listing(const Catalog& catalog) {
  std::unique_lock lock(mutex_);
  if (!shown_.empty() && !std::exchange(turn_is_taken_, true)) {
    lock.unlock();
    try {
      show(transaction_->own_databases());
    } catch (const std::exception&) {
      roll_back(current_error().what());
    }
    end_turn();
    lock.lock();
  }
  return shown_.empty() ? catalog.listing() : catalog.listing()->with(shown_);
}

Listing::ByFolder SessionWork::uncommitted() const {
  const std::lock_guard lock(mutex_);
  return shown_;
}

void SessionWork::abort(const std::string& reason) {
  {
    const std::lock_guard lock(mutex_);
    pending_abort_ = reason;
    if (std::exchange(turn_is_taken_, true)) return;
  }
  end_turn();
}

std::optional<design::Progress> SessionWork::design_progress() const {
  const std::lock_guard lock(mutex_);
  return design_progress_;
}

void SessionWork::set_design_progress(std::optional<design::Progress> progress) {
  const std::lock_guard lock(mutex_);
  design_progress_ = std::move(progress);
}

void SessionWork::show(Listing::ByFolder own) {
  // What was shown before goes with the argument, after the lock.
  const std::lock_guard lock(mutex_);
  shown_.swap(own);
}

void SessionWork::drop_transaction() {
  show({});
  transaction_.reset();
}

void SessionWork::roll_back(const std::string& reason) {
  drop_transaction();
  if (depth_ > 0 && !failure_) failure_ = reason;
}

void SessionWork::end_turn() {
  std::unique_lock lock(mutex_);
  while (const auto reason = std::exchange(pending_abort_, std::nullopt)) {
    lock.unlock();
    roll_back(*reason);
    lock.lock();
  }
  turn_is_taken_ = false;
  turn_ended_.notify_all();
}

SessionWork::Turn::Turn(SessionWork& work, Catalog& catalog, const Job& job)
    : work_(work), catalog_(catalog), job_(job) {
  std::unique_lock lock(work_.mutex_);
  while (std::exchange(work_.turn_is_taken_, true)) {
    job.cancellation.poll();
    work_.turn_ended_.wait_for(lock, std::chrono::milliseconds(50));
  }
}

Transaction& SessionWork::Turn::transaction() {
  if (work_.failure_) {
    fail(ErrorKind::Conflict,
         "The session's transaction was rolled back, and takes no more commands until "
         "RollbackTransaction ends it. The cause: {}",
         *work_.failure_);
  }
  if (!work_.transaction_) work_.transaction_ = std::make_unique<Transaction>(catalog_, work_.spid_);
  return work_.transaction_->delegate(work_.marks.delegated);
}

void SessionWork::Turn::require_open(std::string_view command) const {
  if (is_explicit()) return;
  fail(ErrorKind::Invalid, "{} has no transaction to end. Send BeginTransaction first, in the same session.", command);
}

void SessionWork::Turn::begin() {
  transaction();
  ++work_.depth_;
}

void SessionWork::Turn::commit() {
  require_open("CommitTransaction");
  const std::optional<std::string> failure = work_.failure_;
  if (--work_.depth_ == 0) work_.failure_.reset();
  if (failure)
    fail(ErrorKind::Conflict, "Nothing was committed: the transaction was rolled back. The cause: {}", *failure);
  conclude();
}

void SessionWork::Turn::rollback() {
  require_open("RollbackTransaction");
  work_.depth_ = 0;
  work_.failure_.reset();
  work_.drop_transaction();
}

void SessionWork::Turn::conclude() {
  if (!work_.transaction_) return;
  if (is_explicit()) {
    work_.transaction_->settle(job_);
    work_.show(work_.transaction_->own_databases());
  } else {
    work_.transaction_->commit(job_);
    work_.drop_transaction();
  }
}

}  // namespace ck::engine
