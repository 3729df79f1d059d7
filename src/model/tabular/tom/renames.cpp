#include "model/tabular/tom/renames.h"

#include <algorithm>
#include <set>

#include "base/lexer.h"
#include "base/text.h"

namespace ck::tom {
namespace {

using tmsl::Type;
using Kind = Token::Kind;

bool is_formula(const Node& node, const tmsl::Property& property) {
  using enum Type;
  const Type type = node.type();
  if (type == Column && property.name == "sourceColumn") return node.own.text("type") == "calculatedTableColumn";
  if (property.kind != tmsl::Property::Kind::Lines || !property.name.ends_with("xpression")) return false;
  if (type == PartitionSource) return node.own.text("type") == "calculated";
  return type != DataSource && type != Expression && type != RefreshPolicy;
}

/// After a comma these are the options of functions, even where a table has the name.
bool is_option(std::string_view word) {
  constexpr std::string_view kOptions[] = {"ASC",     "BOOLEAN", "BOTH", "CURRENCY", "DATETIME", "DAY",   "DENSE",
                                           "DESC",    "DOUBLE",  "HOUR", "INTEGER",  "MINUTE",   "MONTH", "NONE",
                                           "QUARTER", "SECOND",  "SKIP", "STRING",   "WEEK",     "YEAR"};
  return std::ranges::contains(kOptions, ascii_upper(word));
}

/// What a name in brackets may mean without a table.
using Namesakes = std::map<std::string, std::vector<const Node*>>;

/// What the names in one formula mean.
class Formula {
 public:
  Formula(const Graph& graph, const Node& holder, const tmsl::Property& property, std::vector<Token> tokens)
      : graph_(graph), holder_(holder), tokens_(std::move(tokens)), is_lineage_(property.name == "sourceColumn") {
    const bool is_function = holder.type() == Type::Function;
    for (bool in_parameters = is_function; const Token& token : tokens_) {
      const std::size_t i = &token - tokens_.data();
      in_parameters &= !is(i, ">");
      const bool declares = is(i - 1, "VAR") || (in_parameters && (is(i - 1, "(") || is(i - 1, ",")));
      if (token.kind == Kind::Word && declares) variables_.insert(tmsl::fold_name(token.text));
      if (token.kind == Kind::Double) texts_.insert(tmsl::fold_name(token.text));
    }
    for (std::size_t i = 0; i < tokens_.size(); ++i) tables_.insert(table_at(i));
    tables_.insert(holder.own_table());
  }

  std::string rewritten(std::string_view text, const std::map<const Node*, std::string>& new_names,
                        const Namesakes& namesakes) const {
    std::string result;
    std::size_t copied = 0;
    for (std::size_t i = 0; i < tokens_.size(); ++i) {
      const Token& token = tokens_[i];
      const bool in_brackets = token.kind == Kind::Bracketed;
      const auto renamed = new_names.find(in_brackets ? field_at(i, namesakes) : table_at(i));
      if (renamed == new_names.end()) continue;
      result += text.substr(copied, token.offset - copied);
      result += in_brackets ? quote(renamed->second, '[', ']') : quote(renamed->second, '\'', '\'');
      copied = token.end;
    }
    return result += text.substr(copied);
  }

 private:
  bool is(std::size_t i, std::string_view word) const {
    return i < tokens_.size() && (tokens_[i].kind == Kind::Word || tokens_[i].kind == Kind::Symbol) &&
           equals_ignoring_case(tokens_[i].text, word);
  }

  const Node* table_at(std::size_t i) const {
    if (i >= tokens_.size() || (tokens_[i].kind != Kind::Word && tokens_[i].kind != Kind::Single)) return nullptr;
    const std::string& name = tokens_[i].text;
    const bool qualifies = i + 1 < tokens_.size() && tokens_[i + 1].kind == Kind::Bracketed;
    if (tokens_[i].kind == Kind::Word && !qualifies &&
        (is(i + 1, "(") || is(i + 1, ".") || is(i - 1, ".") || variables_.contains(tmsl::fold_name(name)) ||
         (is(i - 1, ",") && is_option(name)))) {
      return nullptr;
    }
    return graph_.named(graph_.model(), Type::Table, name);
  }

  /// The column or measure, if it has the name of one that is renamed.
  const Node* field_at(std::size_t i, const Namesakes& namesakes) const {
    const std::string name = tmsl::fold_name(tokens_[i].text);
    const auto found = namesakes.find(name);
    if (found == namesakes.end() || is(i - 1, ".")) return nullptr;
    std::vector<const Node*> meant = found->second;
    const auto is_measure = [](const Node* node) { return node->type() == Type::Measure; };
    if (const Node* table = table_at(i - 1)) {
      if (const Node* column = graph_.named(*table, Type::Column, name)) return column;
      const auto measure = std::ranges::find_if(meant, is_measure);
      return measure != meant.end() ? *measure : nullptr;
    }
    if (is_lineage_) return nullptr;
    // Its row comes from a table that the formula names or belongs to, unless only one table has such a column.
    if (meant.size() > 1 || texts_.contains(name)) {
      std::erase_if(meant, [&](const Node* node) { return !is_measure(node) && !tables_.contains(node->parent); });
    }
    if (meant.empty()) return nullptr;
    if (meant.size() == 1 && !texts_.contains(name)) return meant.front();
    fail(ErrorKind::Invalid,
         "[{}] in the formula of the {} could mean the {} or another of that name, so it cannot follow the renaming. "
         "Write its table before it, or set the name and the formula yourself.",
         tokens_[i].text, holder_.describe(), meant.front()->describe());
  }

  const Graph& graph_;
  const Node& holder_;
  std::vector<Token> tokens_;
  bool is_lineage_;
  std::set<std::string> variables_;
  std::set<std::string> texts_;  ///< Any may name a column that the formula makes.
  std::set<const Node*> tables_;
};

/// None for text that is broken already, which stays as it is.
std::vector<Token> tokens_of(std::string_view text) {
  std::vector<Token> tokens;
  try {
    for (TokenStream stream(text, "DAX"); !stream.at_end();) tokens.push_back(stream.next());
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Syntax) throw;
  }
  return tokens;
}

}  // namespace

void rename_in_formulas(Graph& graph, const std::map<const Node*, std::string>& new_names) {
  const auto is_field = [](const Node& node) { return node.type() == Type::Column || node.type() == Type::Measure; };
  Namesakes namesakes;
  for (const auto& [node, name] : new_names) {
    if (is_field(*node)) namesakes[tmsl::fold_name(node->name())];
  }
  for (const Node& node : graph.nodes()) {
    const auto found = is_field(node) ? namesakes.find(tmsl::fold_name(node.name())) : namesakes.end();
    if (found != namesakes.end() && !node.is_deleted) found->second.push_back(&node);
  }
  for (Node& node : graph.nodes()) {
    for (const tmsl::Property& property : info(node.type()).properties) {
      const std::string* text = node.own.given(property);
      if (text == nullptr || node.is_deleted || !is_formula(node, property)) continue;
      std::string fixed = Formula(graph, node, property, tokens_of(*text)).rewritten(*text, new_names, namesakes);
      if (fixed != *text) node.own.set(property, std::move(fixed));
    }
  }
}

}  // namespace ck::tom
