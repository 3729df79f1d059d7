#pragma once

#include <condition_variable>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "base/cancellation.h"
#include "engine/engine.h"
#include "engine/server_view.h"

namespace ck::engine {

struct Cancel;
class SessionWork;

/// Unpredictable, in upper case.
std::string random_guid();

/// The open sessions. Each belongs to the user who began it. One that ends or expires has its transaction rolled back.
/// Safe for any number of threads.
class Sessions {
  struct Session;

 public:
  explicit Sessions(SessionLimits limits = {});

  /// Returns the new session's ID.
  std::string begin(const std::string& user);
  std::vector<SessionInfo> list();
  /// Ends a user's sessions, and cancels its requests but for the one that `spared` belongs to.
  void end_all_of(const std::string& user, const std::string& reason, const Cancellation& spared);

  /// One request's stay in a session. Several may overlap, which is how `Cancel` gets in.
  class Visit {
   public:
    /// Fails if the user has no such session.
    Visit(Sessions& sessions, const std::string& id, const std::string& user, Cancellation& cancellation);
    /// In a session of its own, which others can see and cancel but not join.
    Visit(Sessions& sessions, const std::string& user, Cancellation& cancellation);
    ~Visit();
    Visit(const Visit&) = delete;
    Visit& operator=(const Visit&) = delete;

    SessionWork& work() const;
    /// The database that the session named last.
    std::string database() const;
    void use_database(std::string_view name);
    /// Fills in `Roles`, `EffectiveUserName` and `CustomData` where the request lacks them and the session's first one
    /// had them. So a client that sends them only once does not lose their restrictions.
    void recall_identity(Properties& properties);
    /// Notes where the request comes from. Returns the session's ID, SPID, database and application.
    SessionInfo introduce(std::string_view host, std::string_view application);
    /// Shows what the request is doing.
    void describe(std::string command);
    /// Fails, and cancels nothing, if it names a session that does not exist or that the caller may not stop.
    void cancel(const Cancel& cancel, const access::Rights& rights);
    /// Cancels the session's other requests and forgets it.
    void end();

   private:
    void enter();
    /// Cancels the requests of a session, but for this one.
    void interrupt(const Session& session) const;

    Sessions& sessions_;
    std::shared_ptr<Session> session_;
    Cancellation& cancellation_;
    std::int64_t command_number_ = 0;  ///< Which of the session's requests this is, once it is described.
  };

 private:
  using ById = std::map<std::string, std::shared_ptr<Session>>;

  // The caller of these has the mutex.
  std::shared_ptr<Session> make(const std::string& user);
  bool expired(const Session& session) const;
  std::shared_ptr<Session> find(std::string_view what, std::int64_t spid) const;

  void forget_expired();

  SessionLimits limits_;
  std::mutex mutex_;
  ById sessions_;
  ById passing_;  ///< Those of single requests.
  std::int64_t last_spid_ = 0;
  std::jthread sweeper_;  ///< Started with the first session, since an expired one may hold locks.
};

}  // namespace ck::engine
