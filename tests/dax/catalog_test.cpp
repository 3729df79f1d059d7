#include "dax/catalog.h"

#include <gmock/gmock.h>

#include "base/files.h"
#include "dax/query.h"

namespace ck::dax {
namespace {

/// The names in the table under a page's heading.
std::vector<std::string> listed_in(const std::string& page, std::string_view heading = "## Functions") {
  const std::string text = read_file(page);
  const std::size_t table = text.find("\n|", text.find(heading));
  const std::size_t end = text.find("\n\n", table);
  std::vector<std::string> names;
  for (std::size_t open = text.find('`', table); open < end;) {
    const std::size_t close = text.find('`', open + 1);
    names.push_back(text.substr(open + 1, close - open - 1));
    open = text.find('`', close + 1);
  }
  return names;
}

TEST(Catalog, TheManualListsEachFunctionOnce) {
  std::vector<std::string> listed = listed_in("docs/dax.md");
  listed.append_range(listed_in("docs/dax-scalar-functions.md"));
  for (const std::string& name : listed_in("docs/dax-metadata.md", "## INFO functions")) {
    if (!name.contains('_') && name != "INFO." && name != "TMSCHEMA" && name != "DISCOVER")
      listed.push_back("INFO." + name);
  }
  std::vector<std::string> known;
  for (const Function& function : all_functions()) known.emplace_back(function.name);
  std::ranges::sort(listed);
  std::vector<std::string> differing;
  std::ranges::set_symmetric_difference(listed, known, std::back_inserter(differing));
  EXPECT_THAT(differing, testing::IsEmpty());
}

TEST(Query, IsToldFromMdxAfterItsComments) {
  EXPECT_TRUE(is_query("\uFEFF// a\r\n-- b\n/* SELECT */ define VAR x = 1 EVALUATE {x}"));
  EXPECT_TRUE(is_query("Evaluate{1}"));
  EXPECT_FALSE(is_query("/* EVALUATE */ SELECT FROM [Cube]"));
  EXPECT_FALSE(is_query("EVALUATED"));
  EXPECT_FALSE(is_query("// EVALUATE"));
  EXPECT_FALSE(is_query(""));
}

}  // namespace
}  // namespace ck::dax
