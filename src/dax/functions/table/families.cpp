#include "dax/functions/table/families.h"

#include "dax/functions/time/families.h"

namespace ck::dax {

std::span<const FunctionFamily> table_families() {
  static const FunctionFamily kFamilies[] = {column_functions(),       generating_functions(), grouping_functions(),
                                             join_functions(),         set_functions(),        selection_functions(),
                                             ranking_functions(),      lookup_functions(),     statistics_functions(),
                                             cash_flow_functions(),    regression_functions(), window_functions(),
                                             missing_item_functions(), period_functions(),     working_day_functions(),
                                             chart_functions(),        inspection_functions()};
  return kFamilies;
}

}  // namespace ck::dax
