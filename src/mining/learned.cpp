#include "mining/learned.h"

namespace ck::mining {

double Training::number(std::string_view parameter) const { return parameter_number(model, parameter); }

std::string Training::text(std::string_view parameter) const { return parameter_text(model, parameter); }

const std::vector<Series>& Learned::series() const {
  static const std::vector<Series> none;
  return none;
}

std::vector<Forecast> Learned::forecast(std::size_t, std::size_t, std::size_t) const {
  fail(ErrorKind::Invalid,
       "The algorithm of this mining model does not forecast. Use a model of Microsoft_Time_Series.");
}

}  // namespace ck::mining
