// Works out the types, flaws and order of a model's expressions.

#include <array>
#include <map>
#include <set>
#include <utility>

#include "base/text.h"
#include "dax/binder.h"
#include "dax/query.h"
#include "dax/table_columns.h"
#include "model/tabular/object.h"
#include "store/blocks.h"

namespace ck::dax {
namespace {

using tabular::ColumnId;
using tabular::Flaw;
using tabular::Formula;
using tabular::State;
using tabular::TableId;
using ColumnKind = tabular::Column::Kind;

/// Ends an attempt to bind that has met a calculated object whose types are not known yet.
struct Pending {
  ColumnId object;
};

/// A calculated object is a calculated column, or the row number of a calculated table.
class Analysis {
 public:
  explicit Analysis(tabular::Model& model)
      : model_(model), library_(model, [this](ColumnId column) { watch(column); }) {}

  void run() {
    for (std::size_t i = 0, count = model_.columns.size(); i < count; ++i) {
      if (object_of(ColumnId(i)) == ColumnId(i)) objects_[ColumnId(i)];
    }
    for (const auto& [object, node] : objects_) resolve(object);
    for (std::size_t i = 0; i < model_.measures.size(); ++i) resolve(tabular::MeasureId(i));
    for (auto& [object, node] : objects_) add_wishes(object, node);
    // These come last, since an object can do without them.
    for (const auto& [object, node] : objects_) add_columns(object, node.reads.whole);
    model_.calculation_order = order();
    for (const ColumnId object : model_.calculation_order) describe(object);
  }

 private:
  struct Node {
    bool is_resolved = false;
    Dependencies reads;         ///< Through its measures too.
    SortedSet<ColumnId> needs;  ///< The objects that must be calculated before it.
    SortedSet<TableId> groups;  ///< Those whose items can apply to its measures.
  };

  std::optional<ColumnId> object_of(ColumnId column) const {
    if (model_.columns[column].kind == ColumnKind::Calculated) return column;
    const tabular::Table& table = model_.table_of(column);
    return table.formula ? std::optional(table.row_number) : std::nullopt;
  }

  bool is_table(ColumnId object) const { return model_.columns[object].kind == ColumnKind::RowNumber; }

  Formula& formula(ColumnId object) {
    return is_table(object) ? *model_.tables[model_.columns[object].table].formula : model_.columns[object].formula;
  }

  std::string name(ColumnId object) const {
    return is_table(object) ? library_.describe(model_.columns[object].table) : library_.describe(object);
  }

  void watch(ColumnId column) {
    const std::optional<ColumnId> object = object_of(column);
    if (object && !objects_.at(*object).is_resolved) throw Pending{*object};
  }

  static Flaw flaw_of(const Error& error, const std::string& name) {
    const auto* placed = dynamic_cast<const PlacedError*>(&error);
    if (placed != nullptr && placed->owner() != name) return {State::DependencyError, error.what()};
    return {error.kind() == ErrorKind::Syntax ? State::SyntaxError : State::SemanticError, error.what()};
  }

  void resolve(ColumnId first) {
    std::vector<ColumnId> chain{first};
    while (!chain.empty()) {
      const ColumnId object = chain.back();
      try {
        if (!objects_.at(object).is_resolved) bind(object);
      } catch (const Pending& pending) {
        if (std::ranges::contains(chain, pending.object)) {
          std::vector<std::string> names;
          for (const ColumnId link : chain) names.push_back(name(link));
          throw Error(ErrorKind::Invalid, describe_circle(names, name(pending.object)));
        }
        chain.push_back(pending.object);
        continue;
      } catch (const Error& error) {
        formula(object).flaw = flaw_of(error, name(object));
        for (const ColumnId column : is_table(object) ? model_.table_of(object).columns : std::vector{object})
          settle_type(column, DataType::Null);
      }
      objects_.at(object).is_resolved = true;
      chain.pop_back();
    }
  }

  void resolve(tabular::MeasureId id) {
    tabular::Measure& measure = model_.measures[id];
    measure.flaw.reset();
    try {
      measure.type = library_.measure(id).expression->type;
    } catch (const Error& error) {
      measure.flaw = flaw_of(error, library_.describe(id));
    }
  }

  /// Where an expression has no type, the declared one holds. A column that is blank or flawed needs some type too.
  void settle_type(ColumnId id, DataType type) {
    tabular::Column& column = model_.columns[id];
    if (type != DataType::Null && (column.is_type_inferred || column.type == DataType::Null)) column.type = type;
    if (column.type == DataType::Null) column.type = DataType::Text;
  }

  [[noreturn]] static void fail_untyped(const std::string& column) {
    fail(ErrorKind::Invalid, "The values of the column {} can have several types. Give it a dataType, or use CONVERT.",
         column);
  }

  void bind(ColumnId object) {
    formula(object).flaw.reset();
    const TableId table = model_.columns[object].table;
    const Bound& bound = is_table(object) ? library_.table(table) : library_.column(object);
    Dependencies reads = through_measures(bound.dependencies);
    if (reads.reads_caller) {
      fail(ErrorKind::Invalid,
           "USERNAME, USERPRINCIPALNAME, USERCULTURE and CUSTOMDATA cannot be used in {}, even through a measure, "
           "because its values are stored for all users.",
           name(object));
    }
    Heading heading = bound.expression->heading;
    for (Field& field : heading) {
      if (!field.lineage) continue;
      library_.watch(*field.lineage);
      reads.columns.insert(*field.lineage);
      if (field.is_in_row) field.type = model_.columns[*field.lineage].type;
    }
    for (std::size_t i = 0; bound.with_numbers && i < heading.size(); ++i) {
      if (heading[i].type == DataType::Null) heading[i].type = bound.with_numbers->heading[i].type;
    }
    if (is_table(object)) {
      complete_table(table, heading);
    } else {
      const Expression& scalar = *bound.expression;
      const DataType type =
          scalar.type == DataType::Null && bound.with_numbers ? bound.with_numbers->type : scalar.type;
      if (type == DataType::Null && !scalar.is_blank && model_.columns[object].type == DataType::Null)
        fail_untyped(model_.full_name(object));
      settle_type(object, type);
    }
    Node& node = objects_.at(object);
    const auto need = [&](ColumnId column) {
      if (const std::optional<ColumnId> other = object_of(column); other && *other != object) node.needs.insert(*other);
    };
    need(model_.tables[table].row_number);
    for (const ColumnId column : reads.columns) need(column);
    for (const TableId read : reads.tables) need(model_.tables[read].row_number);
    for (const TableId read : reads.related) need(model_.tables[read].row_number);
    node.reads = std::move(reads);
  }

  void complete_table(TableId table, const Heading& heading) {
    const auto expect_type = [&](const Field& field, const std::string& name) {
      const bool is_binary = field.lineage && model_.columns[*field.lineage].type == DataType::Null;
      if (field.type != DataType::Null || field.is_blank || is_binary) return;
      fail_untyped(quote(model_.tables[table].name, '\'', '\'') + quote(name, '[', ']'));
    };
    std::vector<bool> is_listed(heading.size());
    for (const auto& [column, field] : match_columns(model_, table, heading)) {
      if (field && model_.columns[column].type == DataType::Null)
        expect_type(heading[*field], model_.columns[column].name);
      settle_type(column, field ? heading[*field].type : DataType::Null);
      if (field) is_listed[*field] = true;
    }
    for (std::size_t i = 0; i < heading.size(); ++i) {
      if (is_listed[i]) continue;
      expect_type(heading[i], heading[i].name);
      if (model_.find_column(table, heading[i].name)) {
        fail(ErrorKind::Invalid, "The table '{}' would have two columns named [{}].", model_.tables[table].name,
             heading[i].name);
      }
      const ColumnId id(model_.columns.size());
      model_.columns.push_back({.name = heading[i].name,
                                .table = table,
                                .type = DataType::Null,
                                .is_type_inferred = true,
                                .source_column = heading[i].full_name()});
      model_.tables[table].columns.push_back(id);
      settle_type(id, heading[i].type);
    }
  }

  Dependencies through_measures(Dependencies all) const {
    std::vector<tabular::MeasureId> open = all.measures.items();
    while (!open.empty()) {
      const Dependencies& more = library_.measure(open.back()).dependencies;
      open.pop_back();
      for (const tabular::MeasureId measure : more.measures) {
        if (!all.measures.contains(measure)) open.push_back(measure);
      }
      all.add(more);
    }
    return all;
  }

  bool depends_on(ColumnId from, ColumnId target) const {
    std::set<ColumnId> seen{from};
    for (std::vector<ColumnId> open{from}; !open.empty();) {
      const ColumnId object = open.back();
      open.pop_back();
      if (object == target) return true;
      for (const ColumnId needed : objects_.at(object).needs) {
        if (seen.insert(needed).second) open.push_back(needed);
      }
    }
    return false;
  }

  /// Puts the column before the object, unless it is wrong or is calculated from that.
  bool wish(ColumnId object, ColumnId column) {
    SortedSet<ColumnId>& needs = objects_.at(object).needs;
    const std::optional<ColumnId> other = object_of(column);
    if (other && !needs.contains(*other) && (formula(*other).flaw || depends_on(*other, object))) return false;
    if (other) needs.insert(*other);
    return true;
  }

  void add_columns(ColumnId object, const SortedSet<ColumnId>& columns) {
    for (const ColumnId column : columns) {
      if (wish(object, column)) objects_.at(object).reads.columns.insert(column);
    }
  }

  /// What a group's expressions read. One that is wrong reads nothing, and shows when it is applied.
  std::vector<Dependencies> reads_of_items(TableId group) const {
    std::vector<Dependencies> reads;
    for (std::size_t index = 0; index < model_.tables[group].calculation_group->items.size() + 2; ++index) {
      try {
        if (const Bound* item = library_.item(group, index, false))
          reads.push_back(through_measures(item->dependencies));
      } catch (const Error&) {
        continue;
      }
    }
    return reads;
  }

  /// An item can filter another group, and so bring in its items too.
  void add_items(ColumnId object, Node& node) {
    Dependencies& reads = node.reads;
    const auto is_next = [&](TableId group) {
      const auto is_read = [&](ColumnId column) {
        return reads.columns.contains(column) || reads.whole.contains(column);
      };
      return !node.groups.contains(group) &&
             (group == model_.columns[object].table || std::ranges::any_of(model_.tables[group].columns, is_read) ||
              !model_.tables[group].calculation_group->no_selection_expression.empty());
    };
    while (!reads.measures.empty()) {
      const auto group = std::ranges::find_if(library_.groups(), is_next);
      if (group == library_.groups().end()) return;
      node.groups.insert(*group);
      for (const Dependencies& more : reads_of_items(*group)) {
        reads.measures.insert_all(more.measures);
        add_columns(object, more.columns);
        reads.whole.insert_all(more.whole);
        reads.tables.insert_all(more.tables);
        reads.blank_rows.insert_all(more.blank_rows);
        reads.texts.insert_all(more.texts);
        reads.is_volatile |= more.is_volatile;
      }
    }
  }

  /// The relationships whose orphans give one of these tables its blank row, directly or by way of another's.
  std::vector<tabular::Relationship> sources_of_blank_rows(SortedSet<TableId> tables) const {
    std::vector<tabular::Relationship> found;
    for (std::size_t known = 0; std::exchange(known, tables.size()) != tables.size();) {
      found.clear();
      for (const tabular::Relationship& one : model_.relationships) {
        const std::array ends{model_.columns[one.from].table, model_.columns[one.to].table};
        const bool is_mutual = one.kind == tabular::Relationship::Kind::OneToOne;
        if (!tables.contains(ends[1]) && !(is_mutual && tables.contains(ends[0]))) continue;
        if (one.kind == tabular::Relationship::Kind::ManyToMany) continue;
        tables.insert_all(ends);
        found.push_back(one);
      }
    }
    return found;
  }

  /// What it reads without naming it: what calculation items do, and the keys of relationships.
  void add_wishes(ColumnId object, Node& node) {
    Dependencies& reads = node.reads;
    add_items(object, node);
    // Where the filter on a foreign key is removed, that on the row which it refers to remains.
    for (const tabular::Relationship& one : model_.relationships) {
      const bool may_remain = reads.moves_filters && one.is_active && reads.columns.contains(one.from) &&
                              reads.tables.contains(model_.columns[one.from].table);
      const TableId to = model_.columns[one.to].table;
      if (may_remain && to != model_.columns[object].table && wish(object, one.to)) reads.tables.insert(to);
    }
    // Only whether there is a blank row counts, so the tables that have the orphans are not read.
    reads.tables.insert_all(reads.blank_rows);
    for (const tabular::Relationship& one : sources_of_blank_rows(reads.blank_rows)) {
      if (wish(object, one.from) && wish(object, one.to)) reads.columns.insert_all(std::array{one.from, one.to});
    }
    const auto is_involved = [&](TableId table) {
      const auto is_near = [&](TableId read) {
        return read == table || library_.graph().filters(table, read) || library_.graph().path(table, read);
      };
      return table == model_.columns[object].table || std::ranges::any_of(reads.tables, is_near);
    };
    for (const tabular::Relationship& relationship : model_.relationships) {
      const TableId from = model_.columns[relationship.from].table;
      const TableId to = model_.columns[relationship.to].table;
      if (reads.moves_filters && is_involved(from) && is_involved(to) && wish(object, relationship.from))
        wish(object, relationship.to);
    }
  }

  std::vector<ColumnId> order() const {
    std::vector<ColumnId> result;
    std::set<ColumnId> seen;
    for (const auto& [root, unused] : objects_) {
      if (!seen.insert(root).second) continue;
      // Each with the number of its needs that have been followed.
      for (std::vector<std::pair<ColumnId, std::size_t>> path{{root, 0}}; !path.empty();) {
        const std::vector<ColumnId>& needs = objects_.at(path.back().first).needs.items();
        if (path.back().second == needs.size()) {
          result.push_back(path.back().first);
          path.pop_back();
        } else if (const ColumnId next = needs[path.back().second++]; seen.insert(next).second) {
          path.emplace_back(next, 0);
        }
      }
    }
    return result;
  }

  static std::uint64_t checksum(const std::string& text) { return store::checksum(store::as_bytes(text)); }

  /// Changes when objects trade names. Those that the folded texts do not mention may be renamed freely.
  std::uint64_t meaning_of_names(const Dependencies& reads, std::string_view texts) const {
    std::uint64_t sum = 0;
    SortedSet<TableId> tables = reads.tables;
    for (const ColumnId id : reads.columns) {
      const tabular::Column& column = model_.columns[id];
      tables.insert(column.table);
      const std::string name = tmsl::fold_name(quote(column.name, '[', ']'));
      if (!texts.contains(name)) continue;
      sum += checksum(
          format("{} {} {} {}", name, model_.tables[column.table].id, column.source_column, column.formula.expression));
    }
    for (const TableId id : tables) {
      const std::string name = tmsl::fold_name(model_.tables[id].name);
      if (texts.contains(name) || texts.contains(quote(name, '\'', '\'')))
        sum += checksum(format("{} {}", name, model_.tables[id].id));
    }
    return sum;
  }

  void describe(ColumnId object) {
    const Node& node = objects_.at(object);
    Formula& result = formula(object);
    result.columns = node.reads.columns.items();
    result.tables = node.reads.tables.items();
    result.related = node.reads.related.items();
    std::erase_if(result.related, [&](TableId table) { return node.reads.tables.contains(table); });
    result.moves_filters = node.reads.moves_filters;
    result.is_volatile = node.reads.is_volatile;

    // A sum, because the order of a model's objects must not matter.
    std::uint64_t used = 0;
    std::string texts = result.expression;
    const auto use = [&](const std::string& text) {
      used += checksum(text);
      texts += text;
    };
    for (const tabular::MeasureId id : node.reads.measures)
      use(model_.measures[id].name + '=' + model_.measures[id].expression);
    for (const std::string_view text : node.reads.texts) use(std::string(text));
    SortedSet<ColumnId> objects;
    for (const ColumnId column : result.columns) {
      if (const std::optional<ColumnId> other = object_of(column); other && *other != object) objects.insert(*other);
    }
    for (const ColumnId other : objects) used += formula(other).checksum;
    for (const TableId table : node.groups) {
      const tabular::CalculationGroup& group = *model_.tables[table].calculation_group;
      use(format("{} {} {}={}", model_.tables[table].id, group.precedence, group.no_selection_expression,
                 group.multiple_or_empty_selection_expression));
      for (const tabular::CalculationItem& item : group.items) use(item.name + '=' + item.expression);
    }
    used += meaning_of_names(node.reads, tmsl::fold_name(texts));
    result.checksum = checksum(format("{} {}", used, result.expression));
  }

  tabular::Model& model_;
  Library library_;
  std::map<ColumnId, Node> objects_;
};

}  // namespace

void analyze(tabular::Model& model) { Analysis(model).run(); }

}  // namespace ck::dax
