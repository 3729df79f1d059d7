#include "runner/script.h"

#include <unistd.h>

#include <algorithm>
#include <span>

#include "base/files.h"
#include "base/text.h"
#include "runner/checks.h"
#include "runner/live.h"
#include "support/assl.h"

namespace ck::runner {
namespace {

using tools::Step;

/// The steps, with those of their fixtures in place.
std::vector<Step> expanded(std::vector<Step> steps, int depth = 0) {
  std::vector<Step> result;
  for (Step& step : steps) {
    if (step.keyword != "include") {
      result.push_back(std::move(step));
      continue;
    }
    if (depth > 10) fail(ErrorKind::Limit, "{} is included too deeply.", step.rest);
    for (Step& inner : expanded(tools::read_steps(format("{}/{}.inc", CUBEKILN_FIXTURES, step.rest)), depth + 1)) {
      inner.place =
          format("{}: {}", step.place,
                 inner.place.substr(inner.place.starts_with(CUBEKILN_FIXTURES) ? sizeof CUBEKILN_FIXTURES : 0));
      result.push_back(std::move(inner));
    }
  }
  return result;
}

bool counts_as_check(const Step& step) { return is_check(step) || step.keyword == "await"; }

void expect_known_options(const Step& step) {
  constexpr std::string_view kOptions[] = {"flat",   "formatted", "unique", "exact", "ordered", "unordered", "kept",
                                           "stored", "serial",    "losing", "plan",  "2",       "3",         "4"};
  for (const std::string& option : step.options) {
    if (!std::ranges::contains(kOptions, option)) fail(ErrorKind::Invalid, "There is no option '{}'.", option);
  }
}

bool expects_error(std::span<const Step> rest) {
  return std::ranges::contains(rest.begin(), std::ranges::find_if_not(rest, counts_as_check), "error", &Step::keyword);
}

/// What a script expects of stored data alone.
bool is_about_storage(const Step& step) {
  constexpr std::string_view kChecks[] = {"scans",   "reads",    "uses",         "queries", "queried",
                                          "touched", "computed", "aggregations", "indexed", "unindexed"};
  return std::ranges::contains(kChecks, step.keyword) || step.has("stored");
}

/// The live modes are for the scripts about queries. Others change the source to see when that shows.
bool asks_queries(const std::string& path) {
  constexpr std::string_view kFolders[] = {"/mdx/", "/dax/", "/drillthrough/", "/presentation/", "/roles/"};
  return std::ranges::any_of(kFolders, [&](std::string_view folder) { return path.contains(folder); });
}

Settings changed(Settings settings, const tools::Word& word) {
  if (word.name == "index_threshold") {
    settings.index_threshold = std::stoul(word.value);
  } else if (word.name == "segment_rows") {
    settings.segment_rows = std::stoul(word.value);
  } else if (word.name == "live_keys") {
    settings.live_keys = std::stoul(word.value);
  } else {
    fail(ErrorKind::Invalid, "The settings are index_threshold, segment_rows and live_keys.");
  }
  return settings;
}

engine::access::Rights::Identity identity(const Step& step) {
  engine::access::Rights::Identity user;
  if (step.rest == "none") return user;
  for (const tools::Word& word : tools::words_of(step.rest)) {
    if (user.name.empty()) {
      user.name = word.value;
    } else if (word.name == "group") {
      user.groups.push_back(word.value);
    } else if (word.value == "administrator") {
      user.server_administrator = true;
    } else {
      fail(ErrorKind::Invalid, "A user's name is followed by administrator, or group=NAME.");
    }
  }
  return user;
}

engine::Discover discover(const Step& step) {
  engine::Discover request;
  for (const tools::Word& word : tools::words_of(step.text())) {
    if (!word.name.empty()) {
      request.restrictions[word.name].push_back(word.value);
    } else if (request.type.empty()) {
      request.type = word.value;
    } else {
      fail(ErrorKind::Invalid, "'{}' is not NAME=VALUE.", word.value);
    }
  }
  return request;
}

/// `text` is the operation's name, then its other members.
engine::Statement operation(const std::string& text, const std::string& database) {
  const std::size_t end = std::min(text.find_first_of(" \n"), text.size());
  return {format(R"({{"{}": {{"database": "{}", {}}}}})", text.substr(0, end), database, text.substr(end))};
}

}  // namespace

Player::Player(const Mode& mode) : world_(mode), inventory_(world_, commands_.database, tmsl_.database) {
  if (is_live() && !mode.source.empty()) world_.warehouse().set_kind(mode.source);
  commands_.complete = [this](const tools::ObjectPath& object) { return inventory_.complete(object); };
  commands_.view = [this](const std::string& dimension, const std::string& sql) {
    return xml::to_string(sketch_.view_with_query(dimension, sql));
  };
}

Verdict Player::play(std::string_view text, const std::string& path) {
  const std::vector<Step> steps = expanded(tools::parse_steps(text, path));
  Verdict verdict;
  for (std::size_t i = 0; i < steps.size() && !skipped_; ++i) {
    const Step& step = steps[i];
    std::string fault;
    try {
      expect_known_options(step);
      if (is_live() && is_about_storage(step)) continue;
      if (counts_as_check(step)) {
        ++verdict.checks;
        fault = step.keyword == "await" ? await(step) : check(step);
      } else if (!set_up(step)) {
        send(step);
        if (!expects_error(std::span(steps).subspan(i + 1))) outcome_.response.checked();
      }
    } catch (const std::exception& error) {
      fault = error.what();
    }
    if (fault.empty()) continue;
    verdict.failures.push_back(format("{}: [{}] {}: {}", step.place, world_.mode().name, step.keyword, trim(fault)));
    if (!counts_as_check(step)) break;
  }
  return verdict;
}

std::string Player::check(const Step& step) {
  return verify(step, {world_, inventory_, commands_, last_request_, outcome_});
}

std::string Player::await(const Step& step) {
  constexpr int kTries = 3000, kPauseMicroseconds = 10'000;
  const Step awaited = tools::parse_steps(step.text(), step.place).at(0);
  if (!is_check(awaited)) return "Expected a check.";
  std::string fault;
  for (int i = 0; i < kTries && !(fault = check(awaited)).empty(); ++i) ::usleep(kPauseMicroseconds);
  return fault;
}

bool Player::set_up(const Step& step) {
  const auto words = [&] { return tools::words_of(step.rest); };
  if (step.keyword == "sql") {
    world_.warehouse().run(step.text());
  } else if (step.keyword == "keep") {
    world_.warehouse().keep(step.rest);
  } else if (step.keyword == "file") {
    world_.warehouse().write_file(step.rest, step.body + "\n");
  } else if (step.keyword == "source") {
    const std::string_view usual = world_.mode().source.empty() ? "parquet" : world_.mode().source;
    world_.warehouse().set_kind(step.rest == "any" ? usual : step.rest);
  } else if (step.keyword == "restart") {
    world_.restart(world_.settings());
  } else if (step.keyword == "setting") {
    for (const tools::Word& word : words()) world_.restart(changed(world_.settings(), word));
  } else if (step.keyword == "session") {
    world_.use_session(step.rest);
  } else if (step.keyword == "user") {
    world_.use_user(identity(step));
  } else if (step.keyword == "property") {
    for (const tools::Word& word : words()) properties_.set(word.name, word.value);
  } else if (step.keyword == "parameter") {
    const std::size_t end = std::min(step.rest.find(' '), step.rest.size());
    parameters_[step.rest.substr(0, end)] = trim(std::string_view(step.rest).substr(end));
  } else if (step.keyword == "skip") {
    for (const tools::Word& word : words()) {
      if (!std::ranges::contains(kModes, word.value, &Mode::name))
        fail(ErrorKind::Invalid, "No mode is '{}'.", word.value);
      skipped_ = skipped_ || word.value == world_.mode().name || (word.value == "live" && is_live());
    }
  } else {
    return false;
  }
  return true;
}

void Player::send(const Step& step) {
  last_request_ = step;
  if (const std::optional<std::string> text = command(step)) {
    outcome_ = world_.send_command(tools::assl::with_namespaces(*text), properties_);
    return;
  }
  const std::optional<tools::TabularSketch> before = tabular_;
  engine::Request request{.body = body(step)};
  request.properties = properties_;
  if (step.has("flat")) request.properties.set("Format", "Tabular");
  if (step.has("plan")) request.properties.set("ImpactAnalysis", "true");
  outcome_ = world_.send(std::move(request));
  // A change that was refused, or only analysed, is not part of the model that later changes start from.
  const bool changes = step.keyword == "alter" || step.keyword == "deploy";
  if (!changes || (outcome_.response.error() == nullptr && !outcome_.response.results.at(0).rowset)) return;
  tabular_ = before;
  if (!tabular_) sketch_texts_.pop_back();
}

std::string Player::located(const Step& step) {
  constexpr std::string_view kPlaces[] = {"folder", "url"};
  return tools::expand_macros(step.text(), kPlaces, [&](std::string_view name, std::string_view) {
    return name == "url" ? world_.warehouse().url() : world_.warehouse().folder();
  });
}

void Player::use_database(const std::string& id, const std::string& name) {
  commands_.database = id;
  tmsl_.database = name;
  properties_.set("Catalog", name);
}

std::optional<decltype(engine::Request::body)> Player::tabular_body(const Step& step) {
  if (step.keyword == "dax") return engine::Statement{step.text()};
  if (step.keyword == "daxvalue") return engine::Statement{format("EVALUATE {{ {}\n}}", step.text())};
  if (step.keyword == "tmsl") return engine::Statement{tmsl_.expand(located(step))};
  if (step.keyword == "refresh") return engine::Statement{tmsl_.refresh(located(step))};
  if (step.keyword == "tabular") {
    tabular_.emplace();
  } else if (!tabular_ || (step.keyword != "alter" && step.keyword != "deploy")) {
    return {};
  }
  tabular_->merge(located(step), tools::declare_tables(world_.warehouse().duck()));
  const std::string bim = for_mode(tabular_->json(), world_.mode());
  if (step.keyword == "alter") return engine::Statement{tmsl_.create_or_replace(bim)};
  if (step.keyword == "deploy") return engine::Deploy{.allow_data_loss = step.has("losing"), .bim = bim};
  use_database(tabular_->database_name(), tabular_->database_name());
  return engine::Deploy{.sources = {{"", world_.warehouse().url()}}, .allow_data_loss = true, .bim = bim};
}

std::optional<std::string> Player::command(const Step& step) const {
  if (step.keyword == "xmla") return commands_.expand(step.text());
  if (step.keyword == "tom") return tmsl_.tom(step.text());
  if (step.keyword == "process") return commands_.process(step.text());
  if (step.keyword == "batch") return commands_.batch(step.rest, step.body, !step.has("serial"));
  return {};
}

decltype(engine::Request::body) Player::body(const Step& step) {
  if (auto tabular = tabular_body(step)) return std::move(*tabular);
  if (step.keyword == "mdx") return engine::Statement{step.text(), parameters_};
  if (step.keyword == "discover") return discover(step);
  if (step.keyword == "own") return operation(located(step), tmsl_.database);
  if (step.keyword == "value" || step.keyword == "set") {
    const std::string cube = quote(sketch_.first_cube_name(), '[', ']');
    if (step.keyword == "set")
      return engine::Statement{format("SELECT {{}} ON 0, {}\nON 1 FROM {}", step.text(), cube)};
    return engine::Statement{
        format("WITH MEMBER [Measures].[Answer] AS ({}\n) SELECT [Measures].[Answer] ON 0 FROM {}", step.text(), cube)};
  }
  if (step.keyword == "model") {
    sketch_texts_.clear();
    tabular_.reset();
    xml::Element database = step.text().starts_with('<') ? tools::assl::parse(step.text()) : changed_model(step);
    use_database(std::string(database.child_text("ID")), std::string(database.child_text("Name")));
    commands_.source = database.items("DataSources").at(0).child_text("ID");
    return engine::Deploy{std::move(database), {{"", world_.warehouse().url()}}, true};
  }
  if (step.keyword == "deploy") return engine::Deploy{changed_model(step), {}, step.has("losing")};
  if (step.keyword == "alter") {
    xml::Element alter = tools::assl::parse(R"(<Alter ObjectExpansion="ExpandFull"/>)");
    tools::assl::set(alter, "Object.DatabaseID", commands_.database);
    alter.children.push_back(tools::assl::element("ObjectDefinition", {changed_model(step)}));
    return engine::Command{std::move(alter)};
  }
  fail(ErrorKind::Invalid, "There is no such step.");
}

// The source's tables are declared afresh each time, as a designer refreshes a view.
xml::Element Player::changed_model(const Step& step) {
  sketch_texts_.push_back(step.text());
  sketch_ = tools::Sketch(tools::declare_tables(world_.warehouse().duck()));
  for (const std::string& text : sketch_texts_) sketch_.merge(text);
  return for_mode(sketch_.assl(), world_.mode());
}

Verdict run_script(const std::string& path, const Mode& mode) {
  try {
    const std::string text = read_file(path);
    const std::vector<Step> steps = expanded(tools::parse_steps(text, path));
    if (std::ranges::none_of(steps, counts_as_check)) fail(ErrorKind::Invalid, "The script checks nothing.");
    const auto takes_any_source = [](const Step& step) { return step.keyword == "source" && step.rest == "any"; };
    const bool is_for_mode = mode.live != Mode::Live::Nothing
                                 ? asks_queries(path)
                                 : mode.source.empty() || std::ranges::any_of(steps, takes_any_source);
    if (!is_for_mode) return {.left_out = true};
    return Player(mode).play(text, path);
  } catch (const std::exception& error) {
    return {.failures = {format("{}: {}", path, error.what())}};
  }
}

}  // namespace ck::runner
