// Every kind of commit on a disk that fails at each step in turn, and every stored file with a flipped byte.

#include <ranges>

#include "base/text.h"
#include "engine/jobs/jobs.h"
#include "engine/operations.h"
#include "engine/shop.h"
#include "engine/versions/kept.h"
#include "faults/faulty_disk.h"
#include "support/tabular_sketch.h"

namespace ck::test {
namespace {

using Change = FaultyDisk::Change;
using Image = std::shared_ptr<FaultyDisk::Node>;
using engine::Request;
using testing::AnyOf;

constexpr std::string_view kCube = R"(
database Shop
table early product:int amount:int
table late product:int amount:int
table product id:int name:text kind:text
dimension Product product
  attribute Product id name=name
  attribute Kind kind
cube Retail
  group Sales early
    measure Amount amount
    link Product product
    aggregation Kinds Product.Kind
    partition Early early
    partition Late late
)";

constexpr std::string_view kTables = R"(
database Shop
structured Source
table Product product
  partition Product m as Source{[Schema = "dbo", Item = "product"]}[Data]
  column id:int
  column name:text
  column kind:text
table Sales early
  column product:int
  column amount:int
  column Twice as Sales[amount] * 2
  partition Early m as Source{[Schema = "dbo", Item = "early"]}[Data]
  partition Late m as Source{[Schema = "dbo", Item = "late"]}[Data]
relationship Sales.product Product.id
)";

/// The parameter tells whether the database is tabular.
class FaultTest : public testing::TestWithParam<bool> {
 protected:
  struct Commit {
    std::string name;
    Request request;
    std::function<void()> change_source = [] {};
  };

  FaultTest() {
    // The history and the sources' temporary files are not written through the store's interface.
    for (const char* part : {"data/history", "data/scratch"}) std::filesystem::create_directories(files.path(part));
    files.write("source/product.csv", "id,name,kind\n1,Bike,Gear\n2,Cap,Wear\n");
    set_sales("early", "1,1\n2,2\n1,4\n");
    set_sales("late", "1,8\n2,16\n2,32\n");
    open();
  }

  void set_sales(std::string_view table, std::string_view rows) const {
    files.write(ck::format("source/{}.csv", table), ck::format("product,amount\n{}", rows));
  }

  Request deployment(std::string_view changes = "") const {
    engine::Deploy deploy{.sources = {{"", files.path("source")}}};
    if (GetParam()) {
      tools::TabularSketch sketch;
      sketch.merge(kTables);
      sketch.merge(changes.empty() ? "" : ck::format("table Sales\n  partition {} as SELECT * FROM late", changes));
      deploy.bim = sketch.json();
    } else {
      tools::Sketch sketch(kCube);
      sketch.merge(changes.empty() ? "" : ck::format("cube Retail\n  group Sales\n    partition {} late", changes));
      deploy.database = sketch.assl();
    }
    return {std::move(deploy)};
  }

  /// One after another, they take a database through its life.
  std::vector<Commit> commits() const {
    const auto either = [](const Request& cube, std::string_view tmsl) { return GetParam() ? statement(tmsl) : cube; };
    const std::string group =
        "<DatabaseID>Shop</DatabaseID><CubeID>Retail</CubeID><MeasureGroupID>Sales</MeasureGroupID>";
    const std::string merge = ck::format(
        "<Sources><Source>{0}<PartitionID>Late</PartitionID></Source></Sources>"
        "<Target>{0}<PartitionID>Early</PartitionID></Target>",
        group);
    return {
        {"deploy", deployment()},
        {"process", either(process(), R"({"refresh": {"type": "full", "objects": [{"database": "Shop"}]}})")},
        {"refresh", statement(R"({"refreshChanges": {"database": "Shop"}})"),
         [this] {
           files.write("source/product.csv", "id,name,kind\n1,Bike,Wear\n2,Cap,Wear\n3,Oil,Care\n");
           set_sales("late", "1,8\n3,64\n2,32\n");
         }},
        {"append",
         either(
             process("add partition Retail/Sales/Late"),
             R"({"refresh": {"type": "add", "objects": [{"database": "Shop", "table": "Sales", "partition": "Late"}]}})"),
         [this] { set_sales("late", "3,128\n"); }},
        {"deploy again", deployment("Spare")},
        {"merge", either(command("MergePartitions", merge), R"({"mergePartitions": {"sources": ["Late"],
             "target": {"database": "Shop", "table": "Sales", "partition": "Early"}}})")},
        {"rollback", statement(R"({"rollback": {"database": "Shop"}})")},
        {"delete", either(command("Delete", "<Object><DatabaseID>Shop</DatabaseID></Object>"),
                          R"({"delete": {"object": {"database": "Shop"}}})")},
    };
  }

  void open(const Image& image = nullptr) {
    engine.reset();
    disk.permits = [](Change) { return true; };
    if (image) disk.load(*image);
    engine.emplace(options);
  }

  engine::Response run(const Request& request) { return engine->execute(request, {"admin", true}, {}); }

  /// The answers to queries that between them read every column, or their errors.
  std::vector<std::string> answers() {
    std::vector<std::string> texts;
    using Queries = std::vector<std::string_view>;
    for (const std::string_view query :
         GetParam()
             ? Queries{"EVALUATE Product ORDER BY Product[id]",
                       "EVALUATE ADDCOLUMNS(Sales, \"Name\", RELATED(Product[name])) ORDER BY Sales[amount]"}
             : Queries{
                   "SELECT Amount ON 0, [Product].[Kind].[Kind] ON 1 FROM Retail",
                   "SELECT Amount ON 0, [Product].[Kind].[Kind] * [Product].[Product].[Product] ON 1 FROM Retail"}) {
      Request request = statement(query);
      request.properties.set("Format", "Tabular");
      const engine::Response response = run(request);
      std::string& text = texts.emplace_back(error_text(response));
      if (!text.empty()) continue;
      for (const Value& value : response.rowset().rows | std::views::join) text += to_text(value) + ' ';
    }
    return texts;
  }

  /// All that tells one version from another.
  std::string state() {
    const auto listing = engine->jobs().catalog.listing();
    if (!listing->damaged.empty()) return listing->damaged.front().error;
    if (listing->databases.empty()) return "none";
    std::string text = join(answers(), "\n");
    for (const auto& kept : engine::KeptVersions(engine->jobs().catalog, "Shop").all())
      text += ck::format(" v{}", kept.number);
    for (const refresh::Subject subject = engine::subject_of(*listing->databases[0]);
         const auto& table : subject.tables()) {
      for (const refresh::Part& part : table.parts) text += ck::format(" {}={}", part.name, part.rows());
    }
    return text;
  }

  /// Calls `test` for each commit, with the disk and the state before it, and the state after it.
  void for_each_commit(
      const std::function<void(const Request&, const Image&, const std::string&, const std::string&)>& test) {
    for (const Commit& commit : commits()) {
      SCOPED_TRACE(commit.name);
      commit.change_source();
      const std::string before = state();
      const Image start = disk.image();
      ASSERT_EQ(error_text(run(commit.request)), "");
      const std::string after = state();
      ASSERT_NE(before, after);
      const Image end = disk.image();
      test(commit.request, start, before, after);
      ASSERT_FALSE(HasFailure());
      open(end);
    }
  }

  /// Makes the disk refuse the change with this number, and those after it for which `persists` says so.
  void try_each_failure(const std::function<bool(Change)>& persists) {
    for_each_commit(
        [&](const Request& request, const Image& start, const std::string& before, const std::string& after) {
          for (int step = 0; !HasFailure(); ++step) {
            SCOPED_TRACE(step);
            open(start);
            int changes = 0;
            disk.permits = [&](Change change) {
              const int number = changes++;
              return number < step || (number > step && !persists(change));
            };
            const std::string error = error_text(run(request));
            EXPECT_THAT(error, AnyOf("", HasSubstr("The disk failed")));
            EXPECT_THAT(state(), AnyOf(after, error.empty() ? after : before));
            disk.permits = [](Change) { return true; };
            ++failures;
            if (changes <= step) break;

            // Once the disk is mended, the command works, or else says that it takes a restart.
            const bool is_done = error.empty() || (state() == before && run(request).error() == nullptr);
            const Image kept = disk.image();
            open(disk.after_loss([] { return false; }));
            EXPECT_THAT(state(), AnyOf(after, is_done ? after : before));
            if (is_done) continue;
            open(kept);
            if (state() == before) run(request).checked();
            EXPECT_EQ(state(), after);
          }
        });
    RecordProperty("failures", failures);
  }

  Scratch files;
  FaultyDisk disk;
  engine::Options options{.folder = files.path("data"), .settings = {.index_threshold = 1}, .file_system = &disk};
  std::optional<engine::Engine> engine;
  int failures = 0;
};

INSTANTIATE_TEST_SUITE_P(, FaultTest, testing::Bool(),
                         [](const auto& kind) { return kind.param ? "Tabular" : "Cube"; });

TEST_P(FaultTest, OneFailedWriteSyncOrRenameLeavesTheOldVersionOrTheNew) {
  try_each_failure([](Change) { return false; });
}

TEST_P(FaultTest, AFullDiskLeavesTheOldVersionOrTheNew) {
  try_each_failure([](Change change) { return change == Change::Write; });
}

TEST_P(FaultTest, LosingPowerAtAnyStepLeavesTheOldVersionOrTheNew) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  const auto remains = [&] {
    return std::vector{disk.image(), disk.after_loss([] { return false; }),
                       disk.after_loss([&] { return random() % 2 == 0; })};
  };
  for_each_commit([&](const Request& request, const Image& start, const std::string& before, const std::string& after) {
    open(start);
    std::vector<Image> during;
    disk.permits = [&](Change) { return during.append_range(remains()), true; };
    run(request).checked();
    disk.permits = [](Change) { return true; };
    for (const Image& acknowledged : remains()) {
      open(acknowledged);
      EXPECT_EQ(state(), after);
    }
    for (const Image& image : during) {
      open(image);
      ASSERT_THAT(state(), AnyOf(before, after)) << &image - during.data();
    }
    failures += static_cast<int>(during.size());
  });
  RecordProperty("failures", failures);
}

TEST_P(FaultTest, AFlippedByteIsReportedAndNeverAnsweredFrom) {
  options.kept_versions = 0;
  open();
  for (const Commit& commit : commits() | std::views::take(4)) {
    commit.change_source();
    run(commit.request).checked();
  }
  const std::vector<std::string> right = answers();
  const Image sound = disk.image();
  const std::string store = ck::format("{}/databases/{}", engine->folder(), engine::folder_name("Shop"));
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  for (const std::string& name : disk.list(store)) {
    const std::string path = ck::format("{}/{}", store, name);
    // Blocks begin at multiples of 64 bytes, so this meets each of them.
    for (std::size_t line = 0; line < disk.bytes_of(path).size(); line += 64, ++failures) {
      SCOPED_TRACE(ck::format("{} at {}", name, line));
      engine.reset();
      disk.load(*sound);
      std::string& bytes = disk.bytes_of(path);
      bytes[line + (random() % 2 == 0 ? 0 : random() % std::min<std::size_t>(64, bytes.size() - line))] ^=
          1 << random() % 8;
      open();
      const std::vector<std::string> given = answers();
      bool is_reported = false;
      for (std::size_t query = 0; query < right.size(); ++query) {
        is_reported = is_reported || given[query] != right[query];
        ASSERT_THAT(given[query], AnyOf(right[query], HasSubstr(name)));
      }
      // No query may need this part, but whatever reads it is told.
      if (is_reported) continue;
      const auto read_all = [&] {
        const store::BlockReader reader(disk, path);
        for (std::size_t block = 0; block < reader.block_count(); ++block) reader.block(block);
      };
      ASSERT_THAT(error_of(read_all), HasSubstr(name));
    }
  }
  RecordProperty("failures", failures);
}

}  // namespace
}  // namespace ck::test
