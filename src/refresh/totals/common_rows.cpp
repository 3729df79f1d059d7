#include "refresh/totals/common_rows.h"

#include <algorithm>
#include <array>
#include <map>

#include "base/lexer.h"
#include "base/text.h"
#include "source/m/syntax.h"

namespace ck::refresh {
namespace {

/// A query that only selects rows.
struct Selection {
  std::string unfiltered;
  std::string from;  ///< In one spelling.
};

/// It goes by tokens, since the dialect may be one that only the source can parse.
std::optional<Selection> selection_in(std::string_view sql) {
  constexpr auto kEnds = std::to_array<std::string_view>({"WHERE", "ORDER", "OPTION", ";"});
  // With any of these, what becomes of a row depends on the others.
  constexpr auto kCombining = std::to_array<std::string_view>(
      {"DISTINCT", "TOP", "LIMIT", "OFFSET", "FETCH", "GROUP", "HAVING", "OVER", "UNION", "EXCEPT", "INTERSECT"});
  TokenStream tokens(sql, "SQL");
  if (!tokens.at("SELECT")) return std::nullopt;
  const auto is_next = [&](std::string_view word) { return tokens.at(word); };
  std::optional<std::string> from;
  std::optional<std::size_t> end;
  for (int depth = 0; !tokens.at_end(); tokens.next()) {
    depth += static_cast<int>(is_next("(")) - static_cast<int>(is_next(")"));
    if (depth == 0 && std::ranges::any_of(kCombining, is_next)) return std::nullopt;
    if (!end && depth == 0 && std::ranges::any_of(kEnds, is_next)) end = tokens.previous().end;
    if (end) continue;
    if (from && equals_ignoring_case(tokens.peek().text, "dbo") && tokens.at(".", 1)) {
      tokens.next();
    } else if (from && !is_next("AS")) {
      *from += ascii_lower(tokens.peek().text) + ' ';
    } else if (!from && depth == 0 && is_next("FROM")) {
      from.emplace();
    }
  }
  if (!from) return std::nullopt;
  return Selection{std::string(sql.substr(0, end.value_or(sql.size()))), *std::move(from)};
}

std::optional<Selection> selection_in(const source::Table& rows) {
  if (!rows.query.empty()) return selection_in(rows.query);
  const bool has_schema = !rows.schema.empty() && !equals_ignoring_case(rows.schema, "dbo");
  return Selection{"", ascii_lower(has_schema ? format("{} . {} ", rows.schema, rows.name) : rows.name + ' ')};
}

std::optional<Origin> common_sql(std::span<const Origin> origins) {
  const std::optional<Selection> first = selection_in(origins.front().rows);
  if (!first) return std::nullopt;
  for (const Origin& other : origins) {
    const std::optional<Selection> own = selection_in(other.rows);
    if (!own || own->from != first->from || other.source != origins.front().source) return std::nullopt;
  }
  Origin common = origins.front();
  common.rows.query = first->unfiltered;
  return common;
}

/// Finds the places where other M texts differ from one.
class Template {
 public:
  explicit Template(const std::string& text) : text_(text), document_(m::parse(text, "")) {}

  /// False if the other text differs in more than what it filters.
  bool admit(const std::string& other) {
    const std::unique_ptr<m::Document> document = m::parse(other, "");
    for (Pairs open{{document_->root, document->root}}; !open.empty();) {
      const auto [own, theirs] = open.back();
      open.pop_back();
      if (!is_alike(*own, *theirs)) {
        if (!admit_query(*own, *theirs)) return false;
        continue;
      }
      push_operands(*own, *theirs, open);
      if (!is_filter(*own) || is_same(*own->operands.back(), *theirs->operands.back())) continue;
      open.pop_back();
      replace(*own->operands.back(), "each true");
    }
    return true;
  }

  /// Nothing if a step makes a row depend on the others, and so on the filter.
  std::optional<std::string> unfiltered() const {
    constexpr auto kCombining = std::to_array<std::string_view>(
        {"Table.Distinct", "Table.Group", "Table.Pivot", "Table.FirstN", "Table.LastN", "Table.Skip", "Table.Range",
         "Table.AddIndexColumn", "Table.FillDown", "Table.FillUp"});
    const auto combines = [&](const m::Node& node) { return std::ranges::contains(kCombining, node.name); };
    if (!replacements_.empty() && std::ranges::any_of(document_->nodes, combines)) return std::nullopt;
    std::string result;
    Position at;
    for (const char c : text_) {
      const bool begins_character = (c & 0xC0) != 0x80;
      // The tree says where an expression begins but not where it ends, so the old one stays, unevaluated.
      const auto found = begins_character ? replacements_.find({at.line, at.column}) : replacements_.end();
      if (found != replacements_.end()) result += format("if true then ({}) else ", found->second);
      result += c;
      if (c == '\n') at = {at.line + 1, 0};
      if (begins_character) ++at.column;
    }
    return result;
  }

 private:
  using Pairs = std::vector<std::pair<const m::Node*, const m::Node*>>;

  static std::string literal_of(const m::Value& value) { return m::describe(value, SIZE_MAX / 2); }
  static bool is_text(const m::Node& node) { return node.op == m::Op::Constant && node.value.is(m::Kind::Text); }

  static bool is_filter(const m::Node& node) {
    return node.op == m::Op::Invoke && node.operands.size() == 3 && node.operands.front()->name == "Table.SelectRows" &&
           node.operands.back()->op == m::Op::Function;
  }

  /// Operands apart.
  static bool is_alike(const m::Node& left, const m::Node& right) {
    return left.op == right.op && left.flag == right.flag && left.name == right.name && left.names == right.names &&
           left.operands.size() == right.operands.size() && literal_of(left.value) == literal_of(right.value);
  }

  static void push_operands(const m::Node& left, const m::Node& right, Pairs& open) {
    for (std::size_t i = 0; i < left.operands.size(); ++i) open.emplace_back(left.operands[i], right.operands[i]);
  }

  static bool is_same(const m::Node& left, const m::Node& right) {
    for (Pairs open{{&left, &right}}; !open.empty();) {
      const auto [own, theirs] = open.back();
      open.pop_back();
      if (!is_alike(*own, *theirs)) return false;
      push_operands(*own, *theirs, open);
    }
    return true;
  }

  bool admit_query(const m::Node& own, const m::Node& theirs) {
    if (!is_text(own) || !is_text(theirs)) return false;
    const auto first = selection_in(own.value.text());
    const auto second = selection_in(theirs.value.text());
    if (!first || !second || first->from != second->from) return false;
    replace(own, m::text_literal(first->unfiltered));
    return true;
  }

  void replace(const m::Node& node, std::string expression) {
    replacements_[{node.position.line, node.position.column}] = std::move(expression);
  }

  const std::string& text_;
  std::unique_ptr<m::Document> document_;
  std::map<std::pair<int, int>, std::string> replacements_;  ///< By line and column.
};

std::optional<Origin> common_m(std::span<const Origin> origins) {
  Template first(origins.front().rows.query);
  for (const Origin& other : origins.subspan(1)) {
    if (!first.admit(other.rows.query)) return std::nullopt;
  }
  std::optional<std::string> text = first.unfiltered();
  if (!text) return std::nullopt;
  Origin common = origins.front();
  common.rows.query = *std::move(text);
  return common;
}

}  // namespace

std::optional<Origin> common_rows(std::span<const Origin> origins) {
  const bool is_m = origins.front().is_m;
  if (std::ranges::contains(origins, !is_m, &Origin::is_m)) return std::nullopt;
  try {
    return is_m ? common_m(origins) : common_sql(origins);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Syntax) throw;
    return std::nullopt;
  }
}

bool is_same_origin(const Origin& left, const Origin& right) {
  if (left.is_m != right.is_m || (!left.is_m && left.source != right.source)) return false;
  if (!left.rows.query.empty() || !right.rows.query.empty()) return trim(left.rows.query) == trim(right.rows.query);
  return equals_ignoring_case(left.rows.name, right.rows.name) &&
         equals_ignoring_case(left.rows.schema, right.rows.schema);
}

}  // namespace ck::refresh
