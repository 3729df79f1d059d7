#include "bench/report.h"

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "base/error.h"

namespace ck::bench {
namespace {

double better_rival(const Figure& figure) {
  return figure.other_rival > 0 ? std::min(figure.rival, figure.other_rival) : figure.rival;
}
double ratio(const Figure& figure) { return better_rival(figure) / figure.subject; }
std::string number(double value, int places = 2) { return value > 0 ? format("{:.{}f}", value, places) : ""; }

void print_columns(std::string_view name, std::string_view first, std::string_view second, std::string_view third,
                   std::string_view ratio, std::string_view memory = "") {
  const std::string line = format("{:<50}{:>14}{:>16}{:>16}{:>8}{:>8}", name, first, second, third, ratio, memory);
  print_line(line.substr(0, line.find_last_not_of(' ') + 1));
}

}  // namespace

double median(std::vector<double> samples) {
  std::ranges::sort(samples);
  return samples.empty() ? 0 : (samples[(samples.size() - 1) / 2] + samples[samples.size() / 2]) / 2;
}

double percentile(std::vector<double> samples, int percent) {
  std::ranges::sort(samples);
  return samples.at((samples.size() * percent + 99) / 100 - 1);
}

double median_when_warm(std::vector<double> samples) {
  if (samples.size() > 1) samples.erase(samples.begin());
  return median(std::move(samples));
}

void print_line(const std::string& line) {
  std::puts(line.c_str());
  std::fflush(stdout);
}

void print_heading(std::string_view title, const Heading& heading) {
  print_line("");
  print_columns(title, heading.subject, heading.rival, heading.other_rival,
                heading.has_ratio && !heading.rival.empty() ? "ratio" : "", heading.has_memory ? "MB" : "");
}

void print_figure(const Figure& figure) {
  const int places = figure.are_counts ? 0 : 2;
  print_columns("  " + figure.name, number(figure.subject, places), number(figure.rival, places),
                number(figure.other_rival, places), figure.are_counts ? "" : number(ratio(figure)),
                number(figure.megabytes, 0));
}

void print_mean(std::span<const Figure> figures, Worst worst) {
  double logarithms = 0;
  for (const Figure& figure : figures) logarithms += std::log(ratio(figure));
  const auto [lowest, highest] = std::ranges::minmax_element(figures, {}, ratio);
  const std::string extreme = worst == Worst::Lowest ? "lowest: " + lowest->name : "highest: " + highest->name;
  print_columns(format("  geometric mean of {} ({})", figures.size(), extreme), "", "", "",
                number(std::exp(logarithms / static_cast<double>(figures.size()))));
}

void print_growth(std::string_view title, std::span<const Figure> small, std::span<const Figure> large) {
  print_line("");
  print_columns(title, "first column", "second", "third", "", "memory");
  for (std::size_t i = 0; i < small.size(); ++i) {
    print_columns("  " + small[i].name, number(large[i].subject / small[i].subject),
                  number(large[i].rival / small[i].rival), number(large[i].other_rival / small[i].other_rival), "",
                  number(large[i].megabytes / small[i].megabytes));
  }
}

}  // namespace ck::bench
