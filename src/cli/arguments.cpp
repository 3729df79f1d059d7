#include "cli/arguments.h"

#include <CLI/CLI.hpp>

#include "cli/validators.h"

namespace ck::cli {
namespace {

const CLI::Validator kCount(
    [](const std::string& text) {
      return !text.empty() && text.find_first_not_of("0123456789") == std::string::npos ? "" : "give a whole number";
    },
    "");

template <typename Number>
Argument add_number(CLI::App* app, const std::string& name, const std::string& description, Number& target,
                    std::int64_t least, std::int64_t most) {
  CLI::Option* option = app->add_option(name, target, description)->check(kCount);
  return Argument(option->check(CLI::Range(least, most).description(""))->type_name("N")->capture_default_str());
}

}  // namespace

Argument Argument::required() const { return Argument(option_->required()); }

Argument Argument::shown_as(const std::string& word) const { return Argument(option_->type_name(word)); }

Argument Argument::one_of(const std::vector<std::string>& choices) const {
  return Argument(option_->transform(CLI::IsMember(choices, CLI::ignore_case)));
}

Argument Argument::needs(Argument other) const { return Argument(option_->needs(other.option_)); }

Argument Argument::excludes(Argument other) const { return Argument(option_->excludes(other.option_)); }

Command Command::group(const std::string& name, const std::string& description) const {
  return {app_->add_subcommand(name, description)->require_subcommand(1), adder_};
}

Command Command::command(const std::string& name, const std::string& description, const Action& action) const {
  return {adder_(name, description, action, app_), adder_};
}

Argument Command::add(const std::string& name, const std::string& description, std::string& target) const {
  return Argument(app_->add_option(name, target, description)->check(kNotEmpty));
}

Argument Command::add(const std::string& name, const std::string& description, std::vector<std::string>& target) const {
  CLI::Option* option = app_->add_option(name, target, description)->check(kNotEmpty);
  return Argument(name.starts_with('-') ? option->allow_extra_args(false) : option);
}

Argument Command::add(const std::string& name, const std::string& description,
                      std::optional<std::int64_t>& target) const {
  return Argument(app_->add_option(name, target, description)->check(kCount)->type_name("N"));
}

Argument Command::add(const std::string& name, const std::string& description, bool& target) const {
  return Argument(app_->add_flag(name, target, description));
}

Argument Command::add(const std::string& name, const std::string& description, std::int64_t& target, std::int64_t least,
                      std::int64_t most) const {
  return add_number(app_, name, description, target, least, most);
}

Argument Command::add(const std::string& name, const std::string& description, std::size_t& target, std::int64_t least,
                      std::int64_t most) const {
  return add_number(app_, name, description, target, least, most);
}

Argument Command::add_size(const std::string& name, const std::string& description, std::size_t& target,
                           std::size_t least) const {
  constexpr std::size_t kMost = std::size_t{1} << 50;
  return Argument(app_->add_option(name, target, description)
                      ->transform(CLI::AsSizeValue(true).description(""))
                      ->check(CLI::Range(least, kMost).description(""))
                      ->type_name("SIZE")
                      ->default_str(std::to_string(target >> 20) + "MiB"));
}

void Command::add_database(std::string& target) const { add("DATABASE", "Its name or ID", target).required(); }

void wrong_usage(const std::string& argument, const std::string& problem) {
  throw CLI::ValidationError(argument, problem);
}

}  // namespace ck::cli
