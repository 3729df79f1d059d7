// Holds README.md and docs/ to the program; see docs/testing.md.

#include <wordexp.h>

#include <map>
#include <ranges>
#include <regex>
#include <set>

#include "cli/program.h"

namespace ck::test {
namespace {

namespace fs = std::filesystem;

/// The first group of each match.
Words all_in(const std::string& text, const std::regex& pattern) {
  return {std::sregex_token_iterator(text.begin(), text.end(), pattern, 1), std::sregex_token_iterator()};
}

Words lines_of(std::string_view text) { return std::ranges::to<Words>(std::views::split(text, '\n')); }

struct Page {
  struct Block {
    std::string language;
    std::string text;
  };
  std::string prose;
  std::vector<Block> blocks;
  std::set<std::string> anchors;

  explicit Page(const fs::path& path) {
    bool is_fenced = false;
    for (const std::string& line : lines_of(read_file(path))) {
      if (line.starts_with("```")) {
        is_fenced = !is_fenced;
        if (is_fenced) blocks.push_back({line.substr(3)});
      } else if (is_fenced) {
        blocks.back().text += line.ends_with('\\') ? line.substr(0, line.size() - 1) : line + "\n";
      } else {
        prose += line + "\n";
        if (line.starts_with('#')) anchors.insert(anchor_of(line.substr(line.find(' ') + 1)));
      }
    }
  }

  static std::string anchor_of(std::string heading) {
    std::erase_if(heading, [](unsigned char c) { return std::isalnum(c) == 0 && c != ' ' && c != '-' && c != '_'; });
    for (char& c : heading) c = c == ' ' ? '-' : static_cast<char>(std::tolower(c));
    return heading;
  }
};

const std::map<fs::path, Page>& pages() {
  static const auto kPages = [] {
    std::map<fs::path, Page> found{{"README.md", Page("README.md")}};
    for (const fs::directory_entry& file : fs::recursive_directory_iterator("docs")) {
      if (file.path().extension() == ".md") found.emplace(file, Page(file));
    }
    return found;
  }();
  return kPages;
}

class Manual : public ProgramTest {
 protected:
  /// Adds the help of a command and of those under it, by their words.
  void read_help(const std::string& command, std::map<std::string, std::string>& helps) const {
    static const std::regex kWord("(\\S+)");
    static const std::regex kListed("\n  ([a-z]+)  ");
    const std::string& help = helps[command] = done(all_in(command + " --help", kWord));
    const std::string listing = help.substr(std::min(help.find("SUBCOMMANDS:"), help.size()));
    for (const std::string& name : all_in(listing, kListed)) read_help(ck::format("{} {}", command, name), helps);
  }

  /// Gives the first example of a page the data folder as the demo left it.
  void begin_example() {
    if (std::exchange(is_in_page_, true)) return;
    fs::remove_all(home_.path("cubekiln-data"));
    fs::copy(home_.path("original"), home_.path("cubekiln-data"), fs::copy_options::recursive);
  }

  void exec(const std::string& database, const std::string& text) {
    SCOPED_TRACE(text);
    begin_example();
    done({"exec", "--database", database, "-c", text});
  }

  void run_script(const std::string& script) {
    exec("Demo", ck::format(R"(<Alter xmlns="http://schemas.microsoft.com/analysisservices/2003/engine">
      <Object><DatabaseID>Demo</DatabaseID><CubeID>Retail</CubeID><MdxScriptID>Script</MdxScriptID></Object>
      <ObjectDefinition><MdxScript><ID>Script</ID><Name>Script</Name>
        <Commands><Command><Text><![CDATA[{}]]></Text></Command></Commands>
      </MdxScript></ObjectDefinition></Alter>)",
                            script));
    exec("Demo", "SELECT [Measures].AllMembers ON 0, [Date].[Calendar].[Month].Members ON 1 FROM [Retail]");
  }

  /// The line is split as a shell would.
  Outcome run_line(const std::string& line) {
    begin_example();
    wordexp_t split;
    check(::wordexp(line.substr(0, line.find("  #")).c_str(), &split, WRDE_NOCMD | WRDE_UNDEF) == 0,
          "an example is one plain command");
    const Words words(split.we_wordv + 1, split.we_wordv + split.we_wordc);
    ::wordfree(&split);
    return run(words);
  }

  void run_block(const fs::path& page, const std::string& language, const std::string& text) {
    static const std::regex kRequest(R"re(<DatabaseID>(Demo|Tabular)<|"database": "(Demo|Tabular)"|<Trace>)re");
    static const std::regex kCommand(R"(^(\$ )?cubekiln (?!trace).*\b(Demo|Tabular)\b)");
    static const std::regex kHost(R"(://(?!schemas\.microsoft\.com/|www\.w3\.org/))");
    const auto is_local = [](const std::string& part) { return !std::regex_search(part, kHost); };
    if (language == "mdx") return text.starts_with("CALCULATE") ? run_script(text) : exec("Demo", text);
    if (language == "dax") return exec(page.stem() == "dax-on-cubes" ? "Demo" : "Tabular", text);
    if (language == "sql" && text.contains("$System")) {
      return exec(text.contains("TMSCHEMA") || text.contains("STORAGE_TABLE") ? "Tabular" : "Demo", text);
    }
    if (language == "xml" || language == "json") {
      for (const std::string& request : text.contains("}\n{") ? lines_of(text) : Words{text}) {
        const bool is_log_entry = request.starts_with(R"({"time")");
        if (std::regex_search(request, kRequest) && is_local(request) && !is_log_entry) exec("Demo", request);
      }
      return;
    }
    for (const std::string& line : lines_of(text)) {
      if (!std::regex_search(line, kCommand) || !is_local(line)) continue;
      const Outcome outcome = run_line(line.substr(line.find("cubekiln")));
      EXPECT_EQ(outcome.status, 0) << line << "\n" << outcome.err;
      if (!line.starts_with("$ cubekiln exec")) continue;
      EXPECT_EQ(outcome.out + outcome.err, text.substr(text.find(line) + line.size() + 1));
    }
  }

  bool is_in_page_ = false;
};

TEST_F(Manual, LinksLeadSomewhere) {
  const std::regex link(R"re((?:\]\(|src=")([^\s)":]+)[)"])re");
  const std::regex code("`[^`\n]*`");
  for (const auto& [path, page] : pages()) {
    for (const std::string& target : all_in(std::regex_replace(page.prose, code, ""), link)) {
      const std::size_t mark = target.find('#');
      const fs::path file = mark == 0 ? path : (path.parent_path() / target.substr(0, mark)).lexically_normal();
      const bool is_found = mark == std::string::npos
                                ? fs::exists(file)
                                : pages().contains(file) && pages().at(file).anchors.contains(target.substr(mark + 1));
      EXPECT_TRUE(is_found) << path << " links to " << target;
    }
  }
}

TEST_F(Manual, HasTheOptionsOfTheProgram) {
  std::map<std::string, std::string> helps;
  read_help("", helps);
  const std::regex use("(?:^|[`\n ])cubekiln( [a-z][^`\n#]*)");
  const std::regex option("[ `[|](--[a-z-]+)");
  std::set<std::string> mentioned{"--help"};
  for (const auto& [path, page] : pages()) {
    std::string text = page.prose;
    for (const Page::Block& block : page.blocks) text += block.text;
    for (const std::string& name : all_in(text, option)) mentioned.insert(name);
    for (const std::string& line : all_in(text, use)) {
      std::string help;  // Of the command and those under it, since a synopsis may list several.
      std::string command;
      for (const std::string& name : std::views::keys(helps)) {
        if (!name.empty() && (line + " ").starts_with(name + " ")) command = name;
      }
      for (const auto& [name, own] : helps) help += name.starts_with(command) ? own : "";
      for (const std::string& name : all_in(line, option)) {
        EXPECT_TRUE(help.contains(name + " ")) << path << " has " << name << " in: cubekiln" << line;
      }
    }
  }
  for (const auto& [command, help] : helps) {
    for (const std::string& name : all_in(help, option)) {
      EXPECT_TRUE(mentioned.contains(name)) << "The manual lacks " << name << " of cubekiln" << command;
    }
  }
}

TEST_F(Manual, ExamplesRunOnTheDemo) {
  done({"demo"});
  fs::copy(home_.path("cubekiln-data"), home_.path("original"), fs::copy_options::recursive);
  int pages_with_examples = 0;
  for (const auto& [path, page] : pages()) {
    SCOPED_TRACE(path);
    for (const auto& [language, text] : page.blocks) run_block(path, language, text);
    pages_with_examples += std::exchange(is_in_page_, false) ? 1 : 0;
  }
  EXPECT_GE(pages_with_examples, 15);
}

}  // namespace
}  // namespace ck::test
