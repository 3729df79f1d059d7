#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "engine/dmv/dmv.h"
#include "engine/dmv/syntax.h"
#include "engine/rowsets/schema.h"

namespace ck::engine::dmv {
namespace {

using Kind = Expression::Kind;

constexpr std::string_view kRestrictSchema = "SYSTEMRESTRICTSCHEMA";
constexpr std::string_view kKeywords[] = {"SELECT", "FROM", "WHERE", "ORDER", "AND", "OR", "NOT", "AS"};

/// What SQL has and these queries lack, by the word that gives it away.
struct Missing {
  std::string_view word;
  std::string_view feature;
  std::string_view advice;
};
constexpr std::string_view kQueryEach = "Query each view by itself";
constexpr std::string_view kTotalInClient = "Use DISTINCT, or total the rows in the client";
constexpr std::string_view kConvertWith = "Use CStr, CLng, CDbl, CBool or CDate";
constexpr Missing kMissingClauses[] = {
    {"JOIN", "JOIN", kQueryEach},
    {"INNER", "JOIN", kQueryEach},
    {"LEFT", "JOIN", kQueryEach},
    {"RIGHT", "JOIN", kQueryEach},
    {"FULL", "JOIN", kQueryEach},
    {"CROSS", "JOIN", kQueryEach},
    {",", "JOIN", kQueryEach},
    {"UNION", "UNION", kQueryEach},
    {"EXCEPT", "EXCEPT", kQueryEach},
    {"INTERSECT", "INTERSECT", kQueryEach},
    {"GROUP", "GROUP BY", kTotalInClient},
    {"HAVING", "HAVING", kTotalInClient},
    {"LIMIT", "LIMIT", "Use SELECT TOP"},
};
constexpr Missing kMissingFunctions[] = {
    {"CAST", "CAST", kConvertWith}, {"CONVERT", "CONVERT", kConvertWith}, {"COUNT", "COUNT", kTotalInClient},
    {"SUM", "SUM", kTotalInClient}, {"MIN", "MIN", kTotalInClient},       {"MAX", "MAX", kTotalInClient},
    {"AVG", "AVG", kTotalInClient},
};
constexpr Missing kMissingOperands[] = {{"SELECT", "a subquery", kQueryEach}, {"CASE", "CASE", "Use IIf"}};
constexpr Missing kMissingOperators[] = {{"LIKE", "LIKE", "Use Left, Right or InStr"}};

bool is_name(const Token& token) {
  return token.kind == Token::Kind::Word || token.kind == Token::Kind::Bracketed || token.kind == Token::Kind::Double;
}

/// The number of tokens in a `$System.` that begins so far ahead, or 0.
std::size_t system_prefix(const TokenStream& tokens, std::size_t ahead = 0) {
  if (tokens.at("$", ahead) && tokens.at("SYSTEM", ahead + 1) && tokens.at(".", ahead + 2)) return 3;
  const Token& token = tokens.peek(ahead);
  return is_name(token) && equals_ignoring_case(token.text, "$SYSTEM") && tokens.at(".", ahead + 1) ? 2 : 0;
}

class Parser {
 public:
  explicit Parser(std::string_view text) : tokens_(text, kLanguage) {}

  Query query() {
    Query query;
    tokens_.expect("SELECT");
    query.distinct = tokens_.accept("DISTINCT");
    if (tokens_.accept("TOP")) query.top = operand();
    query.distinct |= tokens_.accept("DISTINCT");
    do {
      query.items.push_back(item());
    } while (tokens_.accept(","));
    tokens_.expect("FROM");
    source(query);
    if (tokens_.accept("WHERE")) query.where = expression();
    if (tokens_.accept("ORDER")) {
      tokens_.expect("BY");
      do {
        query.order.push_back({expression(), !tokens_.accept("ASC") && tokens_.accept("DESC")});
      } while (tokens_.accept(","));
    }
    tokens_.accept(";");
    if (tokens_.at_end()) return query;
    // A table's alias stands between it and the word that says most.
    for (std::size_t ahead = 0; ahead < 3; ++ahead) refuse(kMissingClauses, ahead);
    tokens_.expected("WHERE, ORDER BY or the end of the query");
  }

 private:
  void refuse(std::span<const Missing> features, std::size_t ahead = 0) const {
    for (const auto& [word, feature, advice] : features) {
      if (!tokens_.at(word, ahead)) continue;
      const Position position = tokens_.peek(ahead).position;
      fail(ErrorKind::Unsupported, "A DMV query cannot have {} (line {}, column {}). {}.", feature, position.line,
           position.column, advice);
    }
  }

  bool at_name() const {
    return is_name(tokens_.peek()) && std::ranges::none_of(kKeywords, [&](auto word) { return tokens_.at(word); });
  }

  std::string name(std::string_view what) {
    if (!at_name()) tokens_.expected(what);
    return tokens_.next().text;
  }

  Query::Item item() {
    if (tokens_.accept("*")) return {};
    Query::Item item{expression()};
    if (tokens_.accept("AS") || at_name()) {
      item.alias = tokens_.peek().kind == Token::Kind::Single ? tokens_.next().text : name("a name for the column");
    }
    return item;
  }

  void source(Query& query) {
    if (tokens_.at("(")) refuse(kMissingOperands, 1);
    const bool restricted = tokens_.accept(kRestrictSchema);
    if (restricted) tokens_.expect("(");
    const std::size_t prefix = system_prefix(tokens_);
    if (prefix == 0) tokens_.expected("'$System.' and the name of a view");
    for (std::size_t i = 0; i < prefix; ++i) tokens_.next();
    query.rowset = name("the name of a view");
    if (!restricted) return;
    while (tokens_.accept(",")) {
      std::string restriction = name("the name of a restriction");
      tokens_.expect("=");
      query.restrictions.push_back({std::move(restriction), sum()});
    }
    tokens_.expect(")");
  }

  /// A chain such as `1 + 1 + 1` deepens the tree without deepening the parser, so the height has its own check.
  static Expression call(std::string_view name, Position position, std::vector<Expression> operands) {
    Expression call{
        .kind = Kind::Call, .name = std::string(name), .operands = std::move(operands), .position = position};
    for (const Expression& operand : call.operands) call.height = std::max(call.height, operand.height + 1);
    if (call.height > TokenStream::kMaxDepth) {
      fail(ErrorKind::Limit, "The {} text nests deeper than {} levels at line {}, column {}.", kLanguage,
           TokenStream::kMaxDepth, position.line, position.column);
    }
    return call;
  }

  static Expression call(const Token& name, Expression first, std::optional<Expression> second = {}) {
    std::vector<Expression> operands;
    operands.push_back(std::move(first));
    if (second) operands.push_back(std::move(*second));
    return call(name.text, name.position, std::move(operands));
  }

  Expression chain(std::string_view word, Expression (Parser::*part)()) {
    Expression first = (this->*part)();
    if (!tokens_.at(word)) return first;
    const Position position = tokens_.peek().position;
    std::vector<Expression> parts;
    parts.push_back(std::move(first));
    while (tokens_.accept(word)) parts.push_back((this->*part)());
    return call(word, position, std::move(parts));
  }

  Expression expression() { return chain("OR", &Parser::conjunction); }
  Expression conjunction() { return chain("AND", &Parser::negation); }

  Expression negation() {
    const TokenStream::Nesting nesting(tokens_);
    if (!tokens_.at("NOT")) return comparison();
    const Token& word = tokens_.next();
    return call(word, negation());
  }

  Expression comparison() {
    Expression left = sum();
    for (const std::string_view symbol : {"=", "<>", "!=", "<", "<=", ">", ">="}) {
      if (!tokens_.at(symbol)) continue;
      const Token& token = tokens_.next();
      return call(token, std::move(left), sum());
    }
    const Position position = tokens_.peek().position;
    const bool is_null = tokens_.accept("IS");
    const Token* negated = tokens_.at("NOT") ? &tokens_.next() : nullptr;
    refuse(kMissingOperators);
    if (!is_null && !tokens_.at("IN") && !tokens_.at("BETWEEN")) {
      if (negated != nullptr) tokens_.expected("IN or BETWEEN");
      return left;
    }
    std::vector<Expression> operands;
    operands.push_back(std::move(left));
    std::string_view function = "ISNULL";
    if (is_null) {
      tokens_.expect("NULL");
    } else if (tokens_.accept("IN")) {
      function = "IN";
      arguments(operands);
    } else {
      function = tokens_.next().text;
      operands.push_back(sum());
      tokens_.expect("AND");
      operands.push_back(sum());
    }
    Expression test = call(function, position, std::move(operands));
    if (negated == nullptr) return test;
    return call(*negated, std::move(test));
  }

  Expression operations(std::string_view symbols, Expression (Parser::*part)()) {
    Expression left = (this->*part)();
    while (tokens_.peek().kind == Token::Kind::Symbol && symbols.contains(tokens_.peek().text)) {
      const Token& symbol = tokens_.next();
      left = call(symbol, std::move(left), (this->*part)());
    }
    return left;
  }

  Expression sum() { return operations("+-", &Parser::product); }
  Expression product() { return operations("*/", &Parser::signed_operand); }

  Expression signed_operand() {
    if (!tokens_.at("-")) return operand();
    const TokenStream::Nesting nesting(tokens_);
    const Token& sign = tokens_.next();
    return call(sign, {.value = 0}, signed_operand());
  }

  void arguments(std::vector<Expression>& out) {
    tokens_.expect("(");
    if (tokens_.accept(")")) return;
    do {
      out.push_back(expression());
    } while (tokens_.accept(","));
    tokens_.expect(")");
  }

  Value number(const Token& token) const {
    const bool whole = token.text.find_first_of(".eE") == std::string::npos;
    auto value = try_convert(token.text, whole ? DataType::Integer : DataType::Double);
    if (!value) tokens_.fail_at(token.position, "this number is too large");
    return *value;
  }

  Expression operand() {
    refuse(kMissingOperands);
    if (tokens_.accept("(")) {
      Expression inner = expression();
      tokens_.expect(")");
      return inner;
    }
    if (tokens_.at("N") && tokens_.peek(1).kind == Token::Kind::Single &&
        tokens_.peek(1).offset == tokens_.peek().end) {
      tokens_.next();
    }
    if (tokens_.at("VBA") && tokens_.at("!", 1)) {
      tokens_.next();
      tokens_.next();
    }
    const Token& token = tokens_.peek();
    const auto constant = [&](Value value) {
      return Expression{.value = std::move(value), .position = tokens_.next().position};
    };
    if (token.kind == Token::Kind::Number) return constant(number(token));
    if (token.kind == Token::Kind::Single) return constant(token.text);
    if (tokens_.at("NULL")) return constant({});
    if (tokens_.at("TRUE") || tokens_.at("FALSE")) return constant(tokens_.at("TRUE"));
    if (tokens_.accept("@")) {
      if (!is_name(tokens_.peek())) tokens_.expected("the name of a parameter");
      return {.kind = Kind::Parameter, .name = tokens_.next().text, .position = token.position};
    }
    if (tokens_.at("(", 1)) refuse(kMissingFunctions);
    std::string text = name("a column, a value or a function");
    if (tokens_.at("(")) {
      std::vector<Expression> operands;
      arguments(operands);
      return call(text, token.position, std::move(operands));
    }
    const Kind kind = token.kind == Token::Kind::Double ? Kind::Quoted : Kind::Name;
    return {.kind = kind, .name = std::move(text), .position = token.position};
  }

  TokenStream tokens_;
};

}  // namespace

Query parse(std::string_view text) { return Parser(text).query(); }

bool is_meant(std::string_view text) {
  std::optional<TokenStream> tokens;
  try {
    tokens.emplace(text, kLanguage);
  } catch (const Error&) {
    return !trim(text).starts_with('{') && ascii_lower(text).contains("$system.");
  }
  if (!tokens->at("SELECT") && !tokens->at("WITH")) return false;
  // `SELECT * FROM MDSCHEMA_CUBES` lacks its prefix, but in MDX that could be a cube.
  bool has_axis = false;
  for (; !tokens->at_end(); tokens->next()) {
    has_axis |= tokens->at("ON") || (tokens->at("SELECT") && tokens->at("FROM", 1));
    if (!tokens->at("FROM")) continue;
    if (system_prefix(*tokens, 1) != 0 || (tokens->at(kRestrictSchema, 1) && tokens->at("(", 2))) return true;
    if (!has_axis && rowsets::try_find_schema(tokens->peek(1).text) != nullptr) return true;
  }
  return false;
}

}  // namespace ck::engine::dmv
