#pragma once

// The pieces that the content of supervised models is made of.

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mining/algorithms/supervised/census.h"

namespace ck::mining::supervised {

// Microsoft's value types, beyond those of an attribute's own values.
inline constexpr int kCoefficient = 7;
inline constexpr int kScoreGain = 8;
inline constexpr int kRegressorStatistics = 9;
inline constexpr int kIntercept = 11;

Share share_of(const Attribute& attribute, State state);

/// A row for each code. A continuous attribute's mean and variance are the summary's.
std::vector<Share> distribution_of(const Attribute& attribute, const Summary& summary);
/// That of each attribute in turn.
std::vector<Share> marginal_distribution(const Subject& subject, const Census& census);

/// PMML's test of one attribute. `value` is empty for `isMissing` and `isNotMissing`.
std::string predicate(const Attribute& attribute, std::string_view operation, std::string_view value);
std::string state_predicate(const Attribute& attribute, State state, bool holds = true);
/// `operation` is `and` or `or`. A single part stands for itself.
std::string compound_predicate(std::string_view operation, std::span<const std::string> parts);

}  // namespace ck::mining::supervised
