#include "dmx/statement.h"

#include "dmx/assl.h"
#include "dmx/declaration.h"
#include "dmx/feed.h"
#include "dmx/names.h"
#include "dmx/parser.h"
#include "dmx/query.h"
#include "mining/algorithm.h"

namespace ck::dmx {
namespace {

using Action = Change::Action;

Change change_of(Action action, const Object& object) {
  return {.action = action,
          .structure_id = object.structure->id,
          .model_id = object.model != nullptr ? object.model->id : std::string()};
}

/// A model that does not suit its algorithm is still created, so that a job which makes many goes on. Training refuses
/// it.
void check_new(const mining::Structure& structure, mining::Model& model) {
  model.algorithm = mining::algorithm_named(model.algorithm).name;
  check_filters(structure, model);
}

class ChangeReader {
 public:
  ChangeReader(std::string_view text, std::span<const mining::Structure> structures)
      : text_(text), tokens_(text, kLanguage), structures_(structures) {}

  Change read() {
    Change change = read_statement();
    read_end(tokens_);
    return change;
  }

 private:
  Change read_statement() {
    if (tokens_.accept("CREATE")) return read_create();
    if (tokens_.accept("ALTER")) return read_alter();
    if (tokens_.accept("SELECT")) return read_copy();
    if (tokens_.accept("RENAME")) return read_rename();
    if (tokens_.accept("DROP")) return change_of(Action::Drop, read_object(read_kind()));
    if (tokens_.accept("DELETE")) return read_delete();
    if (tokens_.accept("INSERT")) return read_insert();
    const Position position = tokens_.peek().position;
    if (tokens_.at("EXPORT") || tokens_.at("IMPORT"))
      unsupported(position, ascii_upper(tokens_.peek().text), "Back up and restore the database.");
    if (tokens_.at("UPDATE")) unsupported(position, "UPDATE of a model's CONTENT");
    if (tokens_.at("CALL")) unsupported(position, "CALL of a mining procedure", "Query the model's CONTENT.");
    tokens_.expected("a DMX statement");
  }

  Sought read_kind() {
    tokens_.expect("MINING");
    if (tokens_.accept("STRUCTURE")) return Sought::Structure;
    if (!tokens_.accept("MODEL")) tokens_.expected("STRUCTURE or MODEL");
    return Sought::Model;
  }

  Object read_object(Sought sought) { return object_named(structures_, sought, read_name(tokens_, "a name")); }

  Object read_any_object() {
    const bool has_kind = tokens_.at("MINING") && (tokens_.at("STRUCTURE", 1) || tokens_.at("MODEL", 1));
    return read_object(has_kind ? read_kind() : Sought::Either);
  }

  void check_free(Sought sought, const Name& name, const Object& renamed = {}) const {
    const std::optional<Object> found = find_object(structures_, sought, name.text);
    if (!found || (found->structure == renamed.structure && found->model == renamed.model)) return;
    refuse(ErrorKind::Invalid, name.position,
           format("the database already has a mining {} '{}'", sought == Sought::Model ? "model" : "structure",
                  name.text));
  }

  Name read_new_name(Sought sought) {
    Name name = read_name(tokens_, "a name");
    check_free(sought, name);
    return name;
  }

  Change read_create() {
    if (tokens_.at("SESSION"))
      unsupported(tokens_.peek().position, "A SESSION mining model or structure",
                  "Leave out SESSION, and DROP it after use.");
    const Sought kind = read_kind();
    const Name name = read_new_name(kind);
    mining::Structure structure{.name = kind == Sought::Model ? name.text + "_Structure" : name.text};
    structure.id = free_id(structure.name, structures_);
    if (kind == Sought::Model) {
      if (tokens_.at("FROM")) unsupported(tokens_.peek().position, "PMML");
      check_free(Sought::Structure, {structure.name, name.position});
      mining::Model model{.id = name.text, .name = name.text};
      read_structure_columns(tokens_, text_, structure, &model);
      read_algorithm(tokens_, text_, model);
      check_new(structure, model);
      structure.models.push_back(std::move(model));
    } else {
      read_structure_columns(tokens_, text_, structure, nullptr);
      read_holdout(tokens_, structure);
    }
    return {.action = Action::CreateStructure,
            .structure_id = structure.id,
            .definition = to_assl(structure),
            .name = structure.name};
  }

  static Change add_model(const mining::Structure& structure, mining::Model model) {
    check_new(structure, model);
    model.id = free_id(model.name, structure.models);
    return {.action = Action::AddModel,
            .structure_id = structure.id,
            .definition = to_assl(structure, model),
            .name = model.name};
  }

  Change read_alter() {
    tokens_.expect("MINING");
    tokens_.expect("STRUCTURE");
    const mining::Structure& structure = *read_object(Sought::Structure).structure;
    for (const std::string_view word : {"ADD", "MINING", "MODEL"}) tokens_.expect(word);
    mining::Model model{.name = read_new_name(Sought::Model).text};
    read_model_columns(tokens_, text_, structure, model);
    read_algorithm(tokens_, text_, model);
    return add_model(structure, std::move(model));
  }

  Change read_copy() {
    tokens_.accept("*");
    tokens_.expect("INTO");
    mining::Model model{.name = read_new_name(Sought::Model).text};
    read_algorithm(tokens_, text_, model);
    tokens_.expect("FROM");
    const Object original = read_object(Sought::Model);
    model.columns = original.model->columns;
    if (model.filter.empty()) model.filter = original.model->filter;
    return add_model(*original.structure, std::move(model));
  }

  Change read_rename() {
    const Sought kind = read_kind();
    const Object object = read_object(kind);
    tokens_.expect("TO");
    const Name name = read_name(tokens_, "a name");
    check_free(kind, name, object);
    Change change = change_of(Action::Rename, object);
    change.name = name.text;
    return change;
  }

  Change read_delete() {
    tokens_.expect("FROM");
    const Object object = read_any_object();
    if (!tokens_.accept(".") || tokens_.accept("CONTENT")) return change_of(Action::Clear, object);
    if (object.model != nullptr) tokens_.expected("CONTENT, as only a structure has cases to delete");
    if (!tokens_.accept("CASES")) tokens_.expected("CONTENT or CASES");
    return change_of(Action::ClearCases, object);
  }

  Change read_insert() {
    tokens_.expect("INTO");
    const Object object = read_any_object();
    if (tokens_.at(".") && tokens_.at("COLUMN_VALUES", 1)) unsupported(tokens_.peek(1).position, "COLUMN_VALUES");
    Change change = change_of(Action::Train, object);
    if (!tokens_.at_end() && !tokens_.at(";")) change.feed = read_feed(tokens_, object);
    return change;
  }

  std::string_view text_;
  TokenStream tokens_;
  std::span<const mining::Structure> structures_;
};

}  // namespace

Change read_change(std::string_view text, std::span<const mining::Structure> structures) {
  return ChangeReader(text, structures).read();
}

}  // namespace ck::dmx
