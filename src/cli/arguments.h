#pragma once

// Lets a command declare its arguments beside its code, without the cost of compiling CLI11 there.

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cli/client.h"

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace ck::cli {

class Argument {
 public:
  explicit Argument(CLI::Option* option) : option_(option) {}
  Argument required() const;
  /// What the help calls its value: `DATE`.
  Argument shown_as(const std::string& word) const;
  Argument one_of(const std::vector<std::string>& choices) const;
  Argument needs(Argument other) const;
  Argument excludes(Argument other) const;

 private:
  CLI::Option* option_;
};

/// The program, a group of commands, or one command.
class Command {
 public:
  using Action = std::function<void(Client&)>;
  using Adder = std::function<CLI::App*(const std::string&, const std::string&, const Action&, CLI::App*)>;
  Command(CLI::App* app, Adder adder) : app_(app), adder_(std::move(adder)) {}

  Command group(const std::string& name, const std::string& description) const;
  /// One that works on a data folder or a server, and takes `--format`.
  Command command(const std::string& name, const std::string& description, const Action& action) const;

  /// Likewise, with `DATABASE` as its first argument, which goes to the options' `database`.
  template <typename Options>
  Command database_command(const std::string& name, const std::string& description,
                           const std::shared_ptr<Options>& options, void (*action)(Client&, const Options&)) const {
    Command added = command(name, description, [options, action](Client& client) { action(client, *options); });
    added.add_database(options->database);
    return added;
  }

  // A name is `--option`, or `WORD` for a positional argument. Empty text is refused, and so is a negative number. The
  // target must last as long as the action.
  Argument add(const std::string& name, const std::string& description, std::string& target) const;
  Argument add(const std::string& name, const std::string& description, std::vector<std::string>& target) const;
  Argument add(const std::string& name, const std::string& description, std::optional<std::int64_t>& target) const;
  Argument add(const std::string& name, const std::string& description, bool& target) const;
  // The help shows the target's value as the default.
  Argument add(const std::string& name, const std::string& description, std::int64_t& target, std::int64_t least,
               std::int64_t most) const;
  Argument add(const std::string& name, const std::string& description, std::size_t& target, std::int64_t least,
               std::int64_t most) const;
  /// Bytes, which may have a unit: `500MB`.
  Argument add_size(const std::string& name, const std::string& description, std::size_t& target,
                    std::size_t least) const;
  /// The required `DATABASE`.
  void add_database(std::string& target) const;

 private:
  CLI::App* app_;
  Adder adder_;
};

/// For an action: ends the program with exit status 2.
[[noreturn]] void wrong_usage(const std::string& argument, const std::string& problem);

// Each of these is in the file of its command.
void add_backup_commands(const Command& program);
void add_history(const Command& program);
void add_rollback(const Command& program);
void add_refresh(const Command& program);
void add_verify(const Command& program);
void add_diff(const Command& program);
void add_user(const Command& program);
void add_policy(const Command& program);
/// Those that say what a refresh loads. The function gives them as `refreshChanges` takes them.
std::function<json::Value()> add_refresh_options(const Command& command);
void add_schedule(const Command& program);
void add_webhook(const Command& program);
void add_trace(const Command& program);
void add_check(const Command& program);

}  // namespace ck::cli
