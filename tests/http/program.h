#pragma once

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include <csignal>

#include "base/files.h"
#include "engine/shop.h"
#include "http/client.h"
#include "http/raw_client.h"

namespace ck::test {

/// `cubekiln serve` on a shop's data folder. Destroying this ends it with SIGKILL.
class ServerProgram {
 public:
  explicit ServerProgram(const Shop& shop) {
    const std::string log = shop.write("log", "");
    const std::string data = shop.path("data");
    const char* arguments[] = {CUBEKILN_PROGRAM, "serve", "--data", data.c_str(), "--listen", "127.0.0.1:0", nullptr};
    ::setenv("CUBEKILN_ADMIN_PASSWORD", kPassword, 1);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(), O_WRONLY | O_APPEND, 0);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    const int error =
        posix_spawn(&child_.pid, CUBEKILN_PROGRAM, &actions, nullptr, const_cast<char**>(arguments), environ);
    posix_spawn_file_actions_destroy(&actions);
    check(error == 0, "the program starts");
    std::string said;
    eventually([&] { return (said = read_file(log)).contains("/xmla"); });
    const std::size_t begin = said.find("http://");
    url_ = said.substr(begin, said.find("/xmla", begin) - begin) + "/xmla";
  }

  const std::string& url() const { return url_; }
  std::unique_ptr<engine::Connection> connect() const { return http::connect(url_, {"admin", kPassword}); }

 private:
  struct Child {
    ~Child() {
      if (pid <= 0) return;
      ::kill(pid, SIGKILL);
      ::waitpid(pid, nullptr, 0);
    }
    pid_t pid = 0;
  };

  Child child_;
  std::string url_;
};

}  // namespace ck::test
