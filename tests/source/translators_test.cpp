// The engines that run translation_test.cpp in this suite.

#include "source/postgres_fixture.h"
#include "source/translation_fixture.h"

namespace ck::source {
namespace {

std::string in_postgres(const test::Scratch& folder) {
  auto database = new_database();
  for (const std::string name : {"One", "People", "Cities"})
    copy_to_postgres(folder.path(name + ".parquet"), database, name);
  return database.url();
}

INSTANTIATE_TEST_SUITE_P(, Translation,
                         testing::Values(Translator{"DuckDb",
                                                    [](const test::Scratch& folder) { return folder.path(); }},
                                         Translator{"PostgreSql", in_postgres}),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace ck::source
