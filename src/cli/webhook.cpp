// `cubekiln webhook`

#include <memory>

#include "base/text.h"
#include "cli/arguments.h"
#include "cli/findings.h"
#include "cli/terminal.h"

namespace ck::cli {
namespace {

struct WebhookOptions {
  std::string database;
  std::string url;
  std::string stale_after;
};

engine::Rowset operate(Client& client, const char* name, const WebhookOptions& options) {
  return client.operate(
      name, texts({{"database", options.database}, {"url", options.url}, {"staleAfter", options.stale_after}}));
}

void print_webhook(const Client& client, const engine::Rowset& webhook) {
  print_findings(client, webhook,
                 {{"URL", "Webhook"},
                  {"STALE_AFTER", "Stale after"},
                  {"LAST_CALL_UTC", "Last call (UTC)"},
                  {"LAST_EVENT", "Event"},
                  {"LAST_FAILURE", "Failure"}});
}

void set(Client& client, const WebhookOptions& given) {
  WebhookOptions options = given;
  if (options.url == "-") options.url = trim(read_input());
  print_webhook(client, operate(client, "setWebhook", options));
}

void show(Client& client, const WebhookOptions& options) {
  const engine::Rowset webhook = operate(client, "showWebhook", options);
  print_webhook(client, webhook);
  if (webhook.rows.empty()) {
    client.report(ck::format("Database '{}' has no webhook. `cubekiln webhook set` gives it one.", options.database));
  } else if (const Value& obstacle = webhook.at(0, "OBSTACLE"); !obstacle.is_null()) {
    tell("Warning: The webhook cannot be called. " + to_text(obstacle));
  }
}

void test(Client& client, const WebhookOptions& options) {
  print_webhook(client, operate(client, "testWebhook", options));
  client.report("The webhook got the test.");
}

void remove(Client& client, const WebhookOptions& options) {
  print_webhook(client, operate(client, "removeWebhook", options));
  client.report(ck::format("Database '{}' has no webhook now.", options.database));
}

}  // namespace

void add_webhook(const Command& program) {
  const auto options = std::make_shared<WebhookOptions>();
  const Command group = program.group("webhook", "Have a URL told when a refresh fails or data grows stale");
  const Command setting = group.database_command("set", "Set the database's webhook", options, set);
  setting.add("URL", "Where to post. With -, it is read from the standard input", options->url).required();
  setting
      .add("--stale-after", "Also post when no refresh has succeeded for this long, such as 26h", options->stale_after)
      .shown_as("AGE");
  group.database_command("show", "Show it, and how its last call went", options, show);
  group.database_command("test", "Post a test event to it", options, test);
  group.database_command("remove", "Remove it", options, remove);
}

}  // namespace ck::cli
