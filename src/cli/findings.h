#pragma once

// What the commands that examine a database have in common.

#include <initializer_list>
#include <string_view>
#include <utility>

#include "cli/client.h"

namespace ck::cli {

using Labelled = std::pair<std::string_view, std::string_view>;

/// An object with these members, but for those that are empty.
json::Value texts(std::initializer_list<Labelled> members);

/// For people: these columns under these titles, without those that no row fills. Otherwise the whole rowset.
void print_findings(const Client& client, const engine::Rowset& rowset, std::initializer_list<Labelled> columns);

/// The rows whose `FAILED` is true.
std::size_t count_failed(const engine::Rowset& rowset);

}  // namespace ck::cli
