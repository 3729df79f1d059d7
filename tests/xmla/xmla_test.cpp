#include <cmath>
#include <random>

#include "mdx/cell_set.h"
#include "support/fixtures.h"
#include "xmla/request.h"
#include "xmla/response.h"
#include "xmla/strict.h"

namespace ck::xmla {
namespace {

using engine::Request;
using engine::Response;
using engine::Rowset;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr const char* kAwkward = "<a b=\"&\">]]>\t\r\n é \U0001F6B2 ";

Response round_trip(const Response& response, const Request& request = {}) {
  const std::string bytes = write_response(request, response);
  EXPECT_THAT(test::strict_faults(request, bytes), IsEmpty());
  return read_response(bytes);
}

std::string envelope(std::string_view header, std::string_view body) {
  return ck::format(
      "<Envelope xmlns='http://schemas.xmlsoap.org/soap/envelope/'><Header>{}</Header><Body>{}</Body></Envelope>",
      header, body);
}

std::string execute(std::string_view inside) {
  return ck::format("<Execute xmlns='urn:schemas-microsoft-com:xml-analysis'>{}</Execute>", inside);
}

std::shared_ptr<mdx::CellSet> sample_cells() {
  mdx::CellSet::Hierarchy product{
      .unique_name = "[P & Q].[P]",
      .properties = {{"List Price", "[P].[A].[List Price]", DataType::Null},
                     {"List Price", "[P].[B].[List Price]", DataType::Integer},
                     {"Caption", "[P].[B].[Caption]"}},
      .members = {{"[P].&[1]", kAwkward, "[P].[A]", 1, {1.5, {}, "x"}}, {"[P].&[2]", "", "[P].[B]", 2, {{}, 7, {}}}},
      .positions = {0, 1, 0},
      .display_info = {2, 0x20000, 0x10002}};
  return std::make_shared<mdx::CellSet>(mdx::CellSet{
      .cube = "R & D",
      .axes = {{{product}, 3}},
      .slicer = {{}, 1},
      .ordinals = {0, 2},
      .cell_properties = {{"VALUE", {Decimal{12345, 4}, {}}}, {"FORMAT_STRING", {"<0>"}, {0, 0}}, {"CELL_ORDINAL"}},
      .errors = {{2, "No <luck>."}}});
}

TEST(Requests, ReadBackAsWritten) {
  Request request{engine::Statement{kAwkward, {{"a", 5}, {"b", kAwkward}, {"c", Value()}}}};
  request.properties.set("Catalog", "R & D");
  request.session = Request::Session::End;
  request.session_id = "\"1\"";
  const Request read = read_request(write_request(request));
  EXPECT_EQ(std::get<engine::Statement>(read.body).text, kAwkward);
  EXPECT_EQ(std::get<engine::Statement>(read.body).parameters, std::get<engine::Statement>(request.body).parameters);
  EXPECT_EQ(read.properties.get("CATALOG"), "R & D");
  EXPECT_EQ(read.session, Request::Session::End);
  EXPECT_EQ(read.session_id, "\"1\"");

  const engine::Discover discover{"X", {{"EMPTY", {""}}, {"MANY", {"a", "<b>"}}}};
  EXPECT_EQ(std::get<engine::Discover>(read_request(write_request({discover})).body).restrictions,
            discover.restrictions);
}

TEST(Requests, TextIsAnEnvelopeAMethodACommandOrAStatement) {
  const std::string method = execute("<Command><Statement>x</Statement></Command>");
  for (const std::string& text : {envelope("", method), "\n" + method, std::string("\xEF\xBB\xBFx")}) {
    EXPECT_EQ(std::get<engine::Statement>(request_from_text(text).body).text, "x");
  }
  EXPECT_EQ(std::get<engine::Command>(request_from_text("<Process/>").body).element.name, "Process");
}

TEST(Requests, MistakesAreNamed) {
  const std::string empty = "<Command><Statement/></Command>";
  const std::pair<std::string, std::string> cases[] = {
      {"", "line 1"},
      {"<Envelope>\n<Body></Envelope>", "line 2"},
      {"<Envelope/>", "Expected Envelope with xmlns"},
      {envelope("", ""), "Body at line 1 must hold one element, not 0"},
      {envelope("", "<Execute/>"), "Expected Discover or Execute"},
      {envelope("", execute("")), "needs exactly one Command"},
      {envelope("", execute("<Command>SELECT</Command>")), "Text belongs in Statement"},
      {envelope("", execute("<Command><A/><B/></Command>")), "commands in Batch"},
      {envelope("", execute(empty + "<Properties><Roles>R</Roles></Properties>")), "one PropertyList"},
      {envelope("<Secret mustUnderstand='1'/>", execute(empty)), "header Secret"},
  };
  for (const auto& [text, message] : cases)
    EXPECT_THAT(test::error_of([&] { read_request(text); }), HasSubstr(message));
}

TEST(Rowsets, EveryTypeReadsBackExactly) {
  using Type = Rowset::Type;
  const Decimal wide = *Decimal::parse("-12345678901234567890123456.7891");
  const Rowset rowset{
      .columns = {{"Sales[Name]"},
                  {"Sales[Name]", Type::Long},
                  {"", Type::Variant},
                  {"1 €", Type::Decimal},
                  {"When", Type::DateTime},
                  {"Doc", Type::Xml},
                  {"Pairs", Type::List, {"Name", "Type"}},
                  {"Words", Type::List}},
      .rows = {{kAwkward, INT64_MIN, true, wide, DateTime{1'500'000}, "<a xmlns=\"urn:a\"><b/></a>", 0, 1},
               {"", {}, -INFINITY, {}, {}, {}, {}, {}}},
      .lists = {{{"a", "b"}, {"c", {}}}, {{"x"}, {"<y>"}}}};
  const Response response = round_trip({.results = {{.rowset = rowset, .warnings = {{kAwkward}}}}});
  EXPECT_EQ(response.rowset().rows, rowset.rows);
  EXPECT_EQ(response.rowset().lists, rowset.lists);
  for (std::size_t i = 0; i < rowset.columns.size(); ++i) {
    EXPECT_EQ(response.rowset().columns.at(i).name, rowset.columns[i].name);
    EXPECT_EQ(response.rowset().columns.at(i).type, rowset.columns[i].type);
  }
  EXPECT_THAT(response.warnings(), ElementsAre(kAwkward));
}

TEST(Rowsets, AnyDoubleReadsBackAndAnyBytesAreWellFormed) {
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): the same cases in every run.
  Rowset rowset{.columns = {{"Number", Rowset::Type::Double}, {"\x01\xFF"}}};
  for (int i = 0; i < 2000; ++i) {
    const std::uint64_t bits = random();
    rowset.rows.push_back(
        {i == 0 ? NAN : std::bit_cast<double>(bits), std::string(reinterpret_cast<const char*>(&bits), 8)});
  }
  const Response response = round_trip({.results = {{.rowset = rowset}}});
  for (std::size_t i = 0; i < rowset.rows.size(); ++i) {
    const double read = response.rowset().rows.at(i)[0].real();
    EXPECT_TRUE(std::isnan(rowset.rows[i][0].real()) ? std::isnan(read) : read == rowset.rows[i][0].real()) << i;
  }
}

TEST(Rowsets, HaveMoreElementsThanATreeMayHold) {
  const Rowset large{.columns = std::vector(100, Rowset::Column{"n", Rowset::Type::Long}),
                     .rows = std::vector(50'001, Rowset::Row(100, Value(1)))};
  const Rowset nested{.columns = {{"row", Rowset::Type::Long}}, .rows = {{1}, {2}}};
  const Response sent{Response::Shape::Batch,
                      {{.rowset = nested}, {.rowset = Rowset{nested.columns}}, {.rowset = large}}};
  // The strict checker would build the whole tree.
  const Response read = read_response(write_response({}, sent));
  ASSERT_EQ(read.results.size(), 3);
  for (std::size_t i = 0; i < 3; ++i)
    EXPECT_TRUE(read.results[i].rowset.value().rows == sent.results[i].rowset.value().rows) << i;
}

TEST(CellSets, ReadBackAsWritten) {
  const auto written = sample_cells();
  const Response response = round_trip({.results = {{.cellset = written}}});
  const mdx::CellSet& read = response.cellset();
  EXPECT_EQ(read.cube, "R & D");
  EXPECT_EQ(read.slicer.size, 1);
  const auto& product = read.axes.at(0).hierarchies.at(0);
  const auto& original = written->axes[0].hierarchies[0];
  EXPECT_EQ(product.positions, original.positions);
  EXPECT_EQ(product.display_info, original.display_info);
  for (const std::size_t tuple : {1, 2}) {
    EXPECT_EQ(product.at(tuple).caption, original.at(tuple).caption);
    EXPECT_EQ(product.at(tuple).properties, original.at(tuple).properties);
  }
  EXPECT_EQ(read.cell(0), Value(Decimal{12345, 4}));
  EXPECT_EQ(read.cell(2, "FORMAT_STRING"), Value("<0>"));
  EXPECT_EQ(read.errors, written->errors);
}

TEST(Responses, KeepTheirShapeSessionAndKindOfError) {
  for (int kind = 0; kind <= static_cast<int>(ErrorKind::Internal); ++kind) {
    const Error error(static_cast<ErrorKind>(kind), "Went <wrong>.");
    for (const Response& sent :
         {Response::fault(error), Response{Response::Shape::Batch, {{}, {.error = error}}, "S"}}) {
      const Response read = round_trip(sent);
      EXPECT_EQ(read.shape, sent.shape);
      EXPECT_EQ(read.session_id, sent.session_id);
      EXPECT_EQ(read.results.size(), sent.results.size());
      EXPECT_EQ(read.results.back().error->kind(), error.kind());
      EXPECT_STREQ(read.results.back().error->what(), error.what());
    }
  }
}

TEST(Answers, StopAtTheirSizeLimit) {
  const auto only_tuples = sample_cells();
  only_tuples->ordinals.clear();
  const auto only_cells = std::make_shared<mdx::CellSet>(mdx::CellSet{.ordinals = {0}});
  const Rowset rowset{.columns = {{"A"}}, .rows = {{"a"}}};
  for (const engine::Result& result :
       {engine::Result{.cellset = only_tuples}, {.cellset = only_cells}, {.rowset = rowset}}) {
    const Response response{.results = {result}};
    const std::string whole = write_response({}, response);
    EXPECT_EQ(write_response({}, response, whole.size()), whole);
    EXPECT_THAT(test::error_of([&] { write_response({}, response, 100); }), HasSubstr("longer than 100 bytes"));
  }
}

TEST(StrictChecker, NoticesWhatClientsTripOver) {
  const Rowset rowset{.columns = {{"A", Rowset::Type::Short}, {"B"}}, .rows = {{1, "b"}}};
  const std::string good =
      write_response({}, {Response::Shape::Batch, {{.rowset = rowset}, {.cellset = sample_cells()}}});
  const std::pair<std::string, std::string> breakages[] = {
      {"<soap:Body>", "<soap:Header/><soap:Body>"},
      {"<A>1</A><B>b</B>", "<B>b</B><A>1</A>"},
      {"<A>1</A>", "<A/>"},
      {"<A>1</A>", "<A>70000</A>"},
      {" sql:field=\"B\"", ""},
      {"<Tuple></Tuple>", "<Tuple/>"},
      {" xsi:type=\"xsd:decimal\"", ""},
      {"<LNum>2</LNum>", "<LNum>2</LNum><Extra/>"},
      {"<Axis name=\"SlicerAxis\">", "<Axis name=\"Axis1\">"},
      {"CellOrdinal=\"2\"", "CellOrdinal=\"3\""},
  };
  for (const auto& [from, to] : breakages) {
    std::string bad = good;
    EXPECT_NE(test::strict_faults({}, bad.replace(bad.find(from), from.size(), to)).size(), 0) << to;
  }
}

}  // namespace
}  // namespace ck::xmla
