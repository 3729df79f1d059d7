#include "model/tabular/tom/graph.h"

#include <algorithm>

#include "base/text.h"
#include "model/tabular/identity.h"
#include "model/tabular/references.h"

namespace ck::tom {
namespace {

using tmsl::Object;
using tmsl::Property;
using tmsl::Type;
using Kind = Property::Kind;

/// Null if the type has none, or its name is not that of another object.
const Property* naming_reference(Type type) {
  const Property* key = info(type).find(info(type).key);
  return key != nullptr && key->kind == Kind::Reference ? key : nullptr;
}

void set_if_changed(Object& object, const Property& property, std::string_view text) {
  const std::string* given = object.given(property);
  if (given == nullptr || *given != text) object.set(property, std::string(text));
}

void set_children(Object& object, const Property& property, std::vector<Object> children) {
  if (std::ranges::equal(children, object.children(property), &Object::shares)) return;
  if (children.empty()) return object.erase(property.name);
  object.edit(property.name) = std::move(children);
}

/// A selection expression goes by the property that holds it.
const Property* selection_named(std::string_view name) {
  return info(Type::CalculationGroup).find(name.ends_with("Expression") ? name : ck::format("{}Expression", name));
}

}  // namespace

std::string_view Node::name() const {
  const auto named = references.find(naming_reference(type()));
  return named != references.end() ? named->second->name() : own.name();
}

std::string Node::describe() const {
  const std::string_view noun = info(type()).noun;
  const std::string words = name().empty() ? std::string(noun) : ck::format("{} '{}'", noun, name());
  return parent == nullptr || type() == Type::Model || parent->type() == Type::Model
             ? words
             : ck::format("{} of {}", words, parent->describe());
}

Node* Node::child(const Property& property) const {
  const auto found =
      std::ranges::find_if(children, [&](const Node* one) { return one->via == &property && !one->is_deleted; });
  return found != children.end() ? *found : nullptr;
}

const Node* Node::own_table() const {
  if (type() == Type::Table) return this;
  const auto named = references.find(naming_reference(type()));
  if (named != references.end() && named->second->type() == Type::Table) return named->second;
  return parent != nullptr ? parent->own_table() : nullptr;
}

bool Node::is_within(const Node& other) const {
  return this == &other || (parent != nullptr && parent->is_within(other));
}

void Node::remove() {
  is_deleted = true;
  for (Node* inner : children) inner->remove();
}

void Node::state() {
  Object::Identity identity = own.identity();
  identity.is_implied = false;
  own.set_identity(identity);
  if (parent != nullptr) parent->state();
}

Graph::Graph(const Object& database) {
  add(database, nullptr, nullptr);
  const std::size_t objects = nodes_.size();
  for (std::size_t i = 0; i < objects; ++i) {
    Node& node = nodes_[i];
    const Node* table = node.parent != nullptr ? node.parent->own_table() : nullptr;
    for (const Property& property : info(node.type()).properties) {
      if (property.kind == Kind::Reference) {
        const Object* target = referent(model().own, node.own, property, table != nullptr ? table->name() : "");
        if (target != nullptr) node.references[&property] = by_id_.at(target->id());
      }
      if (property.target != Type::Translation) continue;
      for (const Object& translation : node.own.children(property)) add_translations(translation, database, node);
    }
  }
}

Node& Graph::add(const Object& object, Node* parent, const Property* via) {
  Node& node = nodes_.emplace_back(object, parent, via);
  if (parent != nullptr) parent->children.push_back(&node);
  if (object.id() != 0) by_id_[object.id()] = &node;
  if (object.type() == Type::Translation) return node;
  note_name(node);
  for (const Property& property : info(object.type()).properties) {
    if (property.target == Type::Translation) continue;
    for (const Object& child : object.children(property)) add(child, &node, &property);
  }
  return node;
}

Node& Graph::add(Node& parent, const Property& via) { return add(Object(via.target), &parent, &via); }

void Graph::add_translations(const Object& translation, const Object& target, Node& culture) {
  Node& node = add(translation, &culture, nullptr);
  node.translated = target.type() == Type::Database ? &nodes_.front() : by_id_.at(target.id());
  translations_[{&culture, node.translated}] = &node;
  for (const Property& property : info(Type::Translation).properties) {
    for (const Object& child : translation.children(property)) {
      if (const Object* inner = translated(target, property, child)) add_translations(child, *inner, culture);
    }
  }
}

Node& Graph::translation(Node& culture, Node& translated) {
  if (const auto found = translations_.find({&culture, &translated}); found != translations_.end()) {
    return *found->second;
  }
  if (translated.parent != nullptr) {
    if (info(Type::Translation).find(translated.via->name) == nullptr) {
      fail(ErrorKind::Invalid, "The {} cannot be translated.", translated.describe());
    }
    translation(culture, *translated.parent);
  }
  Node& node = add(Object(Type::Translation), &culture, nullptr);
  node.translated = &translated;
  return *(translations_[{&culture, &translated}] = &node);
}

void Graph::note_name(Node& node) {
  if (!node.name().empty()) by_name_[{node.parent, node.type(), tmsl::fold_name(node.name())}] = &node;
}

Node* Graph::named(const Node& parent, Type type, std::string_view name) const {
  const std::string folded = tmsl::fold_name(name);
  const auto is_it = [&](const Node* node) {
    return node->type() == type && !node->is_deleted && tmsl::fold_name(node->name()) == folded;
  };
  const auto noted = by_name_.find({&parent, type, folded});
  if (noted != by_name_.end() && is_it(noted->second)) return noted->second;
  if (naming_reference(type) == nullptr) return nullptr;
  // What it stands for may have been renamed.
  const auto found = std::ranges::find_if(parent.children, is_it);
  return found != parent.children.end() ? *found : nullptr;
}

/// Uses up the name that it goes by. An object of which its parent has only one has no name in the address.
Node* Graph::step_towards(Node& node, Type type, Address& rest) {
  const auto name_for = [&](const Property& property) {
    const auto is_its = [&](const auto& part) { return part.first == info(property.target).name; };
    return property.holds_objects() ? std::ranges::find_if(rest.names, is_its) : rest.names.end();
  };
  const auto is_named = [&](const Property& property) { return name_for(property) != rest.names.end(); };
  const std::span<const Property> properties = info(node.type()).properties;
  if (const auto next = std::ranges::find_if(properties, is_named); next != properties.end()) {
    const std::string_view name = name_for(*next)->second;
    rest.names.erase(name_for(*next));
    if (next->kind == Kind::Children) return named(node, next->target, name);
    const Property* selection = selection_named(name);
    return selection != nullptr ? node.child(*selection) : nullptr;
  }
  for (const Property& property : properties) {
    if (property.kind != Kind::Child) continue;
    if (rest.names.empty() ? property.target != type : std::ranges::none_of(info(property.target).properties, is_named))
      continue;
    Node* only = node.child(property);
    return only == nullptr && type == Type::AttributeHierarchy ? &add(node, property) : only;
  }
  return nullptr;
}

Node* Graph::with_id(std::uint64_t id) const {
  const auto found = by_id_.find(id);
  return found != by_id_.end() ? found->second : nullptr;
}

Node& Graph::find(const Address& address, Type type) {
  if (type == Type::Model) return model();
  if (address.id != 0) {
    if (Node* found = with_id(address.id); found != nullptr && found->type() == type) return *found;
    fail(ErrorKind::NotFound,
         "Line {}: there is no {} with the ID {}. If others have changed the model, read it again.", address.line,
         info(type).noun, address.id);
  }
  Address rest = address;
  for (Node* node = &model(); node != nullptr; node = step_towards(*node, type, rest)) {
    if (node->type() == type && rest.names.empty()) return *node;
  }
  std::vector<std::string> names;
  for (const auto& [kind, name] : address.names) names.push_back(ck::format("{} '{:.200}'", kind, name));
  if (names.empty()) fail(ErrorKind::Invalid, "Line {}: no {} is named.", address.line, info(type).noun);
  fail(ErrorKind::NotFound, "Line {}: there is no {} at {}.", address.line, info(type).noun, join(names, ", "));
}

std::pair<Node*, std::size_t> Graph::find_translation(const Address& address) {
  for (std::uint64_t property = 0; property < std::min(tmsl::kIdsInBlock, address.id); ++property) {
    Node* found = with_id(address.id - property);
    if (found != nullptr && found->type() == Type::Translation) return {found, property};
  }
  fail(ErrorKind::NotFound, "Line {}: there is no translation with the ID {}.", address.line, address.id);
}

Object Graph::to_tree(const Node& node) const {
  const Node* const translated = node.translated;
  Object object = node.own;
  for (const auto& [property, target] : node.references) set_if_changed(object, *property, target->name());
  if (translated != nullptr && !translated->name().empty()) {
    set_if_changed(object, *info(Type::Translation).find("name"), translated->name());
  }

  std::map<const Property*, std::vector<Object>> children;
  const auto add_translation = [&](const Node& culture, const Node& target, std::string_view property) {
    const auto found = translations_.find({&culture, &target});
    if (found != translations_.end()) children[info(node.type()).find(property)].push_back(to_tree(*found->second));
  };
  for (const Node* child : (translated != nullptr ? *translated : node).children) {
    if (child->is_deleted || child->translated != nullptr) continue;
    if (translated != nullptr) {
      add_translation(*node.parent, *child, child->via->name);
    } else {
      children[child->via].push_back(to_tree(*child));
    }
  }
  if (node.type() == Type::Culture) add_translation(node, nodes_.front(), "translations");
  for (const Property& property : info(node.type()).properties) {
    if (property.holds_objects()) set_children(object, property, std::move(children[&property]));
  }
  return object;
}

Object Graph::to_tree() const { return to_tree(nodes_.front()); }

}  // namespace ck::tom
