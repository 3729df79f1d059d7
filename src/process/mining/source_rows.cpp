#include <algorithm>

#include "base/parallel.h"
#include "data/selection.h"
#include "process/cleaning.h"
#include "process/declared_types.h"
#include "process/mining/case_rows.h"

namespace ck::process {
namespace {

using mining::Structure;
using mining::StructureColumn;

/// Makes both sides of a foreign key compare as the cases' side does.
void add_foreign_key(star::Item own, std::size_t case_item, const CaseTable& cases, CaseTable& nested) {
  own.type = cases.items[case_item].type;
  own.collation = cases.items[case_item].collation;
  nested.foreign_key.push_back(nested.add(std::move(own)));
  nested.case_key.push_back(case_item);
}

CaseQuery view_query(const star::Schema& schema, const Structure& structure, std::optional<std::size_t> table,
                     const CaseTable* cases) {
  CaseTable own{.table = table};
  for (std::size_t c = 0; c < structure.columns.size(); ++c) {
    const StructureColumn& column = structure.columns[c];
    if (column.table != table || column.content == mining::Content::Table) continue;
    own.values.emplace_back(c, own.add(column.items.front()));
    for (const star::Item& part : std::span(column.items).subspan(1)) own.key.push_back(own.add(part));
  }
  if (table) {
    const StructureColumn& holder = structure.columns[*table];
    if (holder.items.size() != cases->key.size()) {
      fail(ErrorKind::Invalid, "The nested table '{}' has {} foreign key columns, but the key of the cases has {}.",
           holder.name, holder.items.size(), cases->key.size());
    }
    for (std::size_t k = 0; k < holder.items.size(); ++k) add_foreign_key(holder.items[k], cases->key[k], *cases, own);
  }
  const star::TableId root = own.items[table ? own.foreign_key.front() : own.key.front()].table;
  data::Selection selection(schema, root);
  std::vector<std::size_t> places;
  places.reserve(own.items.size());
  for (const star::Item& item : own.items) places.push_back(selection.add(item));
  for (const star::TableId id : selection.tables()) {
    if (schema.tables[id].source == schema.tables[root].source) continue;
    fail(ErrorKind::Unsupported,
         "The tables '{}' and '{}' are in different data sources, and joins across sources are not implemented.",
         schema.tables[root].id, schema.tables[id].id);
  }
  own.name = schema.tables[root].definition.name;
  return {std::move(own), {schema.tables[root].source, selection.query(), selection.types()}, std::move(places)};
}

std::size_t column_named(const Structure& structure, std::optional<std::size_t> table, const std::string& name) {
  const auto found = std::ranges::find_if(structure.columns, [&](const StructureColumn& column) {
    return column.table == table && Collation().equal(column.name, name);
  });
  if (found == structure.columns.end())
    fail(ErrorKind::NotFound, "The INSERT INTO names '{}', which is no column of the structure.", name);
  return found - structure.columns.begin();
}

/// Reads one query of a feed by the names of its columns.
class FeedQuery {
 public:
  FeedQuery(const star::Schema& schema, const Structure& structure, const mining::Feed::Rows& rows,
            const std::function<source::Source&(star::SourceId)>& connect, const Job& job)
      : collation_(structure.collation) {
    CaseTable& own = query.table;
    if (!rows.table.empty()) own.table = column_named(structure, std::nullopt, rows.table);
    own.name = own.table ? rows.table : structure.name;
    query.asked.source = source_named(schema, rows.source);
    query.asked.query = {
        schema.sources[query.asked.source].dialect, schema.collation, {{.name = own.name, .query = rows.query}}};
    for (const source::Heading& heading : connect(query.asked.source).headings(query.asked.query, job))
      names_.push_back(heading.field.name);
    if (rows.targets.size() > names_.size()) {
      fail(ErrorKind::Invalid, "The INSERT INTO lists {} columns for '{}', but its query has only {}.",
           rows.targets.size(), own.name, names_.size());
    }
    for (std::size_t t = 0; t < rows.targets.size(); ++t) {
      if (rows.targets[t].empty()) continue;
      const std::size_t c = column_named(structure, own.table, rows.targets[t]);
      own.values.emplace_back(c, own.add(item(names_[t], structure.columns[c].type)));
    }
    for (std::size_t c = 0; c < structure.columns.size(); ++c) {
      if (structure.columns[c].table != own.table || !structure.columns[c].is_key()) continue;
      const auto key = std::ranges::find(own.values, c, &std::pair<std::size_t, std::size_t>::first);
      if (key == own.values.end())
        fail(ErrorKind::Invalid, "The INSERT INTO leaves out the key column '{}'.", structure.columns[c].name);
      own.key.push_back(key->second);
    }
  }

  void relate(FeedQuery& cases, const mining::Feed::Rows& rows) {
    std::vector<star::Item>& theirs = cases.query.table.items;
    const star::Item wanted = cases.item(rows.case_column, DataType::Text);
    const std::size_t filled = std::ranges::find(theirs, wanted.column, &star::Item::column) - theirs.begin();
    add_foreign_key(item(rows.own_column, DataType::Text),
                    filled < theirs.size() ? filled : cases.query.table.add(wanted), cases.query.table, query.table);
  }

  CaseQuery finish() && {
    for (const star::Item& read : query.table.items) {
      query.places.push_back(query.asked.query.select.size());
      query.asked.query.select.push_back({0, read.column});
      query.asked.types.push_back(read.type);
    }
    return std::move(query);
  }

  CaseQuery query;

 private:
  star::Item item(const std::string& name, DataType type) const {
    const auto found =
        std::ranges::find_if(names_, [&](const std::string& own) { return Collation().equal(own, name); });
    if (found == names_.end())
      fail(ErrorKind::NotFound, "The query for '{}' has no column '{}'.", query.table.name, name);
    return {.column = *found, .type = type, .nulls = star::NullProcessing::Preserve, .collation = collation_};
  }

  Collation collation_;
  std::vector<std::string> names_;
};

source::Tally read(CaseQuery& query, source::Source& source, const Workshop& workshop) {
  const std::vector<star::Item>& items = query.table.items;
  const auto streams = source.read(query.asked.query, workshop.job);
  std::vector<std::vector<Column>> shares(std::max<std::size_t>(streams.size(), 1));
  for (auto& share : shares) std::ranges::transform(items, std::back_inserter(share), column_for);
  std::vector<source::Tally> tallies(streams.size());
  parallel_for(streams.size(), workshop.width(source.concurrency()), [&](std::size_t, std::size_t s) {
    Column scratch;
    tallies[s] = source::read_through(*streams[s], workshop.job, [&](const source::Batch& batch) {
      require_declared_types(query.asked, batch);
      for (std::size_t i = 0; i < items.size(); ++i)
        shares[s][i].append(clean(batch.columns[query.places[i]].view(), items[i], scratch));
    });
  });
  query.table.columns = std::move(shares.front());
  for (auto& share : std::span(shares).subspan(1)) {
    for (std::size_t i = 0; i < items.size(); ++i) query.table.columns[i].append(share[i].view());
    share.clear();
  }
  return source::tally_of_streams(tallies);
}

}  // namespace

std::size_t CaseTable::add(star::Item item) {
  const std::size_t place = std::ranges::find(items, item) - items.begin();
  if (place == items.size()) items.push_back(std::move(item));
  return place;
}

std::vector<CaseQuery> case_queries(const star::Schema& schema, const Structure& structure, const mining::Feed* feed,
                                    const std::function<source::Source&(star::SourceId)>& connect, const Job& job) {
  if (feed == nullptr && structure.origin == Structure::Origin::Feed) feed = &structure.feed;
  std::vector<CaseQuery> queries;
  if (feed == nullptr) {
    queries.push_back(view_query(schema, structure, std::nullopt, nullptr));
    for (std::size_t c = 0; c < structure.columns.size(); ++c) {
      if (structure.columns[c].content == mining::Content::Table)
        queries.push_back(view_query(schema, structure, c, &queries.front().table));
    }
    return queries;
  }
  std::vector<FeedQuery> fed;
  for (const mining::Feed::Rows& rows : feed->rows) {
    fed.emplace_back(schema, structure, rows, connect, job);
    if (fed.size() > 1) fed.back().relate(fed.front(), rows);
  }
  queries.reserve(fed.size());
  for (FeedQuery& query : fed) queries.push_back(std::move(query).finish());
  return queries;
}

CaseRows read_source_rows(const Workshop& workshop, const Step& step) {
  const mining::Structure& structure = mining::structures_of(workshop.model)[step.model.structure];
  const auto connect = [&](star::SourceId id) -> source::Source& { return workshop.source(step, id); };
  CaseRows rows;
  std::vector<source::Tally> tallies;
  for (CaseQuery& query :
       case_queries(workshop.source_schema(step), structure, step.feed.get(), connect, workshop.job)) {
    tallies.push_back(read(query, connect(query.asked.source), workshop));
    rows.tables.push_back(std::move(query.table));
  }
  rows.tally = source::tally_of_queries(tallies);
  return rows;
}

}  // namespace ck::process
