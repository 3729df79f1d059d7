// The requests that were recorded of ADOMD.NET, AMO, TOM and olap4j, sent as Microsoft's libraries send them.

#include "base/files.h"
#include "http/served.h"
#include "support/tabular_sketch.h"

namespace ck::test {
namespace {

constexpr std::string_view kCube = R"(
database Contoso
table sales Name:text Amount:int Day:int
dimension Product sales
  attribute Category Name
cube Sales
  group Sales sales
    measure Amount Amount
    link Product Name
role R1 bob
)";

constexpr std::string_view kModel = R"(
database Contoso
table Sales sales
  column Name:text
  column Amount:int
  column Day:int
  measure Rows as COUNTROWS(Sales)
)";

/// What a request leads to: its own answer, or that of a query after it. It finds two rows loaded, and a third new.
struct Outcome {
  std::string_view request;
  std::string_view query;
  std::string_view answer;
};
constexpr const char* kRows = "EVALUATE {[Rows]}";
constexpr const char* kMembers = "WITH MEMBER Measures.n AS Product.Category.Category.Count SELECT n ON 0 FROM Sales";
constexpr Outcome kOutcomes[] = {
    {"adomd-05", "", "a 10 20170210"},
    {"adomd-06", "", "30"},
    {"adomd-08", kRows, "3"},
    {"amo-06", kMembers, "2"},
    {"amo-07", kMembers, "3"},
    {"amo-08", kMembers, "3"},
    {"olap4j-02", "", "30"},
    {"tom-03", "EVALUATE {SUM(Sales[Amount])}", "70"},
    {"tom-04", kRows, "3"},
    {"tom-05", R"(EVALUATE ROW("a", [N], "b", [Rows], "c", SUM(Sales[Amt])))", "1 2 30"},
    {"tom-06", R"(EVALUATE ROW("a", [Rows], "b", SUM(S2[Amount])))", "2 30"},
    {"tom-07", "EVALUATE {COUNTROWS(INFO.MEASURES()) + 0}", "0"},
    {"tom-08", "SELECT COMPATIBILITY_LEVEL FROM $System.DBSCHEMA_CATALOGS WHERE [CATALOG_NAME] = 'D2'", "1500"},
    {"tom-09", "SELECT [Name], [Type] FROM SYSTEMRESTRICTSCHEMA($System.TMSCHEMA_PARTITIONS, DatabaseName = 'D2')",
     "p 4"},
    {"tom-11", kRows, "3"},
};

std::string text_of(const engine::Response& response) {
  if (response.error() != nullptr || response.results.front().cellset) return cell_text(response);
  std::vector<std::string> cells;
  for (const engine::Rowset::Row& row : response.rowset().rows) {
    for (const Value& cell : row) cells.push_back(to_text(cell));
  }
  return join(cells, " ");
}

class Recorded : public Served {
 protected:
  engine::Response ask(std::string_view text) const { return send(*local, statement(text, "Contoso")); }

  void load(bool tabular) const {
    const std::string rows = "Name,Amount,Day\na,10,20170210\nb,20,20170210\n";
    shop.write("source/sales.csv", rows);
    send(*local, command("Delete", "<Object><DatabaseID>Contoso</DatabaseID></Object>"));
    engine::Deploy deployment{tools::Sketch(kCube).assl(), {{"", shop.path("source")}}};
    if (tabular) {
      tools::TabularSketch sketch;
      sketch.merge(kModel);
      deployment.bim = sketch.json();
    }
    send(*local, {deployment}).checked();
    (tabular ? ask(R"({"refresh": {"type": "full", "objects": [{"database": "Contoso"}]}})")
             : send(*local, process("full", "Contoso")))
        .checked();
    shop.write("source/sales.csv", rows + "c,40,20170211\n");
  }

  /// The recordings were made with another server, whose IDs and tables differ.
  std::string adapted(std::string body, const std::string& session) const {
    const auto replace = [&](std::string_view from, const std::function<std::string()>& to) {
      for (std::size_t at = 0; (at = body.find(from, at)) != std::string::npos; at += to().size()) {
        body.replace(at, from.size(), to());
      }
    };
    const auto id_of = [&](std::string_view rowset) {
      return
          [=, this] { return ck::format("ID>{}<", text_of(ask(ck::format("SELECT [ID] FROM $System.{}", rowset)))); };
    };
    replace("\"S1\"", [&] { return '"' + session + '"'; });
    replace(">mock<", [] { return "><"; });
    replace("[Analytics].[Sales] WHERE [Order Date]", [] { return "sales WHERE [Day]"; });
    replace("ID>10<", id_of("TMSCHEMA_TABLES"));
    replace("ID>11<", id_of("TMSCHEMA_COLUMNS WHERE [ExplicitName] = 'Amount'"));
    replace("ID>13<", id_of("TMSCHEMA_PARTITIONS"));
    replace("ID>14<", id_of("TMSCHEMA_MEASURES"));
    return body;
  }
};

TEST_F(Recorded, EachRequestHasItsEffect) {
  const std::string folder = corpus_path("reference/client-requests");
  if (folder.empty()) GTEST_SKIP() << "The recorded requests are not here.";
  start();
  send(*local, statement(R"({"addUser": {"user": "bob", "password": "of no account"}})")).checked();
  RawClient client(url);
  std::string session;
  std::size_t checked = 0;
  for (const std::string& name : store::local_file_system().list(folder)) {
    SCOPED_TRACE(name);
    load(name.starts_with("tom-") || name.contains("dax") || name.contains("tmsl"));
    if (session.empty()) session = send(*remote, in_session({}, "")).session_id;
    const std::string body = adapted(read_file(ck::format("{}/{}", folder, name)), session);

    const RawClient::Reply challenge = client.post_chunked(body, "");
    ASSERT_EQ(challenge.status, 401);
    EXPECT_THAT(challenge.headers, HasSubstr("WWW-Authenticate: Basic"));
    EXPECT_THAT(challenge.headers, testing::Not(HasSubstr("close")));
    const RawClient::Reply reply = client.post_chunked(body, login_header());
    ASSERT_EQ(reply.status, 200);
    EXPECT_THAT(reply.headers, HasSubstr("Content-Type: text/xml"));
    EXPECT_THAT(reply.headers, HasSubstr("X-Transport-Caps-Negotiation-Flags: 0,0,0,0,0\r\n"));

    const engine::Request request = xmla::read_request(body);
    EXPECT_THAT(strict_faults(request, reply.body), IsEmpty());
    const engine::Response response = xmla::read_response(reply.body);
    ASSERT_EQ(error_text(response), "");
    if (std::holds_alternative<engine::Discover>(request.body) || body.contains("TMSCHEMA_MODEL")) {
      EXPECT_THAT(response.rowset().rows, testing::Not(IsEmpty()));
    }
    if (name.starts_with("amo-05")) {
      EXPECT_TRUE(std::filesystem::exists(shop.path("data/backups/Contoso.ABF")));
    }
    for (const auto& [recording, query, answer] : kOutcomes) {
      if (!name.starts_with(recording)) continue;
      EXPECT_EQ(text_of(query.empty() ? response : ask(query)), answer);
      ++checked;
    }
    if (request.session == engine::Request::Session::End) session.clear();
  }
  EXPECT_EQ(checked, std::size(kOutcomes));
}

}  // namespace
}  // namespace ck::test
