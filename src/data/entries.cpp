#include "data/entries.h"

#include <utility>

#include <algorithm>
#include "base/error.h"
#include "base/text.h"
#include "data/mining.h"
#include "data/selection.h"
#include "store/blocks.h"

namespace ck::data {
namespace {

std::string path_part(std::string_view id) { return quote(ascii_lower(id), '[', ']'); }

/// AMO hands a definition back with spaces for the tabs in its SQL, and editors change line ends. Neither must count as
/// a change.
std::string plain_spacing(std::string_view sql) {
  sql = trim(sql);
  if (!sql.contains('\t') && !sql.contains('\r')) return std::string(sql);
  std::string plain;
  bool in_text = false;
  for (const char c : sql) {
    if (c == '\'') in_text = !in_text;
    if (c != '\r' || in_text) plain += c == '\t' && !in_text ? ' ' : c;
  }
  return plain;
}

class Checksum {
 public:
  template <typename... Parts>
  void add(const Parts&... parts) {
    (add_one(parts), ...);
  }

  std::uint64_t finish() const { return store::checksum(store::as_bytes(record_.bytes)); }

 private:
  template <typename T>
  void add_one(const T& part) {
    if constexpr (std::is_enum_v<T>) {
      record_.add(std::to_underlying(part));
    } else {
      record_.add(part);
    }
  }

  store::RecordWriter record_;
};

class Signer {
 public:
  explicit Signer(const star::Schema& schema) : schema_(schema) {}

  /// An item is read with the rows of `root`, so the joins that lead to it count too. Those rows themselves do not.
  void add_item(star::TableId root, const star::Item& item) {
    structure.add(item.type, item.nulls, item.trimming, item.invalid_xml);
    if (item.type == DataType::Text) structure.add(item.collation.description());
    if (item.type == DataType::Null) return;
    Selection selection(schema_, root);
    try {
      selection.add(item);
    } catch (const Error&) {
      structure.add("unreachable");  // Processing will report it.
      return;
    }
    const source::Query& query = selection.query();
    for (const star::TableId table : selection.tables()) {
      if (table != root) add_table(table);
    }
    for (const auto& [left, right] : query.joins) {
      add_column(query, left);
      add_column(query, right);
    }
    add_column(query, query.select.front());
  }

  void add_items(star::TableId root, const std::vector<star::Item>& items) {
    structure.add(items.size());
    for (const star::Item& item : items) add_item(root, item);
  }

  void add_optional(star::TableId root, const std::optional<star::Item>& item) {
    add_items(root, item ? std::vector{*item} : std::vector<star::Item>());
  }

  void add_table(star::TableId table) { add_rows(schema_.tables[table].source, schema_.tables[table].definition); }

  /// A connection string is no part of it: a warehouse that has moved holds the same rows.
  void add_rows(star::SourceId source, const source::Table& table) {
    binding.add(ascii_lower(schema_.sources[source].id), plain_spacing(table.query));
    if (table.query.empty()) binding.add(table.schema, table.name);
  }

  Signature finish() const { return {structure.finish(), binding.finish()}; }

  Checksum structure;
  Checksum binding;

 private:
  void add_column(const source::Query& query, const source::ColumnRef& column) {
    structure.add(column.table, column.column);
    for (const source::DeclaredColumn& declared : query.tables[column.table].columns) {
      if (declared.name != column.column) continue;
      structure.add(declared.type);
      binding.add(plain_spacing(declared.expression), declared.stored_name);
    }
  }

  const star::Schema& schema_;
};

}  // namespace

std::string dimension_entry(const star::Dimension& dimension) { return "data/dimension/" + path_part(dimension.id); }

std::string cube_entry(const model::Cube& cube) { return "data/cube/" + path_part(cube.id); }

std::string keys_entry(const star::Fact& fact, std::size_t column) {
  return format("data/keys/{}{}{}", path_part(fact.cube_id), path_part(fact.id), column);
}

std::string partition_entry(const star::Fact& fact, const star::Partition& partition) {
  return "data/partition/" + path_part(fact.cube_id) + path_part(fact.id) + path_part(partition.id);
}

Signature signature(const star::Schema& schema, star::DimensionId dimension) {
  const star::Dimension& definition = schema.dimensions[dimension];
  Signer signer(schema);
  Checksum& structure = signer.structure;
  structure.add(definition.key, definition.attributes.size(), definition.unsupported.empty());
  if (const auto& tree = definition.parent_child) {
    structure.add(tree->attribute, tree->root_if_blank, tree->root_if_self, tree->root_if_missing);
  }
  for (const star::Attribute& attribute : definition.attributes) {
    structure.add(attribute.id, attribute.order, attribute.order_by, attribute.discretization, attribute.buckets);
    if (attribute.keys.empty()) continue;
    const star::TableId root = attribute.keys.front().table;
    signer.add_table(root);
    signer.add_items(root, attribute.keys);
    signer.add_optional(root, attribute.name_column);
    signer.add_optional(root, attribute.value_column);
    structure.add(attribute.relationships.size());
    for (const auto& relationship : attribute.relationships) {
      structure.add(relationship.to);
      signer.add_items(root, definition.attributes[relationship.to].keys);
    }
  }
  return signer.finish();
}

Signature signature(const star::Schema& schema, star::FactId fact) {
  const star::Fact& definition = schema.facts[fact];
  Signer signer(schema);
  Checksum& structure = signer.structure;
  structure.add(definition.unsupported.empty());
  if (!definition.unsupported.empty()) return signer.finish();
  for (const star::Link& link : definition.links) {
    // Bridges come last and store nothing, so they come and go without moving what does.
    if (link.kind == star::Link::Kind::Bridge) continue;
    const star::Role& role = schema.roles[link.role];
    structure.add(link.kind, role.id, schema.dimensions[role.dimension].id, link.granularity);
    structure.add(signature(schema, role.dimension).structure);
    if (link.kind == star::Link::Kind::Direct) {
      signer.add_items(definition.table, link.keys);
    } else {
      structure.add(schema.roles[link.via.role].id, link.via.attribute, link.materialized);
    }
  }
  for (const star::Measure& measure : definition.measures) {
    structure.add(measure.id, measure.function);
    signer.add_optional(definition.table, measure.column);
  }
  return signer.finish();
}

Signature signature(Signature of_fact, const star::Schema& schema, const star::Partition& partition) {
  if (!partition.unsupported.empty()) return {~of_fact.structure};
  Signer signer(schema);
  signer.binding.add(of_fact.binding, plain_spacing(partition.slice));
  signer.add_rows(partition.source, partition.rows);
  // Adding a plain column to the table changes nothing that is read.
  for (const source::DeclaredColumn& column : partition.rows.columns) {
    if (column.expression.empty() && column.stored_name.empty()) continue;
    signer.binding.add(column.name, plain_spacing(column.expression), column.stored_name);
  }
  return {of_fact.structure + std::to_underlying(partition.storage), signer.binding.finish()};
}

std::string structure_entry(const mining::Structure& structure) { return "data/structure/" + path_part(structure.id); }

std::string model_entry(const mining::Structure& structure, const mining::Model& model) {
  return "data/model/" + path_part(structure.id) + path_part(model.id);
}

Signature signature(const model::Database& database, const mining::Structure& structure) {
  const star::Schema& schema = database.schema;
  Signer signer(schema);
  signer.structure.add(structure.collation.description(), structure.holdout_percent, structure.holdout_cases,
                       structure.holdout_seed, structure.unsupported.empty());
  for (const mining::StructureColumn& column : structure.columns) {
    signer.structure.add(ascii_lower(column.id), column.content, column.type, column.table.value_or(SIZE_MAX),
                         column.discretization, column.buckets, column.not_null);
    for (const star::Item& item : column.items) {
      signer.add_table(item.table);
      signer.add_item(item.table, item);
    }
    if (const auto& field = column.field) {
      const star::Attribute& attribute = schema.dimension_of(field->role).attributes[field->attribute];
      signer.structure.add(schema.roles[field->role].id, attribute.id, column.reads_name);
      for (const star::Item& key : attribute.keys) signer.structure.add(key.type);
    }
    if (column.measure) signer.structure.add(schema.facts[column.measure->first].measures[column.measure->second].id);
    if (column.fact) signer.structure.add(schema.facts[*column.fact].id);
  }
  if (structure.origin == mining::Structure::Origin::Cube) signer.binding.add(database.cubes[structure.cube].id);
  if (std::ranges::any_of(structure.columns, [](const auto& column) { return column.measure.has_value(); })) {
    const model::Cube& cube = database.cubes[structure.cube];
    signer.binding.add(plain_spacing(cube.script.value_or("")));
    for (const model::MeasureGroup& group : cube.measure_groups)
      signer.binding.add(signature(schema, schema.holder(group.fact)).structure);
    for (const model::Measure& measure : cube.measures) {
      const model::MeasureExpression expression = measure.expression.value_or(model::MeasureExpression());
      signer.binding.add(measure.aggregation, measure.stored, measure.expression.has_value(), expression.divides,
                         expression.operand);
    }
  }
  for (const mining::Feed::Rows& rows : structure.feed.rows) {
    signer.binding.add(rows.source, plain_spacing(rows.query), join(rows.targets, "\n"), rows.table, rows.case_column,
                       rows.own_column);
  }
  return signer.finish();
}

Signature signature(Signature of_structure, const mining::Model& model) {
  Checksum sum;
  sum.add(of_structure.structure, ascii_lower(model.algorithm), plain_spacing(model.filter), model.parameters.size());
  for (const auto& [name, value] : model.parameters) sum.add(ascii_lower(name), value);
  Checksum names;  // They are in the captions of a mining dimension's members.
  for (const mining::ModelColumn& column : model.columns) {
    names.add(column.name);
    sum.add(column.source, column.usage, column.regressor, column.existence_only, plain_spacing(column.filter));
  }
  return {sum.finish(), names.finish()};
}

void write_signature(Signature signature, store::RecordWriter& record) {
  record.add(signature.structure).add(signature.binding);
}

Signature read_signature(store::RecordReader& record) { return {record.number(), record.number()}; }

void write_report(const Report& report, store::RecordWriter& record) {
  record.add(report.processed_at.microseconds).add(report.rows);
  record.add(report.discarded_rows).add(report.unknown_rows).add(report.duplicate_keys);
  record.add(report.stamp).add(report.fingerprint ? 1 : 0);
  if (report.fingerprint) record.add(report.fingerprint->rows).add(report.fingerprint->sum);
}

Report read_report(store::RecordReader& record) {
  Report report{.processed_at = {static_cast<std::int64_t>(record.number())},
                .rows = record.number(),
                .discarded_rows = record.number(),
                .unknown_rows = record.number(),
                .duplicate_keys = record.number(),
                .stamp = record.number()};
  if (record.number() != 0) report.fingerprint = {record.number(), record.number()};
  return report;
}

}  // namespace ck::data
