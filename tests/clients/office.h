#pragma once

// A running server with a cube and a tabular model, for clients that are other programs.

#include <cstdlib>

#include "base/files.h"
#include "base/text.h"
#include "engine/shop.h"
#include "http/client.h"
#include "http/raw_client.h"
#include "support/server_process.h"
#include "support/tabular_sketch.h"

namespace ck::test {

/// `Finance` shares a dimension with `Retail`, and has one of its own.
inline constexpr std::string_view kOfficeCubes = R"(
database Shop
table sales product:int amount:decimal period:int
table product id:int name:text
dimension Product product
  attribute Product id name=name
dimension Account product
  attribute Account id
cube Retail
  dimension Product
  group Sales sales
    measure Amount amount
    link Product product
    partition "Sales 202408" as SELECT * FROM sales WHERE period = 202408
    partition "Sales 202409" as SELECT * FROM sales WHERE period = 202409
    partition "Sales 202410" as SELECT * FROM sales WHERE period = 202410
    partition Undated as SELECT * FROM sales WHERE period = 999999
cube Finance
  group Costs sales
    measure Cost amount
    link Product product
    link Account product
)";

inline constexpr std::string_view kOfficeModel = R"(
database Store
table Sales sales
  column product:int
  column amount:decimal
  measure Total as SUM(Sales[amount])
  partition Sales as SELECT * FROM sales WHERE period <> 202411
)";

class Office : public testing::Test {
 protected:
  /// Both databases total 1111. The sale of November is in neither.
  Office() {
    set_sales(1);
    tools::TabularSketch model;
    model.merge(kOfficeModel);
    send(*owner, {engine::Deploy{tools::Sketch(kOfficeCubes).assl(), {{"", shop.path("source")}}}}).checked();
    send(*owner, {engine::Deploy{.sources = {{"", shop.path("source")}}, .bim = model.json()}}).checked();
    send(*owner, process()).checked();
    send(*owner, statement(R"({"refresh": {"type": "full", "objects": [{"database": "Store"}]}})")).checked();
  }

  /// Each period has its own decimal place, so a total tells which were loaded when.
  void set_sales(int digit) const {
    shop.write("source/sales.csv",
               ck::format("product,amount,period\n1,{0},202408\n2,{0}0,202409\n1,{0}00,202410\n1,{0}000,999999\n"
                          "2,{0}0000,202411\n",
                          digit));
  }

  std::string cube_total() const { return cell_text(send(*owner, total_query())); }
  std::string model_total() const {
    return to_text(send(*owner, statement("EVALUATE {[Total]}", "Store")).rowset().rows[0][0]);
  }

  /// Nothing if the program succeeds, and else what it printed.
  std::optional<std::string> failure_of(const std::vector<std::string>& words) const {
    std::string line = ck::format(
        "CUBEKILN_URL={} CUBEKILN_USER=admin CUBEKILN_PASSWORD='{}' NO_COLOR=1 no_proxy=127.0.0.1 "
        "POWERSHELL_TELEMETRY_OPTOUT=1 POWERSHELL_UPDATECHECK=Off >'{}' 2>&1",
        server.url(), kPassword, shop.path("printed"));
    for (const std::string& word : words) line += ck::format(" '{}'", word);
    // NOLINTNEXTLINE(bugprone-command-processor): the test's own fixed command.
    return std::system(line.c_str()) == 0 ? std::nullopt : std::optional(read_file(shop.path("printed")));
  }

  Shop shop;
  tools::ServerProcess server{{.program = CUBEKILN_PROGRAM,
                               .data_folder = shop.path("data"),
                               .log_file = shop.path("log"),
                               .admin_password = kPassword,
                               .arguments = {"--allow-files", shop.path("source")}}};
  std::unique_ptr<engine::Connection> owner = http::connect_to_folder({shop.path("data")});
};

inline constexpr const char* kNoLibraries =
    "Set CUBEKILN_MS_CLIENTS to the folder with Microsoft's libraries, and put pwsh on the path, to run this.";

inline bool has_libraries() { return std::getenv("CUBEKILN_MS_CLIENTS") != nullptr; }

inline std::vector<std::string> powershell(const std::string& script, std::vector<std::string> arguments = {}) {
  arguments.insert_range(arguments.begin(), std::vector<std::string>{"pwsh", "-NoProfile", "-File", script});
  return arguments;
}

}  // namespace ck::test
