// Sends every rowset, command and operation as each kind of caller. One that is added later fails here until its need
// is stated.

#include <gmock/gmock.h>

#include <set>

#include "base/text.h"
#include "engine/access/needs.h"
#include "engine/operations.h"
#include "engine/rowsets/schema.h"
#include "engine/tabular/tmsl.h"
#include "engine/tasks.h"
#include "runner/script.h"
#include "support/assl.h"
#include "xmla/request.h"
#include "xmla/strict.h"

namespace ck {
namespace {

using engine::access::Need;
using testing::HasSubstr;
using testing::Not;

struct Person {
  std::string name;
  std::set<Need> needs;              ///< Those that it meets on some database.
  std::vector<std::string> secrets;  ///< What no answer to it may hold, unless the request did.
};

const std::vector<Person> kPeople = {
    {"stranger", {}, {"Vault", "Firm", "Ledger", "Quince", "77000"}},
    {"reader", {Need::Read}, {"Vault", "Payroll", "Wages", "Owners", "etl"}},
    {"clerk", {Need::ProcessPart}, {"Vault", "Ledger", "Payroll", "Wages", "Quince", "77000", "etl"}},
    {"loader", {Need::Process, Need::ProcessPart}, {"Vault", "Quince", "77000", "Owners", "etl"}},
    {"designer", {Need::ReadDefinition}, {"Vault", "Ledger", "Quince", "77000"}},
    {"owner", {Need::Administer, Need::Process, Need::ProcessPart, Need::ReadDefinition, Need::Read}, {"Vault"}},
};

bool meets(const Person& person, Need need) { return need == Need::Login || person.needs.contains(need); }

class AccessWalk : public testing::Test {
 protected:
  AccessWalk() {
    std::string script = "include staff\n";
    for (const Person& person : kPeople) script += ck::format("user {}\n", person.name);
    // It leaves a session and a lock for the others not to see.
    script += "user none\nproperty Catalog=Vault\nsession held\nxmla <BeginTransaction/>\n";
    script += "xmla <Lock><ID>1</ID><Object><DatabaseID>Vault</DatabaseID></Object><Mode>CommitShared</Mode></Lock>\n";
    EXPECT_THAT(player_.play(script, "walk").failures, testing::IsEmpty());
  }

  /// Whether the request was turned away: refused, or told that its database does not exist.
  bool is_turned_away(const Person& person, engine::Request request, std::string_view catalog = "") {
    if (!catalog.empty()) request.properties.set("Catalog", catalog);
    const engine::Response response = player_.world().engine().execute(request, {person.name}, {});
    const std::string asked = xmla::write_request(request);
    const std::string answered = test::strict_text(request, response);
    SCOPED_TRACE(person.name + " sent " + asked);
    EXPECT_THAT(answered, Not(HasSubstr("hunter2secret")));
    for (const std::string& secret : person.secrets) {
      if (!asked.contains(secret)) {
        EXPECT_THAT(answered, Not(HasSubstr(secret)));
      }
    }
    const Error* error = response.error();
    if (error == nullptr) return false;
    EXPECT_NE(error->kind(), ErrorKind::Internal) << error->what();
    return error->kind() == ErrorKind::Denied || std::string_view(error->what()).contains("here is no database");
  }

  static engine::Request dry(const std::string& text) {
    engine::Request request =
        xmla::request_from_text(text.starts_with('<') ? tools::assl::with_namespaces(text) : text);
    request.properties.set("ImpactAnalysis", "true");
    return request;
  }

  runner::Player player_{runner::kModes[0]};
};

TEST_F(AccessWalk, EveryRowsetShowsOnlyWhatTheCallerMaySee) {
  const Person root{"admin"};
  player_.world().use_user({.name = root.name, .server_administrator = true});
  for (const engine::rowsets::Schema* schema : engine::rowsets::schemas()) {
    SCOPED_TRACE(schema->name);
    const std::optional<Need> need = engine::access::need_of_rowset(schema->name);
    ASSERT_TRUE(need) << "State its need in engine/access/needs.cpp.";
    const engine::Request discover{engine::Discover{std::string(schema->name)}};
    const engine::Request view{engine::Statement{ck::format("SELECT * FROM $System.{}", schema->name)}};
    EXPECT_FALSE(is_turned_away(root, discover));
    for (const Person& person : kPeople) {
      for (const engine::Request& request : {discover, view}) {
        // One who knows no database may get an empty answer instead.
        const bool turned_away = is_turned_away(person, request);
        if (!person.needs.empty()) {
          EXPECT_EQ(turned_away, !meets(person, *need)) << person.name;
        }
        for (const char* catalog : {"Firm", "Ledger", "Vault"}) is_turned_away(person, request, catalog);
      }
    }
  }
}

TEST_F(AccessWalk, AHiddenDatabaseAnswersAsAMissingOneDoes) {
  for (const engine::rowsets::Schema* schema : engine::rowsets::schemas()) {
    for (const engine::rowsets::Restriction& restriction : schema->restrictions) {
      const std::string upper = ascii_upper(restriction.name);
      if (!upper.contains("CATALOG") && !upper.starts_with("DATABASE")) continue;
      const auto answer = [&](const std::string& name) {
        const engine::Request request{
            engine::Discover{std::string(schema->name), {{std::string(restriction.name), {name}}}}};
        std::string text = test::strict_text(request, player_.world().engine().execute(request, {"owner"}, {}));
        for (std::size_t at = 0; (at = text.find(name)) != std::string::npos;) text.erase(at, name.size());
        return text;
      };
      EXPECT_EQ(answer("Vault"), answer("Nexus")) << schema->name << ' ' << restriction.name;
    }
  }
}

TEST_F(AccessWalk, EveryOperationNeedsItsRight) {
  for (const std::string_view name : engine::operation_names()) {
    SCOPED_TRACE(name);
    const std::optional<Need> need = engine::access::need_of_operation(name);
    ASSERT_TRUE(need) << "State its need in engine/access/needs.cpp.";
    const auto on = [&](std::string_view database) {
      return dry(ck::format(R"({{"{}": {{"database": "{}"}}}})", name, database));
    };
    for (const Person& person : kPeople) {
      is_turned_away(person, dry(ck::format(R"({{"{}": {{}}}})", name)));
      if (need == Need::Login) continue;
      EXPECT_EQ(is_turned_away(person, on("Firm")), !meets(person, *need)) << person.name;
      EXPECT_TRUE(is_turned_away(person, on("Vault"))) << person.name;
    }
  }
}

struct Sample {
  std::string text;
  std::set<std::string> allowed;
};

std::vector<Sample> command_samples() {
  const std::set<std::string> all = {"stranger", "reader", "clerk", "loader", "designer", "owner"};
  const std::string firm = "<Object><DatabaseID>Firm</DatabaseID></Object>";
  const std::string group = "<DatabaseID>Firm</DatabaseID><CubeID>Shop</CubeID><MeasureGroupID>Sales</MeasureGroupID>";
  const std::string role = "<ObjectDefinition><Role><ID>R</ID><Name>Readers</Name></Role></ObjectDefinition>";
  const std::string role_path = "<Object><DatabaseID>Firm</DatabaseID><RoleID>R</RoleID></Object>";
  const std::string process = "<Process><Type>ProcessFull</Type>" + firm + "</Process>";
  const std::string sale = R"("database": "Ledger", "table": "Sale")";
  const std::string refresh = R"({"refresh": {"type": "full", "objects": [{)" + sale + "}]}}";
  const std::string removal = R"({"delete": {"object": {"database": "Ledger", "role": "Idle"}}})";
  const tools::TmslWriter ledger{"Ledger"};
  return {
      {"<Batch><BeginTransaction/><CommitTransaction/></Batch>", all},
      {"<Unlock><ID>1</ID></Unlock>", all},
      {"<Cancel/>", all},
      {process, {"loader", "owner"}},
      {"<Process><Type>ProcessFull</Type><Object>" + group + "</Object></Process>", {"clerk", "loader", "owner"}},
      {"<Batch>" + process + "<Delete>" + role_path + "</Delete></Batch>", {"owner"}},
      {"<Alter>" + role_path + role + "</Alter>", {"owner"}},
      {"<Create><ParentObject><DatabaseID>Firm</DatabaseID></ParentObject>" + role + "</Create>", {"owner"}},
      {"<Create><ObjectDefinition><Database><ID>New</ID></Database></ObjectDefinition></Create>", {}},
      {"<Delete>" + firm + "</Delete>", {}},
      {"<ClearCache>" + firm + "</ClearCache>", {"owner"}},
      {"<NotifyTableChange><Object><DatabaseID>Firm</DatabaseID><DataSourceID>Source</DataSourceID></Object>"
       "</NotifyTableChange>",
       {"loader", "owner"}},
      {"<Lock><ID>1</ID>" + firm + "<Mode>CommitShared</Mode></Lock>", {"owner"}},
      {"<DesignAggregations><Object>" + group + "</Object><Steps>1</Steps></DesignAggregations>", {"owner"}},
      {"<MergePartitions><Sources><Source>" + group + "<PartitionID>A</PartitionID></Source></Sources><Target>" +
           group + "<PartitionID>B</PartitionID></Target></MergePartitions>",
       {"owner"}},
      {"<Backup>" + firm + "<File>firm.abf</File></Backup>", {"owner"}},
      {R"({"backup": {"database": "Ledger", "file": "ledger.abf"}})", {"owner"}},
      {R"({"restore": {"database": "Ledger", "file": "ledger.abf"}})", {}},
      {"<Batch><Detach>" + firm + "</Detach></Batch>", {}},
      {refresh, {"loader", "owner"}},
      {removal, {"owner"}},
      {R"({"sequence": {"operations": [)" + refresh + "," + removal + "]}}", {"owner"}},
      {R"({"delete": {"object": {"database": "Ledger"}}})", {}},
      {R"({"mergePartitions": {"target": {)" + sale + R"(, "partition": "A"}, "sources": ["B"]}})", {"owner"}},
      {ledger.tom("Refresh Model RefreshType=1"), {"loader", "owner"}},
      {ledger.tom("Rename Tables ID.Table=Sale Name=Other"), {"owner"}},
      {ledger.tom("MergePartitions Partitions ID=1"), {"owner"}},
  };
}

TEST_F(AccessWalk, EveryCommandNeedsItsRight) {
  std::set<std::size_t> kinds;
  for (const auto& [text, allowed] : command_samples()) {
    const engine::Request request = dry(text);
    for (const Person& person : kPeople) {
      EXPECT_EQ(is_turned_away(person, request), !allowed.contains(person.name)) << person.name << ' ' << text;
    }
    if (text == "<Cancel/>") continue;
    const auto note = [&](const auto& command) {
      for (const engine::Task& task : engine::read_script(command, false).tasks) kinds.insert(task.action.index());
    };
    text.starts_with('<') ? note(std::get<engine::Command>(request.body).element) : note(json::parse(text));
  }
  EXPECT_EQ(kinds.size(), std::variant_size_v<decltype(engine::Task::action)>) << "A kind of task has no sample here.";
}

TEST_F(AccessWalk, WhatStatesNoNeedIsForServerAdministrators) {
  EXPECT_EQ(engine::access::need_of_rowset("DISCOVER_TOMORROW"), std::nullopt);
  for (const Person& person : kPeople) {
    for (const char* name : {"Subscribe", "Restore", "Attach", "Detach", "Synchronize", "Tomorrow"}) {
      const std::string text = ck::format("<{0}><Object><DatabaseID>Firm</DatabaseID></Object></{0}>", name);
      EXPECT_TRUE(is_turned_away(person, dry(text))) << person.name << ' ' << name;
    }
    engine::Request deployment = dry("");
    deployment.body = engine::Deploy{.bim = R"({"name": "Ledger", "compatibilityLevel": 1600, "model": {}})"};
    EXPECT_EQ(is_turned_away(person, deployment), person.name != "owner") << person.name;
    deployment.body = engine::Deploy{.bim = R"({"name": "Vault", "compatibilityLevel": 1600, "model": {}})"};
    EXPECT_TRUE(is_turned_away(person, deployment)) << person.name;
  }
}

}  // namespace
}  // namespace ck
