#include <array>

#include "engine/rowsets/answer.h"
#include "engine/source_environment.h"
#include "process/source_check.h"

namespace ck::engine::rowsets {
namespace {

constexpr Field kColumns[] = {{"DATABASE_NAME"}, {"DATA_SOURCE"}, {"OBJECT_TYPE"},
                              {"OBJECT_NAME"},   {"RESULT"},      {"MESSAGE"}};
constexpr Restriction kRestrictions[] = {{"DATABASE_NAME"}};

/// A tool that reads every rowset must not thereby log in to every source, so only databases that are named count.
void list_findings(Answer& answer) {
  const ServerView& server = answer.server();
  for (const Value& name : answer.given("DATABASE_NAME")) {
    const auto database = server.find(to_text(name));
    if (!database) fail(ErrorKind::NotFound, "The database '{}' does not exist.", to_text(name));
    const process::Environment environment = source_environment(*server.options, *database->definition());
    for (const process::Finding& finding : process::check_sources(database->model(), environment, server.job)) {
      constexpr std::array kVerdicts = {"Passed", "Warning", "Failed"};
      answer.add({{"DATABASE_NAME", database->model().label.name},
                  {"DATA_SOURCE", finding.data_source},
                  {"OBJECT_TYPE", finding.kind},
                  {"OBJECT_NAME", finding.object},
                  {"RESULT", kVerdicts[static_cast<std::size_t>(finding.verdict)]},
                  {"MESSAGE", optional_text(finding.message)}});
    }
  }
}

}  // namespace

const Schema kSourceChecks{
    "CUBEKILN_SOURCE_CHECKS",
    "3D6A91F4-58C2-4B7E-A1D9-0E7F42C6B815",
    "Tries the logins and queries of the database that DATABASE_NAME names, without loading rows.",
    kColumns,
    kRestrictions,
    list_findings};

}  // namespace ck::engine::rowsets
