#include "http/rest.h"

#include "base/files.h"
#include "base/text.h"
#include "http/console_api.h"
#include "jobs/site.h"

namespace ck::test {
namespace {

constexpr const char* kPowerBi = "/v1.0/myorg/groups/any/datasets/Tables/refreshes";

class RestTest : public Site {
 protected:
  RestTest() { serve(); }

  void await(const std::string& job, std::string_view status) const {
    eventually([&] { return call("GET", job)["status"] == status; });
  }
};

TEST_F(RestTest, StartsPollsAndCancels) {
  load();
  set_sales(2024, 2, 100);
  hold();
  const Answer started = call("POST", kAzure, R"({"Type": "Full", "MaxParallelism": 2, "RetryCount": 2})");
  const std::string job = ck::format("{}/{}", kAzure, started["refreshId"]);
  EXPECT_EQ(started.status, 202);
  EXPECT_THAT(started.headers, HasSubstr(ck::format("Location: http://bi.example:8080{}\r\n", job)));
  await(job, "inProgress");
  const Answer second = call("POST", ck::format("/api{}", kAzure), "{}");
  EXPECT_EQ(second.status, 409);
  EXPECT_THAT(second.error(), HasSubstr(started["refreshId"]));
  const Answer elsewhere = call("GET", "/v1.0/myorg/datasets/shop/refreshes/" + started["refreshId"]);
  EXPECT_EQ(elsewhere.status, 202);
  EXPECT_EQ(elsewhere["status"] + elsewhere["extendedStatus"], "UnknownInProgress");

  EXPECT_EQ(call("DELETE", job).status, 200);
  await(job, "cancelled");
  EXPECT_EQ(call("GET", job)["numberOfAttempts"], "1");
  EXPECT_EQ(call("DELETE", job).status, 409);
  EXPECT_EQ(total(), "30");

  const std::string next = post(R"({"Type": "Full"})");
  release();
  await(next, "succeeded");
  EXPECT_EQ(total(), "210");
  const Answer done = call("GET", next);
  EXPECT_EQ(done["endTime"], "2025-01-15T12:00:00Z");
  EXPECT_THAT(each(done.at("objects"), "partition"), ElementsAre("Product", "Y2023", "Y2024"));
  EXPECT_THAT(each(done.at("objects"), "status"), testing::Each("succeeded"));
  EXPECT_THAT(jobs("status"), ElementsAre("succeeded", "cancelled"));
  EXPECT_THAT(each(call("GET", ck::format("{}?%24top=1", kAzure)).body, "status"), ElementsAre("succeeded"));
}

TEST_F(RestTest, RetriesWithBackOffAndTellsOnlyOfTheLastFailure) {
  set_webhook();
  lose_sales(2024);
  std::string job = post(R"({"type": "full", "retryCount": 2})");
  settle();
  for (const auto& [seconds, attempts] : {std::pair(9, "1"), {1, "2"}, {19, "2"}}) {
    pass(seconds);
    EXPECT_EQ(call("GET", job)["numberOfAttempts"], attempts);
    EXPECT_EQ(call("GET", job)["status"], "inProgress");
  }
  EXPECT_THAT(receiver.events(), IsEmpty());
  pass(1);
  const Answer failed = call("GET", job);
  EXPECT_EQ(failed["status"] + failed["numberOfAttempts"], "failed3");
  EXPECT_THAT(each(failed.at("messages"), "message"), ElementsAre(HasSubstr("y2024")));
  EXPECT_THAT(each(receiver.calls(), "refreshId"), ElementsAre(failed["refreshId"]));

  job = post(R"({"type": "full", "retryCount": 2})");
  settle();
  set_sales(2024, 1, 5);
  pass(10);
  const Answer mended = call("GET", job);
  EXPECT_EQ(mended["status"], "succeeded");
  EXPECT_THAT(each(mended.at("refreshAttempts"), "serviceExceptionJson"), ElementsAre(HasSubstr("y2024"), ""));
  EXPECT_EQ(total(), "15");

  // A pause between attempts can be cancelled too, and that is no failure.
  lose_sales(2024);
  job = post(R"({"type": "full", "retryCount": 2})");
  settle();
  call("DELETE", job);
  settle();
  EXPECT_EQ(call("GET", job)["status"], "cancelled");
  EXPECT_THAT(receiver.events(), ElementsAre("refreshFailed"));
}

TEST_F(RestTest, StopsAnAttemptAtItsTimeout) {
  set_webhook();
  hold();
  const std::string job = post(R"({"type": "full", "timeout": "00:30:00"})");
  await(job, "inProgress");
  pass(30 * 60);
  EXPECT_EQ(call("GET", job)["status"], "timedOut");
  EXPECT_THAT(each(receiver.calls(), "text"), ElementsAre(HasSubstr("timeout of 30m")));
}

TEST_F(RestTest, SpeaksPowerBi) {
  deploy_tables();
  EXPECT_EQ(run(R"({"type": "automatic"})", kPowerBi)["status"], "Completed");
  set_sales(2023, 1, 1);
  set_sales(2024, 1, 2);
  const Answer one = run(R"({"type": "Full", "commitMode": "transactional", "applyRefreshPolicy": false,
      "objects": [{"table": "sales", "partition": "y2024"}]})",
                         kPowerBi);
  EXPECT_EQ(one.status, 200);
  EXPECT_EQ(one["type"] + one["commitMode"] + one["extendedStatus"], "FullTransactionalCompleted");
  EXPECT_THAT(each(one.at("objects"), "partition"), ElementsAre("Y2024"));
  EXPECT_EQ(tabular_total(), "12");

  // With no parameters, Power BI reloads everything, and Azure only what has no data.
  EXPECT_EQ(run("", "/servers/s/models/Tables/refreshes")["status"], "succeeded");
  EXPECT_EQ(tabular_total(), "12");
  const Answer standard = run(R"({"notifyOption": "MailOnFailure"})", kPowerBi);
  EXPECT_THAT(each(standard.at("messages"), "message"), ElementsAre(HasSubstr("No mail is sent")));
  EXPECT_EQ(tabular_total(), "3");

  lose_sales(2023);
  run("", kPowerBi);
  const json::Value list = call("GET", ck::format("/api{}?$top=2", kPowerBi)).at("value");
  EXPECT_THAT(each(list, "status"), ElementsAre("Failed", "Completed"));
  EXPECT_THAT(each(list, "requestId"), ElementsAre(Not(""), standard["refreshId"]));
  EXPECT_EQ(json::parse(each(list, "serviceExceptionJson").at(0)).required("errorCode").text, "Source");
}

TEST_F(RestTest, KeepsCommittedBatchesAndResumesAfterThem) {
  deploy_tables();
  for (const std::string database : {"Shop", "Tables"}) {
    SCOPED_TRACE(database);
    const std::string path = ck::format("/servers/s/models/{}/refreshes", database);
    const auto sum = [&] { return database == "Shop" ? total() : tabular_total(); };
    set_sales(2023, 1, 10);
    set_sales(2024, 1, 20);
    EXPECT_EQ(run(R"({"type": "full", "commitMode": "partialBatch"})", path)["status"], "succeeded");
    EXPECT_EQ(sum(), "30");

    set_sales(2023, 1, 100);
    lose_sales(2024);
    EXPECT_EQ(run(R"({"type": "full", "maxParallelism": 1})", path)["status"], "failed");
    EXPECT_EQ(sum(), "30");
    const std::string job =
        post(R"({"type": "full", "commitMode": "partialBatch", "maxParallelism": 1, "retryCount": 1})", path);
    settle();
    EXPECT_EQ(sum(), "120");
    EXPECT_THAT(join(each(call("GET", job).at("objects"), "status"), " "), HasSubstr("succeeded inProgress"));
    set_sales(2023, 1, 7);
    set_sales(2024, 1, 200);
    pass(10);
    EXPECT_EQ(call("GET", job)["status"], "succeeded");
    EXPECT_EQ(sum(), "300");
  }
}

TEST_F(RestTest, GivesEachTypeItsMeaningInACube) {
  int amount = 0;
  const auto expect = [&](std::string_view body, std::string_view sum) {
    set_sales(2023, 1, ++amount);
    set_sales(2024, 1, 100 * amount);
    const Answer answer = run(body);
    EXPECT_EQ(answer["status"], "succeeded") << json::write(answer.body);
    EXPECT_THAT(total(), HasSubstr(sum)) << body;
  };
  expect("{}", "101");
  expect(R"({"type": "calculate"})", "101");
  expect(R"({"type": "dataOnly"})", "303");
  expect(R"({"type": "full", "objects": [{"table": "Sales", "partition": "Y2023"}]})", "304");
  expect(R"({"type": "dataOnly", "objects": [{"table": "Product"}]})", "304");
  expect(R"({"type": "full", "objects": [{"table": "Product"}]})", "606");
  expect(R"({"type": "full", "objects": [{"cube": "Retail"}, {"cube": "Retail", "table": "Sales"}]})", "707");
  expect(R"({"type": "refreshChanges", "objects": [{"table": "Sales", "partition": "Y2024"}]})", "807");
  expect(R"({"type": "clearValues"})", "process");
}

TEST_F(RestTest, AppliesARefreshPolicyOnTheEffectiveDate) {
  files.write("source/entry.csv", "day,amount\n2022-06-01,1\n2023-06-01,2\n2024-06-01,4\n2025-06-01,8\n");
  tools::TabularSketch sketch;
  sketch.merge(R"(
database Tables
structured Source
expression RangeStart as #datetime(2022, 1, 1, 0, 0, 0) meta [IsParameterQuery = true]
expression RangeEnd as #datetime(2023, 1, 1, 0, 0, 0) meta [IsParameterQuery = true]
expression Typed as Table.TransformColumnTypes(Source{[Schema = "dbo", Item = "entry"]}[Data], {{"day", type datetime}})
expression Ranged as Table.SelectRows(Typed, each [day] >= RangeStart and [day] < RangeEnd)
table Sales entry
  column day:date
  column amount:int
  partition Sales m as Ranged
  json as {"refreshPolicy": {"policyType": "basic", "sourceExpression": "Ranged",
    "rollingWindowGranularity": "year", "rollingWindowPeriods": 1, "incrementalGranularity": "year", "incrementalPeriods": 1}}
table Sum as ROW("Total", SUM(Sales[amount]))
)");
  execute({engine::Deploy{.sources = {{"", files.path("source")}}, .bim = sketch.json()}}).checked();
  run(R"({"type": "full", "applyRefreshPolicy": false})", kPowerBi);
  EXPECT_EQ(tabular_total(), "1");
  const Answer applied = run(R"({"type": "full", "effectiveDate": "2024-12-31T00:00:00Z"})", kPowerBi);
  EXPECT_THAT(each(applied.at("objects"), "partition"), ElementsAre("", "Sum")) << json::write(applied.body);
  EXPECT_EQ(tabular_total(), "6");
  run(R"({"type": "refreshChanges", "effectiveDate": "2025-12-31"})", kPowerBi);
  EXPECT_EQ(tabular_total(), "12");
  EXPECT_THAT(call("POST", kPowerBi, R"({"effectiveDate": "soon"})").error(), testing::StartsWith("'soon' is no date"));
}

TEST_F(RestTest, RefreshesAModelOfLevel1103) {
  const std::string script = read_file("tests/scripts/fixtures/level-1103.inc");
  const std::size_t start = script.find("<ID>AWT");
  const std::string model = ck::format("<Database xmlns='{}' xmlns:xsi='{}'>{}</Database>", engine::kCommandSpace,
                                       xml::kSchemaInstance, script.substr(start, script.find("</Database>") - start));
  execute({engine::Deploy{xml::parse(model), {{"", files.path("source")}}}}).checked();
  files.write("source/DimCustomer.csv", "CustomerKey,City\n1,Bonn\n");
  int amount = 0;
  for (const auto& [body, sum] :
       {std::pair(R"({"type": "full", "commitMode": "partialBatch", "maxParallelism": 1})", "1"),
        {R"({"type": "defragment"})", "1"},
        {R"({"type": "dataOnly", "objects": [{"table": "Sales"}]})", "3"},
        {R"({"type": "calculate"})", "3"},
        {R"({"type": "full", "objects": [{"table": "Sales", "partition": "Sales"}]})", "5"}}) {
    files.write("source/FactInternetSales.csv", ck::format("CustomerKey,Amount\n1,{}\n", ++amount));
    const Answer answer = run(body, "/servers/s/models/AWT/refreshes");
    EXPECT_EQ(answer["status"], "succeeded") << json::write(answer.body);
    EXPECT_EQ(to_text(execute(statement("EVALUATE {SUM(Sales[Amount])}", "AWT")).rowset().rows.at(0).at(0)), sum);
  }
}

TEST_F(RestTest, RefreshesChangesWithItsOptions) {
  load();
  set_sales(2024, 3, 1);
  const Answer changed = run(R"({"type": "refreshChanges", "maxParallelism": 1, "objects": []})");
  EXPECT_THAT(each(changed.at("steps"), "object"), ElementsAre(HasSubstr("Y2024")));
  EXPECT_EQ(total(), "13");
  EXPECT_THAT(run(R"({"type": "refreshChanges"})").at("steps").children, IsEmpty());
  EXPECT_THAT(each(run(R"({"type": "refreshChanges", "restate": "2023"})").at("steps"), "object"),
              ElementsAre(HasSubstr("Y2023")));
}

TEST_F(RestTest, KeepsRecordsThroughRestartsFor30Days) {
  set_webhook();
  const std::string first = post("{}");
  settle();
  pass(20 * 86'400);
  lose_sales(2024);
  post(R"({"type": "full", "retryCount": 5})");
  settle();
  restart();
  EXPECT_THAT(jobs("status"), ElementsAre("failed", "succeeded"));
  EXPECT_THAT(each(receiver.calls(), "text"), ElementsAre(HasSubstr("The server stopped")));

  const std::string killed = post(R"({"type": "full", "retryCount": 5})");
  settle();
  crash();
  const std::size_t calls = receiver.events().size();
  restart();
  EXPECT_THAT(each(call("GET", killed).at("messages"), "message"), ElementsAre(HasSubstr("The server stopped")));
  restart();
  EXPECT_EQ(receiver.events().size(), calls + 1);
  EXPECT_THAT(jobs("status"), ElementsAre("failed", "failed", "succeeded"));
  pass(11 * 86'400);
  EXPECT_THAT(jobs("status"), ElementsAre("failed", "failed"));
  EXPECT_EQ(call("GET", first).status, 404);

  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder + "/jobs")) {
    if (entry.is_regular_file()) std::filesystem::resize_file(entry, 70);
  }
  restart();
  EXPECT_THAT(each(call("GET", killed).at("messages"), "message"), ElementsAre(HasSubstr("not known")));
  EXPECT_THAT(log(), HasSubstr("notes"));
}

TEST_F(RestTest, RunsWithItsCallersRights) {
  deploy_tables();
  const auto send = [&](const std::string& text) { return execute(statement(text)).checked(); };
  const auto set_role = [&](std::string_view name, std::string_view permission, std::string_view members) {
    send(ck::format(R"({{"createOrReplace": {{"object": {{"database": "Tables", "role": "{0}"}},
        "role": {{"name": "{0}", "modelPermission": "{1}", "members": [{2}]}}}}}})",
                    name, permission, members));
  };
  std::map<std::string, std::string> logins;
  for (const std::string user : {"loader", "other", "reader"}) {
    send(ck::format(R"({{"addUser": {{"user": "{}"}}}})", user));
    const auto token = send(ck::format(R"({{"addToken": {{"user": "{}", "name": "rest"}}}})", user));
    logins[user] = ck::format("Authorization: Bearer {}\r\nContent-Type: application/json\r\n",
                              token.rowset().at(0, "TOKEN").text());
  }
  set_role("Loaders", "refresh", R"({"memberName": "loader"}, {"memberName": "other"})");
  set_role("Readers", "read", R"({"memberName": "reader"})");
  EXPECT_EQ(call("POST", kPowerBi, "", logins["reader"]).status, 403);
  EXPECT_EQ(call("GET", kPowerBi, "", logins["reader"]).status, 403);
  EXPECT_EQ(call("POST", kAzure, "", logins["loader"]).status, 404);

  files.write("source/y2024.csv", "product,amount\n1,private\n");
  const std::string first = post("", kPowerBi);
  settle();
  EXPECT_THAT(json::write(call("GET", first).body), HasSubstr("private"));
  const Answer started = call("POST", kPowerBi, R"({"type": "full", "retryCount": 3})", logins["loader"]);
  const std::string job = ck::format("{}/{}", kPowerBi, started["refreshId"]);
  settle();
  for (const std::string& path : {first, job, std::string(kPowerBi)}) {
    EXPECT_THAT(json::write(call("GET", path, "", logins["loader"]).body),
                testing::AllOf(HasSubstr("Source"), Not(HasSubstr("private"))));
  }
  EXPECT_EQ(call("DELETE", job, "", logins["other"]).status, 403);

  set_sales(2024, 1, 20);
  set_role("Loaders", "read", R"({"memberName": "loader"})");
  pass(10);
  EXPECT_THAT(each(call("GET", job).at("messages"), "code"), ElementsAre("Denied"));
}

TEST_F(RestTest, ShowsANewDatabaseNothingOfADeletedOneWithItsName) {
  const auto send = [&](const std::string& text) { return execute(statement(text)).checked(); };
  send(R"({"addUser": {"user": "heir"}})");
  const std::string remove = R"({"delete": {"object": {"database": "Tables"}}})";
  const std::string create = R"({"create": {"database": {"name": "Tables", "compatibilityLevel": 1600, "model": {
      "roles": [{"name": "Owners", "modelPermission": "administrator", "members": [{"memberName": "heir"}]}]}}}})";
  const auto errors_for = [&](const engine::Caller& caller) {
    std::string errors;
    const auto response =
        engine->execute(statement("SELECT ERROR FROM $System.CUBEKILN_HISTORY", "Tables"), caller, {});
    for (const auto& row : response.rowset().rows) errors += to_text(row.at(0));
    return errors;
  };
  files.write("source/y2024.csv", "product,amount\n1,private\n");
  for (const bool in_one_commit : {false, true}) {
    SCOPED_TRACE(in_one_commit ? "in one commit" : "one after the other");
    clock = now_utc().microseconds;  // The history compares its times with that of the creation.
    deploy_tables();
    const std::string job = post("", kPowerBi);
    settle();
    EXPECT_THAT(json::write(call("GET", job).body), HasSubstr("private"));
    restart();
    if (in_one_commit) {
      send(ck::format(R"({{"sequence": {{"operations": [{}, {}]}}}})", remove, create));
    } else {
      send(remove);
      send(create);
    }
    for (int starts = 0; starts < 2; ++starts, restart()) {
      EXPECT_EQ(call("GET", job).status, 404);
      EXPECT_THAT(call("GET", kPowerBi).at("value").children, IsEmpty());
      EXPECT_THAT(errors_for({"heir"}), Not(HasSubstr("private")));
      EXPECT_THAT(errors_for({"admin", true}), HasSubstr("private"));
    }
    const std::string own = post("", kPowerBi);
    settle();
    restart();
    EXPECT_EQ(call("GET", own).status, 200);
    send(remove);
  }
}

TEST_F(RestTest, FindsADatabaseWithAnyName) {
  deploy_tables("Año 100% & more");
  const std::string path = "/api/servers/s/models/A%C3%B1o%20100%25%20%26%20more/refreshes";
  const Answer answer = call("POST", path + "/");
  EXPECT_THAT(answer.headers, HasSubstr(ck::format("8080{}/{}\r\n", path, answer["refreshId"])));
}

TEST_F(RestTest, RefusesBadRequestsAndStartsNothing) {
  deploy_tables();
  const std::pair<const char*, const char*> bodies[] = {
      {"{", "line 1, column 2"},
      {"[]", "object"},
      {R"({"type": "add"})", "not for REST"},
      {R"({"type": "fulll"})", "full"},
      {R"({"retryCont": 1})", "retryCount"},
      {R"({"retryCount": -1})", "from 0 to 100"},
      {R"({"maxParallelism": -1})", "0, for no limit"},
      {R"({"timeout": "soon"})", "no length of time"},
      {R"({"commitMode": "partialBatch", "applyRefreshPolicy": true})", "must be false"},
      {R"({"objects": [{"table": ""}]})", "must not be empty"},
      {R"({"objects": [{"partition": "Y2023"}]})", "table"},
      {R"({"objects": [{"table": "Sale"}]})", "no table 'Sale'"},
      {R"({"objects": [{"table": "Sales", "partition": "Y1999"}]})", "no partition 'Y1999'"},
      {R"({"type": "refreshChanges", "commitMode": "partialBatch"})", "one transaction"},
      {R"({"type": "refreshChanges", "database": "Other"})", "takes no"},
      {R"({"type": "refreshChanges", "last": 0})", "months"},
  };
  for (const char* path : {kAzure, kPowerBi}) {
    for (const auto& [body, problem] : bodies) {
      const Answer answer = call("POST", path, body);
      ASSERT_EQ(answer.status, 400) << body;
      EXPECT_THAT(answer.error(), HasSubstr(problem));
    }
  }
  EXPECT_THAT(call("POST", kAzure, R"({"type": "defragment"})").error(), HasSubstr("for tabular models"));
  EXPECT_EQ(call("POST", kAzure, std::string(5 << 20, ' ')).status, 413);
  EXPECT_EQ(call("POST", "/servers/s/models/Nope/refreshes").status, 404);
  EXPECT_EQ(call("POST", "/servers/s/models/Shop/sync").status, 501);
  EXPECT_EQ(call("GET", "/api/nothing").status, 404);
  EXPECT_EQ(call("GET", ck::format("{}/..%2Fnotes", kAzure)).status, 404);
  EXPECT_EQ(call("GET", ck::format("{}?$top=x", kAzure)).status, 400);
  EXPECT_THAT(call("DELETE", kAzure).headers, HasSubstr("Allow: POST, GET"));

  EXPECT_THAT(call("POST", kAzure, "", "").headers, HasSubstr("WWW-Authenticate"));
  EXPECT_EQ(call("GET", kAzure, "", login_header("wrong")).status, 401);
  EXPECT_EQ(call("POST", kAzure, "{}", login_header() + "Content-Type: text/plain\r\n").status, 415);
  EXPECT_EQ(call("POST", kAzure, "", login_header() + "Sec-Fetch-Site: cross-site\r\n").status, 403);
  EXPECT_EQ(call("POST", kAzure, "", login_header() + "Origin: https://other.example\r\n").status, 403);
  EXPECT_EQ(call("GET", kAzure, "", login_header() + "Origin: https://bi.example:8080\r\n").status, 200);
  EXPECT_THAT(jobs("status"), IsEmpty());
}

TEST_F(RestTest, AgreesWithItsOpenApiFile) {
  const json::Value file = call("GET", "/api/openapi.json").body;
  std::set<std::string> documented;
  std::set<std::string> served;
  for (const json::Value& path : file.required("paths").members()) {
    for (const json::Value& method : path.members()) {
      if (method.name != "parameters") documented.insert(ck::format("{} {}", ascii_upper(method.name), path.name));
    }
  }
  for (const auto& [method, path] : http::Rest::routes()) served.insert(ck::format("{} {}", method, path));
  for (const auto& [method, path] : http::ConsoleApi::routes()) served.insert(ck::format("{} {}", method, path));
  EXPECT_EQ(documented, served);

  // Each route answers with a status and with members that the file lists.
  const json::Value& schemas = file.required("components").required("schemas");
  const json::Value& summary = schemas.required("JobSummary").required("properties");
  const json::Value& details = schemas.required("Job").required("allOf").items().at(1).required("properties");
  lose_sales(2024);
  const std::string id = run(R"({"type": "refreshChanges"})")["refreshId"];
  for (const json::Value& root : file.required("servers").items()) {
    for (const auto& [method, pattern] : http::Rest::routes()) {
      std::string path = root.required("url").text + pattern;
      for (std::size_t open = 0; (open = path.find('{')) != std::string::npos;) {
        path.replace(open, path.find('}') + 1 - open, path.substr(open) == "{refreshId}" ? id : "Shop");
      }
      const Answer answer = call(method, path.substr(path.starts_with("//") ? 1 : 0));
      settle();
      const json::Value& responses = file.required("paths").required(pattern).required(method).required("responses");
      EXPECT_NE(responses.find(std::to_string(answer.status)), nullptr) << method << path;
      EXPECT_EQ(answer.status, method == "POST" ? 202 : method == "GET" ? 200 : 409) << method << path;
      if (method != "GET" || !pattern.ends_with('}')) continue;
      for (const json::Value& member : answer.body.members()) {
        EXPECT_TRUE(summary.find(member.name) || details.find(member.name)) << member.name;
      }
    }
  }
  // Each member that the file offers is known to the reader.
  for (const auto& [schema, type] : {std::pair("Refresh", "full"), {"RefreshChanges", "refreshChanges"}}) {
    for (const json::Value& member : schemas.required(schema).required("properties").members()) {
      if (member.name == "type") continue;
      const std::string body = ck::format(R"({{"type": "{}", "{}": null}})", type, member.name);
      EXPECT_EQ(error_of([&] { engine::jobs::read_order(json::parse(body)); }), "") << body;
    }
  }
}

}  // namespace
}  // namespace ck::test
