#include "base/text.h"
#include "dmx/names.h"
#include "dmx/parser.h"

namespace ck::dmx {
namespace {

std::string read_alias(TokenStream& tokens) {
  return tokens.accept("AS") || is_name(tokens.peek()) ? read_name(tokens, "a name").text : std::string();
}

Source read_statement(TokenStream& tokens) {
  const Position position = tokens.peek().position;
  return {.kind = Source::Kind::Table,
          .name = {.position = position},
          .expression = {.kind = Expression::Kind::Select,
                         .position = position,
                         .select = std::make_shared<Select>(read_select(tokens, false))}};
}

Name read_quotable_name(TokenStream& tokens, std::string_view what) {
  if (!is_text(tokens.peek())) return read_name(tokens, what);
  const Token& token = tokens.next();
  return {token.text, token.position};
}

Source read_open_query(TokenStream& tokens) {
  tokens.expect("(");
  Source source{.kind = Source::Kind::OpenQuery, .name = read_quotable_name(tokens, "the name of a data source")};
  tokens.expect(",");
  if (!is_text(tokens.peek())) tokens.expected("a query in quotes");
  source.query = tokens.next().text;
  tokens.expect(")");
  return source;
}

Source read_braced(TokenStream& tokens) {
  tokens.expect("{");
  if (tokens.at("SHAPE")) unsupported(tokens.peek().position, "A SHAPE within a SHAPE");
  Source source = tokens.at("SELECT") ? read_statement(tokens) : read_source_query(tokens);
  tokens.expect("}");
  return source;
}

Source read_shape(TokenStream& tokens) {
  Source shape{.kind = Source::Kind::Shape, .name = {.position = tokens.previous().position}};
  shape.parts.push_back(read_braced(tokens));
  tokens.expect("APPEND");
  do {
    tokens.expect("(");
    Source part = read_braced(tokens);
    tokens.expect("RELATE");
    part.case_column = read_quotable_name(tokens, "a column of the first query");
    tokens.expect("TO");
    part.own_column = read_quotable_name(tokens, "a column of the appended query");
    if (tokens.at(",")) unsupported(tokens.peek().position, "RELATE on several columns");
    tokens.expect(")");
    tokens.expect("AS");
    part.alias = read_name(tokens, "the name of the nested table").text;
    shape.parts.push_back(std::move(part));
  } while (tokens.accept(",") || tokens.at("("));
  return shape;
}

Source read_object(TokenStream& tokens) {
  using enum Source::Kind;
  const bool is_structure = tokens.at("MINING") && tokens.at("STRUCTURE", 1);
  const bool is_model = tokens.at("MINING") && tokens.at("MODEL", 1);
  if (is_structure || is_model) {
    tokens.next();
    tokens.next();
  }
  Source source{.kind = Model, .name = read_name(tokens, "the name of a mining model or structure")};
  if (!is_structure && !tokens.at(".")) return source;
  tokens.expect(".");
  const std::string part = is_name(tokens.peek()) ? ascii_upper(tokens.peek().text) : "";
  if (part == "CASES") {
    source.kind = is_structure ? StructureCases : is_model ? ModelCases : Cases;
  } else if (is_structure) {
    tokens.expected("CASES");
  } else if (part == "CONTENT") {
    source.kind = Content;
  } else if (part == "DIMENSION_CONTENT") {
    source.kind = DimensionContent;
  } else if (part == "SAMPLE_CASES") {
    source.kind = SampleCases;
  } else if (part == "PMML") {
    unsupported(tokens.peek().position, "PMML", "Read the model's CONTENT.");
  } else {
    tokens.expected("CONTENT, DIMENSION_CONTENT, CASES or SAMPLE_CASES");
  }
  tokens.next();
  return source;
}

void read_from(TokenStream& tokens, bool is_nested, Select& select) {
  if (is_nested) {
    select.from = {.kind = Source::Kind::Table, .expression = read_expression(tokens)};
  } else {
    select.from = tokens.at("(") ? read_source_query(tokens) : read_object(tokens);
  }
  select.from.alias = read_alias(tokens);
  if (!tokens.at("NATURAL") && !tokens.at("PREDICTION")) return;

  if (select.from.kind != Source::Kind::Model)
    unsupported(tokens.peek().position, "PREDICTION JOIN after anything but the name of a model");
  select.natural = tokens.accept("NATURAL");
  tokens.expect("PREDICTION");
  tokens.expect("JOIN");
  select.input = read_source_query(tokens);
  select.input.alias = read_alias(tokens);
  if (tokens.accept("ON")) {
    select.on = std::make_unique<Expression>(read_expression(tokens));
  } else if (!select.natural) {
    tokens.expected("'ON', as the join is not NATURAL");
  }
}

Expression read_top(TokenStream& tokens) {
  const Position position = tokens.peek().position;
  if (tokens.accept("@"))
    return {.kind = Expression::Kind::Parameter, .position = position, .words = {read_name(tokens, "a name").text}};
  const auto count = try_convert(tokens.peek().text, DataType::Integer);
  if (!count) tokens.expected("a number of rows");
  tokens.next();
  return {.position = position, .value = *count};
}

Select read_one(TokenStream& tokens, bool is_nested) {
  Select select{.position = tokens.peek().position};
  tokens.expect("SELECT");
  for (;;) {
    if (tokens.accept("FLATTENED")) {
      select.flattened = true;
    } else if (tokens.accept("DISTINCT")) {
      select.distinct = true;
    } else if (tokens.at("TOP") && (tokens.peek(1).kind == Token::Kind::Number || tokens.at("@", 1))) {
      tokens.next();
      select.top = std::make_unique<Expression>(read_top(tokens));
    } else {
      break;
    }
  }
  do {
    Expression expression = read_expression(tokens);
    select.items.push_back({std::move(expression), read_alias(tokens)});
  } while (tokens.accept(","));
  if (tokens.accept("FROM")) read_from(tokens, is_nested, select);
  if (tokens.accept("WHERE")) select.where = std::make_unique<Expression>(read_expression(tokens));
  if (tokens.accept("ORDER")) {
    tokens.expect("BY");
    do {
      Expression expression = read_expression(tokens);
      select.order.push_back({std::move(expression), !tokens.accept("ASC") && tokens.accept("DESC")});
    } while (tokens.accept(","));
  }
  return select;
}

}  // namespace

Select read_select(TokenStream& tokens, bool is_nested) {
  const TokenStream::Nesting nesting(tokens);
  Select select = read_one(tokens, is_nested);
  while (tokens.accept("UNION")) select.unions.push_back(read_one(tokens, is_nested));
  for (const Select& part : select.unions) {
    if (select.from.kind != Source::Kind::None || part.from.kind != Source::Kind::None)
      unsupported(part.position, "UNION of queries that have a FROM");
  }
  return select;
}

Source read_source_query(TokenStream& tokens) {
  const TokenStream::Nesting nesting(tokens);
  const Position position = tokens.peek().position;
  if (tokens.accept("OPENQUERY")) return read_open_query(tokens);
  if (tokens.accept("SHAPE")) return read_shape(tokens);
  if (tokens.at("OPENROWSET")) unsupported(position, "OPENROWSET", "Use OPENQUERY on a data source of the database.");
  if (tokens.at("@")) unsupported(position, "A rowset parameter", "Use OPENQUERY.");
  if (tokens.at("CALL")) unsupported(position, "CALL");
  if (!tokens.accept("(")) tokens.expected("OPENQUERY, SHAPE or a SELECT in parentheses");
  if (tokens.at("WITH") || (tokens.at("SELECT") && (tokens.at("{", 1) || tokens.at("NON", 1))))
    unsupported(tokens.peek().position, "An MDX query as the source", "Use OPENQUERY.");
  Source source = tokens.at("SELECT") ? read_statement(tokens) : read_source_query(tokens);
  tokens.expect(")");
  return source;
}

}  // namespace ck::dmx
