#include "refresh/policy/filter.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <set>
#include <utility>

#include <functional>
#include "base/date.h"
#include "base/text.h"
#include "model/tabular/policies.h"
#include "process/source_queries.h"
#include "source/changes/tally.h"
#include "source/folder.h"
#include "sql/embedding.h"

namespace ck::refresh::policy {
namespace {

/// What the column of a query for one value is called.
constexpr const char* kValue = "policy_value";

/// Adds one query, and the time until its end, to a cost.
class Asking {
 public:
  explicit Asking(Cost& cost) : cost_(cost) {}
  Asking(const Asking&) = delete;
  Asking& operator=(const Asking&) = delete;
  ~Asking() {
    ++cost_.queries;
    cost_.microseconds += (std::chrono::steady_clock::now() - began_) / std::chrono::microseconds(1);
  }

 private:
  Cost& cost_;
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
};

std::uint64_t count_in(const Value& value) { return convert(value, DataType::Integer).integer(); }

/// Without the zeros that SQL Server's `datetime` has no room for.
std::string moment_text(DateTime moment) {
  std::string text = ck::to_iso(moment);
  if (text.contains('.')) text.resize(text.find_last_not_of('0') + 1);
  return text;
}

bool is_plain_word(std::string_view name) {
  return name.find_first_not_of("abcdefghijklmnopqrstuvwxyz_0123456789") == std::string_view::npos && name[0] > '9';
}

}  // namespace

std::int64_t rank_of(const Value& mark) {
  if (mark.is_null()) return INT64_MIN;
  return mark.type() == DataType::DateTime ? mark.date_time().microseconds : mark.integer();
}

std::string day_literal(Day day, sql::Dialect dialect) {
  // SQL Server reads only this form alike in every language.
  return dialect == sql::Dialect::TransactSql ? ck::format("'{:08}'", key_of(day)) : ck::format("'{}'", to_iso(day));
}

Relation::Relation(const Table& table, Origin origin, const Sources& sources)
    : table_(table), origin_(std::move(origin)), sources_(sources) {
  if (origin_.is_m) return;
  if (origin_.rows.query.empty()) {
    name_table();
  } else {
    const sql::Embedded query =
        sql::embed_query(origin_.rows.query, is_transact() ? sql::Lexis::TransactSql : sql::Lexis::PostgreSql);
    for (const auto& common : query.with) with_ += (with_.empty() ? "WITH " : ", ") + common.definition + '\n';
    if (!query.hints.empty()) hints_ = ck::format(" OPTION ({})", query.hints);
    qualifier_ = declared() != nullptr ? identifier(declared()->name) : "r";
    from_ = ck::format("({}) {}", query.body, qualifier_);
  }
  items_ = "*" + calculations();
}

bool Relation::is_transact() const {
  return sources_.model.schema.sources[origin_.source].dialect == sql::Dialect::TransactSql;
}

const source::Table* Relation::declared() const {
  const star::Schema& schema = sources_.model.schema;
  return table_.kind == Table::Kind::MeasureGroup ? &schema.tables[schema.facts[table_.index].table].definition
                                                  : nullptr;
}

std::string Relation::identifier(const std::string& name) const {
  return is_transact() ? quote(name, '[', ']') : quote(name, '"', '"');
}

/// A model's table is found in any case and in another default schema, and one that native SQL names is not. So that
/// takes the first spelling which the source knows.
void Relation::name_table() {
  const source::Table& rows = origin_.rows;
  std::vector<std::pair<std::string, std::string>> spellings;
  for (const std::string& schema : {rows.schema, std::string()}) {
    spellings.emplace_back(schema.empty() ? "" : identifier(schema) + '.', identifier(rows.name));
    if (is_plain_word(ascii_lower(schema + rows.name)))
      spellings.emplace_back(schema.empty() ? "" : schema + '.', rows.name);
    if (!equals_ignoring_case(schema, "dbo")) break;
  }
  for (const auto& spelling : spellings) {
    from_ = spelling.first + (qualifier_ = spelling.second);
    if (is_transact() || &spelling == &spellings.back()) return;
    try {
      headings();
      return;
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::Source) throw;
    }
  }
}

/// The named calculations that name their table, which a query around it would hide from them.
std::string Relation::calculations() const {
  if (declared() == nullptr) return "";
  const auto bare = [](std::string text) {
    std::erase_if(text, [](char c) { return c == ']' || c == '"'; });
    return ascii_lower(text);
  };
  std::string items;
  for (const source::DeclaredColumn& column : declared()->columns) {
    if (!bare(column.expression).contains(bare(declared()->name) + '.')) continue;
    const auto is_it = [&](const source::Heading& own) { return equals_ignoring_case(own.field.name, column.name); };
    const source::Query load =
        process::source_query(sources_.model.schema, star::FactId(table_.index), {.source = origin_.source}).query;
    if (std::ranges::contains(load.select, source::ColumnRef{0, column.name}) &&
        std::ranges::none_of(headings(), is_it))
      items += ck::format(", ({}\n) AS {}", column.expression, identifier(column.name));
  }
  return items;
}

std::vector<source::Heading> Relation::headings() const {
  const star::Schema& schema = sources_.model.schema;
  const source::Query query{schema.sources[origin_.source].dialect, schema.collation, {select("*", "").rows}};
  return sources_.source(origin_.source).headings(query, sources_.job);
}

Origin Relation::select(const std::string& items, const std::string& condition) const {
  const std::string where = condition.empty() ? "" : " WHERE " + condition;
  return {origin_.source,
          false,
          {.name = table_.name, .query = ck::format("{}SELECT {} FROM {}{}{}", with_, items, from_, where, hints_)}};
}

Origin Relation::where(const std::string& condition) const {
  if (!origin_.is_m) return select(items_, condition);
  const std::string& rows = origin_.rows.query;
  return {origin_.source,
          true,
          {.query = condition.empty() ? rows : ck::format("Table.SelectRows({}\n, each {})", rows, condition)}};
}

std::vector<Value> Relation::aggregate(std::span<const std::string> items, const std::string& condition,
                                       Cost& cost) const {
  const Asking asking(cost);
  std::vector<std::string> names;
  std::vector<std::string> named;
  for (const std::string& item : items)
    named.push_back(ck::format("{} AS {}", item, names.emplace_back(ck::format("{}_{}", kValue, names.size()))));
  return sources_.fetch(origin_.source, select(join(named, ", "), condition).rows, names).at(0);
}

std::uint64_t Relation::count(const std::string& condition, Cost& cost) const {
  if (!origin_.is_m) {
    const std::string item = is_transact() ? "COUNT_BIG(*)" : "COUNT(*)";
    return count_in(aggregate({&item, 1}, condition, cost).front());
  }
  const Asking asking(cost);
  return count_in(sources_.evaluator().show(ck::format("Table.RowCount({}\n)", where(condition).rows.query)));
}

Filter::Filter(const Table& table, Origin origin, const std::string& column, const Sources& sources)
    : Relation(table, std::move(origin), sources), column_(column) {
  DataType expected = DataType::Null;
  if (table.kind == Table::Kind::Tabular) {
    // It may be given by its name in the model, where that is not the name of a source column.
    const tabular::Model& model = *sources.model.tabular;
    for (const auto name : {&tabular::Column::name, &tabular::Column::source_column}) {
      for (const tabular::ColumnId id : model.tables[table.index].columns) {
        const tabular::Column& own = model.columns[id];
        if (own.kind != tabular::Column::Kind::Data || !equals_ignoring_case(own.*name, column)) continue;
        column_ = own.source_column;
        expected = own.type;
      }
    }
  }
  origin_.is_m ? find_in_m(expected) : find_in_sql(expected);
}

void Filter::find_in_sql(DataType expected) {
  using enum sql::Type::Kind;
  const std::vector<source::Heading> all = headings();
  const auto named = [&](const std::string& name) {
    return std::ranges::find(all, source::name_key(name),
                             [](const auto& one) { return source::name_key(one.field.name); });
  };
  auto found = named(column_);
  for (const source::DeclaredColumn& own :
       declared() != nullptr ? std::span(declared()->columns) : std::span<const source::DeclaredColumn>()) {
    if (!equals_ignoring_case(own.name, column_)) continue;
    expected = own.type;
    if (found == all.end() && !own.stored_name.empty()) found = named(own.stored_name);
    if (found == all.end() && !own.expression.empty()) text_ = ck::format("({}\n)", own.expression);
  }
  sql::Type type{expected == DataType::Integer ? Integer : expected == DataType::DateTime ? DateTime : Other};
  if (found != all.end()) {
    const std::string& name = found->field.name;
    // Some databases take a name in double quotes for text, unless it has a qualifier.
    text_ = is_transact() ? identifier(equals_ignoring_case(name, column_) ? column_ : name)
                          : ck::format("{}.{}", qualifier_, is_plain_word(name) ? name : identifier(name));
    if (!found->field.type.undeclared) {
      type = found->field.type;
    } else if (!type.is(Other)) {
      text_ = ck::format("CAST({} AS {})", text_, type.is(Integer) ? "bigint" : "datetime");
    }
  } else if (text_.empty()) {
    std::vector<std::string> names;
    for (const source::Heading& heading : all) names.push_back(heading.field.name);
    fail(ErrorKind::NotFound, "The source of {} has no column '{:.200}'. It has: {:.400}.", table_.describe(), column_,
         join(names, ", "));
  }
  type_name_ = type.is(Other) && (found == all.end() || found->field.type.undeclared) ? "text" : sql::to_string(type);
  if (type.is(Binary) && is_transact()) {
    text_ = ck::format("CAST({} AS bigint)", text_);  // SQL Server's rowversion.
    type = sql::kBigInt;
  }
  if (type.is(Binary)) fail(ErrorKind::Unsupported, "The column '{}' of {} is binary.", column_, table_.describe());
  if (type.is(Integer) || (type.is(Decimal) && type.scale == 0)) kind_ = Kind::Number;
  if (type.is(Date)) kind_ = Kind::Date;
  if (type.is(DateTime) || type.is(DateTime2))
    kind_ = is_transact() && type.is(DateTime) ? Kind::DateTime : Kind::PreciseDateTime;
}

void Filter::find_in_m(DataType expected) {
  const std::string name = m::text_literal(column_);
  text_ = ck::format("[#{}]", name);
  const auto find_kind = [&](const std::string& type) {
    const std::string shown = sources_.evaluator().show(
        ck::format("let T = {} in if Type.Is(T, type number) then 0 else if Type.Is(T, type date) then 1 else if "
                   "Type.Is(T, type datetime) then 2 else if Type.Is(T, type text) then 3 else if "
                   "Type.Is(T, type datetimezone) then 4 else if Type.Is(T, type logical) then 5 else 6",
                   type));
    return count_in(shown);
  };
  constexpr std::array kKinds = {Kind::Number, Kind::Date, Kind::DateTime};
  constexpr std::array kNames = {"number", "date", "datetime", "text", "datetimezone", "logical", "any"};
  constexpr std::uint64_t kAny = kNames.size() - 1;
  std::uint64_t type =
      find_kind(ck::format("let Rows = Value.Type(Table.SelectColumns({}\n, {{{}}})) in try "
                           "Type.NonNullable(Type.TableColumn(Rows, {})) otherwise type any",
                           origin_.rows.query, name, name));
  if (type == kAny) {
    type = find_kind(ck::format("try Value.Type(Table.FirstValue(Table.SelectColumns({}, {{{}}}))) otherwise type any",
                                where(is_known()).rows.query, name));
  }
  if (type == kAny) type = expected == DataType::Integer ? 0 : expected == DataType::DateTime ? 2 : kAny;
  type_name_ = kNames[type];
  if (type < kKinds.size()) kind_ = kKinds[type];
}

void Filter::require_ordered(std::string_view use) const {
  if (kind_ != Kind::Other) return;
  fail(ErrorKind::Invalid,
       "The column '{}' of {} is of type {} in the source, and {} is a whole number, a date or a datetime. Convert it "
       "in the query, or name another.",
       column_, table_.describe(), type_name_, use);
}

DataType Filter::value_type() const {
  return kind_ == Kind::Number ? DataType::Integer : kind_ == Kind::Other ? DataType::Text : DataType::DateTime;
}

Value Filter::bound(Day day) const { return kind_ == Kind::Number ? Value(key_of(day)) : Value(moment_of(day)); }

std::string Filter::literal(const Value& value) const {
  if (kind_ == Kind::Number) return to_text(value);
  const DateTime moment = value.date_time();
  if (origin_.is_m) {
    const Civil day = to_civil(moment);
    return kind_ == Kind::Date ? ck::format("#date({}, {}, {})", day.year, day.month, day.day)
                               : tmsl::m_datetime(moment);
  }
  if (moment == moment_of(day_of(moment)))
    return day_literal(day_of(moment), sources_.model.schema.sources[origin_.source].dialect);
  const std::string text = ck::format("'{}'", moment_text(moment));
  return is_transact() && kind_ == Kind::PreciseDateTime ? ck::format("CAST({} AS datetime2)", text) : text;
}

std::string Filter::compare(std::string_view sign, const Value& value) const {
  return ck::format("{} {} {}", text_, sign, literal(value));
}

/// A mark is read to the microsecond, so it stands for all the finer times within that.
std::string Filter::compare_mark(bool above, const Value& mark) const {
  if (kind_ != Kind::PreciseDateTime) return compare(above ? ">" : "<=", mark);
  return compare(above ? ">=" : "<", DateTime{mark.date_time().microseconds + 1});
}

std::string Filter::joined(std::span<const std::string> conditions, bool all) const {
  const std::string word = all ? " AND " : " OR ";
  return join(conditions, origin_.is_m ? ascii_lower(word) : word);
}

std::string Filter::is_null() const { return text_ + (origin_.is_m ? " = null" : " IS NULL"); }
std::string Filter::is_known() const { return text_ + (origin_.is_m ? " <> null" : " IS NOT NULL"); }

std::string Filter::within(Span span) const {
  return joined(std::array{compare(">=", bound(span.from)), compare("<", bound(span.to))}, true);
}

std::string Filter::outside(std::span<const Span> spans) const {
  if (spans.empty()) return "";
  std::vector<std::string> conditions{is_null(), compare("<", bound(spans.front().from))};
  for (std::size_t i = 1; i < spans.size(); ++i)
    conditions.push_back(ck::format("({})", within({spans[i - 1].to, spans[i].from})));
  conditions.push_back(compare(">=", bound(spans.back().to)));
  return joined(conditions, false);
}

std::string Filter::up_to(const Value& mark) const {
  return mark.is_null() ? is_null() : joined(std::array{is_null(), compare_mark(false, mark)}, false);
}

std::string Filter::between(const Value& after, const Value& last) const {
  return joined(std::array{after.is_null() ? is_known() : compare_mark(true, after), compare_mark(false, last)}, true);
}

/// `item` is unused by M, which reads the column as it is.
Sources::Rows Filter::open(const std::string& item, const std::string& condition, bool distinct) const {
  const source::DeclaredColumn column{origin_.is_m ? column_ : kValue, value_type()};
  return sources_.open(table_,
                       origin_.is_m ? where(condition) : select(ck::format("{} AS {}", item, kValue), condition),
                       {&column, 1}, distinct);
}

void Filter::for_each_value(Sources::Rows rows, Cost& cost, const std::function<void(const Value&)>& visit) const {
  source::Batch batch;
  for (auto& owner : rows.streams) {
    for (const auto stream = std::move(owner); stream->next(batch);) {
      sources_.job.cancellation.poll();
      const ColumnView values = batch.columns.front().view();
      for (std::size_t row = 0; row < batch.rows; ++row) visit(convert(values.value(row), value_type()));
      cost.rows_transferred += batch.rows;
    }
  }
}

std::vector<Day> Filter::days(Span span, Cost& cost) const {
  const Asking asking(cost);
  // A server should send each day once. On files a cast would keep native SQL from being pruned.
  const bool casts =
      !origin_.is_m && kind_ != Kind::Number && kind_ != Kind::Date &&
      (is_transact() ||
       source::local_path(sources_.environment.locate(sources_.model.schema, origin_.source, nullptr).url).empty());
  std::set<Day> found;
  Value last;
  for_each_value(open(casts ? ck::format("CAST({} AS date)", text_) : text_, within(span), true), cost,
                 [&](const Value& value) {
                   if (value == std::exchange(last, value)) return;
                   const Day day = kind_ == Kind::Number ? day_of_key(value.integer()) : day_of(value.date_time());
                   found.insert(std::clamp(day, span.from, span.to - 1));
                 });
  return {found.begin(), found.end()};
}

Census Filter::census(const Value& mark, Cost& cost) const {
  Census census;
  if (origin_.is_m) {
    const Asking asking(cost);
    for_each_value(open(text_, "", false), cost, [&](const Value& value) {
      if (value.is_null()) return void(++census.unmarked);
      ++(mark.is_null() || rank_of(value) > rank_of(mark) ? census.above : value == mark ? census.at : census.below);
      if (rank_of(value) > rank_of(census.highest)) census.highest = value;
    });
  } else {
    const auto rows = [&](const std::string& condition) {
      return ck::format("{}(CASE WHEN {} THEN 1 END)", is_transact() ? "COUNT_BIG" : "COUNT", condition);
    };
    const std::vector<Value> row = aggregate(
        std::array{rows(mark.is_null() ? "1 = 0" : compare("<", mark)),
                   rows(mark.is_null() ? "1 = 0" : compare_mark(false, mark)), rows(is_null()),
                   rows(mark.is_null() ? is_known() : compare_mark(true, mark)), ck::format("MAX({})", text_)},
        "", cost);
    census = {count_in(row[0]), count_in(row[1]) - count_in(row[0]), count_in(row[2]), count_in(row[3]),
              convert(row[4], value_type())};
  }
  cost.rows_scanned += census.below + census.at + census.unmarked + census.above;
  return census;
}

source::Fingerprint Filter::fingerprint(Cost& cost) const {
  const Asking asking(cost);
  source::Fingerprint total;
  for (auto& owner : open(text_, "", false).streams) {
    const auto stream = std::move(owner);
    const std::optional<source::Fingerprint> probed = stream->probe();
    const source::Fingerprint part = probed ? *probed : source::read_through(*stream, sources_.job).fingerprint;
    total += part;
    cost.rows_scanned += part.rows;
    cost.rows_transferred += probed ? 0 : part.rows;
  }
  return total;
}

}  // namespace ck::refresh::policy
