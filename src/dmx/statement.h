#pragma once

// The DMX statements that change something. Each comes to ASSL and processing, as other commands do.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/xml.h"
#include "model/mining.h"

namespace ck::dmx {

enum class Kind : std::uint8_t { NotDmx, Query, Change };

/// By its first words and its `FROM`, well-formed or not. MDX, DAX and queries on `$system` are not DMX.
/// A `SELECT` from a bare name, with no axes, is DMX if one of the structures has a model of that name.
Kind classify(std::string_view text, std::span<const mining::Structure> structures);

/// Whether it is a `Change` in any database. Every request is asked this, so it does not read far into a query.
bool is_change(std::string_view text);

struct Change {
  enum class Action : std::uint8_t {
    CreateStructure,  ///< Also `CREATE MINING MODEL`, whose structure then holds the model.
    AddModel,         ///< Also `SELECT INTO`.
    Rename,
    Drop,
    Train,       ///< `INSERT INTO`.
    Clear,       ///< `DELETE FROM`.
    ClearCases,  ///< `DELETE FROM structure.CASES`.
  };

  Action action = Action::Train;
  std::string structure_id;
  std::string model_id;     ///< Empty if it is about the structure, or about a new model.
  xml::Element definition;  ///< The new `MiningStructure` or `MiningModel`.
  std::string name;         ///< The new one.
  std::optional<mining::Feed>
      feed;  ///< Its targets are the structure's columns, even where the statement has a model's.
};

/// Fails on what does not parse, and on names that the database lacks or already has.
Change read_change(std::string_view text, std::span<const mining::Structure> structures);

}  // namespace ck::dmx
