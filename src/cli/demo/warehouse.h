#pragma once

#include <string>
#include <vector>

namespace ck::cli {

struct CsvFile {
  std::string name;
  std::string text;
  bool late = false;  ///< It arrives after the first load.
};

/// Three years of a chain of outdoor shops: dates, products, stores, segments and sales. It is the same on every call.
/// The late files hold the last day's sales, a store that opens on that day, and a return that is dated back.
std::vector<CsvFile> retail_warehouse();

}  // namespace ck::cli
