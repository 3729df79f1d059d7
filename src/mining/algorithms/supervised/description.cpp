#include "mining/algorithms/supervised/description.h"

#include <algorithm>

#include "base/text.h"
#include "base/xml.h"

namespace ck::mining::supervised {
namespace {

int value_type(const Attribute& attribute, State state) {
  if (state == kMissing) return 1;
  if (attribute.kind == Attribute::Kind::Presence) return 2;
  if (attribute.is_continuous()) return 3;
  return attribute.kind == Attribute::Kind::Discretized ? 5 : 4;
}

}  // namespace

Share share_of(const Attribute& attribute, State state) {
  const int type = value_type(attribute, state);
  return {.attribute = attribute.name, .value = type == 3 ? Value() : attribute.describe(state), .value_type = type};
}

std::vector<Share> distribution_of(const Attribute& attribute, const Summary& summary) {
  const double total = std::max(1.0, std::ranges::fold_left(summary.counts, 0.0, std::plus()));
  std::vector<Share> shares;
  for (Code code = 0; code < summary.size(); ++code) {
    Share& share = shares.emplace_back(share_of(attribute, summary.states[code]));
    share.support = summary.counts[code];
    share.probability = share.support / total;
  }
  if (attribute.is_continuous()) {
    shares.back().value = summary.mean;
    shares.back().variance = summary.variance;
  }
  return shares;
}

std::vector<Share> marginal_distribution(const Subject& subject, const Census& census) {
  std::vector<Share> shares;
  for (std::size_t attribute = 0; attribute < subject.attributes.size(); ++attribute) {
    shares.append_range(distribution_of(subject.attributes[attribute], census.summaries[attribute]));
  }
  return shares;
}

std::string predicate(const Attribute& attribute, std::string_view operation, std::string_view value) {
  std::string text = "<SimplePredicate field=\"";
  xml::escape(attribute.name, text);
  text += ck::format("\" operator=\"{}", operation);
  if (!operation.ends_with("Missing")) {
    text += "\" value=\"";
    xml::escape(value, text);
  }
  return text + "\"/>";
}

std::string state_predicate(const Attribute& attribute, State state, bool holds) {
  if (state == kMissing || attribute.kind == Attribute::Kind::Presence) {
    return predicate(attribute, (state == kMissing) == holds ? "isMissing" : "isNotMissing", "");
  }
  return predicate(attribute, holds ? "equal" : "notEqual", attribute.describe(state));
}

std::string compound_predicate(std::string_view operation, std::span<const std::string> parts) {
  if (parts.size() == 1) return parts.front();
  return ck::format("<CompoundPredicate booleanOperator=\"{}\">{}</CompoundPredicate>", operation, join(parts, ""));
}

}  // namespace ck::mining::supervised
