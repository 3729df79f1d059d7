#include "source/m/table/scan.h"

#include <algorithm>
#include <utility>

#include "source/csv/values.h"
#include "source/m/context.h"
#include "sql/tree.h"

namespace ck::m {
namespace {

using TypeKind = sql::Type::Kind;

thread_local std::size_t concurrency = 0;

Type type_of(const sql::Type& type) {
  if (type.undeclared) return {};
  switch (type.kind) {
    case TypeKind::Binary: return {Kind::Binary, true};
    case TypeKind::Bit: return {Kind::Logical, true};
    case TypeKind::Integer: return {Kind::Number, true, "Int64"};
    case TypeKind::Money: return {Kind::Number, true, "Currency"};
    case TypeKind::Decimal: return {Kind::Number, true, "Decimal"};
    case TypeKind::Real:
    case TypeKind::Float: return {Kind::Number, true};
    case TypeKind::Time: return {Kind::Time, true};
    case TypeKind::Date: return {Kind::Date, true};
    case TypeKind::DateTime:
    case TypeKind::DateTime2: return {Kind::DateTime, true};
    default: return {Kind::Text, true};
  }
}

class ScanCursor final : public Cursor {
 public:
  ScanCursor(std::unique_ptr<source::Stream> rows, bool from_server, std::shared_ptr<const std::vector<Kind>> kinds,
             std::shared_ptr<const Evaluator::Scan> whole)
      : scan(std::move(whole)), feed_(std::make_shared<Feed>(std::move(rows), from_server)), kinds_(std::move(kinds)) {}

  bool next(Chunk& chunk) override {
    std::unique_ptr<source::Stream>& stream = feed_->stream;
    if (!stream) return false;
    if (!(feed_->fingerprint ? stream->next_into(batch_, *feed_->fingerprint) : stream->next(batch_))) {
      feed_->stamp = stream->stamp();
      stream.reset();
      return false;
    }
    chunk = {batch_.rows};
    for (std::size_t i = 0; i < kinds_->size(); ++i)
      chunk.columns.emplace_back(std::exchange(batch_.columns[i], {}), (*kinds_)[i]);
    return true;
  }

  std::shared_ptr<Feed> feed() const override { return feed_; }

  const std::shared_ptr<const Evaluator::Scan> scan;

 private:
  std::shared_ptr<Feed> feed_;
  std::shared_ptr<const std::vector<Kind>> kinds_;  ///< Of the columns that arrive as `DateTime`.
  source::Batch batch_;
};

/// Narrows the types that all texts of a column can be read in. A number with a leading zero is a code.
void narrow(std::vector<DataType>& types, std::string_view text) {
  if (text.empty()) return;
  const bool is_code =
      text.size() > 1 && text[0] == '0' && text.find_first_not_of("0123456789") == std::string_view::npos;
  std::erase_if(types, [&](DataType type) {
    if (is_code) return true;
    if (text == "NULL" || text == "\\N") return false;
    if (type == DataType::Boolean && text.size() < 4) return true;
    if (type == DataType::Integer)
      return !try_convert(text, type) || text.find_first_of(".eE") != std::string_view::npos;
    return source::csv::readings(text, type) == source::csv::Readings{};
  });
}

/// A query passes on the fields of a text file as text.
void read_as(const source::DeclaredColumn& declared, Kind dated, Cells& cells) {
  if (declared.type == DataType::Text) return;
  const ColumnView texts = cells.column()->view();
  Column typed{declared.type};
  for (std::size_t row = 0; row < texts.size; ++row) {
    const std::string_view text = texts.text(row);
    const auto value = text.empty()                                                 ? ck::Value()
                       : declared.type == DataType::Decimal && Decimal::parse(text) ? *Decimal::parse(text)
                                                                                    : try_convert(text, declared.type);
    if (!value)
      fail(ErrorKind::Source, "The value '{:.100}' in the column '{}' is no plainly written {}. CAST it in the query.",
           text, declared.name, to_string(declared.type));
    typed.append(*value);
  }
  cells = Cells(std::move(typed), dated);
}

class ScanTable final : public Table {
 public:
  ScanTable(SchemaPtr schema, Context& context, Database database, source::Query query,
            std::vector<source::Heading> headings)
      : Table(std::move(schema)),
        context_(context),
        database_(std::move(database)),
        query_(std::move(query)),
        headings_(std::move(headings)) {}

  Cursors open(const Request& request) const override {
    source::Query query = query_;
    const auto kinds = std::make_shared<std::vector<Kind>>();
    for (const Request::Wanted& one : request.columns) {
      const sql::Field& field = headings_[one.column].field;
      query.select.push_back({0, field.name});
      const Kind kind = field.type.undeclared && one.whole_days ? Kind::Date : origin(one.column).kind;
      kinds->push_back(kind == Kind::Date || kind == Kind::Time ? kind : Kind::DateTime);
    }
    const std::vector<source::DeclaredColumn> declared = declare(request);
    const bool is_query = !query.tables.front().query.empty();
    if (!is_query) query.tables.front().columns = declared;

    source::Source& source = context_.connections.source(database_, request.side_read);
    sql::Expression all{.kind = sql::Expression::Kind::And};
    for (const auto& condition : request.conditions) {
      if (condition->is(all.kind)) {
        all.operands.append_range(condition->operands);
      } else {
        all.operands.push_back(*condition);
      }
    }
    const auto whole = std::make_shared<Evaluator::Scan>(&source, query);
    if (!all.operands.empty())
      whole->condition = std::make_shared<const sql::Expression>(all.operands.size() == 1 ? all.operands.front() : all);
    Cursors cursors;
    for (auto& stream : whole->condition ? source.read_where(query, *whole->condition, context_.job)
                                         : source.read(query, context_.job))
      cursors.push_back(std::make_unique<ScanCursor>(std::move(stream), database_.is_server(), kinds, whole));
    if (!request.side_read) concurrency = std::max(concurrency, source.concurrency());
    if (!is_query || declared.empty()) return cursors;
    return map_chunks(std::move(cursors), [this, request, declared, kinds](Chunk& chunk) {
      for (std::size_t i = 0; i < chunk.columns.size(); ++i) {
        const std::size_t column = request.columns[i].column;
        if (headings_[column].field.type.undeclared) read_as(declared[column], (*kinds)[i], chunk.columns[i]);
      }
    });
  }

  Origin origin(std::size_t column) const override { return {&headings_[column], schema()[column].type.type().kind}; }

 private:
  /// Text files have no types. A column gets the one that its reader expects, or else the one that fits all its values.
  std::vector<source::DeclaredColumn> declare(const Request& request) const {
    std::vector<source::DeclaredColumn> columns;
    if (std::ranges::none_of(headings_, [](const source::Heading& one) { return one.field.type.undeclared; }))
      return columns;
    for (const source::Heading& heading : headings_) columns.push_back({heading.field.name});
    std::vector<DataType> types(columns.size(), DataType::Null);
    for (const Request::Wanted& one : request.columns) {
      if (types[one.column] == DataType::Null) types[one.column] = one.type;
    }
    std::vector<source::DeclaredColumn> typed = columns;
    for (const Request::Wanted& one : request.columns) {
      if (!headings_[one.column].field.type.undeclared) continue;
      const DataType given = types[one.column];
      typed[one.column].type =
          given != DataType::Null ? given : inferred_.get(one.column, [&] { return infer(columns, one.column); });
    }
    return typed;
  }

  DataType infer(const std::vector<source::DeclaredColumn>& as_text, std::size_t column) const {
    source::Query query = query_;
    query.tables.front().columns = as_text;
    query.select = {{0, as_text[column].name}};
    std::vector types = {DataType::Integer, DataType::Decimal, DataType::DateTime, DataType::Boolean};
    source::Batch batch;
    for (const auto& stream : context_.connections.source(database_, true).read(query, context_.job)) {
      while (!types.empty() && stream->next(batch)) {
        const ColumnView texts = batch.columns.front().view();
        for (std::size_t row = 0; row < batch.rows; ++row) narrow(types, texts.text(row));
      }
    }
    return types.empty() ? DataType::Text : types.front();
  }

  Context& context_;
  Database database_;
  source::Query query_;
  std::vector<source::Heading> headings_;
  Memo<std::size_t, DataType> inferred_;
};

}  // namespace

TablePtr scan(Context& context, Database database, source::Table table) {
  source::Query query{
      .dialect = database.dialect, .collation = context.section.collation, .tables = {std::move(table)}};
  std::vector<source::Heading> headings = context.connections.headings(database, query);
  std::erase_if(headings, [](const source::Heading& heading) { return heading.field.name.empty(); });
  std::vector<Field> fields;
  for (const source::Heading& heading : headings)
    fields.push_back({heading.field.name, type_of(heading.field.type), database.redirected});
  const bool has_keys = query.tables.front().query.empty() && !database.location.url.empty();
  return std::make_shared<ScanTable>(std::make_shared<Schema>(std::move(fields), has_keys), context,
                                     std::move(database), std::move(query), std::move(headings));
}

std::unique_ptr<source::Stream> take_stream(Cursor& cursor) {
  auto* own = dynamic_cast<ScanCursor*>(&cursor);
  return own != nullptr ? std::move(own->feed()->stream) : nullptr;
}

std::shared_ptr<const Evaluator::Scan> scan_of(const Cursor& cursor) {
  const auto* own = dynamic_cast<const ScanCursor*>(&cursor);
  return own != nullptr ? own->scan : nullptr;
}

std::size_t take_concurrency() { return std::exchange(concurrency, 0); }

}  // namespace ck::m
