// Requests and definitions in XML, JSON and TMDL. They are read and lowered but never run, as they could name any
// server.

#include <variant>

#include "engine/database_state.h"
#include "engine/jobs/order.h"
#include "engine/jobs/settings.h"
#include "engine/tabular/definition.h"
#include "engine/tabular/tmsl.h"
#include "engine/tasks.h"
#include "engine/traces/definition.h"
#include "fuzz/targets/seeds.h"
#include "fuzz/targets/target.h"
#include "model/cube/passwords.h"
#include "model/tabular/bim.h"
#include "model/tabular/check.h"
#include "model/tabular/edit.h"
#include "model/tabular/passwords.h"
#include "model/tabular/tmdl.h"
#include "model/tabular/tom/commands.h"
#include "model/tabular/tom/rows.h"
#include "refresh/options.h"
#include "refresh/policy/policy.h"
#include "support/assl.h"
#include "xmla/request.h"
#include "xmla/response.h"

namespace ck::fuzz {
namespace {

engine::Definition definition_of(runner::Player& player) {
  return *player.world().engine().database(player.commands().database)->definition();
}

/// Those of the scripts, whose macros this world can fill in.
template <typename Expand>
void add_commands(std::string_view keyword, Target& target, const Expand& expand) {
  for (const tools::Step& step : steps_of(keyword)) {
    try {
      target.seeds.push_back(expand(step.text()));
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it names an object of another model.
    }
  }
}

/// Small ones, so that many are tried in a second, and one with every kind of relationship.
std::vector<tmsl::Object> tabular_models() {
  std::vector<tmsl::Object> models;
  for (const char* fixture : {"two-partitions", "parts", "trade", "shop-model"})
    models.push_back(*definition_of(*played(fixture)).tree);
  return models;
}

void lower(tmsl::Object database) {
  const auto tree = std::make_shared<const tmsl::Object>(std::move(database));
  tmsl::without_passwords(*tree);
  tmsl::from_stored(tmsl::to_stored(*tree));
  engine::lowered({.assl = engine::shell_of(*tree), .tree = tree});
}

void deploy(tmsl::Object database) {
  tmsl::check_definition(database);
  lower(tmsl::created(std::move(database)));
}

void edit(const json::Value& command, const tmsl::Object& shop) {
  for (const engine::Task& task : engine::read_script(command, false).tasks) {
    const auto* action = std::get_if<engine::TmslEdit>(&task.action);
    if (action == nullptr) continue;
    std::optional<tmsl::Object> database = shop;
    tmsl::apply(action->edit, database, 0);
    if (database) lower(*std::move(database));
  }
}

void lower(xml::Element database) {
  assl::without_passwords(database);
  engine::lowered({.assl = std::move(database)});
}

void edit(const xml::Element& command, const xml::Element& shop) {
  for (const engine::Task& task : engine::read_script(command, false).tasks) {
    const auto* action = std::get_if<assl::Edit>(&task.action);
    if (action == nullptr) continue;
    std::optional<xml::Element> database = shop;
    assl::apply(*action, database);
    if (database) lower(*std::move(database));
  }
}

void read_traces(const xml::Element& element) {
  if (element.name == "Trace") engine::traces::describe(engine::traces::read_trace(element), true);
  for (const xml::Element& child : element.children) read_traces(child);
}

}  // namespace

Target tmsl_target() {
  Target target{.syntax = Target::Syntax::Json};
  const auto player = played("shop-model");
  add_commands("tmsl", target, [&](const std::string& text) { return player->tmsl().expand(text); });
  add_commands("own", target, [](const std::string& text) {
    return ck::format("{{{}}}", text.substr(std::min(text.find('"'), text.size())));
  });
  for (const tmsl::Object& model : tabular_models()) target.seeds.push_back(json::write(tmsl::to_json(model), false));
  for (std::string& text : literals_in({"tests/model/store.h", "tests/model/tabular_edit_test.cpp",
                                        "tests/model/tabular_lower_test.cpp", "tests/jobs/rest_test.cpp"})) {
    if (text.starts_with('{')) target.seeds.push_back(std::move(text));
  }
  target.run = [shop = definition_of(*player).tree](std::string_view input, const Job&) {
    const json::Value value = json::parse(input);
    check(json::write(json::parse(json::write(value))) == json::write(value), "written JSON reads back the same");
    try_each({[&] { deploy(tmsl::read_object(value, tmsl::Type::Database)); }, [&] { edit(value, *shop); },
              [&] { refresh::read_options(value); }, [&] { engine::jobs::read_order(value); },
              [&] { engine::jobs::read_schedule(value); },
              [&] { refresh::policy::read_policy(value.required("policy")); }});
  };
  return target;
}

Target tmdl_target() {
  Target target{.syntax = Target::Syntax::Lines, .seeds = literals_in({"tests/model/tabular_files_test.cpp"})};
  for (const tmsl::Object& model : tabular_models()) {
    std::string& text = target.seeds.emplace_back();
    for (const tmsl::TmdlFile& file : tmsl::write_tmdl(model)) text += file.text + "\n";
  }
  target.run = [](std::string_view input, const Job&) {
    const tmsl::TmdlFile file{"model.tmdl", std::string(input)};
    const tmsl::Object database = tmsl::read_tmdl({&file, 1});
    tmsl::write_tmdl(database);
    deploy(database);
  };
  return target;
}

Target tom_target() {
  Target target{.syntax = Target::Syntax::Xml};
  const auto player = played("two-partitions");
  add_commands("tom", target, [&](const std::string& text) { return player->tmsl().tom(text); });
  add_commands("xmla", target, [](const std::string& text) { return text; });
  std::erase_if(target.seeds, [](const std::string& seed) { return !seed.contains(tom::kSpace); });
  target.run = [shop = definition_of(*player).tree](std::string_view input, const Job&) {
    const xml::Element root = engine::parse_request(input);
    tmsl::Object database = *shop;
    for (const engine::Task& task : engine::read_script(root, false).tasks) {
      const auto* commands = std::get_if<engine::TomCommands>(&task.action);
      if (commands == nullptr || commands->kind == engine::TomCommands::Kind::SequencePoint) continue;
      if (commands->kind == engine::TomCommands::Kind::Edits) {
        tom::apply(commands->elements, database, 0);
      } else {
        engine::read_script(tom::as_tmsl(*commands->elements.front(), database), false);
      }
    }
    lower(database);
  };
  return target;
}

Target xmla_target() {
  Target target{.syntax = Target::Syntax::Xml};
  const auto player = played("retail");
  add_commands("xmla", target,
               [&](const std::string& text) { return tools::assl::with_namespaces(player->commands().expand(text)); });
  for (const char* fixture : {"retail-model", "orders", "level-1103", "two-tables"})
    target.seeds.push_back(xml::to_string(definition_of(*played(fixture)).assl));
  for (const char* step : {"set Product.Category.Members", "discover MDSCHEMA_CUBES", "process indexes", "mdx x"}) {
    player->play(step, "seeds");
    target.seeds.push_back(player->outcome().bytes);
  }
  target.seeds.push_back(xmla::write_request({engine::Statement{"SELECT @a", {{"a", 1}, {"b", "text"}, {"c", 0.5}}}}));
  target.seeds.push_back(xmla::write_request({engine::Discover{"MDSCHEMA_CUBES", {{"CUBE_NAME", {"a", "b"}}}}}));
  target.run = [shop = definition_of(*player).assl](std::string_view input, const Job&) {
    const xml::Element root = engine::parse_request(input);
    if (root.name == "Database") return lower(root);
    if (root.name != "Envelope")
      return try_each({[&] { edit(root, shop); }, [&] { read_traces(root); }, [&] { engine::read_cancel(root); }});
    try_each({[&] { xmla::read_request(xmla::write_request(xmla::read_request(input))); },
              [&] { xmla::read_response(input); }});
  };
  return target;
}

}  // namespace ck::fuzz
