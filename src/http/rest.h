#pragma once

// The asynchronous refresh interface of Azure Analysis Services and of Power BI.

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/engine.h"
#include "http/wire.h"

namespace ck::http {

/// Its jobs end with it.
class Rest {
 public:
  /// `POST` and `/servers/{server}/models/{model}/refreshes`. Each is also served under `/api`.
  struct Route {
    std::string method;
    std::string path;
  };
  static std::vector<Route> routes();
  static bool serves(std::string_view path);
  /// Another's refusal of a request for such a path, as JSON.
  static Reply as_error(Reply refusal);

  /// The engine outlives this. `is_secure` tells whether clients come by HTTPS.
  Rest(engine::Engine& engine, bool is_secure);
  ~Rest();

  /// Nothing runs by the clock until the server is sure to be up.
  void start_schedules();
  Reply answer(const Incoming& incoming, const engine::Caller& caller);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace ck::http
