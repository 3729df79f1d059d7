#pragma once

// What the servers that tests start have in common.

#include <string>
#include <string_view>
#include <vector>

namespace ck::tools {

/// The path of a program of the build environment.
std::string environment_program(std::string_view name);

/// Waits for its end, and fails if it does. Its output is appended to the file `log`.
void run_program(const std::vector<std::string>& command, const std::string& log);

/// A port of loopback that is free now. Another program may take it before the caller does.
int free_port();

/// The command that writes a key and a self-signed certificate for the address 127.0.0.1.
std::vector<std::string> certificate_command(const std::string& key, const std::string& certificate);

/// A program that gets a signal when this object ends, or when the process is killed. In that case its folder goes too.
class KeptProgram {
 public:
  /// `signal` is a name such as `KILL`. The program's output is appended to the file `log`.
  KeptProgram(std::vector<std::string> command, std::string_view signal, const std::string& folder,
              const std::string& log);
  /// Waits for its end.
  ~KeptProgram();
  KeptProgram(const KeptProgram&) = delete;
  KeptProgram& operator=(const KeptProgram&) = delete;

 private:
  int keeper_ = 0;  ///< The process that ends the program when `lifeline_` closes.
  int lifeline_ = -1;
};

}  // namespace ck::tools
