// `Create`, `Alter`, `Rename` and `Delete`.

#include <algorithm>

#include "model/tabular/check.h"
#include "model/tabular/identity.h"
#include "model/tabular/passwords.h"
#include "model/tabular/references.h"
#include "model/tabular/tom/cells.h"
#include "model/tabular/tom/commands.h"
#include "model/tabular/tom/graph.h"
#include "model/tabular/tom/renames.h"

namespace ck::tom {
namespace {

using tmsl::Object;
using tmsl::Property;
using tmsl::Type;
using Kind = Property::Kind;

/// In the order of their IDs, and numbered from 1.
constexpr std::string_view kTranslated[] = {"translatedCaption", "translatedDescription", "translatedDisplayFolder"};

/// Null if objects of the one type hold none of the other.
const Property* holding(Type outer, Type inner) {
  for (const Property& property : info(outer).properties) {
    if (property.holds_objects() && property.target == inner) return &property;
  }
  return nullptr;
}

json::Value take_required(Row& row, std::string_view column) {
  if (std::optional<json::Value> cell = row.take(column)) return *std::move(cell);
  fail(ErrorKind::Invalid, "The row at line {} needs {}.", row.line(), column);
}

Address address_in(Row& row, std::string_view column) {
  return row.take_address(column).value_or(Address{.line = row.line()});
}

class Editor {
 public:
  explicit Editor(const Object& database) : graph_(database) {}

  Changes changes;

  void run(const xml::Element& command) {
    std::vector<Row> rows = rows_in(command, {"DatabaseID"});
    if (command.name == "Rename") rename_in_formulas(graph_, new_names(rows));
    // They may come before what they translate.
    std::ranges::stable_partition(rows, [](const Row& row) { return row.type() != Type::Translation; });
    for (Row& row : rows) {
      changes.only_adds_partitions &= command.name == "Create" && row.type() == Type::Partition;
      if (command.name == "Create") {
        row.type() == Type::Translation ? create_translation(row) : create(row);
      } else {
        command.name == "Delete" ? remove(row) : alter(row);
      }
      row.finish();
    }
    // A row may refer to what a later one creates.
    for (const Link& link : std::exchange(links_, {})) connect(link);
  }

  Object finish() const { return graph_.to_tree(); }

 private:
  struct Link {
    Node* node;
    const Property* property;
    Address target;
  };

  Node& find(const Address& address, Type type) {
    Node& node = graph_.find(address, type);
    if (node.is_deleted) fail(ErrorKind::NotFound, "Line {}: the {} was deleted.", address.line, node.describe());
    return node;
  }

  /// By `ObjectID` and `ObjectType`.
  Node& find_object(Row& row) {
    const json::Value number = take_required(row, "ObjectType");
    const auto type = std::ranges::find(tmsl::types(), number.integer(), &tmsl::TypeInfo::number);
    if (type == tmsl::types().end()) number.reject("'ObjectType' cannot be {}.", number.text);
    return find(address_in(row, "ObjectID"), type->type);
  }

  Node& find_owner(Row& row) {
    const std::span<const Property> properties = info(row.type()).properties;
    const Property& owner = properties.front();
    if (owner.kind != Kind::Id) fail(ErrorKind::Invalid, "Line {}: a model is not created, but altered.", row.line());
    if (owner.column == "ObjectID") return find_object(row);
    const auto holds_it = [&](const tmsl::TypeInfo& outer) { return holding(outer.type, row.type()) != nullptr; };
    return find(address_in(row, owner.column), std::ranges::find_if(tmsl::types(), holds_it)->type);
  }

  void create(Row& row) {
    Node& owner = find_owner(row);
    const Property* via = holding(owner.type(), row.type());
    if (row.type() == Type::CalculationExpression && take_required(row, "SelectionMode").integer() == 2) {
      via = info(owner.type()).find("noSelectionExpression");
    }
    if (via == nullptr || (via->kind == Kind::Child && owner.child(*via) != nullptr)) {
      fail(ErrorKind::Invalid, "Line {}: the {} cannot have {} {}.", row.line(), owner.describe(),
           via == nullptr ? "a" : "another", info(row.type()).noun);
    }
    fill(row, graph_.add(owner, *via));
  }

  void create_translation(Row& row) {
    Node& culture = find(address_in(row, "CultureID"), Type::Culture);
    Node& target = find_object(row);
    const json::Value number = take_required(row, "Property");
    if (number.integer() < 1 || number.integer() > std::ssize(kTranslated)) {
      number.reject("'Property' cannot be {}.", number.text);
    }
    target.state();
    fill_translation(row, graph_.translation(culture, target), number.integer() - 1);
  }

  void alter(Row& row) {
    const Address address = address_in(row, "ID");
    if (row.type() == Type::Translation) {
      const auto [translation, property] = graph_.find_translation(address);
      return fill_translation(row, *translation, property);
    }
    Node& node = find(address, row.type());
    // A stored password goes only to the server that it was set for. Adoption knows when that is, and restores it.
    if (node.type() == Type::DataSource && node.own.id() != 0) node.own = without_passwords(node.own);
    fill(row, node);
  }

  void remove(Row& row) {
    changes.deletes = true;
    const Address address = address_in(row, "ID");
    if (row.type() == Type::Model) fail(ErrorKind::Invalid, "Line {}: a model goes with its database.", row.line());
    if (row.type() != Type::Translation) return graph_.find(address, row.type()).remove();
    const auto [translation, property] = graph_.find_translation(address);
    translation->own.erase(kTranslated[property]);
  }

  std::map<const Node*, std::string> new_names(std::vector<Row> rows) {
    std::map<const Node*, std::string> names;
    for (Row& row : rows) {
      const Node& node = find(address_in(row, "ID"), row.type());
      names[&node] = take_required(row, row.type() == Type::Column ? "ExplicitName" : "Name").text;
    }
    return names;
  }

  static void fill_translation(Row& row, Node& translation, std::size_t property) {
    if (const auto value = row.take("Value")) translation.own.set(kTranslated[property], value->text);
    if (const auto altered = row.take("Altered")) translation.own.set("altered", altered->boolean() ? "true" : "false");
  }

  void fill(Row& row, Node& node) {
    node.state();
    take_properties(row, node.own);
    for (const Property& property : info(node.type()).properties) {
      if (property.target == Type::PartitionSource) fill_source(row, node, property);
      if (property.kind != Kind::Reference || !property.is_written() || property.column.empty()) continue;
      std::optional<Address> target = row.take_address(property.column);
      if (!target) continue;
      // Later rows find it by the name that this gives it.
      Link link{&node, &property, *std::move(target)};
      property.name == info(node.type()).key ? connect(link) : links_.push_back(std::move(link));
    }
    graph_.note_name(node);
  }

  void fill_source(Row& row, Node& partition, const Property& property) {
    Node* source = partition.child(property);
    if (source == nullptr) {
      source = &graph_.add(partition, property);
      source->own.set("type", "none");
    }
    fill(row, *source);
    if (source->own.text("type") == "none") source->remove();
  }

  void connect(const Link& link) {
    const auto& [node, property, address] = link;
    const Property* table = info(node->type()).find(property->table);
    if (address.is_empty()) {
      for (const Property* gone : {property, table != nullptr && table->column.empty() ? table : property}) {
        node->references.erase(gone);
        node->own.erase(gone->name);
      }
      return;
    }
    Node& target = find(address, property->target);
    target.state();
    node->references[property] = &target;
    if (table != nullptr) node->references[table] = target.parent;
    // The definition keeps only its name, which would mean a namesake.
    if (table == nullptr && target.parent->type() == Type::Table && target.parent != node->own_table()) {
      fail(ErrorKind::Invalid, "Line {}: the {} cannot refer to the {}, which is in another table.", address.line,
           node->describe(), target.describe());
    }
  }

  Graph graph_;
  std::vector<Link> links_;
};

}  // namespace

Changes apply(std::span<const xml::Element* const> commands, Object& database, std::int64_t now) {
  Editor editor(database);
  for (const xml::Element* command : commands) editor.run(*command);
  Object edited = editor.finish();
  if (editor.changes.deletes) drop_orphans(edited);
  tmsl::Adoption adoption(&database, now, tmsl::Adoption::Twins::ById);
  adoption.adopt(edited, &database);
  adoption.finish(edited);
  check_definition(edited);
  database = std::move(edited);
  return editor.changes;
}

}  // namespace ck::tom
