#include "base/nearest.h"
#include "base/text.h"
#include "dmx/names.h"
#include "dmx/parser.h"
#include "dmx/statement.h"

namespace ck::dmx {
namespace {

using Structures = std::span<const mining::Structure>;

constexpr auto kFirstWords = std::to_array<std::string_view>(
    {"select", "create", "alter", "drop", "rename", "insert", "delete", "update", "export", "import", "call"});
/// Where there are no models to name, a DMX statement has one of these.
constexpr auto kHints = std::to_array<std::string_view>(
    {"mining", "content", "cases", "prediction", "flattened", "pmml", "into", "delete", "import", "call"});
constexpr auto kParts =
    std::to_array<std::string_view>({"CONTENT", "DIMENSION_CONTENT", "CASES", "SAMPLE_CASES", "PMML"});

bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

/// Spares most other statements from being split into tokens twice.
bool may_be_dmx(std::string_view text, Structures structures) {
  text = trim(text);
  const std::string first = ascii_lower({text.begin(), std::ranges::find_if_not(text, is_letter)});
  if (!first.empty() && !std::ranges::contains(kFirstWords, first)) return false;
  const std::string lower = ascii_lower(text);
  return !structures.empty() ||
         std::ranges::any_of(kHints, [&](std::string_view hint) { return lower.contains(hint); });
}

/// Also where it is misspelt, or is that of a structure, so that the error is about the name.
bool may_name_model(std::string_view name, Structures structures) {
  std::vector<std::string_view> names;
  for (const mining::Structure& structure : structures) {
    for (const mining::Model& model : structure.models) names.push_back(model.name);
  }
  return find_object(structures, Sought::Either, name) || !nearest(name, names).empty();
}

/// Moves past the `FROM` of a `SELECT`, unless it has none, or has axes or nothing before it as in MDX.
bool skip_columns(TokenStream& tokens) {
  if (tokens.at("FROM")) return false;
  for (std::ptrdiff_t depth = 0; !tokens.at_end() && depth >= 0; tokens.next()) {
    if (depth == 0 && tokens.at("ON")) return false;
    if (depth == 0 && tokens.accept("FROM")) return true;
    depth += (tokens.at("(") ? 1 : 0) - (tokens.at(")") ? 1 : 0);
  }
  return false;
}

bool is_query(TokenStream& tokens, Structures structures) {
  do {
    if (!tokens.accept("SELECT")) return false;
    const bool flattened = tokens.at("FLATTENED");
    if (!skip_columns(tokens)) return false;
    if (flattened && !tokens.at("$")) return true;
  } while (tokens.accept("("));
  if (tokens.at("MINING") && (tokens.at("STRUCTURE", 1) || tokens.at("MODEL", 1))) return true;
  if (!is_name(tokens.peek())) return false;
  const std::string& name = tokens.next().text;
  if (!tokens.accept(".")) return tokens.at("NATURAL") || tokens.at("PREDICTION") || may_name_model(name, structures);
  // `[Cube].[Cases]` could be the view of a measure group.
  return std::ranges::contains(kParts, ascii_upper(tokens.peek().text)) &&
         (tokens.peek().kind == Token::Kind::Word || find_object(structures, Sought::Either, name));
}

/// MDX has `CALL` too. Mining procedures are known by their assembly, or by the model or structure that they are given.
bool calls_mining(TokenStream& tokens, Structures structures) {
  for (; !tokens.at_end() && !tokens.accept("("); tokens.next()) {
    if (tokens.at("DataMining")) return true;
  }
  return find_object(structures, Sought::Either, tokens.peek().text).has_value();
}

bool begins_change(TokenStream& tokens, Structures structures) {
  if (tokens.at("CREATE")) return tokens.at("MINING", tokens.at("SESSION", 1) ? 2 : 1);
  if (tokens.at("ALTER") || tokens.at("DROP") || tokens.at("RENAME") || tokens.at("EXPORT"))
    return tokens.at("MINING", 1);
  if (tokens.at("DELETE") || tokens.at("IMPORT")) return tokens.at("FROM", 1);
  if (tokens.at("INSERT")) return tokens.at("INTO", 1);
  if (tokens.at("UPDATE")) return tokens.at(".", 2) && tokens.at("CONTENT", 3);
  if (tokens.at("SELECT")) return tokens.at("INTO", tokens.at("*", 1) ? 2 : 1);
  return tokens.at("CALL") && calls_mining(tokens, structures);
}

}  // namespace

Kind classify(std::string_view text, std::span<const mining::Structure> structures) {
  if (!may_be_dmx(text, structures)) return Kind::NotDmx;
  try {
    TokenStream tokens(text, kLanguage);
    if (tokens.at("SELECT") && !begins_change(tokens, structures))
      return is_query(tokens, structures) ? Kind::Query : Kind::NotDmx;
    return begins_change(tokens, structures) ? Kind::Change : Kind::NotDmx;
  } catch (const Error&) {
    return Kind::NotDmx;
  }
}

bool is_change(std::string_view text) {
  // After `SELECT`, only `*`, `INTO` or a comment can lead to one.
  constexpr std::string_view kSelect = "select";
  text = trim(text);
  if (equals_ignoring_case(text.substr(0, kSelect.size()), kSelect) &&
      trim(text.substr(kSelect.size())).find_first_of("*iI-/") != 0)
    return false;
  return classify(text, {}) == Kind::Change;
}

}  // namespace ck::dmx
