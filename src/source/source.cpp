#include "source/source.h"

#include <algorithm>
#include <filesystem>

#include "base/text.h"
#include "source/connectors.h"
#include "source/database/options.h"
#include "source/folder.h"

namespace ck::source {
namespace {

namespace fs = std::filesystem;

/// `Data Source=host;...`, as opposed to a path such as `sales/year=2024`.
bool is_connection_string(std::string_view url) {
  const std::size_t equals = url.find('=');
  return equals != std::string_view::npos && url.find('/') > equals;
}

}  // namespace

void Source::set_flags(const Flagging& flagging, const Job& /*job*/) {
  fail(ErrorKind::Unsupported,
       "The table '{}' is in a file, which is never written. Keep it in PostgreSQL or SQL Server.",
       flagging.table.name);
}

std::string local_path(const std::string& url) {
  constexpr std::string_view kFileScheme = "file://";
  std::string_view path = url;
  if (path.starts_with(kFileScheme)) {
    path.remove_prefix(kFileScheme.size());
  } else if (!scheme_of(path).empty() || is_connection_string(path)) {
    return "";
  }
  if (path.empty()) return "";
  std::error_code ignored;
  const fs::path absolute = fs::absolute(path, ignored).lexically_normal();
  return (absolute.has_filename() ? absolute : absolute.parent_path()).string();
}

Access resolved(const Access& access) {
  Access result{.scratch_folder = access.scratch_folder, .all_cores = access.all_cores};
  for (const std::string& folder : access.allowed_folders) {
    std::error_code error;
    if (const fs::path allowed = fs::canonical(folder, error); !error)
      result.allowed_folders.push_back(allowed.string());
  }
  return result;
}

std::unique_ptr<Source> connect(const Location& location, const Access& access) {
  const std::string path = local_path(location.url);
  if (path.empty()) return connect_database(location, access);
  const std::string real = allowed_path(path, access);
  std::error_code error;
  const fs::file_status status = fs::status(real, error);
  if (error) fail(ErrorKind::Source, "Cannot open the source '{}': {}.", path, error.message());

  if (fs::is_directory(status)) return connect_folder(real, location, resolved(access));
  if (!fs::is_regular_file(status) || !equals_ignoring_case(fs::path(path).extension().string(), ".duckdb")) {
    fail(ErrorKind::Source,
         "The source '{}' is neither a folder nor a .duckdb file. For Parquet and CSV files, name their folder.", path);
  }
  return connect_duckdb_file(real, location, resolved(access));
}

}  // namespace ck::source
