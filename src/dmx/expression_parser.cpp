#include <charconv>

#include "base/text.h"
#include "dmx/names.h"
#include "dmx/parser.h"

namespace ck::dmx {
namespace {

using Kind = Expression::Kind;
using Reader = Expression (*)(TokenStream&);

constexpr auto kReserved = std::to_array<std::string_view>(
    {"AND", "APPEND", "AS",    "ASC",        "DESC",   "FROM",   "IS",    "JOIN",  "NATURAL", "NOT", "NULL",
     "ON",  "OR",     "ORDER", "PREDICTION", "RELATE", "SELECT", "UNION", "USING", "WHERE",   "WITH"});

Expression around(Kind kind, Position position, Expression operand) {
  Expression result{.kind = kind, .position = position};
  result.operands.push_back(std::move(operand));
  return result;
}

bool accept_any(TokenStream& tokens, std::initializer_list<std::string_view> choices) {
  return std::ranges::any_of(choices, [&](std::string_view choice) { return tokens.accept(choice); });
}

Value read_number(TokenStream& tokens) {
  const Token& token = tokens.next();
  const char* end = token.text.data() + token.text.size();
  std::int64_t whole = 0;
  if (const auto read = std::from_chars(token.text.data(), end, whole); read.ec == std::errc() && read.ptr == end)
    return whole;
  double number = 0;
  if (std::from_chars(token.text.data(), end, number).ec != std::errc())
    tokens.fail_at(token.position, "this number is out of range");
  return number;
}

std::string read_word(TokenStream& tokens) {
  if (tokens.peek().kind != Token::Kind::Word && tokens.peek().kind != Token::Kind::Bracketed)
    tokens.expected("a name");
  return tokens.next().text;
}

std::string read_part(TokenStream& tokens) { return tokens.accept("$") ? "$" + read_word(tokens) : read_word(tokens); }

Expression read_argument(TokenStream& tokens) {
  if (!tokens.at("SELECT")) return read_expression(tokens);
  const Position position = tokens.peek().position;
  return {.kind = Kind::Select, .position = position, .select = std::make_shared<Select>(read_select(tokens, true))};
}

Expression read_path_or_call(TokenStream& tokens) {
  Expression result{.kind = Kind::Path, .position = tokens.peek().position};
  do {
    if (tokens.accept("*")) {
      result.kind = Kind::Star;
      return result;
    }
    result.words.push_back(read_part(tokens));
  } while (tokens.accept(".") || tokens.accept("!"));
  if (!tokens.accept("(")) return result;

  result.kind = Kind::Call;
  if (result.words.size() == 2 && equals_ignoring_case(result.words[0], "VBA"))
    result.words.erase(result.words.begin());
  if (result.words.size() > 1) unsupported(result.position, format("The function '{}'", join(result.words, ".")));
  if (tokens.accept(")")) return result;
  do {
    result.operands.push_back(read_argument(tokens));
  } while (tokens.accept(","));
  tokens.expect(")");
  return result;
}

Expression read_primary(TokenStream& tokens) {
  const Position position = tokens.peek().position;
  if (tokens.peek().kind == Token::Kind::Number) return {.position = position, .value = read_number(tokens)};
  if (is_text(tokens.peek())) return {.position = position, .value = tokens.next().text};
  if (tokens.accept("NULL")) return {.position = position};
  if (tokens.accept("TRUE")) return {.position = position, .value = true};
  if (tokens.accept("FALSE")) return {.position = position, .value = false};
  if (tokens.accept("@")) return {.kind = Kind::Parameter, .position = position, .words = {read_word(tokens)}};
  if (tokens.accept("(")) {
    Expression inner = read_argument(tokens);
    tokens.expect(")");
    return inner;
  }
  if (!is_name(tokens.peek()) && !tokens.at("$") && !tokens.at("*")) tokens.expected("an expression");
  return read_path_or_call(tokens);
}

Expression read_signed(TokenStream& tokens) {
  const Position position = tokens.peek().position;
  if (!tokens.at("-") && !tokens.at("+")) return read_primary(tokens);
  const TokenStream::Nesting nesting(tokens);
  return tokens.next().text == "+" ? read_signed(tokens) : around(Kind::Negation, position, read_signed(tokens));
}

/// One node for the whole chain, so that a long one makes no deep tree.
Expression read_chain(TokenStream& tokens, Kind kind, std::initializer_list<std::string_view> operators, Reader read) {
  Expression first = read(tokens);
  if (!accept_any(tokens, operators)) return first;
  const Position position = first.position;
  Expression chain = around(kind, position, std::move(first));
  do {
    chain.words.push_back(tokens.previous().text);
    chain.operands.push_back(read(tokens));
  } while (accept_any(tokens, operators));
  return chain;
}

Expression read_product(TokenStream& tokens) { return read_chain(tokens, Kind::Arithmetic, {"*", "/"}, read_signed); }
Expression read_sum(TokenStream& tokens) { return read_chain(tokens, Kind::Arithmetic, {"+", "-"}, read_product); }

Expression null_test(Expression operand, bool negated) {
  const Position position = operand.position;
  Expression test = around(Kind::IsNull, position, std::move(operand));
  return negated ? around(Kind::Not, position, std::move(test)) : std::move(test);
}

Expression read_comparison(TokenStream& tokens) {
  Expression left = read_sum(tokens);
  if (tokens.accept("IS")) {
    const bool negated = tokens.accept("NOT");
    tokens.expect("NULL");
    return null_test(std::move(left), negated);
  }
  for (const std::string_view word : {"LIKE", "IN", "BETWEEN"}) {
    if (tokens.at(word)) unsupported(tokens.peek().position, format("The operator {}", word));
  }
  if (!accept_any(tokens, {"=", "<>", "!=", "<", "<=", ">", ">="})) return left;
  const std::string symbol = tokens.previous().text == "!=" ? "<>" : tokens.previous().text;
  if ((symbol == "=" || symbol == "<>") && tokens.accept("NULL")) return null_test(std::move(left), symbol == "<>");
  const Position position = left.position;
  Expression comparison = around(Kind::Comparison, position, std::move(left));
  comparison.words = {symbol};
  comparison.operands.push_back(read_sum(tokens));
  return comparison;
}

Expression read_negation(TokenStream& tokens) {
  const TokenStream::Nesting nesting(tokens);
  const Position position = tokens.peek().position;
  return tokens.accept("NOT") ? around(Kind::Not, position, read_negation(tokens)) : read_comparison(tokens);
}

Expression read_conjunction(TokenStream& tokens) { return read_chain(tokens, Kind::And, {"AND"}, read_negation); }

}  // namespace

bool is_name(const Token& token) {
  const auto is_token = [&](std::string_view word) { return equals_ignoring_case(word, token.text); };
  return token.kind == Token::Kind::Bracketed ||
         (token.kind == Token::Kind::Word && std::ranges::none_of(kReserved, is_token));
}

bool is_text(const Token& token) { return token.kind == Token::Kind::Single || token.kind == Token::Kind::Double; }

Name read_name(TokenStream& tokens, std::string_view what) {
  if (!is_name(tokens.peek()) || trim(tokens.peek().text).empty()) tokens.expected(what);
  const Token& token = tokens.next();
  return {std::string(trim(token.text)), token.position};
}

void read_end(TokenStream& tokens) {
  tokens.accept(";");
  if (!tokens.at_end()) tokens.expected("the end of the statement");
}

Expression read_expression(TokenStream& tokens) { return read_chain(tokens, Kind::Or, {"OR"}, read_conjunction); }

}  // namespace ck::dmx
