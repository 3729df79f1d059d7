#include "corpus/both_languages.h"

#include <random>

#include "base/text.h"
#include "mdx/cell_set.h"
#include "support/answer.h"

namespace ck::corpus {
namespace {

std::string level_of(const Attribute& attribute) {
  return ck::format("[{0}].[{1}].[{1}]", attribute.dimension, attribute.name);
}
std::string column_of(const Attribute& attribute) {
  return ck::format("'{}'[{}]", attribute.dimension, attribute.name);
}

struct Question {
  std::vector<std::string> sets, slicers, measures;  // MDX.
  std::vector<std::string> arguments, shown;         // DAX.

  void group_by(const Attribute& attribute) {
    sets.push_back(level_of(attribute));
    arguments.push_back(column_of(attribute));
    shown.push_back(ck::format(R"("c{}", {} & "")", shown.size(), column_of(attribute)));
  }

  void filter(const Attribute& attribute, const std::vector<std::string>& captions) {
    std::vector<std::string> members, texts;
    for (const std::string& caption : captions) {
      members.push_back(level_of(attribute) + '.' + quote(caption, '[', ']'));
      texts.push_back(quote(caption, '"', '"'));
    }
    slicers.push_back('{' + join(members, ", ") + '}');
    arguments.push_back(
        ck::format(R"(FILTER(ALL({0}), {0} & "" IN {{{1}}}))", column_of(attribute), join(texts, ", ")));
  }

  void ask_for(const std::string& measure) {
    measures.push_back("[Measures].[" + measure + "]");
    arguments.push_back(ck::format(R"("m{}", [{}])", measures.size(), measure));
    shown.push_back(ck::format(R"("m{0}", [m{0}])", measures.size()));
  }

  std::string mdx(const std::string& cube) const {
    return ck::format("SELECT {{{}}} ON 0, NON EMPTY {} ON 1 FROM [{}]{}", join(measures, ", "), join(sets, " * "),
                      cube, slicers.empty() ? "" : " WHERE " + join(slicers, " * "));
  }
  std::string dax() const {
    return ck::format("EVALUATE SELECTCOLUMNS(SUMMARIZECOLUMNS({}), {})", join(arguments, ", "), join(shown, ", "));
  }
};

}  // namespace

void check_both_languages(const std::string& cube, const std::vector<Attribute>& attributes,
                          const std::vector<std::string>& measures, int questions,
                          const std::function<engine::Response(const std::string&)>& run) {
  const char* seed = std::getenv("CUBEKILN_SEED");
  std::mt19937 random(seed != nullptr ? std::stoul(seed) : 1);
  int with_rows = 0;
  for (int number = 0; number < questions; ++number) {
    std::vector<Attribute> chosen = attributes;
    std::ranges::shuffle(chosen, random);
    const std::size_t grouped = 1 + random() % 3;
    chosen.resize(grouped + random() % 3);
    // MDX wants the hierarchies of a dimension side by side.
    std::ranges::stable_sort(std::span(chosen).first(grouped), {}, &Attribute::dimension);
    Question question;
    for (const Attribute& attribute : std::span(chosen).first(grouped)) question.group_by(attribute);
    for (const Attribute& attribute : std::span(chosen).subspan(grouped)) {
      const engine::Response members =
          run(ck::format("SELECT {} ON 0 FROM [{}] CELL PROPERTIES CELL_ORDINAL", level_of(attribute), cube));
      std::vector<std::string> captions;
      for (const auto& member : members.cellset().axes[0].hierarchies[0].members) {
        if (!member.caption.empty()) captions.push_back(member.caption);
      }
      std::ranges::shuffle(captions, random);
      captions.resize(std::min<std::size_t>(captions.size(), 1 + random() % 3));
      question.filter(attribute, captions);
    }
    for (std::size_t i = random() % measures.size(); i < measures.size(); i += 1 + random() % measures.size())
      question.ask_for(measures[i]);

    // An empty WHERE empties every cell, where in DAX it empties only the measures that its tables filter.
    const std::string where = ck::format("SELECT {{}} ON 0, {} ON 1 FROM [{}]", join(question.slicers, " * "), cube);
    if (question.slicers.size() > 1 && run(where).cellset().axes[1].size == 0) continue;

    tools::Rows expected, found;
    std::string failed_cell;
    const std::string mdx_error = test::error_of([&] {
      const engine::Response response = run(question.mdx(cube));
      failed_cell = tools::first_cell_error(response.cellset());
      expected = tools::tabulate(response.cellset(), {.header = false});
    });
    const std::string dax_error = test::error_of([&] { found = run(question.dax()).rowset().rows; });
    // Only DAX shows a cube's hidden unknown members, as blanks.
    for (tools::Rows* rows : {&expected, &found})
      std::erase_if(*rows,
                    [&](const auto& row) { return std::ranges::contains(std::span(row).first(grouped), Value("")); });
    // A formula that asks for the current member fails under a set of them.
    if (!(mdx_error + failed_cell).empty()) continue;
    EXPECT_EQ(dax_error + tools::difference(expected, found, {.ordered = false}), "") << question.mdx(cube) << "\n"
                                                                                      << question.dax();
    with_rows += expected.empty() ? 0 : 1;
  }
  EXPECT_GT(with_rows, questions / 2);
}

}  // namespace ck::corpus
