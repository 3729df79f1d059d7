#include "support/steps.h"

#include <algorithm>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "support/words.h"

namespace ck::tools {
namespace {

std::string unindented(const std::string& body) {
  std::vector<std::string> lines = split(body, '\n');
  while (!lines.empty() && trim(lines.back()).empty()) lines.pop_back();
  std::size_t shared = std::string::npos;
  for (const std::string& line : lines) shared = std::min(shared, line.find_first_not_of(' '));
  for (std::string& line : lines) line.erase(0, shared);
  return join(lines, "\n");
}

Step first_line(std::string_view line) {
  const std::string_view head = line.substr(0, line.find(' '));
  const std::size_t open = head.ends_with(')') ? head.find('(') : std::string::npos;
  Step step{.keyword = std::string(head.substr(0, open)), .rest = std::string(trim(line.substr(head.size())))};
  if (open != std::string::npos) step.options = split(head.substr(open + 1, head.size() - open - 2), ',');
  return step;
}

}  // namespace

bool Step::has(std::string_view option) const { return std::ranges::contains(options, option); }

std::vector<Step> parse_steps(std::string_view text, const std::string& path) {
  std::vector<Step> steps;
  int number = 0;
  for (const std::string& line : split(text, '\n')) {
    ++number;
    if (line.starts_with('#') || (steps.empty() && trim(line).empty())) continue;
    if (!line.empty() && line[0] != ' ') {
      steps.push_back(first_line(line));
      steps.back().place = format("{}:{}", path, number);
    } else {
      if (steps.empty()) fail(ErrorKind::Syntax, "{}:{}: an indented line belongs to no step.", path, number);
      steps.back().body += line + "\n";
    }
  }
  for (Step& step : steps) step.body = unindented(step.body);
  return steps;
}

std::vector<Step> read_steps(const std::string& path) { return parse_steps(read_file(path), path); }

}  // namespace ck::tools
