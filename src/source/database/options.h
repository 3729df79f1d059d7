#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ck::source {

/// The settings of a connection string or URL. Whoever maps them to a driver takes those it knows and refuses the rest.
/// Keywords are asked for in lower case and without spaces, hyphens or underscores. No error repeats a value.
class Options {
 public:
  enum class Syntax : std::uint8_t {
    OleDb,  ///< Also ADO.NET's: a value may be in single or double quotes.
    Odbc,   ///< A value may be in braces.
  };
  using Keywords = std::initializer_list<std::string_view>;

  static Options parse(std::string_view text, Syntax syntax);
  /// `scheme://user:password@authority/path?keyword=value&...`, with `%` escapes.
  static Options parse_url(std::string_view url);

  /// The other's settings come later, and so win.
  void append(const Options& other);
  bool has(Keywords keywords) const;
  /// Removes all these synonyms, and gives the value of the last. Empty if there is none.
  std::string take(Keywords keywords);
  /// Likewise for `true` or `yes`, and `false` or `no`.
  std::optional<bool> take_flag(Keywords keywords);
  /// Likewise for a whole number that is not negative.
  std::optional<int> take_number(Keywords keywords);
  /// Fails if a setting is left. `advice` ends the message.
  void refuse_rest(std::string_view advice = "") const;

 private:
  struct Setting {
    std::string keyword;
    std::string value;
    std::string label;  ///< What errors call it.
  };
  void add(std::string_view keyword, std::string value);
  std::optional<Setting> take_setting(Keywords keywords);

  std::vector<Setting> settings_;
};

/// Nothing unless the text is `true`, `yes`, `false` or `no`, in any case.
std::optional<bool> read_flag(std::string_view text);
/// `postgresql` of `PostgreSQL://...`; empty if there is none.
std::string scheme_of(std::string_view url);

}  // namespace ck::source
