#pragma once

// Which database servers a database may reach. A server administrator may name any. Once somebody else has edited the
// definition, it reaches only those that server administrators have named in it, and the server's allowed hosts.

#include <optional>
#include <string>
#include <vector>

namespace ck::engine {
struct Definition;
}

namespace ck::engine::access {

/// Those of its data sources and redirections, and those that its M spells out. Sorted.
std::vector<std::string> servers_named_in(const Definition& definition);

/// `Definition::approved_servers` for `after`, which is an edit of `before`. That may be null, and `after` need not be
/// lowered. `delegated` means that the editor is no server administrator.
std::optional<std::vector<std::string>> approved_after(const Definition* before, const Definition& after,
                                                       bool delegated);

}  // namespace ck::engine::access
