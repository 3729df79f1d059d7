// The folder examples/: each language does the same four jobs.

#include "clients/office.h"

namespace ck::test {
namespace {

using testing::Optional;

constexpr const char* kNovember = "SELECT * FROM sales WHERE period = 202411";

class Examples : public Office, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    if (!has_libraries() && (GetParam() == "powershell" || GetParam() == "csharp")) GTEST_SKIP() << kNoLibraries;
  }

  /// The words are the job and its arguments. curl has them in its file.
  std::optional<std::string> run(std::vector<std::string> words, const std::string& script,
                                 const std::string& file) const {
    if (GetParam() == "curl") return failure_of({"examples/curl/send.sh", "examples/curl/" + file});
    if (GetParam() == "csharp") return failure_of(powershell("tests/clients/powershell/CSharp.ps1", words));
    if (GetParam() == "powershell") {
      return failure_of(powershell("examples/powershell/" + script, {words.begin() + 1, words.end()}));
    }
    words.insert(words.begin(), "examples/python/tasks.py");
    return failure_of(words);
  }
};

TEST_P(Examples, BackUp) {
  for (int i = 0; i < 2; ++i) {
    ASSERT_EQ(run({"backup", "Shop", "Shop.abf"}, "Backup-Database.ps1", "backup.xmla"), std::nullopt);
  }
  send(*owner,
       command("Restore", "<File>Shop.abf</File><DatabaseName>Copy</DatabaseName><DatabaseID>Copy</DatabaseID>"))
      .checked();
  EXPECT_EQ(cell_text(send(*owner, total_query("Copy"))), "1111");
}

TEST_P(Examples, LoadACubeInFullOrInPart) {
  const auto load = [&](const std::string& months, const std::string& file) {
    return run({"load", "Shop", "Retail", months, "2024-10-15"}, "Invoke-CubeLoad.ps1", file);
  };
  const auto finance = [&] { return cell_text(send(*owner, statement("SELECT FROM Finance"))); };
  set_sales(2);
  ASSERT_EQ(load("2", "load-incremental.xmla"), std::nullopt);
  EXPECT_EQ(cube_total(), "2221");
  EXPECT_EQ(finance(), "11111");

  set_sales(3);
  ASSERT_EQ(load("0", "load-full.xmla"), std::nullopt);
  EXPECT_EQ(cube_total(), "3333");
  EXPECT_NE(finance(), "11111");

  shop.write("source/sales.csv", "product,amount,period\n7,1,202410\n");
  EXPECT_THAT(load("2", "load-incremental.xmla"), Optional(HasSubstr("7")));
  EXPECT_EQ(cube_total(), "3333");
}

TEST_P(Examples, CreateAPartitionOnceAndLoadItEachTime) {
  const auto set = [&] {
    return run({"partition", "Shop", "Retail", "Sales", "Sales 202411", kNovember}, "Set-Partition.ps1",
               "partition.xmla");
  };
  ASSERT_EQ(set(), std::nullopt);
  EXPECT_EQ(cube_total(), "11111");
  set_sales(2);
  ASSERT_EQ(set(), std::nullopt);
  EXPECT_EQ(cube_total(), "21111");
}

TEST_P(Examples, AddRowsWithAnOverride) {
  const auto add = [&] { return run({"add", "Store", "Sales", "Sales", kNovember}, "Add-Rows.ps1", "add-rows.json"); };
  ASSERT_EQ(add(), std::nullopt);
  EXPECT_EQ(model_total(), "11111");
  EXPECT_THAT(
      to_text(send(*owner, statement("EVALUATE INFO.PARTITIONS()", "Store")).rowset().at(0, "[QueryDefinition]")),
      HasSubstr("<> 202411"));
  EXPECT_THAT(add(), Optional(HasSubstr("AllowRepeatedAdd")));
  EXPECT_EQ(model_total(), "11111");
}

INSTANTIATE_TEST_SUITE_P(, Examples, testing::Values("curl", "python", "powershell", "csharp"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace ck::test
