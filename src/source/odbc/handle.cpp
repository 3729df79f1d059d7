#include "source/odbc/handle.h"

#include <unicode/ustring.h>

#include <array>

#include "base/error.h"
#include "source/database/values.h"

namespace ck::source::odbc {

static_assert(sizeof(SQLWCHAR) == sizeof(char16_t));

constexpr UChar32 kReplacement = 0xFFFD;

Handle::Handle() {
  check(SQL_SUCCEEDED(SQLAllocHandle(type_, SQL_NULL_HANDLE, &handle_)), "the ODBC driver manager starts");
  SQLSetEnvAttr(handle_, SQL_ATTR_ODBC_VERSION, attribute(SQL_OV_ODBC3), 0);
}

Handle::Handle(SQLSMALLINT type, const Handle& parent) : type_(type) {
  parent.require(SQLAllocHandle(type, parent.get(), &handle_));
}

void Handle::fail_with_diagnostics() const {
  std::string words;
  std::string first_state;
  std::array<char16_t, 6> state{};
  std::array<char16_t, 1024> message{};
  SQLINTEGER native = 0;
  SQLSMALLINT length = 0;
  for (SQLSMALLINT record = 1; record <= 8; ++record) {
    if (!SQL_SUCCEEDED(SQLGetDiagRecW(type_, handle_, record, wide(state.data()), &native, wide(message.data()),
                                      message.size() - 1, &length))) {
      break;
    }
    if (record == 1) first_state = to_utf8(state.data());
    if (const std::string text = to_utf8(message.data()); !words.contains(text)) words += text + " ";
  }
  fail_with_driver_words(words, first_state);
}

std::u16string to_utf16(std::string_view text) {
  std::u16string out(text.size(), u'\0');
  std::int32_t length = 0;
  UErrorCode status = U_ZERO_ERROR;
  u_strFromUTF8WithSub(out.data(), out.size(), &length, text.data(), text.size(), kReplacement, nullptr, &status);
  check(U_SUCCESS(status) != 0, "text converts to UTF-16");
  out.resize(length);
  return out;
}

void append_utf8(std::u16string_view text, std::string& out) {
  constexpr std::size_t kMaxUnits = std::size_t{1} << 29;
  if (text.size() > kMaxUnits) fail(ErrorKind::Limit, "A text has more than {} characters.", kMaxUnits);
  const std::size_t start = out.size();
  out.resize_and_overwrite(start + 3 * text.size(), [&](char* bytes, std::size_t) {
    std::int32_t length = 0;
    UErrorCode status = U_ZERO_ERROR;
    u_strToUTF8WithSub(bytes + start, 3 * text.size(), &length, text.data(), text.size(), kReplacement, nullptr,
                       &status);
    return start + length;
  });
}

std::string to_utf8(std::u16string_view text) {
  std::string out;
  append_utf8(text, out);
  return out;
}

}  // namespace ck::source::odbc
