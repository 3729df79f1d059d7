#include "process/mining/mined_source.h"

#include <algorithm>

#include "base/text.h"
#include "data/mining.h"
#include "dmx/query.h"
#include "mining/algorithm.h"

namespace ck::process {
namespace {

class OneBatch final : public source::Stream {
 public:
  explicit OneBatch(source::Batch batch) : batch_(std::move(batch)) {}

  bool next(source::Batch& batch) override {
    batch = std::exchange(batch_, {});
    return batch.rows > 0;
  }

 private:
  source::Batch batch_;
};

/// It can be read whole, which is all that loading asks.
class MinedSource final : public source::Source {
 public:
  using Streams = std::vector<std::unique_ptr<source::Stream>>;

  explicit MinedSource(std::function<Column(const std::string&)> column) : column_(std::move(column)) {}

  Streams read(const source::Query& query, const Job& /*job*/) override {
    if (query.tables.size() > 1) refuse();
    source::Batch batch;
    for (const source::ColumnRef& wanted : query.select)
      batch.rows = batch.columns.emplace_back(column_(wanted.column)).size();
    Streams streams;
    streams.push_back(std::make_unique<OneBatch>(std::move(batch)));
    return streams;
  }

  Streams read_where(const source::Query&, const sql::Expression&, const Job&) override { refuse(); }
  std::vector<source::Heading> headings(const source::Query&, const Job&) override { refuse(); }
  std::vector<DataType> describe(const source::Query&, const Job&) override { refuse(); }
  source::Relation relation(const source::Query&, const sql::Expression*, const Job&) override { refuse(); }
  std::unique_ptr<source::Stream> select(std::string, std::size_t, std::string, const Job&) override { refuse(); }

 private:
  [[noreturn]] static void refuse() {
    fail(ErrorKind::Unsupported, "A mining dimension can read only the DIMENSION_CONTENT of its model.");
  }

  std::function<Column(const std::string&)> column_;
};

Column column_of(const dmx::Answer& content, const std::string& name) {
  const auto heading =
      std::ranges::find_if(content.headings, [&](const auto& one) { return equals_ignoring_case(one.name, name); });
  if (heading == content.headings.end() || !heading->nested.empty())
    fail(ErrorKind::NotFound, "DIMENSION_CONTENT has no column '{}'.", name);
  Column column{.type = heading->type == DataType::Null ? DataType::Text : heading->type};
  for (const dmx::Answer::Row& row : content.rows)
    column.append(convert(row[heading - content.headings.begin()], column.type));
  return column;
}

}  // namespace

std::unique_ptr<source::Source> mined_source(const data::Snapshot& snapshot, const Step& step) {
  const star::Schema& schema = snapshot.schema();
  if (step.target() == Step::Target::Partition) {
    return std::make_unique<MinedSource>(
        [model = snapshot.mining()->model(*schema.facts[step.partition.fact].mined)](const std::string& position) {
          const ColumnView stored = model->bridge().at(std::stoul(position));
          Column column{stored.type, stored.scale};
          column.append(stored);
          return column;
        });
  }
  const mining::Trained& model = snapshot.mining()->model(*schema.dimensions[step.dimension].mined)->trained();
  if (!mining::algorithm_named(model.model().algorithm).makes_dimensions) {
    fail(ErrorKind::Invalid, "The model '{}' uses {}, which makes no mining dimensions.", model.model().name,
         model.model().algorithm);
  }
  return std::make_unique<MinedSource>(
      std::bind_front(column_of, dmx::content_of(model, snapshot.model()->label.name, true)));
}

}  // namespace ck::process
