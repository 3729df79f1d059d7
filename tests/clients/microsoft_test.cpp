// Microsoft's own libraries, hosted in PowerShell. The scripts hold the checks.

#include "clients/office.h"

namespace ck::test {
namespace {

class Microsoft : public Office {
 protected:
  void SetUp() override {
    if (!has_libraries()) GTEST_SKIP() << kNoLibraries;
  }

  std::optional<std::string> run(const std::string& script, const std::vector<std::string>& arguments = {}) const {
    return failure_of(powershell("tests/clients/powershell/" + script, arguments));
  }
};

TEST_F(Microsoft, AdomdQueriesAndCancels) { EXPECT_EQ(run("Adomd.ps1"), std::nullopt); }

TEST_F(Microsoft, AmoRunsAPackageStepByStep) {
  set_sales(2);
  EXPECT_EQ(run("Package.ps1"), std::nullopt);
}

TEST_F(Microsoft, AmoHearsATrace) { EXPECT_EQ(run("Trace.ps1"), std::nullopt); }

TEST_F(Microsoft, AdomdAndAmoMine) { EXPECT_EQ(run("Mining.ps1"), std::nullopt); }

TEST_F(Microsoft, TomBuildsAndChangesAModel) { EXPECT_EQ(run("Model.ps1", {shop.path("source")}), std::nullopt); }

TEST_F(Microsoft, TomReadsBackTheModelsThatItSaves) {
  if (corpus_path("corpus").empty()) GTEST_SKIP() << "The corpus is not here.";
  std::vector<std::string> files{"tests/clients/powershell/everything.bim"};
  for (const char* name : {"adventureworks-tabular-1200/Model.bim", "adventureworks-tabular-1400/Model.bim",
                           "adventureworks-tabular-1400-m/Model.bim", "directquery-1400/Model.bim"}) {
    files.push_back(corpus_path(ck::format("corpus/{}", name)));
  }
  EXPECT_EQ(run("RoundTrip.ps1", files), std::nullopt);
}

TEST_F(Microsoft, AJobStepFailsWithItsCommand) {
  const auto step = [&](const std::string& file) {
    return failure_of(powershell("examples/powershell/Invoke-Xmla.ps1", {"examples/curl/" + file}));
  };
  EXPECT_EQ(step("add-rows.json"), std::nullopt);
  EXPECT_EQ(model_total(), "11111");
  shop.write("source/sales.csv", "other\n1\n");
  EXPECT_THAT(step("partition.xmla"), testing::Optional(HasSubstr("period")));
  EXPECT_EQ(cube_total(), "1111");
}

}  // namespace
}  // namespace ck::test
