#include "mining/attributes.h"

#include <cmath>
#include <limits>

#include "base/parallel.h"
#include "base/wording.h"
#include "mining/buckets.h"
#include "mining/columns.h"

namespace ck::mining {
namespace {

void discretize(Attribute& attribute, const StructureColumn& source, const ColumnView& values) {
  std::vector<double> numbers;
  numbers.reserve(values.size);
  for (std::size_t row = 0; row < values.size; ++row) {
    if (const double number = number_at(values, row); !std::isnan(number)) numbers.push_back(number);
  }
  attribute.edges = bucket_edges(std::move(numbers), source.discretization, source.buckets);
  for (std::size_t i = 1; i < attribute.edges.size(); ++i) {
    const double middle = attribute.edges[i - 1] / 2 + attribute.edges[i] / 2;
    attribute.states.push_back(value_from(source.type == DataType::Integer ? std::floor(middle) : middle, source.type));
  }
}

/// The attribute of a column, as if it belonged to the cases. That of a nested table's key has the keys as its states.
Attribute survey(const Structure& structure, const Model& model, const Cases& cases, std::size_t index) {
  const ModelColumn& column = model.columns[index];
  const StructureColumn& source = structure.columns[column.source];
  const ColumnView& values = cases.columns[column.source];
  Attribute attribute{.column = index, .is_input = is_input(column.usage), .is_predicted = is_predicted(column.usage)};
  if (source.is_key() && (source.content != Content::Key || !column.table)) return attribute;
  if (source.content == Content::Table || (column.existence_only && !source.is_key())) {
    attribute.kind = Attribute::Kind::Presence;
    attribute.states = {true};
  } else if (source.content == Content::Continuous) {
    attribute.kind = Attribute::Kind::Continuous;
  } else if (source.content == Content::Discretized) {
    attribute.kind = Attribute::Kind::Discretized;
    discretize(attribute, source, values);
  } else if (auto states = distinct_values(values, structure.collation, kMaxStates)) {
    attribute.states = std::move(*states);
  } else {
    fail(ErrorKind::Limit, "The column '{}' of the mining model '{}' has more than {} distinct values. {}", column.name,
         model.name, with_commas(kMaxStates),
         source.is_key() ? "Filter its table, or use a coarser key." : "Discretize it, or leave it out of the model.");
  }
  return attribute;
}

void check_size(const Model& model, std::size_t attributes, std::size_t states) {
  if (attributes > kMaxAttributes) {
    fail(ErrorKind::Limit,
         "The mining model '{}' would have more than {} attributes: each key of a nested table gives one for each "
         "column. "
         "Filter the table, or leave columns out.",
         model.name, with_commas(kMaxAttributes));
  }
  if (states > kMaxModelStates) {
    fail(ErrorKind::Limit,
         "The attributes of the mining model '{}' would have more than {} states together. Discretize the columns that "
         "have "
         "many values, or leave them out.",
         model.name, with_commas(kMaxModelStates));
  }
}

}  // namespace

std::string Attribute::describe(State state) const {
  if (state == kMissing) return "Missing";
  if (kind == Kind::Presence || kind == Kind::Continuous) return "Existing";
  if (kind != Kind::Discretized) return caption_of(states[state - 1]);
  const auto edge = [&](std::size_t index) { return caption_of(value_from(edges[index], states.front().type())); };
  if (states.size() > 1 && state == 1) return "< " + edge(1);
  if (states.size() > 1 && state == states.size()) return ">= " + edge(state - 1);
  return edge(state - 1) + " - " + edge(state);
}

Values Values::dense(std::size_t count) const {
  if (!is_sparse) return *this;
  // Without any value it cannot tell its kind, so it has both.
  Values all;
  if (numbers.empty()) all.states.assign(count, kMissing);
  if (states.empty()) all.numbers.assign(count, std::numeric_limits<double>::quiet_NaN());
  for (std::size_t i = 0; i < states.size(); ++i) all.states[cases[i]] = states[i];
  for (std::size_t i = 0; i < numbers.size(); ++i) all.numbers[cases[i]] = numbers[i];
  return all;
}

std::vector<Attribute> find_attributes(const Structure& structure, const Model& model, const Cases& cases,
                                       const Job& job) {
  std::vector<Attribute> surveys(model.columns.size());
  parallel_for(surveys.size(), [&](std::size_t, std::size_t column) {
    job.cancellation.poll();
    surveys[column] = survey(structure, model, cases, column);
  });

  std::vector<Attribute> attributes;
  std::size_t states = 0;
  const auto add = [&](std::size_t column) -> Attribute& {
    states += surveys[column].states.size();
    check_size(model, attributes.size() + 1, states);
    return attributes.emplace_back(surveys[column]);
  };
  for (const std::size_t column : value_columns(structure, model, std::nullopt)) add(column);
  for (const std::size_t table : columns_with(structure, model, std::nullopt, Content::Table)) {
    const std::vector<std::size_t> columns = value_columns(structure, model, table);
    if (!columns_with(structure, model, table, Content::KeySequence).empty()) {
      Attribute& steps = add(columns.at(0));
      steps.kind = Attribute::Kind::Sequence;
      steps.is_input = true;
      steps.is_predicted |= surveys[table].is_predicted;
    }
    for (const std::size_t key_column : columns_with(structure, model, table, Content::Key)) {
      for (const Value& key : surveys[key_column].states) {
        add(table).key = key;
        for (const std::size_t column : columns) add(column).key = key;
      }
    }
  }
  name_attributes(model, attributes);
  return attributes;
}

void name_attributes(const Model& model, std::span<Attribute> attributes) {
  for (Attribute& attribute : attributes) {
    const ModelColumn& column = model.columns.at(attribute.column);
    if (attribute.key.is_null()) {
      attribute.name = column.name;
    } else if (column.table) {
      attribute.name =
          ck::format("{}({}).{}", model.columns[*column.table].name, caption_of(attribute.key), column.name);
    } else {
      attribute.name = ck::format("{}({})", column.name, caption_of(attribute.key));
    }
  }
}

}  // namespace ck::mining
