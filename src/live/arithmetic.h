#pragma once

#include "live/question.h"
#include "live/speech.h"

namespace ck::live {

/// What a row adds to a total, by the rules of scan/formula.h for nulls, types and rounding.
Operand spell(const Number& number, const Speech& speech,
              const std::function<Operand(std::size_t table, std::size_t column)>& column);

}  // namespace ck::live
