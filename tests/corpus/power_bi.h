#pragma once

#include "corpus/tabular_refresh.h"

namespace ck::corpus {

/// What a model of Adventure Works calls the fields of a report on its Internet sales.
struct ReportFields {
  std::string category;
  std::string color;
  std::string year;
  std::string date;  ///< A column of dates.
  std::string sales;
  std::string format;     ///< The format string of `sales`.
  std::string quantity;   ///< An expression.
  std::string year_text;  ///< What stands before the number in the values of `year`. Empty if they are numbers.
};

/// Sends the query of each kind of Power BI visual, and has SQL on the source tables judge the answers.
void check_power_bi(const ReportFields& fields, tools::Duck& duck,
                    const std::function<engine::Response(const std::string&)>& run);

}  // namespace ck::corpus
