#include "dmx/feed.h"

#include "dmx/parser.h"

namespace ck::dmx {
namespace {

/// The targets of the cases, and after them those of each nested table.
class Targets {
 public:
  explicit Targets(const Object& object) : object_(object), is_fed_(object.structure->columns.size()) {}

  /// `table` is among the columns of the object, and `source_table` is the same among the structure's.
  void read(TokenStream& tokens, std::optional<std::size_t> table, std::optional<std::size_t> source_table) {
    const std::vector<mining::StructureColumn>& columns = object_.structure->columns;
    const std::size_t list = feed_.rows.size();
    feed_.rows.push_back({.table = source_table ? columns[*source_table].name : ""});
    const Position start = tokens.peek().position;
    tokens.expect("(");
    do {
      if (tokens.accept("SKIP")) {
        feed_.rows[list].targets.emplace_back();
        continue;
      }
      const Name name = read_name(tokens, "the name of a column, or SKIP");
      const mining::Model* model = object_.model;
      const std::size_t column =
          model != nullptr ? column_named(*model, table, name) : column_named(*object_.structure, table, name);
      const std::size_t source = model != nullptr ? model->columns[column].source : column;
      if (is_fed_[source])
        refuse(ErrorKind::Invalid, name.position, format("the column '{}' is given twice", name.text));
      is_fed_[source] = true;
      if (columns[source].content == mining::Content::Table) {
        read(tokens, column, source);
      } else {
        feed_.rows[list].targets.push_back(columns[source].name);
      }
    } while (tokens.accept(","));
    tokens.expect(")");
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (columns[i].table == source_table && columns[i].is_key() && !is_fed_[i])
        refuse(ErrorKind::Invalid, start, format("the list lacks the key column '{}'", columns[i].name));
    }
  }

  mining::Feed take() { return std::move(feed_); }

 private:
  Object object_;
  std::vector<bool> is_fed_;
  mining::Feed feed_;
};

void set_query(const Source& source, mining::Feed::Rows& rows) {
  if (source.kind != Source::Kind::OpenQuery)
    unsupported(source.name.position, "INSERT INTO from a SELECT", "Use OPENQUERY, or SHAPE over OPENQUERY.");
  rows.source = source.name.text;
  rows.query = source.query;
  rows.case_column = source.case_column.text;
  rows.own_column = source.own_column.text;
}

}  // namespace

mining::Feed read_feed(TokenStream& tokens, const Object& target) {
  Targets targets(target);
  targets.read(tokens, {}, {});
  mining::Feed feed = targets.take();
  const Position position = tokens.peek().position;
  if (tokens.at("SELECT") || tokens.at("VALUES"))
    unsupported(position, format("INSERT INTO with {}", tokens.peek().text), "Use OPENQUERY.");
  const Source source = read_source_query(tokens);
  const std::span<const Source> parts = source.kind == Source::Kind::Shape ? source.parts : std::span(&source, 1);
  set_query(parts[0], feed.rows[0]);
  if (parts.size() != feed.rows.size()) {
    refuse(ErrorKind::Invalid, position,
           format("the list has {} nested tables, but the source query has {}. SHAPE must APPEND one for each",
                  feed.rows.size() - 1, parts.size() - 1));
  }
  // Tables go by position, unless their names pair them all.
  const auto namesake = [&](const mining::Feed::Rows& rows) {
    return std::ranges::find_if(parts, [&](const Source& part) { return same_name(part.alias, rows.table); });
  };
  const bool by_name = std::ranges::all_of(feed.rows, [&](const auto& rows) { return namesake(rows) != parts.end(); });
  for (std::size_t i = 1; i < parts.size(); ++i) set_query(by_name ? *namesake(feed.rows[i]) : parts[i], feed.rows[i]);
  return feed;
}

}  // namespace ck::dmx
