#pragma once

// What the cultures and perspectives of a tabular model make of its objects.

#include <set>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "model/model.h"
#include "model/tabular/model.h"
#include "model/tabular/object.h"

namespace ck::tabular {

/// The database outlives this, and the objects that are passed are its own.
class Labels {
 public:
  explicit Labels(const tmsl::Object& database) : Labels(database, SIZE_MAX) {}
  /// Without the work of reading the translations of all that is in the model.
  static model::Label of_model(const tmsl::Object& database);

  model::Label of(const tmsl::Object& object) const;
  /// `definition` is null for what the server has added.
  model::Label of(const std::string& name, bool is_hidden, const tmsl::Object* definition) const;
  /// A measure's, with the description of its KPI.
  model::Label of_kpi(const tmsl::Object& measure) const;

 private:
  Labels(const tmsl::Object& database, std::size_t depth);
  void add(const tmsl::Object& translation, const tmsl::Object& target, int language, std::size_t depth);

  std::unordered_map<const tmsl::Object*, std::vector<model::Translation>> translations_;
};

/// The objects that a perspective lists.
class Selection {
 public:
  /// Null stands for the whole model.
  explicit Selection(const tmsl::Object* perspective);

  bool has(std::string_view table) const;
  /// `kind` is `columns`, `measures` or `hierarchies`.
  bool has(std::string_view table, std::string_view kind, std::string_view name) const;

 private:
  bool is_whole_;
  std::unordered_map<std::string, bool> tables_;  ///< By folded name: whether all that is in it is listed.
  std::set<std::tuple<std::string, std::string_view, std::string>> objects_;
};

/// A hierarchy's levels, top first.
std::vector<const tmsl::Object*> levels_in_order(const tmsl::Object& hierarchy);
/// Whether calculation items can change the format of any measure.
bool items_set_formats(const Model& model);
/// The hidden measure that gives another's `Goal`, `Status`, `Trend` or `FormatString`.
std::string companion_name(std::string_view measure, std::string_view part);

}  // namespace ck::tabular
