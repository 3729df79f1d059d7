#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ck::bench {

/// One line of the report; 0 where a column has no figure. Its ratio is the lesser rival over the subject.
struct Figure {
  std::string name;
  double subject = 0;
  double rival = 0;
  double other_rival = 0;
  bool are_counts = false;  ///< Whole numbers, which have no ratio.
  double megabytes = 0;     ///< The most that the server held meanwhile.
};

/// What the columns of the figures below it hold.
struct Heading {
  std::string subject = "Cubekiln";
  std::string rival;
  std::string other_rival;
  bool has_ratio = true;  ///< If there is a rival.
  bool has_memory = false;
};

enum class Worst : std::uint8_t { Lowest, Highest };

double median(std::vector<double> samples);
/// The least sample that this share of them does not exceed. There must be one.
double percentile(std::vector<double> samples, int percent);
/// Leaves out the first sample, unless it is the only one.
double median_when_warm(std::vector<double> samples);

void print_line(const std::string& line);
void print_heading(std::string_view title, const Heading& heading = {});
void print_figure(const Figure& figure);
/// The geometric mean of the ratios, and the worst.
void print_mean(std::span<const Figure> figures, Worst worst = Worst::Lowest);
/// How many times each figure grew between two runs with the same measurements.
void print_growth(std::string_view title, std::span<const Figure> small, std::span<const Figure> large);

}  // namespace ck::bench
