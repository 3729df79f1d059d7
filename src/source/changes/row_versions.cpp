#include "source/changes/row_versions.h"

#include "sql/print/printer.h"

namespace ck::source {

// The server's start is part of the state, because one that is restored or built anew hands out the same IDs again.
// Ruled out are views, foreign tables, other ways of storing rows, row security, and types whose text is looked up
// elsewhere. Objects below the OID 16384 are built in.
std::string catalog_state(const Target& target, const std::string& table) {
  const auto rows = target.rows(format(
      "WITH RECURSIVE tree(id) AS (SELECT {0} UNION SELECT inhrelid FROM pg_inherits JOIN tree ON inhparent = id) "
      "SELECT md5(concat_ws(' ', pg_postmaster_start_time(), {0}, current_setting('lc_monetary'), "
      "(SELECT string_agg(xmin::text, ',' ORDER BY attnum) FROM pg_attribute WHERE attrelid = {0}), "
      "(SELECT string_agg(xmin::text, ',' ORDER BY oid) FROM pg_enum))) "
      "WHERE {0} >= 16384 AND has_table_privilege({0}, 'SELECT') "
      "AND NOT EXISTS (SELECT FROM tree JOIN pg_class c ON c.oid = id LEFT JOIN pg_am m ON m.oid = c.relam "
      "WHERE c.relrowsecurity OR c.relkind NOT IN ('r', 'p') OR m.amname <> 'heap') "
      "AND NOT EXISTS (SELECT FROM pg_attribute a JOIN pg_type d ON d.oid = a.atttypid "
      "JOIN pg_type t ON t.oid = coalesce(nullif(d.typbasetype, 0), d.oid) WHERE a.attrelid = {0} AND a.attnum > 0 "
      "AND t.typtype <> 'e' AND (t.oid >= 16384 OR t.typname ~ '^_?(reg|aclitem)'))",
      format("{}::regclass::oid", sql::text_literal(table))));
  return rows.empty() ? "" : rows.front().front();
}

}  // namespace ck::source
