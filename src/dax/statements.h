#pragma once

#include "dax/query.h"

namespace ck::dax {

class Evaluator;

/// Parses a query, binds it with the evaluator's library, and answers each `EVALUATE`.
std::vector<Answer> answer_query(std::string_view text, const std::map<std::string, Value, std::less<>>& parameters,
                                 const Caller& caller, Evaluator& evaluator);

}  // namespace ck::dax
