#include "sql/embedding.h"

#include <algorithm>
#include <span>

#include "base/error.h"
#include "base/text.h"

namespace ck::sql {
namespace {

/// A word, something quoted, or one other character.
struct Piece {
  std::string_view text;
  std::size_t depth = 0;  ///< A parenthesis itself is outside the pair.

  bool is(std::string_view word) const { return depth == 0 && equals_ignoring_case(text, word); }
};

using Pieces = std::span<const Piece>;

[[noreturn]] void refuse(std::string_view fault) {
  fail(ErrorKind::Invalid, "The SQL {}. It must be a single SELECT, or for a named calculation one expression.", fault);
}

bool in_word(char c) {
  return (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || (c & 0x80) != 0 || c == '_';
}

std::size_t comment_length(std::string_view text, Lexis lexis) {
  if (text.starts_with("--")) return std::min(text.find_first_of("\r\n"), text.size());
  if (!text.starts_with("/*")) return 0;
  std::size_t end = 2;
  for (std::size_t depth = 1; depth > 0;) {
    if (end >= text.size()) refuse("has a comment that is never closed");
    const bool opens = lexis != Lexis::Standard && text.substr(end).starts_with("/*");
    const bool closes = text.substr(end).starts_with("*/");
    depth = depth + (opens ? 1 : 0) - (closes ? 1 : 0);
    end += opens || closes ? 2 : 1;
  }
  return end;
}

/// Up to and including `close`, which stands for itself where it is doubled.
std::size_t quoted_length(std::string_view text, std::size_t start, char close, bool backslashes = false) {
  for (std::size_t i = start; i < text.size(); ++i) {
    if (text[i] == close && !text.substr(i + 1).starts_with(close)) return i + 1;
    if (text[i] == close || (backslashes && text[i] == '\\')) ++i;
  }
  refuse(format("lacks a closing {}", close));
}

std::size_t piece_length(std::string_view text, Lexis lexis) {
  const char first = text.front();
  if (first == '\'' || first == '"' || (first == '`' && lexis == Lexis::Standard)) return quoted_length(text, 1, first);
  if (first == '[' && lexis == Lexis::TransactSql) return quoted_length(text, 1, ']');
  if (lexis == Lexis::PostgreSql) {
    if (text.starts_with("E'") || text.starts_with("e'")) return quoted_length(text, 2, '\'', true);
    const auto tag_end = first == '$' ? std::find_if_not(text.begin() + 1, text.end(), in_word) : text.end();
    if (tag_end != text.end() && *tag_end == '$') {
      const std::string_view tag(text.begin(), tag_end + 1);
      const std::size_t close = text.find(tag, tag.size());
      if (close == std::string_view::npos) refuse(format("lacks a closing {}", tag));
      return close + tag.size();
    }
  }
  const auto continues = [&](char c) {
    return in_word(c) || c == '$' || (lexis == Lexis::TransactSql && (c == '@' || c == '#'));
  };
  return continues(first) ? std::ranges::find_if_not(text, continues) - text.begin() : 1;
}

/// Without comments, and without the semicolons at either end. Never none.
std::vector<Piece> pieces_of(std::string_view text, Lexis lexis) {
  if (text.contains('\0')) refuse("holds a NUL character");
  std::vector<Piece> pieces;
  std::size_t depth = 0;
  bool ended = false;
  while (!(text = trim(text)).empty()) {
    const std::size_t comment = comment_length(text, lexis);
    const std::string_view piece = text.substr(0, comment > 0 ? comment : piece_length(text, lexis));
    text.remove_prefix(piece.size());
    if (piece == ";") ended = !pieces.empty();
    if (comment > 0 || piece == ";") continue;
    if (ended) refuse("has several statements");
    if (piece == ")" && depth-- == 0) refuse("closes a parenthesis that it never opened");
    pieces.push_back({piece, depth});
    if (piece == "(") ++depth;
  }
  if (depth > 0) refuse("lacks a closing )");
  if (pieces.empty()) refuse("is empty");
  return pieces;
}

/// As it was written, with the comments between the pieces.
std::string text_of(Pieces pieces) {
  if (pieces.empty()) return "";
  return {pieces.front().text.begin(), pieces.back().text.end()};
}

std::size_t find(Pieces pieces, std::string_view word) {
  return std::ranges::find_if(pieces, [&](const Piece& piece) { return piece.is(word); }) - pieces.begin();
}

bool has(Pieces pieces, std::string_view word) { return find(pieces, word) < pieces.size(); }

std::string unquoted(std::string_view name) {
  return std::string(name.size() > 1 && (name.front() == '[' || name.front() == '"') ? name.substr(1, name.size() - 2)
                                                                                     : name);
}

void take_common_tables(Pieces& rest, Embedded& query) {
  for (bool more = rest.front().is("WITH"); more; more = !rest.empty() && rest.front().is(",")) {
    rest = rest.subspan(1);
    std::size_t length = find(rest, ")") + 1;
    // That may only have ended the list of its columns.
    if (length < rest.size() && rest[length].is("AS")) length += find(rest.subspan(length), ")") + 1;
    if (length >= rest.size()) refuse("has nothing after its WITH clause");
    query.with.push_back({unquoted(rest.front().text), text_of(rest.first(length))});
    rest = rest.subspan(length);
  }
}

void take_hints(Pieces& rest, Embedded& query) {
  const std::size_t option = find(rest, "OPTION");
  if (option + 2 >= rest.size() || find(rest.subspan(option), ")") != rest.size() - option - 1) return;
  query.hints = text_of(rest.subspan(option + 2, rest.size() - option - 3));
  rest = rest.first(option);
}

void drop_order(Pieces& rest) {
  const std::size_t order = find(rest, "ORDER");
  const Pieces before = rest.first(order);
  const Pieces clause = rest.subspan(order);
  const bool combined = has(before, "UNION") || has(before, "EXCEPT") || has(before, "INTERSECT");
  const bool skips = has(clause, "OFFSET") && (has(clause, "ROWS") || has(clause, "ROW"));
  if (!skips && !has(clause, "FOR") && (combined || !has(before, "TOP"))) rest = before;
}

Filtered::Part part_of(Pieces pieces) {
  Filtered::Part part{text_of(pieces)};
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    const std::string_view text = pieces[i].text;
    part.key += (text.front() == '\'' ? std::string(text) : ascii_lower(unquoted(text))) + ' ';
    const bool leads = i + 1 < pieces.size() && (pieces[i + 1].text == "(" || pieces[i + 1].text == ".");
    const bool is_word = in_word(text.front()) && (text.front() < '0' || text.front() > '9');
    if (!leads && (is_word || text.front() == '[' || text.front() == '"')) part.names.push_back(unquoted(text));
  }
  return part;
}

}  // namespace

std::optional<Filtered> split_filter(std::string_view text, Lexis lexis) {
  const std::vector<Piece> all = pieces_of(text, lexis);
  Pieces rest = all;
  for (const std::string_view word : {"GROUP", "HAVING", "UNION", "EXCEPT", "INTERSECT", "DISTINCT", "TOP", "LIMIT",
                                      "OFFSET", "FETCH", "OVER", "QUALIFY", "OPTION"}) {
    if (has(rest, word)) return std::nullopt;
  }
  rest = rest.first(find(rest, "ORDER"));
  const std::size_t where = find(rest, "WHERE");
  Filtered query{part_of(rest.first(where))};
  const bool is_whole = has(rest.subspan(where), "OR") || has(rest.subspan(where), "CASE");
  for (rest = rest.subspan(where); rest.size() > 1;) {
    rest = rest.subspan(1);
    std::size_t length = is_whole ? rest.size() : find(rest, "AND");
    if (length < rest.size() && has(rest.first(length), "BETWEEN")) length += 1 + find(rest.subspan(length + 1), "AND");
    query.conditions.push_back(part_of(rest.first(length)));
    rest = rest.subspan(length);
  }
  return query;
}

Embedded embed_query(std::string_view text, Lexis lexis) {
  const std::vector<Piece> pieces = pieces_of(text, lexis);
  Pieces rest = pieces;
  Embedded query;
  if (lexis == Lexis::TransactSql) {
    take_common_tables(rest, query);
    if (!rest.front().is("SELECT") && !rest.front().is("("))
      refuse(format("has {:.40} for its verb", rest.front().text));
    take_hints(rest, query);
    drop_order(rest);
    for (std::size_t i = 1; i < pieces.size(); ++i) {
      if (pieces[i - 1].text != ".") query.names.push_back(unquoted(pieces[i].text));
    }
  }
  query.body = text_of(rest);
  return query;
}

std::string with_parameters(std::string_view text, Lexis lexis,
                            const std::function<std::string(std::string_view name)>& literal) {
  std::string result;
  const char* copied = text.data();
  for (const Piece& piece : pieces_of(text, lexis)) {
    if (piece.text != "?" && !piece.text.starts_with('@')) continue;
    const char* begin = piece.text.data();
    const char* end = *begin == '?' ? begin + 1 : std::find_if_not(begin + 1, text.data() + text.size(), in_word);
    const std::string value = *begin == '@' && end == begin + 1 ? "" : literal({begin + 1, end});
    if (value.empty()) continue;
    // The parentheses keep it from joining a minus or a letter before it.
    result.append(copied, begin).append("(").append(value).append(")");
    copied = end;
  }
  return result.append(copied, text.data() + text.size());
}

std::string embed_expression(std::string_view text, Lexis lexis) {
  return format("({})", text_of(pieces_of(text, lexis)));
}

}  // namespace ck::sql
