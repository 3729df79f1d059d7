#include "model/cube/data_source.h"

#include <algorithm>
#include <limits>

#include "base/text.h"

namespace ck::assl {
namespace {

/// What "no limit" comes to.
constexpr std::int64_t kMostConnections = 1000;

sql::Dialect dialect_of(const Object& source) {
  if (ascii_lower(source.text("ManagedProvider")).ends_with(".sqlclient")) return sql::Dialect::TransactSql;
  const std::string settings = ascii_lower(source.text("ConnectionString"));
  for (const std::string_view setting : split(settings, ';')) {
    const std::size_t equals = setting.find('=');
    if (equals == std::string_view::npos || trim(setting.substr(0, equals)) != "provider") continue;
    for (const std::string_view provider : {"sqlncli", "sqloledb", "msoledbsql"}) {
      if (setting.contains(provider)) return sql::Dialect::TransactSql;
    }
  }
  return sql::Dialect::Native;
}

/// False if the settings leave the choice to those above them.
bool read_impersonation(const std::optional<Object>& settings, source::Properties& properties) {
  if (!settings) return false;
  const std::size_t mode = settings->choice(
      "ImpersonationMode", {"Default", "ImpersonateAccount", "ImpersonateServiceAccount", "ImpersonateAnonymous",
                            "ImpersonateCurrentUser", "ImpersonateUnattendedAccount"});
  if (mode == 1) {
    properties.account = settings->text("Account");
    // Outer spaces are part of a password.
    if (const xml::Element* password = settings->element().child("Password")) properties.password = password->text;
  }
  return mode != 0;
}

}  // namespace

star::DataSource read_data_source(const Object& source, const Object& database) {
  source::Properties properties{.managed_provider = std::string(source.text("ManagedProvider")),
                                .query_seconds = source.seconds("Timeout"),
                                .snapshot_isolation = source.choice("Isolation", {"ReadCommitted", "Snapshot"}) == 1};
  // 0 asks for the default, and a negative number for no limit.
  if (const std::int64_t limit = source.integer("MaxActiveConnections", 0, std::numeric_limits<int>::min())) {
    properties.max_connections = static_cast<int>(limit < 0 ? kMostConnections : std::min(limit, kMostConnections));
  }
  if (!read_impersonation(source.part("ImpersonationInfo"), properties)) {
    read_impersonation(database.part("DataSourceImpersonationInfo"), properties);
  }
  return {std::string(source.id()), std::string(source.name()), std::string(source.text("ConnectionString")),
          dialect_of(source), std::move(properties)};
}

}  // namespace ck::assl
