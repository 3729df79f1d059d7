#include "dmx/declaration.h"

#include "dmx/names.h"
#include "dmx/parser.h"

namespace ck::dmx {
namespace {

using mining::Content;
using mining::Usage;
using Table = std::optional<std::size_t>;

constexpr std::size_t kMaxColumns = 10'000;

template <typename T>
std::optional<T> accept_one(TokenStream& tokens, std::initializer_list<std::pair<std::string_view, T>> choices) {
  for (const auto& [word, meaning] : choices) {
    if (tokens.accept(word)) return meaning;
  }
  return std::nullopt;
}

std::int64_t read_whole(TokenStream& tokens, std::int64_t most) {
  const Token& token = tokens.peek();
  const bool is_whole = token.kind == Token::Kind::Number && token.text.find_first_of(".eE") == std::string::npos;
  const std::optional<Value> number = is_whole ? try_convert(token.text, DataType::Integer) : std::nullopt;
  if (!number || number->integer() > most) tokens.expected(format("a whole number from 0 to {}", most));
  tokens.next();
  return number->integer();
}

std::string read_filter(TokenStream& tokens, std::string_view text) {
  tokens.expect("FILTER");
  tokens.expect("(");
  const std::size_t begin = tokens.peek().offset;
  read_expression(tokens);
  const std::size_t end = tokens.previous().end;
  tokens.expect(")");
  return std::string(text.substr(begin, end - begin));
}

template <typename Owner>
std::size_t add_column(Owner& owner, Table table, const Name& name) {
  if (find_column(owner, table, name.text))
    refuse(ErrorKind::Invalid, name.position, format("there is already a column '{}'", name.text));
  if (owner.columns.size() == kMaxColumns)
    refuse(ErrorKind::Limit, name.position, format("there are more than {} columns", kMaxColumns));
  owner.columns.push_back({.id = free_id(name.text, owner.columns), .name = name.text, .table = table});
  return owner.columns.size() - 1;
}

bool accept_use(TokenStream& tokens, mining::ModelColumn& column) {
  if (const auto usage =
          accept_one<Usage>(tokens, {{"PREDICT", Usage::Predict}, {"PREDICT_ONLY", Usage::PredictOnly}})) {
    column.usage = *usage;
  } else if (tokens.accept("REGRESSOR")) {
    column.regressor = true;
  } else if (tokens.accept("MODEL_EXISTENCE_ONLY")) {
    column.existence_only = true;
  } else {
    return false;
  }
  return true;
}

void set_source(const mining::Structure& structure, std::size_t source, Position position,
                mining::ModelColumn& column) {
  column.source = source;
  if (!structure.columns[source].is_key()) return;
  if (column.usage != Usage::Input) {
    refuse(ErrorKind::Invalid, position,
           format("the key '{}' cannot be predicted. For a nested table's rows, mark the table", column.name));
  }
  column.usage = Usage::Key;
}

/// What may follow the columns of a model's nested table.
void read_table_ending(TokenStream& tokens, std::string_view text, mining::ModelColumn& column) {
  while (accept_use(tokens, column)) continue;
  if (tokens.accept("WITH")) column.filter = read_filter(tokens, text);
}

void read_discretization(TokenStream& tokens, mining::StructureColumn& column) {
  using enum mining::Discretization;
  if (!tokens.accept("(") || tokens.accept(")")) return;
  const auto method = accept_one<mining::Discretization>(
      tokens,
      {{"AUTOMATIC", Automatic}, {"EQUAL_AREAS", EqualAreas}, {"EQUALAREAS", EqualAreas}, {"CLUSTERS", Clusters}});
  if (!method) tokens.expected("AUTOMATIC, EQUAL_AREAS or CLUSTERS");
  column.discretization = *method;
  if (tokens.accept(",")) column.buckets = static_cast<int>(read_whole(tokens, INT32_MAX));
  tokens.expect(")");
}

std::optional<Content> accept_content(TokenStream& tokens) {
  using enum Content;
  if (tokens.accept("KEY"))
    return accept_one<Content>(tokens, {{"TIME", KeyTime}, {"SEQUENCE", KeySequence}}).value_or(Key);
  return accept_one<Content>(tokens, {{"DISCRETE", Discrete},
                                      {"ORDERED", Discrete},
                                      {"CYCLICAL", Discrete},
                                      {"CONTINUOUS", Continuous},
                                      {"DISCRETIZED", Discretized}});
}

bool accept_flag(TokenStream& tokens, mining::StructureColumn& column) {
  if (tokens.at("RELATED")) unsupported(tokens.peek().position, "RELATED TO");
  if (tokens.at("OF", 1))
    unsupported(tokens.peek().position, format("A classified column ({} OF)", tokens.peek().text));
  if (const auto distribution = accept_one<std::string_view>(
          tokens,
          {{"NORMAL", "Normal"}, {"LOG_NORMAL", "LogNormal"}, {"LOGNORMAL", "LogNormal"}, {"UNIFORM", "Uniform"}})) {
    column.distribution = *distribution;
  } else if (tokens.accept("LOG")) {
    tokens.expect("NORMAL");
    column.distribution = "LogNormal";
  } else if (tokens.accept("NOT")) {
    tokens.expect("NULL");
    column.not_null = true;
  } else if (tokens.accept("NOT_NULL")) {
    column.not_null = true;
  } else {
    return false;
  }
  return true;
}

void read_scalar(TokenStream& tokens, mining::StructureColumn& column, mining::ModelColumn* use) {
  using enum DataType;
  const auto type = accept_one<DataType>(
      tokens, {{"LONG", Integer}, {"DOUBLE", Double}, {"TEXT", Text}, {"DATE", DateTime}, {"BOOLEAN", Boolean}});
  if (!type) tokens.expected("LONG, DOUBLE, TEXT, DATE, BOOLEAN or TABLE");
  column.type = *type;
  const auto read_flags = [&] {
    while (accept_flag(tokens, column) || (use != nullptr && accept_use(tokens, *use))) continue;
  };
  read_flags();
  const Position position = tokens.peek().position;
  const auto content = accept_content(tokens);
  if (!content) tokens.expected("KEY, KEY TIME, KEY SEQUENCE, DISCRETE, CONTINUOUS or DISCRETIZED");
  column.content = *content;
  if (content != Content::Discrete && content != Content::Key && (type == Text || type == Boolean)) {
    refuse(
        ErrorKind::Invalid, position,
        format("the column '{}' must be LONG, DOUBLE or DATE to be {}", column.name, ascii_upper(to_string(*content))));
  }
  if (content == Content::Discretized) read_discretization(tokens, column);
  read_flags();
}

void read_declared(TokenStream& tokens, std::string_view text, mining::Structure& structure, mining::Model* model,
                   Table table) {
  const Position start = tokens.peek().position;
  tokens.expect("(");
  bool has_key = false;
  do {
    const Name name = read_name(tokens, "the name of a column");
    const std::size_t index = add_column(structure, table, name);
    if (model != nullptr) add_column(*model, table, name);
    if (tokens.accept("TABLE")) {
      if (table) refuse(ErrorKind::Invalid, name.position, "a nested table cannot hold another");
      structure.columns[index].content = Content::Table;
      structure.columns[index].type = DataType::Integer;
      while (model != nullptr && accept_use(tokens, model->columns[index])) continue;
      read_declared(tokens, text, structure, model, index);
      if (model != nullptr) read_table_ending(tokens, text, model->columns[index]);
    } else {
      read_scalar(tokens, structure.columns[index], model != nullptr ? &model->columns[index] : nullptr);
    }
    if (model != nullptr) set_source(structure, index, name.position, model->columns[index]);
    has_key = has_key || structure.columns[index].is_key();
  } while (tokens.accept(","));
  tokens.expect(")");
  if (!has_key) {
    refuse(ErrorKind::Invalid, start,
           format("'{}' needs a KEY column", table ? structure.columns[*table].name : structure.name));
  }
}

void take_all(const mining::Structure& structure, Table source_table, mining::Model& model, Table table) {
  for (std::size_t source = 0; source < structure.columns.size(); ++source) {
    const mining::StructureColumn& column = structure.columns[source];
    if (column.table != source_table) continue;
    const std::size_t index = add_column(model, table, {column.name});
    set_source(structure, source, {}, model.columns[index]);
    if (column.content == Content::Table) take_all(structure, source, model, index);
  }
}

void read_chosen(TokenStream& tokens, std::string_view text, const mining::Structure& structure, mining::Model& model,
                 Table table) {
  const Table source_table = table.transform([&](std::size_t index) { return model.columns[index].source; });
  if (!tokens.accept("(")) {
    take_all(structure, source_table, model, table);
    return;
  }
  do {
    const Name name = read_name(tokens, "the name of a structure's column");
    const std::size_t source = column_named(structure, source_table, name);
    const std::size_t index = add_column(
        model, table,
        tokens.accept("AS") ? read_name(tokens, "a name") : Name{structure.columns[source].name, name.position});
    const bool is_table = structure.columns[source].content == Content::Table;
    if (is_table) tokens.accept("TABLE");
    while (accept_use(tokens, model.columns[index])) continue;
    set_source(structure, source, name.position, model.columns[index]);
    if (is_table) {
      read_chosen(tokens, text, structure, model, index);
      read_table_ending(tokens, text, model.columns[index]);
    }
  } while (tokens.accept(","));
  tokens.expect(")");
}

void read_options(TokenStream& tokens, std::string_view text, mining::Model& model) {
  while (tokens.accept("WITH")) {
    do {
      if (tokens.accept("DRILLTHROUGH")) {
        model.allows_drillthrough = true;
      } else if (tokens.at("FILTER")) {
        model.filter = read_filter(tokens, text);
      } else {
        tokens.expected("DRILLTHROUGH or FILTER");
      }
    } while (tokens.accept(",") || tokens.at("FILTER"));
  }
}

void read_parameter(TokenStream& tokens, mining::Model& model) {
  const Name name = read_name(tokens, "the name of a parameter");
  const std::string upper = ascii_upper(name.text);
  if (std::ranges::contains(model.parameters | std::views::keys, upper))
    refuse(ErrorKind::Invalid, name.position, format("the parameter {} is set twice", upper));
  tokens.expect("=");
  const std::string sign = tokens.accept("-") ? "-" : "";
  const Token& value = tokens.peek();
  if (value.kind != Token::Kind::Number && (!sign.empty() || !(is_text(value) || is_name(value))))
    tokens.expected("a number or a text");
  model.parameters.emplace_back(upper, sign + tokens.next().text);
}

}  // namespace

void read_structure_columns(TokenStream& tokens, std::string_view text, mining::Structure& structure,
                            mining::Model* model) {
  read_declared(tokens, text, structure, model, {});
}

void read_holdout(TokenStream& tokens, mining::Structure& structure) {
  if (!tokens.accept("WITH")) return;
  tokens.expect("HOLDOUT");
  tokens.expect("(");
  do {
    if (tokens.at("PERCENT", 1)) {
      structure.holdout_percent = static_cast<int>(read_whole(tokens, 99));
      tokens.next();
    } else {
      structure.holdout_cases = read_whole(tokens, INT32_MAX);
      if (!tokens.accept("CASES")) tokens.expected("PERCENT or CASES");
    }
  } while (tokens.accept("OR"));
  tokens.expect(")");
  if (!tokens.accept("REPEATABLE")) return;
  tokens.expect("(");
  structure.holdout_seed = read_whole(tokens, INT32_MAX);
  tokens.expect(")");
}

void read_model_columns(TokenStream& tokens, std::string_view text, const mining::Structure& structure,
                        mining::Model& model) {
  read_chosen(tokens, text, structure, model, {});
}

void read_algorithm(TokenStream& tokens, std::string_view text, mining::Model& model) {
  read_options(tokens, text, model);
  tokens.expect("USING");
  model.algorithm = read_name(tokens, "the name of an algorithm").text;
  if (tokens.accept("(") && !tokens.accept(")")) {
    do {
      read_parameter(tokens, model);
    } while (tokens.accept(","));
    tokens.expect(")");
  }
  read_options(tokens, text, model);
}

}  // namespace ck::dmx
