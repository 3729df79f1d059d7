#pragma once

#include "engine/shop.h"
#include "support/postgres.h"

namespace ck::test {

enum class Way : std::uint8_t { Libpq, Odbc };

/// A new database on a server that the tests share, to be read by libpq and by ODBC.
class BothWays : public testing::TestWithParam<Way> {
 protected:
  static tools::Postgres& shared_server() {
    static tools::Postgres server;
    return server;
  }

  bool by_odbc() const { return GetParam() == Way::Odbc; }
  std::string url_of(const tools::Postgres::Database& one) const { return by_odbc() ? one.odbc_url() : one.url(); }
  /// With one more setting.
  std::string with(const std::string& url, std::string_view setting) const {
    return ck::format("{}{}{}", url, by_odbc() ? ';' : url.contains('?') ? '&' : '?', setting);
  }

  /// A condition that is true, but at one value of `column` waits for as long as `hold` says.
  static std::string gate(std::string_view column, int value) {
    return ck::format("CASE WHEN {} = {} THEN pg_advisory_xact_lock_shared(1)::text = '' ELSE true END", column, value);
  }
  void hold() { database.run("SELECT pg_advisory_lock(1)"); }
  void let_go() { database.run("SELECT pg_advisory_unlock(1)"); }

  /// The process IDs of the source's connections for which the condition holds.
  tools::Rows connections(std::string_view condition = "true") {
    return database.query(
        ck::format("SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND usename = 'reader' AND {}",
                   condition));
  }
  /// Waits until a query is held at the gate, and gives its process ID.
  std::string await_held_query() {
    tools::Rows held;
    eventually([&] { return !(held = connections("wait_event = 'advisory'")).empty(); });
    return held[0][0].text();
  }

  tools::Postgres::Database database = shared_server().create_database();
};

inline std::string name_of_way(const testing::TestParamInfo<Way>& info) {
  return info.param == Way::Libpq ? "libpq" : "odbc";
}

}  // namespace ck::test
