// The same Discover, with the same rows as its answer, on a model the size of the demo and on a very large one.

#include "base/error.h"
#include "bench/rig.h"

namespace ck::bench {
namespace {

using engine::Discover;

/// A request takes a fraction of a millisecond, so each run has many.
constexpr int kRequestsPerRun = 20;

class Comparison {
 public:
  Comparison(const Trial& trial, const std::string& name, const std::string& rows)
      : small(trial, name + "-small", rows), large(trial, name + "-large", rows), trial_(trial) {}

  Rig small;
  Rig large;

  /// Both must answer with that many rows.
  void measure(const std::string& name, const Discover& request, std::size_t rows) {
    for (Rig* rig : {&small, &large}) {
      if (rig->discover(request).response().rowset().rows.size() == rows) continue;
      fail(ErrorKind::Invalid, "The answer to '{}' should have {} rows.", name, rows);
    }
    std::vector<double> of_small, of_large;
    for (int run = 0; run <= trial_.method.runs * kRequestsPerRun; ++run) {
      of_small.push_back(small.discover(request).milliseconds);
      of_large.push_back(large.discover(request).milliseconds);
    }
    trial_.record({"discover: " + name, median(of_small), median(of_large)});
  }

 private:
  const Trial& trial_;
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

void measure_dimensions(const Trial& trial, const Texts& texts, const std::string& rows) {
  Comparison sides(trial, "dimensions", rows);
  sides.small.deploy(tools::Sketch(repeated(texts, "cube", 4)));
  sides.large.deploy(tools::Sketch(repeated(texts, "cube", 200)));
  for (Rig* rig : {&sides.small, &sides.large}) rig->process("full");

  print_heading("By the number of dimensions (ms)", {"4", "200"});
  const decltype(Discover::restrictions) one{{"DIMENSION_UNIQUE_NAME", {"[D3]"}}};
  sides.measure("catalogs", {"DBSCHEMA_CATALOGS"}, 1);
  sides.measure("cubes", {"MDSCHEMA_CUBES"}, 1);
  sides.measure("measures", {"MDSCHEMA_MEASURES"}, 1);
  sides.measure("a dimension", {"MDSCHEMA_DIMENSIONS", one}, 1);
  sides.measure("its hierarchies", {"MDSCHEMA_HIERARCHIES", one}, 2);
  sides.measure("a hierarchy's levels", {"MDSCHEMA_LEVELS", {{"HIERARCHY_UNIQUE_NAME", {"[D3].[Kind]"}}}}, 2);
  sides.measure("a member", {"MDSCHEMA_MEMBERS", {{"MEMBER_UNIQUE_NAME", {"[D3].[Item].&[7]"}}}}, 1);
  sides.measure("a dimension's ASSL", {"DISCOVER_XML_METADATA", {{"DatabaseID", {"Test"}}, {"DimensionID", {"D3"}}}},
                1);
  sides.measure("the server's ASSL", {"DISCOVER_XML_METADATA", {{"ObjectExpansion", {"ExpandObject"}}}}, 1);
}

void measure_tables(const Trial& trial, const Texts& texts, const std::string& rows) {
  Comparison sides(trial, "tables", rows);
  for (const auto& [rig, count] : {std::pair(&sides.small, 4), std::pair(&sides.large, 500)}) {
    tools::TabularSketch sketch;
    sketch.merge(repeated(texts, "tabular", count));
    rig->deploy(sketch);
    rig->refresh("full");
  }

  print_heading("By the number of tables (ms)", {"4", "500"});
  sides.measure("tabular catalogs", {"DBSCHEMA_CATALOGS"}, 1);
  sides.measure("tabular cubes", {"MDSCHEMA_CUBES"}, 1);
  sides.measure("a table's hierarchies", {"MDSCHEMA_HIERARCHIES", {{"DIMENSION_UNIQUE_NAME", {"[T3]"}}}}, 2);
  sides.measure("a measure", {"MDSCHEMA_MEASURES", {{"MEASURE_NAME", {"M3"}}}}, 1);
  sides.measure("the model", {"TMSCHEMA_MODEL"}, 1);
  sides.measure("a table", {"TMSCHEMA_TABLES", {{"Name", {"T3"}}}}, 1);
  sides.measure("a partition", {"TMSCHEMA_PARTITIONS", {{"Name", {"T3"}}}}, 1);
  sides.measure("a table's columns", {"TMSCHEMA_COLUMNS", {{"TableID", {"3"}}}}, 3);
  sides.measure("the database's ASSL", {"DISCOVER_XML_METADATA", {{"DatabaseID", {"Test"}}}}, 1);
}

void measure_members(const Trial& trial, Texts texts, const std::string& rows) {
  Comparison sides(trial, "members", rows);
  for (const auto& [rig, table] : {std::pair(&sides.small, "few"), std::pair(&sides.large, "many")}) {
    texts.set("TABLE", table);
    rig->deploy(tools::Sketch(repeated(texts, "cube", 1)));
    rig->process("full");
  }

  print_heading("By the number of members (ms)", {"100", texts.filled("@MEMBERS@")});
  const auto member = [](const std::string& name, const char* relatives) {
    return Discover{"MDSCHEMA_MEMBERS", {{"MEMBER_UNIQUE_NAME", {"[D0].[Item]." + name}}, {"TREE_OP", {relatives}}}};
  };
  sides.measure("a member by key", member("&[77]", "8"), 1);
  sides.measure("its ancestors", member("&[77]", "32"), 1);
  sides.measure("a member by name", member("[77]", "8"), 1);
}

}  // namespace

void measure_metadata(const Trial& trial) {
  if (!trial.wanted("discover")) return;
  Texts texts = trial.workload.texts("metadata.txt");
  tools::Duck duck;
  texts.set_from(duck, "marks");
  texts.set("TABLE", "few");
  const std::string rows = trial.workload.generated("metadata", texts, "@GENERATE@");
  measure_dimensions(trial, texts, rows);
  measure_tables(trial, texts, rows);
  measure_members(trial, texts, rows);
}

}  // namespace ck::bench
