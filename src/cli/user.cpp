// `cubekiln user`

#include <unistd.h>

#include <memory>

#include "cli/arguments.h"
#include "cli/terminal.h"

namespace ck::cli {
namespace {

struct UserOptions {
  std::string user;
  bool administrator = false;
  bool no_administrator = false;
  std::vector<std::string> groups;
  bool no_groups = false;
  bool no_password = false;
  std::string token;
  std::optional<std::int64_t> days;
  std::string expires;
};

std::string ask_unseen(const char* prompt) {
  const char* answer = ::getpass(prompt);
  if (answer == nullptr) fail(ErrorKind::Invalid, "The password could not be read from the terminal.");
  return answer;
}

/// Never an argument, which other users of the machine could see.
json::Value read_password() {
  if (::isatty(STDIN_FILENO) == 0) {
    std::string line = read_input();
    line.erase(line.find_last_not_of("\r\n") + 1);
    if (line.empty() || line.contains('\n')) {
      fail(ErrorKind::Invalid, "The standard input must hold the password, on one line.");
    }
    return json::string(line);
  }
  const std::string password = ask_unseen("New password: ");
  if (ask_unseen("Again: ") != password) fail(ErrorKind::Invalid, "The two passwords differ. Nothing was changed.");
  return json::string(password);
}

/// Those that were given, of the arguments that several operations share.
json::Value arguments_of(const UserOptions& options) {
  json::Value arguments = json::object();
  if (!options.user.empty()) arguments.add("user", json::string(options.user));
  if (options.administrator || options.no_administrator) {
    arguments.add("administrator", json::boolean(options.administrator));
  }
  if (!options.groups.empty() || options.no_groups) {
    json::Value& groups = arguments.add("groups", json::array());
    for (const std::string& group : options.groups) groups.children.push_back(json::string(group));
  }
  if (!options.token.empty()) arguments.add("name", json::string(options.token));
  if (options.days) arguments.add("days", json::number(*options.days));
  if (!options.expires.empty()) arguments.add("expires", json::string(options.expires));
  return arguments;
}

/// `done` is a sentence with a place for the user's name.
void report(const Client& client, const engine::Rowset& answer, fmt::format_string<const std::string&> done) {
  if (client.format() != Format::Table) return print(table_of(answer), client.format());
  say(ck::format(done, answer.at(0, "USER_NAME").text()));
}

void list(const Client& client, const engine::Rowset& answer, const std::vector<std::string>& titles,
          std::string_view if_empty) {
  Table table = table_of(answer);
  if (client.format() == Format::Table) {
    if (table.rows.empty()) return say(if_empty);
    for (std::size_t i = 0; i < titles.size(); ++i) table.columns[i].title = {titles[i]};
  }
  print(table, client.format());
}

void add_token_commands(const Command& user, const std::shared_ptr<UserOptions>& options) {
  const Command tokens = user.group("token", "Manage API tokens");
  const auto add_owner = [&](const Command& command) {
    command.add("--user", "Whose token; by default one's own", options->user).shown_as("USER");
  };

  const Command add = tokens.command("add", "Make a token, and print it this once", [options](Client& client) {
    const engine::Rowset answer = client.operate("addToken", arguments_of(*options));
    if (client.format() != Format::Table) return print(table_of(answer), client.format());
    say(answer.at(0, "TOKEN").text());
    tell("Keep it now: the server stores only its hash.");
  });
  add.add("NAME", "What the token is for", options->token).required();
  add_owner(add);
  const Argument days = add.add("--days", "Let it expire after so many days", options->days);
  add.add("--expires", "Let it expire at this time, in UTC", options->expires).shown_as("DATE").excludes(days);

  const Command remove = tokens.command("remove", "Revoke a token", [options](Client& client) {
    report(client, client.operate("removeToken", arguments_of(*options)), "Removed the token of {}.");
  });
  remove.add("NAME", "The token's name", options->token).required();
  add_owner(remove);

  tokens
      .command("list", "List tokens",
               [options](Client& client) {
                 list(client, client.operate("listTokens", arguments_of(*options)),
                      {"User", "Token", "Created", "Expires"}, "There are no tokens.");
               })
      .add("--user", "Only this user's", options->user)
      .shown_as("USER");
}

}  // namespace

void add_user(const Command& program) {
  const auto options = std::make_shared<UserOptions>();
  const Command user = program.group("user", "Manage who may log in");
  const auto add_name = [&](const Command& command) { return command.add("USER", "The user's name", options->user); };
  const auto add_groups = [&](const Command& command) {
    return command.add("--group", "Another name by which roles know the user, such as 'CORP\\Sales'", options->groups)
        .shown_as("NAME");
  };
  const auto add_administrator = [&](const Command& command) {
    return command.add("--administrator", "Make the user a server administrator", options->administrator);
  };

  const Command add =
      user.command("add", "Add a user; the password is asked for, or piped in", [options](Client& client) {
        json::Value arguments = arguments_of(*options);
        if (!options->no_password) arguments.add("password", read_password());
        client.allow_new_folder();
        report(client, client.operate("addUser", std::move(arguments)), "Added the user {}.");
      });
  add_name(add).required();
  add_administrator(add);
  add_groups(add);
  add.add("--no-password", "Let the user log in with tokens alone", options->no_password);

  const Command alter =
      user.command("alter", "Change a user's standing, or replace its groups", [options](Client& client) {
        json::Value arguments = arguments_of(*options);
        if (arguments.children.size() == 1) wrong_usage("alter", "say what to change");
        report(client, client.operate("alterUser", std::move(arguments)), "Changed the user {}.");
      });
  add_name(alter).required();
  const Argument promotes = add_administrator(alter);
  alter.add("--no-administrator", "Make the user an ordinary one", options->no_administrator).excludes(promotes);
  const Argument groups = add_groups(alter);
  alter.add("--no-groups", "Take the user out of all groups", options->no_groups).excludes(groups);

  add_name(user.command("remove", "Remove a user, with its tokens and sessions", [options](Client& client) {
    report(client, client.operate("removeUser", arguments_of(*options)), "Removed the user {}.");
  })).required();

  user.command("list", "List the users", [](Client& client) {
    list(client, client.operate("listUsers", json::object()), {"User", "Administrator", "Groups", "Password", "Tokens"},
         "There are no users yet. The first `cubekiln serve` creates admin.");
  });

  add_name(user.command("password", "Set a user's password; by default one's own", [options](Client& client) {
    json::Value arguments = arguments_of(*options);
    arguments.add("password", read_password());
    report(client, client.operate("setPassword", std::move(arguments)), "Changed the password of {}.");
  }));

  add_token_commands(user, options);
}

}  // namespace ck::cli
