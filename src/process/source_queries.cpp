#include "process/source_queries.h"

#include "base/error.h"
#include "base/text.h"

namespace ck::process {

star::SourceId source_named(const star::Schema& schema, std::string_view name) {
  std::vector<std::string> names;
  star::SourceId last;
  for (std::size_t s = 0; s < schema.sources.size(); ++s) {
    const star::DataSource& source = schema.sources[s];
    if (source.id == ".") continue;  // The database itself.
    last = star::SourceId(s);
    if (Collation().equal(source.name, name) || equals_ignoring_case(source.id, name)) return last;
    names.push_back(format("'{}'", source.name));
  }
  if (names.empty()) fail(ErrorKind::NotFound, "The database has no data source to send SQL to.");
  if (!name.empty())
    fail(ErrorKind::NotFound, "There is no data source '{:.200}'. The database has {}.", name, join(names, ", "));
  if (names.size() > 1) fail(ErrorKind::Invalid, "Name one of the data sources: {}.", join(names, ", "));
  return last;
}

}  // namespace ck::process
