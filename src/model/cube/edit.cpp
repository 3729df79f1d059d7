#include "model/cube/edit.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "model/cube/object.h"
#include "model/cube/passwords.h"

namespace ck::assl {
namespace {

bool option(const xml::Element& command, std::string_view name) {
  const std::string* text = command.attribute(name);
  if (text == nullptr) return false;
  if (const auto value = parse_flag(*text)) return *value;
  fail(ErrorKind::Invalid, "The {} of {} is '{}', but it must be true or false.", name, command.name, *text);
}

Edit::Children read_expansion(const xml::Element& alter) {
  const std::string* text = alter.attribute("ObjectExpansion");
  if (text == nullptr) return Edit::Children::KeepOmitted;
  if (*text == "ExpandFull") return Edit::Children::Replace;
  if (*text == "ObjectProperties") return Edit::Children::Keep;
  fail(ErrorKind::Invalid, "The ObjectExpansion of Alter is '{}', but it must be ObjectProperties or ExpandFull.",
       *text);
}

Kind kind_of(const xml::Element& definition) {
  const std::string_view name = definition.name == "Permission" ? definition.type() : definition.name;
  if (name == "Server") fail(ErrorKind::Unsupported, "Creating or altering a <Server> is not implemented.");
  if (name == "Trace") fail(ErrorKind::Invalid, "A Batch that defines a trace can hold commands on traces only.");
  const auto kind = std::ranges::find(kinds(), name, &KindInfo::element);
  if (kind == kinds().end()) {
    fail(ErrorKind::Invalid, "<{}> is not an object that a command can define. Alter the object that holds it.",
         definition.name);
  }
  return kind->kind;
}

Path path_in(const xml::Element& command, std::string_view name) {
  const xml::Element* reference = command.child(name);
  return reference == nullptr ? Path{} : read_path(*reference);
}

Path defined_path(const xml::Element& command, const xml::Element& definition) {
  const KindInfo& kind = info(kind_of(definition));
  if (Path named = path_in(command, "Object"); command.name == "Alter" && !named.steps.empty()) {
    if (named.kind() != kind.kind) {
      fail(ErrorKind::Invalid, "Alter names {}, but defines a {}.", describe(named), kind.noun);
    }
    const std::string_view id = definition.child_text("ID");
    if (!id.empty() && !equals_ignoring_case(id, named.steps.back().id)) {
      fail(ErrorKind::Invalid, "Alter names {}, but its definition has the ID '{}'. An ID cannot change.",
           describe(named), id);
    }
    return named;
  }
  const Path parent = path_in(command, "ParentObject");
  if (parent.kind() != kind.parent) {
    fail(ErrorKind::Invalid, "A {} belongs in a {}, but this {} puts it in {}.", kind.noun, info(kind.parent).noun,
         command.name, describe(parent));
  }
  if (id_of(definition).empty()) fail(ErrorKind::Invalid, "The {} to create has no ID and no Name.", kind.noun);
  return parent.child(kind.kind, id_of(definition));
}

/// The documentation has two spellings, and Microsoft's libraries read back only one.
void respell_processing_mode(xml::Element& element) {
  if (element.name == "ProcessingMode" && equals_ignoring_case(trim(element.text), "LazyOptimizations")) {
    element.text = "LazyAggregations";
  }
  for (xml::Element& child : element.children) respell_processing_mode(child);
}

/// The object that the edit defines. Children that stay are moved out of `old`.
xml::Element replacement(const Edit& edit, xml::Element* old) {
  xml::Element object = *edit.definition;
  object.name = info(edit.target.kind()).element;
  const std::string_view id = old != nullptr && edit.action == Edit::Action::Alter
                                  ? id_of(*old)
                                  : std::string_view(edit.target.steps.back().id);
  if (id_of(object) != id) set_property(object, "ID", id);
  respell_processing_mode(object);
  if (old != nullptr) restore_passwords(object, *old);
  if (old == nullptr || edit.children == Edit::Children::Replace) return object;
  for (const KindInfo& kind : kinds()) {
    if (kind.parent != edit.target.kind()) continue;
    if (edit.children == Edit::Children::KeepOmitted && object.child(kind.collection) != nullptr) continue;
    std::erase_if(object.children, [&](const xml::Element& child) { return child.name == kind.collection; });
    if (xml::Element* kept = old->child(kind.collection)) object.children.push_back(std::move(*kept));
  }
  return object;
}

/// As `try_find`, for an edit that is about to be made. A partition with no hint is absent, and one whose hint has gone
/// stale is searched for.
const xml::Element* locate(const xml::Element& database, const Path& path, PartitionHints* hints) {
  if (hints != nullptr && path.kind() != Kind::Partition) hints->clear();
  if (hints == nullptr || path.kind() != Kind::Partition) return try_find(database, path);
  const xml::Element* group = try_find(database, path.parent());
  if (group == nullptr) return nullptr;
  const auto& partitions = group->items("Partitions");
  const auto [entry, is_new] = hints->try_emplace(ascii_lower(describe(path.parent())));
  for (std::size_t index = 0; is_new && index < partitions.size(); ++index) {
    entry->second.emplace(ascii_lower(id_of(partitions[index])), index);
  }
  const std::string& id = path.steps.back().id;
  const auto [hint, absent] = entry->second.try_emplace(ascii_lower(id), partitions.size());
  if (absent) return nullptr;
  const bool fresh = hint->second < partitions.size() && equals_ignoring_case(id_of(partitions[hint->second]), id);
  return fresh ? &partitions[hint->second] : try_find(database, path);
}

}  // namespace

bool is_edit(const xml::Element& command) {
  return command.name == "Create" || command.name == "Alter" || command.name == "Delete";
}

Edit read_edit(const xml::Element& command) {
  if (command.name == "Delete") {
    Edit edit{.action = Edit::Action::Delete,
              .target = path_in(command, "Object"),
              .may_be_missing = option(command, "IgnoreFailures")};
    if (edit.target.steps.empty()) fail(ErrorKind::Invalid, "Delete needs an Object with a DatabaseID.");
    return edit;
  }
  if (const std::string* scope = command.attribute("Scope"); scope != nullptr && *scope == "Session") {
    fail(ErrorKind::Unsupported, "{} with Scope=\"Session\" is not implemented.", command.name);
  }
  const auto& definitions = command.items("ObjectDefinition");
  if (definitions.size() != 1) {
    fail(ErrorKind::Invalid, "{} needs an ObjectDefinition that holds exactly one object.", command.name);
  }
  Edit edit{.target = defined_path(command, definitions.front()), .definition = &definitions.front()};
  if (command.name == "Create") {
    edit.may_exist = option(command, "AllowOverwrite");
  } else {
    edit.action = Edit::Action::Alter;
    edit.may_be_missing = option(command, "AllowCreate");
    edit.children = read_expansion(command);
  }
  return edit;
}

void apply(const Edit& edit, std::optional<xml::Element>& database, PartitionHints* hints) {
  const bool deletes = edit.action == Edit::Action::Delete;
  const bool whole = edit.target.kind() == Kind::Database;
  // The tree is ours to change, so the casts below only undo the constness of the look-ups.
  auto* old = database ? const_cast<xml::Element*>(locate(*database, edit.target, hints)) : nullptr;
  if (old != nullptr && !edit.may_exist) {
    fail(ErrorKind::Invalid, "The {} already exists. Use Alter, or Create with AllowOverwrite=\"true\".",
         describe(edit.target));
  }
  if (old == nullptr && deletes && edit.may_be_missing) return;
  if (!database && !(whole && edit.may_be_missing)) {
    fail(ErrorKind::NotFound, "There is no database with the ID '{}'.", edit.target.id(Kind::Database));
  }
  if (old == nullptr && !edit.may_be_missing) find(*database, edit.target);

  if (whole) {
    database = deletes ? std::nullopt : std::optional(replacement(edit, old));
  } else if (old != nullptr && !deletes) {
    *old = replacement(edit, old);
  } else {
    auto& parent = const_cast<xml::Element&>(find(*database, edit.target.parent()));
    auto& siblings = collection(parent, info(edit.target.kind()).collection).children;
    if (deletes) {
      siblings.erase(siblings.begin() + (old - siblings.data()));
    } else {
      siblings.push_back(replacement(edit, nullptr));
    }
  }
}

}  // namespace ck::assl
