#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "engine/request.h"
#include "engine/response.h"

namespace ck::bench {

/// `cubekiln serve` as a child process on loopback, and one kept-alive connection to it.
class Server {
 public:
  struct Answer {
    double milliseconds = 0;  ///< From sending the request to receiving the last byte.
    std::string bytes;

    /// Throws the server's error, if there is one.
    engine::Response response() const;
  };

  /// The `cubekiln` that lies beside this program.
  static std::string program();

  /// The arguments are further options of `serve`.
  Server(const std::string& data_folder, const std::vector<std::string>& arguments, const std::string& log_file);
  ~Server();

  Answer send(const engine::Request& request);
  /// On a connection of its own, so that another thread may `send` meanwhile.
  Answer send_aside(const engine::Request& request) const;
  /// Over this many new connections, each of which takes the next request when it has its answer.
  std::vector<Answer> send_together(const std::vector<engine::Request>& requests, int clients) const;
  /// Starts a REST job with this body, and polls until it has succeeded.
  void run_job(const std::string& database, const std::string& body);
  /// The most anonymous memory, in bytes, that the server was seen to hold during the action. Mapped files do not
  /// count.
  std::int64_t peak_memory_during(const std::function<void()>& action) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace ck::bench
