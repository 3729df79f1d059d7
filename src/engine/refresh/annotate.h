#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/draft.h"
#include "refresh/subject.h"

namespace ck::engine {

/// Of a dimension or measure group, or of the measure group of a table at level 1050 to 1103.
assl::Path assl_path(std::string_view database_id, const refresh::Table& table);

// These set one annotation in any kind of database, or with no text remove it. No data is lost. The caller has the
// database alone, and the draft is left to be settled.
void annotate_database(Draft& draft, std::string_view name, const std::optional<std::string>& text);
void annotate(Draft& draft, const refresh::Table& table, std::string_view name, const std::optional<std::string>& text);
void annotate(Draft& draft, const refresh::Part& part, std::string_view name, const std::optional<std::string>& text);

}  // namespace ck::engine
