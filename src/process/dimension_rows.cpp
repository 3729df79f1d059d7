#include "process/dimension_rows.h"

#include <algorithm>
#include <utility>

#include "base/parallel.h"
#include "base/text.h"
#include "data/key_index.h"
#include "data/selection.h"
#include "process/cleaning.h"
#include "process/declared_types.h"
#include "process/originals.h"

namespace ck::process {
namespace {

using Items = std::vector<star::Item>;

Items parent_items(const star::Dimension& dimension) {
  Items items = dimension.attributes[dimension.key].keys;
  const Items& declared = dimension.attributes[dimension.parent_child->attribute].keys;
  for (std::size_t i = 0; i < items.size(); ++i) {
    items[i].table = declared.at(i).table;
    items[i].column = declared.at(i).column;
    items[i].nulls = star::NullProcessing::Preserve;
  }
  return items;
}

Items precedence_items(const star::Dimension& dimension, star::AttributeId attribute) {
  const star::TableId table = dimension.attributes[attribute].keys.front().table;
  for (const star::AttributeId finer : dimension.path(dimension.key, attribute)) {
    const Items& keys = dimension.attributes[finer].keys;
    if (std::ranges::all_of(keys, [&](const star::Item& item) { return item.table == table; })) return keys;
  }
  return {};
}

/// Asks `fetch` for each item of the attribute.
AttributeRows bind(const star::Dimension& dimension, star::AttributeId id,
                   const std::function<ColumnView(const star::Item&)>& fetch) {
  const star::Attribute& attribute = dimension.attributes[id];
  const auto fetch_keys = [&](const Items& items) {
    AttributeRows::Columns columns;
    for (const star::Item& item : items) {
      if (item.type == DataType::Null)
        fail(ErrorKind::Unsupported, "The binary column '{}' cannot be a key.", item.column);
      columns.push_back(fetch(item));
    }
    return columns;
  };
  const auto fetch_optional = [&](const std::optional<star::Item>& item) {
    return item && item->type != DataType::Null ? std::optional(fetch(*item)) : std::nullopt;
  };
  AttributeRows rows{"", fetch_keys(attribute.keys), fetch_optional(attribute.name_column),
                     fetch_optional(attribute.value_column)};
  for (const auto& relationship : attribute.relationships) {
    rows.related.push_back(fetch_keys(dimension.attributes[relationship.to].keys));
  }
  if (dimension.parent_child && id == dimension.key) rows.parent = fetch_keys(parent_items(dimension));
  rows.precedence_items = precedence_items(dimension, id);
  rows.precedence = fetch_keys(rows.precedence_items);
  return rows;
}

}  // namespace

bool same_memory(const ColumnView& a, const ColumnView& b) {
  return a.integers.data() == b.integers.data() && a.doubles.data() == b.doubles.data() &&
         a.decimals.data() == b.decimals.data();
}

/// One query, and its columns as each item cleans them.
class DimensionRows::Reading {
 public:
  Reading(const star::Schema& schema, star::TableId root) : selection_(schema, root) {}

  bool has_tables_of(const Reading& other) const {
    const auto& tables = selection_.tables();
    return tables.front() == other.selection_.tables().front() &&
           std::ranges::is_permutation(tables, other.selection_.tables());
  }

  /// The names of the tables that are joined to the first, in quotes.
  std::string joined_tables() const {
    std::vector<std::string> names;
    for (const source::Table& table : std::span(selection_.query().tables).subspan(1)) {
      names.push_back(format("'{}'", table.name));
    }
    return join(names, " and ");
  }

  /// Empty until `read`, which reads the items that were asked for before it.
  ColumnView column(const star::Item& item) {
    const std::size_t place = std::ranges::find(items_, item) - items_.begin();
    if (place == items_.size()) {
      items_.push_back(item);
      places_.push_back(selection_.add(item));
    }
    return columns_.empty() ? ColumnView() : columns_[place].view();
  }

  std::string describe_original(const ColumnView& column, std::size_t row) const {
    const std::size_t i =
        std::ranges::find_if(columns_, [&](const Column& own) { return same_memory(own.view(), column); }) -
        columns_.begin();
    return format("{} {}", items_[i].column, describe_value(originals_[i].find(row).value_or(column.value(row))));
  }

  SourceQuery query(const star::Schema& schema) const {
    const star::Table& root = schema.tables[selection_.tables().front()];
    SourceQuery result{root.source, selection_.query(), selection_.types()};
    result.query.distinct = !selects_all_of(root.primary_key);
    return result;
  }

  source::Tally read(const Workshop& workshop, const Step& step) {
    const star::Schema& schema = workshop.source_schema(step);
    const star::Table& root = schema.tables[selection_.tables().front()];
    const auto url_of = [&](star::SourceId id) {
      return workshop.environment.locate(schema, id, step.overrides.get()).url;
    };
    for (const star::TableId id : selection_.tables()) {
      const star::Table& table = schema.tables[id];
      if (table.source == root.source || url_of(table.source) == url_of(root.source)) continue;
      fail(ErrorKind::Unsupported,
           "The tables '{}' and '{}' are in different data sources, and joins across sources are not implemented.",
           root.definition.name, table.definition.name);
    }
    const SourceQuery asked = query(schema);
    const auto streams = workshop.source(step, root.source).read(asked.query, workshop.job);
    std::vector<std::vector<Column>> shares(std::max<std::size_t>(streams.size(), 1));
    for (auto& share : shares) {
      for (const star::Item& item : items_) share.push_back(column_for(item));
    }
    std::vector originals(shares.size(), std::vector<Originals>(items_.size()));
    std::vector<source::Tally> tallies(streams.size());
    parallel_for(streams.size(), workshop.width(0), [&](std::size_t, std::size_t s) {
      Column scratch;
      tallies[s] = source::read_through(*streams[s], workshop.job, [&](const source::Batch& batch) {
        require_declared_types(asked, batch);
        for (std::size_t i = 0; i < items_.size(); ++i) {
          const ColumnView raw = batch.columns[places_[i]].view();
          const ColumnView cleaned = clean(raw, items_[i], scratch);
          shares[s][i].append(cleaned);
          originals[s][i].append(raw, cleaned);
        }
      });
    });
    columns_ = std::move(shares.front());
    originals_ = std::move(originals.front());
    parallel_for(shares.size() > 1 ? items_.size() : 0, workshop.width(0), [&](std::size_t, std::size_t i) {
      std::size_t integers = columns_[i].integers.size();
      std::size_t bytes = columns_[i].bytes.size();
      for (const std::vector<Column>& share : std::span(shares).subspan(1)) {
        integers += share[i].integers.size();
        bytes += share[i].bytes.size();
      }
      columns_[i].integers.reserve(integers);
      columns_[i].bytes.reserve(bytes);
      for (std::size_t s = 1; s < shares.size(); ++s) {
        columns_[i].append(std::exchange(shares[s][i], {}).view());
        originals_[i].append(originals[s][i]);
      }
    });
    return source::tally_of_streams(tallies);
  }

 private:
  bool selects_all_of(const std::vector<std::string>& columns) const {
    return !columns.empty() && std::ranges::all_of(columns, [&](const std::string& column) {
      return std::ranges::contains(selection_.query().select, source::ColumnRef{0, column});
    });
  }

  data::Selection selection_;
  Items items_;
  std::vector<std::size_t> places_;
  std::vector<Column> columns_;
  std::vector<Originals> originals_;
};

AttributeRows DimensionRows::bind_attribute(Reading& reading, std::size_t attribute) const {
  return bind(dimension_, star::AttributeId(attribute), [&](const star::Item& item) { return reading.column(item); });
}

AttributeRows::Columns DimensionRows::bind_keys(Reading& reading) const {
  AttributeRows::Columns columns;
  for (const star::Item& item : dimension_.attributes[dimension_.key].keys) columns.push_back(reading.column(item));
  return columns;
}

DimensionRows::DimensionRows(const star::Schema& schema, star::DimensionId dimension)
    : schema_(schema),
      dimension_(schema.dimensions[dimension]),
      reading_of_(dimension_.attributes.size()),
      attributes_(dimension_.attributes.size()) {
  const auto plan_reading = [&](std::size_t attribute, const std::function<void(Reading&)>& ask) {
    auto own = std::make_unique<Reading>(schema, dimension_.attributes[attribute].keys.front().table);
    ask(*own);
    const auto shared = std::ranges::find_if(readings_, [&](const auto& other) { return other->has_tables_of(*own); });
    Reading& reading = *(shared != readings_.end() ? *shared : readings_.emplace_back(std::move(own)));
    ask(reading);
    return &reading;
  };
  for (std::size_t a = 0; a < attributes_.size(); ++a) {
    if (dimension_.is_parent(star::AttributeId(a))) continue;
    reading_of_[a] = plan_reading(a, [&](Reading& reading) { bind_attribute(reading, a); });
  }
  reading_of_keys_ = plan_reading(dimension_.key, [&](Reading& reading) { bind_keys(reading); });
}

std::vector<SourceQuery> DimensionRows::queries() const {
  std::vector<SourceQuery> all;
  all.reserve(readings_.size());
  for (const auto& reading : readings_) all.push_back(reading->query(schema_));
  return all;
}

std::vector<SourceQuery> source_queries(const star::Schema& schema, star::DimensionId dimension) {
  return DimensionRows(schema, dimension).queries();
}

void DimensionRows::read(const Workshop& workshop, const Step& step) {
  std::vector<source::Tally> tallies(readings_.size());
  parallel_for(readings_.size(), workshop.width(0),
               [&](std::size_t, std::size_t r) { tallies[r] = readings_[r]->read(workshop, step); });
  tally_ = source::tally_of_queries(tallies);
  for (std::size_t a = 0; a < attributes_.size(); ++a) {
    if (reading_of_[a] == nullptr) continue;
    attributes_[a] = bind_attribute(*reading_of_[a], a);
    attributes_[a].table = schema_.tables[dimension_.attributes[a].keys.front().table].definition.name;
    attributes_[a].describe_original = std::bind_front(&Reading::describe_original, reading_of_[a]);
  }
  if (reading_of_keys_ == reading_of_[dimension_.key]) return;
  unjoined_keys_ = bind_keys(*reading_of_keys_);
  joined_tables_ = reading_of_[dimension_.key]->joined_tables();
}

DimensionRows::~DimensionRows() = default;

void DimensionRows::note_lost_keys(KeyErrors& errors) const {
  if (unjoined_keys_.empty()) return;
  const AttributeRows& joined = attributes_[dimension_.key];
  const Items& items = dimension_.attributes[dimension_.key].keys;
  data::KeyIndex index(items);
  std::vector<std::uint32_t> numbers(joined.size());
  index.add(joined.keys, numbers.data());
  const std::uint32_t kept = index.size();
  numbers.resize(unjoined_keys_.front().size);
  index.add(unjoined_keys_, numbers.data());
  if (index.size() == kept) return;
  const std::size_t row = std::ranges::find(numbers, kept) - numbers.begin();
  errors.note_discarded(index.size() - kept,
                        format("Lost in a join: {} has no matching row in {}.",
                               describe_row(joined.table, items, unjoined_keys_, row), joined_tables_));
}

}  // namespace ck::process
