#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/draft.h"
#include "refresh/subject.h"

namespace ck::engine {

// These set one annotation in any kind of database, or with no text remove it. No data is lost. The caller has the
// database alone, and the draft is left to be settled.
void annotate_database(Draft& draft, std::string_view name, const std::optional<std::string>& text);
void annotate(Draft& draft, const refresh::Table& table, std::string_view name, const std::optional<std::string>& text);
void annotate(Draft& draft, const refresh::Part& part, std::string_view name, const std::optional<std::string>& text);

}  // namespace ck::engine
