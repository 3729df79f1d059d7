#include "model/tabular/schema_rows.h"

#include <algorithm>

#include "base/date.h"
#include "model/tabular/passwords.h"
#include "model/tabular/references.h"

namespace ck::tmsl {
namespace {

using Kind = Property::Kind;

Value id_value(const Object* object) {
  return object == nullptr ? Value() : Value(static_cast<std::int64_t>(object->id()));
}
Value time_value(std::int64_t seconds) { return DateTime{seconds * 1'000'000}; }

/// Whether objects of one type can have those of another inside them.
bool can_hold(Type outer, Type inner) {
  return outer != Type::Translation && std::ranges::any_of(info(outer).properties, [&](const Property& property) {
           return property.holds_objects() && (property.target == inner || can_hold(property.target, inner));
         });
}

class RowMaker {
 public:
  RowMaker(const Object& database, Type type, const std::function<void(SchemaRow&)>& visit,
           const std::function<bool(const SchemaRow&)>& wanted)
      : database_(database), type_(type), visit_(visit), wanted_(wanted) {
    for (const TypeInfo& outer : types()) leads_there_.push_back(outer.type == type || can_hold(outer.type, type));
  }

  /// `via` is the parent's property that holds the object.
  void walk(const Object& object, const Object& parent, const Property& via, const Object* table,
            std::string_view own) {
    if (object.type() == Type::Translation) return add_translations(object, database_, parent);
    if (object.type() == Type::Table) table = &object;
    own = own_table(object, own);
    if (object.type() == type_) return add_row({&object, &parent, table}, via, own);
    for (const Property& property : info(object.type()).properties) {
      if (!property.holds_objects() || !leads_there_[static_cast<std::size_t>(property.target)]) continue;
      for (const Object& child : object.children(property)) walk(child, object, property, table, own);
    }
  }

 private:
  void add_row(SchemaRow row, const Property& via, std::string_view table) {
    if (wanted_ && !wanted_(row)) return;
    // Of what is inside an object, only a partition's source is shown.
    const bool has_secrets =
        type_ == Type::Partition || type_ == Type::DataSource || !guarded_properties(*row.object).empty();
    const Object shown = has_secrets ? masker_.without_passwords(*row.object) : *row.object;
    row.cells.push_back(id_value(row.object));
    for (const Property& property : info(type_).properties) {
      if (property.column.empty()) continue;
      std::optional<Value> value = special_cell(row, property, via);
      if (!value && type_ == Type::Partition && property.name.empty()) value = source_cell(shown, property.column);
      row.cells.push_back(value ? std::move(*value) : stated_cell(shown, property, table));
    }
    visit_(row);
  }

  /// Those that do not simply show their property.
  static std::optional<Value> special_cell(const SchemaRow& row, const Property& property, const Property& via) {
    const Object& object = *row.object;
    const std::string_view column = property.column;
    if (column == "ModifiedTime") return time_value(object.identity().modified);
    if (column == "StructureModifiedTime") return time_value(object.identity().structure_modified);
    if (column == "SystemFlags") return 0;
    if (property.use == Property::Use::Status) return Value();
    if (property.kind == Kind::Id) return id_value(row.parent);
    if (column == "ObjectType") return info(row.parent->type()).number;
    if (column == "SelectionMode") return via.name == "noSelectionExpression" ? 2 : 1;
    if (object.type() != Type::Column) return {};
    if (column == "InferredName") return object.flag("isNameInferred") ? Value(object.name()) : Value();
    if (column == "ExplicitName" && object.flag("isNameInferred")) return Value();
    if (column == "ExplicitDataType" && object.flag("isDataTypeInferred")) return property.choices.front().number;
    if (column == "IsKey" && object.text("type") == "rowNumber") {
      return std::ranges::none_of(row.parent->children("columns"),
                                  [&](const Object& other) { return &other != &object && other.flag("isKey"); });
    }
    return {};
  }

  Value source_cell(const Object& partition, std::string_view column) const {
    constexpr int kNoSource = 3;
    const Object* source = partition.child("source");
    if (source == nullptr) return column == "Type" ? Value(kNoSource) : Value();
    for (const Property& property : info(Type::PartitionSource).properties) {
      if (property.column != column) continue;
      if (Value value = stated_cell(*source, property, ""); !value.is_null()) return value;
    }
    return {};
  }

  Value stated_cell(const Object& object, const Property& property, std::string_view table) const {
    if (property.kind == Kind::Child) return id_value(object.child(property.name));
    if (property.kind == Kind::Reference) return id_value(referent(model_of(database_), object, property, table));
    const std::string_view text = object.text(property.name);
    if (property.kind == Kind::Boolean) return object.flag(property.name);
    if (property.kind == Kind::Integer) return object.integer(property.name);
    if (property.kind == Kind::Choice) return std::ranges::find(property.choices, text, &Choice::name)->number;
    if (property.kind == Kind::Time) return parse_iso(text) ? Value(*parse_iso(text)) : Value();
    return text.empty() ? Value() : Value(text);
  }

  /// A row for each property that is translated.
  void add_translations(const Object& translation, const Object& target, const Object& culture) const {
    int number = 0;
    for (const std::string_view property : {"translatedCaption", "translatedDescription", "translatedDisplayFolder"}) {
      const auto id = static_cast<std::int64_t>(translation.id()) + number++;
      if (!translation.has(property)) continue;
      SchemaRow row{.object = &translation, .parent = &culture};
      row.cells = {id,
                   id_value(&culture),
                   id_value(&target),
                   info(target.type()).number,
                   number,
                   translation.text(property),
                   time_value(translation.identity().modified)};
      visit_(row);
    }
    for (const Property& property : info(Type::Translation).properties) {
      for (const Object& child : translation.children(property)) {
        if (const Object* inner = translated(target, property, child)) add_translations(child, *inner, culture);
      }
    }
  }

  const Object& database_;
  Masker masker_{&database_};
  Type type_;
  const std::function<void(SchemaRow&)>& visit_;
  const std::function<bool(const SchemaRow&)>& wanted_;
  std::vector<bool> leads_there_;  ///< By type.
};

SchemaColumn::Kind column_kind(Kind kind) {
  switch (kind) {
    case Kind::Boolean: return SchemaColumn::Kind::Boolean;
    case Kind::Integer: return SchemaColumn::Kind::Integer;
    case Kind::Time: return SchemaColumn::Kind::Time;
    case Kind::Choice: return SchemaColumn::Kind::Choice;
    case Kind::Reference:
    case Kind::Id:
    case Kind::Child: return SchemaColumn::Kind::Id;
    default: return SchemaColumn::Kind::Text;
  }
}

}  // namespace

std::vector<SchemaColumn> schema_columns(Type type) {
  std::vector<SchemaColumn> columns{{"ID", SchemaColumn::Kind::Id}};
  for (const Property& property : info(type).properties) {
    if (!property.column.empty()) columns.push_back({property.column, column_kind(property.kind)});
  }
  return columns;
}

void for_each_row(const Object& database, Type type, const std::function<void(SchemaRow&)>& visit,
                  const std::function<bool(const SchemaRow&)>& wanted) {
  RowMaker(database, type, visit, wanted)
      .walk(model_of(database), database, *info(Type::Database).find("model"), nullptr, "");
}

}  // namespace ck::tmsl
