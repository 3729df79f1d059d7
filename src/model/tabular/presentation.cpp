#include "model/tabular/presentation.h"

#include <algorithm>

#include "base/error.h"
#include "base/unicode.h"
#include "model/tabular/references.h"
#include "model/translation.h"

namespace ck::tabular {
namespace {

using tmsl::fold_name;
using tmsl::Object;

std::string text_if_any(const Object& object, std::string_view property) {
  return std::string(tmsl::info(object.type()).find(property) != nullptr ? object.text(property) : "");
}

}  // namespace

Labels::Labels(const Object& database, std::size_t depth) {
  constexpr int kFirstWithRegion = 0x400;
  for (const Object& culture : tmsl::model_of(database).children("cultures")) {
    const Object* translations = culture.child("translations");
    const std::optional<int> locale = locale_of_culture(culture.name());
    if (translations == nullptr || !locale) continue;
    add(*translations, database, *locale < kFirstWithRegion ? model::fallback_language(*locale) : *locale, depth);
  }
}

void Labels::add(const Object& translation, const Object& target, int language, std::size_t depth) {
  translations_[&target].push_back({language, std::string(translation.text("translatedCaption")),
                                    std::string(translation.text("translatedDescription")),
                                    std::string(translation.text("translatedDisplayFolder"))});
  if (depth == 0) return;
  for (const tmsl::Property& property : tmsl::info(tmsl::Type::Translation).properties) {
    for (const Object& child : translation.children(property)) {
      if (const Object* inner = tmsl::translated(target, property, child)) add(child, *inner, language, depth - 1);
    }
  }
}

model::Label Labels::of_model(const Object& database) { return Labels(database, 1).of(tmsl::model_of(database)); }

model::Label Labels::of(const Object& object) const {
  return of(std::string(object.name()), text_if_any(object, "isHidden") == "true", &object);
}

model::Label Labels::of(const std::string& name, bool is_hidden, const Object* definition) const {
  if (definition == nullptr) return {name, "", "", !is_hidden};
  const auto found = translations_.find(definition);
  return {name, text_if_any(*definition, "description"), text_if_any(*definition, "displayFolder"), !is_hidden,
          found != translations_.end() ? found->second : std::vector<model::Translation>()};
}

model::Label Labels::of_kpi(const Object& measure) const {
  model::Label label = of(measure);
  const model::Label own = of(*measure.child("kpi"));
  label.description = own.description;
  label.visible = true;
  for (model::Translation& texts : label.translations)
    texts.description = model::translated(own, texts.language).description;
  return label;
}

Selection::Selection(const Object* perspective) : is_whole_(perspective == nullptr) {
  if (perspective == nullptr) return;
  for (const Object& table : perspective->children("tables")) {
    const std::string name = fold_name(table.name());
    tables_[name] = table.flag("includeAll");
    for (const std::string_view kind : {"columns", "measures", "hierarchies"}) {
      for (const Object& object : table.children(kind)) objects_.emplace(name, kind, fold_name(object.name()));
    }
  }
}

bool Selection::has(std::string_view table) const { return is_whole_ || tables_.contains(fold_name(table)); }

bool Selection::has(std::string_view table, std::string_view kind, std::string_view name) const {
  if (is_whole_) return true;
  const auto found = tables_.find(fold_name(table));
  return found != tables_.end() && (found->second || objects_.contains({found->first, kind, fold_name(name)}));
}

std::vector<const Object*> levels_in_order(const Object& hierarchy) {
  const std::span<const Object> levels = hierarchy.children("levels");
  std::vector<const Object*> ordered;
  for (const Object& level : levels) ordered.push_back(&level);
  std::ranges::sort(ordered, {}, [&](const Object* level) {
    return level->has("ordinal") ? level->integer("ordinal") : level - levels.data();
  });
  return ordered;
}

bool items_set_formats(const Model& model) {
  return std::ranges::any_of(model.tables, [](const Table& table) {
    return table.calculation_group && std::ranges::any_of(table.calculation_group->items, [](const auto& item) {
             return !item.format_expression.empty();
           });
  });
}

std::string companion_name(std::string_view measure, std::string_view part) {
  return ck::format("_{} {}", measure, part);
}

}  // namespace ck::tabular
