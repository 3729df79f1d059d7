#pragma once

#include "mining/algorithm.h"

namespace ck::mining {

Algorithm association_rules();
Algorithm clustering();
Algorithm decision_trees();
Algorithm linear_regression();
Algorithm logistic_regression();
Algorithm naive_bayes();
Algorithm neural_network();
Algorithm sequence_clustering();
Algorithm time_series();

}  // namespace ck::mining
