// The same Discover, with as many rows in its answer, on the demo and on a very large model.

#include "base/error.h"
#include "bench/rig.h"

namespace ck::bench {
namespace {

using engine::Discover;

/// A request takes a fraction of a millisecond, so each run has many.
constexpr int kRequestsPerRun = 20;

struct Side {
  Rig& rig;
  std::string database;

  Server::Answer ask(const Discover& request) const { return rig.discover(request, database); }
  /// In the first row of the answer.
  std::string text_of(const Discover& request, std::string_view column) const {
    return to_text(ask(request).response().rowset().at(0, column));
  }
};

class Comparison {
 public:
  Comparison(const Trial& trial, Side demo, Side large)
      : trial_(trial), demo_(std::move(demo)), large_(std::move(large)) {}

  /// Both must answer with that many rows.
  void measure(const std::string& name, const Discover& request, std::size_t rows) const {
    measure_each(name, [&](const Side&) { return request; }, rows);
  }

  /// For a request that holds an ID or a name which the two do not share.
  void measure_each(const std::string& name, const std::function<Discover(const Side&)>& request,
                    std::size_t rows) const {
    const Discover to_demo = request(demo_);
    const Discover to_large = request(large_);
    for (const Server::Answer& answer : {demo_.ask(to_demo), large_.ask(to_large)}) {
      if (answer.response().rowset().rows.size() == rows) continue;
      fail(ErrorKind::Invalid, "The answer to '{}' should have {} rows.", name, rows);
    }
    std::vector<double> of_demo, of_large;
    for (int run = 0; run <= trial_.method.runs * kRequestsPerRun; ++run) {
      of_demo.push_back(demo_.ask(to_demo).milliseconds);
      of_large.push_back(large_.ask(to_large).milliseconds);
    }
    trial_.record({"discover: " + name, median(of_demo), median(of_large)});
  }

 private:
  const Trial& trial_;
  Side demo_;
  Side large_;
};

/// The step, then so many copies of the step `NAME-part`.
std::string repeated(Texts texts, const std::string& name, int count) {
  std::string sketch = texts[name];
  for (int i = 0; i < count; ++i) {
    texts.set("N", std::to_string(i));
    sketch += "\n" + texts[name + "-part"];
  }
  return sketch;
}

Discover its_catalog(const Side& side) { return {"DBSCHEMA_CATALOGS", {{"CATALOG_NAME", {side.database}}}}; }

Discover product(const std::string& name, const char* relatives) {
  return {"MDSCHEMA_MEMBERS", {{"MEMBER_UNIQUE_NAME", {"[Product].[Product]." + name}}, {"TREE_OP", {relatives}}}};
}

void measure_dimensions(const Trial& trial, const Texts& texts, const std::string& rows, Rig& demo) {
  constexpr int kDimensions = 200;
  Rig large(trial, "dimensions", rows);
  large.deploy(tools::Sketch(repeated(texts, "cube", kDimensions - 2)));
  large.process("full");
  const Comparison sides(trial, {demo, "Demo"}, {large, "Test"});

  print_heading("By the number of dimensions (ms)", {"Demo", std::to_string(kDimensions)});
  const decltype(Discover::restrictions) one{{"DIMENSION_UNIQUE_NAME", {"[Segment]"}}};
  sides.measure_each("a catalog", its_catalog, 1);
  sides.measure("cubes", {"MDSCHEMA_CUBES"}, 1);
  sides.measure("a measure", {"MDSCHEMA_MEASURES", {{"MEASURE_NAME", {"Sales"}}}}, 1);
  sides.measure("a dimension", {"MDSCHEMA_DIMENSIONS", one}, 1);
  sides.measure("its hierarchies", {"MDSCHEMA_HIERARCHIES", one}, 1);
  sides.measure("a hierarchy's levels", {"MDSCHEMA_LEVELS", {{"HIERARCHY_UNIQUE_NAME", {"[Product].[Color]"}}}}, 2);
  sides.measure("a member", product("&[77]", "8"), 1);
  const auto definition = [](const Side& side) {
    return Discover{"DISCOVER_XML_METADATA", {{"DatabaseID", {side.database}}, {"DimensionID", {"Segment"}}}};
  };
  sides.measure_each("a dimension's ASSL", definition, 1);
  sides.measure("the server's ASSL", {"DISCOVER_XML_METADATA", {{"ObjectExpansion", {"ExpandObject"}}}}, 1);
}

void measure_tables(const Trial& trial, const Texts& texts, const std::string& rows, Rig& demo) {
  constexpr int kTables = 500;
  Rig large(trial, "tables", rows);
  tools::TabularSketch sketch;
  sketch.merge(repeated(texts, "tabular", kTables - 1));
  large.deploy(sketch);
  large.refresh("full");
  const Comparison sides(trial, {demo, "Tabular"}, {large, "Test"});

  print_heading("By the number of tables (ms)", {"Demo", std::to_string(kTables)});
  const Discover table{"TMSCHEMA_TABLES", {{"Name", {"Store"}}}};
  sides.measure_each("a tabular catalog", its_catalog, 1);
  sides.measure("tabular cubes", {"MDSCHEMA_CUBES"}, 1);
  sides.measure("a table's hierarchies", {"MDSCHEMA_HIERARCHIES", {{"DIMENSION_UNIQUE_NAME", {"[Store]"}}}}, 2);
  sides.measure("a tabular measure", {"MDSCHEMA_MEASURES", {{"MEASURE_NAME", {"Revenue"}}}}, 1);
  sides.measure("the model", {"TMSCHEMA_MODEL"}, 1);
  sides.measure("a table", table, 1);
  sides.measure("a partition", {"TMSCHEMA_PARTITIONS", {{"Name", {"Store"}}}}, 1);
  const auto columns = [&](const Side& side) {
    return Discover{"TMSCHEMA_COLUMNS", {{"TableID", {side.text_of(table, "ID")}}}};
  };
  sides.measure_each("a table's columns", columns, 4);
  const auto definition = [](const Side& side) {
    return Discover{"DISCOVER_XML_METADATA", {{"DatabaseID", {side.database}}}};
  };
  sides.measure_each("the database's ASSL", definition, 1);
}

void measure_members(const Trial& trial, Texts texts, const std::string& rows, Rig& demo) {
  Rig large(trial, "members", rows);
  texts.set("TABLE", "many");
  large.deploy(tools::Sketch(texts["cube"]));
  large.process("full");
  const Comparison sides(trial, {demo, "Demo"}, {large, "Test"});

  print_heading("By the number of members (ms)", {"Demo", texts.filled("@MEMBERS@")});
  sides.measure("a member by key", product("&[77]", "8"), 1);
  sides.measure("its ancestors", product("&[77]", "32"), 1);
  const auto by_name = [](const Side& side) {
    return product(ck::format("[{}]", side.text_of(product("&[77]", "8"), "MEMBER_NAME")), "8");
  };
  sides.measure_each("a member by name", by_name, 1);
}

}  // namespace

void measure_metadata(const Trial& trial) {
  if (!trial.wanted("discover")) return;
  Texts texts = trial.workload.texts("metadata.txt");
  tools::Duck duck;
  texts.set_from(duck, "marks");
  texts.set("TABLE", "few");
  const std::string rows = trial.workload.generated("metadata", texts, "@GENERATE@");
  Rig demo(trial, "demo", rows);
  demo.load_demo();
  measure_dimensions(trial, texts, rows, demo);
  measure_tables(trial, texts, rows, demo);
  measure_members(trial, texts, rows, demo);
}

}  // namespace ck::bench
