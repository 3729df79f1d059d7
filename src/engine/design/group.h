#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/cube/path.h"
#include "model/model.h"

namespace ck::engine::design {

/// The item of a collection whose property has this ID, or null.
const xml::Element* item_with(const xml::Element& owner, std::string_view collection, std::string_view property,
                              std::string_view id);

/// A measure group, as defined and as lowered. The definition and the model outlive it.
struct Group {
  /// Fails if there is no such measure group.
  Group(const xml::Element& database, const model::Database& model, const assl::Path& path);

  const star::Fact& fact() const { return schema.facts[id]; }

  /// The notation of the query log of Analysis Services: for each dimension of the measure group, a 1 or a 0 for each
  /// of its attributes, as in `010,00,1000`.
  std::string to_dataset(std::span<const star::Field> fields) const;
  /// Fails on any other text.
  std::vector<star::Field> read_dataset(std::string_view dataset) const;
  /// `[Date].[Year], [Product].[Category]`
  std::string describe(std::span<const star::Field> fields) const;

  const xml::Element& database;
  const star::Schema& schema;
  assl::Path path;
  const xml::Element& element;
  const model::Cube* cube = nullptr;
  star::FactId id;
  std::vector<star::RoleId> roles;  ///< In the order of the definition, which is not that of the links.
};

}  // namespace ck::engine::design
