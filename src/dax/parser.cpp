#include <algorithm>
#include <array>
#include <charconv>

#include "base/date.h"
#include "base/error.h"
#include "base/text.h"
#include "dax/syntax.h"

namespace ck::dax {
namespace {

using Kind = Syntax::Kind;

/// A chain such as `a + b + c` nests without parentheses.
constexpr std::uint32_t kMaxHeight = 1000;

struct Operator {
  std::string_view symbol;
  int level;  ///< A higher one binds more tightly.
  bool takes_many = false;
};
constexpr int kNotLevel = 3;
constexpr int kSignLevel = 8;
constexpr auto kOperators = std::to_array<Operator>({
    {"||", 1, true},
    {"&&", 2, true},
    {"=", 4},
    {"==", 4},
    {"<>", 4},
    {"<", 4},
    {"<=", 4},
    {">", 4},
    {">=", 4},
    {"IN", 4},
    {"&", 5, true},
    {"+", 6},
    {"-", 6},
    {"*", 7},
    {"/", 7},
    {"^", 9},
});

constexpr std::size_t kMaxParameters = 256;

using Takes = FunctionSyntax::Parameter::Takes;

/// What may follow a parameter's colon, in the order in which it may.
struct Hint {
  std::string_view word;
  Takes takes;
  std::string_view type;
};

constexpr auto kHints = std::to_array<Hint>({
    {"ANYVAL", Takes::Anything},
    {"TABLE", Takes::Checked, "TABLE"},
    {"SCALAR", Takes::Checked, "SCALAR"},
    {"VARIANT", Takes::Checked, "SCALAR"},
    {"NUMERIC", Takes::Checked, "NUMERIC"},
    {"BOOLEAN", Takes::Converted, "BOOLEAN"},
    {"DATETIME", Takes::Converted, "DATETIME"},
    {"DECIMAL", Takes::Converted, "CURRENCY"},
    {"DOUBLE", Takes::Converted, "DOUBLE"},
    {"INT64", Takes::Converted, "INTEGER"},
    {"STRING", Takes::Converted, "STRING"},
    {"ANYREF", Takes::Reference},
    {"TABLEREF", Takes::TableReference},
    {"COLUMNREF", Takes::ColumnReference},
    {"MEASUREREF", Takes::MeasureReference},
});

/// `2020-1-5`, with or without `T12:30:00`.
std::optional<DateTime> parse_date_literal(std::string_view text) {
  std::string padded;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto is_digit = [&](std::size_t at) { return at < text.size() && text[at] >= '0' && text[at] <= '9'; };
    if (i > 0 && text[i - 1] != '.' && is_digit(i) && !is_digit(i - 1) && !is_digit(i + 1)) padded += '0';
    padded += text[i];
  }
  return parse_iso(padded);
}

class Parser {
 public:
  explicit Parser(std::string_view text) : tokens_(text, "DAX") {}

  Syntax whole_expression() {
    tokens_.accept("=");
    Syntax result = expression();
    if (!tokens_.at_end()) tokens_.expected("an operator or the end of the expression");
    return result;
  }

  FunctionSyntax whole_function(std::string_view name) {
    FunctionSyntax result = function(std::string(name));
    if (!tokens_.at_end()) tokens_.expected("an operator or the end of the function");
    return result;
  }

  QuerySyntax query() {
    QuerySyntax query;
    while (tokens_.accept("DEFINE")) {
      do {
        if (tokens_.accept("FUNCTION")) {
          query.functions.push_back(named_function());
        } else {
          query.definitions.push_back(definition());
        }
      } while (!tokens_.at("EVALUATE") && !tokens_.at("DEFINE"));
    }
    do {
      tokens_.expect("EVALUATE");
      query.statements.push_back(statement());
    } while (tokens_.at("EVALUATE"));
    if (!tokens_.at_end()) tokens_.expected("an operator, ORDER BY, EVALUATE or the end of the query");
    return query;
  }

 private:
  bool sees(Token::Kind kind, std::size_t ahead = 0) const { return tokens_.peek(ahead).kind == kind; }
  bool touches(std::size_t ahead) const { return tokens_.peek(ahead).offset == tokens_.peek(ahead - 1).end; }
  bool sees_variable() const { return tokens_.at("VAR") && !tokens_.at(".", 1); }

  std::string name(std::string_view what) {
    if (!sees(Token::Kind::Word) && !sees(Token::Kind::Single)) tokens_.expected(what);
    return tokens_.next().text;
  }

  QuerySyntax::Definition definition() {
    using Defined = QuerySyntax::Definition::Kind;
    QuerySyntax::Definition result{.position = tokens_.peek().position};
    if (tokens_.at("MPARAMETER")) {
      fail(ErrorKind::Unsupported, "DEFINE MPARAMETER is not supported. At line {}, column {}.", result.position.line,
           result.position.column);
    }
    if (tokens_.at("VAR") || tokens_.at("TABLE")) {
      result.kind = tokens_.at("VAR") ? Defined::Variable : Defined::Table;
      tokens_.next();
      result.name = name("a name");
    } else if (tokens_.at("MEASURE") || tokens_.at("COLUMN")) {
      result.kind = tokens_.at("MEASURE") ? Defined::Measure : Defined::Column;
      tokens_.next();
      result.table = name("a table's name");
      if (!sees(Token::Kind::Bracketed)) tokens_.expected("a name in square brackets");
      result.name = tokens_.next().text;
    } else {
      tokens_.expected("MEASURE, VAR, TABLE, COLUMN, FUNCTION or EVALUATE");
    }
    tokens_.expect("=");
    result.expression = expression();
    if (tokens_.at("WITH") && tokens_.at("VISUAL", 1)) {
      fail(ErrorKind::Unsupported, "Visual calculations (WITH VISUAL SHAPE) are not supported. At line {}, column {}.",
           tokens_.peek().position.line, tokens_.peek().position.column);
    }
    return result;
  }

  /// A function's name may have points in it, which the lexer takes apart: `T.DIST.2T`.
  std::size_t tokens_of_name() const {
    std::size_t length = 1;
    while (touches(length) &&
           (sees(Token::Kind::Word, length) || sees(Token::Kind::Number, length) || tokens_.at(".", length))) {
      ++length;
    }
    return length;
  }

  std::string function_name() {
    std::string name;
    for (std::size_t left = tokens_of_name(); left > 0; --left) name += tokens_.next().text;
    return name;
  }

  FunctionSyntax named_function() {
    if (!sees(Token::Kind::Word)) tokens_.expected("a function's name");
    std::string name = function_name();
    tokens_.expect("=");
    return function(std::move(name));
  }

  FunctionSyntax function(std::string name) {
    FunctionSyntax result{.name = std::move(name), .position = tokens_.peek().position};
    tokens_.expect("(");
    for (bool is_more = !tokens_.at(")"); is_more; is_more = tokens_.accept(",")) {
      if (!sees(Token::Kind::Word)) tokens_.expected("a parameter's name");
      const auto is_twin = [&](const auto& other) { return tokens_.at(ascii_upper(other.name)); };
      if (std::ranges::any_of(result.parameters, is_twin)) tokens_.expected("a name that no other parameter has");
      if (result.parameters.size() == kMaxParameters)
        tokens_.expected(format("')' after {} parameters", kMaxParameters));
      FunctionSyntax::Parameter& parameter = result.parameters.emplace_back(tokens_.next().text);
      if (tokens_.accept(":")) read_hints(parameter);
      if (tokens_.accept("=")) parameter.otherwise = expression();
    }
    tokens_.expect(")");
    if (!tokens_.at("=") || !tokens_.at(">", 1)) tokens_.expected("'=>'");
    tokens_.next();
    tokens_.next();
    result.body = expression();
    return result;
  }

  void read_hints(FunctionSyntax::Parameter& parameter) {
    for (const Hint& hint : kHints) {
      if (!tokens_.accept(hint.word)) continue;
      parameter.takes = hint.takes;
      parameter.type = hint.type;
    }
    parameter.is_lazy = tokens_.accept("EXPR") || parameter.takes >= Takes::Reference;
    if (!parameter.is_lazy) tokens_.accept("VAL");
    if (tokens_.at("CALENDARREF"))
      fail(ErrorKind::Unsupported, "Calendars are not supported, so neither is CALENDARREF.");
  }

  QuerySyntax::Statement statement() {
    QuerySyntax::Statement result{.table = expression()};
    if (!tokens_.accept("ORDER")) return result;
    tokens_.expect("BY");
    do {
      QuerySyntax::Order& order = result.order_by.emplace_back(expression());
      order.is_descending = tokens_.accept("DESC");
      if (!order.is_descending) tokens_.accept("ASC");
    } while (tokens_.accept(","));
    if (!tokens_.accept("START")) return result;
    tokens_.expect("AT");
    do {
      if (result.start_at.size() == result.order_by.size()) {
        tokens_.fail_at(tokens_.peek().position, "START AT has more values than ORDER BY has expressions");
      }
      result.start_at.push_back(expression());
    } while (tokens_.accept(","));
    return result;
  }

  static void adopt(Syntax& parent, Syntax child) {
    parent.height = std::max(parent.height, child.height + 1);
    if (parent.height > kMaxHeight) {
      fail(ErrorKind::Limit, "The DAX text nests deeper than {} operators at line {}, column {}.", kMaxHeight,
           child.position.line, child.position.column);
    }
    parent.arguments.push_back(std::move(child));
  }

  const Operator* next_operator() const {
    if (!sees(Token::Kind::Symbol) && !sees(Token::Kind::Word)) return nullptr;
    const auto* found = std::ranges::find_if(kOperators, [&](const Operator& one) { return tokens_.at(one.symbol); });
    return found == kOperators.end() ? nullptr : found;
  }

  /// Takes the operators above `level`.
  Syntax expression(int level = 0) {
    const TokenStream::Nesting nesting(tokens_);
    Syntax left = prefixed(level);
    for (const Operator* found = next_operator(); found != nullptr && found->level > level; found = next_operator()) {
      const Position position = tokens_.next().position;
      if (!found->takes_many || !left.is_call(found->symbol)) {
        Syntax call = Syntax::call(found->symbol, {}, position);
        adopt(call, std::move(left));
        left = std::move(call);
      }
      adopt(left, expression(found->level));
    }
    return left;
  }

  Syntax prefixed(int level) {
    const Position position = tokens_.peek().position;
    const bool negates = tokens_.at("NOT") && (level <= kNotLevel || !tokens_.at("(", 1));
    if (!negates && !tokens_.at("-") && !tokens_.at("+")) return primary();
    Syntax call = Syntax::call(ascii_upper(tokens_.next().text), {}, position);
    Syntax operand = expression(std::max(level, negates ? kNotLevel : kSignLevel));
    if (call.name == "+") return operand;
    if (call.name == "-" && operand.kind == Kind::Literal && operand.value.is_number()) {
      const Value& number = operand.value;
      return Syntax::literal(number.type() == DataType::Integer ? Value(-number.integer()) : Value(-number.real()),
                             position);
    }
    adopt(call, std::move(operand));
    return call;
  }

  Syntax primary() {
    const Token& token = tokens_.peek();
    switch (token.kind) {
      case Token::Kind::Number: return number();
      case Token::Kind::Double: return Syntax::literal(tokens_.next().text, token.position);
      case Token::Kind::Bracketed: return Syntax::column("", tokens_.next().text, token.position);
      case Token::Kind::Single: return reference();
      case Token::Kind::Word: return word();
      default: break;
    }
    if (tokens_.accept("(")) {
      Syntax row = list({.kind = Kind::Row, .position = token.position}, ")");
      if (row.arguments.empty()) tokens_.fail_at(token.position, "these parentheses are empty");
      return row.arguments.size() == 1 ? Syntax(std::move(row.arguments[0])) : row;
    }
    if (tokens_.accept("{")) return list({.kind = Kind::Rows, .position = token.position}, "}");
    if (tokens_.accept("@")) {
      return {.kind = Kind::Parameter, .name = name("a parameter's name"), .position = token.position};
    }
    tokens_.expected("an expression");
  }

  Syntax number() {
    const Token& token = tokens_.next();
    const char* const end = token.text.data() + token.text.size();
    std::int64_t whole = 0;
    if (const auto read = std::from_chars(token.text.data(), end, whole); read.ec == std::errc() && read.ptr == end) {
      return Syntax::literal(whole, token.position);
    }
    double real = 0;
    if (std::from_chars(token.text.data(), end, real).ec != std::errc()) {
      tokens_.fail_at(token.position, "this number is out of range");
    }
    return Syntax::literal(real, token.position);
  }

  Syntax word() {
    const Token& token = tokens_.peek();
    if (sees_variable()) return let();
    if (tokens_.at("DT") && sees(Token::Kind::Double, 1) && touches(1)) {
      tokens_.next();
      const std::optional<DateTime> date = parse_date_literal(tokens_.next().text);
      if (!date)
        tokens_.fail_at(token.position, R"(a date literal is written dt"2024-01-31" or dt"2024-01-31T23:59:00")");
      return Syntax::literal(*date, token.position);
    }
    if (tokens_.at("RETURN") || tokens_.at("EVALUATE") || tokens_.at("DEFINE")) tokens_.expected("an expression");
    if (tokens_.at("(", tokens_of_name())) {
      const std::string function = ascii_upper(function_name());
      tokens_.next();
      return list(Syntax::call(function, {}, token.position), ")");
    }
    if (tokens_.at("TRUE") || tokens_.at("FALSE")) {
      return Syntax::literal(equals_ignoring_case(tokens_.next().text, "TRUE"), token.position);
    }
    return reference();
  }

  Syntax reference() {
    const Token& token = tokens_.next();
    if (!sees(Token::Kind::Bracketed)) {
      Syntax result = Syntax::named(token.text, token.position);
      result.is_quoted = token.kind == Token::Kind::Single;
      return result;
    }
    Syntax result = Syntax::column(token.text, tokens_.next().text, token.position);
    if (tokens_.at(".") && sees(Token::Kind::Bracketed, 1)) {
      tokens_.next();
      adopt(result, Syntax::named(tokens_.next().text, token.position));
    }
    return result;
  }

  Syntax let() {
    Syntax result{.kind = Kind::Let, .position = tokens_.peek().position};
    while (sees_variable()) {
      tokens_.next();
      Syntax definition{.kind = Kind::Definition, .position = tokens_.peek().position};
      if (!sees(Token::Kind::Word)) tokens_.expected("a variable's name");
      definition.name = tokens_.next().text;
      tokens_.expect("=");
      adopt(definition, expression());
      adopt(result, std::move(definition));
    }
    tokens_.expect("RETURN");
    adopt(result, expression());
    return result;
  }

  /// `DESC BLANKS LAST`
  bool sees_words() const {
    return ((tokens_.at("ASC") || tokens_.at("DESC")) && tokens_.at("BLANKS", 1)) ||
           (tokens_.at("BLANKS") && sees(Token::Kind::Word, 1));
  }

  Syntax words() {
    Syntax result = Syntax::named("", tokens_.peek().position);
    while (sees(Token::Kind::Word)) result.name += (result.name.empty() ? "" : " ") + tokens_.next().text;
    return result;
  }

  /// What follows an opening bracket.
  Syntax list(Syntax parent, std::string_view close) {
    if (tokens_.accept(close)) return parent;
    do {
      const bool is_omitted = tokens_.at(",") || tokens_.at(close);
      adopt(parent, is_omitted ? Syntax{.position = tokens_.peek().position} : sees_words() ? words() : expression());
    } while (tokens_.accept(","));
    if (!tokens_.accept(close)) tokens_.expected(format("',' or '{}'", close));
    return parent;
  }

  TokenStream tokens_;
};

}  // namespace

Syntax Syntax::call(std::string_view function, std::vector<Syntax> arguments, Position position) {
  return {.kind = Kind::Call, .name = std::string(function), .arguments = std::move(arguments), .position = position};
}

Syntax Syntax::literal(Value value, Position position) {
  return {.kind = Kind::Literal, .value = std::move(value), .position = position};
}

Syntax Syntax::column(std::string_view table, std::string_view name, Position position) {
  return {.kind = Kind::Column, .name = std::string(name), .table = std::string(table), .position = position};
}

Syntax Syntax::named(std::string_view name, Position position) {
  return {.kind = Kind::Name, .name = std::string(name), .position = position};
}

Syntax parse_expression(std::string_view text) { return Parser(text).whole_expression(); }

FunctionSyntax parse_function(std::string_view name, std::string_view text) {
  return Parser(text).whole_function(name);
}

QuerySyntax parse_query(std::string_view text) { return Parser(text).query(); }

}  // namespace ck::dax
