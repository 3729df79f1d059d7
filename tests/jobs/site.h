#pragma once

// A server with a clock that the test moves, a small cube and tabular model, and a webhook's receiver on loopback.

#include <atomic>

#include "base/date.h"
#include "engine/jobs/jobs.h"
#include "engine/shop.h"
#include "http/raw_client.h"
#include "http/server.h"
#include "http/wire.h"
#include "support/tabular_sketch.h"
#include "support/unsynced_files.h"

namespace ck::test {

using testing::ElementsAre;
using testing::Not;

inline DateTime utc(std::string_view iso) { return parse_iso(iso).value(); }

/// The text of this member of each item, or "" where it has none.
inline std::vector<std::string> each(const json::Value& list, std::string_view member) {
  std::vector<std::string> texts;
  for (const json::Value& item : list.children) texts.push_back(item.find(member) ? item.find(member)->text : "");
  return texts;
}

class Receiver {
 public:
  static constexpr const char* kSecret = "s3cr3t";

  std::string host() const { return ck::format("127.0.0.1:{}", listener_.port()); }
  std::string url() const { return ck::format("http://{}/hooks/{}?sig={}", host(), kSecret, kSecret); }
  /// The bodies so far, as an array.
  json::Value calls() const {
    const std::lock_guard lock(mutex_);
    return calls_;
  }
  std::vector<std::string> events() const { return each(calls(), "event"); }

  std::atomic<int> status = 200;
  std::function<void()> before_answer = [] {};

 private:
  http::Reply answer(const http::Incoming& incoming) {
    EXPECT_EQ(ck::format("http://{}{}", host(), incoming.target), url());
    EXPECT_EQ(incoming.header("Content-Type"), "application/json");
    {
      const std::lock_guard lock(mutex_);
      calls_.children.push_back(json::parse(incoming.read_body()));
    }
    before_answer();
    return {.status = status, .headers = {{"Location", "/elsewhere"}}};
  }

  mutable std::mutex mutex_;
  json::Value calls_ = json::array();
  http::Listener listener_{{.address = {"127.0.0.1"}, .max_body_bytes = 1 << 20, .max_connections = 8},
                           [this](const http::Incoming& incoming) { return answer(incoming); }};
};

class Site : public testing::Test {
 protected:
  struct Answer {
    int status = 0;
    std::string headers;
    json::Value body;

    std::string operator[](std::string_view member) const { return body.find(member) ? body.find(member)->text : ""; }
    const json::Value& at(std::string_view member) const { return body.required(member); }
    std::string error() const { return at("error").required("message").text; }
  };

  /// Both databases have a partition for each of two years.
  Site() {
    set_sales(2023, 1, 10);
    set_sales(2024, 1, 20);
    set_products();
    start();
    tools::Sketch cube(R"(
database Shop
table y2023 product:int amount:int
table y2024 product:int amount:int
table product id:int name:text
dimension Product product
  attribute Product id name=name
cube Retail
  group Sales y2023
    measure Amount amount
    link Product product
    partition Y2023 y2023
    partition Y2024 y2024
)");
    execute({engine::Deploy{cube.assl(), {{"", files.path("source")}}}}).checked();
  }
  ~Site() override { stop(); }

  void deploy_tables(const std::string& name = "Tables") {
    tools::TabularSketch sketch;
    sketch.merge(ck::format(R"(
database "{}"
table Sales y2023
  column amount:int
  partition Y2023 as SELECT * FROM y2023
  partition Y2024 as SELECT * FROM y2024
table Sum as ROW("Total", SUM(Sales[amount]))
)",
                            name));
    execute({engine::Deploy{.sources = {{"", files.path("source")}}, .bim = sketch.json()}}).checked();
  }

  void set_sales(int year, int rows, int amount) const {
    std::string text = "product,amount\n";
    for (int row = 0; row < rows; ++row) text += ck::format("{},{}\n", 1 + row % 2, amount);
    files.write(ck::format("source/y{}.csv", year), text);
  }
  void set_products(std::string_view rows = "1,Bike\n2,Cap\n") const {
    files.write("source/product.csv", ck::format("id,name\n{}", rows));
  }
  void lose_sales(int year) const { std::filesystem::remove(files.path(ck::format("source/y{}.csv", year))); }

  void start() {
    engine.emplace(engine::Options{.folder = folder,
                                   .file_system = &disk,
                                   .clock = [this] { return DateTime{clock}; },
                                   .background_listener =
                                       [this](const Event& event) {
                                         const std::lock_guard lock(log_mutex_);
                                         log_ += event.text + '\n';
                                       },
                                   .allowed_hosts = allowed_hosts});
  }
  void serve() { server.emplace(*engine, http::ServerOptions{.listen = "127.0.0.1:0", .admin_password = kPassword}); }
  void stop() {
    server.reset();
    engine.reset();
  }
  void restart() {
    stop();
    start();
    serve();
    settle();
  }
  /// Goes on from a copy of the data folder as it is now, which is what a killed process leaves.
  void crash() {
    const std::string copy = folder + "+";
    std::filesystem::create_directory(copy);
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
      if (entry.path().filename() == "run") continue;
      std::filesystem::copy(entry, copy / entry.path().filename(), std::filesystem::copy_options::recursive);
    }
    stop();
    folder = copy;
  }

  void settle() { engine->jobs().crew.settle(); }
  void go_to(std::string_view time) {
    clock = utc(time).microseconds;
    if (engine) settle();
  }
  void pass(std::int64_t seconds) {
    clock += seconds * 1'000'000;
    settle();
  }

  engine::Response execute(const engine::Request& request) { return engine->execute(request, {"admin", true}, {}); }
  engine::Response operate(std::string_view name, std::string_view members = "", std::string_view database = "Shop") {
    return execute(statement(ck::format(R"({{"{}": {{"database": "{}", {}}}}})", name, database, members), database));
  }
  void load() { operate("refreshChanges").checked(); }
  void set_webhook(std::string_view more = "", std::string_view database = "Shop") {
    operate("setWebhook", ck::format(R"("url": "{}", {})", receiver.url(), more), database).checked();
  }
  std::string total() { return cell_text(execute(total_query())); }
  std::string tabular_total() {
    const engine::Response response = execute(statement("EVALUATE 'Sum'", "Tables"));
    return response.error() != nullptr ? error_text(response) : to_text(response.rowset().rows.at(0).at(0));
  }

  /// Keeps every other writer of the cube waiting until `release`.
  void hold() {
    session_ = execute(in_session(command("BeginTransaction", ""), "")).checked().session_id;
    execute(in_session(process(), session_)).checked();
  }
  void release() { execute(in_session(command("RollbackTransaction", ""), session_)).checked(); }

  Answer call(std::string_view method, std::string_view path, std::string_view body = "",
              const std::string& headers = login_header() + "Content-Type: application/json\r\n") const {
    RawClient client(server->url());
    client.write(ck::format("{} {} HTTP/1.1\r\nHost: bi.example:8080\r\n{}Content-Length: {}\r\n\r\n{}", method, path,
                            headers, body.size(), body));
    const RawClient::Reply reply = client.read();
    EXPECT_THAT(reply.headers, HasSubstr("Content-Type: application/json"));
    return {reply.status, reply.headers, json::parse(reply.body)};
  }
  /// Returns the path of the job.
  std::string post(std::string_view body, std::string_view path = kAzure) const {
    const Answer answer = call("POST", path, body);
    EXPECT_EQ(answer.status, 202) << json::write(answer.body);
    return ck::format("{}/{}", path, answer["refreshId"]);
  }
  /// The job, once it has ended or is waiting for the clock.
  Answer run(std::string_view body, std::string_view path = kAzure) {
    const std::string job = post(body, path);
    settle();
    return call("GET", job);
  }
  /// The newest first.
  std::vector<std::string> jobs(std::string_view member) const { return each(call("GET", kAzure).body, member); }

  std::string log() const {
    const std::lock_guard lock(log_mutex_);
    return log_;
  }

  static constexpr const char* kAzure = "/servers/any/models/Shop/refreshes";
  Scratch files;
  std::string folder = files.path("data");
  UnsyncedFiles disk;
  Receiver receiver;
  std::vector<std::string> allowed_hosts{receiver.host()};
  std::atomic<std::int64_t> clock = utc("2025-01-15 12:00").microseconds;

 private:
  mutable std::mutex log_mutex_;
  std::string log_;
  std::string session_;

 protected:
  std::optional<engine::Engine> engine;
  std::optional<http::Server> server;
};

}  // namespace ck::test
