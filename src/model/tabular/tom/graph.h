#pragma once

#include <deque>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "model/tabular/object.h"
#include "model/tabular/tom/rows.h"

namespace ck::tom {

/// An object that refers to others directly, and so goes on meaning them whatever they are called.
struct Node {
  tmsl::Object own;  ///< Its children and references are brought up to date only by `Graph::to_tree`.
  Node* parent = nullptr;
  const tmsl::Property* via = nullptr;  ///< The parent's property that holds it.
  std::vector<Node*> children;
  std::map<const tmsl::Property*, Node*> references;
  /// Of a translation, which is a child of its culture however deep that object lies.
  Node* translated = nullptr;
  bool is_deleted = false;

  tmsl::Type type() const { return own.type(); }
  std::string_view name() const;
  /// "level 'Year' of hierarchy 'Calendar' of table 'Date'"
  std::string describe() const;
  /// The first that is not deleted. Null if there is none.
  Node* child(const tmsl::Property& property) const;
  /// The table whose columns its references and formulas mean. Null if there is none.
  const Node* own_table() const;
  /// Whether it is the other, or inside it.
  bool is_within(const Node& other) const;

  /// With all that is inside it.
  void remove();
  /// From now on the definition states it and those that it is in, even if the server added them.
  void state();
};

/// A database in the form in which TOM's commands see it.
class Graph {
 public:
  explicit Graph(const tmsl::Object& database);

  Node& model() const { return *nodes_.front().children.front(); }
  std::deque<Node>& nodes() { return nodes_; }

  /// Fails if there is none of that type. One that is deleted is still found by its ID.
  Node& find(const Address& address, tmsl::Type type);
  /// Null if there is none.
  Node* with_id(std::uint64_t id) const;
  /// By name, ignoring case. Null if there is none.
  Node* named(const Node& parent, tmsl::Type type, std::string_view name) const;
  /// The translation that has this ID for one of its properties, and which property that is.
  std::pair<Node*, std::size_t> find_translation(const Address& address);

  Node& add(Node& parent, const tmsl::Property& via);
  /// It is added if there is none.
  Node& translation(Node& culture, Node& translated);
  /// To be called once a node has its name, or another.
  void note_name(Node& node);

  /// New objects have no IDs. What has not changed is shared with the database that the graph was made of.
  tmsl::Object to_tree() const;

 private:
  Node& add(const tmsl::Object& object, Node* parent, const tmsl::Property* via);
  void add_translations(const tmsl::Object& translation, const tmsl::Object& target, Node& culture);
  Node* step_towards(Node& node, tmsl::Type type, Address& rest);
  tmsl::Object to_tree(const Node& node) const;

  std::deque<Node> nodes_;
  std::unordered_map<std::uint64_t, Node*> by_id_;
  std::map<std::tuple<const Node*, tmsl::Type, std::string>, Node*> by_name_;
  std::map<std::pair<const Node*, const Node*>, Node*> translations_;  ///< By culture and object.
};

}  // namespace ck::tom
