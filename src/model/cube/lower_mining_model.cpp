#include <algorithm>

#include "base/text.h"
#include "model/cube/lowering.h"

namespace ck::assl {
namespace {

using mining::Usage;

void add_columns(const Object& holder, std::optional<std::size_t> table, const mining::Structure& structure,
                 mining::Model& model) {
  const std::vector<Object> objects = holder.items("Columns", "column");
  const Index unique(objects);
  const std::optional<std::size_t> source_table = table ? std::optional(model.columns[*table].source) : std::nullopt;
  for (const Object& object : objects) {
    const std::string_view id = object.required("SourceColumnID");
    const auto source = std::ranges::find_if(structure.columns, [&](const mining::StructureColumn& column) {
      return column.table == source_table && equals_ignoring_case(column.id, id);
    });
    if (source == structure.columns.end()) object.reject("the structure has no column with the ID '{}' there.", id);
    constexpr std::size_t kIgnored = 4;
    const std::size_t usage = object.choice("Usage", {"Input", "Predict", "PredictOnly", "Key", "None"});
    if (usage == kIgnored) continue;
    if (static_cast<Usage>(usage) == Usage::Key && !source->is_key()) {
      object.reject("its Usage is Key, but the structure's column '{}' is no key.", source->name);
    }
    model.columns.push_back({.id = std::string(object.id()),
                             .name = std::string(object.name()),
                             .source = static_cast<std::size_t>(source - structure.columns.begin()),
                             .usage = source->is_key() ? Usage::Key : static_cast<Usage>(usage),
                             .table = table,
                             .regressor = has_modeling_flag(object, "REGRESSOR"),
                             .existence_only = has_modeling_flag(object, "MODEL_EXISTENCE_ONLY"),
                             .filter = std::string(object.text("Filter")),
                             .description = std::string(object.text("Description"))});
    if (source->content == mining::Content::Table) add_columns(object, model.columns.size() - 1, structure, model);
  }
}

}  // namespace

bool has_modeling_flag(const Object& column, std::string_view flag) {
  const auto plain = [](std::string_view text) {
    std::string words = ascii_upper(trim(text));
    std::ranges::replace(words, '_', ' ');
    return words;
  };
  bool has_it = false;
  for (const xml::Element& given : column.element().items("ModelingFlags")) {
    const std::string words = plain(given.text);
    if (words != "NOT NULL" && words != "REGRESSOR" && words != "MODEL EXISTENCE ONLY") {
      column.reject("'{}' is not a ModelingFlag. Those are NOT NULL, REGRESSOR and MODEL_EXISTENCE_ONLY.", given.text);
    }
    has_it |= words == plain(flag);
  }
  return has_it;
}

mining::Model lower_mining_model(const Object& object, const mining::Structure& structure) {
  mining::Model model{.id = std::string(object.id()),
                      .name = std::string(object.name()),
                      .algorithm = std::string(object.required("Algorithm")),
                      .filter = std::string(object.text("Filter")),
                      .allows_drillthrough = object.flag("AllowDrillThrough", false),
                      .description = std::string(object.text("Description"))};
  for (const Object& parameter : object.items("AlgorithmParameters")) {
    if (parameter.has("Value")) model.parameters.emplace_back(parameter.required("Name"), parameter.text("Value"));
  }
  add_columns(object, std::nullopt, structure, model);
  return model;
}

}  // namespace ck::assl
