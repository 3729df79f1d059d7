#include "engine/refresh/assertion.h"

#include <algorithm>
#include <array>

#include "base/arithmetic.h"
#include "base/lexer.h"
#include "base/text.h"
#include "dax/query.h"
#include "mdx/query.h"

namespace ck::engine {
namespace {

/// Authors of MDX often write `IIf(..., 1, 0)`. Any other number is more likely a total that was never compared.
bool is_true(const Value& value) {
  return value == Value(true) || (value.is_number() && arithmetic::compare(value, 1) == 0);
}

std::string shown(const Value& value) { return value.is_null() ? "empty" : format("{:.100}", to_text(value)); }

/// The cells or rows of an answer, as far as the verdict needs them.
struct Outcome {
  std::uint64_t count = 0;
  std::uint64_t untrue = 0;
  Value first;        ///< The first that is not true, or else the last.
  std::string place;  ///< Its members or columns.

  template <typename Locate>
  void add(const Value& value, const Locate& locate) {
    ++count;
    if (untrue == 0) first = value;
    if (is_true(value) || untrue++ > 0) return;
    place = format("{:.300}", join(locate(), ", "));
  }
};

class Judge {
 public:
  Judge(const refresh::Check& assertion, const DatabaseState& database, const refresh::Subject& subject, const Job& job)
      : assertion_(assertion), database_(database), subject_(subject), job_(job) {}

  std::optional<std::string> refute() const {
    const std::string& text = assertion_.assertion;
    if (!assertion_.cube.empty() && (is_dax() || is_query()))
      fail(ErrorKind::Invalid, "Only an MDX expression takes a cube.");
    const Outcome outcome = is_query() ? ask(text) : evaluate(text);
    if (outcome.count == 0) return "the result is empty";
    if (outcome.untrue == 0) return std::nullopt;
    if (!is_query()) return format("the result is {}{}", shown(outcome.first), comparison());
    const std::string found = shown(outcome.first) + (outcome.place.empty() ? "" : " for " + outcome.place);
    if (outcome.count == 1) return "the result is " + found;
    return format("{} of {} results {} not true, such as {}", outcome.untrue, outcome.count,
                  outcome.untrue == 1 ? "is" : "are", found);
  }

 private:
  bool is_dax() const { return database_.model().tabular != nullptr; }
  TokenStream tokens() const { return {assertion_.assertion, is_dax() ? "DAX" : "MDX"}; }

  bool is_query() const {
    const bool looks_like_dax = dax::is_query(assertion_.assertion);
    const bool looks_like_mdx = !looks_like_dax && (tokens().at("SELECT") || tokens().at("WITH"));
    if (is_dax() ? looks_like_mdx : looks_like_dax)
      fail(ErrorKind::Invalid, "The assertions of this database are written in {}.", is_dax() ? "DAX" : "MDX");
    return looks_like_dax || looks_like_mdx;
  }

  Outcome evaluate(std::string_view expression) const {
    // The expression begins a line, so that the columns in its errors are the user's.
    if (is_dax()) return ask(format("EVALUATE ROW(\"Check\",\n{}\n)", expression));
    const std::vector<model::Cube>& cubes = database_.model().cubes;
    if (assertion_.cube.empty() && cubes.size() != 1)
      fail(ErrorKind::Invalid, "The database has {} cubes, so an MDX expression needs the name of one.", cubes.size());
    const model::Cube& cube = cubes[assertion_.cube.empty() ? 0 : subject_.find_cube(assertion_.cube)];
    return ask(
        format("WITH MEMBER [Measures].[Cubekiln Check] AS (\n{}\n) SELECT [Measures].[Cubekiln Check] ON 0 FROM {}",
               expression, quote(cube.label.name, '[', ']')));
  }

  Outcome ask(const std::string& query) const { return is_dax() ? ask_dax(query) : ask_mdx(query); }

  Outcome ask_dax(const std::string& query) const {
    Outcome outcome;
    for (const dax::Answer& answer :
         database_.definition()->program->query(query, {}, {}, *database_.table_scanner(), job_)) {
      if (answer.rows.empty()) return {};
      for (const std::vector<Value>& row : answer.rows) {
        outcome.add(row.back(), [&] {
          std::vector<std::string> labels;
          for (std::size_t c = 0; c + 1 < row.size(); ++c)
            labels.push_back(format("{} = {}", answer.columns[c].name, shown(row[c])));
          return labels;
        });
      }
    }
    return outcome;
  }

  Outcome ask_mdx(const std::string& text) const {
    const mdx::Query query(text);
    const mdx::CellSet cells = mdx::execute(*database_.cube(subject_.find_cube(query.cube()), job_), query, {}, job_);
    if (!cells.errors.empty()) fail(ErrorKind::Invalid, "{}", cells.errors.begin()->second);
    std::uint64_t count = 1;
    for (const mdx::CellSet::Axis& axis : cells.axes) count *= axis.size;
    Outcome outcome;
    for (std::uint64_t ordinal = 0; ordinal < count; ++ordinal) {
      job_.cancellation.poll();
      outcome.add(cells.cell(ordinal), [&] {
        std::vector<std::string> members;
        std::uint64_t rest = ordinal;
        for (const mdx::CellSet::Axis& axis : cells.axes) {
          for (const auto& hierarchy : axis.hierarchies) members.push_back(hierarchy.at(rest % axis.size).unique_name);
          rest /= axis.size;
        }
        return members;
      });
    }
    return outcome;
  }

  /// The operator of an expression that is nothing but one comparison.
  std::optional<Token> sole_comparison() const {
    constexpr auto kComparisons = std::to_array<std::string_view>({"=", "==", "<>", "<", "<=", ">", ">="});
    constexpr auto kWeaker = std::to_array<std::string_view>({"AND", "OR", "XOR", "NOT", "&&", "||", "CASE", "VAR"});
    std::optional<Token> found;
    int depth = 0;
    for (TokenStream stream = tokens(); !stream.at_end(); stream.next()) {
      const auto is_next = [&](std::string_view word) { return stream.at(word); };
      depth += static_cast<int>(is_next("(") || is_next("{")) - static_cast<int>(is_next(")") || is_next("}"));
      if (depth != 0) continue;
      if (std::ranges::any_of(kWeaker, is_next)) return std::nullopt;
      if (!std::ranges::any_of(kComparisons, is_next)) continue;
      if (found) return std::nullopt;
      found = stream.peek();
    }
    return found;
  }

  /// ": 70 > 100", since "false" alone would send the reader off to find the figures.
  std::string comparison() const {
    const std::optional<Token> middle = sole_comparison();
    if (!middle) return "";
    const auto value_of = [&](std::string_view side) { return shown(evaluate(side).first); };
    const std::string_view text = assertion_.assertion;
    return format(": {} {} {}", value_of(text.substr(0, middle->offset)), middle->text,
                  value_of(text.substr(middle->end)));
  }

  const refresh::Check& assertion_;
  const DatabaseState& database_;
  const refresh::Subject& subject_;
  const Job& job_;
};

}  // namespace

std::optional<std::string> refute(const refresh::Check& assertion, const DatabaseState& database,
                                  const refresh::Subject& subject, const Job& job) {
  return Judge(assertion, database, subject, job).refute();
}

}  // namespace ck::engine
