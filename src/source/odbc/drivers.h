#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "source/database/address.h"

namespace ck::source {

/// Those in `odbcinst.ini`, then FreeTDS and psqlODBC if they lie beside the driver manager.
std::vector<OdbcDriver> installed_odbc_drivers();

/// Whether the name of its library's file begins so.
bool has_library(const OdbcDriver& driver, std::string_view prefix);

/// An ODBC connection string, written so that no value can be taken for a setting.
class OdbcString {
 public:
  /// Adds nothing for an empty value.
  void add(std::string_view keyword, std::string_view value);
  /// For a driver that does not understand braces here: fails on a value that needs them.
  void add_bare(std::string_view keyword, std::string_view value);
  void add_driver(const OdbcDriver& driver) { add("Driver", driver.name.empty() ? driver.library : driver.name); }
  std::string text() const;

 private:
  std::string text_;
  std::string values_;
};

}  // namespace ck::source
