#pragma once

#include <sqlext.h>

#include <string>
#include <string_view>

namespace ck::source::odbc {

/// An ODBC environment, connection or statement.
class Handle {
 public:
  /// An environment.
  Handle();
  Handle(SQLSMALLINT type, const Handle& parent);
  ~Handle() { SQLFreeHandle(type_, handle_); }
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;

  SQLHANDLE get() const { return handle_; }
  /// Fails with the driver's words unless a call on this handle has succeeded.
  void require(SQLRETURN status) const {
    if (!SQL_SUCCEEDED(status)) fail_with_diagnostics();
  }
  [[noreturn]] void fail_with_diagnostics() const;

 private:
  SQLSMALLINT type_ = SQL_HANDLE_ENV;
  SQLHANDLE handle_ = SQL_NULL_HANDLE;
};

/// ODBC passes numbers in the place of pointers.
inline SQLPOINTER attribute(SQLULEN number) {
  return reinterpret_cast<SQLPOINTER>(number);  // NOLINT(performance-no-int-to-ptr)
}
inline SQLWCHAR* wide(char16_t* text) { return reinterpret_cast<SQLWCHAR*>(text); }

// Half of a surrogate pair, or a broken sequence, becomes U+FFFD.
std::u16string to_utf16(std::string_view text);
void append_utf8(std::u16string_view text, std::string& out);
std::string to_utf8(std::u16string_view text);

}  // namespace ck::source::odbc
