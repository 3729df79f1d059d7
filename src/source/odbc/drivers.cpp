#include "source/odbc/drivers.h"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "base/text.h"
#include "source/odbc/handle.h"

namespace ck::source {
namespace {

bool needs_braces(std::string_view value) { return value.find_first_of(";{}=") != value.npos || trim(value) != value; }

std::string driver_managers_folder() {
  Dl_info found{};
  check(::dladdr(::dlsym(RTLD_DEFAULT, "SQLDrivers"), &found) != 0, "the ODBC driver manager is loaded");
  const std::string_view library = found.dli_fname;
  return std::string(library.substr(0, library.rfind('/') + 1));
}

}  // namespace

std::vector<OdbcDriver> installed_odbc_drivers() {
  std::vector<OdbcDriver> drivers;
  const odbc::Handle environment;
  std::array<char, 256> name{};
  std::array<char, 8192> attributes{};
  const auto bytes = [](auto& buffer) { return reinterpret_cast<SQLCHAR*>(buffer.data()); };
  while (SQL_SUCCEEDED(SQLDrivers(environment.get(), SQL_FETCH_NEXT, bytes(name), name.size(), nullptr,
                                  bytes(attributes), attributes.size() - 2, nullptr))) {
    constexpr std::string_view kKey = "driver=";
    for (const char* entry = attributes.data(); *entry != '\0'; entry += std::strlen(entry) + 1) {
      if (ascii_lower(entry).starts_with(kKey)) drivers.push_back({name.data(), entry + kKey.size()});
    }
    attributes.fill('\0');
  }
  for (const char* file : {"libtdsodbc.so", "psqlodbcw.so"}) {
    const std::string library = driver_managers_folder() + file;
    if (::access(library.c_str(), R_OK) == 0) drivers.push_back({"", library});
  }
  return drivers;
}

bool has_library(const OdbcDriver& driver, std::string_view prefix) {
  return std::string_view(driver.library).substr(driver.library.rfind('/') + 1).starts_with(prefix);
}

void OdbcString::add(std::string_view keyword, std::string_view value) {
  if (value.empty()) return;
  // Without braces, psqlODBC decodes % and + in a password.
  const bool braces = needs_braces(value) || keyword == "PWD";
  text_ += ck::format("{}={};", keyword, braces ? quote(value, '{', '}') : std::string(value));
  values_ += value;
}

void OdbcString::add_bare(std::string_view keyword, std::string_view value) {
  if (needs_braces(value)) fail(ErrorKind::Invalid, "This ODBC driver cannot take ; = {{ or }} in its {}.", keyword);
  add(keyword, value);
}

std::string OdbcString::text() const {
  // unixODBC looks for its own keywords, some of which name files, in the low bytes of the UTF-16 text.
  bool hidden_mark = false;
  for (const char16_t unit : odbc::to_utf16(values_)) {
    const char low = static_cast<char>(unit);
    if (hidden_mark && low == '=') {
      fail(ErrorKind::Invalid, "A value holds letters that the ODBC driver manager would take for punctuation.");
    }
    hidden_mark |= unit > 0xFF && (low == ';' || low == '{' || low == '}');
  }
  return text_;
}

}  // namespace ck::source
