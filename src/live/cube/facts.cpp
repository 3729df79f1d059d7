#include "live/cube/facts.h"

#include <algorithm>
#include <map>

#include "data/keys.h"
#include "data/unread.h"
#include "live/answer.h"
#include "live/cube/planner.h"
#include "process/fact_encoder.h"

namespace ck::live {
namespace {

/// Where a column of the layout begins among `process::FactColumns::places`.
std::size_t first_item(const data::Layout& layout, std::size_t column) {
  std::size_t items = 0;
  for (std::size_t c = 0; c < column; ++c) items += c < layout.keys.size() ? layout.keys[c].size() : 1;
  return items;
}

bool stops_at_orphans(const star::Partition* partition) {
  const star::ErrorPolicy& errors = partition->errors;
  return errors.key_not_found != star::ErrorPolicy::Reaction::Ignore && errors.limit == 0 && errors.stop_at_limit;
}

}  // namespace

Facts::Facts(std::shared_ptr<const data::Snapshot> snapshot, std::shared_ptr<Connections> connections,
             std::set<const star::Partition*> overdue, std::set<star::DimensionId> unread)
    : snapshot_(std::move(snapshot)),
      connections_(std::move(connections)),
      overdue_(std::move(overdue)),
      unread_(std::move(unread)) {}

// New facts may have keys that the processed members lack.
void Facts::require_members(const scan::Request& request) const {
  const star::Schema& schema = snapshot_->schema();
  std::vector<star::Field> fields = request.group_by;
  for (const scan::Filter& filter : request.filters) fields.append_range(filter.fields);
  for (std::size_t next = 0; next < fields.size(); ++next) {
    const star::Link& link = *schema.facts[request.fact].link(fields[next].role);
    const star::DimensionId dimension = schema.roles[link.role].dimension;
    if (is_unread(dimension)) throw data::Unread(data::Unread::Kind::Dimension, dimension, &schema);
    if (link.kind == star::Link::Kind::Reference) fields.push_back(link.via);
  }
}

std::vector<Total> Facts::totals(const scan::Request& request, std::span<const std::size_t> places,
                                 bool shares_codes) const {
  const data::Keys& keys = *snapshot_->keys(request.fact);
  const data::Layout& layout = keys.layout();
  std::vector<Total> totals;
  for (const star::MeasureId id : request.measures) {
    const star::Measure& measure = snapshot_->schema().facts[request.fact].measures[id];
    Total& total = totals.emplace_back(measure.function, measure.type);
    const std::optional<std::size_t> column = layout.measure_columns[id];
    if (!column) continue;
    const std::size_t place = places[first_item(layout, *column)];
    if (measure.function != Function::DistinctCount) {
      const star::Item& item = layout.values[*column - layout.keys.size()].item;
      total.number = {.type = item.type, .column = place};
      total.null_is_zero = measure.function == Function::Count || item.nulls == star::NullProcessing::ZeroOrBlank;
      continue;
    }
    total.item = layout.keys[*column].front();
    const auto index = [&] {
      return data::KeyIndex::of({&total.item, 1}, data::views_of(keys.columns()[*column]->read_keys()));
    };
    const bool has_codes = shares_codes && keys.code_count(*column) > 0;
    total.values = {
        0, {place}, numbering(total.item, has_codes ? &stored_codes_.get({request.fact, *column}, index) : nullptr)};
  }
  return totals;
}

std::vector<Question> Facts::questions(Partitions partitions, const scan::Request& request, bool shares_codes,
                                       const Conversation& conversation, bool* has_orphans) const {
  require_members(request);
  const star::Schema& schema = snapshot_->schema();
  const process::FactColumns columns(schema, request.fact);
  std::vector<Foreign> foreign;
  for (std::size_t column = 0; column < columns.layout.keys.size(); ++column) {
    if (columns.layout.links_of(column).empty()) continue;
    const auto places =
        std::span(columns.places).subspan(first_item(columns.layout, column), columns.layout.keys[column].size());
    const Links& links =
        *links_.get({request.fact, column}, [&] { return std::make_unique<Links>(*snapshot_, request.fact, column); });
    foreign.push_back({&links, {places.begin(), places.end()}});
  }
  std::map<std::pair<star::SourceId, bool>, std::vector<Rows>> alike;
  for (const star::Partition* partition : partitions) {
    source::Source& source =
        *conversation.source(conversation.environment().locate(schema, partition->source, nullptr));
    const source::Query query = columns.query(partition->source, partition->rows).query;
    alike[{partition->source, partition->errors.discard_rows}].push_back(
        {&source, source.relation(query, nullptr, conversation.job)});
  }
  const std::vector<Total> wanted = totals(request, columns.places, shares_codes);
  std::vector<Question> all;
  for (auto& [kind, parts] : alike) {
    for (Rows& rows : united(std::move(parts))) {
      all.push_back(plan({.rows = std::move(rows), .totals = wanted},
                         {schema, request, foreign, kind.first, kind.second, conversation, has_orphans}));
    }
  }
  return all;
}

scan::Result Facts::scan(Partitions partitions, const scan::Request& request, bool with_codes, const Job& job) const {
  const Conversation conversation(*connections_, job);
  bool has_orphans = false;
  scan::Result result =
      answer(questions(partitions, request, with_codes, conversation, &has_orphans), with_codes, conversation);
  if (has_orphans && std::ranges::any_of(partitions, stops_at_orphans)) {
    const std::string& name = snapshot_->schema().facts[request.fact].name;
    job.emit({.object = name,
              .text = format(
                  "The source has rows of measure group '{}' with keys that a dimension lacks. They count under its "
                  "unknown member until it is processed.",
                  name)});
  }
  return result;
}

Facts::Cursor Facts::fetch(Partitions partitions, const scan::Request& request, const Job& job) const {
  auto conversation = std::make_shared<const Conversation>(*connections_, job);
  // Rows come partition by partition, which a union would not promise.
  std::vector<Question> asked;
  for (const star::Partition* const& partition : partitions)
    asked.append_range(questions({&partition, 1}, request, false, *conversation, nullptr));
  return live::fetch(std::move(asked), std::move(conversation));
}

}  // namespace ck::live
