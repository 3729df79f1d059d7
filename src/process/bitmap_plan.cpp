// Space has a price, in halvings of a filter's work for each bit a row. Every attribute takes the format that is worth
// most at that price, if any is worth something, and the price rises until they all fit the piece's allowance.
// If they would take too long to build, the least needed is struck off.

#include "process/bitmap_plan.h"

#include <algorithm>
#include <cmath>

#include "process/bitmap_survey.h"
#include "scan/stored.h"

namespace ck::process {
namespace {

/// The share of a piece's size that its indexes may add.
constexpr double kAllowance = 0.035;
constexpr double kLowestPrice = 0.5;
constexpr double kPriceStep = 1.125;
/// The time that building may take, in passes that make lists of codes. A load takes time by the column too.
constexpr double kPassesPerColumn = 0.8;
constexpr double kMinPasses = 7;
constexpr std::size_t kMaxIndexesPerColumn = 2;
/// Where the average segment spans less of a column's codes than this, the bounds do an index's work.
constexpr double kMinSpread = 1.0 / 32;
/// Where codes may be indexed, an attribute is indexed only if its rows lie together, and so need this few bits each.
constexpr double kMaxSecondBits = 0.5;
/// Lists may always be as long as fits in the smallest block.
constexpr double kMinListBytes = 48;
/// An exact index with zones no larger than this leaves little to gain for the attributes above it.
constexpr std::uint32_t kFineZoneRows = 4096;
constexpr std::uint32_t kInexact = UINT32_MAX;

double passes_for(bool of_codes, bool lists) { return (lists ? 1 : 2) + (of_codes ? 0 : 2); }

double packed_bytes(std::span<const store::Segment> segments) {
  std::uint64_t bits = 0;
  for (const store::Segment& segment : segments) {
    for (const store::ColumnSegment& column : segment.columns) {
      bits += std::uint64_t{column.rows} *
              (column.low.bounds.width() + column.high.bounds.width() + column.nulls.bounds.width());
    }
  }
  return static_cast<double>(bits) / 8;
}

bool bounds_suffice(const IndexedValues& codes, std::span<const store::Segment> segments) {
  store::Bounds all = codes.bounds(segments.front());
  double spans = 0;
  for (const store::Segment& segment : segments) {
    const store::Bounds bounds = codes.bounds(segment);
    all = {std::min(all.min, bounds.min), std::max(all.max, bounds.max)};
    spans += static_cast<double>(bounds.max - bounds.min);
  }
  return spans / static_cast<double>(segments.size()) <= kMinSpread * static_cast<double>(all.max - all.min);
}

std::vector<data::Grain> finest_first(const star::Schema& schema, const star::Fact& fact,
                                      std::span<const data::Grain> grains) {
  std::vector<std::pair<std::size_t, data::Grain>> by_height;
  for (const data::Grain grain : grains) {
    const star::Link& link = fact.links[grain.link];
    by_height.emplace_back(schema.dimension_of(link.role).path(link.granularity, grain.attribute).size(), grain);
  }
  std::ranges::sort(by_height);
  std::vector<data::Grain> sorted;
  sorted.reserve(grains.size());
  for (const auto& [height, grain] : by_height) sorted.push_back(grain);
  return sorted;
}

class Planner {
 public:
  Planner(const data::Snapshot& snapshot, star::FactId fact, const data::Piece& piece,
          std::span<const store::Segment> segments, std::span<const data::Grain> grains)
      : schema_(snapshot.schema()),
        fact_(schema_.facts[fact]),
        keys_(*snapshot.keys(fact)),
        segments_(segments),
        rows_(piece.rows),
        allowance_(kAllowance * packed_bytes(segments)),
        passes_(std::max(kMinPasses, kPassesPerColumn * static_cast<double>(piece.table.columns))),
        columns_(keys_.columns().size()) {
    for (const data::Index& index : piece.indexes) {
      if (!std::ranges::contains(grains, index.grain)) keep(index);
    }
    for (const data::Grain grain : finest_first(schema_, fact_, grains)) {
      candidates_.push_back({grain, IndexedValues(column_of(grain))});
      if (data::is_indexed_by_code(fact_, grain)) columns_[column_of(grain)].codes_wanted = true;
    }
  }

  std::vector<PlannedBitmap> plan() {
    std::vector<Choice> choices = choose_within_space();
    while (!choices.empty() && total(choices, &Choice::passes) > passes_) {
      least_needed(choices).candidate->survey.emplace();
      choices = choose_within_space();
    }
    const double bytes = total(choices, &Choice::bytes);
    // The length of lists is only an estimate, so they share what is left.
    const auto lists =
        std::ranges::count(choices, 0U, [](const Choice& one) { return one.option.format.bitmap_words; });
    std::vector<PlannedBitmap> planned;
    for (const auto& [candidate, option, worth] : choices) {
      planned.push_back({candidate->grain, candidate->values, option.format});
      if (option.format.bitmap_words > 0) continue;
      const double share = option.bytes + std::max(allowance_ - bytes, 0.0) / static_cast<double>(lists);
      planned.back().format.max_list_bytes =
          static_cast<std::size_t>(std::ceil(kMinListBytes + share / static_cast<double>(segments_.size())));
    }
    return planned;
  }

 private:
  struct Column {
    bool codes_wanted = false;
    std::optional<Survey> survey;  ///< Of the codes.
    std::shared_ptr<const data::Links> links;
  };
  struct Candidate {
    data::Grain grain;
    IndexedValues values;  ///< The codes, until a survey finds that ids are worth a look.
    std::optional<Survey> survey;
  };
  struct Choice {
    Candidate* candidate;
    Survey::Option option;
    double worth;

    double bytes() const { return option.bytes; }
    double passes() const { return passes_for(candidate->values.are_codes(), option.format.bitmap_words == 0); }
  };
  struct Taken {
    data::Grain grain;
    std::uint32_t zone_rows = 0;  ///< `kInexact` if values share bits.
  };

  static double total(std::span<const Choice> choices, double (Choice::*cost)() const) {
    double sum = 0;
    for (const Choice& choice : choices) sum += (choice.*cost)();
    return sum;
  }

  std::size_t column_of(data::Grain grain) const { return *keys_.layout().link_columns[grain.link]; }

  void keep(const data::Index& index) {
    Taken& taken = kept_.emplace_back(index.grain);
    for (std::size_t s = 0; s < segments_.size(); ++s) {
      const data::SegmentIndex part(index, s);
      allowance_ -= static_cast<double>(part.bytes());
      taken.zone_rows = std::max(taken.zone_rows, part.exact_zone_rows().value_or(kInexact));
    }
    const bool of_codes = data::is_indexed_by_code(fact_, index.grain);
    passes_ -= passes_for(of_codes, true);
    if (of_codes) columns_[column_of(index.grain)].codes_wanted = true;
  }

  /// The smallest zones in which other indexes find this attribute's members exactly, or 0 if its column has its fill.
  std::uint32_t served_zone_rows(data::Grain grain, std::span<const Taken> indexes) const {
    std::uint32_t smallest = kInexact;
    std::size_t count = 0;
    for (const auto& [other, zone_rows] : indexes) {
      if (column_of(other) != column_of(grain)) continue;
      if (++count == kMaxIndexesPerColumn) return 0;
      const bool is_below = other.link == grain.link &&
                            scan::rolls_up(schema_, fact_.links[grain.link], other.attribute, grain.attribute);
      if (is_below || data::is_indexed_by_code(fact_, other)) smallest = std::min(smallest, zone_rows);
    }
    return smallest;
  }

  Survey survey_of(Candidate& candidate) {
    const std::size_t place = column_of(candidate.grain);
    Column& column = columns_[place];
    const IndexedValues codes(place);
    if (!column.survey)
      column.survey = bounds_suffice(codes, segments_) ? Survey{.dense = true} : survey(codes, segments_, HUGE_VAL);
    if (data::is_indexed_by_code(fact_, candidate.grain)) return *column.survey;

    // Segments that are full of codes are full of the members above. And a small piece must not pay for reading links.
    const data::KeyColumn& keys = *keys_.columns()[place];
    if (column.survey->dense || rows_ < keys.code_count()) return {};
    const std::vector<std::size_t> links = keys_.layout().links_of(place);
    const std::size_t target = std::ranges::find(links, candidate.grain.link) - links.begin();
    if (!column.links) column.links = std::make_shared<data::Links>(keys.read_links());
    candidate.values = {place, column.links, target, keys.targets()[target], candidate.grain.attribute};
    return survey(candidate.values, segments_, column.codes_wanted ? kMaxSecondBits : HUGE_VAL);
  }

  std::vector<Choice> choose(double price) {
    const auto worth = [&](const Survey::Option& option) {
      return std::log2(option.gain) - price * 8 * option.bytes / static_cast<double>(rows_);
    };
    std::vector<Taken> taken = kept_;
    std::vector<Choice> choices;
    for (Candidate& candidate : candidates_) {
      const std::uint32_t served = served_zone_rows(candidate.grain, taken);
      if (served <= kFineZoneRows) continue;
      if (!candidate.survey) candidate.survey = survey_of(candidate);
      const std::vector<Survey::Option>& options = candidate.survey->options;
      // A second index must do twice as well as the first already does for this attribute, which is taken to be a
      // halving where the survey stopped at smaller zones.
      double to_beat = served == kInexact ? 0 : 2;
      for (const Survey::Option& option : options) {
        if (option.format.zone_rows == served) to_beat = std::max(to_beat, std::log2(2 * option.gain));
      }
      const auto best = std::ranges::max_element(options, {}, worth);
      if (best == options.end() || worth(*best) <= to_beat) continue;
      choices.push_back({&candidate, *best, worth(*best) - to_beat});
      taken.push_back({candidate.grain, best->exact ? best->format.zone_rows : kInexact});
    }
    return choices;
  }

  /// The weaker of a column's two goes first, since the other helps most of its filters too.
  Choice least_needed(std::span<const Choice> choices) const {
    return std::ranges::min(choices, {}, [&](const Choice& one) {
      const bool is_best = std::ranges::none_of(choices, [&](const Choice& other) {
        return column_of(other.candidate->grain) == column_of(one.candidate->grain) &&
               other.option.gain > one.option.gain;
      });
      return std::pair(is_best, one.worth / one.passes());
    });
  }

  std::vector<Choice> choose_within_space() {
    for (double price = kLowestPrice;; price *= kPriceStep) {
      std::vector<Choice> choices = choose(price);
      if (total(choices, &Choice::bytes) <= std::max(allowance_, 0.0)) return choices;
    }
  }

  const star::Schema& schema_;
  const star::Fact& fact_;
  const data::Keys& keys_;
  std::span<const store::Segment> segments_;
  std::uint64_t rows_;
  double allowance_;  ///< In bytes.
  double passes_;
  std::vector<Column> columns_;
  std::vector<Taken> kept_;
  std::vector<Candidate> candidates_;  ///< The finest first.
};

}  // namespace

std::vector<PlannedBitmap> plan_bitmaps(const data::Snapshot& snapshot, star::FactId fact, const data::Piece& piece,
                                        std::span<const store::Segment> segments, std::span<const data::Grain> grains) {
  if (segments.empty() || grains.empty()) return {};
  return Planner(snapshot, fact, piece, segments, grains).plan();
}

}  // namespace ck::process
