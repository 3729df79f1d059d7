#include "dmx/focus.h"

#include "mining/columns.h"

namespace ck::dmx {
namespace {

Term nested_term(const std::shared_ptr<Focus>& focus, std::size_t table, std::string_view name,
                 std::vector<Field> fields, std::vector<std::size_t> sources) {
  return table_term(
      std::move(fields),
      [focus, table, sources = std::move(sources)] {
        const auto [begin, end] = focus->cases().rows(table, focus->index());
        Rows rows;
        rows.cells.reserve((end - begin) * sources.size());
        for (std::size_t row = begin; row < end; ++row) {
          for (const std::size_t source : sources) rows.cells.push_back({focus->cases().value(source, row)});
        }
        return rows;
      },
      name);
}

void add_structure_fields(const mining::Structure& structure, std::size_t table, Field::Access access,
                          std::vector<Field>& fields, std::vector<std::size_t>& sources) {
  for (std::size_t i = 0; i < structure.columns.size(); ++i) {
    if (structure.columns[i].table != table) continue;
    fields.push_back({.name = structure.columns[i].name, .type = structure.columns[i].type, .access = access});
    sources.push_back(i);
  }
}

Field model_field(const Focus& focus, std::size_t column) {
  return {.name = focus.model().columns[column].name,
          .type = focus.source_of(column).type,
          .buckets = focus.attribute_of(column)};
}

}  // namespace

Focus::Focus(Kind kind, std::shared_ptr<const mining::Trained> trained, const Job& job)
    : kind_(kind), structure_(trained->structure()), job_(job), trained_(std::move(trained)) {}

const mining::StructureColumn& Focus::source_of(std::size_t model_column) const {
  return mining::source_of(structure_, model(), model_column);
}

const mining::Attribute* Focus::attribute_of(std::size_t model_column) const {
  const auto found = std::ranges::find(trained_->attributes(), model_column, &mining::Attribute::column);
  return found == trained_->attributes().end() ? nullptr : &*found;
}

void Focus::set_cases(mining::Cases cases) {
  predictor_.reset();
  histograms_.clear();
  clusters_ = {};
  cases_ = std::move(cases);
}

mining::Predictor& Focus::predictor() {
  if (!predictor_) predictor_ = trained_->predictor(cases_, job_);
  job_.cancellation.poll();
  return *predictor_;
}

const std::vector<mining::Outcome>& Focus::histogram(std::size_t attribute) {
  Kept<mining::Outcome>& kept = histograms_[attribute];
  if (kept.index != index_) kept = {index_, predictor().histogram(index_, attribute)};
  return kept.items;
}

const std::vector<mining::Membership>& Focus::clusters() {
  if (clusters_.index != index_) clusters_ = {index_, predictor().clusters(index_)};
  check(!clusters_.items.empty(), "a model has a cluster");
  return clusters_.items;
}

const std::vector<mining::Node>& Focus::nodes() {
  if (nodes_ == nullptr) nodes_ = &trained_->content();
  return *nodes_;
}

std::size_t Focus::node_named(std::string_view name) {
  if (node_names_.empty()) {
    for (std::size_t i = 0; i < nodes().size(); ++i) node_names_.emplace(nodes()[i].name, i);
  }
  const auto found = node_names_.find(name);
  if (found == node_names_.end()) {
    fail(ErrorKind::NotFound, "The mining model '{}' has no node '{}'. Its CONTENT lists them as NODE_UNIQUE_NAME.",
         model().name, name);
  }
  return found->second;
}

bool Focus::is_within(std::size_t node, std::size_t ancestor) {
  while (node > ancestor) node = nodes()[node].parent.value_or(0);
  return node == ancestor;
}

Relation relation_at(const std::shared_ptr<Focus>& focus, std::optional<std::size_t> count) {
  return {.open = [focus, count] { return count.value_or(focus->cases().count); },
          .seek = [focus](std::size_t row) { focus->seek(row); },
          .focus = focus,
          .collation = focus->structure().collation};
}

Term structure_term(const std::shared_ptr<Focus>& focus, std::size_t column) {
  const mining::StructureColumn& source = focus->structure().columns[column];
  if (source.content != mining::Content::Table)
    return scalar_term(
        source.type, [focus, column] { return focus->cases().value(column, focus->index()); }, source.name);
  std::vector<Field> fields;
  std::vector<std::size_t> sources;
  add_structure_fields(focus->structure(), column, Field::Access::Shown, fields, sources);
  return nested_term(focus, column, source.name, std::move(fields), std::move(sources));
}

Term model_term(const std::shared_ptr<Focus>& focus, std::size_t column) {
  const std::vector<mining::ModelColumn>& columns = focus->model().columns;
  const std::size_t source = columns[column].source;
  if (focus->source_of(column).content != mining::Content::Table)
    return {model_field(*focus, column), structure_term(focus, source).get};
  std::vector<Field> fields;
  std::vector<std::size_t> sources;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (columns[i].table != column) continue;
    fields.push_back(model_field(*focus, i));
    sources.push_back(columns[i].source);
  }
  add_structure_fields(focus->structure(), source, Field::Access::Withheld, fields, sources);
  return nested_term(focus, source, columns[column].name, std::move(fields), std::move(sources));
}

}  // namespace ck::dmx
