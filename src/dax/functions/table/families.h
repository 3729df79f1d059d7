#pragma once

// The functions of each file in this folder.

#include "dax/function.h"

namespace ck::dax {

FunctionFamily column_functions();
FunctionFamily generating_functions();
FunctionFamily grouping_functions();
FunctionFamily join_functions();
FunctionFamily set_functions();
FunctionFamily selection_functions();
FunctionFamily ranking_functions();
FunctionFamily lookup_functions();
FunctionFamily statistics_functions();
FunctionFamily cash_flow_functions();
FunctionFamily regression_functions();
FunctionFamily window_functions();
FunctionFamily missing_item_functions();
FunctionFamily chart_functions();
FunctionFamily inspection_functions();

}  // namespace ck::dax
