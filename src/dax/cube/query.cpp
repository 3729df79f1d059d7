#include "dax/cube/query.h"

#include "dax/cube/cube_measures.h"
#include "dax/evaluator.h"
#include "dax/statements.h"

namespace ck::dax {

std::vector<Answer> query_cube(std::string_view text, const std::map<std::string, Value, std::less<>>& parameters,
                               const Caller& caller, const semantic::CubeTables& tables, semantic::CellEvaluator& cells,
                               const Job& job) {
  const semantic::Reader reader(tables, job);
  CubeMeasures measures(tables, cells, reader);
  const Library library(tables.model(), {}, std::bind_front(&CubeMeasures::bind, &measures));
  Evaluator evaluator(library, reader);
  evaluator.cube = &measures;
  return answer_query(text, parameters, caller, evaluator);
}

}  // namespace ck::dax
