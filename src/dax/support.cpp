#include "dax/support.h"

namespace ck::dax {
namespace {

/// Each source may cost a scan.
constexpr std::size_t kMaxSources = 32;

std::size_t vagueness(const std::vector<Source>& sources) {
  std::size_t total = 0;
  for (const Source& source : sources) {
    total += 1 + (source.is_plain() ? 0 : 2) + (source.loosened.empty() ? 0 : 8) + (source.variable == kNone ? 0 : 1);
  }
  return total;
}

}  // namespace

void ColumnSet::add(const ColumnSet& other) {
  columns.insert_all(other.columns);
  expanded.insert_all(other.expanded);
}

std::vector<tabular::ColumnId> ColumnSet::resolve(const tabular::Model& model, const tabular::Graph& graph) const {
  std::vector<tabular::ColumnId> result = columns.items();
  for (const tabular::TableId table : expanded) {
    for (const tabular::TableId reached : graph.expansion(table)) result.push_back(model.tables[reached].row_number);
  }
  return result;
}

std::vector<tabular::ColumnId> ColumnSet::at_most(const tabular::Model& model) const {
  std::vector<tabular::ColumnId> result = columns.items();
  for (const tabular::TableId table : expanded) {
    for (const tabular::TableId reached : widest_expansion(model, table))
      result.push_back(model.tables[reached].row_number);
  }
  return result;
}

std::vector<tabular::TableId> widest_expansion(const tabular::Model& model, tabular::TableId table) {
  using Kind = tabular::Relationship::Kind;
  std::vector<tabular::TableId> reached{table};
  for (std::size_t next = 0; next < reached.size(); ++next) {
    for (const tabular::Relationship& relationship : model.relationships) {
      tabular::TableId from = model.columns[relationship.from].table;
      tabular::TableId to = model.columns[relationship.to].table;
      if (relationship.kind == Kind::OneToOne && to == reached[next]) std::swap(from, to);
      if (relationship.kind != Kind::ManyToMany && from == reached[next] && !std::ranges::contains(reached, to))
        reached.push_back(to);
    }
  }
  return reached;
}

std::shared_ptr<const tabular::Graph> changed(std::shared_ptr<const tabular::Graph> graph,
                                              std::span<const GraphChange> changes) {
  if (changes.empty()) return graph;
  auto result = std::make_shared<tabular::Graph>(*graph);
  for (const GraphChange& change : changes) {
    if (change.flow) {
      result->set_flow(change.relationship, *change.flow);
    } else {
      result->use(change.relationship);
    }
  }
  return result;
}

void Source::settle(bool only_narrows) {
  (only_narrows ? narrowed : loosened).add(held);
  held = {};
  holder = kNone;
}

Support either(const Support& one, const Support& other) {
  if (!one || !other) return {};
  Support result = one;
  for (const Source& source : *other) {
    if (!std::ranges::contains(*result, source)) result->push_back(source);
  }
  return result->size() <= kMaxSources ? result : Support();
}

Support both(const Support& one, const Support& other) {
  if (!one || !other) return one ? one : other;
  return vagueness(*other) < vagueness(*one) ? other : one;
}

Support under(Support support, const ColumnSet& columns, Visibility visibility) {
  // One more filter can fill a cube's empty cell, by leading away from a default member.
  const auto is_of_cube = [](const Source& source) { return source.cube_measure.has_value(); };
  if (support && std::ranges::any_of(*support, is_of_cube)) return {};
  if (!support || columns.empty()) return support;
  for (Source& source : *support) {
    (!visibility ? source.loosened : visibility == kNone ? source.narrowed : source.held).add(columns);
    source.holder = std::min(source.holder, visibility.value_or(kNone));
  }
  return support;
}

}  // namespace ck::dax
