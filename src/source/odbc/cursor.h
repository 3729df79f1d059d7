#pragma once

#include <string>
#include <vector>

#include "source/odbc/handle.h"
#include "source/source.h"
#include "sql/type.h"

namespace ck::source::odbc {

struct Description {
  sql::Field field;
  bool spelled = false;  ///< A moment that is fetched as text, which may end in an offset from UTC.
};

/// The columns of a statement that is prepared or has run. The size of text that may be long is 0.
std::vector<Description> describe_result(const Handle& statement, bool postgres);

/// Reads the results of a statement into batches. Rows come in blocks, through bound arrays. Text of no stated length
/// does not fit those, and drivers give it only one row at a time, so a result that has such a column is read that way.
class Cursor {
 public:
  /// Binds the first columns, one for each name, until it is destroyed. The statement must have run.
  Cursor(const Handle& statement, const std::vector<Description>& columns, const std::vector<std::string>& names);
  ~Cursor();
  Cursor(const Cursor&) = delete;
  Cursor& operator=(const Cursor&) = delete;

  /// Refills the batch, with no rows at the end of the result. The statement may then run again for more of the same.
  void fetch(Batch& batch);

 private:
  struct Slot;

  /// False at the end of the result.
  bool fetch_block(Batch& batch);
  void read_unbound(Slot& slot, SQLUSMALLINT number, Column& column);

  const Handle& statement_;
  std::vector<Slot> slots_;
  std::size_t bound_ = 0;  ///< The slots after these are read value by value.
  SQLULEN fetched_ = 0;
  std::vector<SQLUSMALLINT> row_states_;
  std::u16string long_text_;
};

}  // namespace ck::source::odbc
