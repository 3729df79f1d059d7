#include "cli/configuration.h"

#include <toml++/toml.h>

#include <CLI/CLI.hpp>
#include <filesystem>

#include "base/error.h"
#include "base/files.h"
#include "base/nearest.h"
#include "base/unicode.h"

namespace ck::cli {
namespace {

class Configuration {
 public:
  Configuration(CLI::App& command, std::string path) : path_(std::move(path)) {
    for (CLI::Option* option : command.get_options()) {
      if (option->get_configurable() && !option->get_lnames().empty()) options_[option->get_lnames().front()] = option;
    }
  }

  void apply() const {
    toml::table table;
    try {
      table = toml::parse(decode_text(read_file(path_)));
    } catch (const toml::parse_error& error) {
      reject(error.source(), ck::format("this is not TOML. {}", error.description()));
    } catch (const Error& error) {
      throw CLI::ValidationError(path_, error.what());
    }
    for (const auto& [key, node] : table) set(key, node);
  }

 private:
  [[noreturn]] void reject(const toml::source_region& place, const std::string& problem) const {
    throw CLI::ValidationError(ck::format("{}, line {}", path_, place.begin.line), problem);
  }

  CLI::Option& find(const toml::key& key, const toml::node& node) const {
    if (node.is_table())
      reject(key.source(), ck::format("[{}] is a table, but all keys belong at the top.", key.str()));
    if (const auto found = options_.find(key.str()); found != options_.end()) return *found->second;
    std::vector<std::string_view> names;
    for (const auto& [name, option] : options_) names.push_back(name);
    const std::string_view likely = nearest(key.str(), names);
    reject(key.source(), ck::format("there is no option '{}'.{}", key.str(),
                                    likely.empty() ? "" : ck::format(" The nearest is '{}'.", likely)));
  }

  /// As it would stand on the command line.
  std::string word_for(const CLI::Option& option, std::string_view key, const toml::node& node) const {
    const bool is_flag = option.get_expected_min() == 0;
    if (is_flag ? !node.is_boolean() : !node.is_string() && !node.is_integer()) {
      reject(node.source(), ck::format("{} takes {}.", key, is_flag ? "true or false" : "one text or whole number"));
    }
    if (is_flag) return node.value_or(false) ? "true" : "false";
    const std::string text = node.is_string() ? **node.as_string() : std::to_string(**node.as_integer());
    const std::string shown = option.get_type_name();
    const bool is_path = !text.empty() && (shown.contains("DIR") || shown.contains("FILE"));
    return is_path ? (std::filesystem::path(path_).parent_path() / text).string() : text;
  }

  void set(const toml::key& key, const toml::node& node) const {
    CLI::Option& option = find(key, node);
    std::vector<std::string> words;
    if (const toml::array* items = node.as_array(); items != nullptr && option.get_expected_max() > 1) {
      for (const toml::node& item : *items) words.push_back(word_for(option, key.str(), item));
    } else {
      words.push_back(word_for(option, key.str(), node));
    }
    if (option.count() > 0 || words.empty()) return;
    try {
      option.add_result(words)->run_callback();
    } catch (const CLI::Error& error) {
      const std::string_view cause = error.what();
      reject(node.source(), std::string(cause.substr(cause.starts_with("--") ? 2 : 0)));
    }
  }

  std::string path_;
  std::map<std::string, CLI::Option*, std::less<>> options_;
};

}  // namespace

void add_configuration(CLI::App& command) {
  const auto apply = [&command](const std::string& path) { Configuration(command, path).apply(); };
  command.add_option_function<std::string>("--config", apply, "A TOML file with any of the other options")
      ->type_name("FILE")
      ->configurable(false)
      ->callback_priority(CLI::CallbackPriority::First);
}

}  // namespace ck::cli
