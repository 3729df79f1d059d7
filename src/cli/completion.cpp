#include "cli/completion.h"

#include <CLI/CLI.hpp>

namespace ck::cli {
namespace {

/// CLI11 tells them only as the help shows them: `TEXT:{table,csv,json}`.
std::vector<std::string> choices_of(const CLI::Option& option) {
  const std::string type = option.get_type_name();
  const std::size_t open = type.find('{');
  if (open == std::string::npos) return {};
  std::vector<std::string> choices;
  const std::string list = type.substr(open + 1, type.find('}') - open - 1);
  for (const auto choice : std::views::split(list, ',')) choices.emplace_back(choice.begin(), choice.end());
  return choices;
}

std::vector<std::string> options_of(const CLI::App& command) {
  std::vector<std::string> names;
  for (const CLI::Option* option : command.get_options()) {
    if (option->nonpositional()) names.push_back(option->get_name());
  }
  return names;
}

std::vector<std::string> commands_of(const CLI::App& group) {
  std::vector<std::string> names;
  for (const CLI::App* command : group.get_subcommands({})) names.push_back(command->get_name());
  return names;
}

}  // namespace

std::vector<std::string> completions(const CLI::App& program, std::span<const std::string> words) {
  if (words.empty()) return {};
  const CLI::App* command = &program;
  const CLI::Option* awaiting = nullptr;
  for (const std::string& word : words.first(words.size() - 1)) {
    if (word == "=") continue;  // Bash makes three words of `--format=csv`.
    if (std::exchange(awaiting, nullptr) != nullptr) continue;
    if (word.starts_with('-')) {
      const CLI::Option* option = command->get_option_no_throw(word);
      if (option != nullptr && option->get_items_expected_max() > 0) awaiting = option;
    } else if (const CLI::App* inner = command->get_subcommand_no_throw(word)) {
      command = inner;
    }
  }
  const std::string typed = words.back() == "=" ? "" : words.back();
  std::vector<std::string> offers = awaiting != nullptr      ? choices_of(*awaiting)
                                    : typed.starts_with('-') ? options_of(*command)
                                                             : commands_of(*command);
  std::erase_if(offers, [&](const std::string& offer) { return !offer.starts_with(typed); });
  return offers;
}

}  // namespace ck::cli
