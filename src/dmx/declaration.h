#pragma once

// The clauses that declare a structure or a model. `text` is the statement, from which filters are taken as written.

#include <string>
#include <string_view>

#include "base/error.h"
#include "base/lexer.h"
#include "base/text.h"
#include "model/mining.h"

namespace ck::dmx {

/// The name, with a number after it if one of the others has that ID.
template <typename Objects>
std::string free_id(std::string_view name, const Objects& others) {
  std::string id(name);
  const auto has_id = [&](const auto& other) { return equals_ignoring_case(other.id, id); };
  for (int number = 1; std::ranges::any_of(others, has_id); ++number) id = format("{} {}", name, number);
  return id;
}

/// The column list of `CREATE`. With a model, each column is also the model's.
void read_structure_columns(TokenStream& tokens, std::string_view text, mining::Structure& structure,
                            mining::Model* model);
/// Reads nothing unless `WITH` comes next.
void read_holdout(TokenStream& tokens, mining::Structure& structure);

/// The column list of `ADD MINING MODEL`. Without one, all columns are inputs.
void read_model_columns(TokenStream& tokens, std::string_view text, const mining::Structure& structure,
                        mining::Model& model);
/// `USING`, with the `WITH` clause before or after it.
void read_algorithm(TokenStream& tokens, std::string_view text, mining::Model& model);

}  // namespace ck::dmx
